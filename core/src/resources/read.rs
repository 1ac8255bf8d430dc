//! Reading a file and finding its dependencies: from a package's index, or for a loose file as packing would.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;

use super::contents::{Contents, Referrer, SearchScope};
use super::folder::Folder;
use super::packed::OpenPackage;
use crate::graph::{Body, Finder, Node, Purpose, Want};
use crate::job::Io;
use crate::limits::Limit;
use crate::model::provider_for;
use crate::package::PackageInput;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::Role;

/// Most files come whole with the first read.
const HEAD: u64 = 1 << 20;

impl Folder {
    /// The file, and those of its dependencies that exist but that the list lacks.
    pub async fn read(
        &self,
        io: &Io,
        path: ProjectPath,
        scope: SearchScope,
        referrer: Option<Referrer>,
    ) -> Result<(Contents, Vec<ProjectPath>), Problem> {
        let bytes = self.bytes(io, &path).await?;
        let implied = referrer.as_ref().and_then(|referrer| provider_for(referrer.role));
        let is_media = implied.is_none()
            && self.root.rules.providers.for_file(&path).is_none()
            && !self.files.get(&path).is_some_and(|listed| listed.is_document);
        let want = Want { path: path.clone(), expects_document: true, implied, ..Want::default() };
        let body = if is_media {
            Body::Media { sniffed: false }
        } else {
            self.root.body(&want, bytes.clone(), bytes.len() as u64)
        };
        let node = Node::new(body, referrer.as_ref().map(|referrer| referrer.path.clone()));

        let (mut roles, mut lookups) = (BTreeMap::new(), Vec::new());
        // Code loads what it mentions when it sees fit.
        for reference in node
            .references()
            .filter(|reference| reference.role.is_followed() && reference.role != Role::Mention)
        {
            let recorded = self.root.rules.recorded_target(&path, &reference.name).cloned();
            let base = node.base(&path, reference);
            let as_written = || base.join(&reference.name).ok().filter(|_| !reference.name.contains('%'));
            match recorded.or_else(as_written).filter(|file| self.files.contains_key(file)) {
                Some(file) => _ = roles.insert(file, reference.role),
                None => lookups.push(node.lookup(&path, reference)),
            }
        }
        let links = Finder::new(&self.root, Purpose::Edit).resolve(io, &lookups).await;
        let discovered = links.iter().filter_map(|link| link.target.clone()).collect();
        for (lookup, link) in lookups.iter().zip(links) {
            let is_absent = node.document().is_none() && self.root.rules.is_absent(&lookup.reference.name);
            match (link.target, link.wanted, link.problem) {
                (None, ..) if is_absent || lookup.reference.role == Role::Optional => {}
                // What this folder lacks may be in another mount, or be made later.
                (Some(file), ..) | (None, Some(file), _) => _ = roles.insert(file, lookup.reference.role),
                (None, None, problem) => problem.map_or(Ok(()), Err)?,
            }
        }
        let (root, document) = (self.root.clone(), node.document().cloned());
        let dependencies = roles.keys().cloned().collect();
        roles.retain(|_, role| provider_for(*role).is_some());
        Ok((Contents { bytes, path, scope, root, dependencies, roles, referrer, document }, discovered))
    }

    async fn bytes(&self, io: &Io, path: &ProjectPath) -> Result<Bytes, Problem> {
        let mut end = HEAD;
        loop {
            let reply = io.read(vec![(self.root.location.folder.at(path), 0..end)]).await.remove(0);
            let (bytes, size) = reply.map_err(|failure| failure.problem("read the file", path))?;
            self.root.rules.limits.allow(Limit::DecodedBytes, size, "bytes in one file")?;
            if size <= end {
                return Ok(bytes);
            }
            end = size;
        }
    }
}

impl OpenPackage {
    /// The entry, with the dependencies that the index lists.
    pub async fn read(
        self: &Arc<Self>,
        io: &Io,
        path: ProjectPath,
        scope: SearchScope,
        referrer: Option<Referrer>,
    ) -> Result<Contents, Problem> {
        let entry = self.stack.get(path.as_str()).ok_or_else(|| {
            let hint = "List the package to see what it holds. Leave its prefix out. Case matters.";
            Problem::error(Code::MissingFile, format!("the package holds no `{path}`"), hint)
        })?;
        let dependency = |text| {
            ProjectPath::new(text).map_err(|cause| {
                let message = format!("the package says that it needs `{text}`, but {cause}");
                Problem::error(Code::Corrupt, message, "Pack it again, or fetch it again.")
            })
        };
        let mut dependencies = entry.dependencies().map(dependency).collect::<Result<Vec<_>, _>>()?;
        dependencies.sort_unstable();
        dependencies.dedup();
        let (reading, mut fetched) = (entry.reading()?, Vec::new());
        for need in reading.needs().collect::<Vec<_>>() {
            let Self { source, file, .. } = &**self.down_to(need.layer);
            fetched.push(match source {
                Some(source) => {
                    source.read(need.range).map_err(|failure| failure.problem("read the package", file))?
                }
                None => PackageInput::File(file.clone()).read(io, vec![need.range]).await?.remove(0).0,
            });
        }
        let (bytes, root) = (reading.finish(&fetched)?, self.root.clone());
        Ok(Contents { bytes, path, scope, root, dependencies, roles: [].into(), referrer, document: None })
    }
}
