//! The rules that count for an object.

use wherewhen_shared::admission::{RuleId, Standing};
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Faults;
use wherewhen_shared::rules::Clock;
use wherewhen_shared::rules::objects::{RuleSource, read_spec};
use wherewhen_shared::schedule::Schedule;
use wherewhen_shared::text::limits;
use wherewhen_shared::{Context, Stop};

use crate::rule::{self, Rule, Tenant};
use crate::settings::Settings;

/// The rules in a rule object, read whole.
pub fn rules_in<'a>(object: Json<'a>, clock: &Clock<'_>) -> Result<Vec<Rule<'a>>, Faults> {
    read_spec(object, |spec| {
        let rules = rule::read_spec(spec);
        rule::check_schedules(spec.get("rules"), clock);
        rules
    })
}

/// Refuses a rule object whose further rules would block every choice. In an outage it passes.
pub fn check_room<'a>(
    source: RuleSource<'a>,
    own: usize,
    settings: &Settings<'a>,
    context: &Context<'a>,
) -> Result<(), Stop> {
    let (request, count) =
        (&context.request, |object: Json<'_>| object.at(&["spec", "rules"]).items().count());
    if request.old.is_some_and(|old| count(old) >= own) {
        return Ok(());
    }
    let stored = source.objects(request.namespace, context).unwrap_or_default();
    let others: usize =
        stored.iter().filter(|listed| listed.name != request.name).map(|listed| count(listed.object)).sum();
    match settings.rules.len() + others + own {
        all if all <= limits::RULES => Ok(()),
        all => Err(Stop::reject(format!(
            "with this {}, {}",
            request.kind,
            limits::exceeded(all, "rules", limits::RULES)
        ))),
    }
}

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
        rules.extend(rules_in(listed.object, &settings.inventory.clock).map_err(unreadable)?);
    }
    Ok(rules)
}

/// The schedules of the rules that may match.
pub fn schedules<'a>(
    settings: &Settings<'a>,
    stored: &[Rule<'a>],
    context: &Context<'a>,
) -> Result<Vec<Schedule>, Stop> {
    let may_match =
        |rule: &&Rule<'a>| rule.selector.matches(&context.request.labels, Tenant::Unknown) != Some(false);
    let rules = settings.rules.iter().chain(stored).filter(may_match);
    rules.filter_map(|rule| rule.schedule(&settings.inventory.clock).transpose()).collect()
}

/// Of the rules that match and are in force, those with the highest priority.
pub fn top_rules<'r, 'a>(
    settings: &'r Settings<'a>,
    stored: &'r [Rule<'a>],
    now: i64,
    context: &Context<'a>,
) -> Result<Vec<&'r Rule<'a>>, Stop> {
    let (labels, clock) = (&context.request.labels, &settings.inventory.clock);
    let (mut tenant, mut top) = (Tenant::Unknown, Vec::new());
    for rule in settings.rules.iter().chain(stored) {
        if rule.selector.matches(labels, tenant) == Some(false)
            || rule.schedule(clock)?.is_some_and(|schedule| !schedule.is_open(now))
        {
            continue;
        }
        if tenant == Tenant::Unknown && rule.selector.matches(labels, tenant).is_none() {
            let found = settings.tenant_from.find(context.request.object, context)?;
            tenant = found.as_text().map_or(Tenant::Absent, Tenant::Is);
        }
        if rule.selector.matches(labels, tenant) == Some(true) {
            top.push(rule);
        }
    }
    let highest = top.iter().map(|rule| rule.priority).max();
    top.retain(|rule| Some(rule.priority) == highest);

    context.trace(|trace| {
        for (list, is_object) in [(settings.rules.as_slice(), false), (stored, true)] {
            for (position, rule) in list.iter().enumerate() {
                let by_clock =
                    rule.schedule(clock).ok().flatten().map(|schedule| Standing::of(&schedule, now));
                let standing = match (by_clock, top.first()) {
                    _ if rule.selector.matches(labels, tenant) == Some(false) => Standing::SelectorMisses,
                    (Some(closed @ Standing::Closed { .. }), _) => closed,
                    (_, Some(winner)) if winner.priority > rule.priority => {
                        Standing::Outranked { by: winner.title() }
                    }
                    (open, _) => open.unwrap_or(Standing::Applied { until: None }),
                };
                trace.add(RuleId { name: &rule.name_at(position), is_object }, standing);
            }
        }
    });
    Ok(top)
}
