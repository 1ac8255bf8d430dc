//! Asking the holder of the claim whether a save may go ahead.
//!
//! A job can't wait for a client. So the save first runs up to its validators, where the client is asked and the
//! save is stopped with nothing written. Once the client has answered, it runs again from the same state and moment.

use std::time::Duration;

use super::error::{RpcCode, RpcError};
use super::message::Client;
use super::state::{Review, Shared, State, Task};
use crate::api::{self, HeldFile, ServerMessage};
use crate::json::{Type, Value};
use crate::problem::{Code, Problem, Severity};
use crate::save::SavePlan;
use crate::session::Reviewer;
use crate::workspace::Snapshot;

/// Silence for this long is a veto.
const TIMEOUT: Duration = Duration::from_secs(30);

fn veto(message: &str) -> Problem {
    Problem::error(
        Code::Conflict,
        message,
        "Claim the workspace, and save again. The edits are still in memory.",
    )
}

fn problem(value: Value<'_>) -> Problem {
    let text = |key| value.field(key).and_then(Value::as_str).unwrap_or_default();
    let severity = match &*text("severity") {
        "note" => Severity::Note,
        "warning" => Severity::Warning,
        _ => Severity::Error,
    };
    let code = Code::parse(&text("code")).unwrap_or(Code::Malformed);
    Problem::new(severity, code, text("message"), text("hint")).in_file(text("path")).at(text("pointer"))
}

impl State {
    /// Takes a client's response, which only the review that is waiting can have asked for.
    pub fn take_verdict(&mut self, client: Client, response: Value<'_>) -> Result<(), RpcError> {
        let id = response.get("id").and_then(Value::as_u64);
        let review = self.review.as_mut();
        let Some(review) = review.filter(|review| {
            review.client == client && Some(review.id) == id && review.task.verdict.is_none()
        }) else {
            let id = response.get("id").map_or("none".into(), Value::compact);
            let message = format!("no request with the id {id} waits for this client's response");
            return Err(RpcError::new(
                RpcCode::UnknownResponse,
                message,
                "Give the id of the `validate` that it answers.",
            ));
        };
        let problems = response.get("result").and_then(|result| result.get("problems"));
        review.task.verdict = Some(match problems.filter(|problems| problems.type_of() == Type::Array) {
            Some(problems) => problems.items().map(problem).collect(),
            None => vec![veto("the client answered `validate` with no list of `problems`")],
        });
        Ok(())
    }

    /// Returns the task that was waiting, if its review has ended one way or another.
    pub fn take_reviewed_task(&mut self, now: Duration) -> Option<Task> {
        let review = self.review.as_mut()?;
        let is_late = now >= *review.since.get_or_insert(now) + TIMEOUT;
        let is_gone = self.peers.get(&review.client).is_none_or(|peer| peer.is_leaving);
        if review.task.is_cancelled || is_late || is_gone {
            let silence = || vec![veto("the client that validates saves has not answered")];
            review.task.verdict.get_or_insert_with(silence);
        }
        self.review.take_if(|review| review.task.verdict.is_some()).map(|review| review.task)
    }
}

impl Reviewer for Shared {
    fn review(&self, snapshot: &Snapshot, plan: &SavePlan) -> Vec<Problem> {
        let mut state = self.lock();
        // A verdict covers one save of one revision. The client has not seen what a later merge makes.
        let reviewed = Some(snapshot.revision());
        if let Some(task) = &mut state.running
            && let Some(verdict) = task.verdict.take()
            && task.reviewed == reviewed
        {
            return verdict;
        }
        if !state.validates_saves {
            return Vec::new();
        }
        let (Some(client), Some(task)) = (state.holder(), state.running.clone()) else {
            return vec![veto("the client that validates saves has gone")];
        };
        let id = state.number();
        let files = plan.paths().map(|path| HeldFile::new(snapshot, path)).collect();
        state.send(client, api::Review { revision: snapshot.revision(), files }.to_message(Some(id)));
        state.review = Some(Review { task: Task { reviewed, ..task }, id, client, since: None });
        vec![veto("the client that validates saves has yet to answer")]
    }

    fn is_pending(&self) -> bool {
        self.lock().review.is_some()
    }
}
