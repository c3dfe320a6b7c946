//! Giving each claimed key its claim, and each other key its owner's value.

use serde_json::{Map, Value};
use wherewhen_shared::baseline::{Change, Managed, Meaning, Place, Records};
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::kubernetes::selector::Labels;
use wherewhen_shared::rules::timed::TimeSettings;
use wherewhen_shared::text::keys;
use wherewhen_shared::text::message::{install, names, quote};
use wherewhen_shared::{Context, Decision, Stop};

use crate::claims::{self, Claim};
use crate::effect::Annotate;
use crate::reason::Reason;
use crate::undo;

pub fn decide<'a>(
    settings: &TimeSettings<'a, Annotate<'a>>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let request = &context.request;
    let (resource, stored) = (request.resource(), request.old.unwrap_or(request.object));
    let evaluation = settings.evaluate(context, |rule| Ok(Annotate::targets(rule, resource)))?;
    let claims = claims::winners(&evaluation.in_force, context);

    let records = Records::among_rivals(&keys::ANNOTATIONS, settings.now(context), context);
    let returned = undo::returned_keys(&evaluation, &records, context);
    if !returned.is_empty() {
        context.warn(format!(
            "a rollback brought back what a rule once set, so this stays as it was: {}; to keep such a value, set it in a write of its own",
            names(&returned)
        ));
    }
    // A record is as forgeable as any annotation, so it reaches only keys that a rule could write.
    let mut keys = records.ids();
    keys.retain(|key| settings.fence.check(key).is_ok());
    keys.extend(claims.keys().chain(&returned).map(|key| (*key).to_owned()));
    let sent = Labels::annotations_of(request.object);
    let earlier = if returned.is_empty() { Labels::default() } else { Labels::annotations_of(stored) };
    let current = keys.iter().filter_map(|key| {
        let holder = if returned.contains(key.as_str()) { &earlier } else { &sent };
        Some((key.clone(), Value::from(holder.get(key)?)))
    });
    let mut draft = records.into_draft(current.collect::<Map<_, _>>().into());
    let fields: Vec<_> =
        keys.iter().map(|key| Managed { place: Place::new(&[key]), meaning: Meaning::Text }).collect();

    let rules_before = annotation(stored, &context.own_key(keys::ANNOTATIONS.rules)).unwrap_or_default();
    let mut decision = Decision::unchanged(context);
    draft.settle(&fields, |owners| {
        let mut changes = Vec::new();
        for (key, field) in keys.iter().zip(&fields) {
            if let Some(Claim { rule, value }) = claims.get(key.as_str()) {
                let (rule, wanted) = (rule.name, value.map(Value::from));
                if let Some(instance) = owners.holder(field, wanted.as_ref()) {
                    context.warn(format!(
                        "rule {} leaves {key} alone: {} holds it",
                        quote(rule),
                        install(instance)
                    ));
                    continue;
                }
                context.trace(|trace| trace.hold(key.clone(), rule));
                changes.push(Change::Override(field.clone(), wanted));
                let reason =
                    value.map_or(Reason::Removed { key, rule }, |value| Reason::Set { key, value, rule });
                decision.because(&reason, context);
            } else if owners.is_restored(&field.place) {
                decision.because(&Reason::Restored { key, rules_before }, context);
            }
        }
        changes
    })?;
    // The controllers of these create them, and then leave their annotations alone.
    if draft.has_overrides() && !matches!(request.kind, "Pod" | "Job" | "PersistentVolumeClaim") {
        context.warn_of_controller("the scheduled annotations");
    }
    let annotations = draft.finish(&mut decision.edits)?;
    let wanted = keys.iter().map(|key| (key.as_str(), annotations.get(key).and_then(Value::as_str)));
    decision
        .edits
        .change_annotations(&wanted.filter(|(key, value)| sent.get(key) != *value).collect::<Vec<_>>())?;
    evaluation.stamp_with(&keys::ANNOTATIONS, &mut decision, context)?;
    Ok(decision)
}
