//! Which rule decides each key.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wherewhen_shared::rules::InForce;
use wherewhen_shared::schedule::Action;

use crate::effect::Annotate;
use wherewhen_shared::Context;
use wherewhen_shared::admission::{RuleId, Standing};
use wherewhen_shared::text::message::quote;

pub struct Claim<'a> {
    pub rule: RuleId<'a>,
    /// `None` claims the key as absent.
    pub value: Option<&'a str>,
}

/// A rule in the settings beats a rule object; then the highest priority wins, then the latest
/// start or firing, then the first name.
pub fn winners<'a>(
    in_force: &[InForce<'a, Annotate<'a>>],
    context: &Context<'_>,
) -> BTreeMap<&'a str, Claim<'a>> {
    let mut strongest_first: Vec<_> = in_force.iter().collect();
    strongest_first
        .sort_by_key(|rule| (rule.is_object, Reverse(rule.effect.priority), Reverse(rule.since), rule.name));
    let mut winners = BTreeMap::new();
    for rule in strongest_first {
        let claimed_before = winners.len();
        for (key, value) in &rule.effect.annotations {
            winners.entry(*key).or_insert(Claim {
                rule: rule.id(),
                value: (rule.action != Some(Action::Remove)).then_some(*value),
            });
        }
        if winners.len() == claimed_before
            && let Some(claim) = rule.effect.annotations.first().and_then(|(key, _)| winners.get(key))
        {
            context.consider(rule.id(), || Standing::Outranked {
                by: format!("rule {}", quote(claim.rule.name)),
            });
        }
    }
    winners
}
