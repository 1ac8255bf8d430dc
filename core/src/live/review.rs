//! Asking the holder of the claim whether a save may go ahead.
//!
//! A job can't wait for a client. So the save first runs up to its validators, where its plan is noted and it is
//! stopped with nothing written. Once the client has answered, it runs again from the same state and moment.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::Client;
use super::call::Call;
use super::fault::{Fault, Rejection};
use super::object::Object;
use super::state::{State, Task};
use crate::job::Step;
use crate::json::{Type, Value};
use crate::problem::{Code, Problem, Severity};
use crate::save::{SaveError, SavePlan};
use crate::time::Moment;
use crate::workspace::{Receipt, Snapshot, Workspace};

const PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Review {
    pub task: Task,
    id: u64,
    client: Client,
    moment: Moment,
    /// When the wait began. It is set once the time is known.
    since: Option<Duration>,
    verdict: Option<Vec<Problem>>,
}

fn veto(message: &str) -> Problem {
    Problem::error(
        Code::Conflict,
        message,
        "Claim the workspace, and save again. The edits are still in memory.",
    )
}

fn question(snapshot: &Snapshot, plan: &SavePlan) -> Object {
    let files = plan.paths().map(|path| Object::file(path, snapshot.content(path).as_ref()));
    Object::default().with("revision", &snapshot.revision()).list("files", files)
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
    pub fn take_verdict(&mut self, client: Client, response: Value<'_>) -> Result<(), Fault> {
        let id = response.get("id").and_then(Value::as_u64);
        let review = self.keeping.review.as_mut();
        let Some(review) =
            review.filter(|it| it.client == client && Some(it.id) == id && it.verdict.is_none())
        else {
            let id = response.get("id").map_or("none".into(), Value::compact);
            let message = format!("no request with the id {id} waits for this client's response");
            return Err(
                Rejection::ResponseId.because(message, "Give the id of the `validate` that it answers.")
            );
        };
        let problems = response.get("result").and_then(|it| it.get("problems"));
        review.verdict = Some(match problems.filter(|it| it.type_of() == Type::Array) {
            Some(problems) => problems.items().map(problem).collect(),
            None => vec![veto("the client answered `validate` with no list of `problems`")],
        });
        Ok(())
    }

    /// The save that was waiting, if its review has ended one way or another.
    pub fn reviewed(&mut self, now: Duration) -> Option<Task> {
        let review = self.keeping.review.as_mut()?;
        let is_late = now >= *review.since.get_or_insert(now) + PATIENCE;
        let is_gone = self.peers.get(&review.client).is_none_or(|peer| peer.is_leaving);
        let review = self
            .keeping
            .review
            .take_if(|it| it.verdict.is_some() || it.task.is_cancelled || is_late || is_gone)?;
        let verdict =
            review.verdict.unwrap_or_else(|| vec![veto("the client that validates saves has not answered")]);
        Some(Task { verdict: Some((review.moment, verdict)), ..review.task })
    }
}

impl Call {
    /// Runs a save past the host's validators and the client's. It fails, and parks the task, to ask the client.
    pub async fn run_validated(
        &mut self,
        workspace: &Workspace,
        save: impl FnOnce(&Workspace) -> Step<Result<Receipt, SaveError>> + Send,
    ) -> Result<Receipt, SaveError> {
        let (mut workspace, asked) = (workspace.clone(), Arc::new(OnceLock::new()));
        let (validators, is_reviewed) = {
            let state = self.state();
            (state.keeping.validators.clone(), state.keeping.is_reviewed)
        };
        for validator in validators {
            workspace.add_validator(move |snapshot, plan| validator(snapshot, plan));
        }
        match (self.task.verdict.clone(), asked.clone()) {
            (Some((_, verdict)), _) => workspace.add_validator(move |_, _| verdict.clone()),
            (None, asked) if is_reviewed => workspace.add_validator(move |snapshot, plan| {
                asked.get_or_init(|| question(snapshot, plan));
                vec![veto("the client that validates saves has gone")]
            }),
            _ => {}
        }
        let result = self.run(save(&workspace)).await;

        let mut state = self.state();
        let Some((question, client)) = asked.get().zip(state.holder()) else { return result };
        let (id, task) = (state.number(), state.running.clone().unwrap_or_else(|| self.task.clone()));
        let request = Object::default().with("id", &id).with("method", "validate");
        state.send(client, request.child("params", Some(question.clone())));
        state.keeping.review =
            Some(Review { task, id, client, moment: self.moment, since: None, verdict: None });
        drop(state);
        self.is_parked = true;
        result
    }
}
