//! Shows a job the project as a snapshot has it.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::Snapshot;
use crate::graph::Content;
use crate::job::{Answer, Entry, EntryKind, FailureKind, Metadata, Part, Reply, Request, Step, Summary};
use crate::path::{HostPath, ProjectPath};

struct Overlay {
    /// The root as it was given, and with its links followed.
    roots: [HostPath; 2],
    /// `None` is a file that is deleted.
    files: BTreeMap<ProjectPath, Option<Content>>,
}

impl Snapshot {
    /// Has a job that reads the project, such as a check, an export or a conversion, see this snapshot's documents and
    /// staged media in place of the files. Nothing is saved. It is not for a job that changes the project.
    ///
    /// ```
    /// use scenekeep_core::job::MemoryHost;
    /// use scenekeep_core::workspace::Workspace;
    /// use scenekeep_core::{Entropy, HostPath, Options, export};
    ///
    /// let mut host = MemoryHost::from_iter([("/game/bell.wav", "RIFF")]);
    /// let source = r#"{"format": "scenekeep.sound", "version": 1, "id": "af3c4e4b-111a-4005-a514-2dc66d9d8b88", "clips": ["bell.wav"]}"#;
    /// let file = HostPath::new("/game/bell.sound");
    /// let snapshot = Workspace::create(file.clone(), source, Options::default()).run(&mut host)?.snapshot();
    ///
    /// snapshot.overlay(export::export(file, HostPath::new("/out"), Options::default(), Entropy([7; 16]))).run(&mut host)?;
    /// assert_eq!(host.get("/out/bell.sound").unwrap(), source);
    /// assert!(host.get("/game/bell.sound").is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn overlay<T: Send + 'static>(&self, mut step: Step<T>) -> Step<T> {
        let held = self.graph.files().filter(|path| self.document(path).is_some()).chain(self.tracked.keys());
        let mut overlay = Overlay {
            roots: [self.graph.root.folder.clone(), self.graph.root.real.clone()],
            files: held.map(|path| (path.clone(), self.content(path))).collect(),
        };
        Step::start(async move |io| {
            loop {
                let mut job = match step {
                    Step::Done(result) => return result,
                    Step::Wait(job) => job,
                };
                let progress = job.progress();
                io.report(progress.stage, progress.done, progress.total);
                let mut passed = Vec::new();
                let own =
                    job.requests().iter().map(|it| overlay.answer(it).map_err(|it| passed.push(it)).ok());
                let own: Vec<_> = own.collect();
                let mut host = io.abandonable(job.may_abandon_batch(), io.batch(passed)).await.into_iter();
                let replies =
                    job.requests().iter().zip(own).filter_map(|(request, own)| {
                        own.or_else(|| Some(overlay.amend(request, host.next()?)))
                    });
                let replies = replies.collect();
                if io.go_on().is_err() {
                    job.cancel();
                }
                step = job.resume(replies);
            }
        })
    }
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

    /// The reply, or else what to ask the host.
    fn answer(&mut self, request: &Request) -> Result<Reply, Request> {
        let answer = match request {
            Request::Read { path, range } => self.bytes(path).map(|it| {
                it.map(|bytes| Answer::Bytes { bytes: slice(&bytes, range), size: bytes.len() as u64 })
            }),
            Request::Digest(path) => {
                self.bytes(path).map(|it| it.map(|bytes| Answer::Summary(Summary::of(&bytes))))
            }
            Request::Inspect(path) => {
                self.bytes(path).map(|it| it.map(|it| metadata(EntryKind::File, it.len() as u64)))
            }
            Request::Locate(path) => self.bytes(path).map(|it| it.map(|_| self.located(path))),
            _ => None,
        };
        if let Some(answer) = answer {
            return Ok(answer.map_err(Into::into));
        }
        let mut request = request.clone();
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

    fn located(&self, path: &HostPath) -> Answer {
        Answer::Path(self.roots[1].at(&self.place(path).unwrap_or_default()))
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
                .map_while(|(path, it)| Some((path.below(&folder)?, it.is_some())))
        };
        let is_new =
            reply.as_ref().is_err_and(|it| it.kind == FailureKind::NotFound) && below().any(|(_, is)| is);
        let listed = match (request, reply) {
            (Request::List(_), Ok(Answer::Entries(entries))) => entries,
            (Request::List(_), _) if is_new => Vec::new(),
            (Request::Inspect(_), _) if is_new => return Ok(metadata(EntryKind::Folder, 0)),
            (Request::Locate(_), _) if is_new => return Ok(self.located(path)),
            (_, reply) => return reply,
        };
        let mut entries: BTreeMap<_, _> = listed.into_iter().map(|it| (it.name, it.kind)).collect();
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
