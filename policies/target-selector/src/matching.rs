//! The rules that count for an object.

use wherewhen_shared::admission::{RuleId, Standing};
use wherewhen_shared::rules::objects::read_spec;
use wherewhen_shared::text::limits;
use wherewhen_shared::{Context, Stop};

use crate::rule::{self, Rule, Tenant};
use crate::settings::Settings;

pub fn stored_rules<'a>(settings: &Settings<'a>, context: &Context<'a>) -> Result<Vec<Rule<'a>>, Stop> {
    let Some((source, namespace)) = settings.rules_from.and_then(|source| Some((source, source.namespace?)))
    else {
        return Ok(Vec::new());
    };
    let objects = source.objects(namespace, context)?;
    let stored =
        objects.iter().map(|listed| listed.object.at(&["spec", "rules"]).items().count()).sum::<usize>();
    if settings.rules.len() + stored > limits::RULES {
        return Err(Stop::reject(limits::exceeded(settings.rules.len() + stored, "rules", limits::RULES)));
    }
    let mut rules = Vec::new();
    for listed in objects {
        // Skipping a bad one could put a tenant on a shared target for good.
        let unreadable = |faults| {
            Stop::ReadFailed(format!(
                "{} {namespace}/{} is not valid: {faults}",
                source.kind.kind, listed.name
            ))
        };
        rules.extend(read_spec(listed.object, rule::read_spec).map_err(unreadable)?);
    }
    Ok(rules)
}

/// The matching rules with the highest priority.
pub fn top_rules<'r, 'a>(
    settings: &'r Settings<'a>,
    stored: &'r [Rule<'a>],
    context: &Context<'a>,
) -> Result<Vec<&'r Rule<'a>>, Stop> {
    let rules = || settings.rules.iter().chain(stored);
    let labels = &context.request.labels;
    let mut tenant = Tenant::Unknown;
    if rules().any(|rule| rule.selector.matches(labels, tenant).is_none()) {
        let found = settings.tenant_from.find(context.request.object, context)?;
        tenant = found.as_text().map_or(Tenant::Absent, Tenant::Is);
    }
    let matches = |rule: &Rule<'_>| rule.selector.matches(labels, tenant) == Some(true);
    let mut top: Vec<_> = rules().filter(|rule| matches(rule)).collect();
    let highest = top.iter().map(|rule| rule.priority).max();
    top.retain(|rule| Some(rule.priority) == highest);

    context.trace(|trace| {
        // Names are optional here, and need not be unique.
        for (list, is_object) in [(settings.rules.as_slice(), false), (stored, true)] {
            for (position, rule) in list.iter().enumerate() {
                let standing = match top.first() {
                    _ if !matches(rule) => Standing::SelectorMisses,
                    Some(winner) if winner.priority > rule.priority => {
                        Standing::Outranked { by: winner.title() }
                    }
                    _ => Standing::Applied { until: None },
                };
                let name = rule.name.map_or_else(|| format!("rules[{position}]"), str::to_owned);
                trace.add(RuleId { name: &name, is_object }, standing);
            }
        }
    });
    Ok(top)
}
