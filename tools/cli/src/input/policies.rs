//! ClusterAdmissionPolicy manifests.

use std::io::Write;
use std::ops::Deref;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use wherewhen_installed::{ClusterAdmissionPolicy, Grant, Request};
use wherewhen_linked::Known;
use wherewhen_shared::kubernetes::selector::Selector;
use wherewhen_shared::reading::{Faults, Reading};
use wherewhen_shared::text::message::clip;

use crate::input::documents::{Document, text_at};
use crate::input::live::Live;
use crate::input::packed::unpack_all;

/// One of this project's policies, with where it was found.
pub struct AdmissionPolicy {
    pub source: String,
    pub known: Known,
    pub manifest: ClusterAdmissionPolicy,
}

impl Deref for AdmissionPolicy {
    type Target = ClusterAdmissionPolicy;

    fn deref(&self) -> &ClusterAdmissionPolicy {
        &self.manifest
    }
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

    /// Whether it has rules that `suspend-until` holds off.
    pub fn is_timed(&self) -> bool {
        self.known.is_timed() && !self.is_guard()
    }

    pub fn takes(&self, group: &str, plural: &str) -> bool {
        self.webhook.takes(Request { group: Some(group), plural, ..Request::default() })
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

/// The same decisions from fewer policies. The chart's guards only matter in an outage, and where it has split a
/// policy in two by a namespace label, the one with the rules can speak for both.
pub fn simplified(mut policies: Vec<AdmissionPolicy>) -> Result<Vec<AdmissionPolicy>> {
    policies.retain(|policy| !policy.is_guard() && !policy.webhook.is_only_for_annotated);
    for policy in &mut policies {
        policy.manifest.drop_derived_requirement().with_context(|| policy.title())?;
    }
    Ok(policies)
}

/// Those of the cluster, or of the files that stand for one.
pub fn installed(live: Option<&Live>, files: &[Document]) -> Result<Vec<AdmissionPolicy>> {
    let others = &mut std::io::sink();
    let (found, holder) = match live {
        None => (recognise_any(files, others)?, "the files hold"),
        Some(live) => {
            let kind = live.catalog.get(ClusterAdmissionPolicy::GROUP, ClusterAdmissionPolicy::KIND);
            let listed = kind.map(|kind| live.list(kind, None)).transpose()?.unwrap_or_default();
            let listed =
                unpack_all(listed).map(|object| Document { source: "the cluster".to_owned(), object });
            (recognise_any(&listed.collect::<Vec<_>>(), others)?, "the cluster has")
        }
    };
    ensure!(!found.is_empty(), "{holder} no wherewhen policy");
    Ok(found)
}

/// [`recognise`], where there need be none.
fn recognise_any(documents: &[Document], notes: &mut dyn Write) -> Result<Vec<AdmissionPolicy>> {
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
            _ if kind != ClusterAdmissionPolicy::KIND => Err(format!("it is of kind {}", clip(kind))),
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
    let manifest = ClusterAdmissionPolicy::read(object).with_context(place)?;
    let selectors = manifest.webhook.selectors();
    let checked = Reading::strict(selectors).of(selectors, |input| {
        Some(["namespaceSelector", "objectSelector"].map(|key| Selector::read(input.get("spec").get(key))))
    });
    checked.map(drop).map_err(|faults| anyhow!("{}: {faults}", place()))?;
    let mut policy = AdmissionPolicy { source: source.to_owned(), known, manifest };
    policy.manifest.name = name;
    Ok(policy)
}
