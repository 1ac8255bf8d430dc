//! Crossing from C: checking arguments, handing objects over, and stopping panics.

use std::any::{TypeId, type_name};
use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use scenekeep::{Code, Error, Problem, ProjectPath};
use scenekeep_core::problem::has_errors;

use crate::problems::SkProblems;
use crate::{SK_FAILED, SK_INVALID, SK_OK, SK_PANIC, SkStatus};

pub(crate) struct Failure(SkStatus, pub Vec<Problem>);

/// Warnings, or why there is no result.
pub(crate) type Outcome<T = Vec<Problem>> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(SK_FAILED, error.into_problems())
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Error::from(problem).into()
    }
}

pub(crate) fn invalid(message: String) -> Failure {
    Failure(
        SK_INVALID,
        vec![Problem::error(Code::Malformed, message, "See the function's comment in scenekeep.h.")],
    )
}

/// The body of a function that returns a status.
pub(crate) unsafe fn attempt(out: *mut *mut SkProblems, body: impl FnOnce() -> Outcome) -> SkStatus {
    let (status, problems) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(problems)) => (if has_errors(&problems) { SK_FAILED } else { SK_OK }, problems),
        Ok(Err(Failure(status, problems))) => (status, problems),
        Err(panic) => {
            let words =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let message = format!("the library panicked: {}", words.unwrap_or("it gave no reason"));
            (SK_PANIC, vec![Problem::error(Code::Internal, message, "This is a bug in Scenekeep.")])
        }
    };
    if !out.is_null() {
        out.write(or(null_mut(), || {
            Ok(if problems.is_empty() { null_mut() } else { into_raw(SkProblems::new(problems)) })
        }));
    }
    status
}

/// The body of a function that has no way to say why it failed.
pub(crate) fn or<T>(otherwise: T, body: impl FnOnce() -> Outcome<T>) -> T {
    catch_unwind(AssertUnwindSafe(body)).ok().and_then(Result::ok).unwrap_or(otherwise)
}

/// Every object that C holds begins with its type, so that one of another type is an error and not a crash.
#[repr(C)]
struct Tagged<T> {
    tag: TypeId,
    value: T,
}

pub(crate) fn into_raw<T: 'static>(value: T) -> *mut T {
    Box::into_raw(Box::new(Tagged { tag: TypeId::of::<T>(), value })).cast()
}

unsafe fn tagged<T: 'static>(object: *const T) -> Outcome<*mut Tagged<T>> {
    let name = type_name::<T>().rsplit("::").next().unwrap_or_default();
    match object.cast::<TypeId>() {
        tag if tag.is_null() => Err(invalid(format!("the {name} is NULL"))),
        tag if tag.read_unaligned() != TypeId::of::<T>() => Err(invalid(format!("the object is no {name}"))),
        _ => Ok(object.cast_mut().cast()),
    }
}

pub(crate) unsafe fn object<'a, T: 'static>(object: *const T) -> Outcome<&'a T> {
    Ok(&(*tagged(object)?).value)
}

pub(crate) unsafe fn object_mut<'a, T: 'static>(object: *mut T) -> Outcome<&'a mut T> {
    Ok(&mut (*tagged(object)?).value)
}

pub(crate) unsafe fn take<T: 'static>(object: *mut T) -> Outcome<T> {
    Ok(Box::from_raw(tagged(object)?).value)
}

pub(crate) unsafe fn free<T: 'static>(object: *mut T) {
    or((), || take(object).map(drop));
}

/// Lends `value` to a callback.
pub(crate) fn lend<T: 'static>(value: T, callback: impl FnOnce(*mut T)) -> T {
    let mut tagged = Tagged { tag: TypeId::of::<T>(), value };
    callback((&raw mut tagged).cast());
    tagged.value
}

/// Where a result goes. It is cleared first, so that it is NULL after any failure.
pub(crate) unsafe fn result<'a, T>(out: *mut *mut T) -> Outcome<&'a mut *mut T> {
    if out.is_null() {
        return Err(invalid("the place for the result is NULL".into()));
    }
    out.write(null_mut());
    Ok(&mut *out)
}

pub(crate) unsafe fn optional<'a>(text: *const c_char, name: &str) -> Outcome<Option<&'a str>> {
    let read = || CStr::from_ptr(text).to_str().map_err(|_| invalid(format!("`{name}` is not UTF-8")));
    (!text.is_null()).then(read).transpose()
}

pub(crate) unsafe fn text<'a>(text: *const c_char, name: &str) -> Outcome<&'a str> {
    optional(text, name)?.ok_or_else(|| invalid(format!("`{name}` is NULL")))
}

pub(crate) unsafe fn path(path: *const c_char, name: &str) -> Outcome<ProjectPath> {
    ProjectPath::new(text(path, name)?).map_err(|why| invalid(format!("`{name}` is refused: {why}")))
}

pub(crate) unsafe fn slice<'a, T>(items: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    match count.checked_mul(size_of::<T>()).map(isize::try_from) {
        Some(Ok(0)) => Ok(&[]),
        Some(Ok(_)) if !items.is_null() => Ok(std::slice::from_raw_parts(items, count)),
        _ => Err(invalid(format!("`{name}` is NULL, or too long to be real"))),
    }
}

/// Reads a struct that begins with its `size`, and whose every field may be zero. An older program's is shorter, and
/// the rest is then zero. A newer one's is longer, and may only leave the rest at zero.
pub(crate) unsafe fn sized<T>(given: *const T) -> Outcome<T> {
    const LARGEST: usize = 4096;
    let mut own = MaybeUninit::<T>::zeroed();
    if !given.is_null() {
        let (size, bytes) = (given.cast::<usize>().read_unaligned(), given.cast::<u8>());
        if !(size_of::<usize>()..=LARGEST).contains(&size) || !size.is_multiple_of(align_of::<T>()) {
            return Err(invalid(format!("`size` is {size}, and must be the struct's sizeof")));
        }
        if (size_of::<T>()..size).any(|at| bytes.add(at).read() != 0) {
            return Err(invalid(
                "the struct sets a field that this release of the library does not have".into(),
            ));
        }
        bytes.copy_to_nonoverlapping(own.as_mut_ptr().cast(), size.min(size_of::<T>()));
    }
    Ok(own.assume_init())
}

/// Refuses flags that this release does not have.
pub(crate) fn flags(flags: u64, known: u64) -> Outcome<impl Fn(u64) -> bool> {
    match flags & !known {
        0 => Ok(move |flag: u64| flags & flag != 0),
        unknown => Err(invalid(format!("`flags` has the unknown bits {unknown:#x}"))),
    }
}

/// The program's pointer, which is only ever handed back. The header says on which threads.
#[derive(Clone, Copy)]
pub(crate) struct User(usize);

impl User {
    pub fn new(pointer: *mut c_void) -> Self {
        Self(pointer.expose_provenance())
    }

    pub fn get(self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

/// An item, for C to borrow. There is none past the end.
pub(crate) fn item<T>(items: &[T], index: usize) -> *const T {
    items.get(index).map_or(std::ptr::null(), std::ptr::from_ref)
}
