//! What the waker makes of news and of replies: its agenda, its log and its metrics.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use tracing::{info, warn};
use wherewhen_shared::contract::Family;

use crate::agenda::Agenda;
use crate::args::Args;
use crate::clock::Now;
use crate::events::Notice;
use crate::install::Subject;
use crate::job::{Finding, Job, Outcome, Task};
use crate::metrics::Metrics;
use crate::namespaces::Namespaces;
use crate::object::{Key, Summary};
use crate::observing::{Scene, Watched};
use crate::outbox::{Letter, Outbox};
use crate::policies::Policies;
use crate::resource::{Resource, Wanted};
use crate::watch::News;

const NAMESPACES: &str = "the Namespaces' labels";
const SOUND_OUT_EVERY: Duration = Duration::from_secs(2);
/// Even with no news, objects become overdue and contests lapse.
const TAKE_STOCK_EVERY: Duration = Duration::from_secs(10);
/// Taking stock may have one part of the time in this many.
const STOCK_TAKING_SHARE: u32 = 10;

pub struct Waker<'a> {
    args: &'a Args,
    pub wanted: Vec<Wanted>,
    pub resources: BTreeMap<usize, Resource>,
    pub metrics: Arc<Metrics>,
    agenda: Agenda,
    policies: Policies,
    namespaces: Namespaces,
    unlisted: BTreeSet<usize>,
    /// Until they are known, it is not known whose answers to wait for.
    unheard_policies: BTreeSet<String>,
    broken_watches: BTreeSet<String>,
    /// With `--once`, the objects that could not be brought up to date, and why.
    given_up: BTreeMap<Key, String>,
    has_been_answered: bool,
    events: Outbox,
    sounded_out: Option<Instant>,
    took_stock: Option<Instant>,
    /// From taking stock.
    rests_until: Option<Instant>,
}

fn name_of(wanted: &[Wanted], position: usize) -> &str {
    wanted.get(position).map_or("an unknown resource", |wanted| &wanted.name)
}

fn scene<'r>(wanted: &[Wanted], resources: &'r BTreeMap<usize, Resource>, policies: &Policies) -> Scene<'r> {
    let watched = |(position, resource): (&usize, &'r Resource)| {
        let (wanted, (kind, plural)) = (wanted.get(*position)?, resource.kind_and_plural());
        let is_sent = |family: &Family| {
            let mut installs = policies.installs().filter(|install| install.id.family == *family).peekable();
            !wanted.holds_rules
                && (installs.peek().is_none() || installs.any(|install| install.is_sent(&wanted.name)))
        };
        let is_sent_to = Family::ALL.into_iter().filter(is_sent).collect();
        Some((*position, Watched { kind, plural, holds_rules_of: wanted.counted_family(), is_sent_to }))
    };
    resources.iter().filter_map(watched).collect()
}

impl<'a> Waker<'a> {
    pub fn new(args: &'a Args) -> Self {
        let names: BTreeSet<_> = args.resources.iter().chain(&args.rule_resources).collect();
        let mut wanted: Vec<_> = names
            .into_iter()
            .map(|name| Wanted { name: name.clone(), holds_rules: args.rule_resources.contains(name) })
            .collect();
        // Of objects that are due together, a workload goes before the custom resource that scales it.
        wanted.sort_by_key(|wanted| wanted.name.matches('.').count() > 1);
        Self {
            args,
            unlisted: (0..wanted.len()).collect(),
            wanted,
            resources: BTreeMap::new(),
            metrics: Arc::new(Metrics::new()),
            // A single sweep must remember every object, to say which it has failed on.
            agenda: if args.once {
                Agenda::default()
            } else {
                Agenda::within(usize::from(args.object_memory) * 1_000_000)
            },
            namespaces: Namespaces::default(),
            policies: Policies::default(),
            unheard_policies: args.policies.iter().cloned().collect(),
            broken_watches: BTreeSet::new(),
            given_up: BTreeMap::new(),
            has_been_answered: false,
            events: Outbox::default(),
            sounded_out: None,
            took_stock: None,
            rests_until: None,
        }
    }

    fn title(&self, key: &Key) -> String {
        key.title(name_of(&self.wanted, key.resource))
    }

    fn namespace_of<'k>(&self, key: &'k Key) -> &'k str {
        key.enclosing_namespace(name_of(&self.wanted, key.resource))
    }

    fn is_excluded(&self, key: &Key) -> bool {
        self.args.excluded_namespaces.iter().any(|excluded| excluded == self.namespace_of(key))
    }

    fn subject<'s>(&'s self, key: &'s Key, summary: &'s Summary) -> Subject<'s> {
        let (resource, namespace) = (name_of(&self.wanted, key.resource), self.namespace_of(key));
        let labels = summary.labels.as_ref();
        let namespace_labels = match resource {
            "namespaces" => labels,
            _ => self.namespaces.labels_of(namespace),
        };
        Subject { resource, namespace, labels, namespace_labels }
    }

    /// To a policy with rules by the clock. Only then does silence show that the policy server is away.
    fn is_sure_to_be_sent(&self, key: &Key, summary: &Summary) -> bool {
        let mut sure = self.policies.sure_to_answer(self.subject(key, summary));
        !self.args.once && sure.any(|install| install.family != Family::Affinity)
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
            News::Seen(key, _) | News::Revisited(key, _) if self.is_excluded(&key) => {}
            News::Seen(key, None) => self.agenda.observe(&key, None, now),
            News::Seen(key, Some(mut summary)) => {
                self.policies.appraise(name_of(&self.wanted, key.resource), &mut summary, now.wall);
                match self.is_sure_to_be_sent(&key, &summary) {
                    true => self.agenda.observe_write(&key, summary, now),
                    false => self.agenda.observe(&key, Some(summary), now),
                }
            }
            News::Revisited(key, mut summary) => {
                self.policies.appraise(name_of(&self.wanted, key.resource), &mut summary, now.wall);
                self.agenda.revisit(&key, summary, now);
            }
            News::RevisitBroken(position, cause) => {
                warn!("cannot list {} for a sweep: {cause}", name_of(&self.wanted, position));
                self.agenda.mark_incomplete(position);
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
            News::Namespace(name, brief) => {
                if self.namespaces.hear(&name, brief) {
                    self.agenda.sweep_now_and_later(Some(name.into()), now);
                }
            }
            News::NamespacesListing => self.namespaces.begin_list(),
            News::NamespacesListed => {
                self.namespaces.end_list();
                self.broken_watches.remove(NAMESPACES);
            }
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
        let hears_every_change = self.args.watch_namespaces && self.broken_watches.is_empty();
        // A rule finds a Tortoise's HPA through that Tortoise's status, which no watch of metadata shows.
        let has_tortoises =
            self.resources.values().any(|resource| resource.kind_and_plural().0 == "Tortoise");
        let is_autoscaler =
            |key: &Key| name_of(&self.wanted, key.resource).starts_with("horizontalpodautoscalers.");
        self.agenda.sweep_what_may_have_changed(
            |key| hears_every_change && !(has_tortoises && is_autoscaler(key)),
            now,
        );
    }

    /// The resources to list, so that the sweep also reaches the objects that there was no room for.
    pub fn take_incomplete(&mut self) -> Vec<(usize, Resource)> {
        let positions = self.agenda.take_incomplete().into_iter();
        positions.filter_map(|position| Some((position, self.resources.get(&position)?.clone()))).collect()
    }

    pub fn takes_visitors(&mut self) -> bool {
        self.agenda.takes_visitors()
    }

    pub fn next_job(&mut self, now: Now) -> Option<Job> {
        if !self.unheard_policies.is_empty() {
            return None;
        }
        let job = self.agenda.next_job(now)?;
        let subject = self.subject(&job.key, &job.before);
        let (awaited, is_sent_to_none) =
            (self.policies.awaited(subject, &job.before), self.policies.is_sent_to_none(subject));
        Some(Job { awaited, is_sent_to_none, ..job })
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
            if failure.is_news {
                self.tell(job, Notice::of_failure(&job.before, &failure.cause), now);
            }
            if failure.has_slowed && self.args.once {
                self.given_up.insert(job.key.clone(), failure.cause);
            }
            return;
        }
        self.given_up.remove(&job.key);
        if !had_yielded && self.agenda.has_yielded(&job.key, now) {
            let notice = Notice::of_contest(&job.before);
            warn!(object = self.title(&job.key), "contested: {}", notice.note);
            self.tell(job, notice, now);
        }
        if let Outcome::Replied(reply, finding) = &outcome {
            self.count(job, reply, *finding, now);
        }
    }

    fn tell(&mut self, job: &Job, notice: Notice, now: Now) {
        if let Some(resource) = self.resources.get(&job.key.resource).cloned() {
            self.events.add(
                Letter { resource, key: job.key.clone(), uid: job.before.uid.clone(), notice },
                now.steady,
            );
        }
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
            let arguments = job.key.as_arguments(name_of(&self.wanted, job.key.resource));
            if let Some(notice) = Notice::of_change(&arguments, &job.before, reply, job.task != Task::Wake) {
                self.tell(job, notice, now);
            }
        }
    }

    pub fn tick(&mut self, now: Now) {
        if self.policies.tick(now.steady) {
            info!("sweeping: a policy has new settings, and no rollout was seen");
            self.agenda.sweep_now_and_later(None, now);
        }
        if self.rests_until.is_none_or(|until| until <= now.steady)
            && (self.agenda.take_changed()
                || self.took_stock.is_none_or(|last| last + TAKE_STOCK_EVERY <= now.steady))
        {
            self.take_stock(now);
            self.rests_until = Some(now.steady + now.steady.elapsed() * STOCK_TAKING_SHARE);
        }
        for (namespace, objects) in self.agenda.take_left_out() {
            warn!(
                namespace = &*namespace,
                objects, "no room: these wait for the periodic sweep; raise --object-memory"
            );
            self.metrics.left_out.inc_by(objects);
        }
        if !self.args.once && self.sounded_out.is_none_or(|last| last + SOUND_OUT_EVERY <= now.steady) {
            self.sounded_out = Some(now.steady);
            self.agenda.sound_out(now);
        }
        self.events.send(self.agenda.has_work(), now.steady);
        let overdue = self.agenda.summaries().filter(|(_, summary)| summary.is_due(now.wall));
        self.metrics.overdue.set(overdue.count() as i64);
        self.metrics.watched.set(self.agenda.summaries().count() as i64);
        self.metrics.contested.set(self.agenda.count_yielded(now) as i64);
        self.metrics.broken_watches.set(self.broken_watches.len() as i64);
        self.metrics.is_ready.store(self.unlisted.is_empty(), Relaxed);
        self.metrics.heartbeat.send_replace(now.steady);
    }

    /// The counts by rule, which take a pass over every object.
    fn take_stock(&mut self, now: Now) {
        if self.unlisted.is_empty() {
            self.took_stock = Some(now.steady);
            self.agenda.count(|position| self.wanted.get(position)?.counted_family(), now);
            self.agenda.assess(&scene(&self.wanted, &self.resources, &self.policies), now);
        }
        self.metrics.count_by_rule(self.agenda.summaries());
    }

    pub fn is_settled(&self) -> bool {
        self.unlisted.is_empty() && self.agenda.is_settled() && self.events.is_empty()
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
