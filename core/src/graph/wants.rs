//! Which files a graph has yet to load, and putting them into it.

use std::collections::BTreeMap;

use super::load::{BATCH, Want};
use super::{Body, Finder, Graph, Node};
use crate::job::{Io, Stage};
use crate::limits::Limit;
use crate::model::provider_for;
use crate::path::ProjectPath;
use crate::problem::Problem;

impl Graph {
    /// A file to load for the first time.
    pub(super) fn new_want(&self, path: &ProjectPath, expects_document: bool) -> Want {
        Want { path: path.clone(), expects_document, searches: self.reads_code, ..Want::default() }
    }

    /// A file to read again, with what is known of it.
    pub(super) fn want(&self, path: &ProjectPath, expects_document: bool) -> Want {
        let (is_scanned, sniffed) = match self.nodes.get(path).map(|node| &node.body) {
            Some(Body::Scanned { sniffed, .. }) => (true, *sniffed),
            _ => (false, None),
        };
        let users = if is_scanned && sniffed.is_none() { self.consumers(path) } else { Vec::new() };
        let implied = (users.iter().flat_map(|user| self.nodes[user].links.iter()))
            .filter(|(_, link)| link.target.as_ref() == Some(path))
            .find_map(|(reference, _)| provider_for(reference.role));
        Want {
            implied,
            sniffed,
            godot: self.godot_folder(path).cloned(),
            ..self.new_want(path, expects_document)
        }
    }

    /// Whether a file has yet to be loaded, or looked into now that more is known of what it is.
    pub(super) fn lacks(&self, want: &Want) -> bool {
        self.nodes.get(&want.path).is_none_or(|node| match node.body.unknown() {
            // The host does not have the bytes of a staged file.
            Some(_) if want.implied.is_some() => !self.staged.contains_key(&want.path),
            Some(sniffed) => want.expects_document && !sniffed,
            None => false,
        })
    }

    pub(super) async fn load(
        &mut self,
        io: &Io,
        finder: &mut Finder,
        wants: BTreeMap<ProjectPath, Want>,
    ) -> Result<Vec<ProjectPath>, Problem> {
        let mut wants: Vec<_> = wants.into_values().filter(|want| self.lacks(want)).collect();
        if self.reads_code {
            let paths: Vec<_> = wants.iter().map(|want| &want.path).collect();
            self.read_godot_projects(io, finder, &paths).await?;
            wants.iter_mut().for_each(|want| want.godot = self.godot_folder(&want.path).cloned());
        }
        let (root, known) = (self.root.clone(), (self.nodes.size() + wants.len()) as u64);
        if let Some(last) = wants.last() {
            root.rules
                .limits
                .allow(Limit::Files, known, "files")
                .map_err(|problem| problem.in_file(&last.path))?;
        }
        let (paths, mut unread) = (Vec::from_iter(wants.iter().map(|want| want.path.clone())), Vec::new());
        for want in wants {
            let body = want.godot.as_ref().and_then(|folder| self.godot[folder].bodies.get(&want.path));
            match body.filter(|body| want.implied.is_none() || body.unknown().is_none()).cloned() {
                Some(body) => self.add(&want, body)?,
                None => unread.push(want),
            }
        }
        for batch in unread.chunks(BATCH) {
            io.check_cancelled()?;
            io.report(Stage::Reading, self.nodes.size() as u64, known);
            for (want, body) in batch.iter().zip(root.load(io, batch, self.document_bytes).await?) {
                self.add(want, body)?;
            }
        }
        Ok(paths)
    }

    fn add(&mut self, want: &Want, body: Body) -> Result<(), Problem> {
        self.put(
            &want.path,
            Some(Node { godot: want.godot.clone(), ..Node::new(body, want.referrer.clone()) }),
        );
        self.allow_documents(&want.path)
    }

    pub(super) fn allow_documents(&self, last: &ProjectPath) -> Result<(), Problem> {
        let limits = &self.root.rules.limits;
        let allowed = limits.allow(Limit::Documents, self.document_count, "documents");
        allowed
            .and(limits.allow(Limit::WorkspaceBytes, self.document_bytes, "bytes of documents"))
            .map_err(|problem| problem.in_file(last))
    }
}
