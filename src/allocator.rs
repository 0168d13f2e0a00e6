//! The two adjustments to the system's allocator, and all of the project's `unsafe` code.

/// Has large blocks go back to the system when they are freed. By default glibc soon takes blocks of
/// up to 32 MB from heaps that it rarely shrinks, and a server that evicts documents then holds twice
/// its cache's budget.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "there is no safe way to set these from within the process")]
pub fn release_large_blocks() {
    // SAFETY: `mallopt` takes two integers and touches no memory of ours, and no other thread exists yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 512 << 10);
        // Setting the first ends the adjustment of this one, and at its default the heap would shrink on every call.
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn release_large_blocks() {}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "there is no safe way to be an allocator")]
mod huge_pages {
    use std::alloc::{GlobalAlloc, Layout, System};

    /// A block may hold up to one huge page, of 2 MB, more than it uses.
    const LEAST_BYTES: usize = 8 << 20;

    /// The system's allocator, with huge pages for large blocks. Many systems give those only to who
    /// asks, and a page fault for every 4 KB is a fifth of the time that opening a document takes.
    struct Allocator;

    #[global_allocator]
    static ALLOCATOR: Allocator = Allocator;

    // SAFETY: Each method gives its arguments to `System` and returns its answer, so the caller's
    // promises are those that `System` needs, and its promises are ours.
    unsafe impl GlobalAlloc for Allocator {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            advised(unsafe { System.alloc(layout) }, layout.size())
        }

        unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
            advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
        }

        unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
            advised(unsafe { System.realloc(block, layout, size) }, size)
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            unsafe { System.dealloc(block, layout) }
        }
    }

    #[inline]
    fn advised(block: *mut u8, size: usize) -> *mut u8 {
        if size >= LEAST_BYTES && !block.is_null() {
            ask_for_huge_pages(block);
        }
        block
    }

    /// For the block's whole mapping, since one that is split can no longer grow without being copied.
    #[cold]
    fn ask_for_huge_pages(block: *mut u8) {
        // SAFETY: `System` is `malloc` here, and the block is a live one of its own. The advice changes
        // neither the content of any memory nor the access to it, and does no harm if it is refused.
        unsafe {
            let page_bytes = usize::try_from(libc::sysconf(libc::_SC_PAGESIZE)).unwrap_or(1);
            let header_bytes = block.addr() % page_bytes;
            let bytes = header_bytes + libc::malloc_usable_size(block.cast());
            libc::madvise(block.wrapping_sub(header_bytes).cast(), bytes, libc::MADV_HUGEPAGE);
        }
    }
}
