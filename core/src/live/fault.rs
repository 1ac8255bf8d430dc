//! Why a request was rejected.

use super::object::Object;
use crate::problem::{Code, Error, Problem};
use crate::save::SaveError;

/// The `code` of an error. The first five are JSON-RPC's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rejection {
    Parse = -32700,
    Request = -32600,
    Method = -32601,
    Params = -32602,
    Internal = -32603,
    Refused = -32000,
    Version = -32001,
    Project = -32002,
    Claim = -32003,
    Revision = -32004,
    ResponseId = -32005,
    Handshake = -32006,
    Workspace = -32007,
}

pub(super) struct Fault {
    rejection: Rejection,
    pub error: Error,
    more: Object,
}

impl Rejection {
    pub fn because(self, message: impl Into<String>, hint: impl Into<String>) -> Fault {
        let code = match self {
            Self::Method | Self::Version | Self::Workspace => Code::Unsupported,
            Self::Project => Code::OutsideRoot,
            Self::Claim => Code::Locked,
            Self::Internal => Code::Internal,
            _ => Code::Malformed,
        };
        self.with(Problem::error(code, message, hint))
    }

    pub fn with(self, error: impl Into<Error>) -> Fault {
        Fault { rejection: self, error: error.into(), more: Object::default() }
    }
}

impl Fault {
    /// The `error` of a response.
    pub fn object(&self) -> Object {
        let problems = self.error.problems();
        Object::default()
            .with("code", &(self.rejection as i32))
            .with("message", &problems.iter().find(|it| it.is_error()).map(Problem::to_string))
            .child("data", Some(Object::outcome(problems).and(&self.more)))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        if error.has(Code::StaleRevision) { Rejection::Revision } else { Rejection::Refused }.with(error)
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Error::from(problem).into()
    }
}

impl From<SaveError> for Fault {
    fn from(error: SaveError) -> Self {
        let more = Object::default().with("replaced", &error.replaced).with("unreplaced", &error.unreplaced);
        Self { more, ..error.error.into() }
    }
}
