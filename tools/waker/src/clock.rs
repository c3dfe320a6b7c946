//! Due times are on the wall clock. Every wait is on the monotonic one, which nobody can set back.

use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};

pub type WallTime = DateTime<Utc>;

#[derive(Clone, Copy, Debug)]
pub struct Now {
    pub wall: WallTime,
    pub steady: Instant,
}

impl Now {
    pub fn read() -> Self {
        Self { wall: Utc::now(), steady: Instant::now() }
    }

    /// When the wall clock will read this, unless it is set meanwhile.
    pub fn instant_of(self, time: WallTime) -> Instant {
        const FAR: Duration = Duration::from_secs(366 * 86_400);
        self.steady + (time - self.wall).to_std().unwrap_or_default().min(FAR)
    }
}

#[cfg(test)]
impl Now {
    /// Both clocks, this many milliseconds into a test.
    pub fn at(milliseconds: u64) -> Self {
        static START: std::sync::LazyLock<Now> = std::sync::LazyLock::new(Now::read);
        let elapsed = Duration::from_millis(milliseconds);
        Self { wall: START.wall + elapsed, steady: START.steady + elapsed }
    }
}
