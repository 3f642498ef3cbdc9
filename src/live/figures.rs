//! How fast a live run goes, in memory that does not grow with it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Bins for each doubling of the delay, so a quantile is right to about 2%.
const BINS_PER_OCTAVE: f64 = 16.0;
/// Seconds. Shorter delays share the first bin.
const SHORTEST_S: f64 = 1e-6;
/// The present rate and delay are means over this time.
const RECENT: Duration = Duration::from_secs(1);

/// The time from each frame to its mask.
#[derive(Debug, Clone, Default)]
pub struct Delays {
    counts: Vec<u64>,
    /// When each recent mask was ready, and its delay in seconds.
    recent: VecDeque<(Instant, f64)>,
}

impl Delays {
    pub fn push(&mut self, delay: Duration) {
        let (now, delay_s) = (Instant::now(), delay.as_secs_f64());
        let bin = ((delay_s / SHORTEST_S).log2() * BINS_PER_OCTAVE) as usize;
        self.counts.resize(self.counts.len().max(bin + 1), 0);
        self.counts[bin] += 1;
        self.recent.push_back((now, delay_s));
        while self.recent.get(1).is_some_and(|(then, _)| now - *then > RECENT) {
            self.recent.pop_front();
        }
    }

    /// The delay that `share` of all frames stayed within.
    pub fn quantile_s(&self, share: f64) -> f64 {
        let mut wanted = (share * self.counts.iter().sum::<u64>() as f64).ceil() as i64;
        let bin = self.counts.iter().position(|&count| {
            wanted -= count as i64;
            wanted <= 0 && count > 0
        });
        bin.map_or(0.0, |bin| SHORTEST_S * ((bin as f64 + 0.5) / BINS_PER_OCTAVE).exp2())
    }

    /// Masks a second, lately. It falls while none come.
    pub fn recent_fps(&self) -> f64 {
        match self.recent.front() {
            Some((first, _)) if self.recent.len() > 1 => {
                (self.recent.len() - 1) as f64 / first.elapsed().as_secs_f64()
            }
            _ => 0.0,
        }
    }

    pub fn recent_s(&self) -> f64 {
        self.recent.iter().map(|(_, delay_s)| delay_s).sum::<f64>()
            / self.recent.len().max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_right_to_three_percent() {
        let mut delays = Delays::default();
        (1..=1000).for_each(|step| delays.push(Duration::from_micros(100 * step)));
        for (share, exact_s) in [(0.0, 0.0001), (0.5, 0.05), (0.99, 0.099), (1.0, 0.1)] {
            assert!((delays.quantile_s(share) / exact_s - 1.0).abs() < 0.03, "{share}");
        }
    }
}
