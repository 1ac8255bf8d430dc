//! Reading a loose file, and finding its dependencies as packing would.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;

use super::contents::{Contents, Referrer, Space};
use super::folder::Folder;
use crate::graph::{Body, Finder, Node, Purpose, Want};
use crate::job::Io;
use crate::limits::Limit;
use crate::model::provider_for;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::reference::Role;

/// Most files come whole with the first read.
const HEAD: u64 = 1 << 20;

impl Folder {
    /// The file, and those of its dependencies that exist but that the list lacks.
    pub async fn read(
        &self,
        io: &Io,
        path: ProjectPath,
        space: Space,
        referrer: Option<Referrer>,
    ) -> Result<(Contents, Vec<ProjectPath>), Problem> {
        let bytes = self.bytes(io, &path).await?;
        let implied = referrer.as_ref().and_then(|referrer| provider_for(referrer.role));
        let is_media = implied.is_none()
            && self.root.providers.for_file(&path).is_none()
            && !self.files.get(&path).is_some_and(|listed| listed.is_document);
        let want = Want { path: path.clone(), expects_document: true, referrer: None, implied };
        let body = match is_media {
            true => Body::Media { sniffed: false },
            false => self.root.body(&want, bytes.clone(), bytes.len() as u64),
        };
        let node =
            Node { body, links: Arc::default(), referrer: referrer.as_ref().map(|it| it.path.clone()) };

        let (mut roles, mut questions) = (BTreeMap::new(), Vec::new());
        for reference in node.references().filter(|reference| reference.role.is_followed()) {
            let recorded = self.root.resolved.get(&(path.clone(), reference.name.clone())).cloned();
            let base = node.base(&path, reference);
            let as_written = || base.join(&reference.name).ok().filter(|_| !reference.name.contains('%'));
            match recorded.or_else(as_written).filter(|file| self.files.contains_key(file)) {
                Some(file) => _ = roles.insert(file, reference.role),
                None => questions.push(node.question(&path, reference)),
            }
        }
        let links = Finder::new(&self.root, Purpose::Edit).resolve(io, &questions).await;
        let discovered = links.iter().filter_map(|link| link.target.clone()).collect();
        for (question, link) in questions.iter().zip(links) {
            let is_absent = node.document().is_none() && self.root.absent.contains(&question.reference.name);
            match (link.target, link.wanted, link.problem) {
                (None, ..) if is_absent || question.reference.role == Role::Optional => {}
                // What this folder lacks may be in another mount, or be made later.
                (Some(file), ..) | (None, Some(file), _) => _ = roles.insert(file, question.reference.role),
                (None, None, problem) => problem.map_or(Ok(()), Err)?,
            }
        }
        let (root, document) = (self.root.clone(), node.document().cloned());
        let dependencies = roles.keys().cloned().collect();
        roles.retain(|_, role| provider_for(*role).is_some());
        Ok((Contents { bytes, path, space, root, dependencies, roles, referrer, document }, discovered))
    }

    async fn bytes(&self, io: &Io, path: &ProjectPath) -> Result<Bytes, Problem> {
        let mut end = HEAD;
        loop {
            let reply = io.read(vec![(self.root.folder.at(path), 0..end)]).await.remove(0);
            let (bytes, size) = reply.map_err(|failure| failure.problem("read the file", path))?;
            self.root.limits.allow(Limit::DecodedBytes, size, "bytes in one file")?;
            if size <= end {
                return Ok(bytes);
            }
            end = size;
        }
    }
}
