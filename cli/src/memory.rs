//! The allocator. Where memory runs out, the program ends with a message instead of aborting.

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mimalloc::MiMalloc;

/// Smaller blocks are not counted, which keeps the usual allocation free of shared state.
const LARGE: usize = 64 << 10;
const MOST: usize = 16 << 30;

static IN_LARGE_BLOCKS: AtomicUsize = AtomicUsize::new(0);

pub struct Bounded;

#[cold]
fn give_up(reason: &str) -> ! {
    unsafe extern "C" {
        safe fn _exit(status: i32) -> !;
    }
    // Nothing here may allocate, and exit handlers might.
    let _ = writeln!(std::io::stderr(), "CMake Error: {reason}");
    _exit(1)
}

#[inline]
fn take(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    if size >= LARGE && IN_LARGE_BLOCKS.fetch_add(size, Relaxed).saturating_add(size) > MOST {
        give_up("rmake would need more than its limit of 16 GiB of memory.");
    }
    let block = allocate();
    if block.is_null() {
        give_up("rmake has run out of memory.");
    }
    block
}

#[inline]
fn give_back(size: usize) {
    if size >= LARGE {
        IN_LARGE_BLOCKS.fetch_sub(size, Relaxed);
    }
}

// SAFETY: each request goes to mimalloc unchanged, and so does its answer.
unsafe impl GlobalAlloc for Bounded {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        take(layout.size(), || unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        take(layout.size(), || unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        give_back(layout.size());
        take(size, || unsafe { MiMalloc.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        give_back(layout.size());
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}
