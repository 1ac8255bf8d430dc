//! What a session remembers, and how edits and outside changes enter it.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

use super::autosave::{Autosave, SaveStatus};
use crate::job::{Io, Step};
use crate::path::ProjectPath;
use crate::problem::{Problem, Result};
use crate::save::SavePlan;
use crate::workspace::{Receipt, Revised, Saving, Snapshot, WorkspaceState};

/// How long to wait before reading outside changes again, after that has failed.
const MERGE_RETRY: Duration = Duration::from_secs(1);

type Validator = Arc<dyn Fn(&Snapshot, &SavePlan) -> Vec<Problem> + Send + Sync>;

/// A validator that may be unable to answer at once, such as a client of the protocol.
pub(crate) trait Reviewer: Send + Sync {
    /// Returns the verdict on a save. With none yet, it vetoes the save and becomes [pending](Self::is_pending).
    fn review(&self, snapshot: &Snapshot, plan: &SavePlan) -> Vec<Problem>;

    /// Whether the last veto only put the save off. Its caller runs it again once there is a verdict.
    fn is_pending(&self) -> bool;
}

/// At most one open workspace, with its autosave and the outside changes that it has yet to merge. A clone is the same
/// session.
///
/// A host drives it in a loop:
///
/// 1. To edit, [`fork`](Self::fork) the workspace, change the fork, and [`commit`](Self::commit) it.
/// 2. Pass what a watcher reports to [`changed`](Self::changed).
/// 3. Call [`tick`](Self::tick) at least every [`Autosave::POLL`].
/// 4. Run [`merge_changes`](Self::merge_changes) when a [merge is due](Self::is_merge_due), and [`flush`](Self::flush)
///    or [`autosave`](Self::autosave) when [`poll_autosave`](Self::poll_autosave) says so.
/// 5. Show the [`status`](Self::status), and each revision that [`take_merged`](Self::take_merged) returns.
/// 6. At the end, flush, and write any [`unsaved_files`](super::unsaved_files) somewhere safe.
///
/// Run one of its jobs at a time. Only `autosave` may run between a fork and its commit, and so on another thread.
///
/// ```
/// use std::time::Duration;
///
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::session::{EditSession, SaveStatus};
/// use scenekeep_core::workspace::WorkspaceState;
/// use scenekeep_core::{Entropy, HostPath, Moment, Options, Time};
///
/// let mut host = MemoryHost::from_iter([("/game/notes.txt", "")]);
/// let source = r#"{"format": "scenekeep.sound", "version": 1, "id": "af3c4e4b-111a-4005-a514-2dc66d9d8b88"}"#;
/// let session = EditSession::new();
/// session.open(WorkspaceState::create(HostPath::new("/game/bell.sound"), source, Options::default()).run(&mut host)?);
/// session.set_autosave(true);
///
/// session.tick(Duration::from_secs(1));
/// if session.poll_autosave() {
///     session.flush(Moment { time: Time(0), entropy: Entropy([7; 16]) }).run(&mut host)?;
/// }
/// assert_eq!(session.status(), SaveStatus::Saved);
/// assert_eq!(host.get("/game/bell.sound").unwrap(), source);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct EditSession {
    state: Arc<Mutex<State>>,
    /// Looks at the saves that are made through this handle.
    pub(super) reviewer: Option<Arc<dyn Reviewer>>,
}

crate::debug_by_name!(EditSession);

#[derive(Default)]
pub(super) struct State {
    pub workspace: Option<Arc<WorkspaceState>>,
    /// While a fork is out: the saves that have ended since it was made.
    pub missed_by_fork: Option<Vec<Receipt>>,
    pub validators: Vec<Validator>,
    /// The latest time that the host has given.
    pub now: Duration,

    pub is_autosave_on: bool,
    pub schedule: Autosave,
    /// Whether to save at the next chance, whatever the schedule says.
    pub is_save_urgent: bool,
    /// An autosave has just failed. A job can't tell how long it took, so the pause starts at the next tick.
    pub has_just_failed: bool,
    /// An autosave that stopped after its journal was written.
    pub interrupted: Option<Saving>,

    /// Paths that other programs may have changed.
    pub changed: BTreeSet<ProjectPath>,
    merge_retry: Retry,
    /// Revisions that came from outside, and that the host has not taken.
    pub merged: VecDeque<Revised>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Retry {
    #[default]
    Now,
    /// The pause starts at the next tick.
    AfterPause,
    At(Duration),
}

impl EditSession {
    /// A session with nothing open, and autosave off.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same session, through a handle whose saves `reviewer` must approve.
    pub(crate) fn reviewed_by(&self, reviewer: Arc<dyn Reviewer>) -> Self {
        Self { state: self.state.clone(), reviewer: Some(reviewer) }
    }

    /// It is never held while a job waits or a validator runs.
    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether another thread is inside a call. A panic hook asks first, since that thread may never return.
    pub fn is_locked(&self) -> bool {
        matches!(self.state.try_lock(), Err(TryLockError::WouldBlock))
    }

    /// Makes `workspace` the open one. Whatever the last one had not saved is discarded, so flush first.
    pub fn open(&self, workspace: WorkspaceState) {
        let workspace = match self.workspace() {
            Some(last) => workspace.after(&last),
            None => workspace,
        };
        self.replace(Some(workspace));
    }

    /// Leaves nothing open. Whatever is not saved is discarded, so flush first.
    pub fn close(&self) {
        self.replace(None);
    }

    fn replace(&self, workspace: Option<WorkspaceState>) {
        let mut state = self.lock();
        state.workspace = workspace.map(Arc::new);
        state.missed_by_fork = None;
        state.interrupted = None;
        state.merged.clear();
        state.schedule = Autosave::default();
        drop(state);
        self.update_schedule();
    }

    /// The open workspace as it is now.
    pub fn workspace(&self) -> Option<Arc<WorkspaceState>> {
        self.lock().workspace.clone()
    }

    /// A copy of the open workspace, to change and then [commit](Self::commit). Dropping it changes nothing.
    pub fn fork(&self) -> Option<WorkspaceState> {
        let mut state = self.lock();
        state.missed_by_fork = Some(Vec::new());
        state.workspace.as_deref().cloned()
    }

    /// Makes the latest [fork](Self::fork) the open workspace, as of `now`. It learns of any autosave that it missed.
    pub fn commit(&self, mut fork: WorkspaceState, now: Duration) {
        let state = &mut *self.lock();
        for receipt in state.missed_by_fork.take().unwrap_or_default() {
            fork.saved(&receipt);
        }
        state.now = state.now.max(now);
        if state.workspace.as_ref().is_none_or(|last| last.revision() != fork.revision()) {
            state.schedule.edited(state.now);
        }
        state.workspace = Some(Arc::new(fork));
    }

    /// Has `validator` look at every save that would write anything, of any workspace. An error from it is a veto.
    pub fn add_validator(
        &self,
        validator: impl Fn(&Snapshot, &SavePlan) -> Vec<Problem> + Send + Sync + 'static,
    ) {
        self.lock().validators.push(Arc::new(validator));
    }

    /// Turns autosave on or off. What is already dirty is then due at once.
    pub fn set_autosave(&self, is_on: bool) {
        let state = &mut *self.lock();
        state.is_autosave_on = is_on;
        state.is_save_urgent = is_on && state.schedule.status() != SaveStatus::Saved;
    }

    /// Whether autosave is on.
    pub fn is_autosave_on(&self) -> bool {
        self.lock().is_autosave_on
    }

    /// Makes autosave due at once, even if its last attempt has just failed.
    pub(crate) fn save_soon(&self) {
        self.lock().is_save_urgent = true;
    }

    /// Whether everything is saved, edits are waiting, or autosave has failed and why.
    pub fn status(&self) -> SaveStatus {
        let state = self.lock();
        match state.schedule.status() {
            SaveStatus::Failed(_) if !state.is_autosave_on => SaveStatus::Saving,
            status => status,
        }
    }

    /// Tells the session the time: that since any fixed start, by a clock that is never set back.
    pub fn tick(&self, now: Duration) {
        let state = &mut *self.lock();
        state.now = state.now.max(now);
        if std::mem::take(&mut state.has_just_failed) {
            state.schedule.restart_pause(state.now);
        }
        if state.merge_retry == Retry::AfterPause {
            state.merge_retry = Retry::At(state.now + MERGE_RETRY);
        }
    }

    /// Brings the [status](Self::status) up to date, and returns whether to autosave, as of the last [tick](Self::tick).
    pub fn poll_autosave(&self) -> bool {
        self.update_schedule();
        let state = self.lock();
        state.is_autosave_on && (state.is_save_urgent || state.schedule.is_due(state.now))
    }

    /// An undo, a merge or a manual save can leave nothing to save. A new or migrated document is dirty with no edit.
    pub(super) fn update_schedule(&self) {
        // Comparing documents takes time, so an editor's thread must not wait for the lock meanwhile.
        let seen = self.workspace();
        let is_dirty = seen.as_ref().is_some_and(|workspace| !workspace.dirty().is_empty());
        let state = &mut *self.lock();
        let is_current = seen.as_ref().map(Arc::as_ptr) == state.workspace.as_ref().map(Arc::as_ptr);
        if !is_current || state.schedule.is_saving() {
            return;
        }
        if !is_dirty && state.interrupted.is_none() {
            state.schedule.all_saved();
            state.is_save_urgent = false;
        } else if state.schedule.status() == SaveStatus::Saved {
            state.schedule.edited(state.now);
        }
    }

    /// Notes that another program may have changed these files or folders.
    pub fn changed(&self, paths: impl IntoIterator<Item = ProjectPath>) {
        let mut state = self.lock();
        for path in paths {
            state.changed.insert(path);
            state.merge_retry = Retry::Now;
        }
    }

    /// Whether there are [changes](Self::changed) to merge. After a failure it waits a second, or for the next change.
    pub fn is_merge_due(&self) -> bool {
        let state = self.lock();
        !state.changed.is_empty()
            && match state.merge_retry {
                Retry::Now => true,
                Retry::AfterPause => false,
                Retry::At(time) => state.now >= time,
            }
    }

    /// Merges the [changes](Self::changed) noted so far: clean files reload, and dirty documents are merged three ways.
    /// [`take_merged`](Self::take_merged) returns the revision. If it fails, the changes stay noted.
    pub fn merge_changes(&self) -> Step<Result<()>> {
        let session = self.clone();
        Step::start(async move |io| {
            let paths = std::mem::take(&mut session.lock().changed);
            let merged = session.merge(&io, paths.iter().cloned().collect()).await;
            let mut state = session.lock();
            if merged.is_err() {
                state.changed.extend(paths);
                state.merge_retry = Retry::AfterPause;
            }
            state.merged.extend(merged?);
            Ok(())
        })
    }

    /// Compares every open document with its file and merges what differs. It returns the revision, if anything is new.
    pub fn refresh(&self) -> Step<Result<Option<Revised>>> {
        let session = self.clone();
        Step::start(async move |io| session.merge(&io, vec![ProjectPath::root()]).await)
    }

    /// The oldest revision that [`merge_changes`](Self::merge_changes) or a [flush](Self::flush) has brought in from
    /// outside, and that has not been taken.
    pub fn take_merged(&self) -> Option<Revised> {
        self.lock().merged.pop_front()
    }

    pub(super) async fn merge(&self, io: &Io, paths: Vec<ProjectPath>) -> Result<Option<Revised>> {
        let Some(mut fork) = self.fork() else { return Ok(None) };
        let before = fork.revision();
        let prepared = io.run(fork.refresh(paths)).await?;
        let revised = fork.accept(prepared)?;
        let now = self.lock().now;
        self.commit(fork, now);
        Ok(Some(revised).filter(|revised| revised.revision != before || !revised.problems.is_empty()))
    }
}

#[cfg(test)]
mod tests {
    use crate::path::HostPath;
    use crate::save::{Direction, recover};
    use crate::session::testing::{BELL, Editor, GONG};
    use crate::session::{SaveRequest, SaveStatus};

    #[test]
    fn undoing_to_the_saved_state_leaves_nothing_to_save() {
        let mut editor = Editor::autosaving();
        editor.set(BELL, "volume", 0.5);
        assert_eq!(editor.session.status(), SaveStatus::Saving);
        let mut fork = editor.session.fork().unwrap();
        fork.accept(fork.undo().run(&mut editor.host).unwrap()).unwrap();
        editor.session.commit(fork, editor.now);
        editor.wait(5);
        assert_eq!((editor.session.poll_autosave(), editor.session.status()), (false, SaveStatus::Saved));
    }

    #[test]
    fn a_fork_learns_of_an_autosave_that_ended_while_it_was_out() {
        let mut editor = Editor::autosaving();
        editor.set(BELL, "volume", 0.5);
        let fork = editor.edited_fork(GONG, "volume", 0.25);
        editor.run(|session, moment| session.autosave(moment)).unwrap();
        editor.session.commit(fork, editor.now);
        assert_eq!((editor.dirty(), editor.session.status()), (vec![GONG.to_owned()], SaveStatus::Saving));
    }

    #[test]
    fn a_merge_that_fails_is_retried_after_a_second() {
        let mut editor = Editor::autosaving();
        editor.interrupt(|session, moment| session.save(SaveRequest::All, moment));
        editor.session.changed([BELL.parse().unwrap()]);
        editor.run(|session, _| session.merge_changes()).unwrap_err();
        let rollback = recover(HostPath::new("/game"), Some(Direction::Rollback), Default::default());
        rollback.run(&mut editor.host).unwrap();
        editor.change_on_disk(BELL, "pitch", 2.0);
        editor.wait(0);
        assert!(!editor.session.is_merge_due());
        editor.wait(1);
        assert!(editor.session.is_merge_due());
        editor.run(|session, _| session.merge_changes()).unwrap();
        assert_eq!(editor.session.take_merged().unwrap().files[0].path.as_str(), BELL);
        assert!(!editor.session.is_merge_due() && editor.session.take_merged().is_none());
    }
}
