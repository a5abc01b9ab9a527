//! Ends the program with a message, not a crash, when the system refuses it memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicI32, Ordering};

static EXIT_STATUS: AtomicI32 = AtomicI32::new(1);

#[global_allocator]
static ALLOCATOR: Watched = Watched;

struct Watched;

// SAFETY: each call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

fn granted<T>(block: *mut T) -> *mut T {
    if block.is_null() {
        let _ = std::io::stderr().write_all(
            b"harsh-critic: error: out of memory, so nothing was judged; allow more memory, \
              commit in parts, or add what is not your own to `ignore` in the config\n",
        );
        std::process::exit(EXIT_STATUS.load(Ordering::Relaxed));
    }
    block
}

/// Has the parsers, which are written in C, end in the same way. Call it before any of them runs.
pub fn watch(exit_status: i32) {
    EXIT_STATUS.store(exit_status, Ordering::Relaxed);
    #[cfg(unix)]
    {
        use std::ffi::c_void;

        // A request for nothing may be answered with null.
        unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
            granted(unsafe { libc::malloc(size.max(1)) })
        }
        unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
            granted(unsafe { libc::calloc(count.max(1), size.max(1)) })
        }
        unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
            granted(unsafe { libc::realloc(block, size.max(1)) })
        }
        // SAFETY: no other thread runs yet, and these are the C library's own functions.
        unsafe {
            tree_sitter::set_allocator(Some(tree_sitter::Allocator {
                malloc,
                calloc,
                realloc,
                free: libc::free,
            }))
        };
    }
}
