//! Sets and removes an object's annotations on a schedule, and gives the owner's back afterwards.

mod claims;
mod effect;

use serde_json::{Map, Value};
use wherewhen_shared::baseline::{Meaning, Place, Records};
use wherewhen_shared::cluster::Kind;
use wherewhen_shared::input::Input;
use wherewhen_shared::message::quote;
use wherewhen_shared::request::annotation;
use wherewhen_shared::timed::{self, Effect, TimeSettings};
use wherewhen_shared::{Context, Decision, OnError, Policy, Stop, export_policy, keys};

pub use effect::Annotate;

pub struct TimeWindowAnnotator;

export_policy!(TimeWindowAnnotator);

impl Policy for TimeWindowAnnotator {
    type Settings<'a> = TimeSettings<'a, Annotate<'a>>;

    const NAME: &'static str = "time-window-annotator";
    const KEYS: &'static [&'static [&'static str]] = &[timed::KEYS, &[Annotate::FENCE_KEY]];
    const ON_ERROR: OnError = OnError::Admit;

    fn read_settings<'a>(input: Input<'a, '_>) -> Self::Settings<'a> {
        TimeSettings::read(input)
    }

    fn check_rules<'a>(settings: &Self::Settings<'a>, input: Input<'a, '_>) {
        settings.check_rules(input);
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        settings.reads()
    }

    fn notice(settings: &Self::Settings<'_>) -> Option<String> {
        settings.notice()
    }

    fn decide<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        let request = &context.request;
        let mut decision = Decision::unchanged(context);
        if let Some(outcome) = settings.decide_rule_object(context) {
            return outcome;
        } else if request.is_controlled_replica_set() {
            return Ok(decision);
        }
        let resource = request.resource();
        let evaluation = settings.evaluate(context, |rule| Ok(Annotate::targets(rule, resource)))?;
        let claims = claims::winners(&evaluation.in_force);

        let records = Records::of(keys::ANNOTATIONS.baseline, context);
        // A record is as forgeable as any annotation, so it reaches only keys that a rule could write.
        let mut managed = records.ids();
        managed.retain(|key| settings.fence.check(key).is_ok());
        managed.extend(claims.keys().map(|key| (*key).to_owned()));
        let current = managed
            .iter()
            .filter_map(|key| Some((key.clone(), Value::from(annotation(request.object, key)?))));
        let mut draft = records.into_draft(current.collect::<Map<_, _>>().into());

        for key in &managed {
            let place = Place::new(&[key]);
            let is_restored = draft.take_back(&place, Meaning::Text);
            if let Some(claim) = claims.get(key.as_str()) {
                draft.write(&place, claim.value.map(Value::from), Meaning::Text)?;
                let done = claim.value.map_or_else(
                    || format!("removed {key}"),
                    |value| format!("set {key} to {}", quote(value)),
                );
                decision.reasons.push(format!("{done} (rule {})", quote(claim.rule)));
            } else if is_restored {
                let before = annotation(request.old.unwrap_or(request.object), keys::ANNOTATIONS.rules)
                    .unwrap_or_default();
                decision.reasons.push(format!("restored {key} (in force before: {})", quote(before)));
            }
        }
        let annotations = draft.finish(&mut decision.edits)?;
        for key in &managed {
            decision.edits.annotate(key, annotations.get(key).and_then(Value::as_str))?;
        }
        evaluation.stamp(&mut decision)?;
        Ok(decision)
    }
}
