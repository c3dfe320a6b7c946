use wherewhen_shared::contract::{Fields, Schema, Then, When};
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{Clock, Rules};
use wherewhen_shared::text::{limits, names};

use crate::timed::TimedRule;
use crate::velero::Velero;

pub const FIELDS: Fields = fields! {
    /// A pod runs only on nodes that satisfy every rule in scope. `selector` is on the pod or pod template.
    "rules": Rules::schema(TimedRule::schema()).drained(),
    /// Keys of taints that a pod may tolerate only as far as its rules do.
    "reservedTaints": Schema::text().list().at_most(limits::RESERVED_TAINTS).need(When::Set, Then::SentUpdates).drained(),
    /// Node selection for plain Velero.
    "velero": Velero::schema().drained(),
};

pub struct Settings<'a> {
    pub(crate) json: Json<'a>,
    pub(crate) rules: Rules<'a>,
    pub(crate) reserved_taints: Vec<&'a str>,
    pub(crate) velero: Velero<'a>,
    pub(crate) clock: Clock<'a>,
}

impl<'a> Settings<'a> {
    pub(crate) fn read(input: Input<'a, '_>) -> Self {
        let reserved = input.get("reservedTaints");
        reserved.is_within(limits::RESERVED_TAINTS, "reserved taints");
        Self {
            reserved_taints: reserved.list(|key| key.name(names::label_key)),
            json: input.json,
            rules: Rules::defer(input.get("rules")),
            velero: Velero::defer(input.get("velero")),
            clock: Clock::read(input, "UTC"),
        }
    }

    /// Every rule in valid settings, with its place.
    pub(crate) fn all_rules(&self) -> impl Iterator<Item = (Json<'a>, TimedRule<'a>)> {
        let read =
            |json| Some((json, self.rules.read(json, |rule| TimedRule::read(rule, &self.clock)).ok()?));
        self.rules.unread().filter_map(read)
    }
}
