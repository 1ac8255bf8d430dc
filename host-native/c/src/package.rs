//! Reading packages, and writing one from memory. To pack a project, ask a session.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use scenekeep::package::{Entry, Item, Reader, Writer};
use scenekeep::{Bytes, Limit, Limits, PackageFile};

use crate::SkStatus;
use crate::boundary::{
    self, attempt, free, into_raw, invalid, item, object, optional, or, result, sized, slice, text,
};
use crate::files::SkFiles;
use crate::problems::SkProblems;
use crate::text::{SkBuffer, Strings, c_string};

/// One file of a package.
#[repr(C)]
pub struct SkEntry {
    /// Its path, without the package's prefix.
    pub path: *const c_char,
    /// Its id, or NULL.
    pub id: *const c_char,
    /// A document's format, or such as "model", "texture" or "data".
    pub kind: *const c_char,
    /// The size of its content.
    pub size: u64,
    /// The SHA-256 of its content.
    pub sha256: [u8; 32],
    /// The paths that it needs directly.
    pub dependencies: *const *const c_char,
    /// How many there are.
    pub dependency_count: usize,
}

#[derive(Default)]
struct Listing {
    entries: Vec<SkEntry>,
    strings: Strings,
    lists: Vec<Vec<*const c_char>>,
}

impl Listing {
    fn with(mut self, entry: Entry<'_>) -> Self {
        let needs: Vec<_> = entry.dependencies().map(|path| self.strings.keep(path)).collect();
        self.entries.push(SkEntry {
            path: self.strings.keep(entry.path()),
            id: self.strings.keep_any(entry.id().map(|id| id.to_string())),
            kind: self.strings.keep(entry.kind()),
            size: entry.size(),
            sha256: entry.digest().0,
            dependencies: needs.as_ptr(),
            dependency_count: needs.len(),
        });
        self.lists.push(needs);
        self
    }
}

/// A package with its patches. It never changes.
pub struct SkPackage(Reader, OnceLock<Listing>);

impl SkPackage {
    fn entries(&self) -> &[SkEntry] {
        &self
            .1
            .get_or_init(|| self.0.stack().entries().into_iter().fold(Listing::default(), Listing::with))
            .entries
    }
}

/// What can be chosen about reading a package. Lower its limits for one that you don't trust.
#[repr(C)]
pub struct SkPackageOptions {
    /// `sizeof(SkPackageOptions)`.
    pub size: usize,
    /// The limit `files`.
    pub max_files: u64,
    /// The limit `fileBytes`.
    pub max_file_bytes: u64,
    /// The limit `totalBytes`.
    pub max_total_bytes: u64,
    /// The limit `decodedBytes`, which is the most that one read holds in memory.
    pub max_decoded_bytes: u64,
    /// The limit `documentBytes`, which is the size of an index.
    pub max_document_bytes: u64,
}

impl SkPackageOptions {
    fn limits(&self) -> Limits {
        let given = [
            (Limit::Files, self.max_files),
            (Limit::FileBytes, self.max_file_bytes),
            (Limit::TotalBytes, self.max_total_bytes),
            (Limit::DecodedBytes, self.max_decoded_bytes),
            (Limit::DocumentBytes, self.max_document_bytes),
        ];
        given
            .into_iter()
            .filter(|limit| limit.1 > 0)
            .fold(Limits::default(), |all, (limit, most)| all.with(limit, most))
    }
}

/// Opens a full package and then its patches, oldest first, and reads only their indices. The files stay open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_package_open(
    files: *const *const c_char,
    count: usize,
    options: *const SkPackageOptions,
    package: *mut *mut SkPackage,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (out, files) = (result(package)?, slice(files, count, "files")?);
        let (first, patches) = files.split_first().ok_or_else(|| invalid("`count` is 0".into()))?;
        let mut reader = PackageFile::reader(text(*first, "files")?, sized(options)?.limits())?;
        for patch in patches {
            let name = text(*patch, "files")?;
            reader.add_patch(name, PackageFile::open(name)?)?;
        }
        *out = into_raw(SkPackage(reader, OnceLock::new()));
        Ok(Vec::new())
    })
}

/// Opens a copy of a full package that is in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_package_open_bytes(
    data: *const c_void,
    size: usize,
    options: *const SkPackageOptions,
    package: *mut *mut SkPackage,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (out, bytes) = (result(package)?, Bytes::copy_from_slice(slice(data.cast(), size, "data")?));
        *out = into_raw(SkPackage(Reader::new("package", bytes, sized(options)?.limits())?, OnceLock::new()));
        Ok(Vec::new())
    })
}

/// What identifies the build, as 64 hexadecimal digits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_package_build(package: *const SkPackage) -> *mut c_char {
    or(null_mut(), || Ok(c_string(&object(package)?.0.stack().top().build().to_string()).into_raw()))
}

/// The virtual folder that its paths lie in: "/", or such as "/Game/".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_package_prefix(package: *const SkPackage) -> *mut c_char {
    or(null_mut(), || Ok(c_string(object(package)?.0.stack().prefix()).into_raw()))
}

/// How many entries there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_package_entry_count(package: *const SkPackage) -> usize {
    or(0, || Ok(object(package)?.entries().len()))
}

/// An entry, in the order of their paths, or NULL past the end. It lasts as long as the package.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_package_entry(package: *const SkPackage, index: usize) -> *const SkEntry {
    or(null(), || Ok(item(object(package)?.entries(), index)))
}

/// Reads at most `length` bytes of an entry from `offset`, and checks them. For all of it, give 0 and `UINT64_MAX`.
/// `path` may have the package's prefix.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_package_read(
    package: *const SkPackage,
    path: *const c_char,
    offset: u64,
    length: u64,
    content: *mut *mut SkBuffer,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (out, reader) = (result(content)?, &object(package)?.0);
        *out =
            into_raw(SkBuffer(reader.read_part(text(path, "path")?, offset..offset.saturating_add(length))?));
        Ok(Vec::new())
    })
}

/// Frees a package. Buffers that were read from it stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_package_free(package: *mut SkPackage) {
    free(package);
}

/// Compresses nothing.
pub const SK_PACKAGE_STORE: u64 = 1;

/// Makes a package of `files`, with no disk and no dependencies among them. `prefix` is such as "/Game/", or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_package_write(
    files: *const SkFiles,
    prefix: *const c_char,
    flags: u64,
    package: *mut *mut SkBuffer,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (out, has) = (result(package)?, boundary::flags(flags, SK_PACKAGE_STORE)?);
        let writer = optional(prefix, "prefix")?.into_iter().fold(Writer::new(), Writer::prefix);
        let items = object(files)?.to_map().into_iter().map(|(path, bytes)| Item::new(path, bytes));
        *out =
            into_raw(SkBuffer(items.fold(writer, Writer::with).compress(!has(SK_PACKAGE_STORE)).to_bytes()?));
        Ok(Vec::new())
    })
}
