//! Assigns each new object exactly one target, and keeps it there.

mod assignment;
mod choice;
mod deciding;
mod load;
mod matching;
mod pool;
mod reason;
mod rule;
mod settings;
mod slots;
mod strategy;
mod warnings;

use wherewhen_shared::admission::{SettingsWarning, Timetable};
use wherewhen_shared::contract::{Contract, Listing, Placement, Resource, RuleObjects, Schema, Sent};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::Clock;
use wherewhen_shared::targets::Inventory;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Described, Policy, Refusal, export_policy};

pub use settings::Settings;

pub struct TargetSelector;

export_policy!(TargetSelector);

impl Described for TargetSelector {
    const PLACEMENT: Option<Placement> = Some(Placement {
        of: "target",
        key: Some(keys::TARGET),
        verb: "assigned",
        to_change: "an assignment is permanent; with allowReassignment, annotate it wherewhen.policy/reassign=true",
        written_fields: None,
    });

    fn warnings(settings: &Settings<'_>, _: i64) -> Vec<SettingsWarning> {
        warnings::of(settings)
    }

    fn timetable<'a>(settings: &Self::Settings<'a>, objects: &[Json<'a>]) -> Timetable<'a> {
        settings.rules.add_to(settings.inventory.timetable(objects), objects)
    }

    fn contract() -> Contract {
        const LANDSCAPER: &str = "landscaper-service.gardener.cloud/v1alpha1";
        let ours = Resource::new("wherewhen.policy/v1alpha1", "TargetScheduling", "targetschedulings");
        let landscapers = Resource { api_version: LANDSCAPER, ..ours };
        let deployment = Resource::new(LANDSCAPER, "LandscaperDeployment", "landscaperdeployments");
        Contract {
            order: 10,
            settings: Clock::fields_in_utc(Self::settings_of(&[
                Inventory::FIELDS,
                settings::FIELDS,
                Clock::FIELDS,
            ])),
            needs_one_of: Inventory::FIELDS.keys,
            sent: Sent::Chosen {
                usual: vec![Resource::NAMESPACE, Resource::APPLICATION, deployment, landscapers],
            },
            rule_objects: Some(RuleObjects {
                resource: ours,
                about: "Rules that send objects to particular targets.",
                spec: Schema::object(&[rule::SPEC]),
                status: None,
            }),
            listing: Listing {
                title: "Target Selector",
                about: "Assigns each new object one cluster, shard or node pool, and keeps it there",
                keywords: "scheduling, multi-cluster, sharding, tenants, argo cd",
                severity: "medium",
                often_reads: vec![Resource::APPLICATION, landscapers],
            },
            ..Contract::default()
        }
    }
}

impl Policy for TargetSelector {
    type Settings<'a> = Settings<'a>;

    const NAME: &'static str = "target-selector";
    const KEYS: &'static [&'static [&'static str]] =
        &[Inventory::FIELDS.keys, settings::FIELDS.keys, Clock::FIELDS.keys];
    const VERIFIES: bool = true;
    const GUARDS_TERMINATING: bool = true;

    fn read_settings<'a>(input: Input<'a, '_>) -> Settings<'a> {
        Settings::read(input)
    }

    fn check_rules<'a>(settings: &Self::Settings<'a>, input: Input<'a, '_>) {
        Inventory::check(input);
        settings.inventory.check_maintenance(input);
        settings.rules.check(input);
    }

    fn notice(settings: &Settings<'_>) -> Option<String> {
        settings.inventory.clock.notice()
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        Self::kinds_read(settings.json)
    }

    fn review<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Refusal> {
        Ok(settings
            .rules
            .decide_rule_object(context)
            .unwrap_or_else(|| deciding::on_object(settings, context))?)
    }
}
