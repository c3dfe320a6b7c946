//! The kinds that scheduled-scaler acts on, and what the settings must say of each.

use serde_json::{Value, json};
use wherewhen_shared::contract::Resource;

use crate::input::documents::text_at;
use crate::objects::object::controller;

pub const ROLLOUT: Resource = Resource::new("argoproj.io/v1alpha1", "Rollout", "rollouts");
pub const SCALED_OBJECT: Resource = Resource::new("keda.sh/v1alpha1", "ScaledObject", "scaledobjects");
pub const SCALED_JOB: Resource = Resource::new("keda.sh/v1alpha1", "ScaledJob", "scaledjobs");
pub const PROMETHEUS: Resource = Resource::new("monitoring.coreos.com/v1", "Prometheus", "prometheuses");
pub const POSTGRESQL: Resource = Resource::new("acid.zalan.do/v1", "postgresql", "postgresqls");

/// What a sleep rule with no `targetRefs` takes, beside the settings' `kinds`.
pub const THAT_SLEEP: [Resource; 5] =
    [Resource::DEPLOYMENT, Resource::STATEFUL_SET, Resource::CRON_JOB, ROLLOUT, SCALED_OBJECT];

#[derive(Clone, PartialEq, Eq)]
pub struct ScaledKind {
    pub group: String,
    pub name: String,
    pub support: Support,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Support {
    BuiltIn,
    Preset(&'static str),
    /// An entry of `kinds` that names the field. The chart needs the plural too.
    Described {
        entry: Value,
        plural: String,
    },
}

impl ScaledKind {
    pub fn of(resource: Resource, support: Support) -> Self {
        Self { group: resource.group().to_owned(), name: resource.kind.to_owned(), support }
    }

    /// For the `kinds` setting.
    pub fn entry(&self) -> Option<Value> {
        match &self.support {
            Support::BuiltIn => None,
            Support::Preset(preset) => Some(json!({ "preset": preset })),
            Support::Described { entry, .. } => Some(entry.clone()),
        }
    }
}

/// Why the policy will not lower a workload that the other tools do.
pub fn why_left_running(object: &Value) -> Option<&'static str> {
    let is_paused = object.pointer("/spec/paused").is_some_and(|flag| flag == true);
    let deletes_volumes =
        text_at(object, "/spec/persistentVolumeClaimRetentionPolicy/whenScaled") == "Delete";
    match text_at(object, "/kind") {
        _ if controller(object).is_some() => Some("it will be left running, since it has a controller"),
        "Deployment" if is_paused => Some("it will be left running, since it is paused"),
        "StatefulSet" if deletes_volumes => {
            Some("it will be left running, since scaling it down deletes its volumes")
        }
        _ => None,
    }
}
