//! A ClusterAdmissionPolicy, from a file or from a cluster.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use wherewhen_linked::Known;
use wherewhen_shared::baseline::guard;
use wherewhen_shared::json::{Document, Json, text_at};

use crate::annotations::InstallId;
use crate::webhook::Webhook;

const DERIVED_REQUIREMENT: &str = "wherewhen.policy/derived-requirement";

#[derive(Clone, Debug, Deserialize, Hash, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub api_version: String,
    pub kind: String,
}

/// The part of `spec` that Kubewarden gives to the policy server.
#[derive(Deserialize, Hash)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    pub module: String,
    pub mutating: bool,
    #[serde(default)]
    pub settings: Value,
    pub context_aware_resources: Option<Vec<Grant>>,
    pub mode: Option<String>,
    pub policy_server: Option<String>,
}

pub struct ClusterAdmissionPolicy {
    pub name: String,
    pub generation: Option<i64>,
    pub annotations: BTreeMap<String, String>,
    pub spec: Spec,
    pub webhook: Webhook,
    /// `None` for another project's module.
    pub known: Option<Known>,
    /// Whether Kubewarden has made its webhook.
    pub has_webhook: bool,
    /// Whether every pod of the policy server has its settings too.
    pub is_active: bool,
    settings: Document<'static>,
}

impl ClusterAdmissionPolicy {
    pub const GROUP: &'static str = "policies.kubewarden.io";
    pub const KIND: &'static str = "ClusterAdmissionPolicy";
    /// After a change, the status stays as it was for up to this long, until Kubewarden begins the rollout.
    pub const REACTION: Duration = Duration::from_secs(5);

    pub fn read(object: &Value) -> Result<Self> {
        let written = object.get("spec").unwrap_or(&Value::Null);
        let spec = Spec::deserialize(written).context("spec")?;
        let annotations =
            object.pointer("/metadata/annotations").and_then(Value::as_object).into_iter().flatten();
        let has_webhook = text_at(object, "/status/policyStatus") == "active";
        // While new settings roll out, `policyStatus` stays `active` and only the condition turns false.
        let mut conditions =
            object.pointer("/status/conditions").and_then(Value::as_array).into_iter().flatten();
        let is_rolling_out = conditions
            .any(|one| text_at(one, "/type") == "PolicyActive" && text_at(one, "/status") == "False");
        Ok(Self {
            name: text_at(object, "/metadata/name").to_owned(),
            generation: object.pointer("/metadata/generation").and_then(Value::as_i64),
            annotations: annotations
                .filter_map(|(key, text)| Some((key.clone(), text.as_str()?.to_owned())))
                .collect(),
            webhook: Webhook::read(written).context("spec")?,
            known: Known::for_module(&spec.module),
            has_webhook,
            is_active: has_webhook && !is_rolling_out,
            settings: Document::parse(spec.settings.to_string())?,
            spec,
        })
    }

    pub fn settings(&self) -> Json<'_> {
        self.settings.root()
    }

    pub fn grants(&self) -> &[Grant] {
        self.spec.context_aware_resources.as_deref().unwrap_or_default()
    }

    pub fn is_monitoring(&self) -> bool {
        self.spec.mode.as_deref() == Some("monitor")
    }

    /// A guard only puts back a record that a write has dropped.
    pub fn is_guard(&self) -> bool {
        guard::is_guard(self.settings())
    }

    /// Takes out of its `namespaceSelector` what the chart has derived from its rules, which they test again anyway.
    pub fn drop_derived_requirement(&mut self) -> Result<()> {
        let Some(text) = self.annotations.get(DERIVED_REQUIREMENT) else { return Ok(()) };
        self.webhook.drop_namespace_requirement(&serde_json::from_str(text).context(DERIVED_REQUIREMENT)?)
    }

    /// `None` unless it writes records, and so can restore objects.
    pub fn install(&self) -> Option<InstallId> {
        let known = self.known.filter(|known| known.records.is_some())?;
        let instance = self.settings().get("instance").as_text().unwrap_or_default();
        (self.spec.mutating && !self.is_guard())
            .then(|| InstallId { policy: known.linked.name, instance: instance.into() })
    }
}
