//! A bump allocator for a process that lives under a millisecond.
//!
//! The C library's allocator maps and unmaps memory, and those system calls would be most
//! of a hook's time. Large blocks, and all once the arena is full, still go to it, so a large
//! input is freed as usual.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::UnsafeCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

/// Only the pages that are touched cost anything.
const ARENA_SIZE: usize = 1 << 20;
const LARGEST_BLOCK: usize = 256 << 10;
const ALIGNMENT: usize = 16;

#[repr(C, align(16))]
pub struct Arena {
    used: AtomicUsize,
    _padding: [u8; ALIGNMENT - size_of::<usize>()],
    bytes: UnsafeCell<[u8; ARENA_SIZE]>,
}

// SAFETY: each range of `bytes` is handed to one owner, by an atomic update of `used`.
unsafe impl Sync for Arena {}

impl Arena {
    #[expect(
        clippy::new_without_default,
        clippy::large_stack_arrays,
        reason = "it only ever initialises a static"
    )]
    pub const fn new() -> Self {
        Self {
            used: AtomicUsize::new(0),
            _padding: [0; _],
            bytes: UnsafeCell::new([0; ARENA_SIZE]),
        }
    }

    fn offset_of(&self, block: *mut u8) -> Option<usize> {
        Some(block.addr().wrapping_sub(self.bytes.get().addr()))
            .filter(|&offset| offset < ARENA_SIZE)
    }

    /// Moves the end of a block, which works only for the newest one.
    fn resize_last(&self, start: usize, old_size: usize, new_size: usize) -> bool {
        new_size <= LARGEST_BLOCK
            && start + new_size <= ARENA_SIZE
            && self
                .used
                .compare_exchange(start + old_size, start + new_size, AcqRel, Acquire)
                .is_ok()
    }
}

// SAFETY: blocks are aligned as asked, lie inside the arena and never overlap while they live;
// all others come from and go back to the system's allocator.
unsafe impl GlobalAlloc for Arena {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let start = |used: usize| (used + layout.align() - 1) & !(layout.align() - 1);
        let end = |used| Some(start(used) + layout.size()).filter(|&end| end <= ARENA_SIZE);
        if layout.size() <= LARGEST_BLOCK
            && layout.align() <= ALIGNMENT
            && let Ok(used) = self.used.fetch_update(AcqRel, Acquire, end)
        {
            return self.bytes.get().cast::<u8>().wrapping_add(start(used));
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.offset_of(block) {
            Some(start) => drop(self.resize_last(start, layout.size(), 0)),
            // SAFETY: a block outside the arena came from the system.
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        let Some(start) = self.offset_of(block) else {
            // SAFETY: a block outside the arena came from the system.
            return unsafe { System.realloc(block, layout, new_size) };
        };
        if self.resize_last(start, layout.size(), new_size) || new_size <= layout.size() {
            return block;
        }
        // SAFETY: the caller promises a valid size; the new block is larger and apart from the old.
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(new_size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size());
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
