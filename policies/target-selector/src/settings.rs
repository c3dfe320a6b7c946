use wherewhen_shared::input::Input;
use wherewhen_shared::locator::Locator;
use wherewhen_shared::rule_objects::RuleSource;
use wherewhen_shared::targets::Inventory;

use crate::load::LoadSource;
use crate::places::Place;
use crate::rule::{self, Rule};
use crate::strategy::Strategy;

pub const KEYS: &[&str] = &[
    "tenantFrom",
    "strategy",
    "loadFrom",
    "whenRulesHaveNoTarget",
    "allowReassignment",
    "writeTo",
    "rulesFrom",
    "rules",
];

pub struct Settings<'a> {
    pub(crate) inventory: Inventory<'a>,
    pub(crate) tenant_from: Locator<'a>,
    pub(crate) strategy: Strategy,
    pub(crate) load_from: Vec<LoadSource<'a>>,
    pub(crate) falls_back: bool,
    pub(crate) allow_reassignment: bool,
    pub(crate) places: Vec<Place<'a>>,
    pub(crate) rules_from: Option<RuleSource<'a>>,
    pub(crate) rules: Vec<Rule<'a>>,
}

impl<'a> Settings<'a> {
    pub(crate) fn read(input: Input<'a, '_>) -> Self {
        if !Inventory::is_given(input) {
            input.get("targets").fault("is required, unless targetsFrom is given");
        }
        let rules_from = input.get("rulesFrom");
        if rules_from.json.is_object() {
            rules_from.get("namespace").required();
        }
        Self {
            inventory: Inventory::read(input),
            tenant_from: Locator::read(input.get("tenantFrom")).unwrap_or(Locator::Field("spec.tenantId")),
            strategy: input.get("strategy").choice(Strategy::NAMES).unwrap_or(Strategy::Balanced),
            load_from: input.get("loadFrom").list(LoadSource::read),
            falls_back: input
                .get("whenRulesHaveNoTarget")
                .choice(&[("fallback", true), ("reject", false)])
                .unwrap_or(true),
            allow_reassignment: input.get("allowReassignment").flag().unwrap_or(false),
            places: [Place::Annotation, Place::Label]
                .into_iter()
                .chain(Place::read_write_to(input.get("writeTo")))
                .collect(),
            rules_from: RuleSource::read(rules_from),
            rules: rule::read_list(input.get("rules")),
        }
    }
}
