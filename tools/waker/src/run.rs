//! The main loop: news goes into the agenda, and jobs come out at a capped rate.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::future::OptionFuture;
use futures::stream::{self, FuturesUnordered, StreamExt, select_all};
use kube::Client;
use tokio::signal::unix::{SignalKind, signal};

use crate::args::Args;
use crate::clock::Now;
use crate::job::Outcome;
use crate::pace::Pace;
use crate::throttle::Throttle;
use crate::waker::Waker;
use crate::watch::Feed;
use crate::{serve, watch};

/// How often counts and gauges are brought up to date, and a wall clock that was set is noticed.
const TICK: Duration = Duration::from_secs(1);

pub async fn run(client: Client, throttle: &Throttle, args: &Args) -> Result<()> {
    let mut waker = Waker::new(args);
    let wanted = waker.wanted.iter().cloned().enumerate();
    let mut news = select_all(
        wanted.map(|(position, wanted)| watch::objects(client.clone(), throttle.clone(), position, wanted)),
    );
    news.extend(
        args.policies.iter().map(|name| watch::policy(client.clone(), throttle.clone(), name.clone())),
    );
    if args.watch_namespaces && !args.once {
        news.push(watch::namespaces(client.clone(), throttle.clone()));
    }
    if !args.once {
        serve::start(args.listen, Arc::clone(&waker.metrics)).await?;
    }
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);

    let start = Instant::now();
    let (mut pace, mut in_flight) = (Pace::new(args.rate, start), FuturesUnordered::new());
    let (mut next_tick, mut next_sweep) = (start, start + args.sweep_every);
    let mut revisits: Option<Feed> = None;
    loop {
        let now = Now::read();
        if now.steady >= next_sweep {
            waker.sweep(now);
            revisits.get_or_insert_with(|| {
                let resources = stream::iter(waker.take_incomplete());
                resources.flat_map(|(position, resource)| watch::revisit(position, resource)).boxed_local()
            });
            next_sweep = now.steady + args.sweep_every;
        }
        if now.steady >= next_tick {
            waker.tick(now);
            next_tick = now.steady + TICK;
            if args.once && waker.is_settled() {
                return waker.conclude();
            }
        }
        let wait = |pace: &Pace| pace.wait(now.steady).max(throttle.wait(now.steady));
        while in_flight.len() < args.concurrency.into()
            && wait(&pace).is_zero()
            && let Some(job) = waker.next_job(now)
        {
            pace.spend(now.steady);
            let resource = waker.resources.get(&job.key.resource).cloned();
            in_flight.push(async move {
                (if let Some(resource) = resource { job.run(&resource).await } else { Outcome::Gone }, job)
            });
        }

        let until = match waker.next_moment(now) {
            Some(moment) if in_flight.len() < args.concurrency.into() => {
                moment.max(now.steady + wait(&pace)).min(next_tick)
            }
            _ => next_tick,
        };
        let revisit =
            OptionFuture::from(revisits.as_mut().filter(|_| waker.takes_visitors()).map(StreamExt::next));
        tokio::select! {
            Some(news) = news.next() => waker.hear(news, Now::read())?,
            Some(news) = revisit => match news {
                Some(news) => waker.hear(news, Now::read())?,
                None => revisits = None,
            },
            Some((outcome, job)) = in_flight.next() => waker.finish(&job, outcome, Now::read()),
            () = tokio::time::sleep_until(until.into()) => {}
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
        }
    }
    ensure!(!args.once, "stopped before the sweep was over");
    Ok(())
}
