//! Giving each declared field its rule's value, or else its owner's.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use wherewhen_shared::admission::Standing;
use wherewhen_shared::baseline::{Draft, FieldState, Managed, Place, Records, Wanted};
use wherewhen_shared::json::{Json, Step};
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::rules::{Evaluation, RuleSet};
use wherewhen_shared::text::message::{clip, quote};
use wherewhen_shared::{Context, Decision, Stop};

use crate::annotations::KEYS;
use crate::field::Field;
use crate::found::{Found, Obstacle};
use crate::reason::Reason;
use crate::rule::{self, Assignments, Winner};
use crate::stored_form::StoredForms;
use crate::write::{self, Outcome};

type Settings<'a> = RuleSet<'a, Assignments<'a>>;
/// The fields of the object's kind, by name.
type OnObject<'s, 'a> = BTreeMap<&'a str, Found<'s, 'a>>;

pub fn decide<'a>(settings: &Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
    let request = &context.request;
    let fields: Vec<_> = settings.limits().all().filter(|field| field.kind.is_kind_of(request)).collect();
    let records = read_records(&fields, settings.clock().now(context), context);
    let stored_forms = StoredForms::read(&fields, &records, request)?;
    let mut on_object = OnObject::new();
    for field in &fields {
        on_object.insert(field.name, Found::of(field, &records, &stored_forms, context)?);
    }
    warn_of_undeclared(&records, &on_object, context);

    let mut evaluation = evaluate(settings, &on_object, context)?;
    let mut winners = rule::winners(
        &evaluation.in_force,
        |name| on_object.get(name).is_some_and(Found::concerns_rules),
        context,
    );
    let left_as_held = held_by_undecided(&evaluation, &on_object, settings);
    winners.extend(
        left_as_held.iter().map(|(name, rule, value)| (*name, Winner { rule, value: value.as_ref() })),
    );
    if let Some(undecided) = &evaluation.undecided {
        context.note_unevaluated_rules(&undecided.cause);
    }
    let values =
        on_object.iter().filter_map(|(name, found)| Some(((*name).to_owned(), found.value.clone()?)));
    let mut draft = records.into_draft(values.collect::<Map<_, _>>().into());
    let mut decision = Decision::unchanged(context);
    let mut outcomes = Vec::new();
    for (name, found) in &on_object {
        let winner = winners.get(name).filter(|winner| may_set(found, winner, context));
        if found.is_reachable() {
            outcomes.push(settle(found, winner, &mut draft, &mut decision, context)?);
        }
    }

    if outcomes.iter().any(|outcome| outcome.is_overridden && !outcome.field.is_only_at_creation) {
        context.warn_of_controller("the scheduled fields");
    }
    stored_forms.record(&outcomes, &mut draft, request);
    write::apply(&outcomes, &mut draft, &mut decision.edits, request.object)?;
    draft.finish(&mut decision.edits)?;

    // A field that is set only at creation, and is not held now, needs no further due time.
    let done = outcomes.iter().filter(|outcome| outcome.field.is_only_at_creation && !outcome.is_overridden);
    let mut is_any_newly_done = false;
    for outcome in done {
        if let Some(found) = on_object.get_mut(outcome.field.name).filter(|found| found.obstacle.is_none()) {
            found.obstacle = Some(Obstacle::AlreadyCreated);
            is_any_newly_done = true;
        }
    }
    if is_any_newly_done {
        evaluation = evaluate(settings, &on_object, context)?;
    }
    evaluation.annotate(&KEYS, &mut decision, context)?;
    Ok(decision)
}

fn read_records(fields: &[&Field<'_>], now: i64, context: &Context<'_>) -> Records {
    let mut records = Records::beside_other_instances(&KEYS, now, context);
    // `kubectl rollout undo` brings back the pod template and the annotations, an earlier record among them.
    if !records.of_object().fields.is_empty() && context.request.is_rollback() {
        let comes_back = |field: &Field<'_>| {
            field.path.starts_with(&[Step::Key("spec"), Step::Key("template")])
                || field.path.starts_with(&[Step::Key("metadata"), Step::Key("annotations")])
        };
        for field in fields.iter().filter(|field| !comes_back(field)) {
            records.ignore_rolled_back(field.name);
        }
    }
    records
}

/// Such an entry has no path, so its value cannot be given back. The warning is the last trace of it.
fn warn_of_undeclared(records: &Records, on_object: &OnObject<'_, '_>, context: &Context<'_>) {
    let entries = records.of_old_object().fields.iter();
    for (name, entry) in entries.filter(|(name, _)| !on_object.contains_key(name.as_str())) {
        let owners = entry.was.as_ref().map_or("absent".to_owned(), Value::to_string);
        context.warn(format!(
            "the settings no longer declare the field {}, so it keeps its present value; its owner's was {}",
            quote(name),
            clip(&owners)
        ));
    }
}

fn evaluate<'a>(
    settings: &Settings<'a>,
    on_object: &OnObject<'_, 'a>,
    context: &Context<'a>,
) -> Result<Evaluation<'a, Assignments<'a>>, Stop> {
    let miss = |rule: Json<'a>| {
        let names = rule.get("names");
        if names.is_array() && !names.items().any(|name| name.as_text() == Some(context.request.name)) {
            return Some(Standing::OtherObject);
        }
        let mut its_fields = rule::field_names(rule).filter_map(|name| on_object.get(name));
        if its_fields.clone().any(Found::concerns_rules) {
            return None;
        }
        Some(
            its_fields
                .find_map(Found::why_skipped)
                .map_or(Standing::OtherObject, |why| Standing::Skipped { why }),
        )
    };
    settings.evaluate_what_is_known(|rule| Ok(miss(rule)), context)
}

/// The fields that a failed read leaves as they are, each with the rule that was in force and its present value.
fn held_by_undecided<'a>(
    evaluation: &Evaluation<'a, Assignments<'a>>,
    on_object: &OnObject<'_, 'a>,
    settings: &Settings<'a>,
) -> Vec<(&'a str, &'a str, Option<Value>)> {
    let Some(undecided) = &evaluation.undecided else { return Vec::new() };
    let mut held = Vec::new();
    for rule in settings.json.get("rules").items() {
        let name = rule.get("name").str_or_empty();
        if undecided.were_in_force.contains(&name) {
            let fields = rule::field_names(rule).filter_map(|field| on_object.get(field));
            held.extend(
                fields
                    .filter(|found| found.is_held)
                    .map(|found| (found.field.name, name, found.value.clone())),
            );
        }
    }
    held
}

fn may_set(found: &Found<'_, '_>, winner: &Winner<'_, '_>, context: &Context<'_>) -> bool {
    if let Some(why) = found.why_skipped() {
        context.warn(format!("rule {}: {why}", quote(winner.rule)));
        return false;
    }
    // What was set at creation may stay, but no other value may follow it.
    let is_too_late = found.field.is_only_at_creation && context.request.old.is_some();
    !is_too_late || found.field.value_type.meaning().same(found.value.as_ref(), winner.value)
}

fn settle<'s, 'a>(
    found: &Found<'s, 'a>,
    winner: Option<&Winner<'_, '_>>,
    draft: &mut Draft,
    decision: &mut Decision<'a>,
    context: &Context<'a>,
) -> Result<Outcome<'s, 'a>, Stop> {
    let field = found.field;
    let managed = Managed { place: Place::new(&[field.name]), meaning: field.value_type.meaning() };
    let wanted = winner.map(|winner| Wanted { rule: winner.rule, value: winner.value.cloned() });
    let state = draft.override_field(&managed, wanted, context)?;
    let reason = match (state, winner) {
        (FieldState::Overridden { .. }, Some(&Winner { rule, value: Some(value) })) => {
            Some(Reason::Set { field: field.name, value, rule })
        }
        (FieldState::Overridden { .. }, Some(&Winner { rule, value: None })) => {
            Some(Reason::Removed { field: field.name, rule })
        }
        (FieldState::Restored, _) => {
            let stored = context.request.old.unwrap_or(context.request.object);
            let rules_before = annotation(stored, &context.own_key(KEYS.rules)).unwrap_or_default();
            Some(Reason::Restored { field: field.name, rules_before })
        }
        _ => None,
    };
    if let Some(reason) = reason {
        decision.because(&reason, context);
    }
    let value = draft.get(&managed.place).cloned();
    Ok(Outcome {
        field,
        is_changed: value != found.value,
        is_overridden: draft.overrides(&managed.place),
        was_held: found.is_held,
        value,
    })
}
