//! Saving resources that are in memory as a package.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::builder::{Builder, prefix};
use super::codec::Encoded;
use super::description::{Description, kind_by_name};
use super::format::PLAIN_CHUNK_SIZE;
use super::validate::is_in_state_folder;
use crate::document::Header;
use crate::graph::{STATE_FOLDER, name_problems};
use crate::hash::Entropy;
use crate::job::{Step, Summary};
use crate::json::{Tree, looks_like_object};
use crate::output::Staging;
use crate::parallel;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Result};
use crate::reference::ResourceId;

/// A resource for a [`Writer`].
#[derive(Clone, Debug)]
pub struct Item {
    description: Description,
    bytes: Bytes,
}

impl Item {
    /// The resource at `path`. A document has its own kind and id; otherwise the suffix decides the kind.
    pub fn new(path: ProjectPath, bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        let tree = looks_like_object(&bytes).then(|| Tree::parse(bytes.to_vec()).ok()).flatten();
        let kind = tree.as_ref().and_then(|tree| Header::new(tree.root()).format());
        let id = tree.as_ref().filter(|_| kind.is_some());
        let id = id.and_then(|tree| ResourceId::parse(&tree.root().field("id")?.as_str()?));
        let kind = kind.map_or_else(|| kind_by_name(&path).into(), Into::into);
        Self { description: Description { path, id, kind, dependencies: Vec::new() }, bytes }
    }

    /// Sets the id that it can be loaded by.
    #[must_use]
    pub fn id(mut self, id: ResourceId) -> Self {
        self.description.id = Some(id);
        self
    }

    /// Sets its kind.
    #[must_use]
    pub fn kind(mut self, kind: impl Into<String>) -> Self {
        self.description.kind = kind.into();
        self
    }

    /// Adds a path that it needs. Another package under the same prefix may hold that.
    #[must_use]
    pub fn depends_on(mut self, path: ProjectPath) -> Self {
        if let Err(at) = self.description.dependencies.binary_search(&path) {
            self.description.dependencies.insert(at, path);
        }
        self
    }
}

/// Makes a package of one or more resources that were imported or made in code.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::package::{Item, Writer};
/// use scenekeep_core::{Entropy, HostPath};
///
/// let mut host = MemoryHost::default();
/// let writer = Writer::new().prefix("/Game/").overwrite(true).with(Item::new("noise.bin".parse()?, vec![7; 999]));
/// writer.save(HostPath::new("/out/noise.skpack"), Entropy([7; 16])).run(&mut host)?;
/// assert!(host.get("/out/noise.skpack").unwrap().len() < 999);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Writer {
    items: BTreeMap<ProjectPath, Item>,
    prefix: String,
    store: bool,
    overwrite: bool,
}

impl Writer {
    /// An empty package that is compressed, has the prefix `/` and replaces no file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a resource, in place of any at the same path.
    #[must_use]
    pub fn with(mut self, item: Item) -> Self {
        self.items.insert(item.description.path.clone(), item);
        self
    }

    /// Sets the virtual folder that the paths lie in, such as `/Game/`.
    #[must_use]
    pub fn prefix(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = prefix.into();
        self
    }

    /// Sets whether content is compressed where that pays.
    #[must_use]
    pub fn compress(mut self, compress: bool) -> Self {
        self.store = !compress;
        self
    }

    /// Sets whether [`save`](Self::save) may replace a file.
    #[must_use]
    pub fn overwrite(mut self, overwrite: bool) -> Self {
        self.overwrite = overwrite;
        self
    }

    /// The package's bytes.
    pub fn to_bytes(&self) -> Result<Bytes> {
        Ok(self.parts()?.concat().into())
    }

    /// Writes the package, durably and in one step.
    pub fn save(self, destination: HostPath, entropy: Entropy) -> Step<Result<()>> {
        Step::start(async move |io| {
            let files = vec![(destination.name().to_owned(), self.parts()?)];
            Ok(Staging::publish_files(&io, &destination, files, self.overwrite, entropy).await?)
        })
    }

    fn problems(&self) -> Vec<Problem> {
        let named = name_problems(self.items.keys()).into_iter();
        let mut problems: Vec<_> = named.map(|(path, problem)| problem.in_file(path)).collect();
        let mut ids = BTreeMap::new();
        for Description { path, id, dependencies, .. } in self.items.values().map(|item| &item.description) {
            let is_folder = |path: &ProjectPath| {
                path.is_root() || path.folders().any(|folder| self.items.contains_key(&folder))
            };
            if is_folder(path) || dependencies.iter().any(ProjectPath::is_root) {
                let message = "a path is used both for a file and for a folder";
                problems.push(Problem::error(Code::Malformed, message, "Rename the file.").in_file(path));
            }
            if is_in_state_folder(path.as_str()) {
                let message = format!("`{STATE_FOLDER}` holds Scenekeep's own files");
                problems
                    .push(Problem::error(Code::OutsideRoot, message, "Choose another path.").in_file(path));
            }
            if let Some((id, first)) = id.and_then(|id| Some((id, ids.insert(id, path)?))) {
                let message = format!("`{first}` has the same id, {id}");
                problems.push(Problem::error(Code::DuplicateId, message, "Give one a new id.").in_file(path));
            }
        }
        problems
    }

    fn parts(&self) -> Result<Vec<Bytes>> {
        Error::unless_clean(self.problems())?;
        let mut builder = Builder::new(prefix(&self.prefix)?, None);
        let encode = if self.store { Encoded::stored } else { Encoded::compressed };
        let encoded = parallel::map(self.items.values().collect(), |item| {
            let pieces =
                item.bytes.chunks(PLAIN_CHUNK_SIZE as usize).map(|piece| item.bytes.slice_ref(piece));
            (item, Summary::of(&item.bytes), parallel::map(pieces.collect(), encode))
        });
        for (item, content, chunks) in encoded {
            if !builder.has(content.digest) {
                chunks.into_iter().for_each(|chunk| builder.chunk(chunk, content.size));
            }
            builder.entry(item.description.clone(), content, false);
        }
        Ok(builder.finish("{}")?.1)
    }
}
