//! One resource of the cluster, and the requests about its objects.

use std::sync::Arc;

use anyhow::Result;
use kube::api::{ApiResource, DynamicObject, GetParams, GroupVersionKind, ObjectMeta, Patch, PatchParams};
use kube::core::Request;
use kube::{Client, discovery};
use serde_json::Value;

use crate::body;
use crate::lean::Lean;

const FIELD_MANAGER: &str = "wherewhen-waker";

#[derive(Clone)]
pub struct Resource {
    pub client: Client,
    pub api: Arc<ApiResource>,
    /// Otherwise the API server is asked for the metadata alone.
    pub is_read_whole: bool,
}

/// As `deployments.apps shop/web`.
pub fn title(resource: &str, namespace: &str, name: &str) -> String {
    let slash = if namespace.is_empty() { "" } else { "/" };
    format!("{resource} {namespace}{slash}{name}")
}

impl Resource {
    pub fn new(client: &Client, api: ApiResource) -> Self {
        Self { client: client.clone(), api: api.into(), is_read_whole: false }
    }

    pub fn policies(client: &Client) -> Self {
        let kind = GroupVersionKind::gvk("policies.kubewarden.io", "v1", "ClusterAdmissionPolicy");
        Self { is_read_whole: true, ..Self::new(client, ApiResource::from_gvk(&kind)) }
    }

    /// `None` if the cluster does not have it, as before its CRD is installed.
    pub async fn discover(client: &Client, (plural, group): (&str, &str)) -> Result<Option<Self>> {
        let group = match discovery::oneshot::group(client, group).await {
            Err(kube::Error::Discovery(_)) => return Ok(None),
            found => found?,
        };
        let found =
            group.resources_by_stability().into_iter().find(|(resource, _)| resource.plural == plural);
        Ok(found.map(|(api, _)| Self::new(client, api)))
    }

    /// The policies pass an object that is being deleted, and a ReplicaSet has its Deployment's annotations.
    pub fn is_never_patched(&self, metadata: &ObjectMeta) -> bool {
        let has_controller =
            metadata.owner_references.iter().flatten().any(|owner| owner.controller == Some(true));
        metadata.deletion_timestamp.is_some() || self.api.kind == "ReplicaSet" && has_controller
    }

    /// An empty namespace stands for all, or for none.
    pub(crate) fn path(&self, namespace: &str) -> Request {
        let namespace = (!namespace.is_empty()).then_some(namespace);
        Request::new(<DynamicObject as kube::Resource>::url_path(&self.api, namespace))
    }

    /// With the API server's warnings.
    pub async fn get(&self, namespace: &str, name: &str) -> kube::Result<(Lean, Vec<String>)> {
        let get = if self.is_read_whole { Request::get } else { Request::get_metadata };
        let request = get(&self.path(namespace), name, &GetParams::default());
        body::object(&self.client, request.map_err(kube::Error::BuildRequest)?).await
    }

    /// A merge patch. It gives the object as it is then stored, with the webhooks' warnings.
    pub async fn patch(
        &self,
        namespace: &str,
        name: &str,
        body: Value,
        dry_run: bool,
    ) -> kube::Result<(Lean, Vec<String>)> {
        let options =
            PatchParams { dry_run, field_manager: Some(FIELD_MANAGER.to_owned()), ..PatchParams::default() };
        let patch = if self.is_read_whole { Request::patch } else { Request::patch_metadata };
        let request = patch(&self.path(namespace), name, &options, &Patch::Merge(body));
        body::object(&self.client, request.map_err(kube::Error::BuildRequest)?).await
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::apps::v1::ReplicaSet;
    use k8s_openapi::api::core::v1::Pod;
    use serde_json::json;

    use super::*;

    #[tokio::test]
    async fn replica_sets_with_a_controller_and_dying_objects_are_never_patched() {
        let unused =
            tower::service_fn(async |_| Err::<http::Response<kube::client::Body>, _>("no request is sent"));
        let client = Client::new(unused, "default");
        let owned = json!({ "ownerReferences": [{ "apiVersion": "v1", "kind": "K", "name": "n", "uid": "u", "controller": true }] });
        let table = [
            (ApiResource::erase::<ReplicaSet>(&()), owned.clone(), true),
            (ApiResource::erase::<ReplicaSet>(&()), json!({}), false),
            (ApiResource::erase::<Pod>(&()), owned, false),
            (ApiResource::erase::<Pod>(&()), json!({ "deletionTimestamp": "2026-01-01T00:00:00Z" }), true),
        ];
        for (api, metadata, expected) in table {
            let resource = Resource::new(&client, api);
            assert_eq!(resource.is_never_patched(&serde_json::from_value(metadata).unwrap()), expected);
        }
    }
}
