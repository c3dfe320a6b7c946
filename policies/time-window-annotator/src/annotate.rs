//! Giving each claimed key its claim, and each other key its owner's value.

use serde_json::{Map, Value};
use wherewhen_shared::admission::Standing;
use wherewhen_shared::baseline::{FieldState, Managed, Meaning, Place, Records, Wanted};
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::kubernetes::selector::Labels;
use wherewhen_shared::rules::RuleSet;
use wherewhen_shared::text::keys;
use wherewhen_shared::text::message::names;
use wherewhen_shared::{Context, Decision, Stop};

use crate::claims::{self, Claim};
use crate::effect::Annotate;
use crate::reason::Reason;
use crate::undo;

pub fn decide<'a>(settings: &RuleSet<'a, Annotate<'a>>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
    let request = &context.request;
    let resource = request.resource();
    let stored = request.old.unwrap_or(request.object);
    let evaluation =
        settings.evaluate(|rule| Ok(Standing::unless(Annotate::targets(rule, resource))), context)?;
    let claims = claims::winners(&evaluation.in_force, context);

    let records = Records::beside_other_instances(&keys::ANNOTATIONS, settings.clock().now(context), context);
    let returned = undo::returned_keys(&evaluation, &records, context);
    if !returned.is_empty() {
        context.warn(format!(
            "a rollback brought back what a rule once set, so this stays as it was: {}; to keep such a value, set it in a write of its own",
            names(&returned)
        ));
    }
    // A record is as forgeable as any annotation, so it reaches only keys that a rule could write.
    let mut keys = records.ids();
    keys.retain(|key| settings.limits().check(key).is_ok());
    keys.extend(claims.keys().chain(&returned).map(|key| (*key).to_owned()));
    let sent = Labels::annotations_of(request.object);
    let earlier = if returned.is_empty() { Labels::default() } else { Labels::annotations_of(stored) };
    let current = keys.iter().filter_map(|key| {
        let holder = if returned.contains(key.as_str()) { &earlier } else { &sent };
        Some((key.clone(), Value::from(holder.get(key)?)))
    });
    let mut draft = records.into_draft(current.collect::<Map<_, _>>().into());

    let rules_before = annotation(stored, &context.own_key(keys::ANNOTATIONS.rules)).unwrap_or_default();
    let mut decision = Decision::unchanged(context);
    for key in &keys {
        let field = Managed { place: Place::new(&[key]), meaning: Meaning::Text };
        let claim = claims.get(key.as_str());
        let wanted = claim.map(|claim| Wanted { rule: claim.rule.name, value: claim.value.map(Value::from) });
        let reason = match (draft.override_field(&field, wanted, context)?, claim) {
            (FieldState::Overridden { .. }, Some(&Claim { rule, value })) => match value {
                Some(value) => Reason::Set { key, value, rule: rule.name },
                None => Reason::Removed { key, rule: rule.name },
            },
            (FieldState::Restored, _) => Reason::Restored { key, rules_before },
            _ => continue,
        };
        decision.because(&reason, context);
    }
    // The controllers of these create them, and then leave their annotations alone.
    if draft.has_overrides() && !matches!(request.kind, "Pod" | "Job" | "PersistentVolumeClaim") {
        context.warn_of_controller("the scheduled annotations");
    }
    let annotations = draft.finish(&mut decision.edits)?;
    let wanted = keys.iter().map(|key| (key.as_str(), annotations.get(key).and_then(Value::as_str)));
    decision
        .edits
        .change_annotations(&wanted.filter(|(key, value)| sent.get(key) != *value).collect::<Vec<_>>())?;
    evaluation.annotate(&keys::ANNOTATIONS, &mut decision, context)?;
    Ok(decision)
}
