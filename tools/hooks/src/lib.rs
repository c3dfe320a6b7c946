//! The chart's hooks. The chart renders only the final state, and these do what is needed on the way to it. They
//! never change a field that the chart renders, so a tool that corrects drift has nothing to undo.
//!
//! For example, an upgrade at night removes the last rule for CronJobs, so the scaler will no longer be sent any.
//! `before` adds a copy of the scaler that has no rules, and that is sent only the hooks' own writes. Helm applies
//! the chart. `after` waits for the rollout, patches each suspended CronJob through that copy, and deletes the copy.

mod access;
mod advice;
mod argocd;
mod declared_fields;
mod installer;
mod objects;
mod pause;
mod plan;
mod policy;
mod release;
mod released;
mod restorers;
mod stage;
mod uninstall;
mod upgrade;
mod webhooks;
mod written_fields;

use anyhow::Result;
use kube::Client;

use installer::Installer;
use plan::Plan;
pub use release::Limits;
use release::Release;
pub use stage::Stage;

/// `plan` is the ConfigMap that lists the release's policies, as `NAMESPACE/NAME`.
pub async fn run(client: Client, stage: Stage, plan: &str, limits: Limits) -> Result<()> {
    let release = Release::new(Plan::fetch(&client, plan).await?, client, limits);
    if release.plan.is_from_earlier_chart() {
        return released::run(&release, stage).await;
    }
    match (stage, release.plan.installer) {
        (Stage::Before, Installer::ArgoCd) => {
            argocd::sync(&release, "before", upgrade::before(&release)).await
        }
        (Stage::After, Installer::ArgoCd) => argocd::sync(&release, "after", upgrade::after(&release)).await,
        (Stage::Uninstall, Installer::ArgoCd) => argocd::start_finalize_job(&release).await,
        (Stage::Before, _) => upgrade::before(&release).await,
        (Stage::After, _) => upgrade::after(&release).await,
        (Stage::Uninstall, _) => uninstall::run(&release).await,
        (Stage::Finalize, _) => argocd::finalize(release).await,
    }
}
