//! A client of Bazel's HTTP cache protocol: `/ac/KEY` names an entry by its SHA-256, and `/cas/SHA256` holds it.

use std::io::{self, ErrorKind, Read};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use scenekeep_core::job::Summary;
use scenekeep_core::task::{action_result, is_entry_for};
use scenekeep_core::{Bytes, Digest};
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, RequestBuilder, SendBody};

use super::address::Address;
use super::pace::{Lane, Paced, Round};
use crate::disk::meter::Meter;
use crate::disk::threads::WAITING_THREADS;
use crate::system::lock;

/// How long a server may be silent.
const SILENCE: Duration = Duration::from_secs(3);
/// The same after an upload, whose end may still be on its way.
const SILENCE_AFTER_UPLOAD: Duration = Duration::from_secs(10);
/// The most that is read of anything but an entry. Our action result has 80 bytes, and a server adds a few.
const LONGEST_MESSAGE: u64 = 64 << 10;

pub(super) enum Upload {
    New(Digest, Vec<Bytes>),
    /// An entry that the folder had, and that nobody has checked yet.
    IfMissing(Digest, Bytes),
}

pub(super) struct Server {
    address: Address,
    authorization: Option<String>,
    agent: Agent,
    downloads: Lane,
    uploads: Lane,
    trouble: Mutex<Option<String>>,
}

impl Server {
    pub fn new(address: Address, token: Option<&str>) -> Self {
        #[allow(deprecated, reason = "the provider with post-quantum key exchange is a large C library")]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(cryptography);
        let mut config = Agent::config_builder()
            .tls_config(tls.root_certs(RootCerts::PlatformVerifier).build())
            .user_agent(concat!("scenekeep/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // Only the server that the user named is spoken to.
            .max_redirects(0)
            .max_idle_connections(WAITING_THREADS)
            .max_idle_connections_per_host(WAITING_THREADS)
            .timeout_resolve(Some(SILENCE))
            .timeout_connect(Some(SILENCE))
            .timeout_send_request(Some(SILENCE))
            .timeout_recv_response(Some(SILENCE))
            .timeout_per_read(Some(SILENCE))
            .timeout_per_write(Some(SILENCE));
        if address.is_loopback {
            config = config.proxy(None);
        }
        let authorization = token.map(|token| format!("Bearer {}", token.trim()));
        let (downloads, uploads, trouble) = Default::default();
        Self { address, authorization, agent: config.build().into(), downloads, uploads, trouble }
    }

    /// Returns each entry that the server has whole, given its key and its greatest size.
    pub fn download(&self, wanted: &[(Digest, u64)], meter: &Meter<'_>) -> Vec<Option<Bytes>> {
        let (entries, error) = self.downloads.run(wanted, meter, |&(key, limit), round| {
            let Some(named) = self.get("ac", key, LONGEST_MESSAGE, round)? else { return Ok(None) };
            let entry = match action_result::read(&named).filter(|summary| summary.size <= limit) {
                Some(summary) => self.get("cas", summary.digest, summary.size, round)?,
                None => Some(Bytes::new()),
            };
            // One bad entry must not cost a team the others.
            if let Some(entry) = entry.as_ref().filter(|entry| !is_entry_for(key, entry)) {
                round.discount(named.len() + entry.len());
                self.complain("read", Some(io::Error::other("an entry is damaged")));
                return Ok(None);
            }
            Ok(entry)
        });
        self.complain("read", error);
        entries.into_iter().map(Option::flatten).collect()
    }

    pub fn upload(&self, uploads: &[Upload], meter: &Meter<'_>) {
        if self.downloads.is_closed() {
            return;
        }
        let (_, error) = self.uploads.run(uploads, meter, |upload, round| {
            let (key, entry) = match upload {
                Upload::New(key, pieces) => (*key, Bytes::from(pieces.concat())),
                Upload::IfMissing(key, entry) => (*key, entry.clone()),
            };
            let summary = Summary::of(&entry);
            if matches!(upload, Upload::IfMissing(..))
                && (self.has(key, summary, round)? || !is_entry_for(key, &entry))
            {
                return Ok(());
            }
            // In this order, nobody is sent to an entry that is not there yet.
            self.put("cas", summary.digest, &entry, round)?;
            self.put("ac", key, &action_result::write(summary), round)
        });
        self.complain("upload to", error);
    }

    /// The first thing that has gone wrong since the last call.
    pub fn take_trouble(&self) -> Option<String> {
        lock(&self.trouble).take()
    }

    fn has(&self, key: Digest, entry: Summary, round: &Round<'_>) -> io::Result<bool> {
        let named = self.get("ac", key, LONGEST_MESSAGE, round)?;
        if named.and_then(|named| action_result::read(&named)) != Some(entry) {
            return Ok(false);
        }
        let request = self.prepare(self.agent.head(self.address.of("cas", entry.digest)), round)?;
        Ok(read(request.call(), 0, round)?.is_some())
    }

    fn get(&self, store: &str, digest: Digest, limit: u64, round: &Round<'_>) -> io::Result<Option<Bytes>> {
        let request = self.prepare(self.agent.get(self.address.of(store, digest)), round)?;
        read(request.call(), limit, round)
    }

    fn put(&self, store: &str, digest: Digest, bytes: &[u8], round: &Round<'_>) -> io::Result<()> {
        let request = self.prepare(self.agent.put(self.address.of(store, digest)), round)?;
        let request = request.content_type("application/octet-stream").header("Content-Length", bytes.len());
        let patience = Some(SILENCE_AFTER_UPLOAD);
        let request = request.config().timeout_recv_response(patience).timeout_per_read(patience).build();
        let response = request.send(SendBody::from_reader(&mut Paced(bytes, round)));
        read(response, LONGEST_MESSAGE, round)?.map(drop).ok_or_else(|| refusal(StatusCode::NOT_FOUND))
    }

    fn prepare<B>(&self, request: RequestBuilder<B>, round: &Round<'_>) -> io::Result<RequestBuilder<B>> {
        round.count_request()?;
        Ok(self.authorization.iter().fold(request, |request, value| request.header("Authorization", value)))
    }

    fn complain(&self, action: &str, error: Option<io::Error>) {
        let Some(error) = error else { return };
        // Their own words might quote the URL, or what the server has sent.
        let cause = match ureq::Error::from(error) {
            ureq::Error::Timeout(_) => "it is too slow".into(),
            ureq::Error::Io(error) if error.kind() == ErrorKind::TimedOut => "it is too slow".into(),
            ureq::Error::Io(error) => error.to_string(),
            ureq::Error::Rustls(error) => error.to_string(),
            ureq::Error::HostNotFound => "there is no such host".into(),
            ureq::Error::Http(_) => "the token is not valid in a header".into(),
            ureq::Error::Protocol(_) => "its answer is not HTTP".into(),
            _ => "the connection failed".into(),
        };
        lock(&self.trouble).get_or_insert(format!("can't {action} the cache at {}: {cause}", self.address));
    }
}

/// Returns the body of a success, cut short if it is past `limit`, or `None` if the server has no such thing.
fn read(
    response: Result<Response<Body>, ureq::Error>,
    limit: u64,
    round: &Round<'_>,
) -> io::Result<Option<Bytes>> {
    let response = response.map_err(ureq::Error::into_io)?;
    let status = response.status();
    if !status.is_success() && status != StatusCode::NOT_FOUND {
        return Err(refusal(status));
    }
    // A connection is used again only once its body has been read to the end, which takes asking for one byte more.
    let most = 1 + if status.is_success() { limit } else { LONGEST_MESSAGE };
    let mut bytes = Vec::new();
    Paced(response.into_body().into_reader(), round).take(most).read_to_end(&mut bytes)?;
    Ok(status.is_success().then(|| bytes.into()))
}

fn refusal(status: StatusCode) -> io::Error {
    let is_denied = [StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN].contains(&status);
    let advice = if is_denied { ", so check the token or the password" } else { "" };
    io::Error::other(format!("it answers {status}{advice}"))
}
