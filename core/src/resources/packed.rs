//! A package, or a patch with all below it, as something to load from.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use super::contents::{Contents, Referrer, Space};
use crate::graph::Root;
use crate::job::Io;
use crate::json::Tree;
use crate::limits::Limits;
use crate::package::{Opened, Opening, Package, Source, Stack};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem};
use crate::reference::Reads;

pub(super) struct Packed {
    pub stack: Stack,
    /// The file of the stack's newest package.
    pub file: HostPath,
    /// Its bytes, if the host holds it open. Otherwise they are asked for by its path.
    source: Option<Arc<dyn Source>>,
    pub below: Option<Arc<Packed>>,
    root: Arc<Root>,
}

async fn fetch(io: &Io, file: &HostPath, range: Range<u64>) -> Result<(Bytes, u64), Problem> {
    io.read(vec![(file.clone(), range)]).await.remove(0).map_err(|it| it.problem("read the package", file))
}

pub(super) async fn open(io: &Io, file: &HostPath, limits: Limits) -> Result<Package, Problem> {
    let mut opening = Opening::new(file.as_str(), limits);
    loop {
        let (bytes, size) = fetch(io, file, opening.needs()).await?;
        match opening.give(bytes, size)? {
            Opened::More(next) => opening = next,
            Opened::Done(package) => return Ok(package),
        }
    }
}

impl Packed {
    /// `blank` holds the game's own providers and limits.
    pub fn new(
        package: Package,
        (file, source): (HostPath, Option<Arc<dyn Source>>),
        below: Option<Arc<Self>>,
        blank: &Root,
    ) -> Result<Self, Problem> {
        let stack = match below.as_ref().map(|below| below.stack.clone()) {
            Some(mut stack) => stack.push(package).map(|()| stack)?,
            None => Stack::new(package).map_err(|mut problem| {
                problem.hint = "Mount its base, and then each patch, oldest first, under one prefix.".into();
                problem
            })?,
        };
        stack.allow_dependencies()?;
        let mut root = blank.clone();
        Tree::parse(stack.rules()).iter().for_each(|rules| root.adopt(rules.root()));
        // A package must not be able to raise the limits that it is read under.
        root.limits = blank.limits;
        Ok(Self { stack, file, source, below, root: Arc::new(root) })
    }

    pub fn layer(&self) -> usize {
        self.stack.layers().len() - 1
    }

    /// The stack as it was when `layer` was its newest.
    pub fn down_to(self: &Arc<Self>, layer: usize) -> &Arc<Self> {
        let mut packed = self;
        while let Some(below) = packed.below.as_ref().filter(|_| packed.layer() > layer) {
            packed = below;
        }
        packed
    }

    pub fn is_document(&self, path: &ProjectPath) -> bool {
        let (providers, kind) =
            (&self.root.providers, self.stack.get(path.as_str()).map(|entry| entry.kind()));
        providers.for_file(path).is_some_and(|provider| provider.reads() == Reads::Document)
            || kind.is_some_and(|kind| kind == "document" || providers.for_format(kind).next().is_some())
    }

    pub async fn read(
        self: &Arc<Self>,
        io: &Io,
        path: ProjectPath,
        space: Space,
        referrer: Option<Referrer>,
    ) -> Result<Contents, Problem> {
        let entry = self.stack.get(path.as_str()).ok_or_else(|| {
            let hint = "`scenekeep ls` lists what it holds. Leave its prefix out. Case matters.";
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
                Some(source) => source.read(need.range).map_err(|it| it.problem("read the package", file))?,
                None => fetch(io, file, need.range).await?.0,
            });
        }
        let (bytes, root) = (reading.finish(&fetched)?, self.root.clone());
        Ok(Contents { bytes, path, space, root, dependencies, roles: [].into(), referrer, document: None })
    }
}
