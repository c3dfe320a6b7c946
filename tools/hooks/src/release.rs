//! Reading and changing the release's objects, and waiting for Kubewarden.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kube::Client;
use kube::api::{Api, ApiResource, DeleteParams, DynamicObject, ListParams, ObjectMeta, Patch, PatchParams};
use serde_json::{Value, json};
use tracing::info;
use wherewhen_client::Resource;
use wherewhen_installed::ClusterAdmissionPolicy;
use wherewhen_shared::text::message::names;

use crate::plan::Plan;
use crate::policy::Policy;

const POLL: Duration = Duration::from_millis(500);
const FIELD_MANAGER: &str = "wherewhen-hooks";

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

/// The objects of one kind in one namespace, or in the whole cluster.
pub struct Objects {
    pub api: Api<DynamicObject>,
    kind: ApiResource,
}

/// `None` if the object, or its kind, is not there.
pub fn if_present<T>(result: kube::Result<T>) -> kube::Result<Option<T>> {
    match result {
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
        other => other.map(Some),
    }
}

impl Objects {
    /// Creates the object, or sets these fields of it.
    pub async fn apply(&self, name: &str, mut fields: Value) -> Result<()> {
        let metadata =
            fields.as_object_mut().and_then(|members| members.remove("metadata")).unwrap_or(json!({}));
        let mut object = DynamicObject::new(name, &self.kind);
        object.metadata = ObjectMeta { name: object.metadata.name, ..serde_json::from_value(metadata)? };
        let object = object.data(fields);
        let applied =
            self.api.patch(name, &PatchParams::apply(FIELD_MANAGER).force(), &Patch::Apply(object)).await;
        applied.map(drop).with_context(|| format!("cannot write the {} {name}", self.kind.kind))
    }

    /// A merge patch, if the object is there.
    pub async fn patch(&self, name: &str, patch: Value) -> Result<()> {
        let patched = if_present(self.api.patch(name, &PatchParams::default(), &Patch::Merge(patch)).await);
        patched.map(drop).with_context(|| format!("cannot change the {} {name}", self.kind.kind))
    }

    /// Whether it was there.
    pub async fn delete(&self, name: &str) -> Result<bool> {
        let deleted = if_present(self.api.delete(name, &DeleteParams::default()).await);
        Ok(deleted.with_context(|| format!("cannot delete the {} {name}", self.kind.kind))?.is_some())
    }

    /// None, if the cluster does not have the kind.
    pub async fn list(&self, which: &ListParams) -> Result<Vec<DynamicObject>> {
        let listed = if_present(self.api.list(which).await);
        let listed = listed.with_context(|| format!("cannot list the {}", self.kind.plural))?;
        Ok(listed.map(|list| list.items).unwrap_or_default())
    }
}

impl Release {
    pub fn new(plan: Plan, client: Client, limits: Limits) -> Self {
        Self { plan, client, deadline: Instant::now() + limits.timeout, limits }
    }

    fn of_kind(&self, kind: ApiResource, namespace: Option<&str>) -> Objects {
        let api = match namespace {
            Some(namespace) => Api::namespaced_with(self.client.clone(), namespace, &kind),
            None => Api::all_with(self.client.clone(), &kind),
        };
        Objects { api, kind }
    }

    pub fn objects<K: kube::Resource<DynamicType = ()>>(&self, namespace: Option<&str>) -> Objects {
        self.of_kind(ApiResource::erase::<K>(&()), namespace)
    }

    /// In the release's namespace.
    pub fn own<K: kube::Resource<DynamicType = ()>>(&self) -> Objects {
        self.objects::<K>(Some(&self.plan.namespace))
    }

    pub fn policy_objects(&self) -> Objects {
        self.of_kind(ApiResource::clone(&Resource::policies(&self.client).api), None)
    }

    /// Known by their policy server, since Argo CD may put another name into the label `app.kubernetes.io/instance`.
    pub async fn policies(&self) -> Result<Vec<Policy>> {
        let ours = ListParams::default().labels("app.kubernetes.io/name=wherewhen");
        let mut listed = self.policy_objects().list(&ours).await?;
        listed.retain(|policy| policy.data.pointer("/spec/policyServer") == Some(&json!(self.plan.prefix)));
        listed.iter().map(|policy| Policy::read(serde_json::to_value(policy)?)).collect()
    }

    /// Kubewarden's finalizer keeps a policy until its webhook is gone.
    pub async fn delete<'p>(&self, policies: impl IntoIterator<Item = &'p Policy>) -> Result<()> {
        let deleted: Vec<_> = policies.into_iter().map(|policy| &policy.name).collect();
        for name in &deleted {
            info!("deleting the policy {name}");
            self.policy_objects().delete(name).await?;
        }
        loop {
            let mut left = self.policies().await?;
            left.retain(|policy| deleted.contains(&&policy.name));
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
            let behind: Vec<_> = behind.map(|policy| policy.name.clone()).collect();
            if !behind.is_empty() {
                live_since = Instant::now();
            }
            if live_since.elapsed() > ClusterAdmissionPolicy::REACTION || !self.pause().await {
                return Ok(behind);
            }
        }
    }
}
