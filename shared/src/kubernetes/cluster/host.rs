//! The cluster, as Kubewarden's host calls give it.

use std::collections::BTreeSet;

use kubewarden_policy_sdk::host_capabilities::kubernetes::{
    GetResourceRequest, ListAllResourcesRequest, ListResourcesByNamespaceRequest,
};
use serde::Serialize;

use super::query::{Cluster, Query};

pub(crate) struct Host;

/// The SDK's own calls decode the answer into typed objects, which custom kinds do not have.
fn call(operation: &str, request: &impl Serialize) -> Result<String, String> {
    let request = serde_json::to_vec(request).map_err(|error| error.to_string())?;
    let answer = wapc_guest::host_call("kubewarden", "kubernetes", operation, &request);
    String::from_utf8(answer.map_err(|error| error.to_string())?)
        .map_err(|_| "the answer is not UTF-8".to_owned())
}

fn masks(query: Query<'_>) -> Option<BTreeSet<String>> {
    // An empty set of masks would keep everything.
    Some(query.fields.iter().chain(&["metadata"]).map(|field| (*field).to_owned()).collect())
}

impl Cluster for Host {
    fn list(&self, query: Query<'_>) -> Result<String, String> {
        let (api_version, kind) = (query.kind.api_version.to_owned(), query.kind.kind.to_owned());
        let (label_selector, field_selector, field_masks) =
            (query.label_selector.map(str::to_owned), None, masks(query));
        match query.namespace.map(str::to_owned) {
            Some(namespace) => call(
                "list_resources_by_namespace",
                &ListResourcesByNamespaceRequest {
                    api_version,
                    kind,
                    namespace,
                    label_selector,
                    field_selector,
                    field_masks,
                },
            ),
            None => call(
                "list_resources_all",
                &ListAllResourcesRequest { api_version, kind, label_selector, field_selector, field_masks },
            ),
        }
    }

    fn get(&self, query: Query<'_>, name: &str) -> Result<Option<String>, String> {
        let request = GetResourceRequest {
            api_version: query.kind.api_version.to_owned(),
            kind: query.kind.kind.to_owned(),
            name: name.to_owned(),
            namespace: query.namespace.map(str::to_owned),
            disable_cache: false,
            field_masks: masks(query),
        };
        // The host tells a missing object from a missing CRD or an outage only by these words.
        let absent = format!("Cannot find {}/{} named", request.api_version, request.kind);
        match call("get_resource", &request) {
            Err(error) if error.contains(&absent) => Ok(None),
            answer => answer.map(Some),
        }
    }
}
