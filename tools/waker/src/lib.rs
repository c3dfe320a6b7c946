//! Sends an empty patch to each object when it is due. The policies do the rest: this program reads
//! no schedule, decides no value and stores nothing.
//!
//! `watching` keeps a little of each object. The `agenda` says which is next, `waking` sends its patch, and
//! `reporting` writes Events, metrics and rule objects' status. The `controller` joins them, and `run` is its loop.

mod agenda;
mod args;
mod clock;
mod controller;
mod reporting;
mod run;
mod throttle;
mod waking;
mod watching;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use wherewhen_hooks::Limits;

use args::Args;
use throttle::Throttle;

#[tokio::main(flavor = "current_thread")]
pub async fn main() -> ExitCode {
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
        let limits =
            Limits { timeout: args.hook_timeout, rate: args.rate, concurrency: args.concurrency.into() };
        return wherewhen_hooks::run(config.try_into()?, stage, plan, limits).await;
    }
    // The agenda retries, so that one object's failures never hold a place among the requests in flight.
    config.default_retry = false;
    let throttle = Throttle::default();
    run::run(throttle.client(config)?, &throttle, &args).await
}
