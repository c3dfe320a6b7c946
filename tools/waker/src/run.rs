//! The main loop: watch events go into the controller, and its requests go out at a capped rate.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::future::OptionFuture;
use futures::stream::{self, FuturesUnordered, SelectAll, StreamExt};
use kube::Client;
use tokio::signal::unix::{SignalKind, signal};
use wherewhen_client::Pace;

use crate::args::Args;
use crate::clock::Now;
use crate::controller::{Controller, Work};
use crate::reporting::{StatusPatch, serve};
use crate::throttle::Throttle;
use crate::waking::{Api, Failure, Job, Outcome, Reply};
use crate::watching::View;
use crate::watching::streams::{self, ObjectEvent, Stream, WatchEvent};

/// How often counts and gauges are brought up to date, and a wall clock that was set is noticed.
const TICK: Duration = Duration::from_secs(1);

enum Done {
    Job(Box<Job>, Outcome),
    Status(StatusPatch, Result<Reply, Failure>),
}

fn start(work: Work, view: &View) -> impl Future<Output = Done> + use<> {
    let key = match &work {
        Work::Job(job) => &job.key,
        Work::Status(patch) => &patch.key,
    };
    let api = view.api(key.resource).cloned().ok_or(Failure::Gone);
    async move {
        match work {
            Work::Job(job) => {
                let outcome = async { job.run(&api?).await }.await;
                Done::Job(job, outcome)
            }
            Work::Status(patch) => {
                let reply = async { Api::patch(&api?, &patch.key, patch.body.clone(), false).await }.await;
                Done::Status(patch, reply)
            }
        }
    }
}

fn watches(client: &Client, throttle: &Throttle, args: &Args, view: &View) -> SelectAll<Stream<WatchEvent>> {
    let mut watches = SelectAll::new();
    for (position, resource) in view.resources.iter().enumerate() {
        watches.push(streams::objects(client.clone(), throttle, position, resource));
    }
    watches.extend(args.policies.iter().map(|name| streams::policy(client, throttle, name.clone())));
    if args.watch_namespaces && !args.once {
        watches.push(streams::namespaces(client, throttle));
    }
    watches
}

fn list_incomplete(controller: &mut Controller<'_>) -> Stream<(usize, Result<ObjectEvent>)> {
    let positions = std::mem::take(&mut controller.agenda.memory.incomplete).into_iter();
    let lists = positions
        .filter_map(|position| Some(streams::list_again(position, controller.view.api(position)?.clone())));
    stream::iter(lists.collect::<Vec<_>>()).flatten().boxed_local()
}

pub async fn run(client: Client, throttle: &Throttle, args: &Args) -> Result<()> {
    let started = Instant::now();
    let mut controller = Controller::new(args, started);
    let mut watches = watches(&client, throttle, args, &controller.view);
    if !args.once {
        serve::start(args.listen, Arc::clone(&controller.metrics)).await?;
    }
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;

    let concurrency = usize::from(args.concurrency);
    let mut pace = Pace::new(args.rate, started);
    let mut in_flight = FuturesUnordered::new();
    let mut next_tick = started;
    let mut next_sweep = started + args.sweep_every;
    let mut further_list = None;
    loop {
        let now = Now::read();
        if now.steady >= next_sweep && !args.once {
            controller.sweep_periodically(now);
            further_list.get_or_insert_with(|| list_incomplete(&mut controller));
            next_sweep = now.steady + args.sweep_every;
        }
        if now.steady >= next_tick {
            controller.tick(now);
            next_tick = now.steady + TICK;
            if args.once && further_list.is_none() && controller.is_settled() {
                if !controller.begin_further_pass() {
                    return controller.conclude();
                }
                further_list = Some(list_incomplete(&mut controller));
            }
        }
        let wait = |pace: &Pace| pace.wait(now.steady).max(throttle.wait(now.steady));
        while in_flight.len() < concurrency
            && wait(&pace).is_zero()
            && let Some(work) = controller.next_work(now)
        {
            pace.spend(now.steady);
            in_flight.push(start(work, &controller.view));
        }

        let until = match controller.next_moment(now) {
            Some(moment) if in_flight.len() < concurrency => {
                moment.max(now.steady + wait(&pace)).min(next_tick)
            }
            _ => next_tick,
        };
        let open_list = if controller.agenda.takes_relisted() { further_list.as_mut() } else { None };
        tokio::select! {
            Some(event) = watches.next() => controller.on_watch_event(event, Now::read())?,
            Some(relisted) = OptionFuture::from(open_list.map(StreamExt::next)) => match relisted {
                Some((position, event)) => controller.on_relisted(position, event, Now::read())?,
                None => further_list = None,
            },
            Some(done) = in_flight.next() => match done {
                Done::Job(job, outcome) => controller.on_outcome(&job, outcome, Now::read()),
                Done::Status(patch, reply) => controller.on_status_reply(&patch, reply, Now::read()),
            },
            () = tokio::time::sleep_until(until.into()) => {}
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
        }
    }
    ensure!(!args.once, "stopped before the sweep was over");
    Ok(())
}
