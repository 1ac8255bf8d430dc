//! Verifying a zip.

use scenekeep_core::job::MemoryHost;
use scenekeep_core::{HostPath, Options, check};

/// Whatever is verified without a problem has a manifest.
pub fn verify(bytes: &[u8]) {
    let mut host = MemoryHost::from_iter([("/x.zip", bytes.to_vec())]);
    let report = check::verify(HostPath::new("/x.zip"), Options::default()).run(&mut host);
    let has_manifest = bytes.windows(13).any(|window| window == b"manifest.json");
    assert!(has_manifest || !report.is_ok());
}
