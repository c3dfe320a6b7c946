//! Checks an object's placement intent: its form, that the inventory can satisfy it, and that the
//! clusters chosen for it honour it.

mod choosing;
mod chosen;
mod constraint;
mod delivery;
mod fleet;
mod groups;
mod intent;
mod load;
mod matching;
mod placement;
mod reason;
mod record;
mod search;
mod settings;
mod stagger;
mod template;
mod yaml;

use wherewhen_shared::admission::Timetable;
use wherewhen_shared::contract::{Contract, Listing, Placement, Resource, Sent, WrittenFields};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::Kind;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::Clock;
use wherewhen_shared::targets::Inventory;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Described, Policy, Refusal, export_policy};

pub use settings::Settings;

pub struct PlacementValidator;

export_policy!(PlacementValidator);

impl Described for PlacementValidator {
    const PLACEMENT: Option<Placement> = Some(Placement {
        of: "clusters",
        key: Some(keys::CLUSTERS),
        verb: "chose",
        to_change: "edit its intent or its chosen clusters",
        written_fields: Some(WrittenFields { setting: "writeTo", moved_by: "chosenFrom" }),
    });

    fn timetable<'a>(settings: &Self::Settings<'a>, objects: &[Json<'a>]) -> Timetable<'a> {
        settings.constraints.add_to(settings.inventory.timetable(objects), objects)
    }

    fn contract() -> Contract {
        Contract {
            order: 20,
            settings: Clock::fields_in_utc(Self::settings_of(&[
                Inventory::FIELDS,
                settings::FIELDS,
                Clock::FIELDS,
            ])),
            sent: Sent::Chosen {
                usual: vec![Resource::DEPLOYMENT, Resource::STATEFUL_SET, Resource::APPLICATION],
            },
            listing: Listing {
                title: "Placement Validator",
                about: "Checks and resolves allOf and anyOf placement intents against a cluster inventory",
                keywords: "placement, multi-cluster, data residency, emco",
                severity: "high",
                often_reads: Vec::new(),
            },
            ..Contract::default()
        }
    }
}

impl Policy for PlacementValidator {
    type Settings<'a> = Settings<'a>;

    const NAME: &'static str = "placement-validator";
    const KEYS: &'static [&'static [&'static str]] =
        &[Inventory::FIELDS.keys, settings::FIELDS.keys, Clock::FIELDS.keys];
    const GUARDS_TERMINATING: bool = true;

    fn read_settings<'a>(input: Input<'a, '_>) -> Settings<'a> {
        Settings::read(input)
    }

    fn check_rules<'a>(settings: &Self::Settings<'a>, input: Input<'a, '_>) {
        Inventory::check(input);
        settings.inventory.check_maintenance(input);
        settings.constraints.check(input);
    }

    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>> {
        Self::kinds_read(settings.json)
    }

    fn notice(settings: &Settings<'_>) -> Option<String> {
        settings.inventory.clock.notice()
    }

    fn review<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Refusal> {
        Ok(placement::decide(settings, context)?)
    }
}
