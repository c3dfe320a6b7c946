//! When something that has failed is tried again.

use std::time::Duration;

use crate::clock::WallTime;
use crate::waking::Failure;

const QUICK_SECONDS: [u64; 5] = [1, 2, 4, 8, 16];
pub const QUICK_RETRIES: usize = QUICK_SECONDS.len();
const SLOW: Duration = Duration::from_secs(60);

/// The delay after this many failures in a row.
pub fn delay_after(failures: usize) -> Duration {
    QUICK_SECONDS.get(failures.saturating_sub(1)).copied().map_or(SLOW, Duration::from_secs)
}

#[derive(Clone, Copy)]
pub struct Failures {
    count: usize,
    pub last_try: WallTime,
    /// Whether the last one may have been the policy server's absence.
    pub is_transient: bool,
}

impl Failures {
    pub fn after(earlier: Option<Self>, failure: &Failure, last_try: WallTime) -> Self {
        let count = earlier.map_or(0, |earlier| earlier.count) + 1;
        let is_transient = match failure {
            Failure::Gone | Failure::Throttled(_) | Failure::Transient(_) => true,
            Failure::Forbidden(_) => count <= QUICK_RETRIES,
            Failure::Rejected(_) => false,
        };
        Self { count, last_try, is_transient }
    }

    pub fn has_quick_retries(self) -> bool {
        self.is_transient && self.count <= QUICK_RETRIES
    }

    pub fn delay(self) -> Duration {
        if self.is_transient { delay_after(self.count) } else { SLOW }
    }

    /// Whether the policy server may be away, and the next try is more than 5 s off.
    pub fn is_outage(self) -> bool {
        self.is_transient && self.count > 3
    }
}
