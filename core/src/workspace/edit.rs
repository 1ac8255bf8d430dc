//! Works a transaction out on a snapshot.

use std::collections::BTreeSet;

use super::snapshot::Tracked;
use super::state::stale;
use super::{Change, Edit, Prepared, Revised, Revision, Snapshot, Transaction};
use crate::document::{Document, check_version, malformed};
use crate::graph::{Content, Question, read_whole};
use crate::job::Io;
use crate::json::{Operation, Tree};
use crate::limits::Limit;
use crate::path::ProjectPath;
use crate::problem::{Code, Error, Problem, Result, make_strict};

impl Snapshot {
    pub(super) async fn edit(mut self, io: &Io, transaction: Transaction, strict: bool) -> Result<Prepared> {
        self.expect(transaction.expected_revision)?;
        let (mut problems, mut changes, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for change in transaction.changes {
            let path = change.path.clone();
            let content = match seen.insert(path.clone()) {
                true => self.work_out(io, change).await,
                false => Err(malformed(
                    "the edit changes this file twice",
                    "Put all of a file's changes in one patch.",
                )),
            };
            match content {
                Ok(content) => changes.push((path, content)),
                Err(problem) => problems.push(problem.in_file(path)),
            }
        }
        Error::unless_clean(problems)?;

        let before = self.graph.clone();
        for (path, content) in &changes {
            if let Some(tracked) = self.tracked.get_mut(path) {
                (tracked.revision, tracked.staged) = (tracked.revision.next(), content.clone());
            }
        }
        let update = self.graph.update(io, changes).await?;
        let mut problems = self.graph.new_problems(&before, update);
        if strict {
            make_strict(&mut problems);
        }
        self.revision = self.revision.next();
        Ok(Prepared {
            revised: Revised { revision: self.revision, problems: Error::unless_clean(problems)? },
            next: self,
        })
    }

    /// Starts to keep a file's revisions, reading it from the host if it is not in memory.
    pub(super) async fn track(&mut self, io: &Io, path: &ProjectPath) -> Result<(), Problem> {
        if self.tracked.contains_key(path) {
            return Ok(());
        }
        if !self.graph.nodes.contains_key(path) {
            let mut finder = self.graph.finder();
            let link = finder.resolve(io, &[Question::listed(path.as_str())]).await.remove(0);
            match (link.target, link.problem) {
                (Some(found), _) if found == *path => {
                    _ = self.graph.reach(io, &mut finder, vec![found]).await?
                }
                (_, Some(problem)) if problem.code != Code::MissingFile => {
                    return Err(problem.as_a(crate::problem::Severity::Error));
                }
                _ => {}
            }
        }
        let saved = match self.graph.nodes.get(path) {
            Some(node) if node.document().is_none() => {
                // Its bytes are kept so that the change can be undone even after it is saved.
                let limits = self
                    .graph
                    .root
                    .limits
                    .with(Limit::DocumentBytes, self.graph.root.limits.get(Limit::DecodedBytes));
                let content = Content::Bytes(read_whole(io, self.graph.root.folder.at(path), &limits).await?);
                if node.digest().is_some_and(|read| read != content.digest()) {
                    return Err(crate::save::conflict(path, false));
                }
                Some(content)
            }
            _ => self.content(path),
        };
        self.tracked.insert_mut(
            path.clone(),
            Tracked { revision: self.revision_of(path), staged: saved.clone(), saved },
        );
        Ok(())
    }

    /// The file's content after `change`.
    async fn work_out(&mut self, io: &Io, change: Change) -> Result<Option<Content>, Problem> {
        let path = &change.path;
        self.track(io, path).await?;
        let Tracked { staged: old, saved, .. } = &self.tracked[path];
        if change.sha256.is_some_and(|based_on| saved.as_ref().map(Content::digest) != Some(based_on)) {
            let hint = "Read the file again, and make the edit against what it holds now.";
            return Err(Problem::error(
                Code::Conflict,
                "the file on disk is not the one that the edit was based on",
                hint,
            ));
        }
        let creates = change.revision == Some(Revision::NONE);
        match (old, change.revision) {
            (Some(_), _) if creates && change.sha256.is_none() => {
                let hint = "Choose another path. To replace the file, give its revision or its `sha256`.";
                return Err(Problem::error(
                    Code::DestinationExists,
                    "revision 0 makes a file, but this one exists",
                    hint,
                ));
            }
            (Some(_), Some(expected)) if !creates && expected != self.revision_of(path) => {
                return Err(stale("file", self.revision_of(path), expected));
            }
            (None, _) if !(creates && matches!(change.edit, Edit::Bytes(_))) => {
                let hint = "Check the path. To make the file, give its whole content and revision 0.";
                return Err(Problem::error(Code::MissingFile, "the file does not exist", hint));
            }
            _ => {}
        }

        let old_document = if let Some(Content::Document(document)) = old { Some(document) } else { None };
        if let Some(document) = old_document.filter(|document| document.kind().is_some())
            && let Err((_, problem)) = check_version(document.value())
            && problem.code == Code::NewerFormat
        {
            return Err(problem);
        }
        let new = match (change.edit, old) {
            (Edit::Bytes(bytes), _) => self.graph.content(path, bytes)?,
            (Edit::Patch { entity, operations }, Some(Content::Document(document))) => {
                Content::Document(document.patched(&rooted(document, entity, operations)?)?)
            }
            (Edit::Patch { entity: None, operations }, Some(Content::Bytes(bytes))) => {
                self.graph.content(path, Tree::parse(&**bytes)?.patched(&operations)?.to_bytes().into())?
            }
            (Edit::Patch { .. }, _) => {
                return Err(malformed("the file has no entities", "Leave `entity` out."));
            }
            (Edit::Delete, _) => return Ok(None),
        };
        let new_format =
            if let Content::Document(document) = &new { document.header().format() } else { None };
        let has_provider = |format: &str| self.graph.root.providers.for_format(format).next().is_some();
        if let Some(format) = old_document.and_then(|document| document.header().format())
            && !creates
            && has_provider(&format)
            && new_format.as_ref() != Some(&format)
        {
            let message = format!("an edit can't change a document's `format`, which is `{format}`");
            return Err(malformed(message, "Make a new document of the other kind.").at("/format"));
        }
        drop(new_format);
        Ok(Some(new))
    }
}

/// `operations` with their paths starting at the top of the document.
fn rooted(
    document: &Document,
    entity: Option<String>,
    operations: Vec<Operation>,
) -> Result<Vec<Operation>, Problem> {
    let Some(id) = entity else { return Ok(operations) };
    let base = document.entity_pointer(&id);
    let base = base.ok_or_else(|| {
        malformed(format!("the document has no entity `{id}`"), "Give an entity's `id`, not its name.")
    })?;
    Ok(operations.into_iter().map(|operation| operation.under(&base)).collect())
}
