//! Reading and changing the release's policies, and waiting for Kubewarden.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kube::Client;
use kube::api::{Api, DeleteParams, DynamicObject, ListParams, Patch, PatchParams};
use serde_json::Value;
use tracing::info;
use wherewhen_client::Resource;
use wherewhen_shared::text::message::names;

use crate::plan::Plan;
use crate::policy::Policy;

const POLL: Duration = Duration::from_millis(500);

pub struct Limits {
    /// How long a hook may wait, in all.
    pub timeout: Duration,
    /// Patches in a second, with 0 for no cap.
    pub rate: u32,
    pub concurrency: usize,
}

pub struct Release {
    pub client: Client,
    pub plan: Plan,
    pub deadline: Instant,
    pub limits: Limits,
}

/// For a request that has nothing left to do once its object is gone.
pub fn unless_gone<T>(result: kube::Result<T>) -> kube::Result<()> {
    match result {
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(()),
        other => other.map(drop),
    }
}

impl Release {
    fn api(&self) -> Api<DynamicObject> {
        Api::all_with(self.client.clone(), &*Resource::policies(&self.client).api)
    }

    pub async fn policies(&self) -> Result<Vec<Policy>> {
        let labels =
            format!("app.kubernetes.io/name=wherewhen,app.kubernetes.io/instance={}", self.plan.release);
        let listed = self.api().list(&ListParams::default().labels(&labels)).await;
        let listed = listed.context("cannot list the ClusterAdmissionPolicies; is Kubewarden installed?")?;
        listed.iter().map(|policy| Policy::read(&serde_json::to_value(policy)?)).collect()
    }

    pub async fn patch(&self, policy: &Policy, patch: Value) -> Result<()> {
        let patched = self.api().patch(&policy.name, &PatchParams::default(), &Patch::Merge(patch)).await;
        unless_gone(patched).with_context(|| format!("cannot change the policy {}", policy.name))
    }

    /// Kubewarden's finalizer keeps a policy until its webhook is gone.
    pub async fn delete(&self, policies: &[&Policy]) -> Result<()> {
        for Policy { name, .. } in policies {
            info!("deleting the policy {name}");
            let deleted = self.api().delete(name, &DeleteParams::default()).await;
            unless_gone(deleted).with_context(|| format!("cannot delete the policy {name}"))?;
        }
        loop {
            let mut left = self.policies().await?;
            left.retain(|policy| policies.iter().any(|deleted| deleted.name == policy.name));
            if left.is_empty() {
                return Ok(());
            }
            ensure!(
                self.pause().await,
                "Kubewarden has not let go of {}; is its controller running?",
                names(left.iter().map(|policy| &policy.name))
            );
        }
    }

    /// Whether there is time for another try.
    pub async fn pause(&self) -> bool {
        tokio::time::sleep(POLL).await;
        Instant::now() < self.deadline
    }

    /// Waits until these have been live for longer than Kubewarden takes to notice a change.
    /// Gives the names of those that are not, when the time is up.
    pub async fn await_rollout(&self, is_awaited: impl Fn(&Policy) -> bool) -> Result<Vec<String>> {
        let mut live_since = Instant::now();
        loop {
            let policies = self.policies().await?.into_iter();
            let behind = policies.filter(|policy| is_awaited(policy) && !policy.is_active);
            let behind: Vec<_> = behind.map(|policy| policy.name).collect();
            if !behind.is_empty() {
                live_since = Instant::now();
            }
            if live_since.elapsed() > Policy::REACTION || !self.pause().await {
                return Ok(behind);
            }
        }
    }
}
