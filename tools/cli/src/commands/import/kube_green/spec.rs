//! A SleepInfo's `spec`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use wherewhen_shared::contract::Resource;

pub const SLEEP_INFO: Resource = Resource::new("kube-green.com/v1alpha1", "SleepInfo", "sleepinfos");

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    pub weekdays: String,
    pub sleep_at: String,
    #[serde(default)]
    pub wake_up_at: String,
    #[serde(default)]
    pub time_zone: String,
    #[serde(default)]
    pub exclude_ref: Vec<Filter>,
    #[serde(default)]
    pub include_ref: Vec<Filter>,
    pub suspend_cron_jobs: Option<bool>,
    pub suspend_deployments: Option<bool>,
    pub suspend_stateful_sets: Option<bool>,
    #[serde(default)]
    pub patches: Vec<Patch>,
    #[serde(flatten)]
    pub unknown: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Filter {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub match_labels: BTreeMap<String, String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    pub target: Target,
    /// A JSON patch, in YAML.
    pub patch: String,
}

#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub group: String,
    pub kind: String,
}

impl Spec {
    pub fn of(sleep_info: &Value) -> Result<Self> {
        let mut fields = sleep_info.get("spec").and_then(Value::as_object).context("it has no spec")?.clone();
        // The API server drops these.
        fields.retain(|_, value| !value.is_null());
        for key in ["weekdays", "sleepAt", "wakeUpAt"] {
            ensure!(fields.get(key).is_none_or(Value::is_string), "spec.{key} is not text; put it in quotes");
        }
        serde_json::from_value(fields.into()).context("its spec is not valid")
    }
}
