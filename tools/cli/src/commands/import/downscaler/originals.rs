//! `downscaler/original-replicas`, as a patch that gives the value back and removes the annotation.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use wherewhen_shared::text::message::quote;

use super::resources::Field;
use super::scope::{ORIGINAL_PAUSE, ORIGINAL_REPLICAS};
use crate::objects::object::annotation;

const PAUSED_REPLICAS: &str = "autoscaling.keda.sh/paused-replicas";
/// What the two dialects add to a DaemonSet's node selector.
const NO_NODE_LABELS: [&str; 2] = ["kube-downscaler-non-existent", "downscaler/match-none"];

/// `None` for an object that the downscaler has not scaled down.
pub fn patch(object: &Value, field: Field) -> Result<Option<Value>> {
    let Some(original) = object.pointer("/metadata/annotations").and_then(|all| all.get(ORIGINAL_REPLICAS))
    else {
        return Ok(None);
    };
    let original = original.as_str().map_or_else(|| original.to_string(), |text| text.trim().to_owned());
    let count = || {
        let count = original.parse::<i32>().ok().filter(|count| *count >= 0);
        count.with_context(|| format!("{ORIGINAL_REPLICAS} is {}, which is not a count", quote(&original)))
    };
    let now = |key: &str| object.get("spec").and_then(|spec| spec.get(key)).and_then(Value::as_i64);
    let mut annotations = Map::from_iter([(ORIGINAL_REPLICAS.to_owned(), Value::Null)]);
    let spec = match field {
        // Someone may have scaled it up further since.
        Field::Count(key) => json!({ key: i64::from(count()?).max(now(key).unwrap_or(0)) }),
        Field::Minimum => {
            json!({ "minReplicas": i64::from(count()?).min(now("maxReplicas").unwrap_or(i64::MAX)) })
        }
        Field::Suspend => json!({ "suspend": original == "true" }),
        Field::NodeSelector => {
            let labels = Map::from_iter(NO_NODE_LABELS.map(|label| (label.to_owned(), Value::Null)));
            json!({ "template": { "spec": { "nodeSelector": labels } } })
        }
        Field::Budget => {
            let has_minimum = object.pointer("/spec/minAvailable").is_some();
            let key = if has_minimum { "minAvailable" } else { "maxUnavailable" };
            let is_percentage = original.strip_suffix('%').is_some_and(|share| share.parse::<u8>().is_ok());
            if is_percentage { json!({ key: original }) } else { json!({ key: count()? }) }
        }
        Field::PausedReplicas => {
            // -1 stands for a ScaledObject that was not paused.
            let paused = if original == "-1" { Value::Null } else { count()?.to_string().into() };
            annotations.insert(PAUSED_REPLICAS.to_owned(), paused);
            if annotation(object, ORIGINAL_PAUSE).is_some() {
                annotations.insert(ORIGINAL_PAUSE.to_owned(), Value::Null);
            }
            return Ok(Some(json!({ "metadata": { "annotations": annotations } })));
        }
    };
    Ok(Some(json!({ "metadata": { "annotations": annotations }, "spec": spec })))
}
