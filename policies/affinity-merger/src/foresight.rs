//! A template must not pass at noon and fail at dusk.

use std::collections::BTreeSet;

use serde_json::Value;
use wherewhen_shared::Stop;
use wherewhen_shared::baseline::Draft;
use wherewhen_shared::schedule::DAY;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::quote;

use crate::rule::Rule;
use crate::timed::{self, TimedRule};
use crate::{pod_spec, reserved};

/// `own` is the template's node selection, which passes under the rules in force `now`.
pub fn check(own: &Value, rules: &[TimedRule<'_>], reserved_taints: &[&str], now: i64) -> Result<(), Stop> {
    let closed = rules.iter().filter(|timed| !timed.is_open(now));
    let opening: Vec<_> = closed.filter_map(|timed| Some((timed, timed.next_change(now)?))).collect();
    if !opening.is_empty() {
        check_openings(own, rules, &opening)?;
        check_overlaps(own, rules, now)?;
    }
    if reserved_taints.is_empty() || pod_spec::tolerations(own).is_empty() {
        return Ok(());
    }
    let untimed = rules.iter().filter(|timed| timed.scope.schedule.is_none());
    let lasting: Vec<_> = untimed.map(|timed| timed.effect.clone()).collect();
    if reserved::check(pod_spec::tolerations(own).iter(), reserved_taints, &lasting).is_ok() {
        return Ok(());
    }
    // One rule may open before another closes, so the first closing does not tell.
    let mut instant = now;
    for checked in 1..=limits::FORESEEN_CLOSINGS {
        let lending =
            rules.iter().filter(|timed| !timed.effect.tolerations.is_empty() && timed.is_open(instant));
        let closings = lending.filter_map(|timed| Some((timed, timed.next_change(instant)?)));
        let Some((timed, end)) = closings.min_by_key(|(_, end)| *end) else { break };
        check_size(checked, rules.len() * RULE_BYTES + own.to_string().len())?;
        reserved::check(pod_spec::tolerations(own).iter(), reserved_taints, &timed::in_force(rules, end))
            .map_err(|refusal| from(end, timed, "closes", refusal))?;
        instant = end;
    }
    Ok(())
}

/// What it counts for to ask one rule whether it holds.
const RULE_BYTES: usize = 100;

/// Each rule that will still open, with the rules that always hold.
fn check_openings(
    own: &Value,
    rules: &[TimedRule<'_>],
    opening: &[(&TimedRule<'_>, i64)],
) -> Result<(), Stop> {
    let untimed = rules.iter().filter(|timed| timed.scope.schedule.is_none());
    let mut lasting: Vec<Rule<'_>> = untimed.map(|timed| timed.effect.clone()).collect();
    let mut merged = Draft::without_record(own.clone());
    pod_spec::apply(&mut merged, &lasting)?;
    check_size(opening.len(), merged.fields().to_string().len())?;
    for (timed, start) in opening {
        if pod_spec::allows(&merged, std::slice::from_ref(&timed.effect)).is_err() {
            // From the owner's own fields, so that the message says who asks for what.
            lasting.push(timed.effect.clone());
            pod_spec::allows(&Draft::without_record(own.clone()), &lasting)
                .map_err(|refusal| from(*start, timed, "opens", refusal))?;
            lasting.pop();
        }
    }
    Ok(())
}

/// Each set of timed rules that will be open at once, from one opening or closing to the next.
fn check_overlaps(own: &Value, rules: &[TimedRule<'_>], now: i64) -> Result<(), Stop> {
    let allows = |rules: &[Rule<'_>]| pod_spec::allows(&Draft::without_record(own.clone()), rules);
    let timed: Vec<_> =
        rules.iter().filter_map(|timed| Some((timed, timed.scope.schedule.as_ref()?))).collect();
    // If all the rules together allow it, so does any part of them.
    if timed.len() < 2 || allows(&rules.iter().map(|timed| timed.effect.clone()).collect::<Vec<_>>()).is_ok()
    {
        return Ok(());
    }
    let bytes = own.to_string().len() + rules.len() * RULE_BYTES;
    let horizon = now + limits::HORIZON_DAYS * DAY;
    let mut open = BTreeSet::new();
    let mut edges = BTreeSet::new();
    let mut checked = BTreeSet::new();
    let mut changing: Vec<_> = (0..timed.len()).map(|position| (now, position)).collect();
    let mut looks = 0;
    while let Some(&(instant, _)) = changing.first() {
        let mut opened = None;
        for (_, position) in changing {
            let Some((rule, schedule)) = timed.get(position) else { continue };
            let state = schedule.state(instant);
            if state.window.is_none() {
                open.remove(&position);
            } else if open.insert(position) {
                opened = Some(rule);
            }
            edges.extend(state.next_change.filter(|edge| *edge <= horizon).map(|edge| (edge, position)));
            looks += 1;
        }
        if looks > timed.len() + limits::FORESEEN_EDGES || checked.len() * bytes > limits::FORESEEN_BYTES {
            break;
        }
        if let Some(opened) = opened
            && open.len() > 1
            && checked.insert(open.clone())
        {
            allows(&timed::in_force(rules, instant))
                .map_err(|refusal| from(instant, opened, "opens", refusal))?;
        }
        let next = edges.first().map_or(horizon, |(edge, _)| *edge);
        changing = edges.extract_if(..=(next, usize::MAX), |_| true).collect();
    }
    Ok(())
}

fn check_size(edges: usize, bytes: usize) -> Result<(), Stop> {
    if edges.saturating_mul(bytes) <= limits::FORESEEN_BYTES {
        return Ok(());
    }
    Err(Stop::reject(format!(
        "checking {bytes} bytes of node selection and rules ahead of {edges} timed rules is over the limit of {} KiB for their product; narrow the rules' scopes, or shorten the node selection",
        limits::FORESEEN_BYTES / 1024
    )))
}

fn from(instant: i64, timed: &TimedRule<'_>, change: &str, refusal: Stop) -> Stop {
    let why = refusal.into_message();
    Stop::reject(format!(
        "from {}, when rule {} {change}, this template's pods would be refused: {why}",
        format_utc(instant),
        quote(timed.effect.name)
    ))
}
