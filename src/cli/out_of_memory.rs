//! Running out of memory as an ordinary failure: an error message and exit code 1.
//!
//! Rust's own answer is to abort, which gives scripts an exit code that they do not know and can
//! leave a core file of gigabytes. On stable Rust only an allocator can step in before that, and
//! there is no safe way to write one.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

/// The system's allocator, except that the process ends where that would return null.
pub(crate) struct OrExit;

// SAFETY: every call goes to `System` with its arguments unchanged, and nothing here unwinds.
unsafe impl GlobalAlloc for OrExit {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { System.realloc(memory, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

#[inline]
fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { exit() } else { memory }
}

/// Allocates nothing. The lock is kept, so that other threads cannot repeat the message.
#[cold]
fn exit() -> ! {
    let mut stderr = std::io::stderr().lock();
    let _ = stderr.write_all(b"error: out of memory\n");
    std::process::exit(1)
}
