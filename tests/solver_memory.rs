//! `Solver::working_bytes` against the bytes that a solve allocates. It has a process of its own,
//! since it counts all that the process holds.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use backplate::{Matrix, Silent, SolveOptions, Solver, solve};

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn the_estimate_covers_each_solver_and_is_not_far_above() {
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global().unwrap();
    let (rows, columns) = (150_000, 24);
    let noisy = |index: usize| {
        (index % rows % 150) as u8 + (crc32fast::hash(&index.to_le_bytes()) % 9) as u8
    };
    // A still clip lacks the rank, which takes the start another way.
    let clips: [Vec<u8>; 2] = [(0..rows * columns).map(noisy).collect(), vec![90; rows * columns]];
    for (&solver, rank) in Solver::ALL.iter().flat_map(|solver| [(solver, 1), (solver, 4)]) {
        let mut options = SolveOptions::new(rank);
        (options.solver, options.noise, options.iterations) = (solver, Some(2.0), Some(12));
        let before = HELD.load(Relaxed);
        PEAK.store(before, Relaxed);
        for clip in &clips {
            solve(Matrix::new(clip, rows, columns).unwrap(), &options, &Silent).unwrap();
        }
        let used = (PEAK.load(Relaxed) - before) as u64;
        let estimate = solver.working_bytes(rows, columns, rank);
        assert!(
            (used..2 * used).contains(&estimate),
            "{solver}, rank {rank}: {used} of {estimate}"
        );
    }
}
