//! The time that each frame counts for.

/// Gives each frame the time since the one before, and the first frame the usual time.
#[derive(Debug, Clone)]
pub struct Clock {
    pub usual_period_s: f64,
    pub latest_s: Option<f64>,
}

impl Clock {
    pub fn new(fps: f64) -> Self {
        Self { usual_period_s: fps.recip(), latest_s: None }
    }

    pub fn tick(&mut self, time_s: f64) -> f64 {
        self.latest_s.replace(time_s).map_or(self.usual_period_s, |before_s| time_s - before_s)
    }
}
