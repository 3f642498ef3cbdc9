//! Work on the thread pool whose results come back in order, with no barrier between the items.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};

/// Runs `work` on up to `window` items at once. `items` and `take` run on this thread meanwhile.
pub fn map_in_order<I: Send, T: Send, E>(
    items: impl Iterator<Item = Result<I, E>>,
    window: usize,
    work: impl Fn(I) -> T + Sync,
    mut take: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    rayon::in_place_scope_fifo(|scope| {
        let (mut items, mut pending, work) = (items.fuse(), VecDeque::new(), &work);
        loop {
            for item in items.by_ref().take(window - pending.len()) {
                let (item, (sender, result)) = (item?, sync_channel(1));
                scope.spawn_fifo(move |_| _ = sender.send(work(item)));
                pending.push_back(result);
            }
            // A result is lacking only if the work panicked, which the scope passes on.
            let Some(result) = pending.pop_front().and_then(wait_for) else { return Ok(()) };
            take(result)?;
        }
    })
}

/// A thread of the pool works while it waits, as it may be the only one.
fn wait_for<T>(result: Receiver<T>) -> Option<T> {
    loop {
        match result.try_recv() {
            Err(TryRecvError::Empty) if rayon::yield_now() == Some(rayon::Yield::Executed) => {}
            Err(TryRecvError::Empty) => return result.recv().ok(),
            done => return done.ok(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn results_come_in_order_and_few_at_a_time_on_any_pool_until_an_error() {
        let run = || {
            let (begun, mut squares) = (Cell::new(0), Vec::new());
            let items = (0..100).inspect(|it| begun.set(it + 1)).map(Ok);
            let outcome = map_in_order(
                items,
                4,
                |it: usize| it * it,
                |square| {
                    assert_eq!(begun.get(), squares.len() + 4);
                    squares.push(square);
                    if square < 2500 { Ok(()) } else { Err("full") }
                },
            );
            assert_eq!(outcome, Err("full"));
            assert_eq!(squares, Vec::from_iter((0..=50).map(|it| it * it)));
        };
        run();
        for threads in [1, 3] {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run);
        }
    }
}
