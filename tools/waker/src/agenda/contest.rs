//! Something that keeps undoing a policy's work, such as an HPA on a floored Deployment.

use std::time::{Duration, Instant};

const MOST_REPAIRS: usize = 3;
const PERIOD: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, Default)]
pub enum Contest {
    #[default]
    None,
    Repaired {
        times: usize,
        since: Instant,
    },
    /// It was undone once more, and has been left so.
    Yielded {
        until: Instant,
    },
}

impl Contest {
    pub fn allows_repair(self, now: Instant) -> bool {
        match self {
            Self::None => true,
            Self::Repaired { times, since } => times < MOST_REPAIRS || since + PERIOD <= now,
            Self::Yielded { until } => until <= now,
        }
    }

    pub fn after_repair(self, now: Instant) -> Self {
        match self {
            Self::Repaired { times, since } if now < since + PERIOD => {
                Self::Repaired { times: times + 1, since }
            }
            _ => Self::Repaired { times: 1, since: now },
        }
    }

    pub fn after_yielding(self, now: Instant) -> Self {
        if self.has_yielded(now) { self } else { Self::Yielded { until: now + PERIOD } }
    }

    pub fn has_yielded(self, now: Instant) -> bool {
        matches!(self, Self::Yielded { until } if now < until)
    }
}
