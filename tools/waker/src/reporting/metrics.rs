//! What the waker says about itself.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};
use tokio::sync::watch;
use wherewhen_shared::text::message::one_line;

use super::savings;
use crate::agenda::Agenda;
use crate::clock::Now;

/// Owners can write any name into an annotation.
const MOST_RULES: usize = 5_000;

type ByRule = Family<[(&'static str, String); 3], Gauge>;
type ByNamespace = Family<[(&'static str, String); 1], Gauge<f64, AtomicU64>>;

pub struct Metrics {
    pub registry: Registry,
    pub wakes: Counter,
    pub sweeps: Counter,
    pub failures: Counter,
    pub left_out: Counter,
    pub lateness: Histogram,
    overdue: Gauge,
    watched: Gauge,
    contested: Gauge,
    pub broken_watches: Gauge,
    held: ByRule,
    asleep: ByRule,
    held_back_cpu: ByNamespace,
    held_back_memory: ByNamespace,
    added_cpu: ByNamespace,
    added_memory: ByNamespace,
    /// Whether every resource has been listed.
    pub is_ready: AtomicBool,
    /// When the main loop last went round.
    pub heartbeat: watch::Sender<Instant>,
}

fn add<M: Metric + Clone>(registry: &mut Registry, metric: M, name: &str, help: &str) -> M {
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("wherewhen_waker");
        let mut counter = |name, help| add(&mut registry, Counter::default(), name, help);
        let wakes = counter("wakes", "Objects that were brought up to date at their due time");
        let sweeps = counter("swept_objects", "Objects that a sweep has looked at");
        let failures = counter("failures", "Patches that failed, or that left an object due");
        let left_out = counter("left_out_objects", "Objects that there was no room to keep track of");
        let mut gauge = |name, help| add(&mut registry, Gauge::default(), name, help);
        let overdue = gauge("overdue_objects", "Objects whose due time has passed");
        let watched = gauge("watched_objects", "Objects that are being watched");
        let contested =
            gauge("contested_objects", "Objects on which something keeps undoing a policy's work");
        let broken_watches = gauge("broken_watches", "Resources and policies that cannot be watched");
        let mut by_rule = |name, help| add(&mut registry, ByRule::default(), name, help);
        let held = by_rule("held_objects", "Objects with an overridden field, by rule in force");
        let asleep = by_rule("asleep_objects", "Objects that are asleep, by rule in force");
        let mut by_namespace = |name, help| add(&mut registry, ByNamespace::default(), name, help);
        let held_back_cpu = by_namespace("held_back_cpu_cores", "CPU requests that rules hold back");
        let held_back_memory = by_namespace("held_back_memory_bytes", "Memory requests that rules hold back");
        let added_cpu = by_namespace("added_cpu_cores", "CPU requests that rules add");
        let added_memory = by_namespace("added_memory_bytes", "Memory requests that rules add");
        let histogram = Histogram::new(exponential_buckets(0.125, 2.0, 14));
        let help = "The time from a due time to the wake that counted";
        Self {
            lateness: add(&mut registry, histogram, "lateness_seconds", help),
            registry,
            wakes,
            sweeps,
            failures,
            left_out,
            overdue,
            watched,
            contested,
            broken_watches,
            held,
            asleep,
            held_back_cpu,
            held_back_memory,
            added_cpu,
            added_memory,
            is_ready: AtomicBool::new(false),
            heartbeat: watch::Sender::new(Instant::now()),
        }
    }

    pub fn count_objects(&self, agenda: &Agenda, now: Now) {
        let entries = || agenda.entries().map(|(_, entry)| entry);
        self.watched.set(entries().count() as i64);
        self.overdue.set(entries().filter(|entry| entry.object.is_due(now.wall)).count() as i64);
        self.contested.set(entries().filter(|entry| entry.contest.has_yielded(now.steady)).count() as i64);
    }

    pub fn count_savings(&self, agenda: &Agenda) {
        for family in [&self.held_back_cpu, &self.held_back_memory, &self.added_cpu, &self.added_memory] {
            family.clear();
        }
        for (namespace, savings) in savings::by_namespace(agenda) {
            let labels = [("namespace", namespace.to_owned())];
            self.held_back_cpu.get_or_create(&labels).set(savings.millicores.held_back as f64 / 1000.0);
            self.held_back_memory.get_or_create(&labels).set(savings.bytes.held_back as f64);
            self.added_cpu.get_or_create(&labels).set(savings.millicores.added as f64 / 1000.0);
            self.added_memory.get_or_create(&labels).set(savings.bytes.added as f64);
        }
    }

    pub fn count_by_rule(&self, agenda: &Agenda) {
        let mut counts: BTreeMap<_, (i64, i64)> = BTreeMap::new();
        for (key, entry) in agenda.entries() {
            for install in entry.object.own_installs().filter(|install| install.has_baseline) {
                for rule in install.rules_in_force() {
                    let series = (&install.id, &*key.namespace, rule);
                    if counts.len() < MOST_RULES || counts.contains_key(&series) {
                        let (held, asleep) = counts.entry(series).or_default();
                        *held += 1;
                        *asleep += i64::from(install.record.is_asleep);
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
