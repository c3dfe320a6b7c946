//! Gives the fields that its settings declare other values on a schedule, and gives the owner's back afterwards.
//!
//! Each request goes: find the declared fields of the object's kind (`found`), evaluate the rules for those, settle
//! each in a working copy that has one member for each field (`decide`), and write what differs (`write`).

mod annotations;
mod decide;
mod field;
mod found;
mod path;
mod presets;
mod reason;
mod rule;
mod stored_form;
mod value_type;
mod warnings;
mod write;

use std::collections::{BTreeMap, BTreeSet};

use wherewhen_shared::admission::{SettingsWarning, Timetable};
use wherewhen_shared::baseline::guard;
use wherewhen_shared::contract::{Contract, Fields, Guarded, Listing, Reach, RecordSpec, Sent};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{Clock, RuleSet, RuleShape, SUSPENSION};
use wherewhen_shared::schedule::Schedule;
use wherewhen_shared::{Context, Decision, Described, OnError, Policy, Refusal, export_policy, fields};

use annotations::KEYS;
use field::Declared;
use presets::PRESETS;
pub use rule::Assignments;

pub struct FieldScheduler;

export_policy!(FieldScheduler);

const SETTINGS: Fields = fields! {
    /// The only fields that the policy may write.
    "fields": Declared::schema(),
    /// Values that hold while a window is open.
    "rules": RuleShape { schedule: Schedule::schema, effect: rule::RULE }.in_settings(),
};

impl Policy for FieldScheduler {
    type Settings<'a> = RuleSet<'a, Assignments<'a>>;

    const NAME: &'static str = "field-scheduler";
    const RECORDS: Option<RecordSpec> = Some(RecordSpec::on_schedule(KEYS));
    const KEYS: &'static [&'static [&'static str]] =
        &[SETTINGS.keys, SUSPENSION.keys, Clock::FIELDS.keys, guard::FIELDS.keys];
    const ON_ERROR: OnError = OnError::Admit;

    fn read_settings<'a>(input: Input<'a, '_>) -> Self::Settings<'a> {
        RuleSet::read(input, Clock::read(input, "UTC"), Declared::read(input.get("fields")))
    }

    fn check_rules<'a>(settings: &Self::Settings<'a>, input: Input<'a, '_>) {
        settings.limits().check_overlaps(input.get("fields"));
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
            return Ok(guard::decide(&KEYS, None, context)?);
        }
        if context.request.is_controlled_replica_set() {
            return Ok(Decision::unchanged(context));
        }
        settings.review_overriding(context, || decide::decide(settings, context))
    }
}

impl Described for FieldScheduler {
    fn contract() -> Contract {
        let of_presets: BTreeSet<_> = PRESETS.iter().map(|preset| preset.resource).collect();
        Contract {
            order: 60,
            settings: Clock::fields_in_utc(Self::settings_of(&[SETTINGS, SUSPENSION, Clock::FIELDS]))
                .with(guard::FIELDS),
            needs_one_of: &["fields"],
            sent: Sent::Implied {
                otherwise: of_presets.into_iter().collect(),
                reach: Some(Reach { rules: "rules", everywhere_with: &[], always_checked: Vec::new() }),
            },
            fails_open: true,
            is_audited: false,
            listing: Listing {
                title: "Field Scheduler",
                about: "Sets any declared field on a schedule, and restores the owner's value afterwards",
                keywords: "schedule, quota, karpenter, kueue, batch, deploy window",
                severity: "low",
                often_reads: Vec::new(),
            },
            ..Contract::default()
        }
    }

    fn warnings(settings: &Self::Settings<'_>, _now: i64) -> Vec<SettingsWarning> {
        warnings::all(settings)
    }

    fn guarded() -> Vec<Guarded> {
        // The settings may rename a preset, so no text in the record tells that it is held.
        let of_presets = PRESETS.iter().map(|preset| Guarded::Field {
            resource: preset.resource,
            entry: String::new(),
            path: preset.path.to_owned(),
        });
        of_presets.chain([Guarded::Named { list: "fields", keys: &["path"] }]).collect()
    }

    fn declared_fields(settings: &Self::Settings<'_>) -> BTreeMap<String, String> {
        settings.limits().all().map(|field| (field.name.to_owned(), field.definition())).collect()
    }

    fn timetable<'a>(settings: &Self::Settings<'a>, objects: &[Json<'a>]) -> Timetable<'a> {
        settings.add_to(Timetable::default(), objects)
    }
}
