use std::time::{Duration, Instant};

const BURST: Duration = Duration::from_secs(1);

/// Spaces patches evenly, with a second's worth saved up for a burst.
pub struct Pace {
    interval: Duration,
    /// When the patches so far would be over, had each waited its turn.
    spent_until: Instant,
}

impl Pace {
    /// A rate of 0 is no cap.
    pub fn new(rate: u32, now: Instant) -> Self {
        Self { interval: Duration::from_secs(1).checked_div(rate).unwrap_or_default(), spent_until: now }
    }

    /// How long the next patch must wait.
    pub fn wait(&self, now: Instant) -> Duration {
        self.spent_until.saturating_duration_since(now + BURST)
    }

    pub fn spend(&mut self, now: Instant) {
        self.spent_until = self.spent_until.max(now) + self.interval;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn send_all(pace: &mut Pace, now: Instant) -> usize {
        let mut sent = 0;
        while sent < 1000 && pace.wait(now).is_zero() {
            pace.spend(now);
            sent += 1;
        }
        sent
    }

    #[test]
    fn a_burst_is_followed_by_the_rate_and_idling_saves_up_only_one() {
        let start = Instant::now();
        let mut pace = Pace::new(10, start);
        assert_eq!(
            [0, 50, 100, 600, 60_000].map(|at| send_all(&mut pace, start + Duration::from_millis(at))),
            [11, 0, 1, 5, 11]
        );
    }

    #[test]
    fn a_rate_of_zero_is_no_cap() {
        assert_eq!(send_all(&mut Pace::new(0, Instant::now()), Instant::now()), 1000);
    }
}
