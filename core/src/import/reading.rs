//! Reading a source and its sidecars.

use super::targets::is_model;
use super::usage::Uses;
use super::{Imports, Source};
use crate::job::Io;
use crate::json::Json;
use crate::limits::Limit;
use crate::path::ProjectPath;
use crate::problem::{Error, Result};
use crate::scene::{self, Files};

impl Imports {
    /// Reads what importing `path` takes, or else measuring it.
    pub(super) async fn source(&self, io: &Io, path: &ProjectPath) -> Result<Source> {
        let (choice, root) = (self.choice(path), &self.graph.root);
        let mut files = Files::new();
        if choice.map_or(is_model(path), |choice| choice.method.embeds_sidecars()) {
            let fetched = io.run(scene::fetch(self.graph.clone(), path.clone())).await?;
            // A stand-in for a texture that could not be read must not ship.
            if let Some(first) = fetched.problems.first() {
                return Err(Error::from(first.clone()));
            }
            files = fetched.files;
        }
        if !files.contains_key(path) {
            let most = root.rules.limits.get(Limit::DecodedBytes);
            let unreadable = |failure: crate::job::Failure| failure.problem("read the file", path);
            let (file, found) =
                io.follow(vec![root.location.folder.at(path)]).await.remove(0).map_err(unreadable)?;
            let allowed = root.rules.limits.allow(Limit::DecodedBytes, found.size, "bytes in one file");
            allowed.map_err(|problem| problem.in_file(path))?;
            files.insert(path.clone(), io.read(vec![(file, 0..most)]).await.remove(0).map_err(unreadable)?.0);
        }
        let (options, uses) =
            choice.map_or((Json::null(), Uses::default()), |choice| (choice.options.clone(), choice.uses));
        let overrides =
            files.keys().filter_map(|file| Some((file.clone(), self.overrides.get(file)?.clone())));
        let overrides = overrides.collect();
        Ok(Source {
            path: path.clone(),
            files,
            options,
            limits: root.rules.limits,
            graph: Some(self.graph.clone()),
            uses,
            overrides,
        })
    }
}
