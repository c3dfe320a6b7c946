//! A watched resource, and the requests that the waker makes about its objects.

use std::sync::Arc;

use anyhow::Result;
use axum::http;
use k8s_openapi::api::core::v1::ObjectReference;
use kube::api::{Api, ApiResource, GetParams, Patch, PatchParams};
use kube::core::{Request, Resource as KubeResource, request};
use kube::{Client, discovery};
use serde_json::Value;
use wherewhen_shared::contract::Family;

use crate::events::Notice;
use crate::intake;
use crate::job::Objects;
use crate::lean::{Metadata, Whole};
use crate::object::{Key, Summary};

const MANAGER: &str = "wherewhen-waker";

/// As it is named on the command line.
#[derive(Clone)]
pub struct Wanted {
    pub name: String,
    pub holds_rules: bool,
}

impl Wanted {
    /// Whose rules it holds, if it is one of the project's own kinds, which get `affectedResources`.
    pub fn counted_family(&self) -> Option<Family> {
        let holds =
            |family: &Family| family.rule_objects().is_some_and(|resource| resource.name() == self.name);
        if self.holds_rules { Family::ALL.into_iter().find(holds) } else { None }
    }

    /// `None` if the cluster does not have it, as before its CRD is installed.
    pub async fn discover(&self, client: &Client) -> Result<Option<Resource>> {
        let (plural, group) = self.name.split_once('.').unwrap_or((&self.name, ""));
        let group = match discovery::oneshot::group(client, group).await {
            Err(kube::Error::Discovery(_)) => return Ok(None),
            found => found?,
        };
        let found =
            group.resources_by_stability().into_iter().find(|(resource, _)| resource.plural == plural);
        Ok(found.map(|(api, _)| Resource {
            client: client.clone(),
            api: api.into(),
            holds_rules: self.holds_rules,
        }))
    }
}

/// Only rule objects are read whole; of the others, only the metadata.
#[derive(Clone)]
pub struct Resource {
    client: Client,
    api: Arc<ApiResource>,
    pub holds_rules: bool,
}

impl Resource {
    /// An empty namespace stands for all, or for none.
    pub fn api<K: KubeResource<DynamicType = ApiResource, Scope = kube::core::DynamicResourceScope>>(
        &self,
        namespace: &str,
    ) -> Api<K> {
        match namespace {
            "" => Api::all_with(self.client.clone(), &*self.api),
            _ => Api::namespaced_with(self.client.clone(), namespace, &*self.api),
        }
    }

    pub fn kind_and_plural(&self) -> (&str, &str) {
        (&self.api.kind, &self.api.plural)
    }

    pub async fn tell(&self, key: &Key, uid: &str, notice: &Notice) -> kube::Result<()> {
        let regarding = ObjectReference {
            api_version: Some(self.api.api_version.clone()),
            kind: Some(self.api.kind.clone()),
            namespace: (!key.namespace.is_empty()).then(|| key.namespace.to_string()),
            name: Some(key.name.to_string()),
            uid: Some(uid.to_owned()),
            ..ObjectReference::default()
        };
        notice.publish(self.client.clone(), regarding).await
    }

    pub fn summarise_whole(&self, object: &Whole) -> Option<Summary> {
        Summary::of(&self.api.kind, &object.metadata, Some(&object.body()))
    }

    pub fn summarise(&self, object: &Metadata) -> Option<Summary> {
        Summary::of(&self.api.kind, &object.metadata, None)
    }

    fn path_to(&self, key: &Key) -> Request {
        Request::new(self.api::<Metadata>(&key.namespace).resource_url())
    }

    async fn send(
        &self,
        request: Result<http::Request<Vec<u8>>, request::Error>,
    ) -> kube::Result<Option<Summary>> {
        let request = request.map_err(kube::Error::BuildRequest)?;
        let (summary, warnings) = if self.holds_rules {
            let (object, warnings) = intake::object(&self.client, request).await?;
            (self.summarise_whole(&object), warnings)
        } else {
            let (object, warnings) = intake::object(&self.client, request).await?;
            (self.summarise(&object), warnings)
        };
        Ok(summary.map(|summary| Summary { warnings, ..summary }))
    }
}

impl Objects for Resource {
    async fn get(&self, key: &Key) -> kube::Result<Option<Summary>> {
        let get = if self.holds_rules { Request::get } else { Request::get_metadata };
        self.send(get(&self.path_to(key), &key.name, &GetParams::default())).await
    }

    async fn patch(&self, key: &Key, body: Value, dry_run: bool) -> kube::Result<Option<Summary>> {
        let options =
            PatchParams { dry_run, field_manager: Some(MANAGER.to_owned()), ..PatchParams::default() };
        let patch = if self.holds_rules { Request::patch } else { Request::patch_metadata };
        self.send(patch(&self.path_to(key), &key.name, &options, &Patch::Merge(body))).await
    }
}
