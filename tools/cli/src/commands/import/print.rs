//! Settings as chart values, or as a ClusterAdmissionPolicy.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde_json::{Value, json};
use serde_saphyr::FlowMap;
use wherewhen_shared::contract::{Resource, Then};
use wherewhen_shared::json::Document;
use wherewhen_shared::kubernetes::request::group_of;

use super::rules::{Calendar, POLICY, Settings, scaler};
use crate::args::import::Form;
use crate::input::documents::to_yaml;

#[derive(Serialize)]
struct Values {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    calendars: Vec<Calendar>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    plurals: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    policies: BTreeMap<&'static str, Install>,
}

#[derive(Serialize)]
struct Install {
    enabled: bool,
    settings: Settings,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Policy {
    api_version: &'static str,
    kind: &'static str,
    metadata: Value,
    spec: PolicySpec,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PolicySpec {
    module: String,
    mutating: bool,
    failure_policy: &'static str,
    rules: Vec<FlowMap<Value>>,
    context_aware_resources: Vec<FlowMap<Value>>,
    settings: Settings,
}

pub fn settings(settings: Settings, form: Form) -> Result<String> {
    settings.check()?;
    match form {
        Form::Values => to_yaml(&values(settings)),
        Form::Policy => to_yaml(&policy(settings)?),
    }
}

fn values(mut settings: Settings) -> Values {
    let calendars = std::mem::take(&mut settings.calendars);
    let plurals = std::mem::take(&mut settings.plurals);
    let mut policies = BTreeMap::new();
    // Helm replaces lists, so an empty one would drop the rules of another values file.
    if !settings.rules.is_empty() {
        policies.insert(POLICY, Install { enabled: true, settings });
    }
    Values { calendars, plurals, policies }
}

/// What it is sent and may read follows from the policy's contract, as in the chart.
fn policy(settings: Settings) -> Result<Policy> {
    let text = serde_json::to_string(&settings)?;
    let document = Document::parse(text).map_err(|_| anyhow!("the settings are nested too deeply"))?;
    let contract = (scaler()?.contract)();
    let mut sent: Vec<Resource> = Vec::new();
    let mut read = BTreeSet::new();
    let mut plurals: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (then, holder) in contract.needs_of(document.root()) {
        match then {
            Then::Sent(resources) => sent.extend(resources),
            Then::SentWhileNamed(resource) => sent.push(*resource),
            Then::SentNamed => {
                let group = group_of(holder.get("apiVersion").str_or_empty());
                let plural = settings.plurals.get(holder.get("kind").str_or_empty());
                plurals.entry(group).or_default().extend(plural.map(String::as_str));
            }
            Then::Gets(resource) | Then::GetsTarget { target: resource, .. } => {
                read.insert(*resource);
            }
            _ => {}
        }
    }
    if sent.is_empty() {
        sent.push(Resource::DEPLOYMENT);
    }
    for resource in sent {
        plurals.entry(resource.group()).or_default().insert(resource.plural);
    }
    let webhook_rule = |(group, plurals)| {
        let operations = ["CREATE", "UPDATE"];
        json!({ "apiGroups": [group], "apiVersions": ["*"], "resources": plurals, "operations": operations })
    };
    let grant = |resource: Resource| json!({ "apiVersion": resource.api_version, "kind": resource.kind });
    Ok(Policy {
        api_version: "policies.kubewarden.io/v1",
        kind: "ClusterAdmissionPolicy",
        metadata: json!({ "name": "imported" }),
        spec: PolicySpec {
            module: format!("file:///{POLICY}.wasm"),
            mutating: true,
            failure_policy: "Ignore",
            rules: plurals.into_iter().map(webhook_rule).map(FlowMap).collect(),
            context_aware_resources: read.into_iter().map(grant).map(FlowMap).collect(),
            settings,
        },
    })
}
