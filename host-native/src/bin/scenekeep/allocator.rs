//! The program's allocator.
//!
//! The C library's allocator grows each thread's heap a page at a time, and holds up the other threads while it does, so
//! this is mimalloc. That maps a block of any size without reserving memory for it, and the kernel kills the process
//! once the block is used. The core asks for a block to learn whether work past a default limit would fit, so one that
//! is larger than the machine's memory is refused here.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::ptr::null_mut;

use mimalloc::MiMalloc;

/// Smaller blocks are not worth a system call.
const LARGE_BLOCK: usize = 1 << 30;

pub struct Allocator;

#[cfg(target_os = "linux")]
fn total_memory() -> u64 {
    let system = rustix::system::sysinfo();
    #[allow(clippy::unnecessary_cast, reason = "it is narrower on 32-bit systems")]
    let units = system.totalram as u64 + system.totalswap as u64;
    units.saturating_mul(system.mem_unit.into())
}

/// Windows refuses what it can't commit, and macOS grows its swap.
#[cfg(not(target_os = "linux"))]
fn total_memory() -> u64 {
    u64::MAX
}

fn fits(size: usize) -> bool {
    size < LARGE_BLOCK || size as u64 <= total_memory()
}

// SAFETY: every block comes from mimalloc and goes back to it, and null is how an allocator refuses.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps this method's contract, which is mimalloc's too.
        if fits(layout.size()) { unsafe { MiMalloc.alloc(layout) } } else { null_mut() }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        if fits(layout.size()) { unsafe { MiMalloc.alloc_zeroed(layout) } } else { null_mut() }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`.
        unsafe { MiMalloc.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `alloc`.
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}
