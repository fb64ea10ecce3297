//! Memory that has been freed.

/// glibc keeps freed memory for the process, unless it lies at the very end of the heap.
pub fn give_back() {
    #[cfg(target_env = "gnu")]
    // SAFETY: It takes the allocator's own locks, and touches only memory that is free.
    unsafe {
        nix::libc::malloc_trim(0);
    }
}
