//! Holds floors, ceilings and sleep on a schedule, and gives the owner's values back afterwards.

mod autoscaler;
mod bounds;
mod containers;
mod decide;
mod guarded;
mod kinds;
mod limits;
mod obstacles;
mod owner_hours;
mod reason;
mod record;
mod replicas;
mod resources;
mod savings;
mod scene;
mod settings;
mod switch;
mod warnings;

use serde_json::{Value, json};
use wherewhen_shared::admission::{SettingsWarning, Timetable};
use wherewhen_shared::baseline::guard;
use wherewhen_shared::contract::{
    AutoscalerKind, Contract, Fields, Guarded, Listing, RecordSpec, RequestChange, Resource, Schema, Sent,
    Then, When,
};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::objects::RuleSource;
use wherewhen_shared::rules::{Clock, OVERRIDES, RuleSet, RuleShape, timed_settings};
use wherewhen_shared::schedule::Schedule;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Described, OnError, Policy, Refusal, export_policy, fields};

use kinds::known::{self, TORTOISE};
pub use settings::Floors;
use settings::floors::{DEFAULT_ZONE, LIMITS_KEY, RuleLimits};
use settings::own_kinds::Kinds;
use settings::{floors, refs};

pub struct ScheduledScaler;

export_policy!(ScheduledScaler);

const RULE: RuleShape = RuleShape { schedule: Schedule::schema, effect: floors::RULE };

const SETTINGS: Fields = fields! {
    /// Floors, ceilings and sleep that hold while a window is open.
    "rules": RULE.in_settings(),
    /// ScheduledScaling objects (`wherewhen.policy/v1alpha1`, or Tortoise's), each one rule for its own namespace.
    "rulesFrom": RuleSource::schema().refine("apiVersion", rule_objects_may_name).drained(),
    /// A rule that asks for more is invalid. What it leaves out has no maximum. Required with `rulesFrom`.
    "maximum": Schema::object(&[floors::REPLICAS, floors::AMOUNTS, floors::REACH_OF_MAXIMUM]),
    /// Lets rule objects have `ceiling` and `sleep`.
    "allowLowering": floors::reads_targets(Schema::flag().defaults_to(false), When::Set).need(When::Set, Then::Sent(known::that_can_sleep())),
    /// Lets the annotation `wherewhen.policy/awake`, on an object or its Namespace, replace the sleep rules. Rule objects may then have `awake`.
    "ownerHours": owner_hours_schema(),
    /// Further kinds that can sleep, such as operators' own. Restore their objects before you change or remove an entry.
    "kinds": Kinds::schema(),
};

/// It is sent Namespaces, so that it can refuse a bad value there.
fn owner_hours_schema() -> Schema {
    floors::reads_targets(Schema::flag().defaults_to(false), When::Set)
        .need(When::Set, Then::Sent([known::that_can_sleep(), vec![Resource::NAMESPACE]].concat()))
        .need(When::Set, Then::Gets(Resource::NAMESPACE))
        .need(When::Set, Then::UsesCalendars)
        .drained()
}

/// Rule objects of Tortoise's own kind always name one. Ours may, but only a cluster with Tortoise
/// needs that grant.
fn rule_objects_may_name(api_version: Schema) -> Schema {
    refs::names_tortoise(api_version, When::InGroup(TORTOISE.group()))
        .need(When::OutsideGroup(TORTOISE.group()), Then::Sent(known::sent_by_default()))
        .need(When::Set, Then::GetsIfSent(TORTOISE))
}

impl Described for ScheduledScaler {
    const AUTOSCALERS: &'static [AutoscalerKind] = kinds::autoscalers::ALL;

    fn warnings(settings: &Self::Settings<'_>, now: i64) -> Vec<SettingsWarning> {
        settings::warnings::of(settings, now)
    }

    fn guarded() -> Vec<Guarded> {
        guarded::all()
    }

    fn team_hours() -> Option<Value> {
        let rules = Resource::SCHEDULED_SCALING;
        Some(json!({
            "ownerHours": true,
            "namespaceOverrides": true,
            "rulesFrom": { "apiVersion": rules.api_version, "kind": rules.kind },
            // Teams get no floor worth the name until the platform sets a maximum of its own.
            LIMITS_KEY: { "replicas": 1, "cpu": "1m", "memory": "1Mi", "onlyForRuleObjects": true },
        }))
    }

    fn timetable<'a>(settings: &Self::Settings<'a>, objects: &[Json<'a>]) -> Timetable<'a> {
        owner_hours::add_to(settings.add_to(Timetable::default(), objects), settings, objects)
    }

    fn contract() -> Contract {
        Contract {
            order: 50,
            settings: timed_settings::<Self>(SETTINGS, LIMITS_KEY, DEFAULT_ZONE).with(guard::FIELDS),
            // Sent from every namespace, so that a copy of a sleeping object wakes wherever it is made.
            sent: Sent::Implied { otherwise: known::sent_by_default(), reach: None },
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
            ..Contract::default()
        }
    }
}

impl Policy for ScheduledScaler {
    type Settings<'a> = RuleSet<'a, Floors<'a>>;

    const NAME: &'static str = "scheduled-scaler";
    const RECORDS: Option<RecordSpec> = Some(record::SPEC);
    const KEYS: &'static [&'static [&'static str]] =
        &[SETTINGS.keys, OVERRIDES.keys, Clock::FIELDS.keys, guard::FIELDS.keys];
    const ON_ERROR: OnError = OnError::Admit;

    fn read_settings<'a>(input: Input<'a, '_>) -> Self::Settings<'a> {
        RuleSet::read(input, Clock::read(input, DEFAULT_ZONE), RuleLimits::read(input))
    }

    fn check_rules<'a>(settings: &Self::Settings<'a>, input: Input<'a, '_>) {
        settings.check(input);
        guard::check(input);
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        Self::kinds_read(settings.json)
    }

    fn notice(settings: &Self::Settings<'_>) -> Option<String> {
        settings.clock().notice()
    }

    fn request_change<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Option<RequestChange> {
        savings::request_change(settings, context)
    }

    fn review<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Refusal> {
        if guard::is_guard(settings.json) {
            return Ok(guard::decide(&keys::SCALING, Some(record::REPLICAS), context)?);
        }
        owner_hours::check_write(settings, context)?;
        settings.review_overriding(context, || {
            if let Some(layout) = settings.limits().kinds.layout_of(&context.request) {
                return decide::decide(layout, settings, context);
            }
            if context.is_traced() && !context.request.is_namespace() {
                // Only so that the trace says why each rule skips it.
                let mut aim = refs::Aim::at_unknown_kind(context);
                drop(settings.evaluate_what_is_known(|rule| aim.miss(rule), context));
            }
            Ok(Decision::unchanged(context))
        })
    }
}
