//! Each manifest through the policies, in order.

use std::io::Write;

use anyhow::Result;
use serde_json::Value;
use wherewhen_shared::text::message::names;

use super::admission::Admission;
use super::report::Report;
use crate::args::PreviewArgs;
use crate::input::documents::{self, text_at};
use crate::input::kinds::Kinds;
use crate::input::policies::{self, AdmissionPolicy};
use crate::output::style::progress;
use crate::simulation::chain::{Chain, Request};
use crate::simulation::cluster::State;
use crate::simulation::pods;

const USER: &str = "wherewhen-preview";

pub fn run(args: &PreviewArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<bool> {
    let policy_files = documents::load_with_notes(&args.policies.policies, notes)?;
    let mut policies = policies::recognise(&policy_files, notes)?;
    policies.retain(|policy| !policy.is_guard());
    AdmissionPolicy::require_valid(&policies)?;
    policies.iter().try_for_each(|policy| note_limits(policy, notes))?;
    let (existing, manifests) = (
        documents::load_packed(&args.state.cluster, notes)?,
        documents::load_packed(&args.manifests, notes)?,
    );
    if manifests.objects.is_empty() {
        writeln!(notes, "note: the manifests hold no object")?;
    }

    let kinds = Kinds::learn(
        policy_files
            .iter()
            .chain(&existing.definitions)
            .chain(&manifests.definitions)
            .map(|document| &document.object),
    );
    let state = State::default();
    for (_, packed) in existing.objects {
        let mut object = packed.unpack();
        kinds.place(&mut object, &args.state.namespace);
        state.store(&object);
    }
    let chain = Chain::new(policies, &state, args)?;
    let admit = |sent: Value, old, user, uid| -> Result<Admission> {
        let request = Request { resource: kinds.resource_of(&sent), object: &sent, old, user, uid };
        let (operation, outcome) = (request.operation(), chain.admit(&request)?);
        Ok(Admission { sent, operation, outcome })
    };

    let mut report = Report::new(args.output, out, notes);
    let progress = progress(manifests.objects.len());
    for ((source, packed), number) in progress.wrap_iter(manifests.objects.into_iter()).zip(1..) {
        let mut object = packed.unpack();
        kinds.place(&mut object, &args.state.namespace);
        let is_named = !text_at(&object, "/metadata/name").is_empty();
        let old = if is_named { state.stored(&object) } else { None };
        let admission = admit(object, old, USER, format!("preview-{number}"))?;
        let mut pod = None;
        if admission.is_admitted() {
            if is_named {
                state.store(admission.result())
            } else {
                state.store(&with_generated_name(admission.result(), number))
            }
            pod = pods::of(admission.result())
                .map(|(pod, user)| admit(pod, None, user, format!("preview-{number}-pod")))
                .transpose()?;
        }
        report.add(&source, &admission, pod.as_ref())?;
    }
    drop(progress);
    let passed = report.finish()?;
    let assumed = state.assumed_namespaces();
    if !assumed.is_empty() {
        writeln!(
            notes,
            "note: these namespaces were taken to have no labels, since no earlier input holds them: {}",
            names(assumed)
        )?;
    }
    Ok(passed)
}

fn with_generated_name(object: &Value, number: usize) -> Value {
    let mut named = object.clone();
    if let Some(metadata) = named.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.insert(
            "name".to_owned(),
            format!("{}{number}", text_at(object, "/metadata/generateName")).into(),
        );
    }
    named
}

/// Where the cluster may do otherwise than the preview.
fn note_limits(policy: &AdmissionPolicy, notes: &mut dyn Write) -> Result<()> {
    if policy.webhook.has_match_conditions {
        writeln!(
            notes,
            "note: {}: its matchConditions are not evaluated, and are taken to hold",
            policy.title()
        )?;
    }
    if policy.webhook.namespace_selector().get("matchLabels").members().next().is_some() {
        writeln!(
            notes,
            "note: {}: Kubewarden 1.36 ignores namespaceSelector.matchLabels; use matchExpressions",
            policy.title()
        )?;
    }
    Ok(())
}
