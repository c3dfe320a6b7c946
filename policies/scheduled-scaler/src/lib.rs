//! Holds floors, ceilings and sleep on a schedule, and gives the owner's values back afterwards.

mod autoscaler;
mod bounds;
mod containers;
mod decide;
mod guarded;
mod kinds;
mod limits;
mod obstacles;
mod reason;
mod replicas;
mod resources;
mod scene;
mod settings;
mod switch;
mod warnings;

use wherewhen_shared::admission::{Doubt, Timetable};
use wherewhen_shared::baseline::guard;
use wherewhen_shared::contract::{
    Contract, Family, Fields, Guarded, Listing, Resource, Schema, Sent, Then, When,
};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::Clock;
use wherewhen_shared::rules::objects::RuleSource;
use wherewhen_shared::rules::timed::{self, RuleShape, TimeSettings};
use wherewhen_shared::schedule::Schedule;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Described, OnError, Policy, Stop, export_policy, fields};

use kinds::known::{self, TORTOISE};
pub use settings::Floors;
use settings::own_kinds::Kinds;
use settings::{doubts, floors, refs};

pub struct ScheduledScaler;

export_policy!(ScheduledScaler);

const RULE: RuleShape = RuleShape { schedule: Schedule::schema, effect: floors::RULE };

const SETTINGS: Fields = fields! {
    /// Floors, ceilings and sleep that hold while a window is open.
    "rules": RULE.in_settings(),
    /// ScheduledScaling objects (`wherewhen.policy/v1alpha1`, or Tortoise's), each one rule for its own namespace.
    "rulesFrom": RuleSource::schema().refine("apiVersion", rule_objects_may_name).drained(),
    /// A rule that asks for more is invalid. What it leaves out has no maximum. Required with `rulesFrom`.
    "maximum": Schema::object(&[floors::REPLICAS, floors::AMOUNTS]),
    /// Lets rule objects have `ceiling` and `sleep`.
    "allowLowering": floors::reads_targets(Schema::flag().defaults_to(false), When::Set).need(When::Set, Then::Sent(known::that_can_sleep())),
    /// Further kinds that can sleep, such as operators' own. Restore their objects before you change or remove an entry.
    "kinds": Kinds::schema(),
};

/// Rule objects of Tortoise's own kind always name one. Ours may, but only a cluster with Tortoise
/// needs that grant.
fn rule_objects_may_name(api_version: Schema) -> Schema {
    refs::names_tortoise(api_version, When::InGroup(TORTOISE.group()))
        .need(When::OutsideGroup(TORTOISE.group()), Then::Sent(known::sent_by_default()))
        .need(When::Set, Then::GetsIfSent(TORTOISE))
}

impl Described for ScheduledScaler {
    fn doubts(settings: &Self::Settings<'_>, now: i64) -> Vec<Doubt> {
        doubts::of(settings, now)
    }

    fn guarded() -> Vec<Guarded> {
        guarded::all()
    }

    fn timetable<'a>(settings: &Self::Settings<'a>, objects: &[Json<'a>]) -> Timetable<'a> {
        settings.timetable(objects)
    }

    fn contract() -> Contract {
        Contract {
            order: 50,
            settings: timed::settings_schema::<Self, Floors<'_>>(SETTINGS).with(guard::FIELDS),
            needs_one_of: &[],
            // Sent from every namespace, so that a copy of a sleeping object wakes wherever it is made.
            sent: Sent::Implied { otherwise: known::sent_by_default(), reach: None },
            family: Self::FAMILY,
            rule_objects: Some(RULE.as_objects(
                Resource::SCHEDULED_SCALING,
                "Floors, ceilings or sleep that hold on a schedule, for objects in this namespace.",
            )),
            fails_open: true,
            is_audited: false,
            listing: Listing {
                title: "Scheduled Scaler",
                about: "Holds floors, ceilings and sleep on a schedule, and restores the owner's values afterwards",
                keywords: "schedule, cron, autoscaling, sleep, hpa, keda, tortoise",
                severity: "low",
                often_reads: vec![Resource {
                    api_version: "autoscaling.mercari.com/v1alpha1",
                    ..Resource::SCHEDULED_SCALING
                }],
            },
        }
    }
}

impl Policy for ScheduledScaler {
    type Settings<'a> = TimeSettings<'a, Floors<'a>>;

    const NAME: &'static str = Family::Scaling.policy();
    const FAMILY: Option<Family> = Some(Family::Scaling);
    const KEYS: &'static [&'static [&'static str]] =
        &[SETTINGS.keys, timed::OVERRIDES.keys, Clock::FIELDS.keys, guard::FIELDS.keys];
    const ON_ERROR: OnError = OnError::Admit;

    fn read_settings<'a>(input: Input<'a, '_>) -> Self::Settings<'a> {
        TimeSettings::read(input)
    }

    fn check_rules<'a>(settings: &Self::Settings<'a>, input: Input<'a, '_>) {
        settings.check_rules(input);
        guard::check(input);
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        Self::kinds_read(settings.json)
    }

    fn notice(settings: &Self::Settings<'_>) -> Option<String> {
        settings.notice()
    }

    fn decide<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        if guard::is_guard(settings.json) {
            return guard::decide(&keys::SCALING, Some("replicas"), context);
        }
        if let Some(outcome) = settings.decide_rule_object(context) {
            return outcome;
        }
        if let Some(layout) = settings.fence.kinds.layout_of(&context.request) {
            return timed::or_pass(decide::decide(layout, settings, context), context);
        }
        if context.is_traced() {
            // Only so that the trace says why each rule skips it.
            let mut aim = refs::Aim::at_unknown_kind(context);
            drop(settings.evaluate_what_is_known(context, |rule| aim.miss(rule)));
        }
        Ok(Decision::unchanged(context))
    }
}
