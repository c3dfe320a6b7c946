//! The Lease that pauses the verifying policies. During a rollout, one pod would refuse what another has written,
//! and a verifying webhook may come a moment before the mutating one.

use std::time::Duration;

use anyhow::Result;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use serde_json::json;
use tracing::info;

use crate::policy::Policy;
use crate::release::Release;

/// The policy server goes by what it has read for this long.
const CACHED_FOR: Duration = Duration::from_secs(5);
/// The Lease runs out after this many times `hooks.timeout`, in case the second hook never runs.
const TIMEOUTS: u32 = 3;

pub fn obeys(policy: &Policy) -> bool {
    policy.spec.settings.get("pausedBy").is_some()
}

/// Whether a verifying policy is new or changed, or has yet to finish an earlier rollout.
pub fn is_needed(installed: &[Policy], planned: &[Policy]) -> bool {
    let is_live = |new: &Policy| {
        installed
            .iter()
            .any(|old| old.name == new.name && old.verify_digest() == new.verify_digest() && old.is_active)
    };
    planned.iter().any(|new| new.is_verifying() && !is_live(new))
}

pub async fn begin(release: &Release, installed: &[Policy]) -> Result<()> {
    info!("pausing the verifying policies until the rollout is over");
    let seconds = (release.limits.timeout * TIMEOUTS).as_secs();
    let spec = json!({ "holderIdentity": release.plan.name_of("hooks"), "renewTime": MicroTime(Timestamp::now()), "leaseDurationSeconds": seconds });
    release.own::<Lease>().apply(&release.plan.name_of("upgrade"), json!({ "spec": spec })).await?;
    if installed.iter().any(obeys) {
        tokio::time::sleep(CACHED_FOR).await;
    }
    Ok(())
}

/// Whether they were paused.
pub async fn end(release: &Release) -> Result<bool> {
    release.own::<Lease>().delete(&release.plan.name_of("upgrade")).await
}
