//! The rules that count for an object.

use wherewhen_shared::admission::{RuleId, Standing};
use wherewhen_shared::rules::Scoped;
use wherewhen_shared::{Context, Stop};

use crate::rule::{Rule, Tenant, Term};
use crate::settings::Settings;

pub type TimedRule<'a> = Scoped<'a, Rule<'a>>;

fn tenant<'a>(settings: &Settings<'a>, context: &Context<'a>) -> Result<Tenant<'a>, Stop> {
    let found = settings.tenant_from.find(context.request.object, context)?;
    Ok(found.as_text().map_or(Tenant::Absent, Tenant::Is))
}

/// Those that may match, as far as that can be told without reading the Namespace. A trace needs them all.
pub fn candidates<'a>(settings: &Settings<'a>, context: &Context<'a>) -> Result<Vec<TimedRule<'a>>, Stop> {
    let labels = &context.request.labels;
    let tenant =
        if settings.tenant_from.reads().is_none() { tenant(settings, context)? } else { Tenant::Unknown };
    let miss = |rule| {
        let misses = Term::of(rule).is_some_and(|term| term.matches(labels, tenant) == Some(false));
        Ok(Standing::unless(!misses || context.is_traced()))
    };
    settings.rules.matching(labels, miss, context)
}

/// Of the rules that match and are in force, those with the highest priority.
pub fn top_rules<'r, 'a>(
    settings: &Settings<'a>,
    candidates: &'r [TimedRule<'a>],
    now: i64,
    context: &Context<'a>,
) -> Result<Vec<&'r Rule<'a>>, Stop> {
    let labels = &context.request.labels;
    let mut known_tenant = Tenant::Unknown;
    let mut top = Vec::new();
    for rule in candidates.iter().filter(|rule| rule.is_open(now)).map(|rule| &rule.effect) {
        if rule.selector.matches(labels, known_tenant).is_none() {
            known_tenant = tenant(settings, context)?;
        }
        if rule.selector.matches(labels, known_tenant) == Some(true) {
            top.push(rule);
        }
    }
    let highest = top.iter().map(|rule| rule.priority).max();
    top.retain(|rule| Some(rule.priority) == highest);

    context.trace(|trace| {
        for list in candidates.chunk_by(|a, b| a.scope.id.is_object == b.scope.id.is_object) {
            for (position, rule) in list.iter().enumerate() {
                let standing = match top.first() {
                    _ if rule.effect.selector.matches(labels, known_tenant) == Some(false) => {
                        Standing::SelectorMisses
                    }
                    Some(winner) if rule.is_open(now) && winner.priority > rule.effect.priority => {
                        Standing::Outranked { by: winner.title() }
                    }
                    _ => rule.standing(now),
                };
                trace.add(RuleId { name: &rule.scope.name_at(position), ..rule.scope.id }, standing);
            }
        }
    });
    Ok(top)
}
