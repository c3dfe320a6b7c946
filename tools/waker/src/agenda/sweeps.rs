//! Which objects are looked at though they are not due, and when.

use std::time::Duration;

use super::{Agenda, LaterSweep, Reach};
use crate::clock::Now;
use crate::contest::Contest;
use crate::object::Key;
use crate::tracked::{Cause, State, Tracked};

/// The policy server's cache lags: by seconds as a rule, and by up to two minutes while its watches
/// recover from an API server's restart.
const SWEEP_AGAIN_SECONDS: [u64; 3] = [10, 45, 150];

/// How many of the objects that match no rule a periodic sweep looks at.
const SAMPLE: usize = 100;

impl Agenda {
    /// The periodic sweep. Of the objects that are known to match no rule, it takes only a few, in turn.
    pub fn sweep_what_may_have_changed(&mut self, may_pass_over: impl Fn(&Key) -> bool, now: Now) {
        let (unmatched, others): (Vec<_>, Vec<_>) =
            self.objects.iter().partition(|(key, tracked)| tracked.is_unmatched && may_pass_over(key));
        let start = self.sample_start.checked_rem(unmatched.len()).unwrap_or(0);
        let sample = unmatched.iter().cycle().skip(start).take(SAMPLE.min(unmatched.len()));
        let keys: Vec<_> = others.iter().chain(sample).map(|(key, _)| (*key).clone()).collect();
        self.sample_start = start + SAMPLE;
        keys.iter().for_each(|key| self.sweep_one(key, now));
    }

    fn sweep_one(&mut self, key: &Key, now: Now) {
        self.update(key, now, |tracked| {
            tracked.look_at(Cause::Sweep);
            tracked.stop_backing_off();
        });
    }

    pub fn sweep(&mut self, reach: &Reach, now: Now) {
        let is_waiting = |tracked: &Tracked| {
            tracked.chores.look.is_none() || matches!(tracked.state, State::BackingOff { .. })
        };
        for key in self.keys_in(reach, is_waiting) {
            self.sweep_one(&key, now);
        }
    }

    /// For when the rules have changed, which may have ended a contest too.
    pub fn sweep_now_and_later(&mut self, reach: Reach, now: Now) {
        for key in self.keys_in(&reach, |tracked| !matches!(tracked.contest, Contest::None)) {
            self.update(&key, now, |tracked| tracked.contest = Contest::None);
        }
        self.sweep(&reach, now);
        self.sweep_later(reach, 0, now);
    }

    /// Only rule objects come through the policy server's cache, so a sweep of everything is repeated just once.
    pub fn sweep_later(&mut self, reach: Reach, repeats: usize, now: Now) {
        if let Some(seconds) = SWEEP_AGAIN_SECONDS.get(repeats)
            && (repeats == 0 || reach.is_some())
        {
            let at = now.steady + Duration::from_secs(*seconds);
            self.later_sweeps.insert(reach, LaterSweep { at, repeats: repeats + 1 });
        }
    }

    pub fn cancel_later_sweeps(&mut self) {
        self.later_sweeps.clear();
    }

    pub(super) fn run_later_sweeps(&mut self, now: Now) {
        let ripe: Vec<_> = self.later_sweeps.extract_if(.., |_, later| later.at <= now.steady).collect();
        for (reach, later) in ripe {
            self.sweep(&reach, now);
            self.sweep_later(reach, later.repeats, now);
        }
    }

    /// Until a sweep's first repeat, the policy server's cache may not have the rule that caused it.
    pub(super) fn is_early(&self, namespace: Reach) -> bool {
        [namespace, None]
            .iter()
            .any(|reach| self.later_sweeps.get(reach).is_some_and(|later| later.repeats == 1))
    }
}
