//! Files in memory, and conversion from one set of them to another.

use std::ffi::{c_char, c_void};
use std::ptr::null;

use scenekeep::scene::{self, Files, Format, Settings};
use scenekeep::{Bytes, Error, ProjectPath, entropy};

use crate::SkStatus;
use crate::boundary::{
    self, attempt, free, into_raw, invalid, item, object, object_mut, or, path, result, slice,
};
use crate::problems::SkProblems;
use crate::text::{SkBytes, Strings};

/// One file of an `SkFiles`.
#[repr(C)]
pub struct SkFile {
    /// Its path from the root.
    pub path: *const c_char,
    /// Its content. In a save, `data` is NULL for a file that is deleted.
    pub content: SkBytes,
}

/// Files in memory, in the order added. No other thread may use it while one adds to it.
#[derive(Default)]
pub struct SkFiles {
    all: Vec<(ProjectPath, Option<Bytes>)>,
    views: Vec<SkFile>,
    strings: Strings,
}

impl SkFiles {
    pub(crate) fn push(&mut self, path: ProjectPath, content: Option<Bytes>) {
        self.views.push(SkFile {
            path: self.strings.keep(path.as_str()),
            content: SkBytes::of(content.as_deref()),
        });
        self.all.push((path, content));
    }

    /// Of two at one path, the later counts.
    pub(crate) fn to_map(&self) -> Files {
        self.all.iter().filter_map(|(path, content)| Some((path.clone(), content.clone()?))).collect()
    }
}

/// An empty set.
#[unsafe(no_mangle)]
pub extern "C" fn sk_files_new() -> *mut SkFiles {
    into_raw(SkFiles::default())
}

/// Adds a copy of `data`. `path` is from the root, with `/` between folders. It wins over an earlier one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_files_add(
    files: *mut SkFiles,
    path: *const c_char,
    data: *const c_void,
    size: usize,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (path, bytes) = (boundary::path(path, "path")?, slice(data.cast(), size, "data")?);
        if path.is_root() {
            return Err(invalid("`path` is empty".into()));
        }
        object_mut(files)?.push(path, Some(Bytes::copy_from_slice(bytes)));
        Ok(Vec::new())
    })
}

/// How many files there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_files_count(files: *const SkFiles) -> usize {
    or(0, || Ok(object(files)?.all.len()))
}

/// A file, or NULL past the end. It lasts until the set is freed or added to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_files_get(files: *const SkFiles, index: usize) -> *const SkFile {
    or(null(), || Ok(item(&object(files)?.views, index)))
}

/// Frees a set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_files_free(files: *mut SkFiles) {
    free(files);
}

/// Leaves out of glTF the record from which a world is read back.
pub const SK_CONVERT_NO_RECORD: u64 = 1;
/// Only warns of a model that is missing or damaged.
pub const SK_CONVERT_KEEP_GOING: u64 = 2;

/// Converts `source`, a world, prefab or model among `files`, with no disk. The suffix of `destination` gives the
/// format: .glb, .gltf, .obj or .world. `converted` gets that file first, and then its sidecars.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_convert(
    files: *const SkFiles,
    source: *const c_char,
    destination: *const c_char,
    flags: u64,
    converted: *mut *mut SkFiles,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (out, has) =
            (result(converted)?, boundary::flags(flags, SK_CONVERT_NO_RECORD | SK_CONVERT_KEEP_GOING)?);
        let (source, destination) = (path(source, "source")?, path(destination, "destination")?);
        let format = Format::of_file_name(destination.name());
        let format =
            format.ok_or_else(|| invalid(format!("`{destination}` does not say which format to write")))?;
        let settings =
            Settings::new(format).record(!has(SK_CONVERT_NO_RECORD)).keep_going(has(SK_CONVERT_KEEP_GOING));
        let made =
            scene::convert_bytes(&object(files)?.to_map(), &source, &destination, settings, entropy())?;
        let (warnings, mut files) = (Error::unless_clean(made.problems)?, SkFiles::default());
        for file in made.files {
            let name = destination.folder().join(&file.name);
            files.push(
                name.map_err(|why| invalid(format!("`{}` is refused: {why}", file.name)))?,
                Some(file.to_bytes()),
            );
        }
        *out = into_raw(files);
        Ok(warnings)
    })
}
