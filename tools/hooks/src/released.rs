//! The hooks as an earlier chart expects them, for when it runs this image: in a rollback to it, say. That chart
//! sends a policy its old kinds for one more revision, and lets the hooks create nothing.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::advice::Advice;
use crate::objects::{self, Annotated};
use crate::policy::Policy;
use crate::release::Release;
use crate::stage::Stage;
use crate::{uninstall, upgrade, webhooks};

pub async fn run(release: &Release, stage: Stage) -> Result<()> {
    let mut installed = release.policies().await?;
    installed.retain(|policy| release.plan.owns_name(&policy.name));
    let advice = Advice::new(&release.plan, &installed);
    match stage {
        Stage::Before => before(release, &installed, &advice).await,
        Stage::After => after(release, &installed, &advice).await,
        _ if uninstall::is_installed_by_helm(&installed) => {
            uninstall::restore_and_delete(release, &advice.to_uninstall_again()).await
        }
        _ => uninstall::only_check(release, &installed).await,
    }
}

async fn before(release: &Release, installed: &[Policy], advice: &Advice<'_>) -> Result<()> {
    upgrade::require_valid_settings(&release.plan, advice)?;
    let planned = release.plan.read_policies()?;
    refuse_to_strand(release, &planned).await?;
    webhooks::remove_orphans(release).await?;

    let is_unchanged = |old: &Policy| {
        let is_held = release.plan.named(&old.name).is_some_and(|new| new.is_held);
        !is_held
            && planned.iter().any(|new| new.name == old.name && new.verify_digest() == old.verify_digest())
    };
    let (deleted, others): (Vec<_>, Vec<_>) =
        installed.iter().partition(|old| planned.is_empty() || old.is_verifying() && !is_unchanged(old));
    for policy in others.into_iter().filter(|old| release.plan.has_successor_of(&old.name)) {
        upgrade::keep_meanwhile(release, policy).await?;
    }
    release.delete(deleted).await
}

async fn refuse_to_strand(release: &Release, planned: &[Policy]) -> Result<()> {
    let is_stranded = |object: &Annotated| {
        object.has_baseline && !planned.iter().any(|policy| object.is_restorable_by(policy))
    };
    let (drained, ruling): (Vec<_>, Vec<_>) =
        release.policies().await?.into_iter().partition(|policy| policy.overriding_settings().is_empty());
    let mut stranded = objects::find(release, &ruling).await?;
    stranded.retain(is_stranded);
    if stranded.is_empty() {
        stranded = objects::restore(release, &drained, is_stranded).await?;
    }
    ensure!(
        stranded.is_empty(),
        "nothing was changed, because no policy would be left to give these objects their owners' values back: {}. \
         First upgrade with the old values and `drain: true` on each policy named here. Then make this change.",
        objects::listing(&stranded, Annotated::describe)
    );
    Ok(())
}

async fn after(release: &Release, installed: &[Policy], advice: &Advice<'_>) -> Result<()> {
    upgrade::require_rollout(release, advice).await?;
    let mut has_changed = upgrade::remove_retired(release, installed).await?;
    for held in release.plan.policies.iter().filter(|planned| planned.is_held) {
        let patch = json!({ "spec": { "matchConditions": held.spec.get("matchConditions") } });
        release.policy_objects().patch(&held.name, patch).await?;
        has_changed = true;
    }
    webhooks::remove_orphans(release).await?;
    if has_changed {
        upgrade::require_rollout(release, advice).await?;
    }
    Ok(())
}
