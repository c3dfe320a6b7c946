//! Kubewarden's `kubernetes` host calls, with its field masks and its wording for a missing object.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use wherewhen_shared::kubernetes::cluster::{Cluster, Kind, Query};

pub type SharedCluster = Arc<dyn Cluster + Send + Sync>;

/// What the SDK's three request types have between them.
#[derive(Deserialize)]
struct Read {
    api_version: String,
    kind: String,
    namespace: Option<String>,
    name: Option<String>,
    label_selector: Option<String>,
    field_masks: Option<Vec<String>>,
}

pub fn answer(
    cluster: &dyn Cluster,
    namespace: &str,
    operation: &str,
    query: &[u8],
) -> Result<String, String> {
    let read: Read = serde_json::from_slice(query).map_err(|error| format!("bad host call: {error}"))?;
    let fields: Vec<_> = read.field_masks.iter().flatten().map(String::as_str).collect();
    let kind = Kind { api_version: &read.api_version, kind: &read.kind };
    let query = Query {
        kind,
        namespace: read.namespace.as_deref(),
        label_selector: read.label_selector.as_deref(),
        fields: &fields,
    };
    let (text, root) = match (namespace, operation, &read.name) {
        ("kubernetes", "list_resources_all" | "list_resources_by_namespace", _) => {
            (cluster.list(query)?, "items.")
        }
        ("kubernetes", "get_resource", Some(name)) => {
            let missing = || {
                format!(
                    "Cannot find {}/{} named '{name}' inside of namespace '{:?}'",
                    read.api_version, read.kind, read.namespace
                )
            };
            (cluster.get(query, name)?.ok_or_else(missing)?, "")
        }
        _ => return Err(format!("unknown host call {namespace}/{operation}")),
    };
    if fields.is_empty() {
        return Ok(text);
    }
    let masks: Vec<_> = fields
        .iter()
        .chain(&["apiVersion", "kind", "metadata"])
        .map(|field| format!("{root}{field}"))
        .collect();
    let mut answer = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    prune(&mut answer, &masks.iter().map(String::as_str).collect::<Vec<_>>());
    Ok(answer.to_string())
}

/// Keeps only the dotted paths. Lists are transparent.
fn prune(value: &mut Value, masks: &[&str]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| prune(item, masks)),
        Value::Object(members) => members.retain(|key, member| {
            if masks.contains(&key.as_str()) {
                return true;
            }
            let below: Vec<_> =
                masks.iter().filter_map(|mask| mask.strip_prefix(key.as_str())?.strip_prefix('.')).collect();
            prune(member, &below);
            !below.is_empty()
        }),
        _ => {}
    }
}
