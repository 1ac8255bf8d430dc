//! Reads files into bodies, with a cap on the bytes in flight.

use bytes::Bytes;

use super::{Body, Root};
use crate::document::{Document, Header};
use crate::hash::Digest;
use crate::job::Io;
use crate::json::{Place, Tree, looks_like_object};
use crate::limits::{Limit, Limits};
use crate::parallel;
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::problem::Problem;
use crate::reference::{Finding, Provider, Reads, Scan};

/// Most documents, and the JSON of most GLBs, come whole with the first read.
const HEAD: u64 = 32 << 10;
/// How many files are read in one batch.
pub(super) const BATCH: usize = 1024;
const BYTES_IN_FLIGHT: u64 = 64 << 20;

/// Files that are never looked into for a `format`.
const MEDIA: &[&str] = &[
    ".bin", ".dds", ".exr", ".flac", ".jpeg", ".jpg", ".ktx2", ".mp3", ".ogg", ".png", ".tga", ".wav",
    ".webp",
];

/// A file to load.
#[derive(Clone)]
pub(crate) struct Want {
    pub path: ProjectPath,
    /// Whether it is a root or a resource, and so may be a document whatever it is called.
    pub expects_document: bool,
    pub referrer: Option<ProjectPath>,
    /// How to scan it if no provider covers its name, where a model says what it is.
    pub implied: Option<&'static dyn Provider>,
}

/// The whole of a file that is held to `documentBytes`.
pub(crate) async fn read_whole(io: &Io, path: HostPath, limits: &Limits) -> Result<Bytes, Problem> {
    let read = async |end| {
        io.read(vec![(path.clone(), 0..end)])
            .await
            .remove(0)
            .map_err(|failure| failure.problem("read the file", &path))
    };
    let (head, size) = read(HEAD).await?;
    limits
        .allow(Limit::DocumentBytes, size, "bytes in one file")
        .map_err(|problem| problem.in_file(&path))?;
    Ok(if size <= HEAD { head } else { read(size).await?.0 })
}

impl Root {
    pub(super) fn provider(&self, want: &Want) -> Option<&dyn Provider> {
        self.rules.providers.for_file(&want.path).map(|provider| &**provider).or(want.implied)
    }

    /// Whether anything of the file is read.
    fn looks_into(&self, want: &Want) -> bool {
        let name = want.path.as_str();
        match self.provider(want) {
            Some(provider) => provider.reads() != Reads::Nothing,
            None if MEDIA.iter().any(|suffix| has_suffix(name, suffix)) => false,
            None => {
                want.expects_document || has_suffix(name, ".json") || self.rules.providers.has_added_formats()
            }
        }
    }

    /// How many bytes are needed of a file that starts with `head`.
    fn needs(&self, want: &Want, head: &[u8]) -> u64 {
        match self.provider(want) {
            Some(provider) if provider.reads() == Reads::Bytes => provider.needs(head),
            Some(_) => u64::MAX,
            None if may_be_document(want, head) => u64::MAX,
            None => 0,
        }
    }

    /// Reads as much of one file as is needed, and returns that with the file's size.
    pub(super) async fn read_needed(&self, io: &Io, want: &Want) -> Result<(Bytes, u64), Problem> {
        let read = async |end| {
            let mut replies = io.read(vec![(self.location.folder.at(&want.path), 0..end)]).await;
            replies.remove(0).map_err(|failure| failure.problem("read the file", &want.path))
        };
        let (head, size) = read(HEAD).await?;
        let needed = self.needs(want, &head).min(size);
        let allowed = self.rules.limits.allow(Limit::DocumentBytes, needed, "bytes in one document");
        allowed.map_err(|problem| problem.in_file(&want.path))?;
        if needed > HEAD { read(needed).await } else { Ok((head, size)) }
    }

    /// What `provider` finds in the first `bytes` of a file of `size`, and where.
    pub(super) fn scan_bytes(
        &self,
        provider: &dyn Provider,
        path: &ProjectPath,
        bytes: &[u8],
        size: u64,
    ) -> Vec<(Finding, Place)> {
        let mut scan = Scan::new(&self.rules.providers);
        (scan.file_size, scan.file_name, scan.limits) = (size, path.name(), &self.rules.limits);
        provider.scan_bytes(bytes, &mut scan);
        scan.placed
    }

    /// What a file is, given as much of it as is needed.
    pub(crate) fn body(&self, want: &Want, bytes: Bytes, size: u64) -> Body {
        let digest =
            |bytes: &[u8]| (bytes.len() as u64 == size && !self.skips_digests).then(|| Digest::of(bytes));
        let provider = self.provider(want);
        if let Some(provider) = provider.filter(|provider| provider.reads() != Reads::Document) {
            let places = self.scan_bytes(provider, &want.path, &bytes, size);
            return Body::scanned(places, digest(&bytes).filter(|_| provider.reads() == Reads::Bytes));
        }
        if provider.is_none() && !may_be_document(want, &bytes) {
            return Body::Media { sniffed: want.expects_document };
        }
        let has_provider = |tree: &Tree| {
            provider.is_some()
                || Header::new(tree.root())
                    .format()
                    .is_some_and(|format| self.rules.providers.for_format(&format).next().is_some())
        };
        match Tree::parse(&*bytes) {
            Ok(tree) if has_provider(&tree) => match self.rules.migrations.apply(&tree) {
                Ok(None) => Body::Document(Document::new(&want.path, tree, &self.rules.providers)),
                Ok(Some(current)) => {
                    Body::Document(Document::new(&want.path, current, &self.rules.providers).stored_as(tree))
                }
                Err(problem) => Body::unreadable(problem, digest(&bytes)),
            },
            Err(problem) if provider.is_some() || self.mentions_known_format(&bytes) => {
                Body::unreadable(problem, digest(&bytes))
            }
            _ => Body::Media { sniffed: true },
        }
    }

    /// Whether JSON that does not parse was meant as a document. Other broken JSON is just a file to copy.
    fn mentions_known_format(&self, bytes: &[u8]) -> bool {
        let text = String::from_utf8_lossy(bytes).replace('\0', "");
        let formats = text.split("\"format\"").skip(1).filter_map(|rest| rest.split('"').nth(1));
        formats.into_iter().any(|format| self.rules.providers.for_format(format).next().is_some())
    }

    /// Loads at most [`BATCH`] files. `held` bytes of documents are already in memory.
    pub(super) async fn load(&self, io: &Io, wants: &[Want], mut held: u64) -> Result<Vec<Body>, Problem> {
        let mut bodies = Vec::with_capacity(wants.len());
        let mut waiting = Vec::new();
        for (at, want) in wants.iter().enumerate() {
            bodies.push(if self.looks_into(want) {
                waiting.push((at, HEAD));
                Body::Media { sniffed: false }
            } else {
                self.body(want, Bytes::new(), u64::MAX)
            });
        }
        while !waiting.is_empty() {
            let count = waiting
                .iter()
                .scan(0, |total, (_, end)| Some(std::mem::replace(total, *total + end)))
                .take_while(|before| *before < BYTES_IN_FLIGHT)
                .count();
            let batch: Vec<_> = waiting.drain(..count).collect();
            let replies = io
                .read(
                    batch
                        .iter()
                        .map(|(at, end)| (self.location.folder.at(&wants[*at].path), 0..*end))
                        .collect(),
                )
                .await;
            let mut complete = Vec::new();
            for ((at, asked), reply) in batch.into_iter().zip(replies) {
                let want = &wants[at];
                let (bytes, size) = match reply {
                    Ok(read) => read,
                    Err(failure) => {
                        bodies[at] = Body::unreadable(failure.problem("read the file", &want.path), None);
                        continue;
                    }
                };
                let needed = self.needs(want, &bytes).min(size);
                if let Err(problem) =
                    self.rules.limits.allow(Limit::DocumentBytes, needed, "bytes in one document")
                {
                    bodies[at] = Body::unreadable(problem, None);
                    continue;
                }
                if asked == HEAD
                    && self.provider(want).is_none_or(|provider| provider.reads() == Reads::Document)
                {
                    held += needed;
                    self.rules
                        .limits
                        .allow(Limit::WorkspaceBytes, held, "bytes of documents")
                        .map_err(|problem| problem.in_file(&want.path))?;
                }
                if needed > asked {
                    waiting.push((at, needed));
                } else {
                    complete.push((at, bytes, size));
                }
            }
            let parse = |(at, bytes, size): (usize, _, _)| (at, self.body(&wants[at], bytes, size));
            for (at, body) in parallel::map(complete, parse) {
                bodies[at] = body;
            }
        }
        Ok(bodies)
    }
}

/// Whether a file that no provider covers by its name is worth parsing for a `format`.
fn may_be_document(want: &Want, bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(HEAD as usize)];
    let is_utf16 = head.iter().take(4).any(|byte| *byte == 0);
    looks_like_object(head)
        && (want.expects_document || is_utf16 || head.windows(8).any(|window| window == b"\"format\""))
}
