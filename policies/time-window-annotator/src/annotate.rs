//! Giving each claimed key its claim, and each other key its owner's value.

use serde_json::{Map, Value};
use wherewhen_shared::baseline::{Change, Managed, Meaning, Place, Records};
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::rules::timed::TimeSettings;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Stop};

use crate::claims::{self, Claim};
use crate::effect::Annotate;
use crate::reason::Reason;

pub fn decide<'a>(
    settings: &TimeSettings<'a, Annotate<'a>>,
    context: &Context<'a>,
) -> Result<Decision<'a>, Stop> {
    let request = &context.request;
    let resource = request.resource();
    let evaluation = settings.evaluate(context, |rule| Ok(Annotate::targets(rule, resource)))?;
    let claims = claims::winners(&evaluation.in_force, context);

    let records = Records::of(keys::ANNOTATIONS.baseline, context);
    // A record is as forgeable as any annotation, so it reaches only keys that a rule could write.
    let mut keys = records.ids();
    keys.retain(|key| settings.fence.check(key).is_ok());
    keys.extend(claims.keys().map(|key| (*key).to_owned()));
    let current =
        keys.iter().filter_map(|key| Some((key.clone(), Value::from(annotation(request.object, key)?))));
    let mut draft = records.into_draft(current.collect::<Map<_, _>>().into());
    let fields: Vec<_> =
        keys.iter().map(|key| Managed { place: Place::new(&[key]), meaning: Meaning::Text }).collect();

    let mut decision = Decision::unchanged(context);
    draft.settle(&fields, |owners| {
        let mut changes = Vec::new();
        for (key, field) in keys.iter().zip(&fields) {
            if let Some(Claim { rule, value }) = claims.get(key.as_str()) {
                changes.push(Change::Override(field.clone(), value.map(Value::from)));
                let rule = rule.name;
                let reason =
                    value.map_or(Reason::Removed { key, rule }, |value| Reason::Set { key, value, rule });
                decision.because(&reason, context);
            } else if owners.is_restored(&field.place) {
                let before = annotation(request.old.unwrap_or(request.object), keys::ANNOTATIONS.rules);
                decision
                    .because(&Reason::Restored { key, rules_before: before.unwrap_or_default() }, context);
            }
        }
        changes
    })?;
    let annotations = draft.finish(&mut decision.edits)?;
    for key in &keys {
        decision.edits.annotate(key, annotations.get(key).and_then(Value::as_str))?;
    }
    evaluation.stamp_with(&keys::ANNOTATIONS, &mut decision, context)?;
    Ok(decision)
}
