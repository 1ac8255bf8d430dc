//! Handles to resources.

use std::ffi::c_char;
use std::ptr::null_mut;
use std::time::Duration;

use scenekeep::resources::{Handle, LoadOptions, Status, Untyped};
use scenekeep_core::resources::Key;

use crate::SkStatus;
use crate::boundary::{self, attempt, free, into_raw, object, optional, or, result, text};
use crate::problems::SkProblems;
use crate::resources::SkResources;
use crate::text::owned;

/// Keeps a resource and all that it needs alive. It is valid at once, and stays so through reloads.
pub struct SkHandle(pub(crate) Handle<Untyped>);

fn given(handle: Option<Handle<Untyped>>) -> *mut SkHandle {
    handle.map_or(null_mut(), |handle| into_raw(SkHandle(handle)))
}

/// Loads only the resource itself. A model's sidecars are always loaded.
pub const SK_LOAD_NO_DEPENDENCIES: u64 = 1;
/// Adds no internal reference, so the resource goes with its last handle.
pub const SK_LOAD_NO_KEEP: u64 = 2;

/// Starts to load a resource in the background, by a virtual path, an id or such as "dlc/a.skpack/name". A name that
/// finds nothing still returns a handle, which fails. `loader` is "bytes", "text", "document", "model", "texture" or one
/// of your own, and NULL is the file's usual one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_resources_load(
    resources: *const SkResources,
    name: *const c_char,
    loader: *const c_char,
    flags: u64,
    handle: *mut *mut SkHandle,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (out, has) =
            (result(handle)?, boundary::flags(flags, SK_LOAD_NO_DEPENDENCIES | SK_LOAD_NO_KEEP)?);
        let options =
            LoadOptions::default().dependencies(!has(SK_LOAD_NO_DEPENDENCIES)).keep(!has(SK_LOAD_NO_KEEP));
        let options = optional(loader, "loader")?.into_iter().fold(options, LoadOptions::loader);
        *out = given(Some(object(resources)?.resources.load_untyped(text(name, "name")?, options)));
        Ok(Vec::new())
    })
}

/// A new handle to the resource with this key, or NULL if it is gone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_resources_handle(resources: *const SkResources, key: u64) -> *mut SkHandle {
    or(null_mut(), || Ok(given(object(resources)?.resources.handle(Key(key)))))
}

/// Another handle to the same resource.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_handle_clone(handle: *const SkHandle) -> *mut SkHandle {
    or(null_mut(), || Ok(given(Some(object(handle)?.0.clone()))))
}

/// What events call the resource. A key is never 0, keeps nothing alive, and is never used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_handle_key(handle: *const SkHandle) -> u64 {
    or(0, || Ok(object(handle)?.0.key().0))
}

/// The resource's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_handle_name(handle: *const SkHandle) -> *mut c_char {
    or(null_mut(), || Ok(owned(Some(object(handle)?.0.name().to_string()))))
}

/// How far a load has come.
pub type SkState = i32;
/// There is no value, and nothing is loading. `sk_handle_wait` says why.
pub const SK_STATE_FAILED: SkState = 0;
/// There is no value yet.
pub const SK_STATE_LOADING: SkState = 1;
/// There is a value. It stays so through a reload, even one that fails.
pub const SK_STATE_LOADED: SkState = 2;

/// How far the resource has come, alone or with all that it needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_handle_state(handle: *const SkHandle, with_dependencies: bool) -> SkState {
    or(SK_STATE_FAILED, || {
        let handle = &object(handle)?.0;
        Ok(match if with_dependencies { handle.status_with_dependencies() } else { handle.status() } {
            Status::Loading => SK_STATE_LOADING,
            Status::Loaded => SK_STATE_LOADED,
            Status::Failed(_) => SK_STATE_FAILED,
        })
    })
}

/// The part of the resource and its known dependencies that has loaded or failed, from 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_handle_progress(handle: *const SkHandle) -> f64 {
    or(0.0, || {
        let (done, total) = object(handle)?.0.progress();
        Ok(done as f64 / total.max(1) as f64)
    })
}

/// Blocks until the resource and its dependencies have loaded or failed. It may run loaders on this thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_handle_wait(handle: *const SkHandle, problems: *mut *mut SkProblems) -> SkStatus {
    attempt(problems, || Ok(object(handle)?.0.wait().map(|_| Vec::new())?))
}

/// Blocks for at most that long, and says whether they have all loaded or failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_handle_wait_for(handle: *const SkHandle, milliseconds: u32) -> bool {
    or(false, || Ok(object(handle)?.0.wait_for(Duration::from_millis(milliseconds.into()))))
}

/// A handle to what a name in the resource's file stands for, such as "../models/gate.glb", or NULL. It needs the value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_handle_dependency(
    handle: *const SkHandle,
    written: *const c_char,
) -> *mut SkHandle {
    or(null_mut(), || {
        let handle = &object(handle)?.0;
        let name = handle.resolve(text(written, "written")?);
        Ok(given(handle.dependencies().into_iter().find(|dependency| Some(dependency.name()) == name)))
    })
}

/// Gives up one internal reference. It is false if the resource has none. The handle must still be freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_handle_unkeep(handle: *const SkHandle) -> bool {
    or(false, || Ok(object(handle)?.0.release()))
}

/// Frees a handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_handle_free(handle: *mut SkHandle) {
    free(handle);
}
