//! Several installs on one DaemonSet. Their changes lie on top of each other in the order of their
//! instances, whichever runs first. An install lifts those above its own, and puts them back after.

use std::collections::BTreeSet;

use serde_json::Value;
use wherewhen_shared::baseline::{Draft, Records};
use wherewhen_shared::json::{Document, Edits};
use wherewhen_shared::kubernetes::request::{annotation, annotations_by_instance};
use wherewhen_shared::reading::Reading;
use wherewhen_shared::text::keys::{self, AFFINITY_BASELINE};
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::install;
use wherewhen_shared::{Context, Stop};

use crate::pod_spec;
use crate::rule::Rule;

/// In the record: what the install asks for, so that one beneath it can put its changes back.
const RULES: &str = "rules";

struct Layer<'a> {
    instance: &'a str,
    draft: Draft,
    /// `None` if the request has lost its record. That install has then yet to run, or has let go.
    rules: Option<Vec<Rule<'a>>>,
}

/// The fields with this install's rules in place of what it had written, and every record up to date.
pub fn merge<'a>(
    mut fields: Value,
    rules: &[Rule<'_>],
    context: &Context<'a>,
    edits: &mut Edits<'_>,
) -> Result<Value, Stop> {
    let own = context.install.instance;
    let objects = [context.request.object].into_iter().chain(context.request.old);
    let recorded = objects.flat_map(|object| annotations_by_instance(object, AFFINITY_BASELINE));
    let instances: BTreeSet<_> = recorded.map(|(instance, _)| instance).chain([own]).collect();
    if instances.len() > limits::AFFINITY_INSTALLS {
        let excess = limits::exceeded(instances.len(), "installs' records", limits::AFFINITY_INSTALLS);
        return Err(Stop::reject(format!(
            "{excess}; remove the {AFFINITY_BASELINE} annotations of installs that are gone"
        )));
    }

    let mut lifted = Vec::new();
    for instance in instances.iter().rev().take_while(|instance| **instance > own) {
        let records = records_of(instance, &instances, context);
        let rules = records
            .of_object()
            .extras
            .get(RULES)
            .filter(|rules| !rules.is_null())
            .and_then(|rules| read_rules(rules, context));
        let mut draft = records.into_draft(fields);
        pod_spec::take_back(&mut draft);
        fields = draft.fields().clone();
        lifted.push(Layer { instance, draft, rules });
    }

    let mut draft = records_of(own, &instances, context).into_draft(fields);
    pod_spec::take_back(&mut draft);
    fields = apply(draft, own, rules, context, edits)?;

    for Layer { instance, mut draft, rules } in lifted.into_iter().rev() {
        let Some(rules) = rules else { continue };
        draft.rebase(fields);
        fields = apply(draft, instance, &rules, context, edits).map_err(|stop| {
            let why = stop.into_message();
            let key = keys::for_instance(AFFINITY_BASELINE, instance);
            Stop::reject(format!(
                "{why}. That rule is of {}; if it has changed or gone, remove the annotation {key}",
                install(instance)
            ))
        })?;
    }
    Ok(fields)
}

/// The old object's record is spent once an install beneath has written a new one: that install has
/// lifted its values, and may have written the same ones as its own.
fn records_of(instance: &str, all: &BTreeSet<&str>, context: &Context<'_>) -> Records {
    let request = &context.request;
    let texts = |instance: &str| {
        let key = keys::for_instance(AFFINITY_BASELINE, instance);
        (annotation(request.object, &key), request.old.and_then(|old| annotation(old, &key)))
    };
    let is_rewritten = |other: &&str| matches!(texts(other), (new @ Some(_), old) if new != old);
    let records = Records::of_instance(AFFINITY_BASELINE, instance, context);
    if all.iter().take_while(|other| **other < instance).any(is_rewritten) {
        records.without_old()
    } else {
        records
    }
}

fn apply(
    mut draft: Draft,
    instance: &str,
    rules: &[Rule<'_>],
    context: &Context<'_>,
    edits: &mut Edits<'_>,
) -> Result<Value, Stop> {
    pod_spec::apply(&mut draft, rules)?;
    if instance == context.install.instance && draft.has_overrides() {
        context.warn_of_controller("the node selection");
    }
    // Nothing lies beneath the install with no instance, so nothing ever has to put it back.
    if !instance.is_empty() && !rules.is_empty() {
        draft.keep_extra(RULES, rules.iter().map(Rule::encode).collect());
    }
    draft.finish(edits)
}

/// As strictly as settings, since a record can be forged.
fn read_rules<'a>(rules: &Value, context: &Context<'a>) -> Option<Vec<Rule<'a>>> {
    let json = context.keep(Document::parse(rules.to_string()).ok()?);
    Reading::strict(json)
        .of(json, |list| list.is_within(limits::RULES, "rules").then(|| list.list(Rule::read_recorded)))
        .ok()
}
