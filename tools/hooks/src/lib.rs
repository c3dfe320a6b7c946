//! The chart's Helm hooks. They order what Helm and Kubewarden would do all at once. The waker's image runs them.

mod objects;
mod plan;
mod policy;
mod release;
mod uninstall;
mod upgrade;
mod webhooks;

use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use kube::Client;

use plan::Plan;
pub use release::Limits;
use release::Release;

#[derive(Clone, Copy, ValueEnum)]
pub enum Stage {
    /// Refuse bad settings, and a change that would leave an object unrestored
    Before,
    /// Wait for the rollout, and remove what it has replaced
    After,
    /// Restore every object, and remove the policies and their webhooks
    Uninstall,
}

/// `plan` is the ConfigMap that lists the release's policies, as `NAMESPACE/NAME`.
pub async fn run(client: Client, stage: Stage, plan: &str, limits: Limits) -> Result<()> {
    let deadline = Instant::now() + limits.timeout;
    let release = Release { plan: Plan::fetch(&client, plan).await?, client, deadline, limits };
    match stage {
        Stage::Before => upgrade::before(&release).await,
        Stage::After => upgrade::after(&release).await,
        Stage::Uninstall => uninstall::run(&release).await,
    }
}
