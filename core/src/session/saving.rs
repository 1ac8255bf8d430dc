//! A session's saves: those that are asked for, and autosave's.

use std::sync::Arc;

use super::state::EditSession;
use crate::hash::Digest;
use crate::history::Checkpoints;
use crate::job::{Io, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem};
use crate::save::{Direction, SaveError, recover};
use crate::time::Moment;
use crate::workspace::{Receipt, Revised, SaveScope, Snapshot, WorkspaceState};

// The steps of one job each take their own entropy from its moment. A save itself uses 0, and `live` 3.
const FINISH_STEP: u64 = 1;
const CHECKPOINT_STEP: u64 = 2;
const RETRY_STEP: u64 = 4;

/// What [`EditSession::save`] writes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveRequest {
    /// Every staged change and every open draft.
    All,
    /// These files. It is refused if they need other staged files.
    Files(Vec<ProjectPath>),
    /// A document in a new place, and every other staged change.
    As {
        /// The document.
        document: ProjectPath,
        /// Its new file.
        destination: HostPath,
        /// To replace a file, the SHA-256 that it was seen to have.
        replacing: Option<Digest>,
    },
}

/// What an autosave does about an outside change that stands in its way.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OnConflict {
    Fail,
    MergeAndRetry,
}

impl EditSession {
    /// Saves as one commit, whether or not autosave is on. An interrupted autosave is finished first.
    pub fn save(&self, request: SaveRequest, moment: Moment) -> Step<Result<Receipt, SaveError>> {
        let session = self.clone();
        Step::start(async move |io| {
            session.finish_interrupted(&io, moment).await?;
            let workspace = session.workspace().ok_or_else(nothing_open)?;
            let workspace = session.with_validators(&workspace);
            let job = match request {
                SaveRequest::All => workspace.save_all(moment),
                SaveRequest::Files(paths) => workspace.save_files(paths, moment),
                SaveRequest::As { document, destination, replacing } => {
                    workspace.save_as(&document, destination, replacing, moment)
                }
            };
            let receipt = io.run(job).await?;
            session.record(&receipt);
            session.update_schedule();
            Ok(receipt)
        })
    }

    /// Learns of a save that the host ran by itself, and returns the revision that it made, if any.
    pub fn saved(&self, receipt: &Receipt) -> Step<Option<Revised>> {
        let revised = self.record(receipt);
        self.update_schedule();
        if revised.is_some() || receipt.revised().is_none() {
            return Step::Done(revised);
        }
        // The workspace has moved on, so what the save added is an outside change. If merging it fails, the next save of
        // those files is a conflict, and nothing is lost.
        let (session, replaced) = (self.clone(), receipt.replaced().to_vec());
        Step::start(async move |io| session.merge(&io, replaced).await.ok().flatten())
    }

    /// Saves now what autosave has waiting, and sets the [status](Self::status). With autosave off it does nothing.
    ///
    /// It finishes an interrupted autosave, takes a checkpoint if one is due, and saves every staged change that has no
    /// conflict. If an outside change stands in the way, it [merges](Self::take_merged) that and tries once more.
    pub fn flush(&self, moment: Moment) -> Step<Result<(), SaveError>> {
        self.start_autosave(OnConflict::MergeAndRetry, moment)
    }

    /// As [`flush`](Self::flush), but it merges nothing. So it never makes a revision, and editing can go on meanwhile.
    pub fn autosave(&self, moment: Moment) -> Step<Result<(), SaveError>> {
        self.start_autosave(OnConflict::Fail, moment)
    }

    /// As [`autosave`](Self::autosave), for a program that is crashing: the edits don't wait for a checkpoint.
    pub fn autosave_urgently(&self, moment: Moment) -> Step<Result<(), SaveError>> {
        {
            let state = &mut *self.lock();
            state.schedule.take_checkpoint(state.now);
        }
        self.autosave(moment)
    }

    /// A copy of `workspace` whose saves must pass this session's validators.
    pub fn with_validators(&self, workspace: &WorkspaceState) -> WorkspaceState {
        let mut workspace = workspace.clone();
        let validators = self.lock().validators.clone();
        for validator in validators {
            workspace.add_validator(move |snapshot, plan| validator(snapshot, plan));
        }
        if let Some(reviewer) = self.reviewer.clone() {
            workspace.add_validator(move |snapshot, plan| reviewer.review(snapshot, plan));
        }
        workspace
    }

    fn start_autosave(&self, on_conflict: OnConflict, moment: Moment) -> Step<Result<(), SaveError>> {
        if !self.is_autosave_on() || self.workspace().is_none() {
            return Step::Done(Ok(()));
        }
        let session = self.clone();
        Step::start(async move |io| {
            let mut attempt = Attempt::begin(&session);
            let result = session.run_autosave(&io, on_conflict, moment).await;
            attempt.result = Some(result.clone().map_err(Error::from));
            result
        })
    }

    async fn run_autosave(&self, io: &Io, on_conflict: OnConflict, moment: Moment) -> Result<(), SaveError> {
        // This comes first, because no checkpoint can be taken of a project with half a save in it.
        self.finish_interrupted(io, moment).await?;
        self.checkpoint_if_due(io, moment.derive(CHECKPOINT_STEP)).await;
        let result = self.save_staged(io, moment).await;

        let is_conflict = result.as_ref().is_err_and(|error| error.has(Code::Conflict) && !error.is_own);
        if !is_conflict || on_conflict == OnConflict::Fail || self.awaits_review() {
            return result;
        }
        // No watcher may have reported the change yet, and at the end of a session there is no later attempt.
        let revision = || self.workspace().map(|workspace| workspace.revision());
        let before = revision();
        if let Ok(merged) = self.merge(io, vec![ProjectPath::root()]).await {
            self.lock().merged.extend(merged);
        }
        if revision() == before {
            return result;
        }
        // The next save takes the merged revision along.
        self.lock().schedule.began();
        self.save_staged(io, moment.derive(RETRY_STEP)).await
    }

    /// Saves every staged change that is not held back, and then fails if any is. One file that waits for its user to
    /// choose a side must not keep the others off the disk.
    async fn save_staged(&self, io: &Io, moment: Moment) -> Result<(), SaveError> {
        let workspace = self.workspace().ok_or_else(nothing_open)?;
        let (scope, held_back) = autosave_scope(&workspace);
        let result = io.run(self.with_validators(&workspace).saving(scope.clone()).start(moment)).await;
        if result.as_ref().is_err_and(|error| error.is_own) {
            // It has passed the validators once, and is not shown to them again.
            self.lock().interrupted = Some(workspace.saving(scope));
        }
        self.record(&result?);
        held_back.map_or(Ok(()), |problem| Err(problem.into()))
    }

    /// With no Save command there is no Recover command either, so an autosave that stopped halfway is finished here.
    /// Running it again then writes nothing, and returns its receipt.
    async fn finish_interrupted(&self, io: &Io, moment: Moment) -> Result<(), SaveError> {
        let Some(saving) = self.lock().interrupted.clone() else { return Ok(()) };
        let workspace = self.workspace().ok_or_else(nothing_open)?;
        let root = workspace.graph().root().folder().clone();
        let options = workspace.options().clone().root(root.clone());
        io.run(recover(root, Some(Direction::Finish), options)).await?;
        let result = io.run(saving.start(moment.derive(FINISH_STEP))).await;
        // After a conflict it can never be run again, and an ordinary merge takes over.
        let may_retry = result.as_ref().is_err_and(|error| error.is_own || !error.has(Code::Conflict));
        if !may_retry {
            self.lock().interrupted = None;
        }
        self.record(&result?);
        Ok(())
    }

    /// A checkpoint that fails must not keep the save from being tried.
    async fn checkpoint_if_due(&self, io: &Io, moment: Moment) {
        let Some(workspace) = self.workspace().filter(|workspace| !workspace.dirty().is_empty()) else {
            return;
        };
        let is_due = {
            let state = &mut *self.lock();
            state.schedule.take_checkpoint(state.now)
        };
        if !is_due {
            return;
        }
        let root = workspace.graph().root().folder().clone();
        let checkpoints = Checkpoints::new(root.clone(), workspace.options().clone().root(root));
        if io.run(checkpoints.create(None, moment)).await.is_ok() {
            _ = io.run(checkpoints.prune(&[], moment.time)).await;
        }
    }

    /// Tells the workspace of a save, and returns the revision that it made.
    fn record(&self, receipt: &Receipt) -> Option<Revised> {
        let state = &mut *self.lock();
        let workspace = Arc::make_mut(state.workspace.as_mut()?);
        let revised = workspace.saved(receipt);
        if let Some(missed) = &mut state.missed_by_fork {
            missed.push(receipt.clone());
        }
        // The descriptor's rules apply once it is saved.
        let descriptor = workspace.graph().root().descriptor_path();
        state.changed.extend(descriptor.filter(|path| receipt.replaced().contains(path)).cloned());
        revised
    }

    fn awaits_review(&self) -> bool {
        self.reviewer.as_ref().is_some_and(|reviewer| reviewer.is_pending())
    }
}

/// Returns what autosave may write, and why it must hold a file back, if it must.
fn autosave_scope(snapshot: &Snapshot) -> (SaveScope, Option<Problem>) {
    let conflicted: Vec<_> = snapshot.conflicted().collect();
    let mut held_back = conflicted.first().map(|path| {
        let message = "another program has changed it too, so it is not saved; all other files are";
        Problem::error(Code::Conflict, message, "Resolve the conflict.").in_file(path)
    });
    let mut savable = Vec::new();
    for path in snapshot.dirty().into_iter().filter(|path| !conflicted.contains(&path)) {
        match snapshot.broken_name(&path) {
            Some(problem) => held_back = held_back.or(Some(problem)),
            None => savable.push(path),
        }
    }
    (if held_back.is_some() { SaveScope::Files(savable) } else { SaveScope::Staged }, held_back)
}

fn nothing_open() -> Problem {
    Problem::error(Code::Unsupported, "no document is open", "Open one first.")
}

/// An autosave in progress. Dropping it tells the schedule how it ended, so autosave outlives a validator that panics
/// or a job that its host drops.
struct Attempt<'a> {
    session: &'a EditSession,
    result: Option<Result<(), Error>>,
}

impl<'a> Attempt<'a> {
    fn begin(session: &'a EditSession) -> Self {
        let mut state = session.lock();
        state.is_save_urgent = false;
        state.schedule.began();
        Self { session, result: None }
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        let result = self.result.take().unwrap_or_else(|| {
            let hint = "This is a bug in the editor or in Scenekeep. The edits are still in memory.";
            Err(Problem::error(Code::Internal, "the save stopped before its end", hint).into())
        });
        let awaits_review = self.session.awaits_review();
        let state = &mut *self.session.lock();
        if awaits_review {
            state.schedule.postponed(state.now);
        } else {
            state.has_just_failed = result.is_err();
            state.schedule.ended(state.now, result);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::session::SaveStatus;
    use crate::session::testing::{BELL, Editor, GONG};

    fn checkpoints(editor: &mut Editor) -> usize {
        let list = Checkpoints::new(HostPath::new("/game"), Default::default()).list();
        list.run(&mut editor.host).unwrap().checkpoints.len()
    }

    #[test]
    fn with_autosave_off_a_flush_saves_nothing_and_turning_it_on_is_due_at_once() {
        let mut editor = Editor::manual();
        editor.set(BELL, "volume", 0.5);
        editor.flush().unwrap();
        assert_eq!((editor.on_disk(BELL, "volume"), editor.session.poll_autosave()), (1.0, false));
        editor.session.set_autosave(true);
        assert!(editor.session.poll_autosave());
        editor.flush().unwrap();
        assert_eq!((editor.on_disk(BELL, "volume"), editor.session.status()), (0.5, SaveStatus::Saved));
    }

    #[test]
    fn an_urgent_autosave_takes_no_checkpoint() {
        let mut editor = Editor::autosaving();
        editor.set(BELL, "volume", 0.5);
        editor.run(EditSession::autosave_urgently).unwrap();
        assert_eq!((editor.on_disk(BELL, "volume"), checkpoints(&mut editor)), (0.5, 0));
    }

    #[test]
    fn an_interrupted_autosave_is_finished_before_a_checkpoint_that_is_due() {
        let mut editor = Editor::autosaving();
        editor.interrupt(EditSession::autosave);
        editor.wait(600);
        editor.set(BELL, "volume", 0.75);
        editor.flush().unwrap();
        assert_eq!([editor.on_disk(BELL, "volume"), editor.on_disk(GONG, "volume")], [0.75, 0.25]);
        assert_eq!(checkpoints(&mut editor), 2);
    }

    #[test]
    fn a_manual_save_finishes_an_interrupted_autosave_without_validating_it_again() {
        let mut editor = Editor::autosaving();
        let validations = Arc::new(AtomicUsize::new(0));
        let counter = validations.clone();
        editor.session.add_validator(move |_, _| {
            counter.fetch_add(1, Ordering::Relaxed);
            Vec::new()
        });
        editor.interrupt(EditSession::autosave);
        editor.run(|session, moment| session.save(SaveRequest::All, moment)).unwrap();
        assert_eq!((editor.on_disk(GONG, "volume"), validations.load(Ordering::Relaxed)), (0.25, 1));
        assert_eq!(editor.session.status(), SaveStatus::Saved);
    }

    #[test]
    fn a_flush_merges_an_unreported_change_and_a_background_autosave_does_not() {
        let mut editor = Editor::autosaving();
        editor.set(BELL, "volume", 0.5);
        editor.change_on_disk(BELL, "pitch", 2.0);
        assert!(editor.run(|session, moment| session.autosave(moment)).unwrap_err().has(Code::Conflict));
        assert!(editor.session.take_merged().is_none());

        editor.flush().unwrap();
        assert_eq!([editor.on_disk(BELL, "volume"), editor.on_disk(BELL, "pitch")], [0.5, 2.0]);
        assert_eq!(editor.session.take_merged().unwrap().files[0].path.as_str(), BELL);
        assert_eq!(editor.session.status(), SaveStatus::Saved);
    }

    #[test]
    fn a_conflict_holds_back_its_own_file_until_the_other_program_takes_its_change_back() {
        let mut editor = Editor::autosaving();
        editor.set(BELL, "volume", 0.5);
        editor.set(GONG, "volume", 0.25);
        editor.change_on_disk(BELL, "volume", 0.75);
        assert_eq!(editor.flush().unwrap_err().problems()[0].path, BELL);
        assert_eq!([editor.on_disk(BELL, "volume"), editor.on_disk(GONG, "volume")], [0.75, 0.25]);

        editor.change_on_disk(BELL, "volume", 1.0);
        editor.flush().unwrap();
        assert_eq!(editor.on_disk(BELL, "volume"), 0.5);
    }

    #[test]
    fn a_job_that_is_dropped_is_a_failure_whose_pause_starts_when_it_ended() {
        let mut editor = Editor::autosaving();
        editor.set(BELL, "volume", 0.5);
        drop(editor.session.autosave(editor.moment()));
        assert!(matches!(editor.session.status(), SaveStatus::Failed(error) if error.has(Code::Internal)));
        editor.wait(10);
        assert!(!editor.session.poll_autosave());
        editor.wait(1);
        assert!(editor.session.poll_autosave());
    }

    #[test]
    fn a_workspace_that_is_dirty_when_opened_is_autosaved_after_a_checkpoint_of_its_own() {
        let mut editor = Editor::autosaving();
        editor.set(BELL, "volume", 0.5);
        editor.flush().unwrap();
        let dirty = editor.edited_fork(GONG, "volume", 0.25);
        editor.session.open(dirty);
        editor.wait(1);
        assert!(editor.session.poll_autosave());
        editor.flush().unwrap();
        assert_eq!((editor.on_disk(GONG, "volume"), checkpoints(&mut editor)), (0.25, 2));
    }
}
