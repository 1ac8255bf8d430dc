//! Loaders that are written in C.

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use scenekeep::resources::{Loader, LoaderInput};
use scenekeep::{Code, Error, Problem, Result};
use scenekeep_core::resources::AnyValue;

use crate::SkStatus;
use crate::boundary::{User, attempt, flags, into_raw, invalid, lend, object, result, sized, slice, text};
use crate::problems::SkProblems;
use crate::resources::SkResources;
use crate::text::{SkBuffer, SkBytes, c_string};

/// What a loader is given. It lasts until the loader returns.
#[repr(C)]
pub struct SkInput {
    /// The resource's name.
    pub name: *const c_char,
    /// The file's content.
    pub content: SkBytes,
    /// The library's own.
    pub reserved: *const c_void,
}

/// Waits for all that a file needs, for `sk_input_sidecar`, and loads it again when one of them changes.
pub const SK_LOADER_SIDECARS: u64 = 1;

/// A loader of your own. Its functions are called on any thread, and several at once.
#[repr(C)]
pub struct SkLoader {
    /// `sizeof(SkLoader)`.
    pub size: usize,
    /// `SK_LOADER_` flags.
    pub flags: u64,
    /// What `sk_resources_load` can ask for it by.
    pub name: *const c_char,
    /// It is the usual loader of files that end in one of these, such as ".wav".
    pub suffixes: *const *const c_char,
    /// How many suffixes there are.
    pub suffix_count: usize,
    /// Makes a value. To fail, return NULL and add an error to `problems`.
    pub load: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            input: *const SkInput,
            problems: *mut SkProblems,
        ) -> *mut c_void,
    >,
    /// Frees a value, once nothing holds it. It may be NULL.
    pub destroy: Option<unsafe extern "C" fn(user: *mut c_void, value: *mut c_void)>,
    /// Is called once, after the last call of the other two. That may be after `sk_resources_free`. It may be NULL.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// Passed to all three.
    pub user: *mut c_void,
}

type Load = unsafe extern "C" fn(*mut c_void, *const SkInput, *mut SkProblems) -> *mut c_void;

struct Callbacks {
    load: Load,
    destroy: Option<unsafe extern "C" fn(*mut c_void, *mut c_void)>,
    release: Option<unsafe extern "C" fn(*mut c_void)>,
    user: User,
}

/// A value that a C loader made.
pub(crate) struct Foreign(pub User, Arc<Callbacks>);

impl Drop for Callbacks {
    fn drop(&mut self) {
        // SAFETY: the program gave the function for this.
        self.release.into_iter().for_each(|release| unsafe { release(self.user.get()) });
    }
}

impl Drop for Foreign {
    fn drop(&mut self) {
        // SAFETY: as above, and each value is dropped once.
        self.1.destroy.into_iter().for_each(|destroy| unsafe { destroy(self.1.user.get(), self.0.get()) });
    }
}

impl Callbacks {
    unsafe fn run(self: &Arc<Self>, input: &LoaderInput) -> Result<AnyValue> {
        let (name, mut value) = (c_string(&input.name().to_string()), null_mut());
        let content = SkBytes::of(Some(input.bytes()));
        let lent = SkInput { name: name.as_ptr(), content, reserved: std::ptr::from_ref(input).cast() };
        let problems =
            lend(SkProblems::default(), |list| value = (self.load)(self.user.get(), &lent, list)).all;
        let value = (!value.is_null()).then(|| Arc::new(Foreign(User::new(value), self.clone())) as AnyValue);
        Error::unless_clean(problems)?;
        let hint = "Have it add an error that says why.";
        value.ok_or_else(|| Problem::error(Code::Malformed, "the loader gave no value", hint).into())
    }
}

/// Adds a loader. It wins over earlier ones, for the loads that start from now on. If it is refused, `release` is not
/// called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_resources_add_loader(
    resources: *const SkResources,
    loader: *const SkLoader,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (resources, given) = (&object(resources)?.resources, sized(loader)?);
        let (name, has) = (text(given.name, "name")?, flags(given.flags, SK_LOADER_SIDECARS)?);
        let suffixes = slice(given.suffixes, given.suffix_count, "suffixes")?
            .iter()
            .map(|suffix| text(*suffix, "suffixes"));
        let suffixes = suffixes.collect::<Result<Vec<_>, _>>()?;
        let load = given.load.ok_or_else(|| invalid("`load` is NULL".into()))?;

        let SkLoader { destroy, release, user, .. } = given;
        let callbacks = Arc::new(Callbacks { load, destroy, release, user: User::new(user) });
        let loader = suffixes
            .into_iter()
            .fold(Loader::untyped(name, move |input| callbacks.run(input)), Loader::suffix);
        resources.add_loader(if has(SK_LOADER_SIDECARS) { loader.with_sidecars() } else { loader });
        Ok(Vec::new())
    })
}

/// The content of a dependency, by the name that the file writes. It needs `SK_LOADER_SIDECARS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_input_sidecar(
    input: *const SkInput,
    name: *const c_char,
    content: *mut *mut SkBuffer,
    problems: *mut *mut SkProblems,
) -> SkStatus {
    attempt(problems, || {
        let (out, input) = (
            result(content)?,
            input.as_ref().and_then(|input| input.reserved.cast::<LoaderInput>().as_ref()),
        );
        let input = input.ok_or_else(|| invalid("`input` is not what a loader was given".into()))?;
        *out = into_raw(SkBuffer(input.sidecar(text(name, "name")?)?));
        Ok(Vec::new())
    })
}
