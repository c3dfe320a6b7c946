//! For the trace: which rule each override follows, and which rules in force have lost.

use wherewhen_shared::Context;
use wherewhen_shared::admission::Standing;
use wherewhen_shared::baseline::Change;
use wherewhen_shared::kubernetes::quantity::Quantity;
use wherewhen_shared::rules::InForce;
use wherewhen_shared::text::message::quote;

use crate::caps::Caps;
use crate::floors::{self, Floors};
use crate::lowering::Lowering;
use crate::reason::Held;

/// `rule_of` is given each field's id and its new amount.
pub fn holders<'r>(
    changes: &[Change],
    context: &Context<'_>,
    rule_of: impl Fn(&str, Option<Quantity>) -> &'r str,
) {
    context.trace(|trace| {
        for change in changes {
            if let Change::Override(field, value) = change {
                let id = field.place.id();
                let rule = rule_of(&id, value.as_ref().and_then(Quantity::from_value));
                trace.hold(id, rule);
            }
        }
    });
}

/// `caps` are as the rules ask for them, before any floor.
pub fn losers(
    rules: &[InForce<'_, Floors<'_>>],
    caps: &Caps<'_>,
    (held, asleep_by): (&[Held<'_>], Option<&str>),
    context: &Context<'_>,
) {
    if !context.is_traced() || rules.len() < 2 {
        return;
    }
    let floor = floors::highest(rules, |floors| floors.replicas.as_ref());
    let floor_above = |amount: &Quantity| floor.filter(|floor| floor.amount > amount).map(|floor| floor.rule);
    for rule in rules.iter().filter(|rule| !held.iter().any(|held| held.rule == rule.name)) {
        let winner = match (&rule.effect.lowering, &rule.effect.replicas) {
            (Some(Lowering::Sleep), _) => floor.map(|floor| floor.rule),
            (Some(Lowering::Ceiling { replicas, min_replicas }), _) => {
                let (own, cap) = match replicas {
                    Some(_) => (replicas, &caps.most),
                    None => (min_replicas, &caps.least),
                };
                let lower = cap.as_ref().filter(|cap| Some(&cap.amount) < own.as_ref()).map(|cap| cap.rule);
                own.as_ref().and_then(floor_above).or(asleep_by).or(lower)
            }
            (None, Some(own)) => floor_above(own),
            (None, None) => {
                let has_resources =
                    |name| rules.iter().any(|other| other.name == name && other.effect.has_resources());
                held.iter().rev().map(|held| held.rule).find(|name| has_resources(*name))
            }
        };
        if let Some(winner) = winner {
            context.consider(rule.id(), || Standing::Outranked { by: format!("rule {}", quote(winner)) });
        }
    }
}
