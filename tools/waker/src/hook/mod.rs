//! The chart's Helm hooks. They order what Helm and Kubewarden would do all at once.

mod holdings;
mod plan;
mod policy;
mod release;
mod uninstall;
mod upgrade;
mod webhooks;

use std::time::Instant;

use anyhow::Result;
use kube::Client;

use crate::args::{Args, Stage};
use plan::Plan;
use release::Release;

pub async fn run(client: Client, stage: Stage, plan: &str, args: &Args) -> Result<()> {
    let deadline = Instant::now() + args.hook_timeout;
    let release = Release { plan: Plan::fetch(&client, plan).await?, client, deadline, args };
    match stage {
        Stage::Before => upgrade::before(&release).await,
        Stage::After => upgrade::after(&release).await,
        Stage::Uninstall => uninstall::run(&release).await,
    }
}
