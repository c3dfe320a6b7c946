//! Sends an empty patch to each object when it is due. The policies do the rest: this program reads
//! no schedule, decides no value and stores nothing.

mod agenda;
mod args;
mod clock;
mod contest;
mod events;
mod footprint;
mod holding;
mod hook;
mod install;
mod intake;
mod job;
mod labels;
mod lean;
mod listing;
mod metrics;
mod namespaces;
mod object;
mod observing;
mod outbox;
mod pace;
mod policies;
mod queue;
mod resource;
mod run;
mod serve;
mod throttle;
mod tracked;
mod waker;
mod watch;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use args::Args;
use throttle::Throttle;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let args = Args::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
    match start(args).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn start(args: Args) -> Result<()> {
    let mut config = kube::Config::infer()
        .await
        .context("found no cluster: neither a kubeconfig nor a service account")?;
    if let (Some(stage), Some(plan)) = (args.hook, &args.hook_plan) {
        return hook::run(config.try_into()?, stage, plan, &args).await;
    }
    // The agenda retries, so that one object's failures never hold a place among the requests in flight.
    config.default_retry = false;
    let throttle = Throttle::default();
    run::run(throttle.client(config)?, &throttle, &args).await
}
