//! What Argo CD needs beyond Helm's hooks.
//!
//! It may go on deleting an Application without waiting for the pre-delete hook. But it deletes the last sync wave
//! first, and waits for that. So the ConfigMap in that wave gets a finalizer, and the pre-delete hook only starts a
//! Job that restores everything and then removes the finalizer. That Job acts only once the ConfigMap is being
//! deleted, because the hook also runs when an Application is deleted and its resources are to stay.

use std::time::{Duration, Instant};

use anyhow::Result;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::api::{Patch, PatchParams};
use serde_json::json;
use tracing::{error, info, warn};

use crate::release::Release;
use crate::uninstall;

const FINALIZER: &str = "wherewhen.policy/restore";
const RETRY_AFTER: Duration = Duration::from_secs(5);

/// Runs one hook of a sync. `job` is the end of its Job's name.
pub async fn sync(release: &Release, job: &str, hook: impl Future<Output = Result<()>>) -> Result<()> {
    if let Err(refusal) = hook.await {
        show_in_application(release, job, &format!("{refusal:#}")).await;
        return Err(refusal);
    }
    let fields = json!({ "metadata": { "finalizers": [FINALIZER] } });
    release.own::<ConfigMap>().apply(&release.plan.name_of("removal"), fields).await
}

/// Argo CD shows only the message of a Job's `Failed` condition, which Kubernetes copies from this one.
async fn show_in_application(release: &Release, job: &str, message: &str) {
    let now = Time(Timestamp::now());
    let condition = json!({ "type": "FailureTarget", "status": "True", "reason": "Refused", "message": message, "lastTransitionTime": now });
    let patch = Patch::Strategic(json!({ "status": { "conditions": [condition] } }));
    let jobs = release.own::<Job>().api;
    if let Err(cause) = jobs.patch_status(&release.plan.name_of(job), &PatchParams::default(), &patch).await {
        warn!("cannot put the cause into the Job's status: {cause}");
    }
}

/// Argo CD deletes the plan's ConfigMap last, and the Job goes with it.
pub async fn start_finalize_job(release: &Release) -> Result<()> {
    let plan = &release.plan;
    let owner = json!({ "apiVersion": "v1", "kind": "ConfigMap", "name": plan.metadata.name, "uid": plan.metadata.uid });
    let job =
        json!({ "metadata": { "ownerReferences": [owner] }, "spec": { "template": plan.finalize_pod } });
    release.own::<Job>().apply(&plan.name_of("finalize"), job).await
}

/// Tries until it succeeds, since nothing would start it again.
pub async fn finalize(mut release: Release) -> Result<()> {
    info!("waiting for Argo CD to delete the ConfigMap {}", release.plan.name_of("removal"));
    loop {
        release.deadline = Instant::now() + release.limits.timeout;
        match try_to_finalize(&release).await {
            Ok(true) => return Ok(()),
            Ok(false) => {}
            Err(refusal) => error!("{refusal:#}"),
        }
        tokio::time::sleep(RETRY_AFTER).await;
    }
}

/// Whether there is nothing left to do.
async fn try_to_finalize(release: &Release) -> Result<bool> {
    let name = release.plan.name_of("removal");
    let Some(marker) = release.own::<ConfigMap>().api.get_opt(&name).await? else { return Ok(true) };
    if marker.metadata.deletion_timestamp.is_none() {
        return Ok(false);
    }
    uninstall::remove_release(release).await?;
    // An apply would create the ConfigMap again, if someone has let it go meanwhile.
    release.own::<ConfigMap>().patch(&name, json!({ "metadata": { "finalizers": null } })).await?;
    Ok(true)
}
