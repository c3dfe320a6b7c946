use wherewhen_shared::contract::{Fields, Resource, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{Clock, RuleSet, RuleShape};
use wherewhen_shared::schedule::Schedule;

use crate::exempt::Exempt;
use crate::rule::{self, Freeze};
use crate::unfreeze::Unfreeze;

pub const SETTINGS: Fields = fields! {
    /// Writes that are refused while a window is open.
    "rules": rules_schema(),
    /// Writers that no rule stops. Kubernetes' own controllers always pass, and the chart adds the waker and its hooks.
    "exempt": Exempt::schema(),
    /// Who may lift the rules for a while. Without it, nobody can.
    "unfreeze": Unfreeze::schema().need(When::Set, Then::Gets(Resource::NAMESPACE)),
};

/// They override nothing, so the chart's `drain` leaves them in force.
fn rules_schema() -> Schema {
    let rules = RuleShape { schedule: Schedule::schema, effect: rule::RULE }.in_settings();
    Schema { is_drained: false, ..rules }
        .need(When::Set, Then::OnlyChecks)
        .need(When::Unset, Then::OnlyChecks)
}

pub struct Settings<'a> {
    pub(crate) rules: RuleSet<'a, Freeze<'a>>,
    pub(crate) exempt: Exempt<'a>,
    pub(crate) unfreeze: Option<Unfreeze<'a>>,
}

impl<'a> Settings<'a> {
    pub(crate) fn read(input: Input<'a, '_>) -> Self {
        Self {
            rules: RuleSet::read(input, Clock::read(input, "UTC"), ()),
            exempt: Exempt::read(input.get("exempt")),
            unfreeze: Unfreeze::read(input.get("unfreeze")),
        }
    }
}
