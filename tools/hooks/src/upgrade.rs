//! Around an install, an upgrade or a rollback.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use tracing::info;

use crate::advice::Advice;
use crate::objects::{self, Annotated};
use crate::plan::Plan;
use crate::policy::{Policy, RETIRING};
use crate::release::Release;
use crate::written_fields::{self, Abandoned};
use crate::{access, declared_fields, pause, restorers, uninstall, webhooks};

/// What is to become of an installed policy before the plan is applied.
#[derive(Debug, PartialEq, Eq)]
enum Fate {
    LeftToTheInstaller,
    /// Its webhook must go before any pod has the new settings.
    Deleted,
    /// Its successor gets a webhook only after the rollout.
    KeptMeanwhile,
}

fn fate(policy: &Policy, plan: &Plan) -> Fate {
    let stays = plan.named(&policy.name).is_some();
    if policy.is_verifying() && !(stays && pause::obeys(policy)) {
        Fate::Deleted
    } else if plan.has_successor_of(&policy.name) {
        Fate::KeptMeanwhile
    } else {
        Fate::LeftToTheInstaller
    }
}

pub async fn before(release: &Release) -> Result<()> {
    let installed = release.policies().await?;
    let planned = release.plan.read_policies()?;
    let advice = Advice::new(&release.plan, &installed);
    require_valid_settings(&release.plan, &advice)?;
    access::grant_objects_of(release, &installed).await?;
    if let Some(abandoned) = Abandoned::find(release, &installed, &planned).await? {
        bail!(
            "nothing was changed, because {} Then set the value hooks.abandonWrittenFields to true. {}",
            abandoned.danger(),
            advice.to_apply_new_values()
        );
    }
    declared_fields::require_none_held(release, &installed, &planned, &advice).await?;
    // The policy server goes with the last policy, so nothing could be restored afterwards.
    if planned.is_empty() {
        return uninstall::remove_policies(release, &advice.to_upgrade_again()).await;
    }

    webhooks::remove_orphans(release).await?;
    access::keep_reads(release).await?;
    if pause::is_needed(&installed, &planned) {
        pause::begin(release, &installed).await?;
    }
    let with_fate = |wanted| installed.iter().filter(move |policy| fate(policy, &release.plan) == wanted);
    for policy in with_fate(Fate::KeptMeanwhile) {
        keep_meanwhile(release, policy).await?;
    }
    release.delete(with_fate(Fate::Deleted)).await?;
    restorers::add(release, &installed, &planned).await
}

pub async fn after(release: &Release) -> Result<()> {
    if release.plan.policies.is_empty() {
        return Ok(());
    }
    let installed = release.policies().await?;
    let advice = Advice::new(&release.plan, &installed);
    access::grant_objects_of(release, &installed).await?;
    require_rollout(release, &advice).await?;

    let has_retired = remove_retired(release, &installed).await?;
    let was_paused = pause::end(release).await?;
    let left = restorers::restore(release).await?;
    ensure!(
        left.is_empty(),
        "the new settings are in force, but these objects do not have their owners' values back: {}. \
         Remove what refuses the writes, or raise hooks.timeout. {}",
        objects::listing(&left, Annotated::describe),
        advice.to_upgrade_again()
    );
    release.delete(installed.iter().filter(|policy| policy.is_restorer())).await?;
    webhooks::remove_orphans(release).await?;
    if has_retired || was_paused || installed.iter().any(Policy::is_restorer) {
        require_rollout(release, &advice).await?;
    }
    access::drop_kept_reads(release).await?;
    written_fields::refill(release, &installed).await
}

pub fn require_valid_settings(plan: &Plan, advice: &Advice<'_>) -> Result<()> {
    let faults = plan.faults()?;
    ensure!(
        faults.is_empty(),
        "nothing was changed, because the settings are not valid: {}. Correct them. {}",
        faults.join("; "),
        advice.to_apply_new_values()
    );
    Ok(())
}

/// The annotations that keep Helm, Flux and Argo CD from deleting a policy, or with `false` the patch that removes them.
fn keeping(is_kept: bool) -> Value {
    let annotations = [
        (RETIRING, "true"),
        ("helm.sh/resource-policy", "keep"),
        ("argocd.argoproj.io/sync-options", "Prune=false"),
    ];
    let annotations: Value =
        annotations.into_iter().map(|(key, value)| (key, is_kept.then_some(value))).collect();
    json!({ "metadata": { "annotations": annotations } })
}

pub async fn keep_meanwhile(release: &Release, policy: &Policy) -> Result<()> {
    info!("keeping the policy {} until its successor is active", policy.name);
    release.policy_objects().patch(&policy.name, keeping(true)).await
}

/// Whether there were any.
pub async fn remove_retired(release: &Release, installed: &[Policy]) -> Result<bool> {
    let retiring = installed.iter().filter(|policy| policy.annotations.contains_key(RETIRING));
    // One that is planned again was to be replaced by an upgrade that has been undone.
    let (wanted, retired): (Vec<_>, Vec<_>) =
        retiring.partition(|policy| release.plan.named(&policy.name).is_some());
    for policy in wanted {
        release.policy_objects().patch(&policy.name, keeping(false)).await?;
    }
    release.delete(retired.iter().copied()).await?;
    Ok(!retired.is_empty())
}

pub async fn require_rollout(release: &Release, advice: &Advice<'_>) -> Result<()> {
    let is_awaited = |policy: &Policy| release.plan.named(&policy.name).is_some() || policy.is_restorer();
    let behind = release.await_rollout(is_awaited).await?;
    ensure!(
        behind.is_empty(),
        "these policies did not become active in time: {}. The policy server's new pods are not ready, and any old ones go on \
         with the old settings. See their events and logs in Kubewarden's namespace: they may be unable to pull their image \
         or the modules. Put that right. {}",
        behind.join(", "),
        advice.to_upgrade_again()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replaced_policy_stays_and_a_verifying_one_that_cannot_pause_goes() {
        let planned = |name: &str, alias: &str| json!({ "name": name, "aliases": [name, alias], "annotations": {}, "spec": {} });
        let policies = [planned("a-mutate", "a"), planned("b-verify", "b-verify-monitor")];
        let plan: Plan = serde_json::from_value(json!({ "policies": policies })).unwrap();
        let table = [
            ("a", false, Fate::KeptMeanwhile),
            ("a-mutate", false, Fate::LeftToTheInstaller),
            ("disabled", false, Fate::LeftToTheInstaller),
            ("b-verify", true, Fate::LeftToTheInstaller),
            ("b-verify", false, Fate::Deleted),
            ("disabled-verify", true, Fate::Deleted),
        ];
        for (name, can_pause, expected) in table {
            let settings = if can_pause { json!({ "pausedBy": {} }) } else { json!({}) };
            let spec = json!({ "module": "m", "mutating": false, "rules": [], "settings": settings });
            let policy = Policy::read(json!({ "metadata": { "name": name }, "spec": spec })).unwrap();
            assert_eq!(fate(&policy, &plan), expected, "{name} {can_pause}");
        }
    }
}
