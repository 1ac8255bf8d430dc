//! Shows a job the project as a snapshot has it.

use std::collections::BTreeMap;

use bytes::Bytes;

use crate::graph::{Content, Root};
use crate::job::{
    Answer, Entry, EntryKind, FailureKind, Metadata, Part, Reply, Request, Summary, Supervisor,
};
use crate::path::{HostPath, ProjectPath};

pub(crate) struct Overlay {
    /// The root as it was given, and with its links followed.
    roots: [HostPath; 2],
    /// `None` is a file that is deleted.
    files: BTreeMap<ProjectPath, Option<Content>>,
    /// Those of `files` that are read from another file of the host.
    redirects: BTreeMap<ProjectPath, HostPath>,
}

fn slice(bytes: &Bytes, range: &std::ops::Range<u64>) -> Bytes {
    let end = range.end.min(bytes.len() as u64);
    bytes.slice(range.start.min(end) as usize..end as usize)
}

fn metadata(kind: EntryKind, size: u64) -> Answer {
    Answer::Metadata(Metadata {
        modified: Default::default(),
        kind,
        size,
        read_only: false,
        volume: 0,
        stamp: 0,
    })
}

impl Overlay {
    pub fn new(root: &Root, files: BTreeMap<ProjectPath, Option<Content>>) -> Self {
        Self {
            roots: [root.location.folder.clone(), root.location.real.clone()],
            files,
            redirects: BTreeMap::new(),
        }
    }

    /// Shows `stored` at `path` to a job that only reads.
    pub fn redirect(&mut self, path: ProjectPath, stored: HostPath) {
        self.files.insert(path.clone(), Some(Content::Bytes(Bytes::new())));
        self.redirects.insert(path, stored);
    }

    fn place(&self, path: &HostPath) -> Option<ProjectPath> {
        self.roots.iter().find_map(|root| path.inside(root))
    }

    /// A file's bytes, or that it is deleted. `None` if it is the host's to say.
    fn bytes(&mut self, path: &HostPath) -> Option<Result<Bytes, FailureKind>> {
        let Some(content) = self.files.get_mut(&self.place(path)?)? else {
            return Some(Err(FailureKind::NotFound));
        };
        let bytes = content.to_bytes();
        *content = Content::Bytes(bytes.clone());
        Some(Ok(bytes))
    }

    fn located(&self, path: &HostPath) -> Answer {
        Answer::Path(self.roots[1].at(&self.place(path).unwrap_or_default()))
    }
}

impl Supervisor for Overlay {
    fn intercept(&mut self, request: &Request) -> Result<Reply, Request> {
        let mut request = request.clone();
        if let Request::Read { path, .. } | Request::Digest(path) | Request::Inspect(path) = &mut request
            && let Some(stored) = self.place(path).and_then(|place| self.redirects.get(&place))
        {
            *path = stored.clone();
            return Err(request);
        }
        let answer = match &request {
            Request::Read { path, range } => self.bytes(path).map(|found| {
                found.map(|bytes| Answer::Bytes { bytes: slice(&bytes, range), size: bytes.len() as u64 })
            }),
            Request::Digest(path) => {
                self.bytes(path).map(|found| found.map(|bytes| Answer::Summary(Summary::of(&bytes))))
            }
            Request::Inspect(path) => {
                self.bytes(path).map(|found| found.map(|bytes| metadata(EntryKind::File, bytes.len() as u64)))
            }
            Request::Locate(path) => self.bytes(path).map(|found| found.map(|_| self.located(path))),
            _ => None,
        };
        if let Some(answer) = answer {
            return Ok(answer.map_err(Into::into));
        }
        if let Request::Write { parts, .. } = &mut request {
            for part in parts {
                if let Part::File { path, range } = part {
                    match self.bytes(path) {
                        Some(Ok(bytes)) => *part = Part::Bytes(slice(&bytes, range)),
                        Some(Err(kind)) => return Ok(Err(kind.into())),
                        None => {}
                    }
                }
            }
        }
        Err(request)
    }

    /// The host's reply, with the files and folders that only the snapshot has.
    fn amend(&self, request: &Request, reply: Reply) -> Reply {
        let (Request::List(path) | Request::Inspect(path) | Request::Locate(path)) = request else {
            return reply;
        };
        let Some(folder) = self.place(path) else { return reply };
        let first = if folder.is_root() { folder.clone() } else { folder.child("") };
        let below = || {
            self.files
                .range(first.clone()..)
                .map_while(|(path, content)| Some((path.below(&folder)?, content.is_some())))
        };
        let is_new = reply.as_ref().is_err_and(|failure| failure.kind == FailureKind::NotFound)
            && below().any(|(_, is)| is);
        let listed = match (request, reply) {
            (Request::List(_), Ok(Answer::Entries(entries))) => entries,
            (Request::List(_), _) if is_new => Vec::new(),
            (Request::Inspect(_), _) if is_new => return Ok(metadata(EntryKind::Folder, 0)),
            (Request::Locate(_), _) if is_new => return Ok(self.located(path)),
            (_, reply) => return reply,
        };
        let mut entries: BTreeMap<_, _> = listed.into_iter().map(|entry| (entry.name, entry.kind)).collect();
        for (rest, exists) in below() {
            match (rest.split_once('/'), exists) {
                (Some((name, _)), true) => _ = entries.entry(name.into()).or_insert(EntryKind::Folder),
                (None, true) => _ = entries.insert(rest.into(), EntryKind::File),
                (None, false) => _ = entries.remove(rest),
                (Some(_), false) => {}
            }
        }
        Ok(Answer::Entries(entries.into_iter().map(|(name, kind)| Entry { name, kind }).collect()))
    }
}
