//! Scenekeep for C. It holds no rule: each function checks its arguments and calls the Rust library.
//!
//! Every function has the one safety contract at the top of the header: a pointer is null, or else points to what its
//! type says and has not been freed. Null, an object of another type and text that is not UTF-8 are caught.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "see the contract above")]

mod boundary;
mod client;
mod files;
mod handle;
mod loader;
mod nodes;
mod package;
mod problems;
mod resources;
mod scene;
mod session;
mod text;
mod value;

use std::ffi::c_char;

/// What a call came to. Later releases may add failures, so compare with `SK_OK`.
pub type SkStatus = i32;
/// It is done, perhaps with warnings.
pub const SK_OK: SkStatus = 0;
/// It was refused or has failed, and `problems` says why.
pub const SK_FAILED: SkStatus = 1;
/// An argument is wrong, and `problems` says which. Nothing was done.
pub const SK_INVALID: SkStatus = 2;
/// A bug in the library stopped the call, and `problems` has its message.
pub const SK_PANIC: SkStatus = 3;

/// What this header offers. It goes up when something is added, and nothing is ever taken away.
pub const SK_ABI_LEVEL: u32 = 1;

/// The library's own `SK_ABI_LEVEL`. A program needs one that is at least its header's.
#[unsafe(no_mangle)]
pub extern "C" fn sk_abi_level() -> u32 {
    SK_ABI_LEVEL
}

/// The release, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn sk_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Panics, so that a test can see what becomes of that. It is not in the header or in a release build.
#[cfg(debug_assertions)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_debug_panic(problems: *mut *mut problems::SkProblems) -> SkStatus {
    boundary::attempt(problems, || panic!("as asked"))
}
