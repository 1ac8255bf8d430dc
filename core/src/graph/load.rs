//! Reads files into bodies, with a cap on the bytes in flight.

use bytes::Bytes;

use super::{Body, Root, Sniffed};
use crate::document::{Document, Header};
use crate::hash::Digest;
use crate::job::Io;
use crate::json::{Place, Tree, looks_like_object};
use crate::limits::{Limit, Limits};
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::problem::Problem;
use crate::reference::{Finding, Provider, Reads, Scan};
use crate::{godot, maps, mention, parallel};

/// Most documents, and the JSON of most GLBs, come whole with the first read.
const HEAD: u64 = 32 << 10;
/// How many files are read in one batch.
pub(super) const BATCH: usize = 1024;
const BYTES_IN_FLIGHT: u64 = 32 << 20;
/// How many times the bytes of an unknown format count towards that. They are only searched, which is too quick to need many threads.
const UNKNOWN_WEIGHT: u64 = 4;

/// Files that are never looked into for a `format`.
const MEDIA: &[&str] = &[
    ".bin", ".dds", ".exr", ".flac", ".jpeg", ".jpg", ".ktx2", ".mp3", ".ogg", ".png", ".tga", ".wav",
    ".webp",
];

/// A file to load.
#[derive(Clone, Default)]
pub(crate) struct Want {
    pub path: ProjectPath,
    /// Whether it is a root or a resource, and so may be a document whatever it is called.
    pub expects_document: bool,
    pub referrer: Option<ProjectPath>,
    /// How to scan it if no provider covers its name, where a model says what it is.
    pub implied: Option<&'static dyn Provider>,
    /// The folder of the Godot project that holds it.
    pub godot: Option<ProjectPath>,
    /// Whether it is searched for mentions if no provider knows its format.
    pub searches: bool,
    /// The provider that its content called for when it was last read.
    pub sniffed: Option<Sniffed>,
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
        let by_name = self.rules.providers.for_file(&want.path).map(|provider| &**provider);
        match want.sniffed {
            Some(sniffed) => Some(sniffed.provider()),
            None if want.godot.is_none() => by_name.or(want.implied),
            // Godot imports a model that can't be scanned, so it is no obstacle there.
            None => (by_name.filter(|provider| provider.reads() != Reads::Nothing))
                .or_else(|| godot::provider_by_name(want.path.name()))
                .or(want.implied),
        }
    }

    /// The provider for a Godot file that is known by its first bytes. Its suffix may be that of one of our kinds.
    fn godot_provider(&self, want: &Want, head: &[u8]) -> Option<&'static dyn Provider> {
        let is_open = || self.provider(want).is_none_or(|provider| provider.reads() == Reads::Document);
        (want.godot.is_some() && is_open()).then(|| godot::provider_by_head(want.path.name(), head)).flatten()
    }

    /// Whether a file that no provider covers by its name is looked into for a `format`.
    fn seeks_format(&self, want: &Want) -> bool {
        want.expects_document
            || has_suffix(want.path.as_str(), ".json")
            || self.rules.providers.has_added_formats()
    }

    /// Whether anything of the file is read.
    fn looks_into(&self, want: &Want) -> bool {
        match self.provider(want) {
            Some(provider) => provider.reads() != Reads::Nothing,
            None if MEDIA.iter().any(|suffix| has_suffix(want.path.as_str(), suffix)) => false,
            None => self.seeks_format(want) || want.godot.is_some() || searcher(want).is_some(),
        }
    }

    /// Whether a file that starts with `head` is parsed as JSON.
    fn parses(&self, want: &Want, head: &[u8]) -> bool {
        match self.provider(want) {
            Some(provider) => {
                provider.reads() == Reads::Document && self.godot_provider(want, head).is_none()
            }
            None => self.seeks_format(want) && may_be_document(want, head),
        }
    }

    /// How many bytes are needed of a file of `size` that starts with `head`.
    fn needs(&self, want: &Want, head: &[u8], size: u64) -> u64 {
        let needed = match self.godot_provider(want, head).or(self.provider(want)) {
            Some(provider) if provider.reads() == Reads::Bytes => provider.needs(head),
            Some(_) => u64::MAX,
            None if self.parses(want, head) => u64::MAX,
            // No limit is broken for the sake of a search.
            None if size > self.rules.limits.get(Limit::DocumentBytes) => 0,
            None => searcher(want).map_or(0, |provider| provider.needs(head)),
        };
        needed.min(size)
    }

    /// What a file is whose format no provider knows.
    fn unknown_body(&self, want: &Want, bytes: &[u8], size: u64, as_document: bool) -> Body {
        let head = &bytes[..bytes.len().min(HEAD as usize)];
        let is_text = !bytes.is_empty() && mention::is_text(head);
        match is_text
            .then(|| searcher(want))
            .flatten()
            .filter(|_| size <= self.rules.limits.get(Limit::DocumentBytes))
        {
            Some(provider) => Body::scanned(
                self.scan_bytes(provider, &want.path, bytes, size),
                (bytes.len() as u64 == size && !self.skips_digests).then(|| Digest::of(bytes)),
                Some(Sniffed::Text { provider, as_document }),
            ),
            None => Body::Media { sniffed: as_document },
        }
    }

    /// Reads as much of one file as is needed, and returns that with the file's size.
    pub(super) async fn read_needed(&self, io: &Io, want: &Want) -> Result<(Bytes, u64), Problem> {
        let read = async |end| {
            let mut replies = io.read(vec![(self.location.folder.at(&want.path), 0..end)]).await;
            replies.remove(0).map_err(|failure| failure.problem("read the file", &want.path))
        };
        let (head, size) = read(HEAD).await?;
        let needed = self.needs(want, &head, size);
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
        let by_head = self.godot_provider(want, &bytes);
        let provider = by_head.or(self.provider(want));
        if let Some(provider) = provider.filter(|provider| provider.reads() != Reads::Document) {
            let places = self.scan_bytes(provider, &want.path, &bytes, size);
            let digest = digest(&bytes).filter(|_| provider.reads() == Reads::Bytes);
            return Body::scanned(places, digest, by_head.map(Sniffed::Godot));
        }
        // A package may hold a world as a GLB, and so may the folder that it is unpacked to.
        if self.manifest.is_some() && bytes.starts_with(b"glTF") {
            return Body::Media { sniffed: false };
        }
        if !self.parses(want, &bytes) {
            return self.unknown_body(want, &bytes, size, want.expects_document);
        }
        let has_provider = |tree: &Tree| {
            provider.is_some()
                || maps::is_tiled(tree.root())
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
            _ => self.unknown_body(want, &bytes, size, true),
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
                .map(
                    |(at, end)| {
                        if self.provider(&wants[*at]).is_some() { *end } else { end * UNKNOWN_WEIGHT }
                    },
                )
                .scan(0, |total, cost| Some(std::mem::replace(total, *total + cost)))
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
                let needed = self.needs(want, &bytes, size);
                if let Err(problem) =
                    self.rules.limits.allow(Limit::DocumentBytes, needed, "bytes in one document")
                {
                    bodies[at] = Body::unreadable(problem, None);
                    continue;
                }
                if asked == HEAD && self.parses(want, &bytes) {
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

/// The provider that searches the file for mentions, if it is to be searched.
fn searcher(want: &Want) -> Option<&'static dyn Provider> {
    want.searches.then(|| mention::provider_for(want.path.name())).flatten()
}

/// Whether a file that no provider covers by its name is worth parsing for a `format`.
fn may_be_document(want: &Want, bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(HEAD as usize)];
    let is_utf16 = head.iter().take(4).any(|byte| *byte == 0);
    looks_like_object(head)
        && (want.expects_document
            || is_utf16
            || head.windows(8).any(|window| window == b"\"format\"")
            || maps::may_be_tiled(head))
}
