//! The commit. `docs/safety.md` says why each step is safe.

use super::journal::{Backups, Journal, Operation};
use super::store::Store;
use super::survey::{Side, Survey, conflict};
use super::{FileChange, SaveError, SavePlan, Saved};
use crate::hash::{Digest, Entropy};
use crate::job::{Answer, Io, Part, Request, Stage};
use crate::path::HostPath;
use crate::problem::{Code, Error, Problem};
use crate::time::Moment;

pub(crate) async fn commit(io: &Io, plan: SavePlan, moment: Moment) -> Result<Saved, SaveError> {
    io.take_failed_read().map_or(Ok(()), Err)?;
    let (mut journal, contents) = draft(io, plan.changes, plan.depends, moment.entropy).await?;
    journal.backups = plan.backups.then_some(Backups { time: moment.time, forced: plan.migrated });
    if journal.operations.is_empty() {
        return Ok(Saved::default());
    }
    journal.check().map_err(|problem| not_saved(&journal, problem))?;
    let store = Store::new(io, &plan.root).await;
    let saved = match store.lock_for_saving().await {
        Ok(()) => commit_locked(&store, journal, contents).await,
        Err(problem) => Err(not_saved(&journal, problem)),
    };
    // The job may go on to read or to save again.
    store.unlock().await;
    io.take_failed_read();
    saved
}

fn not_saved(journal: &Journal, error: impl Into<Error>) -> SaveError {
    SaveError {
        unreplaced: journal.operations.iter().map(Operation::result).collect(),
        ..error.into().into()
    }
}

async fn commit_locked(
    store: &Store<'_>,
    mut journal: Journal,
    contents: Vec<Option<Part>>,
) -> Result<Saved, SaveError> {
    let found = store.contents().await.map_err(|problem| not_saved(&journal, problem))?;
    store.refuse_pending(&found).await?;
    let contents =
        store.verify(&mut journal, contents, &found).await.map_err(|error| not_saved(&journal, error))?;
    if journal.operations.is_empty() {
        return Ok(Saved::default());
    }

    let files = match store.stage(&journal, contents).await {
        Ok(files) => files,
        Err(problem) => {
            // There is no journal yet, so what is staged means nothing, and a full disk wants its space back.
            if let Ok(found) = store.contents().await {
                _ = store.clear(&found.ours).await;
            }
            return Err(not_saved(&journal, problem));
        }
    };
    let mut survey = match store.prepare(&journal, files).await {
        Ok(survey) => survey,
        Err(error) => {
            return Err(store
                .abandon(&journal, error)
                .await
                .map_or_else(|interrupted| interrupted, |error| not_saved(&journal, error)));
        }
    };
    store.io.must_finish();
    let done = async {
        store.apply(&mut survey, Side::New).await?;
        store.retire(&journal, None, Side::New).await
    };
    match done.await {
        Ok(()) => Ok(Saved { replaced: survey.split().0 }),
        Err(problem) => Err(SaveError { is_own: true, ..store.interrupted(&survey, Some(problem)) }),
    }
}

/// The journal for `changes` less those that change nothing, and the content of each operation that has any.
async fn draft(
    io: &Io,
    changes: Vec<FileChange>,
    mut depends: std::collections::BTreeMap<crate::path::ProjectPath, Digest>,
    entropy: Entropy,
) -> Result<(Journal, Vec<Option<Part>>), Problem> {
    let mut entries = Vec::new();
    for change in changes {
        entries.push(match change {
            FileChange::Create { path, content } => {
                (Operation::Create { path, new: digest_of(io, &content).await? }, Some(content))
            }
            FileChange::Replace { path, old, content } => match digest_of(io, &content).await? {
                new if new == old => {
                    depends.insert(path, old);
                    continue;
                }
                new => (Operation::Replace { path, old, new }, Some(content)),
            },
            FileChange::Move { from, to, old } => (Operation::Move { from, path: to, old }, None),
            FileChange::Respell { path, name } => (Operation::Respell { path, name }, None),
            FileChange::Delete { path, old } => (Operation::Delete { path, old }, None),
        });
    }
    entries.sort_by(|(a, _), (b, _)| a.path().cmp(b.path()));
    let (operations, contents): (Vec<_>, _) = entries.into_iter().unzip();
    for path in
        operations.iter().filter(|it| !matches!(it, Operation::Respell { .. })).flat_map(Operation::paths)
    {
        depends.remove(path);
    }
    Ok((Journal::new(entropy.name(), operations, depends), contents))
}

pub(crate) async fn digest_of(io: &Io, content: &Part) -> Result<Digest, Problem> {
    match content {
        Part::Bytes(bytes) => Ok(Digest::of(bytes)),
        Part::File { path, .. } if *content == Part::file(path.clone()) => {
            let summary = io.cancellable(io.summaries(vec![Request::Digest(path.clone())])).await?.remove(0);
            summary.map(|it| it.digest).map_err(|failure| failure.problem("read the file", path))
        }
        Part::File { path, .. } => Err(Problem::error(
            Code::Unsupported,
            "a save copies only whole files",
            "Pass the range's bytes.",
        )
        .in_file(path)),
    }
}

impl Store<'_> {
    /// Compares the disk with what the caller saw. An operation whose result is already there is dropped, so a save
    /// that was interrupted and then finished does not conflict with itself.
    async fn verify(
        &self,
        journal: &mut Journal,
        contents: Vec<Option<Part>>,
        found: &super::store::Contents,
    ) -> Result<Vec<Option<Part>>, Error> {
        self.tidy(found).await?;
        self.preflight(journal).await?;
        let survey = self.io.cancellable(self.survey(journal)).await??;
        let changed = self.changed_dependencies(journal, Clone::clone).await?;
        Error::unless_clean([conflicts(&survey, &[Side::Old, Side::New]), changed].concat())?;

        let waiting =
            survey.sides.into_iter().zip(std::mem::take(&mut journal.operations).into_iter().zip(contents));
        let contents;
        (journal.operations, contents) =
            waiting.filter(|(side, _)| *side == Side::Old).map(|(_, entry)| entry).unzip();
        Ok(contents)
    }

    /// Puts each new file, each old file and a draft of the journal in the journal's folder. It gives those that
    /// were written, and so need a sync.
    async fn stage(&self, journal: &Journal, contents: Vec<Option<Part>>) -> Result<Vec<HostPath>, Problem> {
        self.io.go_on()?;
        self.io.report(Stage::Writing, 0, 0);
        let numbered = || journal.operations.iter().enumerate();
        let mut old: Vec<_> = numbered().filter(|(_, operation)| operation.kept().is_some()).collect();
        if self.abilities.links {
            let links = old
                .iter()
                .map(|(at, it)| Request::Link { from: self.root.at(it.path()), to: self.kept(journal, *at) });
            let mut replies = self.io.batch(links.collect()).await.into_iter();
            old.retain(|_| replies.next().is_none_or(|reply| reply.is_err()));
        }

        let new = numbered()
            .zip(contents)
            .filter_map(|((at, it), content)| Some((it, self.staged(journal, at), content?, it.staged())));
        let copies = old
            .into_iter()
            .map(|(at, it)| (it, self.kept(journal, at), Part::file(self.root.at(it.path())), it.kept()));
        let writes: Vec<_> = new.chain(copies).collect();
        let mut requests: Vec<_> = (writes.iter())
            .map(|(operation, path, content, _)| {
                let like = operation.kept().map(|_| self.root.at(operation.path()));
                Request::Write { path: path.clone(), parts: vec![content.clone()], like }
            })
            .collect();
        requests.push(Request::write(self.own(journal, "draft"), Part::Bytes(journal.encode().into())));

        let mut replies = self.io.cancellable(self.io.batch(requests)).await?.into_iter();
        for ((operation, _, _, expected), reply) in writes.iter().zip(&mut replies) {
            match reply {
                Ok(Answer::Summary(written)) if Some(written.digest) == *expected => {}
                Ok(_) => return Err(conflict(operation.path(), false)),
                Err(failure) => return Err(failure.problem("save the file", operation.path())),
            }
        }
        if let Some(Err(failure)) = replies.next() {
            return Err(failure.problem("write the journal", self.shown(&self.journal(None))));
        }
        Ok(writes.into_iter().map(|(_, path, ..)| path).collect())
    }

    /// Commits the journal in round 1, makes the new folders, and checks every target once more.
    async fn prepare<'j>(&self, journal: &'j Journal, mut files: Vec<HostPath>) -> Result<Survey<'j>, Error> {
        // It is named only once it is whole, so that a kill never leaves a journal with a bad checksum.
        let named = self
            .io
            .one(Request::Rename { from: self.own(journal, "draft"), to: self.journal(None), replace: false })
            .await;
        named.map_err(|failure| failure.problem("write the journal", self.shown(&self.journal(None))))?;
        files.push(self.journal(None));
        self.sync_journal(files).await?;
        self.make_folders(&journal.folders).await?;

        // A link may have caught another program's version, even if that has since been reverted.
        let (_, kept) = self.held(journal, false).await?;
        let spoilt = journal
            .operations
            .iter()
            .zip(kept)
            .filter(|(operation, held)| operation.kept().is_some() && !held);
        let spoilt: Vec<_> = spoilt.map(|(operation, _)| conflict(operation.path(), false)).collect();
        let survey = self.survey(journal).await?;
        Error::unless_clean(conflicts(&survey, &[Side::Old]))?;
        Error::unless_clean(spoilt)?;
        Ok(survey)
    }

    /// Gives up before any target has changed. Only once the journal is durably gone may that be called "not saved".
    async fn abandon(&self, journal: &Journal, error: Error) -> Result<Error, SaveError> {
        let undone = async {
            self.remove_folders(&journal.folders).await?;
            self.retire(journal, None, Side::Old).await
        };
        let Err(problem) = undone.await else { return Ok(error) };
        let survey =
            Survey { journal, sides: vec![Side::Old; journal.operations.len()], respellings: Vec::new() };
        let interrupted = self.interrupted(&survey, Some(problem));
        Err(SaveError {
            error: interrupted.error.clone().and(error.into_problems()),
            is_own: true,
            ..interrupted
        })
    }

    /// For each operation, whether its staged file (looked at only if `with_staged`) and its old file are there and whole.
    pub async fn held(
        &self,
        journal: &Journal,
        with_staged: bool,
    ) -> Result<(Vec<bool>, Vec<bool>), Problem> {
        let numbered = || journal.operations.iter().enumerate();
        let staged = numbered().map(|(at, it)| {
            it.staged().filter(|_| with_staged).map(|digest| (self.staged(journal, at), digest))
        });
        let wanted: Vec<_> = staged
            .chain(numbered().map(|(at, it)| it.kept().map(|digest| (self.kept(journal, at), digest))))
            .collect();
        let mut found =
            self.digests(wanted.iter().flatten().map(|(path, _)| path.clone()).collect()).await?.into_iter();
        let mut held: Vec<_> = wanted
            .iter()
            .map(|it| it.as_ref().is_some_and(|(_, digest)| found.next().is_some_and(|is| is.holds(*digest))))
            .collect();
        let kept = held.split_off(journal.operations.len());
        Ok((held, kept))
    }
}

/// A problem for each file that is on none of the `allowed` sides.
fn conflicts(survey: &Survey<'_>, allowed: &[Side]) -> Vec<Problem> {
    let astray =
        survey.journal.operations.iter().zip(&survey.sides).filter(|(_, side)| !allowed.contains(side));
    let problem = |(operation, side): (&Operation, &Side)| match (operation, side) {
        (Operation::Create { path, .. }, _) => Problem::error(
            Code::Conflict,
            "another program has made a file here",
            "Choose another path, or open that file and edit it.",
        )
        .in_file(path),
        (Operation::Move { from, path, .. }, Side::Foreign) => {
            let message =
                format!("another program has changed the file, or made `{path}`, since it was read");
            Problem::error(Code::Conflict, message, "Look at both paths, and try again.").in_file(from)
        }
        (Operation::Move { from: path, .. }, _) => conflict(path, *side == Side::Missing),
        _ => conflict(operation.path(), *side == Side::Missing),
    };
    astray.map(problem).collect()
}
