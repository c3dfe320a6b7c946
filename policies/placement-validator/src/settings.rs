use serde_json::json;
use wherewhen_shared::admission::locator::Locator;
use wherewhen_shared::contract::{Fields, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{RuleSet, Rules};
use wherewhen_shared::targets::{Inventory, LoadSources};
use wherewhen_shared::text::keys;

use crate::constraint::Constraint;
use crate::delivery::Delivery;

pub const FIELDS: Fields = fields! {
    /// Where the intent is: JSON or YAML text, or a structured field, of at most 64 KiB.
    "intentFrom": Locator::schema().defaults_to(json!({ "annotation": keys::INTENT })),
    /// Where the chosen clusters are: `aws/a,aws/b`, or a list of such texts.
    "chosenFrom": Locator::schema().defaults_to(json!({ "annotation": keys::CLUSTERS })),
    /// Rejects an object that has no intent.
    "requireIntent": Schema::flag().defaults_to(false),
    /// Writes the groups, and chooses clusters if none are chosen. The policy must then be mutating.
    "record": Schema::flag().defaults_to(false).need(When::Unset, Then::OnlyChecks),
    /// With `record`: fields that are written from the chosen clusters, for a delivery system to read.
    "writeTo": Delivery::schema(),
    /// Which clusters the objects in scope may use.
    "constraints": Rules::schema(Constraint::schema()),
    /// Objects whose chosen clusters name a target add to its inline `load`, and replace any load that a preset reads.
    "loadFrom": LoadSources::schema(),
    /// With `record`, lets an update ask for a new choice with `wherewhen.policy/reassign: "true"`.
    "allowReassignment": Schema::flag().defaults_to(false),
};

pub struct Settings<'a> {
    pub(crate) json: Json<'a>,
    pub(crate) inventory: Inventory<'a>,
    pub(crate) intent_from: Locator<'a>,
    pub(crate) chosen_from: Locator<'a>,
    pub(crate) require_intent: bool,
    pub(crate) record: bool,
    pub(crate) constraints: RuleSet<'a, Constraint<'a>>,
    pub(crate) load_from: LoadSources<'a>,
    pub(crate) allow_reassignment: bool,
    pub(crate) delivery: Delivery<'a>,
}

impl<'a> Settings<'a> {
    pub(crate) fn read(input: Input<'a, '_>) -> Self {
        let intent_from = Locator::read(input.get("intentFrom")).unwrap_or(Locator::Annotation(keys::INTENT));
        let chosen_from =
            Locator::read(input.get("chosenFrom")).unwrap_or(Locator::Annotation(keys::CLUSTERS));
        let inventory = Inventory::read(input);
        let settings = Self {
            json: input.json,
            constraints: RuleSet::read(input, inventory.clock.clone(), ()),
            inventory,
            intent_from,
            chosen_from,
            delivery: Delivery::read(input.get("writeTo"), [intent_from, chosen_from]),
            require_intent: input.get("requireIntent").flag().unwrap_or(false),
            record: input.get("record").flag().unwrap_or(false),
            load_from: LoadSources::read(input.get("loadFrom")),
            allow_reassignment: input.get("allowReassignment").flag().unwrap_or(false),
        };
        if settings.record && !matches!(settings.chosen_from, Locator::Annotation(_) | Locator::Field(_)) {
            input.get("chosenFrom").fault("must be an annotation or a field with record: true, since a label cannot hold a list of clusters");
        }
        if settings.chosen_from == settings.intent_from {
            input.get("chosenFrom").fault("is the same place as intentFrom");
        }
        if !settings.delivery.is_empty() && !settings.record {
            input.get("writeTo").fault("needs record: true, without which the policy changes nothing");
        }
        if settings.allow_reassignment && !settings.record {
            input
                .get("allowReassignment")
                .fault("needs record: true, without which the policy chooses nothing");
        }
        if !settings.load_from.is_empty() && settings.chosen_from.reads().is_some() {
            input
                .get("loadFrom")
                .fault("counts what the objects themselves hold, so chosenFrom cannot be a namespaceLabel");
        }
        let need_inventory = [
            ("record", settings.record),
            ("constraints", settings.constraints.unread().next().is_some()),
            ("loadFrom", !settings.load_from.is_empty()),
        ];
        for (key, _) in need_inventory.into_iter().filter(|(_, used)| *used && !Inventory::is_given(input)) {
            input.get(key).fault("can do nothing without clusters; give targets or targetsFrom");
        }
        settings
    }
}
