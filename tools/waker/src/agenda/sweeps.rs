//! The sweeps that are still to come. A sweep gives objects a dry run though they are not due.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The policy server's cache lags: by seconds as a rule, and by up to two minutes while its watches
/// recover from an API server's restart.
const REPEAT_SECONDS: [u64; 3] = [10, 45, 150];

/// One namespace, or with `None` all.
pub type Scope = Option<Arc<str>>;

struct Repeat {
    at: Instant,
    /// The first is 1.
    number: usize,
}

#[derive(Default)]
pub struct RepeatedSweeps(BTreeMap<Scope, Repeat>);

impl RepeatedSweeps {
    pub fn start(&mut self, scope: Scope, now: Instant) {
        self.schedule(scope, 0, now);
    }

    /// Only rule objects come through the policy server's cache, so a sweep of everything is repeated just once.
    fn schedule(&mut self, scope: Scope, done: usize, now: Instant) {
        if let Some(seconds) = REPEAT_SECONDS.get(done)
            && (done == 0 || scope.is_some())
        {
            self.0.insert(scope, Repeat { at: now + Duration::from_secs(*seconds), number: done + 1 });
        }
    }

    pub fn cancel(&mut self) {
        self.0.clear();
    }

    pub fn next_moment(&self) -> Option<Instant> {
        self.0.values().map(|repeat| repeat.at).min()
    }

    pub fn take_ready(&mut self, now: Instant) -> Vec<Scope> {
        let ready: Vec<_> = self.0.extract_if(.., |_, repeat| repeat.at <= now).collect();
        for (scope, repeat) in &ready {
            self.schedule(scope.clone(), repeat.number, now);
        }
        ready.into_iter().map(|(scope, _)| scope).collect()
    }

    /// Until a sweep's first repeat, the policy server's cache may not have the rule that caused it.
    pub fn may_lack_new_rules(&self, namespace: &Arc<str>) -> bool {
        let scopes = [Some(Arc::clone(namespace)), None];
        scopes.iter().any(|scope| self.0.get(scope).is_some_and(|repeat| repeat.number == 1))
    }
}
