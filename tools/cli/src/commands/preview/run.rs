//! Each manifest through the policies, in order.

use std::io::Write;

use anyhow::Result;
use serde_json::Value;
use wherewhen_shared::text::message::names;

use super::admission::Admission;
use super::report::Report;
use crate::args::PreviewArgs;
use crate::input::documents::{self, text_at};
use crate::input::field_types;
use crate::input::kinds::Kinds;
use crate::input::policies::{self, AdmissionPolicy};
use crate::input::sources::Sources;
use crate::output::style::progress;
use crate::simulation::chain::{Chain, Outcome, Remark};
use crate::simulation::cluster::State;
use crate::simulation::pods;
use crate::simulation::request::Request;

const USER: &str = "wherewhen-preview";
/// Stands where a policy's name would.
const API_SERVER: &str = "API server";

pub fn run(args: &PreviewArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<bool> {
    let Sources { policies, policy_files, files: existing, live } =
        Sources::open(&args.policies, &args.state.cluster, notes)?;
    let policies = policies::simplified(policies)?;
    AdmissionPolicy::require_valid(&policies)?;
    policies.iter().try_for_each(|policy| note_limits(policy, notes))?;
    let manifests = documents::load_packed(&args.manifests, notes)?;
    if manifests.objects.is_empty() {
        writeln!(notes, "note: the manifests hold no object")?;
    }

    let mut kinds = Kinds::learn(
        policy_files
            .iter()
            .chain(&existing.definitions)
            .chain(&manifests.definitions)
            .map(|document| &document.object),
    );
    for served in live.iter().flat_map(|live| live.catalog.all()) {
        kinds.know(&served.api_version, &served.kind, served.resource.clone());
    }
    let of_context = live.as_ref().map(|live| live.namespace.as_str());
    let namespace = args.state.namespace.as_deref().or(of_context).unwrap_or("default");
    let state = live.clone().map(State::of).unwrap_or_default();
    for (_, packed) in existing.objects {
        let mut object = packed.unpack();
        kinds.place(&mut object, namespace);
        state.store(&object);
    }
    let chain = Chain::new(policies, &state, args)?;
    let admit = |sent: Value, old: Option<String>, user, uid| -> Result<Admission> {
        let (text, old) = (serde_json::to_string(&sent)?.into(), old.map(Into::into));
        let request = Request { resource: kinds.resource_of(&sent), object: &sent, text, old, user, uid };
        let operation = request.operation();
        let outcome = match field_types::fault(&sent) {
            Some(message) => Outcome {
                rejection: Some(Remark { policy: API_SERVER.to_owned(), message }),
                ..Outcome::default()
            },
            None => chain.admit(&request)?,
        };
        Ok(Admission { sent, operation, outcome })
    };

    let mut report = Report::new(args.output, out, notes);
    let progress = progress(manifests.objects.len());
    for ((source, packed), number) in progress.wrap_iter(manifests.objects.into_iter()).zip(1..) {
        let mut object = packed.unpack();
        kinds.place(&mut object, namespace);
        let is_named = !text_at(&object, "/metadata/name").is_empty();
        let old = if is_named { state.stored(&object) } else { None };
        let admission = admit(object, old, USER, format!("preview-{number}"))?;
        let mut pod = None;
        if admission.is_admitted() {
            if is_named {
                state.replace(admission.result())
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
    for why in state.failed_reads() {
        writeln!(notes, "note: the cluster could not be read in full: {why}")?;
    }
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
