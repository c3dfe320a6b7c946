//! Which rule decides each key.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wherewhen_shared::schedule::Action;
use wherewhen_shared::timed::InForce;

use crate::Annotate;

pub struct Claim<'a> {
    pub rule: &'a str,
    /// `None` claims the key as absent.
    pub value: Option<&'a str>,
}

/// A rule in the settings beats a rule object; then the highest priority wins, then the latest
/// start or firing, then the first name.
pub fn winners<'a>(in_force: &[InForce<'a, Annotate<'a>>]) -> BTreeMap<&'a str, Claim<'a>> {
    let mut strongest_first: Vec<_> = in_force.iter().collect();
    strongest_first
        .sort_by_key(|rule| (rule.is_object, Reverse(rule.effect.priority), Reverse(rule.since), rule.name));
    let mut winners = BTreeMap::new();
    for rule in strongest_first {
        for (key, value) in &rule.effect.annotations {
            winners.entry(*key).or_insert(Claim {
                rule: rule.name,
                value: (rule.action != Some(Action::Remove)).then_some(*value),
            });
        }
    }
    winners
}
