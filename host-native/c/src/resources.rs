//! A game's resources: mounts and events.

use std::ffi::{c_char, c_void};
use std::ptr::null;
use std::sync::mpsc::Receiver;
use std::sync::{Mutex, PoisonError};

use scenekeep::Error;
use scenekeep::resources::{Event, EventKind, MountId, Resources, Settings};

use crate::SkStatus;
use crate::boundary::{Outcome, User, attempt, flags, free, into_raw, lend, object, or, result, sized, text};
use crate::problems::SkProblems;
use crate::text::c_string;

/// What happened to a resource. Later releases may add kinds.
pub type SkEventKind = i32;
/// It has its first value. Its dependencies may still be loading.
pub const SK_EVENT_LOADED: SkEventKind = 1;
/// It has a new value.
pub const SK_EVENT_MODIFIED: SkEventKind = 2;
/// It is gone. This comes once for each resource, and last.
pub const SK_EVENT_DESTROYED: SkEventKind = 3;
/// A load or a reload failed. Any earlier value stays.
pub const SK_EVENT_FAILED: SkEventKind = 4;

/// One thing that happened.
#[repr(C)]
pub struct SkEvent {
    /// What it was.
    pub kind: SkEventKind,
    /// The resource, as `sk_handle_key` returns it.
    pub key: u64,
    /// Its name.
    pub name: *const c_char,
    /// Why it failed, or NULL.
    pub problems: *const SkProblems,
}

/// Gets an event, on the thread that calls `sk_resources_dispatch`. `event` lasts until it returns.
pub type SkEventCallback = Option<unsafe extern "C" fn(user: *mut c_void, event: *const SkEvent)>;

/// Does not watch mounted folders.
pub const SK_RESOURCES_NO_HOT_RELOAD: u64 = 1;

/// What can be chosen about resources.
#[repr(C)]
pub struct SkResourcesOptions {
    /// `sizeof(SkResourcesOptions)`.
    pub size: usize,
    /// `SK_RESOURCES_` flags.
    pub flags: u64,
    /// How many threads may load at once. By default it is one for each core, and at least four.
    pub threads: usize,
    /// With it, events are kept until `sk_resources_dispatch`.
    pub on_event: SkEventCallback,
    /// Passed to `on_event`.
    pub user: *mut c_void,
}

/// Mounts, loaders and all that is loaded.
pub struct SkResources {
    pub(crate) resources: Resources,
    events: Option<Mutex<Receiver<Event>>>,
    on_event: SkEventCallback,
    user: User,
}

/// Starts with no mounts and the built-in loaders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_resources_new(
    options: *const SkResourcesOptions,
    resources: *mut *mut SkResources,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (out, given) = (result(resources)?, sized(options)?);
        let is_watched = !flags(given.flags, SK_RESOURCES_NO_HOT_RELOAD)?(SK_RESOURCES_NO_HOT_RELOAD);
        let settings = Settings::default().hot_reload(is_watched);
        let resources = Resources::with_settings(if given.threads == 0 {
            settings
        } else {
            settings.threads(given.threads)
        });
        let events = given.on_event.map(|_| Mutex::new(resources.events()));
        *out = into_raw(SkResources {
            resources,
            events,
            on_event: given.on_event,
            user: User::new(given.user),
        });
        Ok(Vec::new())
    })
}

unsafe fn mounted(out: *mut u64, mount: impl FnOnce() -> Outcome<MountId>) -> Outcome {
    let mount = mount();
    if !out.is_null() {
        out.write(mount.as_ref().map_or(0, |mount| mount.0));
    }
    mount.map(|_| Vec::new())
}

/// Puts a package or a patch under a virtual prefix, such as "/". A later mount wins. `mount` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_resources_mount_package(
    resources: *const SkResources,
    prefix: *const c_char,
    file: *const c_char,
    mount: *mut u64,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    let work =
        || Ok(object(resources)?.resources.mount_package(text(prefix, "prefix")?, text(file, "file")?)?);
    attempt(problems, || mounted(mount, work))
}

/// The same for a folder of loose files, which are reloaded when they change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_resources_mount_folder(
    resources: *const SkResources,
    prefix: *const c_char,
    folder: *const c_char,
    mount: *mut u64,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    let work =
        || Ok(object(resources)?.resources.mount_folder(text(prefix, "prefix")?, text(folder, "folder")?)?);
    attempt(problems, || mounted(mount, work))
}

/// Takes a mount away. What was loaded from it is reloaded if another mount has it, and otherwise keeps its value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_resources_unmount(
    resources: *const SkResources,
    mount: u64,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || Ok(object(resources)?.resources.unmount(MountId(mount)).map(|()| Vec::new())?))
}

/// Reloads what has changed at or below a virtual path in the mounted folders, as the watcher would.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_resources_refresh(resources: *const SkResources, path: *const c_char) {
    or((), || {
        text(path, "path").and_then(|path| object(resources).map(|owner| owner.resources.refresh(path)))
    });
}

/// Whether there is a resource of this name. It loads nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_resources_exists(resources: *const SkResources, name: *const c_char) -> bool {
    or(false, || Ok(object(resources)?.resources.exists(text(name, "name")?)))
}

/// Calls `on_event` for each event since the last call, in order, and says how many. Call it once a frame. The callback
/// may call anything but `sk_resources_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_resources_dispatch(resources: *const SkResources) -> usize {
    or(0, || {
        let resources = object(resources)?;
        let Some((events, on_event)) = resources.events.as_ref().zip(resources.on_event) else {
            return Ok(0);
        };
        let events: Vec<_> = events.lock().unwrap_or_else(PoisonError::into_inner).try_iter().collect();
        for Event { kind, key, name, error, .. } in &events {
            let kind = match kind {
                EventKind::Loaded => SK_EVENT_LOADED,
                EventKind::Modified => SK_EVENT_MODIFIED,
                EventKind::Destroyed => SK_EVENT_DESTROYED,
                EventKind::Failed => SK_EVENT_FAILED,
                _ => 0,
            };
            let name = c_string(&name.to_string());
            lend(SkProblems::new(error.clone().map(Error::into_problems).unwrap_or_default()), |list| {
                let problems = if error.is_some() { list.cast_const() } else { null() };
                on_event(resources.user.get(), &SkEvent { kind, key: key.0, name: name.as_ptr(), problems });
            });
        }
        Ok(events.len())
    })
}

/// Destroys every resource that no handle reaches, whatever its internal references, and says how many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_resources_unload_unused(resources: *const SkResources) -> usize {
    or(0, || Ok(object(resources)?.resources.unload_all_unused()))
}

/// Ends watching, and frees what no handle reaches. Handles and values go on working.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_resources_free(resources: *mut SkResources) {
    free(resources);
}
