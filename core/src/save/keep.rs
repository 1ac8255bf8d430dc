//! The way out of any state: leave the project alone, and set aside what the journal's folder holds.

use super::journal::Journal;
use super::store::{Contents, Store};
use super::{Direction, Recovered, Recovery};
use crate::hash::Digest;
use crate::job::Request;
use crate::problem::{Code, Problem};

/// What a file of the journal's folder is called once it is set aside, such as `kept-<id>-0-old-main.world`.
pub(super) fn readable(name: &str, journal: Option<&Journal>) -> String {
    let steps: Vec<_> = name.split('.').collect();
    let operation = journal
        .filter(|it| it.id == steps[0])
        .and_then(|it| it.operations.get(steps.get(1)?.parse::<usize>().ok()?));
    let target = operation.map(|operation| {
        let name = operation.path().name();
        &name[name.ceil_char_boundary(name.len().saturating_sub(200))..]
    });
    ["kept"].into_iter().chain(steps).chain(target).collect::<Vec<_>>().join("-")
}

impl Store<'_> {
    /// `journal` is `None` if its checksum is bad. That is how a power cut before the commit looks, but it could also
    /// be later damage, so its files are kept too.
    ///
    /// They go straight into the state folder, by renames alone, because a full disk has no room for a new folder.
    pub async fn keep(
        &self,
        journal: Option<Result<Journal, Problem>>,
        digest: Digest,
        recorded: Option<Direction>,
        contents: &Contents,
    ) -> Result<Recovered, Problem> {
        let mut recovered = Recovered { outcome: Recovery::Kept, ..Recovered::default() };
        if journal.is_none() {
            let message = "the journal's checksum is bad, so its save was never committed, unless the journal was damaged later";
            let hint = "Check the project. The journal and its files are set aside in `.scenekeep`, and can be deleted.";
            recovered.problems.push(
                Problem::warning(Code::Corrupt, message, hint).in_file(self.shown(&self.journal(recorded))),
            );
        }
        let journal = journal.and_then(Result::ok);
        if let Some(journal) = &journal
            && self.look_at_targets(journal).await.is_ok()
            && let Ok(survey) = self.survey_landed(journal).await
        {
            (recovered.replaced, recovered.unreplaced) = survey.split();
        }

        let id = journal
            .as_ref()
            .map_or_else(|| digest.to_string()[..16].to_owned(), |journal| journal.id.clone());
        let files = contents
            .ours
            .iter()
            .map(|name| (self.folder.child(name), self.state.child(&readable(name, journal.as_ref()))));
        // The journal goes last: without it, the next save would clear whatever a power cut had put back.
        for moves in [
            files.collect(),
            vec![(self.journal(recorded), self.state.child(&format!("kept-{id}-journal.txt")))],
        ] {
            let renames =
                moves.iter().cloned().map(|(from, to)| Request::Rename { from, to, replace: true }).collect();
            let moved = self.io.all(renames, &[]).await;
            moved.map_err(|(at, failure)| failure.problem("set the file aside", self.shown(&moves[at].0)))?;
            self.sync(Vec::new(), vec![self.folder.clone(), self.state.clone()]).await?;
            recovered.kept.extend(moves.iter().map(|(_, to)| self.shown(to)));
        }
        Ok(recovered)
    }
}
