//! Steers the allocator, so that the process neither grows with the number of fits nor pays for the
//! same pages again and again.

/// Hands freed memory back to the system. glibc keeps a heap for each thread, and what one fit left
/// free in those is of no use to the next, whose work falls on other threads.
pub fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is glibc's declaration, and any thread may call it at any time.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

/// Lets each thread keep about `bytes` of freed memory, for work that frees and claims that much in
/// every frame. glibc keeps twice the largest block that it has unmapped: see mallopt(3).
pub fn keep_freed(bytes: usize) {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(bytes / 2)));
}
