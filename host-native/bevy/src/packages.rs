//! Packages as an asset source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::asset::io::{AssetReader, AssetReaderError, AssetSourceBuilder, PathStream, VecReader};
use bevy::tasks::futures_lite::stream;
use scenekeep::package::{Package, Reader};
use scenekeep::{Limits, PackageFile, Problem};

/// A game's package with its patches and add-ons. An asset's path is the package's prefix, then the file's path.
///
/// Every byte that is read is checked. Register it before Bevy's `AssetPlugin` is added.
#[derive(Clone, Debug)]
pub struct Packages(Arc<Contents>);

#[derive(Debug, Default)]
struct Contents {
    /// Each full package or add-on, with its patches.
    readers: Vec<Reader>,
    /// Which of those answers for each file, and the file's path there.
    files: BTreeMap<PathBuf, (usize, String)>,
    folders: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
}

impl Packages {
    /// Opens `files`, oldest first. A patch must come after the build that it was made for. A later file wins for what it changes.
    pub fn open(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Problem> {
        // For each reader, the place in `files` of each of its layers.
        let (mut readers, mut places) = (Vec::<Reader>::new(), Vec::new());
        for (place, path) in files.into_iter().enumerate() {
            let (name, file) = (path.as_ref().to_string_lossy(), PackageFile::open(&path)?);
            let base = Package::open(&name, &file, Limits::default())?.base();
            let patched = readers.iter().rposition(|reader| Some(reader.stack().top().build()) == base);
            // With no reader to take it, a patch is refused by `Reader::new`, which names the build that it needs.
            match patched {
                Some(index) => readers[index].add_patch(&name, file)?,
                None => {
                    readers.push(Reader::new(&name, file, Limits::default())?);
                    places.push(Vec::new());
                }
            }
            places[patched.unwrap_or(readers.len() - 1)].push(place);
        }

        let mut entries = Vec::new();
        for (index, stack) in readers.iter().map(Reader::stack).enumerate() {
            let folder = Path::new(stack.prefix().trim_start_matches('/'));
            for entry in stack.entries() {
                entries.push((
                    places[index][entry.layer()],
                    folder.join(entry.path()),
                    index,
                    entry.path().to_owned(),
                ));
            }
        }
        entries.sort_by_key(|(place, ..)| *place);
        let mut contents = Contents { readers, ..Contents::default() };
        for (_, path, reader, name) in entries {
            for (child, folder) in path.ancestors().zip(path.ancestors().skip(1)) {
                if !contents.folders.entry(folder.into()).or_default().insert(child.into()) {
                    break;
                }
            }
            contents.files.insert(path, (reader, name));
        }
        Ok(Self(Arc::new(contents)))
    }
}

impl From<Packages> for AssetSourceBuilder {
    fn from(packages: Packages) -> Self {
        Self::new(move || Box::new(packages.clone()))
    }
}

fn not_found(path: &Path) -> AssetReaderError {
    AssetReaderError::NotFound(path.into())
}

impl AssetReader for Packages {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<VecReader, AssetReaderError> {
        let (reader, name) = self.0.files.get(&resolve_parents(path)).ok_or_else(|| not_found(path))?;
        let bytes = self.0.readers[*reader].read(name).map_err(std::io::Error::other)?;
        Ok(VecReader::new(bytes.into()))
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<VecReader, AssetReaderError> {
        self.read(&path.with_added_extension("meta")).await
    }

    async fn read_directory<'a>(&'a self, path: &'a Path) -> Result<Box<PathStream>, AssetReaderError> {
        let children = self.0.folders.get(&resolve_parents(path)).ok_or_else(|| not_found(path))?;
        let assets =
            children.iter().filter(|child| child.extension().is_none_or(|extension| extension != "meta"));
        Ok(Box::new(stream::iter(Vec::from_iter(assets.cloned()))))
    }

    async fn is_directory<'a>(&'a self, path: &'a Path) -> Result<bool, AssetReaderError> {
        Ok(self.0.folders.contains_key(&resolve_parents(path)))
    }
}

/// A loader may join a name such as `../textures/wall.png` to its file's folder, and leave the `..` to the file system.
fn resolve_parents(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for step in path.iter().filter(|step| *step != ".") {
        if step != ".." || !resolved.pop() {
            resolved.push(step);
        }
    }
    resolved
}
