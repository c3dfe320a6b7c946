use wherewhen_shared::contract::{Fields, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{Clock, RuleSet, Rules};
use wherewhen_shared::text::{limits, names};

use crate::rule::Rule;
use crate::timed;
use crate::velero::Velero;

pub const FIELDS: Fields = fields! {
    /// A pod runs only on nodes that satisfy every rule in scope. `selector` is on the pod or pod template.
    "rules": Rules::schema(timed::schema()).drained(),
    /// Keys of taints that a pod may tolerate only as far as its rules do.
    "reservedTaints": Schema::text().list().at_most(limits::RESERVED_TAINTS).need(When::Set, Then::SentUpdates).drained(),
    /// Node selection for plain Velero.
    "velero": Velero::schema().drained(),
};

pub struct Settings<'a> {
    pub(crate) rules: RuleSet<'a, Rule<'a>>,
    pub(crate) reserved_taints: Vec<&'a str>,
    pub(crate) velero: Velero<'a>,
}

impl<'a> Settings<'a> {
    pub(crate) fn read(input: Input<'a, '_>) -> Self {
        let reserved = input.get("reservedTaints");
        reserved.is_within(limits::RESERVED_TAINTS, "reserved taints");
        Self {
            reserved_taints: reserved.list(|key| key.name(names::label_key)),
            rules: RuleSet::read(input, Clock::read(input, "UTC"), ()),
            velero: Velero::defer(input.get("velero")),
        }
    }
}
