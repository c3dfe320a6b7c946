//! Before the release, or its last policy, is removed.

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value, json};
use tracing::info;

use crate::advice::Advice;
use crate::objects::{self, Annotated};
use crate::policy::Policy;
use crate::release::Release;
use crate::written_fields::Abandoned;
use crate::{access, pause, webhooks};

/// For Helm and Flux.
pub async fn run(release: &Release) -> Result<()> {
    let installed = release.policies().await?;
    if is_installed_by_helm(&installed) {
        return remove_release(release).await;
    }
    access::grant_objects_of(release, &installed).await?;
    only_check(release, &installed).await
}

/// The output of `helm template` has this hook's Job too, and applying that must not remove anything.
pub fn is_installed_by_helm(policies: &[Policy]) -> bool {
    policies
        .iter()
        .all(|policy| policy.is_restorer() || policy.annotations.contains_key("meta.helm.sh/release-name"))
}

pub async fn remove_release(release: &Release) -> Result<()> {
    let installed = release.policies().await?;
    let advice = Advice::new(&release.plan, &installed);
    access::grant_objects_of(release, &installed).await?;
    if let Some(abandoned) = Abandoned::find(release, &installed, &[]).await? {
        bail!(
            "nothing was removed, because {} Then run `{}`. {}",
            abandoned.danger(),
            abandoned.command_to_agree(),
            advice.to_uninstall_again()
        );
    }
    remove_policies(release, &format!("{} {}", advice.to_uninstall_again(), advice.to_uninstall_anyway()))
        .await
}

/// With all that an unfinished upgrade has left. `advice` says how to go on if that fails.
pub async fn remove_policies(release: &Release, advice: &str) -> Result<()> {
    restore_and_delete(release, advice).await?;
    pause::end(release).await?;
    access::drop_kept_reads(release).await
}

pub async fn restore_and_delete(release: &Release, advice: &str) -> Result<()> {
    let policies = release.policies().await?;
    // A verifying policy would refuse what a drained policy no longer writes.
    release.delete(policies.iter().filter(|policy| policy.is_verifying())).await?;
    drain(release, &policies).await?;

    let policies = release.policies().await?;
    let left = objects::restore(release, &policies, |_| true).await?;
    ensure!(
        left.is_empty(),
        "the rules are dropped, but the policies were not removed, because these objects do not have their owners' values back: {}. \
         Check that the policy server runs, and remove what refuses the writes. {advice}",
        objects::listing(&left, Annotated::describe)
    );
    // The installer would take the policy server's reads away while the webhooks still call it.
    release.delete(&policies).await?;
    webhooks::remove_orphans(release).await
}

async fn drain(release: &Release, policies: &[Policy]) -> Result<()> {
    // One that never got a webhook has written nothing.
    let may_hold = |policy: &Policy| policy.install().is_some() && policy.has_webhook;
    for policy in policies.iter().filter(|policy| policy.install().is_some()) {
        let dropped: Map<_, _> =
            policy.overriding_settings().into_iter().map(|key| (key.to_owned(), Value::Null)).collect();
        if !dropped.is_empty() {
            info!("dropping the rules of {}", policy.name);
            release.policy_objects().patch(&policy.name, json!({ "spec": { "settings": dropped } })).await?;
        }
    }
    // If the rollout never ends, what counts is still whether any object is held.
    if policies.iter().any(may_hold) {
        release.await_rollout(may_hold).await?;
    }
    Ok(())
}

pub async fn only_check(release: &Release, policies: &[Policy]) -> Result<()> {
    let mut held = objects::find(release, policies).await?;
    held.retain(|object| object.has_baseline);
    ensure!(
        held.is_empty(),
        "Helm did not install these policies, so they are left as they are, and these objects still hold values that they wrote: {}. \
         To remove them, first set the value drain to true, and wait until the objects are restored.",
        objects::listing(&held, Annotated::describe)
    );
    Ok(())
}
