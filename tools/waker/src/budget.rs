//! A bound on what the waker keeps of all objects together, since owners can write stamps of any size.

use std::cmp::Reverse;

use crate::labels::KeptLabels;
use crate::object::{Stamp, Summary};

/// What every object may keep. An ordinary one needs no more.
const OWN_BYTES: usize = 1024;
/// What all objects together may keep beyond that.
const SHARED_BYTES: usize = 16 << 20;
/// One for each policy, and one to spare.
const FEWEST_STAMPS: usize = 4;

#[derive(Default)]
pub struct Budget {
    spent: usize,
}

impl Budget {
    /// Once the budget is spent, a large summary loses details. It is still woken.
    pub fn admit(&mut self, summary: &mut Summary) {
        for shed in [shed_fields, shed_stamps, shed_names] {
            if self.spent + excess(summary) > SHARED_BYTES {
                shed(summary);
            }
        }
        self.spent += excess(summary);
    }

    pub fn release(&mut self, summary: &Summary) {
        self.spent = self.spent.saturating_sub(excess(summary));
    }
}

fn excess(summary: &Summary) -> usize {
    let of_stamp = |stamp: &Stamp| {
        size_of::<Stamp>() + stamp.install.instance.len() + stamp.rules.len() + stamp.holding.bytes()
    };
    let stamps: usize = summary.stamps.iter().map(of_stamp).sum();
    let labels = summary.labels.as_ref().map_or(0, KeptLabels::bytes);
    let selector = summary.rule.as_ref().map_or(0, |rule| rule.selector.len());
    (stamps + labels + selector).saturating_sub(OWN_BYTES)
}

/// Events then name fewer values.
fn shed_fields(summary: &mut Summary) {
    summary.stamps.iter_mut().for_each(|stamp| stamp.holding.forget_fields());
}

/// Those that hold an owner's values stay, and then those that are due first.
fn shed_stamps(summary: &mut Summary) {
    let stamps = &mut summary.stamps;
    stamps.sort_by_key(|stamp| (Reverse(stamp.has_baseline), stamp.due.is_none(), stamp.due));
    stamps.truncate(FEWEST_STAMPS);
    stamps.shrink_to_fit();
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
    fn a_spent_budget_costs_large_objects_their_details_and_ordinary_ones_nothing() {
        let (ordinary, large) = (stamped(1, "peak"), stamped(16, &"a-rule,".repeat(200)));
        let mut budget = Budget::default();
        let admitted = |budget: &mut Budget, summary: &Summary| {
            let mut summary = summary.clone();
            budget.admit(&mut summary);
            summary
        };
        let kept: Vec<_> = (0..10_000).map(|_| admitted(&mut budget, &large)).collect();
        assert_eq!(kept[0], large);
        assert!(kept.iter().map(excess).sum::<usize>() <= SHARED_BYTES);

        let last = kept.last().unwrap();
        assert_eq!(last.due_times().min(), "2045-01-01T00:00:00Z".parse::<WallTime>().ok());
        assert!(last.has_baseline() && excess(last) == 0);
        assert_eq!(admitted(&mut budget, &ordinary), ordinary);

        budget.release(&kept[0]);
        assert_eq!(admitted(&mut budget, &large), large);
    }
}
