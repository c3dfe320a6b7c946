//! What the waker makes of news and of replies: its agenda, its log and its metrics.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use tracing::{info, warn};

use crate::agenda::Agenda;
use crate::args::Args;
use crate::clock::Now;
use crate::job::{Finding, Job, Outcome, Task};
use crate::metrics::Metrics;
use crate::object::{Key, Summary};
use crate::policies::Policies;
use crate::resource::{Resource, Wanted};
use crate::watch::News;

const NAMESPACES: &str = "the Namespaces' labels";
const CONTESTED: &str = "Something keeps undoing what a wherewhen rule sets, so the rule is not enforced here for an hour. If that is an autoscaler, aim the rule at the autoscaler instead.";

pub struct Waker<'a> {
    args: &'a Args,
    pub wanted: Vec<Wanted>,
    pub resources: BTreeMap<usize, Resource>,
    pub metrics: Arc<Metrics>,
    agenda: Agenda,
    policies: Policies,
    /// A hash of what the policies read of each.
    namespaces: BTreeMap<String, u64>,
    unlisted: BTreeSet<usize>,
    /// Until they are known, it is not known whose answers to wait for.
    unheard_policies: BTreeSet<String>,
    broken_watches: BTreeSet<String>,
    /// With `--once`, the objects that could not be brought up to date, and why.
    given_up: BTreeMap<Key, String>,
    has_been_answered: bool,
}

fn name_of(wanted: &[Wanted], position: usize) -> &str {
    wanted.get(position).map_or("an unknown resource", |wanted| &wanted.name)
}

impl<'a> Waker<'a> {
    pub fn new(args: &'a Args) -> Self {
        let names: BTreeSet<_> = args.resources.iter().chain(&args.rule_resources).collect();
        let wanted: Vec<_> = names
            .into_iter()
            .map(|name| Wanted { name: name.clone(), holds_rules: args.rule_resources.contains(name) })
            .collect();
        Self {
            args,
            unlisted: (0..wanted.len()).collect(),
            wanted,
            resources: BTreeMap::new(),
            metrics: Arc::new(Metrics::new()),
            agenda: Agenda::default(),
            namespaces: BTreeMap::new(),
            policies: Policies::default(),
            unheard_policies: args.policies.iter().cloned().collect(),
            broken_watches: BTreeSet::new(),
            given_up: BTreeMap::new(),
            has_been_answered: false,
        }
    }

    fn title(&self, key: &Key) -> String {
        key.title(name_of(&self.wanted, key.resource))
    }

    fn namespace_of<'k>(&self, key: &'k Key) -> &'k str {
        key.enclosing_namespace(name_of(&self.wanted, key.resource))
    }

    pub fn hear(&mut self, news: News, now: Now) -> Result<()> {
        match news {
            News::Found(position, resource) => drop(self.resources.insert(position, resource)),
            News::Absent(position) => {
                if self.resources.remove(&position).is_some() || self.unlisted.contains(&position) {
                    let name = name_of(&self.wanted, position);
                    warn!("the cluster has no resource {name}; it is watched once it appears");
                }
                self.agenda.begin_list(position);
                self.end_list(position, now);
            }
            News::Listing(position) => self.agenda.begin_list(position),
            News::Listed(position) => self.end_list(position, now),
            News::Seen(key, mut summary) => {
                if !self.args.excluded_namespaces.iter().any(|excluded| excluded == self.namespace_of(&key)) {
                    if let Some(summary) = &mut summary {
                        self.policies.appraise(name_of(&self.wanted, key.resource), summary, now.wall);
                    }
                    self.agenda.observe(&key, summary, now);
                }
            }
            News::Broken(position, cause) => {
                let name = name_of(&self.wanted, position);
                if self.args.once {
                    bail!("cannot watch {name}: {cause}");
                }
                warn!("cannot watch {name}: {cause}");
                self.broken_watches.insert(name.to_owned());
            }
            News::Policy(name, policy) => {
                let is_live = self.policies.hear(&name, policy.as_deref(), now.steady);
                let appraise = |key: &Key, summary: &mut Summary| {
                    self.policies.appraise(name_of(&self.wanted, key.resource), summary, now.wall)
                };
                self.agenda.appraise(appraise, now);
                if is_live && !self.args.once {
                    info!(policy = name, "sweeping: the policy's settings are live");
                    self.agenda.sweep_now_and_later(None, now);
                }
            }
            News::Namespace(name, None) => drop(self.namespaces.remove(&name)),
            News::Namespace(name, Some(read)) => {
                if self.namespaces.insert(name.clone(), read).is_some_and(|before| before != read) {
                    self.agenda.sweep_now_and_later(Some(name.into()), now);
                }
            }
            News::NamespacesListed => drop(self.broken_watches.remove(NAMESPACES)),
            News::NamespacesBroken(cause) => {
                warn!("cannot watch {NAMESPACES}: {cause}");
                self.broken_watches.insert(NAMESPACES.to_owned());
            }
            News::PolicyListed(name) => {
                self.unheard_policies.remove(&name);
                self.broken_watches.remove(&name);
            }
            News::PolicyBroken(name, cause) => {
                warn!("cannot watch the policy {name}: {cause}");
                self.unheard_policies.remove(&name);
                self.broken_watches.insert(name);
            }
        }
        Ok(())
    }

    fn end_list(&mut self, position: usize, now: Now) {
        self.agenda.end_list(position, now);
        self.broken_watches.remove(name_of(&self.wanted, position));
        if self.unlisted.remove(&position) && self.unlisted.is_empty() {
            // The rule objects of the first list were no changes. But the policy server may be starting too.
            self.agenda.cancel_later_sweeps();
            if !self.args.once {
                self.agenda.sweep_later(None, 0, now);
            }
        }
    }

    pub fn sweep(&mut self, now: Now) {
        self.agenda.sweep(&None, now);
    }

    pub fn next_job(&mut self, now: Now) -> Option<Job> {
        if !self.unheard_policies.is_empty() {
            return None;
        }
        let job = self.agenda.next_job(now)?;
        let resource = name_of(&self.wanted, job.key.resource);
        Some(Job {
            awaited: self.policies.awaited(resource, self.namespace_of(&job.key), &job.before),
            ..job
        })
    }

    pub fn next_moment(&self, now: Now) -> Option<Instant> {
        if self.unheard_policies.is_empty() { self.agenda.next_moment(now) } else { None }
    }

    pub fn finish(&mut self, job: &Job, mut outcome: Outcome, now: Now) {
        if let Outcome::Replied(reply, _) = &mut outcome {
            self.policies.appraise(name_of(&self.wanted, job.key.resource), reply, now.wall);
        }
        let had_yielded = self.agenda.has_yielded(&job.key, now);
        if let Err(failure) = self.agenda.finish(job, &outcome, now) {
            self.metrics.failures.inc();
            warn!(object = self.title(&job.key), cause = failure.cause, "not brought up to date");
            if failure.has_slowed && self.args.once {
                self.given_up.insert(job.key.clone(), failure.cause);
            }
            return;
        }
        self.given_up.remove(&job.key);
        if !had_yielded && self.agenda.has_yielded(&job.key, now) {
            self.report_contest(&job.key);
        }
        if let Outcome::Replied(reply, finding) = &outcome {
            self.count(job, reply, *finding, now);
        }
    }

    fn report_contest(&self, key: &Key) {
        let (object, key) = (self.title(key), key.clone());
        warn!(object, "contested: {CONTESTED}");
        let Some(resource) = self.resources.get(&key.resource).cloned() else { return };
        tokio::spawn(async move {
            if let Err(error) = resource.warn(&key, "Contested", CONTESTED).await {
                warn!(object, "cannot leave an Event: {error}");
            }
        });
    }

    fn count(&mut self, job: &Job, reply: &Summary, finding: Finding, now: Now) {
        match (job.task, job.before.attended().filter_map(|stamp| stamp.due).min()) {
            (Task::Wake, Some(due)) => {
                self.metrics.wakes.inc();
                self.metrics.lateness.observe((now.wall - due).as_seconds_f64());
            }
            (Task::Look { .. }, _) => drop(self.metrics.sweeps.inc()),
            _ => return,
        }
        self.has_been_answered |= finding != Finding::Unattended;
        if finding == Finding::Patched && reply.version != job.before.version {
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
        if self.policies.tick(now.steady) {
            info!("sweeping: a policy has new settings, and no rollout was seen");
            self.agenda.sweep_now_and_later(None, now);
        }
        if self.unlisted.is_empty() {
            self.agenda.count(|position| self.wanted.get(position)?.counted_family(), now);
        }
        let overdue = self.agenda.summaries().filter(|(_, summary)| summary.is_due(now.wall));
        self.metrics.overdue.set(overdue.count() as i64);
        self.metrics.watched.set(self.agenda.summaries().count() as i64);
        self.metrics.contested.set(self.agenda.count_yielded(now) as i64);
        self.metrics.broken_watches.set(self.broken_watches.len() as i64);
        self.metrics.is_ready.store(self.unlisted.is_empty(), Relaxed);
        self.metrics.heartbeat.send_replace(now.steady);
    }

    pub fn is_settled(&self) -> bool {
        self.unlisted.is_empty() && self.agenda.is_settled()
    }

    pub fn conclude(&self) -> Result<()> {
        let objects = self.agenda.summaries().count();
        if self.args.expect_clean {
            let dirty = self.agenda.summaries().filter(|(_, summary)| summary.has_baseline());
            let dirty: Vec<_> = dirty.map(|(key, _)| self.title(key)).collect();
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
            ensure!(
                objects == 0 || self.has_been_answered || self.policies.installs().next().is_some(),
                "no policy answered for any of {objects} objects: its webhook is failing open, or is not sent them"
            );
        }
        info!(objects, "the sweep is over");
        Ok(())
    }
}
