use std::collections::BTreeMap;
use std::ops::{Bound, Range};

use bytes::Bytes;

use super::FailureKind::{Exists, NotFound, Unsupported, WrongKind};
use super::{
    Abilities, Answer, Entry, EntryKind, FailureKind, Host, Metadata, Part, Reply, Request, Summary,
};
use crate::path::HostPath;
use crate::time::Time;

/// A host whose files are a map of bytes. Names are case-sensitive, and there are no symbolic links.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
///
/// let mut host = MemoryHost::from_iter([("/game/scripts/main.lua", "return {}")]);
/// host.insert("/game/LICENSE.txt", "CC0");
/// assert_eq!(host.get("/game/LICENSE.txt").unwrap(), "CC0");
/// assert_eq!(host.files("/game").count(), 2);
/// ```
#[derive(Clone, Debug, Default)]
pub struct MemoryHost {
    /// Keyed by the whole path. The top folder is implied.
    nodes: BTreeMap<String, Node>,
    writes: u64,
}

#[derive(Clone, Debug)]
enum Node {
    Folder,
    File { bytes: Bytes, stamp: u64, modified: Time },
}

impl MemoryHost {
    /// Makes or replaces a file, and the folders above it.
    pub fn insert(&mut self, path: &str, bytes: impl Into<Bytes>) {
        let path = HostPath::new(path);
        for folder in
            std::iter::successors(path.folder(), HostPath::folder).filter(|above| above.folder().is_some())
        {
            if self.nodes.insert(folder.to_string(), Node::Folder).is_some() {
                break;
            }
        }
        self.put(&path, bytes.into());
    }

    /// A file's bytes.
    pub fn get(&self, path: &str) -> Option<&Bytes> {
        self.file(&HostPath::new(path)).ok()
    }

    /// Removes a file, and returns its bytes.
    pub fn remove(&mut self, path: &str) -> Option<Bytes> {
        let bytes = self.get(path).cloned()?;
        self.nodes.remove(HostPath::new(path).as_str());
        Some(bytes)
    }

    /// Every file below `folder`, with its path from there, sorted.
    pub fn files(&self, folder: &str) -> impl Iterator<Item = (&str, &Bytes)> + use<'_> {
        self.below(&HostPath::new(folder)).filter_map(|(path, node)| match node {
            Node::File { bytes, .. } => Some((path, bytes)),
            Node::Folder => None,
        })
    }

    fn below(&self, folder: &HostPath) -> impl Iterator<Item = (&str, &Node)> + use<'_> {
        let prefix = folder.child("").to_string();
        let from_here = self.nodes.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        from_here.map_while(move |(path, node)| Some((path.strip_prefix(&prefix)?, node)))
    }

    fn put(&mut self, path: &HostPath, bytes: Bytes) {
        self.writes += 1;
        self.nodes.insert(path.to_string(), Node::File { bytes, stamp: self.writes, modified: Time(0) });
    }

    fn node(&self, path: &HostPath) -> Result<&Node, FailureKind> {
        self.nodes
            .get(path.as_str())
            .or_else(|| path.folder().is_none().then_some(&Node::Folder))
            .ok_or(NotFound)
    }

    fn file(&self, path: &HostPath) -> Result<&Bytes, FailureKind> {
        if let Node::File { bytes, .. } = self.node(path)? { Ok(bytes) } else { Err(WrongKind) }
    }

    fn folder(&self, path: &HostPath) -> Result<(), FailureKind> {
        if let Node::Folder = self.node(path)? { Ok(()) } else { Err(WrongKind) }
    }

    fn vacant(&self, path: &HostPath) -> Result<(), FailureKind> {
        self.folder(&path.folder().ok_or(Exists)?).map_err(|_| NotFound)?;
        if self.node(path).is_ok() { Err(Exists) } else { Ok(()) }
    }

    fn slice(&self, path: &HostPath, range: &Range<u64>) -> Result<Bytes, FailureKind> {
        let bytes = self.file(path)?;
        let end = range.end.min(bytes.len() as u64);
        Ok(bytes.slice(range.start.min(end) as usize..end as usize))
    }

    fn rename(&mut self, from: &HostPath, to: &HostPath, replace: bool) -> Result<(), FailureKind> {
        let node = self.node(from)?.clone();
        if !(replace && self.file(from).is_ok() && self.file(to).is_ok()) {
            self.vacant(to)?;
        }
        let inside: Vec<_> = self.below(from).map(|(rest, node)| (rest.to_owned(), node.clone())).collect();
        for (rest, node) in inside {
            self.nodes.remove(from.child(&rest).as_str());
            self.nodes.insert(to.child(&rest).to_string(), node);
        }
        self.nodes.remove(from.as_str());
        self.nodes.insert(to.to_string(), node);
        Ok(())
    }

    fn answer(&mut self, request: &Request) -> Result<Answer, FailureKind> {
        let kind = |node: &Node| if let Node::Folder = node { EntryKind::Folder } else { EntryKind::File };
        match request {
            Request::Abilities => {
                return Ok(Answer::Abilities(Abilities { rename_folders: true, ..Abilities::default() }));
            }
            Request::List(path) => {
                self.folder(path)?;
                let own = self.below(path).filter(|(name, _)| !name.contains('/'));
                return Ok(Answer::Entries(
                    own.map(|(name, node)| Entry { name: name.into(), kind: kind(node) }).collect(),
                ));
            }
            Request::Inspect(path) => {
                let node = self.node(path)?;
                let (size, stamp, modified) = match node {
                    Node::File { bytes, stamp, modified } => (bytes.len() as u64, *stamp, *modified),
                    Node::Folder => Default::default(),
                };
                let kind = kind(node);
                return Ok(Answer::Metadata(Metadata {
                    kind,
                    size,
                    read_only: false,
                    volume: 0,
                    stamp,
                    modified,
                }));
            }
            Request::Locate(path) => return self.node(path).map(|_| Answer::Path(path.clone())),
            Request::Read { path, range } => {
                return Ok(Answer::Bytes {
                    bytes: self.slice(path, range)?,
                    size: self.file(path)?.len() as u64,
                });
            }
            Request::Digest(path) => return Ok(Answer::Summary(Summary::of(self.file(path)?))),
            Request::Write { path, parts, .. } => {
                self.vacant(path)?;
                let content = |part: &Part| match part {
                    Part::Bytes(bytes) => Ok(bytes.clone()),
                    Part::File { path, range } => self.slice(path, range),
                };
                let pieces = parts.iter().map(content).collect::<Result<Vec<_>, _>>()?;
                let bytes = super::joined(&pieces);
                self.put(path, bytes.clone());
                return Ok(Answer::Summary(Summary::of(&bytes)));
            }
            Request::Append { path, pieces } => {
                self.file(path)?;
                // Taken out first, so that it grows in place unless a reader still holds it.
                let mut bytes = Vec::from(self.remove(path.as_str()).unwrap_or_default());
                pieces.iter().for_each(|piece| bytes.extend_from_slice(piece));
                self.put(path, bytes.into());
            }
            Request::Rename { from, to, replace } => self.rename(from, to, *replace)?,
            Request::SetModified { path, time } => match self.nodes.get_mut(path.as_str()).ok_or(NotFound)? {
                Node::File { modified, .. } => *modified = *time,
                Node::Folder => return Err(WrongKind),
            },
            Request::Remove(path) => {
                self.file(path)?;
                self.nodes.remove(path.as_str());
            }
            Request::MakeFolder(path) => {
                self.vacant(path)?;
                self.nodes.insert(path.to_string(), Node::Folder);
            }
            Request::RemoveFolder(path) if self.below(path).next().is_some() => return Err(Exists),
            Request::RemoveFolder(path) => {
                self.folder(path)?;
                self.nodes.remove(path.as_str());
            }
            // A job has this host to itself, so a lock is always free.
            Request::Lock { path, exclusive: true } if self.file(path).is_err() => {
                self.vacant(path)?;
                self.put(path, Bytes::new());
            }
            Request::SyncFile(path) | Request::Lock { path, .. } => self.file(path).map(drop)?,
            Request::Unlock(_) => {}
            Request::Link { .. }
            | Request::InspectAccess(_)
            | Request::SetAccess { .. }
            | Request::SyncFolder(_)
            | Request::SyncVolume(_)
            | Request::CacheGet { .. }
            | Request::CachePut { .. }
            | Request::CacheFlush => {
                return Err(Unsupported);
            }
        }
        Ok(Answer::Done)
    }
}

impl Host for MemoryHost {
    fn perform(&mut self, requests: &[Request]) -> Vec<Reply> {
        requests.iter().map(|request| Ok(self.answer(request)?)).collect()
    }

    fn release(&mut self) {}
}

impl<P: AsRef<str>, B: Into<Bytes>> FromIterator<(P, B)> for MemoryHost {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        let mut host = Self::default();
        for (path, bytes) in files {
            host.insert(path.as_ref(), bytes);
        }
        host
    }
}
