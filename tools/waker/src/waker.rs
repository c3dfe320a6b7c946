//! What the waker makes of news and of replies: its agenda, its log and its metrics.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, bail, ensure};
use tracing::{info, warn};

use crate::agenda::Agenda;
use crate::args::Args;
use crate::clock::Now;
use crate::job::{Job, Outcome, Task};
use crate::metrics::Metrics;
use crate::object::{Key, Summary};
use crate::resource::{Resource, Wanted};
use crate::watch::News;

pub struct Waker<'a> {
    args: &'a Args,
    pub wanted: Vec<Wanted>,
    pub resources: BTreeMap<usize, Resource>,
    unlisted: BTreeSet<usize>,
    policies: BTreeMap<String, Option<i64>>,
    pub agenda: Agenda,
    pub metrics: Arc<Metrics>,
    /// With `--once`, the objects that could not be brought up to date, and why.
    given_up: BTreeMap<Key, String>,
}

impl<'a> Waker<'a> {
    pub fn new(args: &'a Args) -> Self {
        let names: BTreeSet<_> = args.resources.iter().chain(&args.rule_resources).collect();
        let wanted: Vec<_> = names
            .into_iter()
            .map(|name| Wanted { name: name.clone(), holds_rules: args.rule_resources.contains(name) })
            .collect();
        let (resources, policies, agenda, given_up) = Default::default();
        Self {
            args,
            unlisted: (0..wanted.len()).collect(),
            wanted,
            resources,
            policies,
            agenda,
            metrics: Arc::new(Metrics::new()),
            given_up,
        }
    }

    fn resource_name(&self, position: usize) -> &str {
        self.wanted.get(position).map_or("", |wanted| &wanted.name)
    }

    fn title(&self, key: &Key) -> String {
        let slash = if key.namespace.is_empty() { "" } else { "/" };
        format!("{} {}{slash}{}", self.resource_name(key.resource), key.namespace, key.name)
    }

    pub fn hear(&mut self, news: News, now: Now) -> Result<()> {
        match news {
            News::Found(position, resource) => drop(self.resources.insert(position, resource)),
            News::Absent(position) if self.unlisted.contains(&position) => {
                self.note_listed(position, now);
                warn!(
                    "the cluster has no resource {}; it is watched once it appears",
                    self.resource_name(position)
                );
            }
            News::Absent(_) => {}
            News::Listing(position) => self.agenda.begin_list(position),
            News::Listed(position) => {
                self.agenda.end_list(position, now);
                self.note_listed(position, now);
            }
            News::Seen(key, summary) => {
                let namespace =
                    if self.resource_name(key.resource) == "namespaces" { &key.name } else { &key.namespace };
                if !self.args.excluded_namespaces.iter().any(|excluded| **excluded == **namespace) {
                    self.agenda.observe(&key, summary, now);
                }
            }
            News::Policy(name, generation) => {
                if self.policies.insert(name.clone(), generation) != Some(generation) && generation.is_some()
                {
                    info!(policy = name, "sweeping: the policy has become active");
                    self.agenda.sweep_now_and_later(None, now);
                }
            }
            News::Trouble(cause) if self.args.once => bail!(cause),
            News::Trouble(cause) => warn!("{cause}"),
        }
        Ok(())
    }

    fn note_listed(&mut self, position: usize, now: Now) {
        if self.unlisted.remove(&position) && self.unlisted.is_empty() {
            // The rule objects of the first list were no changes. But the policy server may be starting too.
            self.agenda.cancel_later_sweeps();
            if !self.args.once {
                self.agenda.sweep_later(None, 0, now);
            }
        }
    }

    pub fn finish(&mut self, job: &Job, outcome: &Outcome, now: Now) {
        if let Err(failure) = self.agenda.finish(job, outcome, now) {
            self.metrics.failures.inc();
            warn!(object = self.title(&job.key), cause = failure.cause, "not brought up to date");
            if failure.has_slowed && self.args.once {
                self.given_up.insert(job.key.clone(), failure.cause);
            }
            return;
        }
        self.given_up.remove(&job.key);
        let Outcome::Replied(reply) = outcome else { return };
        match (job.task, job.before.due_times().min()) {
            (Task::Wake, Some(due)) => {
                self.metrics.wakes.inc();
                self.metrics.lateness.observe((now.wall - due).as_seconds_f64());
            }
            (Task::Sweep, _) => drop(self.metrics.sweeps.inc()),
            _ => return,
        }
        if reply.managed != job.before.managed {
            let rules = |summary: &Summary| {
                summary.rules_in_force().map(|(_, name)| name).collect::<Vec<_>>().join(",")
            };
            info!(
                object = self.title(&job.key),
                rules_before = rules(&job.before),
                rules_after = rules(reply),
                "woke"
            );
        }
    }

    pub fn tick(&mut self, now: Now) {
        if self.unlisted.is_empty() {
            self.agenda.count(|position| self.wanted.get(position)?.counted_family(), now);
        }
        self.metrics.watched.set(self.agenda.summaries().count() as i64);
        self.metrics
            .overdue
            .set(self.agenda.summaries().filter(|(_, summary)| summary.is_due(now.wall)).count() as i64);
        self.metrics.is_ready.store(self.unlisted.is_empty(), Relaxed);
        self.metrics.heartbeat.send_replace(now.steady);
    }

    pub fn is_settled(&self) -> bool {
        self.unlisted.is_empty() && self.agenda.is_settled()
    }

    pub fn conclude(&self) -> Result<()> {
        if self.args.expect_clean {
            let dirty: Vec<_> = self
                .agenda
                .summaries()
                .filter(|(_, summary)| summary.has_baseline())
                .map(|(key, _)| self.title(key))
                .collect();
            ensure!(
                dirty.is_empty(),
                "these objects still hold values that a policy wrote; drain first (helm upgrade with --set drain=true), and wait until they are restored:\n{}",
                dirty.join("\n")
            );
        } else {
            let failed: Vec<_> =
                self.given_up.iter().map(|(key, cause)| format!("{}: {cause}", self.title(key))).collect();
            ensure!(
                failed.is_empty(),
                "these objects could not be brought up to date:\n{}",
                failed.join("\n")
            );
        }
        info!(objects = self.agenda.summaries().count(), "the sweep is over");
        Ok(())
    }
}
