//! A small policy that is written as an earlier release taught. It must go on compiling, and passing.

use serde_json::{Value, json};
use wherewhen_shared::admission::{RuleId, driver};
use wherewhen_shared::baseline::{Change, Draft, Managed, Meaning, Place};
use wherewhen_shared::kubernetes::cluster::{Kind, Snapshot};
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{Clock, Evaluation, Rules, Scope, Scoped, read_scope};
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Policy, Stop};

struct Sizer;

impl Policy for Sizer {
    type Settings<'a> = (Rules<'a>, Clock<'a>);

    const NAME: &'static str = "sizer";
    const KEYS: &'static [&'static [&'static str]] = &[&["rules"], Clock::FIELDS.keys];

    fn read_settings<'a>(input: Input<'a, '_>) -> Self::Settings<'a> {
        (Rules::defer(input.get("rules")), Clock::read(input, "UTC"))
    }

    fn check_rules<'a>(_: &Self::Settings<'a>, _: Input<'a, '_>) {}

    fn reads<'a>(_: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        Vec::new()
    }

    fn decide<'a>((rules, clock): &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        let read = |rule: Input<'a, '_>| {
            let id = RuleId { name: read_scope(rule)?, is_object: false };
            Some(Scoped { scope: Scope::read(rule, id, clock), effect: rule.get("size").count()? })
        };
        let matching = rules.matching(context, &context.request.labels, |_| Ok(true), read)?;
        let evaluation = Evaluation::of(matching, clock.now(context), context);

        let size = Managed { place: Place::new(&["size"]), meaning: Meaning::Count };
        let mut draft =
            Draft::open(context.request.object.get("spec").to_value()?, keys::SCALING.baseline, context);
        draft.settle(std::slice::from_ref(&size), |_| {
            evaluation
                .in_force
                .iter()
                .map(|rule| Change::Override(size.clone(), Some(rule.effect.into())))
                .collect()
        })?;
        let mut decision = Decision::unchanged(context);
        let spec = draft.finish(&mut decision.edits)?;
        decision.edits.set(&["spec"], Some(spec))?;
        evaluation.stamp_with(&keys::SCALING, &mut decision, context)?;
        Ok(decision)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: i64 = 3600;

    fn admit(rules: &Value, object: &Value, now: i64) -> Value {
        let payload =
            json!({ "settings": { "rules": rules }, "request": { "operation": "CREATE", "object": object } });
        let response = driver::validate::<Sizer>(payload.to_string().as_bytes(), &Snapshot::default(), now);
        serde_json::from_slice::<Value>(&response).unwrap()["mutated_object"].take()
    }

    fn rules(always: u64, at_night: u64) -> Value {
        let night = json!({ "type": "cron", "cronExpression": "0 0 * * *", "duration": "6h" });
        json!([{ "name": "a", "size": always }, { "name": "b", "size": at_night, "schedule": night }])
    }

    #[test]
    fn a_rule_without_a_schedule_always_holds_and_takes_no_opt_out() {
        let mut object = json!({ "spec": { "size": 2 } });
        assert_eq!(
            [HOUR, 7 * HOUR].map(|now| admit(&rules(5, 9), &object, now)["spec"]["size"].take()),
            [9, 5]
        );
        object["metadata"] = json!({ "annotations": { keys::SUSPEND_UNTIL: "1971-01-01T00:00:00Z" } });
        assert_eq!(admit(&rules(5, 9), &object, HOUR)["spec"]["size"], 5);
    }

    #[test]
    fn a_second_override_keeps_the_owners_value() {
        let owners = json!({ "spec": { "size": 2 } });
        assert_eq!(admit(&json!([]), &admit(&rules(5, 9), &owners, HOUR), HOUR)["spec"]["size"], 2);
        let back_where_it_was = admit(&rules(5, 2), &owners, HOUR);
        assert_eq!(back_where_it_was["spec"]["size"], 2);
        assert_eq!(back_where_it_was["metadata"]["annotations"].get(keys::SCALING.baseline), None);
    }
}
