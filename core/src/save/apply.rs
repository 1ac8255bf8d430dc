//! Takes a journal's files to one side, by renames alone. Committing and recovering share these steps.

use std::collections::BTreeSet;

use super::journal::{Journal, Operation};
use super::store::Store;
use super::survey::{Side, Survey, conflict};
use crate::job::{FailureKind, Request};
use crate::path::{HostPath, ProjectPath, by_depth};
use crate::problem::Problem;

impl Store<'_> {
    /// Makes folders durably, before anything is renamed into them: a power cut that kept such a rename but not its
    /// folder would lose the file.
    pub async fn make_folders(&self, folders: &[ProjectPath]) -> Result<(), Problem> {
        for level in by_depth(folders) {
            let requests = level.iter().map(|folder| Request::MakeFolder(self.root.at(folder))).collect();
            let made = self.io.all(requests, &[FailureKind::Exists]).await;
            made.map_err(|(at, failure)| failure.problem("make the folder", level[at]))?;
        }
        self.sync(Vec::new(), folders.iter().map(|folder| self.root.at(&folder.folder())).collect()).await
    }

    /// Removes those of `folders` that are empty, durably.
    pub async fn remove_folders(&self, folders: &[ProjectPath]) -> Result<(), Problem> {
        for level in by_depth(folders).into_iter().rev() {
            let requests = level.iter().map(|folder| Request::RemoveFolder(self.root.at(folder))).collect();
            let removed = self
                .io
                .all(requests, &[FailureKind::Exists, FailureKind::NotFound, FailureKind::WrongKind])
                .await;
            removed.map_err(|(at, failure)| failure.problem("remove the folder", level[at]))?;
        }
        self.sync_existing(folders.iter().map(ProjectPath::folder).collect()).await
    }

    async fn sync_existing(&self, folders: BTreeSet<ProjectPath>) -> Result<(), Problem> {
        let paths: Vec<_> = folders.iter().map(|folder| self.root.at(folder)).collect();
        let found = self.io.inspect(paths.clone()).await;
        let existing = paths.into_iter().zip(found).filter(|(_, found)| !matches!(found, Ok(None)));
        self.sync(Vec::new(), existing.map(|(path, _)| path).collect()).await
    }

    /// Takes every file to `goal` and runs round 2. `survey` must be fresh, and is kept up to date.
    pub async fn apply(&self, survey: &mut Survey<'_>, goal: Side) -> Result<(), Problem> {
        let operations = &survey.journal.operations;
        let waiting =
            (0..operations.len()).filter(|at| survey.sides[*at] != goal && !survey.respellings.contains(at));
        let (removals, renames): (Vec<_>, Vec<_>) =
            waiting.partition(|at| matches!(self.request(survey, *at, goal), Request::Remove(_)));
        self.carry_out(survey, &renames, goal).await?;

        // Removals go last, so that no file ever names one that is gone. By then the last check is a batch old.
        if !renames.is_empty() {
            let paths: Vec<_> = removals.iter().map(|at| survey.place(operations[*at].path())).collect();
            let found = self.digests(paths.iter().map(|path| self.root.at(path)).collect()).await?;
            for ((at, path), found) in removals.iter().zip(&paths).zip(found) {
                let expected = operations[*at].kept().or(operations[*at].staged());
                if !found.is_absent() && !expected.is_some_and(|digest| found.holds(digest)) {
                    survey.sides[*at] = Side::Foreign;
                    return Err(conflict(path, false));
                }
            }
        }
        self.carry_out(survey, &removals, goal).await?;
        self.sync_targets(survey).await?;

        // A respelling renames what the steps above put in place, so it waits until they are durable.
        let respellings: Vec<_> =
            survey.respellings.iter().copied().filter(|at| survey.sides[*at] != goal).collect();
        for at in &respellings {
            self.respell(survey, *at, goal).await?;
        }
        if respellings.is_empty() { Ok(()) } else { self.sync_targets(survey).await }
    }

    /// Some systems that fold case report success and change nothing. There the name goes by way of a third one.
    async fn respell(&self, survey: &mut Survey<'_>, at: usize, goal: Side) -> Result<(), Problem> {
        let Request::Rename { from, to, .. } = self.request(survey, at, goal) else { return Ok(()) };
        let (was, path, folder) = (survey.sides[at], survey.journal.operations[at].path(), from.join(".."));
        self.carry_out(survey, &[at], goal).await?;
        let entries = self.io.list(vec![folder.clone()]).await.remove(0);
        if entries
            .map_err(|it| it.problem("list the folder", path.folder()))?
            .iter()
            .any(|it| it.name == to.name())
        {
            return Ok(());
        }
        survey.sides[at] = was;
        let detour = self.detour(survey, at);
        for (from, to) in [(from, detour.clone()), (detour, to)] {
            let renamed = self.io.one(Request::Rename { from, to, replace: false }).await;
            renamed.map_err(|failure| failure.problem("rename it", path))?;
            self.sync(Vec::new(), vec![folder.clone()]).await?;
        }
        survey.sides[at] = goal;
        Ok(())
    }

    fn detour(&self, survey: &Survey<'_>, at: usize) -> HostPath {
        let path = survey.journal.operations[at].path();
        self.root.at(&survey.place(&path.folder())).child(&format!(
            "{}.{}.respell",
            path.name(),
            survey.journal.id
        ))
    }

    /// Surveys a journal after giving its old name back to anything that a crash left on a detour.
    pub async fn survey_landed<'j>(&self, journal: &'j Journal) -> Result<Survey<'j>, Problem> {
        let survey = self.survey(journal).await?;
        for at in survey.respellings.iter().copied().filter(|at| survey.sides[*at] == Side::Missing) {
            let (from, path) = (self.detour(&survey, at), journal.operations[at].path());
            let folder = from.join("..");
            if let Ok(Some(_)) = self.io.inspect(vec![from.clone()]).await.remove(0) {
                self.sync(Vec::new(), vec![folder.clone()]).await?;
                let renamed = self
                    .io
                    .one(Request::Rename { from, to: folder.child(path.name()), replace: false })
                    .await;
                renamed.map_err(|failure| failure.problem("rename it", path))?;
                return self.sync(Vec::new(), vec![folder]).await.and(self.survey(journal).await);
            }
        }
        Ok(survey)
    }

    /// Round 2: the folder of every target.
    pub async fn sync_targets(&self, survey: &Survey<'_>) -> Result<(), Problem> {
        let targets = survey.journal.operations.iter().flat_map(Operation::paths);
        self.sync_existing(targets.map(|path| survey.place(&path.folder())).collect()).await
    }

    async fn carry_out(&self, survey: &mut Survey<'_>, batch: &[usize], goal: Side) -> Result<(), Problem> {
        let requests: Vec<_> = batch.iter().map(|at| self.request(survey, *at, goal)).collect();
        let mut first = None;
        for ((at, request), reply) in batch.iter().zip(&requests).zip(self.io.batch(requests.clone()).await) {
            let path = survey.journal.operations[*at].path();
            match (request, reply) {
                (_, Ok(_)) => survey.sides[*at] = goal,
                (Request::Remove(_), Err(failure)) if failure.kind == FailureKind::NotFound => {
                    survey.sides[*at] = goal
                }
                (Request::Remove(_), Err(failure)) => {
                    first = first.or(Some(failure.problem("remove the file", path)))
                }
                (_, Err(failure)) if failure.kind == FailureKind::Exists => {
                    first = first.or(Some(conflict(path, false)))
                }
                (_, Err(failure)) => first = first.or(Some(failure.problem("put the file in place", path))),
            }
        }
        first.map_or(Ok(()), Err)
    }

    /// The one step that takes an operation to `goal`.
    fn request(&self, survey: &Survey<'_>, at: usize, goal: Side) -> Request {
        let (journal, forward) = (survey.journal, goal == Side::New);
        let target = self.root.at(&survey.place(journal.operations[at].path()));
        let rename = |from, to, replace| Request::Rename { from, to, replace };
        let either_way =
            |old, new, replace| if forward { rename(old, new, replace) } else { rename(new, old, replace) };
        match &journal.operations[at] {
            Operation::Create { .. } if forward => rename(self.staged(journal, at), target, false),
            Operation::Delete { .. } if !forward => rename(self.kept(journal, at), target, false),
            Operation::Create { .. } | Operation::Delete { .. } => Request::Remove(target),
            Operation::Replace { .. } => {
                let source = if forward { self.staged(journal, at) } else { self.kept(journal, at) };
                rename(source, target, survey.sides[at] != Side::Missing)
            }
            Operation::Move { from, .. } => either_way(self.root.at(&survey.place(from)), target, false),
            // Where case is folded, the new name is taken by the file itself.
            Operation::Respell { path, name } => {
                let folder = self.root.at(&survey.place(&path.folder()));
                either_way(folder.child(path.name()), folder.child(name), true)
            }
        }
    }
}
