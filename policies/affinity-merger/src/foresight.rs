//! A template must not pass at noon and fail at dusk.

use serde_json::Value;
use wherewhen_shared::Stop;
use wherewhen_shared::baseline::Draft;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::quote;

use crate::rule::Rule;
use crate::timed::{self, TimedRule};
use crate::{pod_spec, reserved};

/// `own` is the template's node selection, which passes under the rules in force `now`.
pub fn check(own: &Value, rules: &[TimedRule<'_>], reserved_taints: &[&str], now: i64) -> Result<(), Stop> {
    let changing = rules.iter().filter_map(|timed| Some((timed, timed.next_change(now)?)));
    let (closing, opening): (Vec<_>, Vec<_>) = changing.partition(|(timed, _)| timed.holds_at(now));
    if !opening.is_empty() {
        check_openings(own, rules, &opening)?;
    }
    if reserved_taints.is_empty() || pod_spec::tolerations(own).is_empty() {
        return Ok(());
    }
    let mut checked = Vec::new();
    for (timed, end) in closing.into_iter().filter(|(timed, _)| !timed.rule.tolerations.is_empty()) {
        if !checked.contains(&end) {
            checked.push(end);
            check_size(checked.len(), rules.len() * RULE_BYTES + own.to_string().len())?;
            reserved::check(pod_spec::tolerations(own).iter(), reserved_taints, &timed::in_force(rules, end))
                .map_err(|refusal| from(end, timed, "closes", refusal))?;
        }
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
    let untimed = rules.iter().filter(|timed| timed.schedule.is_none());
    let mut lasting: Vec<Rule<'_>> = untimed.map(|timed| timed.rule.clone()).collect();
    let mut merged = Draft::without_record(own.clone());
    pod_spec::apply(&mut merged, &lasting)?;
    check_size(opening.len(), merged.fields().to_string().len())?;
    for (timed, start) in opening {
        if pod_spec::allows(&merged, std::slice::from_ref(&timed.rule)).is_err() {
            // From the owner's own fields, so that the message says who asks for what.
            lasting.push(timed.rule.clone());
            pod_spec::allows(&Draft::without_record(own.clone()), &lasting)
                .map_err(|refusal| from(*start, timed, "opens", refusal))?;
            lasting.pop();
        }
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
    let (Stop::Reject(why) | Stop::ReadFailed(why)) = refusal;
    Stop::reject(format!(
        "from {}, when rule {} {change}, this template's pods would be refused: {why}",
        format_utc(instant),
        quote(timed.rule.name)
    ))
}
