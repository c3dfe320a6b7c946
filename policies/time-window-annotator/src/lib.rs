//! Sets and removes an object's annotations on a schedule, and gives the owner's back afterwards.

mod annotate;
mod claims;
mod effect;
mod reason;
mod undo;

use wherewhen_shared::admission::Timetable;
use wherewhen_shared::baseline::guard;
use wherewhen_shared::contract::{
    Contract, Fields, Guarded, Listing, Reach, RecordSpec, Resource, Schema, Sent, Then, When,
};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::objects::RuleSource;
use wherewhen_shared::rules::{Clock, OVERRIDES, RuleSet, RuleShape, timed_settings};
use wherewhen_shared::schedule::Schedule;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Described, OnError, Policy, Refusal, export_policy, fields};

pub use effect::Annotate;
use effect::{AllowedPrefixes, DEFAULT_RESOURCES, LIMITS_KEY};

pub struct TimeWindowAnnotator;

export_policy!(TimeWindowAnnotator);

const DEFAULT_ZONE: &str = "UTC";
const RULE: RuleShape = RuleShape { schedule: Schedule::schema_with_action, effect: effect::RULE };

const SETTINGS: Fields = fields! {
    /// Annotations that hold while a window is open.
    "rules": RULE.in_settings(),
    /// AnnotationScheduleRule objects (`wherewhen.policy/v1alpha1`), each one rule for its own namespace.
    "rulesFrom": RuleSource::schema().need(When::Set, Then::Sent(DEFAULT_RESOURCES.into())).drained(),
    /// Every key must start with one. Required with `rulesFrom`.
    "allowedPrefixes": Schema::text().list().filled(),
};

impl Described for TimeWindowAnnotator {
    fn timetable<'a>(settings: &Self::Settings<'a>, objects: &[Json<'a>]) -> Timetable<'a> {
        settings.add_to(Timetable::default(), objects)
    }

    fn guarded() -> Vec<Guarded> {
        vec![Guarded::Annotations]
    }

    fn contract() -> Contract {
        Contract {
            order: 40,
            settings: timed_settings::<Self>(SETTINGS, LIMITS_KEY, DEFAULT_ZONE).with(guard::FIELDS),
            sent: Sent::Implied {
                otherwise: DEFAULT_RESOURCES.into(),
                reach: Some(Reach { rules: "rules", everywhere_with: &[], always_checked: Vec::new() }),
            },
            rule_objects: Some(RULE.as_objects(
                Resource::ANNOTATION_SCHEDULE_RULE,
                "Annotations that hold on a schedule, for objects in this namespace.",
            )),
            fails_open: true,
            is_audited: false,
            listing: Listing {
                title: "Time Window Annotator",
                about: "Sets and removes annotations on a schedule, and restores the owner's afterwards",
                keywords: "schedule, cron, annotations, maintenance window",
                severity: "low",
                often_reads: vec![Resource {
                    api_version: "scheduler.k8s.io/v1",
                    ..Resource::ANNOTATION_SCHEDULE_RULE
                }],
            },
            ..Contract::default()
        }
    }
}

impl Policy for TimeWindowAnnotator {
    type Settings<'a> = RuleSet<'a, Annotate<'a>>;

    const NAME: &'static str = "time-window-annotator";
    const RECORDS: Option<RecordSpec> = Some(RecordSpec::on_schedule(keys::ANNOTATIONS));
    const KEYS: &'static [&'static [&'static str]] =
        &[SETTINGS.keys, OVERRIDES.keys, Clock::FIELDS.keys, guard::FIELDS.keys];
    const ON_ERROR: OnError = OnError::Admit;

    fn read_settings<'a>(input: Input<'a, '_>) -> Self::Settings<'a> {
        RuleSet::read(input, Clock::read(input, DEFAULT_ZONE), AllowedPrefixes::read(input.get(LIMITS_KEY)))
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

    fn review<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Refusal> {
        if guard::is_guard(settings.json) {
            return Ok(guard::decide(&keys::ANNOTATIONS, None, context)?);
        }
        if context.request.is_controlled_replica_set() {
            return Ok(Decision::unchanged(context));
        }
        settings.review_overriding(context, || annotate::decide(settings, context))
    }
}
