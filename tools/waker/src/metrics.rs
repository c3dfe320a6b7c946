//! What the waker says about itself.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::sync::watch;
use wherewhen_shared::text::message::one_line;

use crate::object::{Key, Summary};

/// Owners can write any name into an annotation.
const MOST_RULES: usize = 5_000;

type ByRule = Family<[(&'static str, String); 3], Gauge>;

pub struct Metrics {
    pub registry: Registry,
    pub wakes: Counter,
    pub sweeps: Counter,
    pub failures: Counter,
    pub left_out: Counter,
    pub lateness: Histogram,
    pub overdue: Gauge,
    pub watched: Gauge,
    pub contested: Gauge,
    pub broken_watches: Gauge,
    held: ByRule,
    asleep: ByRule,
    /// Whether every resource has been listed.
    pub is_ready: AtomicBool,
    /// When the main loop last went round.
    pub heartbeat: watch::Sender<Instant>,
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("wherewhen_waker"),
            wakes: Counter::default(),
            sweeps: Counter::default(),
            failures: Counter::default(),
            left_out: Counter::default(),
            lateness: Histogram::new(exponential_buckets(0.125, 2.0, 14)),
            overdue: Gauge::default(),
            watched: Gauge::default(),
            contested: Gauge::default(),
            broken_watches: Gauge::default(),
            held: ByRule::default(),
            asleep: ByRule::default(),
            is_ready: AtomicBool::new(false),
            heartbeat: watch::Sender::new(Instant::now()),
        };
        let registry = &mut metrics.registry;
        registry.register(
            "wakes",
            "Objects that were brought up to date at their due time",
            metrics.wakes.clone(),
        );
        registry.register("swept_objects", "Objects that a sweep has looked at", metrics.sweeps.clone());
        registry.register(
            "failures",
            "Patches that failed, or that left an object due",
            metrics.failures.clone(),
        );
        registry.register(
            "left_out_objects",
            "Objects that there was no room to keep track of",
            metrics.left_out.clone(),
        );
        registry.register(
            "lateness_seconds",
            "The time from a due time to the wake that counted",
            metrics.lateness.clone(),
        );
        registry.register("overdue_objects", "Objects whose due time has passed", metrics.overdue.clone());
        registry.register("watched_objects", "Objects that are being watched", metrics.watched.clone());
        registry.register(
            "contested_objects",
            "Objects on which something keeps undoing a policy's work",
            metrics.contested.clone(),
        );
        registry.register(
            "broken_watches",
            "Resources and policies that cannot be watched",
            metrics.broken_watches.clone(),
        );
        registry.register(
            "held_objects",
            "Objects with an overridden field, by rule in force",
            metrics.held.clone(),
        );
        registry.register(
            "asleep_objects",
            "Objects that are asleep, by rule in force",
            metrics.asleep.clone(),
        );
        metrics
    }

    pub fn count_by_rule<'s>(&self, objects: impl Iterator<Item = (&'s Key, &'s Summary)>) {
        let mut counts: BTreeMap<_, (i64, i64)> = BTreeMap::new();
        for (key, summary) in objects {
            for stamp in summary.genuine().filter(|stamp| stamp.has_baseline) {
                for rule in stamp.rules.split(',').filter(|rule| !rule.is_empty()) {
                    let series = (&stamp.install, &*key.namespace, rule);
                    if counts.len() < MOST_RULES || counts.contains_key(&series) {
                        let (held, asleep) = counts.entry(series).or_default();
                        (*held, *asleep) = (*held + 1, *asleep + i64::from(stamp.holding.is_asleep));
                    }
                }
            }
        }
        self.held.clear();
        self.asleep.clear();
        for ((install, namespace, rule), (held, asleep)) in counts {
            // The encoder writes a label's value as it is.
            let rule = one_line(rule, 253).replace('\\', r"\\").replace('"', "\\\"");
            let labels =
                [("policy", install.to_string()), ("namespace", namespace.to_owned()), ("rule", rule)];
            self.held.get_or_create(&labels).set(held);
            self.asleep.get_or_create(&labels).set(asleep);
        }
    }
}
