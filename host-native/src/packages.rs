//! Packages on the disk.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use scenekeep_core::check::{self, CheckReport};
use scenekeep_core::job::Failure;
use scenekeep_core::package::{
    self, OutputTarget, PackageInput, Packed, Reader, Settings, Source, Stack, Writer,
};
use scenekeep_core::{Bytes, Error, Limits, Options, Problem, Result};

use crate::disk::{from_io, open_file, read_at};
use crate::{Disk, entropy, host_path};

/// A package's file, held open. It stays readable, as it was, if a new package is published in its place.
///
/// ```
/// use scenekeep::package::Settings;
/// use scenekeep::{Disk, Limits, Options, PackageFile};
///
/// # let project = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard");
/// # let scratch = tempfile::tempdir()?;
/// # let out = scratch.path().join("courtyard.skpack");
/// Disk::new().pack(project, &out, Settings::default(), Options::default())?;
/// let reader = PackageFile::reader(&out, Limits::default())?;
/// assert!(reader.read("levels/main.world")?.starts_with(b"{"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct PackageFile {
    file: File,
    size: u64,
    ahead: Mutex<ReadAhead>,
}

/// How much is read at once when small entries are read in the file's order.
const READ_AHEAD: u64 = 64 << 10;

#[derive(Debug, Default)]
struct ReadAhead {
    start: u64,
    bytes: Bytes,
    /// Where the last small read ended.
    last_end: u64,
}

impl PackageFile {
    /// Opens the file, and reads none of it. [`Reader::add_patch`] takes the result.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Problem> {
        let path = host_path(path)?;
        let (file, size) =
            open_file(&path, &(0..0)).map_err(|error| from_io(error).problem("read the package", &path))?;
        Ok(Self { file, size, ahead: Mutex::default() })
    }

    /// Opens a full package and reads its index.
    pub fn reader(path: impl AsRef<Path>, limits: Limits) -> Result<Reader, Problem> {
        Reader::new(&path.as_ref().to_string_lossy(), Self::open(&path)?, limits)
    }

    fn fetch(&self, range: Range<u64>) -> Result<Bytes, Failure> {
        let length =
            usize::try_from(range.end.min(self.size).saturating_sub(range.start)).unwrap_or(usize::MAX);
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length).map_err(|error| from_io(error.into()))?;
        while bytes.len() < length {
            match read_at(&self.file, range.start + bytes.len() as u64, &mut bytes) {
                Ok(0) => break,
                Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(from_io(error)),
                _ => {}
            }
        }
        bytes.truncate(length);
        Ok(bytes.into())
    }
}

impl Source for PackageFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes, Failure> {
        let is_small = range.end.checked_sub(range.start).is_some_and(|length| length <= READ_AHEAD / 8);
        // A thread never waits for another's read.
        let Some(mut ahead) = is_small.then(|| self.ahead.try_lock().ok()).flatten() else {
            return self.fetch(range);
        };
        let last_end = std::mem::replace(&mut ahead.last_end, range.end);
        if range.start < ahead.start || range.end - ahead.start > ahead.bytes.len() as u64 {
            if range.start.checked_sub(last_end).is_none_or(|gap| gap >= 16) {
                drop(ahead);
                return self.fetch(range);
            }
            ahead.bytes = self.fetch(range.start..range.start.saturating_add(READ_AHEAD))?;
            ahead.start = range.start;
        }
        // A copy, so that a small resource does not keep its neighbours in memory.
        Ok(Bytes::copy_from_slice(&ahead.bytes.read(range.start - ahead.start..range.end - ahead.start)?))
    }
}

fn inputs(packages: &[impl AsRef<Path>]) -> Result<Vec<PackageInput>, Problem> {
    packages.iter().map(|path| host_path(path).map(PackageInput::File)).collect()
}

impl Disk {
    /// Packs what an export of `source` would hold as a new file. If it fails, nothing is written.
    ///
    /// To replace a file, or to stream the bytes, run [`package::pack`].
    pub fn pack(
        &mut self,
        source: impl AsRef<Path>,
        output: impl AsRef<Path>,
        settings: Settings,
        options: Options,
    ) -> Result<Packed> {
        self.run(package::pack(
            host_path(source)?,
            OutputTarget::New(host_path(output)?),
            settings,
            options,
            entropy(),
        ))
    }

    /// Saves resources that were imported or made in code as a package, durably and in one step.
    pub fn save_package(&mut self, writer: Writer, output: impl AsRef<Path>) -> Result<()> {
        self.run(writer.save(host_path(output)?, entropy()))
    }

    /// Writes the files of a package and its patches, oldest first, to a new folder.
    pub fn unpack(
        &mut self,
        packages: &[impl AsRef<Path>],
        destination: impl AsRef<Path>,
        options: Options,
    ) -> Result<Stack> {
        self.run(package::unpack(inputs(packages)?, host_path(destination)?, options, entropy()))
    }

    /// Checks every byte of a package and its patches, oldest first, and that they hold all that they need.
    pub fn verify_packages(&mut self, packages: &[impl AsRef<Path>], options: Options) -> CheckReport {
        inputs(packages).map_or_else(
            |problem| Error::from(problem).into(),
            |inputs| self.run(check::verify_packages(inputs, options)),
        )
    }
}
