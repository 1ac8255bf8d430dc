//! The errors of JSON-RPC.

use crate::api::{ErrorObject, Outcome, SavedFiles};
use crate::problem::{Code, Error, Problem};
use crate::save::SaveError;

/// The `code` of an error. The first five are JSON-RPC's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RpcCode {
    Parse = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    Refused = -32000,
    WrongVersion = -32001,
    WrongProject = -32002,
    WrongClaim = -32003,
    StaleRevision = -32004,
    UnknownResponse = -32005,
    NoHandshake = -32006,
    NothingOpen = -32007,
}

/// Why a request has no result. Any error of the library converts to one, so a handler can use `?`.
#[derive(Debug)]
pub(super) struct RpcError {
    pub code: RpcCode,
    pub error: Error,
    saved: Option<SavedFiles>,
}

impl RpcError {
    pub fn new(code: RpcCode, message: impl Into<String>, hint: impl Into<String>) -> Self {
        let problem_code = match code {
            RpcCode::MethodNotFound | RpcCode::WrongVersion | RpcCode::NothingOpen => Code::Unsupported,
            RpcCode::WrongProject => Code::OutsideRoot,
            RpcCode::WrongClaim => Code::Locked,
            RpcCode::Internal => Code::Internal,
            _ => Code::Malformed,
        };
        Self::caused_by(code, Problem::error(problem_code, message, hint))
    }

    pub fn caused_by(code: RpcCode, error: impl Into<Error>) -> Self {
        Self { code, error: error.into(), saved: None }
    }
}

impl From<RpcError> for ErrorObject {
    fn from(RpcError { code, error, saved }: RpcError) -> Self {
        let message = error.problems().iter().find(|problem| problem.is_error()).map(Problem::to_string);
        Self { code: code as i32, message, data: Outcome::new(error.into_problems(), saved) }
    }
}

impl From<Error> for RpcError {
    fn from(error: Error) -> Self {
        let code = if error.has(Code::StaleRevision) { RpcCode::StaleRevision } else { RpcCode::Refused };
        Self::caused_by(code, error)
    }
}

impl From<Problem> for RpcError {
    fn from(problem: Problem) -> Self {
        Error::from(problem).into()
    }
}

impl From<SaveError> for RpcError {
    fn from(error: SaveError) -> Self {
        Self { saved: Some(SavedFiles::from(&error)), ..error.error.into() }
    }
}
