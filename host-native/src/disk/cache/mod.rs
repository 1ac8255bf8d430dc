//! The cache of task results: a folder, and behind that perhaps a server.

#[cfg(feature = "remote-cache")]
mod address;
mod folder;
#[cfg(feature = "remote-cache")]
mod pace;
#[cfg(feature = "remote-cache")]
mod server;
mod settings;

use std::sync::{Mutex, OnceLock};

use scenekeep_core::job::{Answer, Failure, FailureKind, Reply, Request};
use scenekeep_core::{Bytes, Digest};

use super::meter::Meter;
use super::threads::side_by_side;
use crate::system::lock;
use folder::Folder;
pub use settings::Cache;

pub(super) fn is_for_cache(request: &Request) -> bool {
    matches!(request, Request::CacheGet { .. } | Request::CachePut { .. } | Request::CacheFlush)
}

/// One job's use of a [`Cache`]. A folder or a server that fails is left alone until the next job.
pub(super) struct OpenCache {
    pub settings: Cache,
    folder: Option<Folder>,
    #[cfg(feature = "remote-cache")]
    server: OnceLock<server::Server>,
    /// Set once the folder has refused an entry.
    is_read_only: OnceLock<()>,
    /// The first thing that has gone wrong.
    trouble: Mutex<Option<String>>,
}

impl OpenCache {
    /// It does no I/O until it is asked something.
    pub fn new(settings: Cache) -> Self {
        Self {
            folder: settings.folder.as_deref().map(|folder| Folder::new(folder, settings.max_size)),
            #[cfg(feature = "remote-cache")]
            server: OnceLock::new(),
            is_read_only: OnceLock::new(),
            trouble: Mutex::new(None),
            settings,
        }
    }

    /// Carries out requests that are all [for the cache](is_for_cache).
    pub fn perform(&self, requests: &[Request], meter: &Meter<'_>) -> Vec<Reply> {
        let found = side_by_side(requests, false, |request| match request {
            Request::CacheGet { key, limit } => self.get(*key, *limit),
            Request::CachePut { key, pieces } => {
                self.put(*key, pieces);
                None
            }
            _ => None,
        });
        let reply = |(request, found): (&Request, Option<Bytes>)| match (request, found) {
            (_, Some(bytes)) => Ok(Answer::Bytes { size: bytes.len() as u64, bytes }),
            (Request::CacheGet { .. }, None) => Err(FailureKind::NotFound.into()),
            (Request::CacheFlush, _) => match lock(&self.trouble).take() {
                Some(message) => Err(Failure::new(FailureKind::Other, message)),
                None => Ok(Answer::Done),
            },
            _ => Ok(Answer::Done),
        };
        requests.iter().zip(self.share(requests, found, meter)).map(reply).collect()
    }

    fn get(&self, key: Digest, limit: u64) -> Option<Bytes> {
        let folder = self.folder.as_ref()?;
        let found = folder.get(key, limit);
        found.map_err(|error| self.complain(format!("can't read the cache in {folder}: {error}"))).ok()?
    }

    fn put(&self, key: Digest, pieces: &[Bytes]) {
        if let Some(folder) = self.folder.as_ref().filter(|_| self.is_read_only.get().is_none())
            && let Err(error) = folder.put(key, pieces)
        {
            _ = self.is_read_only.set(());
            self.complain(format!("can't write to the cache in {folder}: {error}"));
        }
    }

    fn complain(&self, message: String) {
        lock(&self.trouble).get_or_insert(message);
    }

    /// Fills the gaps in what the folder has `found` from the server, and gives that what it lacks.
    #[cfg(feature = "remote-cache")]
    fn share(
        &self,
        requests: &[Request],
        mut found: Vec<Option<Bytes>>,
        meter: &Meter<'_>,
    ) -> Vec<Option<Bytes>> {
        use server::{Server, Upload};

        let Some(address) = &self.settings.server else { return found };
        let server = self.server.get_or_init(|| Server::new(address.clone(), self.settings.token.as_deref()));
        let (mut gaps, mut wanted, mut uploads) = (Vec::new(), Vec::new(), Vec::new());
        for (at, request) in requests.iter().enumerate() {
            match (request, &found[at]) {
                (Request::CacheGet { key, limit }, None) => {
                    gaps.push(at);
                    wanted.push((*key, *limit));
                }
                (Request::CacheGet { key, .. }, Some(entry)) => {
                    uploads.push(Upload::IfMissing(*key, entry.clone()))
                }
                (Request::CachePut { key, pieces }, _) => uploads.push(Upload::New(*key, pieces.clone())),
                _ => {}
            }
        }
        for ((at, (key, _)), entry) in gaps.into_iter().zip(&wanted).zip(server.download(&wanted, meter)) {
            entry.iter().for_each(|entry| self.put(*key, std::slice::from_ref(entry)));
            found[at] = entry;
        }
        if self.settings.uploads {
            server.upload(&uploads, meter);
        }
        server.take_trouble().into_iter().for_each(|message| self.complain(message));
        found
    }

    #[cfg(not(feature = "remote-cache"))]
    fn share(&self, _: &[Request], found: Vec<Option<Bytes>>, _: &Meter<'_>) -> Vec<Option<Bytes>> {
        found
    }
}
