//! A sample policy. Its rules put an object's `spec.size` on the clock, or lock that field. Nothing in `shared`,
//! the waker or the CLI knows of it: `tests/src/bin` links it into those two, as a line in `tools/linked` would.

use std::fmt;

use serde::Serialize;
use wherewhen_shared::admission::{RuleId, Timetable};
use wherewhen_shared::baseline::{Managed, Meaning, Place, Records, Wanted};
use wherewhen_shared::contract::{Contract, Fields, RecordSpec, Schema};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{Clock, RuleBody, RuleOptions, RuleSet, RuleShape};
use wherewhen_shared::schedule::Schedule;
use wherewhen_shared::text::keys::RecordKeys;
use wherewhen_shared::text::message::quote;
use wherewhen_shared::{Context, Decision, Described, Policy, Refusal, export_policy, fields};

pub struct Sizer;

export_policy!(Sizer);

const KEYS: RecordKeys = RecordKeys {
    baseline: "wherewhen.policy/size-baseline",
    due: "wherewhen.policy/size-due",
    rules: "wherewhen.policy/size-rules",
};

const SETTINGS: Fields = fields! {
    /// Sizes that hold while a window is open. The largest wins.
    "rules": RuleShape { schedule: Schedule::schema, effect: RULE }.in_settings(),
};

const RULE: Fields = fields! {
    /// What `spec.size` is meanwhile.
    "size": Schema::positive().required(),
    /// Refuses an owner's change to that field meanwhile.
    "locks": Schema::flag().defaults_to(false),
};

pub struct Size {
    size: i32,
    locks: bool,
}

impl<'a> RuleBody<'a> for Size {
    type Limits = ();
    const KEYS: &'static [&'static str] = RULE.keys;
    const OPTIONS: RuleOptions = RuleOptions::overriding(KEYS);

    fn read(rule: Input<'a, '_>, _: RuleId<'a>, (): &()) -> Option<Self> {
        let locks = rule.get("locks").flag() == Some(true);
        Some(Self { size: rule.get("size").required().integer(1..=i32::MAX)?, locks })
    }
}

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "camelCase")]
enum Reason<'a> {
    Locked { rule: &'a str, until: Option<i64> },
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Locked { rule, .. } = self;
        write!(f, "spec.size is locked by rule {}", quote(rule))
    }
}

impl Policy for Sizer {
    type Settings<'a> = RuleSet<'a, Size>;

    const NAME: &'static str = "sizer";
    const KEYS: &'static [&'static [&'static str]] = &[SETTINGS.keys, Clock::FIELDS.keys];
    const RECORDS: Option<RecordSpec> = Some(RecordSpec::on_schedule(KEYS));

    fn read_settings<'a>(input: Input<'a, '_>) -> Self::Settings<'a> {
        RuleSet::read(input, Clock::read(input, "UTC"), ())
    }

    fn check_rules<'a>(rules: &Self::Settings<'a>, input: Input<'a, '_>) {
        rules.check(input);
    }

    fn reads<'a>(rules: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        Self::kinds_read(rules.json)
    }

    fn review<'a>(rules: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Refusal> {
        let evaluation = rules.evaluate(|_| Ok(None), context)?;
        let spec = context.request.object.get("spec");
        let is_resized =
            context.request.old.is_some_and(|old| !old.at(&["spec", "size"]).same_as(spec.get("size")));
        if is_resized && let Some(rule) = evaluation.in_force.iter().find(|rule| rule.effect.locks) {
            return Err(Refusal::because(&Reason::Locked { rule: rule.name, until: rule.until }, context));
        }

        let size = Managed { place: Place::new(&["size"]), meaning: Meaning::Count };
        let winner = evaluation.in_force.iter().max_by_key(|rule| rule.effect.size);
        let wanted = winner.map(|rule| Wanted { rule: rule.name, value: Some(rule.effect.size.into()) });
        let records = Records::beside_other_instances(&KEYS, rules.clock().now(context), context);
        let mut draft = records.into_draft(spec.to_value()?);
        draft.override_field(&size, wanted, context)?;

        let mut decision = Decision::unchanged(context);
        let spec = draft.finish(&mut decision.edits)?;
        decision.edits.set(&["spec", "size"], spec.get("size").cloned())?;
        evaluation.annotate(&KEYS, &mut decision, context)?;
        Ok(decision)
    }
}

impl Described for Sizer {
    fn contract() -> Contract {
        Contract { settings: Self::settings_of(&[SETTINGS, Clock::FIELDS]), ..Contract::default() }
    }

    fn timetable<'a>(rules: &Self::Settings<'a>, objects: &[Json<'a>]) -> Timetable<'a> {
        rules.add_to(Timetable::default(), objects)
    }
}
