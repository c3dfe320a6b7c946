//! A workload's replicas, as a state machine: classify the write, and then make one move under the limits.
//!
//! For example, a Deployment with 9 replicas is `Free`. At dusk the waker's patch is `NoChange`, and under a ceiling
//! of 0 it becomes `Held { owner: 9, count: 0 }`. `kubectl scale` to 2 is no request to us, so the next write finds
//! a `Scale`, and it is `ManuallyScaled`. At dawn it gets the larger count, 9, and is `Free` again.

mod classify;
mod managers;
mod state;

use serde_json::Value;
use wherewhen_shared::Stop;
use wherewhen_shared::baseline::{Draft, Entry, warn_of_other_instance};
use wherewhen_shared::kubernetes::request::annotation;

use crate::kinds::{Containers, Field};
use crate::reason::Report;
use crate::record;
use crate::scene::Scene;
use classify::{Facts, Recorded};
use state::{Count, Rules, State, Write};

/// Gives the count to note on the object, where a later write could not tell from the record that it has changed.
pub fn apply<'r>(
    field: &Field<'_>,
    scene: &Scene<'r, '_>,
    draft: &mut Draft,
    report: &mut Report<'r>,
) -> Result<Option<u32>, Stop> {
    let Scene { limits, context, .. } = scene;
    let rules = Rules { limits, default: field.default };
    let facts = facts(field, scene, draft);
    let sent = field.read_count(context.request.object);
    let stored = context.request.old.filter(|old| old.locate(field.path).is_some());

    let write = match stored {
        Some(stored) => facts.update(field.read_count(stored), sent, &rules),
        None => facts.creation(sent),
    };
    let is_edit = matches!(write, Write::Edit(_));
    let is_explained = matches!(write, Write::Restore(_)) || !is_edit && facts.stored_entry.is_some();
    let before = match stored.map(|stored| facts.past_admission(stored)) {
        Some((left, Some(unseen))) => left.after(unseen, &rules),
        Some((left, None)) => left,
        None => State::Free { count: sent },
    };
    let state = before.after(write, &rules);

    if let Some(instance) = holder(field, rules.apply(sent), is_explained, draft) {
        if let Some(rule) = limits.winner() {
            warn_of_other_instance(rule, field.id, instance, context);
        }
        return Ok(None);
    }
    record(&state, field, &facts, &rules, draft)?;
    tell(&state, field, is_explained, scene, report);
    Ok(match state {
        // Whether a ceiling is in force is not known, so the note must still tell a scale from an edit afterwards.
        State::Free { count } if scene.evaluation.undecided.is_some() => {
            facts.last_admitted.and_then(|noted| if is_edit { count } else { Some(noted) })
        }
        State::Free { count } => limits.ceiling.and(count),
        State::Held { .. } => None,
        // Further scaling needs no write of ours, since `managedFields` tells it from an edit. A creation or
        // an edit is noted, or the next write would take it for one that was made during an outage.
        State::ManuallyScaled { count, .. } if is_edit || stored.is_none() => count,
        State::ManuallyScaled { count, .. } => facts.last_admitted.filter(|noted| count == Some(*noted)),
    })
}

fn facts<'f, 'a>(field: &'f Field<'f>, scene: &'f Scene<'_, 'a>, draft: &Draft) -> Facts<'f, 'a> {
    let Scene { context, evaluation, now, .. } = *scene;
    let noted = context.request.old.and_then(|old| annotation(old, &context.own_key(record::REPLICAS_KEY)));
    // Only these kinds can be rolled back, so only their entries need a date.
    let is_dated = scene.layout.containers == Containers::InPodTemplate;
    let is_ours = !draft.is_another_installs(&field.place(), field.managed().meaning);
    let entry = |record| if is_ours { Recorded::of(record, field, now) } else { None };
    Facts {
        field,
        stored_entry: entry(draft.records().of_old_object()),
        sent_entry: entry(draft.records().of_object()),
        last_admitted: noted.and_then(|count| count.parse().ok()),
        generation: if is_dated { context.request.old_generation() } else { None },
        evaluation,
        now,
        context,
    }
}

/// The other install that holds the field. A count that our own record explains is ours, whatever another's says.
fn holder<'d>(field: &Field<'_>, wanted: Count, is_explained: bool, draft: &'d Draft) -> Option<&'d str> {
    if is_explained {
        return None;
    }
    draft.holder(&field.place(), field.managed().meaning, wanted.map(Value::from).as_ref())
}

fn record(
    state: &State,
    field: &Field<'_>,
    facts: &Facts<'_, '_>,
    rules: &Rules<'_>,
    draft: &mut Draft,
) -> Result<(), Stop> {
    let (owner, count) = match state {
        State::Free { count } => {
            draft.restore(&field.place(), count.map(Value::from));
            return Ok(());
        }
        State::Held { owner, count } => (*owner, *count),
        State::ManuallyScaled { owner, count, scaled } => {
            draft.record_extra(record::SCALED_AT, scaled.at.into());
            if let Some(manager) = &scaled.by {
                draft.record_extra(record::SCALED_BY, manager.as_str().into());
            }
            (*owner, *count)
        }
    };
    let unchanged = facts.stored_entry.as_ref().filter(|entry| entry.owner == owner);
    let entry = Entry {
        was: owner.map(Value::from),
        wrote: rules.apply(owner).or(field.default).or(Some(0)).map(Value::from),
        after: unchanged.map_or(facts.generation, |entry| entry.after),
    };
    draft.write_recording(&field.place(), count.map(Value::from), entry)
}

fn tell<'r>(
    state: &State,
    field: &Field<'_>,
    was_held: bool,
    scene: &Scene<'r, '_>,
    report: &mut Report<'r>,
) {
    let Scene { limits, context, .. } = scene;
    report.floor(field.id, limits.floor);
    match (state, limits.sleep) {
        (State::ManuallyScaled { scaled, .. }, _) => report.manually_scaled_at = Some(scaled.at),
        (_, Some(rule)) => report.asleep_by = Some(rule),
        (_, None) => report.ceiling(field.id, limits.ceiling),
    }
    match state {
        State::Held { count, .. } => {
            let holder = limits.floor.filter(|floor| *count == Some(floor.count)).or(limits.ceiling);
            if let Some(holder) = holder {
                context.trace(|trace| trace.hold(field.id.to_owned(), holder.rule));
            }
            if *count == Some(0) {
                report.turned_off_by = holder.map(|holder| holder.rule);
            }
        }
        State::Free { .. } if was_held && limits.winner().is_none() => {
            report.restored.push(field.id.to_owned())
        }
        State::Free { .. } | State::ManuallyScaled { .. } => {}
    }
}
