use wherewhen_shared::admission::locator::Locator;
use wherewhen_shared::contract::{Fields, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::RuleSet;
use wherewhen_shared::rules::objects::RuleSource;
use wherewhen_shared::targets::{Inventory, LoadSources};

use crate::rule::{self, Rule};
use crate::slots::{Slot, Wish};
use crate::strategy::Strategy;

const FALLS_BACK: &[(&str, bool)] = &[("fallback", true), ("reject", false)];

pub const FIELDS: Fields = fields! {
    /// Which objects go to which targets.
    "rules": rule::list_schema(),
    /// More rules, from `spec.rules` of TargetScheduling objects (`wherewhen.policy/v1alpha1`, or Landscaper's).
    /// An invalid one is refused when applied; if one is stored anyway, `onError` decides.
    "rulesFrom": RuleSource::schema().refine("namespace", Schema::required).need(When::Set, Then::UsesCalendars),
    /// Where an object names its tenant.
    "tenantFrom": Locator::schema().defaults_to(serde_json::json!({ "field": "spec.tenantId" })),
    /// `balanced` follows load; `hashed` needs none, and suits bursts.
    "strategy": Schema::choice(Strategy::NAMES).defaults_to("balanced"),
    /// Objects whose annotation names a target add to its inline `load`, and replace any load that a preset reads.
    "loadFrom": LoadSources::schema(),
    /// What happens when no target of the rules that match exists.
    "whenRulesHaveNoTarget": Schema::choice(FALLS_BACK).defaults_to("fallback"),
    /// Lets an update name another target, or ask for a new choice with `wherewhen.policy/reassign: "true"`.
    "allowReassignment": Schema::flag().defaults_to(false),
    /// Paths of fields to which the target is also written. A field that holds the placeholder counts as empty.
    "writeTo": Schema::object(&[Slot::WRITE_TO]),
};

pub struct Settings<'a> {
    pub(crate) json: Json<'a>,
    pub(crate) inventory: Inventory<'a>,
    pub(crate) tenant_from: Locator<'a>,
    pub(crate) strategy: Strategy,
    pub(crate) load_from: LoadSources<'a>,
    pub(crate) falls_back: bool,
    pub(crate) allow_reassignment: bool,
    pub(crate) slots: Vec<Slot<'a>>,
    pub(crate) rules: RuleSet<'a, Rule<'a>>,
}

impl<'a> Settings<'a> {
    /// `None` without `onlyPlaceholder`.
    pub(crate) fn wish_on(&self, object: Json<'a>) -> Option<Wish> {
        self.slots.iter().find_map(|slot| slot.wish_on(object))
    }

    pub(crate) fn read(input: Input<'a, '_>) -> Self {
        if !Inventory::is_given(input) {
            input.get("targets").fault("is required, unless targetsFrom is given");
        }
        let inventory = Inventory::read(input);
        Self {
            json: input.json,
            tenant_from: Locator::read(input.get("tenantFrom")).unwrap_or(Locator::Field("spec.tenantId")),
            strategy: input.get("strategy").choice(Strategy::NAMES).unwrap_or(Strategy::Balanced),
            load_from: LoadSources::read(input.get("loadFrom")),
            falls_back: input.get("whenRulesHaveNoTarget").choice(FALLS_BACK).unwrap_or(true),
            allow_reassignment: input.get("allowReassignment").flag().unwrap_or(false),
            slots: [Slot::Annotation, Slot::Label]
                .into_iter()
                .chain(Slot::read_write_to(input.get("writeTo")))
                .collect(),
            rules: RuleSet::read(input, inventory.clock.clone(), ()),
            inventory,
        }
    }
}
