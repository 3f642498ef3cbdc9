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

/// Lets the process have one heap for each of its `threads`, where glibc allows eight for each core.
/// Each decoder's thread would get its own, whose free end [`release_freed`] does not return.
#[cfg(feature = "cli")]
pub fn limit_heaps(threads: usize) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::c_int;
        const M_ARENA_MAX: c_int = -8;
        // SAFETY: this is glibc's declaration, and it checks both arguments.
        unsafe extern "C" {
            safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        }
        mallopt(M_ARENA_MAX, threads.clamp(2, 1024) as c_int);
    }
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    let _ = threads;
}
