//! The main loop: news goes into the agenda, and jobs come out at a capped rate.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use futures::stream::{FuturesUnordered, StreamExt, select_all};
use kube::Client;
use tokio::signal::unix::{SignalKind, signal};
use tracing::{info, warn};

use crate::agenda::Agenda;
use crate::args::Args;
use crate::job::{Job, Outcome, Task};
use crate::metrics::Metrics;
use crate::object::{Key, Summary};
use crate::resource::{Resource, Wanted};
use crate::watch::{self, News};
use crate::{now, serve};

/// How often counts and gauges are brought up to date, in milliseconds.
const TICK: i64 = 1_000;

pub async fn run(client: Client, args: &Args) -> Result<()> {
    let mut waker = Waker::new(args);
    let objects = waker
        .wanted
        .iter()
        .enumerate()
        .map(|(position, wanted)| watch::objects(client.clone(), position, wanted.clone()));
    let policies =
        args.policies.iter().filter(|_| !args.once).map(|name| watch::policy(client.clone(), name));
    let mut news = select_all(objects.chain(policies));
    if !args.once {
        serve::start(args.listen, Arc::clone(&waker.metrics)).await?;
    }
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);

    let sweep_every = i64::try_from(args.sweep_every.as_millis())?;
    let (mut pace, mut in_flight) = (Pace::new(args.rate), FuturesUnordered::new());
    let (mut next_tick, mut next_sweep) = (0, now() + sweep_every);
    loop {
        let now = now();
        if now >= next_sweep {
            waker.agenda.sweep(&None, now);
            next_sweep = now + sweep_every;
        }
        if !(next_tick - TICK..next_tick).contains(&now) {
            waker.tick(now);
            next_tick = now + TICK;
            if args.once && waker.unlisted.is_empty() && waker.agenda.is_settled() {
                return waker.conclude();
            }
        }
        while in_flight.len() < args.concurrency.into()
            && pace.opens_at() <= now
            && let Some(job) = waker.agenda.next_job(now)
        {
            pace.spend(now);
            let resource = waker.resources.get(&job.key.resource).cloned();
            in_flight.push(async move {
                (if let Some(resource) = resource { job.run(&resource).await } else { Outcome::Gone }, job)
            });
        }

        let next_job = waker.agenda.next_moment().filter(|_| in_flight.len() < args.concurrency.into());
        let until = next_job.map_or(next_tick, |at| at.max(pace.opens_at()).min(next_tick));
        tokio::select! {
            Some(news) = news.next() => waker.hear(news)?,
            Some((outcome, job)) = in_flight.next() => waker.finish(&job, &outcome),
            () = tokio::time::sleep(Duration::from_millis((until - now).max(0).cast_unsigned())) => {}
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
        }
    }
    ensure!(!args.once, "stopped before the sweep was over");
    Ok(())
}

/// Spaces patches evenly, with a second's worth saved up for a burst.
struct Pace {
    interval_micros: i64,
    next_micros: i64,
}

impl Pace {
    fn new(rate: u32) -> Self {
        Self { interval_micros: 1_000_000_i64.checked_div(rate.into()).unwrap_or(0), next_micros: 0 }
    }

    fn opens_at(&self) -> i64 {
        self.next_micros / 1000
    }

    fn spend(&mut self, now: i64) {
        self.next_micros = self.next_micros.max((now - 1000) * 1000) + self.interval_micros;
    }
}

struct Waker<'a> {
    args: &'a Args,
    wanted: Vec<Wanted>,
    resources: BTreeMap<usize, Resource>,
    unlisted: BTreeSet<usize>,
    policies: BTreeMap<String, Option<i64>>,
    agenda: Agenda,
    metrics: Arc<Metrics>,
    /// With `--once`, the objects that could not be brought up to date, and why.
    given_up: BTreeMap<Key, String>,
}

impl<'a> Waker<'a> {
    fn new(args: &'a Args) -> Self {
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

    fn hear(&mut self, news: News) -> Result<()> {
        match news {
            News::Found(position, resource) => drop(self.resources.insert(position, resource)),
            News::Absent(position) if self.unlisted.contains(&position) => {
                self.note_listed(position);
                warn!(
                    "the cluster has no resource {}; it is watched once it appears",
                    self.resource_name(position)
                );
            }
            News::Absent(_) => {}
            News::Listing(position) => self.agenda.begin_list(position),
            News::Listed(position) => {
                self.agenda.end_list(position, now());
                self.note_listed(position);
            }
            News::Seen(key, summary) => {
                let namespace =
                    if self.resource_name(key.resource) == "namespaces" { &key.name } else { &key.namespace };
                if !self.args.excluded_namespaces.iter().any(|excluded| **excluded == **namespace) {
                    self.agenda.observe(&key, summary, now());
                }
            }
            News::Policy(name, generation) => {
                if self.policies.insert(name.clone(), generation) != Some(generation) && generation.is_some()
                {
                    info!(policy = name, "sweeping: the policy has become active");
                    self.agenda.sweep_now_and_later(None, now());
                }
            }
            News::Trouble(cause) if self.args.once => bail!(cause),
            News::Trouble(cause) => warn!("{cause}"),
        }
        Ok(())
    }

    fn note_listed(&mut self, position: usize) {
        if self.unlisted.remove(&position) && self.unlisted.is_empty() {
            // The rule objects of the first list were no changes. But the policy server may be starting too.
            self.agenda.cancel_later_sweeps();
            if !self.args.once {
                self.agenda.sweep_later(None, now());
            }
        }
    }

    fn finish(&mut self, job: &Job, outcome: &Outcome) {
        let now = now();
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
        match (job.task, job.before.first_due_after(i64::MIN)) {
            (Task::Wake, Some(due)) => {
                self.metrics.wakes.inc();
                self.metrics.lateness.observe((now - due) as f64 / 1000.0);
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

    fn tick(&mut self, now: i64) {
        if self.unlisted.is_empty() {
            self.agenda.count(|position| self.wanted.get(position)?.counted_family(), now);
        }
        self.metrics.watched.set(self.agenda.summaries().count() as i64);
        self.metrics
            .overdue
            .set(self.agenda.summaries().filter(|(_, summary)| summary.is_due(now)).count() as i64);
        self.metrics.is_ready.store(self.unlisted.is_empty(), Relaxed);
        self.metrics.heartbeat.store(now, Relaxed);
    }

    fn conclude(&self) -> Result<()> {
        if self.args.expect_clean {
            let dirty: Vec<_> = self
                .agenda
                .summaries()
                .filter(|(_, summary)| summary.has_baseline)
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
