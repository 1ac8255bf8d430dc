//! A package, or a patch with all below it, as something to load from.

use std::sync::Arc;

use crate::graph::Root;
use crate::json::Tree;
use crate::package::{Package, Source, Stack};
use crate::path::{HostPath, ProjectPath};
use crate::problem::Problem;
use crate::reference::Reads;

pub(super) struct OpenPackage {
    pub stack: Stack,
    /// The file of the stack's newest package.
    pub file: HostPath,
    /// Its bytes, if the host holds it open. Otherwise they are asked for by its path.
    pub source: Option<Arc<dyn Source>>,
    below: Option<Arc<OpenPackage>>,
    pub root: Arc<Root>,
}

impl OpenPackage {
    /// `default_root` holds the game's own providers and limits.
    pub fn new(
        package: Package,
        (file, source): (HostPath, Option<Arc<dyn Source>>),
        below: Option<Arc<Self>>,
        default_root: &Root,
    ) -> Result<Self, Problem> {
        let stack = match below.as_ref().map(|below| below.stack.clone()) {
            Some(mut stack) => stack.push(package).map(|()| stack)?,
            None => Stack::new(package).map_err(|mut problem| {
                problem.hint = "Mount its base, and then each patch, oldest first, under one prefix.".into();
                problem
            })?,
        };
        stack.check_dependency_limit()?;
        let mut root = default_root.clone();
        Tree::parse(stack.rules()).iter().for_each(|rules| root.rules.apply_settings(rules.root()));
        // A package must not be able to raise the limits that it is read under.
        root.rules.limits = default_root.rules.limits;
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
            (&self.root.rules.providers, self.stack.get(path.as_str()).map(|entry| entry.kind()));
        providers.for_file(path).is_some_and(|provider| provider.reads() == Reads::Document)
            && kind != Some("model")
            || kind.is_some_and(|kind| kind == "document" || providers.for_format(kind).next().is_some())
    }
}
