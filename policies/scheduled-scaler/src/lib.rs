//! Holds replica and resource floors on a schedule, and gives the owner's values back afterwards.

mod bounds;
mod containers;
mod floors;
mod hold;
mod kinds;
mod layout;
mod plan;
mod pod_level;
mod reason;
mod refs;
mod template;
mod tortoise;
mod undo;

use wherewhen_shared::admission::Doubt;
use wherewhen_shared::contract::{Contract, Family, Fields, Listing, Resource, Schema, Sent, Then, When};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::reading::{Fault, Input};
use wherewhen_shared::rules::Clock;
use wherewhen_shared::rules::objects::RuleSource;
use wherewhen_shared::rules::timed::{self, Effect, RuleShape, TimeSettings};
use wherewhen_shared::schedule::Schedule;
use wherewhen_shared::{Context, Decision, Described, OnError, Policy, Stop, export_policy, fields};

pub use floors::Floors;
use kinds::{Scalable, TORTOISE};

pub struct ScheduledScaler;

export_policy!(ScheduledScaler);

const RULE: RuleShape = RuleShape { schedule: Schedule::schema, effect: floors::RULE };

const SETTINGS: Fields = fields! {
    /// Floors that hold while a window is open.
    "rules": RULE.in_settings(),
    /// ScheduledScaling objects (`wherewhen.policy/v1alpha1`, or Tortoise's), each one rule for its own namespace.
    "rulesFrom": RuleSource::schema().refine("apiVersion", rule_objects_may_name).drained(),
    /// A rule that asks for more is invalid. What it leaves out has no maximum. Required with `rulesFrom`.
    "maximum": Schema::object(&[floors::REPLICAS, floors::AMOUNTS]),
};

/// Rule objects of Tortoise's own kind always name one. Ours may, but only a cluster with Tortoise
/// needs that grant.
fn rule_objects_may_name(api_version: Schema) -> Schema {
    refs::names_tortoise(api_version, When::InGroup(TORTOISE.group()))
        .need(When::OutsideGroup(TORTOISE.group()), Then::Sent(Scalable::built_in()))
        .need(When::Set, Then::GetsIfSent(TORTOISE))
}

impl Described for ScheduledScaler {
    /// Its default zone is Tortoise's, and is not the annotator's.
    fn doubts(settings: Json<'_>) -> Vec<Doubt> {
        if !settings.get("defaultTimeZone").is_null() {
            return Vec::new();
        }
        let schedules = settings.get("rules").items().map(|rule| rule.get("schedule"));
        let relying = schedules.filter(|schedule| Schedule::relies_on_default_zone(*schedule));
        let rule_objects = Some(settings.get("rulesFrom")).filter(|source| !source.is_null());
        let doubt = |place: Json<'_>| {
            let problem = format!(
                "a schedule with no timeZone is in {}, this policy's default; set timeZone or defaultTimeZone",
                Floors::DEFAULT_ZONE
            );
            Doubt { fault: Fault { path: place.path_from(settings), problem }, is_certain: false }
        };
        relying.chain(rule_objects).map(doubt).collect()
    }

    fn contract() -> Contract {
        Contract {
            order: 50,
            settings: timed::settings_schema::<Self, Floors<'_>>(SETTINGS),
            needs_one_of: &[],
            sent: Sent::Implied { otherwise: Scalable::built_in() },
            family: Self::FAMILY,
            rule_objects: Some(RULE.as_objects(
                Resource::SCHEDULED_SCALING,
                "Replica and resource floors that hold on a schedule, for objects in this namespace.",
            )),
            fails_open: true,
            is_audited: false,
            listing: Listing {
                title: "Scheduled Scaler",
                about: "Holds replica and resource floors on a schedule, and restores the owner's values afterwards",
                keywords: "schedule, cron, autoscaling, hpa, keda, tortoise",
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
    const KEYS: &'static [&'static [&'static str]] = &[SETTINGS.keys, Clock::FIELDS.keys];
    const ON_ERROR: OnError = OnError::Admit;

    fn read_settings<'a>(input: Input<'a, '_>) -> Self::Settings<'a> {
        TimeSettings::read(input)
    }

    fn check_rules<'a>(settings: &Self::Settings<'a>, input: Input<'a, '_>) {
        settings.check_rules(input);
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        Self::kinds_read(settings.json)
    }

    fn notice(settings: &Self::Settings<'_>) -> Option<String> {
        settings.notice()
    }

    fn decide<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        if let Some(outcome) = settings.decide_rule_object(context) {
            return outcome;
        }
        if let Some(scalable) = Scalable::of(&context.request) {
            return hold::decide(scalable, settings, context);
        }
        Ok(Decision::unchanged(context))
    }
}
