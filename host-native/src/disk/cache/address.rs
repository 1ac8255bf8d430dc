//! The URL of a cache's server. It may hold credentials, so only its host is ever shown.

use std::fmt;
use std::net::IpAddr;

use scenekeep_core::{Code, Digest, Problem};
use ureq::http::Uri;

#[derive(Clone)]
pub(super) struct Address {
    /// With no `/` at its end.
    url: String,
    shown: String,
    pub is_loopback: bool,
}

impl Address {
    pub fn parse(url: &str) -> Result<Self, Problem> {
        let url = url.trim().trim_end_matches('/');
        // With one of these past the host, what looks like the host may be the start of a password.
        let uri =
            url.parse::<Uri>().ok().filter(|uri| !url.contains(['?', '#']) && !uri.path().contains('@'));
        let address = uri.and_then(|uri| {
            let scheme = uri.scheme_str().filter(|scheme| ["http", "https"].contains(scheme))?;
            let host = uri.host().filter(|host| !host.is_empty())?;
            let port = uri.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
            let number = host.trim_matches(['[', ']']).parse::<IpAddr>();
            let is_loopback = host == "localhost" || number.is_ok_and(|number| number.is_loopback());
            let is_whole = uri.authority()?.as_str().ends_with(&format!("{host}{port}"));
            is_whole.then(|| Self { url: url.into(), shown: format!("{scheme}://{host}{port}"), is_loopback })
        });
        address.ok_or_else(|| {
            let hint =
                "Write http[s]://[USER:PASSWORD@]HOST[:PORT][/PATH], with the password percent-encoded.";
            Problem::error(Code::Malformed, "the cache's URL is not that of an HTTP server", hint)
        })
    }

    /// The URL of one thing in `ac` or `cas`.
    pub fn of(&self, store: &str, digest: Digest) -> String {
        format!("{}/{store}/{digest}", self.url)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(url: &str, shown: Option<&str>) {
        let parsed = Address::parse(url).map(|address| address.to_string());
        assert!(!format!("{parsed:?}").contains("secret"));
        assert_eq!(parsed.ok().as_deref(), shown);
    }

    #[test]
    fn only_the_host_is_shown_and_a_doubtful_url_is_refused_unseen() {
        check("https://ann:secret@example.com:8443/secret/", Some("https://example.com:8443"));
        check("http://ann:p@secret@[::1]", Some("http://[::1]"));
        check("http://secret:12/34@example.com", None);
        check("http://secret:12#34@example.com", None);
        check("http://ann:secret", None);
        check("http://example.com/?token=secret", None);
        check("grpc://ann:secret@example.com", None);
        check("http://", None);
    }
}
