//! ClusterAdmissionPolicy manifests.

use std::io::Write;

use anyhow::{Context, Result, anyhow, bail, ensure};
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use serde::Deserialize;
use serde_json::Value;
use wherewhen_linked::Known;
use wherewhen_shared::baseline::guard;
use wherewhen_shared::contract::Family;
use wherewhen_shared::json::{Document as JsonDocument, Json};
use wherewhen_shared::kubernetes::selector::Selector;
use wherewhen_shared::reading::{Faults, Reading};
use wherewhen_shared::text::message::clip;

use crate::documents::{Document, text_at};

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub api_version: String,
    pub kind: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    pub mutating: bool,
    pub rules: Vec<RuleWithOperations>,
    #[serde(default)]
    pub settings: Value,
    pub context_aware_resources: Option<Vec<Grant>>,
    pub match_policy: Option<String>,
    pub mode: Option<String>,
    pub policy_server: Option<String>,
}

pub struct AdmissionPolicy {
    pub name: String,
    pub source: String,
    pub known: Known,
    pub family: Option<Family>,
    pub spec: Spec,
    /// The whole manifest, for what is read in place: the settings and the selectors.
    pub manifest: JsonDocument<'static>,
}

/// Whether a list in a webhook's rule has this, or `*`.
pub fn lists(list: &Option<Vec<String>>, wanted: &str) -> bool {
    list.iter().flatten().any(|item| item == wanted || item == "*")
}

impl AdmissionPolicy {
    /// The kinds that the settings can make it read, or every fault in them.
    pub fn reads(&self) -> Result<Vec<Grant>, Faults> {
        let kinds = (self.known.linked.check)(self.settings())?;
        Ok(kinds
            .into_iter()
            .map(|kind| Grant { api_version: kind.api_version.to_owned(), kind: kind.kind.to_owned() })
            .collect())
    }

    pub fn settings(&self) -> Json<'_> {
        self.manifest.root().at(&["spec", "settings"])
    }

    pub fn instance(&self) -> &str {
        self.settings().get("instance").as_text().unwrap_or_default()
    }

    /// While the policy server answers, a guard changes nothing that its policy would not.
    pub fn is_guard(&self) -> bool {
        guard::is_guard(self.settings())
    }

    pub fn is_monitoring(&self) -> bool {
        self.spec.mode.as_deref() == Some("monitor")
    }

    /// Whether it has rules that `suspend-until` holds off.
    pub fn is_timed(&self) -> bool {
        self.family.is_some_and(|family| family.rules().is_some()) && !self.is_guard()
    }

    pub fn is_sent(&self, group: &str, plural: &str) -> bool {
        self.rules_for(group, plural).next().is_some()
    }

    pub fn rules_for(&self, group: &str, plural: &str) -> impl Iterator<Item = &RuleWithOperations> {
        self.spec.rules.iter().filter(move |rule| {
            let resources = rule.resources.iter().flatten();
            let mut resources = resources.map(|resource| resource.strip_suffix("/*").unwrap_or(resource));
            lists(&rule.api_groups, group) && resources.any(|resource| resource == "*" || resource == plural)
        })
    }

    pub fn grants(&self) -> &[Grant] {
        self.spec.context_aware_resources.as_deref().unwrap_or_default()
    }

    /// One line for each fault.
    pub fn describe(&self, faults: &Faults) -> Vec<String> {
        let lines = faults.listed.iter().map(|fault| {
            let dot = if fault.path.is_empty() { "" } else { "." };
            format!("{}: spec.settings{dot}{}: {}", self.title(), fault.path, fault.problem)
        });
        lines
            .chain(
                (faults.unlisted > 0)
                    .then(|| format!("{}: and {} more faults", self.title(), faults.unlisted)),
            )
            .collect()
    }

    pub fn title(&self) -> String {
        format!("{}: policy {}", self.source, self.name)
    }

    /// Kubewarden would not start a policy with faulty settings, so nothing can be said about it.
    pub fn require_valid(policies: &[Self]) -> Result<()> {
        let faults: Vec<_> = policies
            .iter()
            .filter_map(|policy| policy.reads().err().map(|faults| policy.describe(&faults)))
            .flatten()
            .collect();
        ensure!(faults.is_empty(), "the settings are not valid:\n{}", faults.join("\n"));
        Ok(())
    }
}

/// This project's policies, in the order that they run: the mutating ones by name, then the others.
pub fn recognise(documents: &[Document], notes: &mut dyn Write) -> Result<Vec<AdmissionPolicy>> {
    let policies = recognise_any(documents, notes)?;
    ensure!(
        !policies.is_empty(),
        "the policy files hold no ClusterAdmissionPolicy whose spec.module is a wherewhen module"
    );
    Ok(policies)
}

/// [`recognise`], where there need be none.
pub fn recognise_any(documents: &[Document], notes: &mut dyn Write) -> Result<Vec<AdmissionPolicy>> {
    let mut policies: Vec<AdmissionPolicy> = Vec::new();
    for Document { source, object } in documents {
        let (kind, name) = (text_at(object, "/kind"), clip(text_at(object, "/metadata/name")).into_owned());
        if !(text_at(object, "/apiVersion").starts_with("policies.kubewarden.io/")
            && kind.contains("AdmissionPolicy"))
        {
            continue;
        }
        let module = text_at(object, "/spec/module");
        let known = match Known::for_module(module) {
            _ if kind != "ClusterAdmissionPolicy" => Err(format!("it is of kind {}", clip(kind))),
            None if module.is_empty() => bail!("{source}: policy {name} has no spec.module"),
            known => known.ok_or_else(|| format!("{} is not a wherewhen module", clip(module))),
        };
        match known {
            Err(why) => writeln!(notes, "note: {source}: policy {name} is not evaluated: {why}")?,
            Ok(_) if policies.iter().any(|earlier| earlier.name == name) => {
                bail!("{source}: an earlier policy is named {name} too")
            }
            Ok(known) => policies.push(read(object, source, name, known)?),
        }
    }
    policies.sort_by(|a, b| (!a.spec.mutating, &a.name).cmp(&(!b.spec.mutating, &b.name)));
    Ok(policies)
}

fn read(object: &Value, source: &str, name: String, known: Known) -> Result<AdmissionPolicy> {
    let place = || format!("{source}: policy {name}");
    let spec =
        Spec::deserialize(object.get("spec").unwrap_or(&Value::Null)).context("spec").with_context(place)?;
    let manifest = JsonDocument::parse(object.to_string())?;
    let selectors = Reading::strict(manifest.root()).of(manifest.root(), |input| {
        Some(
            ["namespaceSelector", "objectSelector"]
                .map(|key| Selector::read(input.get("spec").get(key)).is_some()),
        )
    });
    selectors.map_err(|faults| anyhow!("{}: {faults}", place()))?;
    Ok(AdmissionPolicy {
        name,
        source: source.to_owned(),
        known,
        family: (known.contract)().family,
        spec,
        manifest,
    })
}
