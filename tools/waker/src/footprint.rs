//! The memory that an object takes in the agenda, and how to make it less.

use std::cmp::Reverse;

use crate::labels::KeptLabels;
use crate::object::{Key, RuleBrief, Stamp, Summary};
use crate::tracked::Tracked;

/// What the allocator adds to each text or list, on average.
const PER_ALLOCATION: usize = 24;
/// An object's places in the agenda's maps, which are half full, and in the lists that a sweep makes.
const PLACES: usize = 420;
/// An ordinary object has no more in stamps and labels.
const ORDINARY_DETAILS: usize = 1024;
/// One for each policy, and one to spare.
const FEWEST_STAMPS: usize = 4;

fn allocated(bytes: usize) -> usize {
    if bytes == 0 { 0 } else { bytes + PER_ALLOCATION }
}

pub fn bytes(key: &Key, tracked: &Tracked) -> usize {
    let Tracked { summary, chores, refusal, matches, .. } = tracked;
    let report = chores.observed.as_deref().map_or(0, |observed| {
        let unmatched = observed.unmatched.as_ref().map_or(0, |why| why.reason.len() + why.message.len());
        size_of_val(observed) + unmatched + observed.last_refusal.as_ref().map_or(0, String::len)
    });
    let parts = [
        size_of::<Tracked>(),
        key.namespace.len(),
        key.name.len(),
        summary.version.len(),
        summary.uid.len(),
        summary.rule.as_deref().map_or(0, size_of_val),
        refusal.as_deref().map_or(0, str::len),
        matches.as_deref().map_or(0, size_of_val),
        report,
    ];
    let details = details(summary);
    // What may be shed counts twice, since the allocator can use only some of the gaps that it leaves.
    let gaps = details.saturating_sub(ORDINARY_DETAILS);
    PLACES + parts.into_iter().map(allocated).sum::<usize>() + details + gaps
}

/// What an owner decides the size of.
fn details(summary: &Summary) -> usize {
    let of_stamp = |stamp: &Stamp| {
        size_of::<Stamp>()
            + allocated(stamp.install.instance.len())
            + allocated(stamp.rules.len())
            + stamp.holding.lengths().map(allocated).sum::<usize>()
    };
    let of_rule = |rule: &RuleBrief| {
        let kinds = rule.aim.kinds().iter().map(|kind| size_of::<String>() + allocated(kind.len()));
        allocated(rule.selector.len()) + kinds.sum::<usize>() + allocated(rule.aim.name().map_or(0, str::len))
    };
    summary.stamps.iter().map(of_stamp).sum::<usize>()
        + allocated(summary.labels.as_ref().map_or(0, KeptLabels::bytes))
        + summary.rule.as_deref().map_or(0, of_rule)
}

/// A large summary loses details until it is an ordinary one. It is still woken.
pub fn shrink(summary: &mut Summary) {
    for shed in [shed_fields, shed_stamps, shed_names] {
        if details(summary) > ORDINARY_DETAILS {
            shed(summary);
        }
    }
}

/// Events then name fewer values.
fn shed_fields(summary: &mut Summary) {
    summary.stamps.iter_mut().for_each(|stamp| stamp.holding.forget_fields());
}

/// Those that hold an owner's values stay, and then those that are due first.
fn shed_stamps(summary: &mut Summary) {
    let stamps = &mut summary.stamps;
    stamps.sort_by_key(|stamp| (Reverse(stamp.has_baseline), stamp.due.is_none(), stamp.due));
    // A new list: the old one, cut in place, would leave a gap too small for the next of its size.
    *stamps = stamps.drain(..).take(FEWEST_STAMPS).collect();
    stamps.sort_by(|a, b| a.install.cmp(&b.install));
}

/// The counts by rule then miss this object.
fn shed_names(summary: &mut Summary) {
    summary.stamps.iter_mut().for_each(|stamp| stamp.rules = Box::default());
    summary.rule.iter_mut().for_each(|rule| rule.selector = Box::default());
    summary.labels = None;
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, json};

    use super::*;
    use crate::clock::WallTime;

    const RECORD: &str = r#"{"v":1,"fields":{"replicas":{"was":2,"wrote":9}}}"#;

    fn stamped(installs: usize, rules: &str) -> Summary {
        let mut annotations = Map::new();
        for number in 0..installs {
            let due = format!("20{}-01-01T00:00:00Z", 60 - number);
            for (key, value) in [("baseline", RECORD), ("rules", rules), ("due", &due)] {
                annotations.insert(format!("wherewhen.policy/scaling-{key}.i{number}"), value.into());
            }
        }
        let metadata = json!({ "labels": { "app": "web" }, "annotations": annotations });
        Summary::of("Deployment", &serde_json::from_value(metadata).unwrap(), None).unwrap()
    }

    #[test]
    fn shrinking_costs_a_large_object_its_details_and_an_ordinary_one_nothing() {
        let (mut ordinary, mut large) = (stamped(1, "peak"), stamped(16, &"a-rule,".repeat(200)));
        assert!(details(&large) > 4 * ORDINARY_DETAILS);
        shrink(&mut large);
        assert_eq!(large.due_times().min(), "2045-01-01T00:00:00Z".parse::<WallTime>().ok());
        assert!(large.has_baseline() && details(&large) <= ORDINARY_DETAILS);
        shrink(&mut ordinary);
        assert_eq!(ordinary, stamped(1, "peak"));
    }
}
