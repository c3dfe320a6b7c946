//! What the waker says about itself.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::sync::watch;

pub struct Metrics {
    pub registry: Registry,
    pub wakes: Counter,
    pub sweeps: Counter,
    pub failures: Counter,
    pub lateness: Histogram,
    pub overdue: Gauge,
    pub watched: Gauge,
    pub contested: Gauge,
    pub broken_watches: Gauge,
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
            lateness: Histogram::new(exponential_buckets(0.125, 2.0, 14)),
            overdue: Gauge::default(),
            watched: Gauge::default(),
            contested: Gauge::default(),
            broken_watches: Gauge::default(),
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
        metrics
    }
}
