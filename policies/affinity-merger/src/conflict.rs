//! Saying why no node can run a pod.

use wherewhen_shared::Stop;
use wherewhen_shared::kubernetes::selector::Requirement;
use wherewhen_shared::text::message::{quote, some_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin<'a> {
    NodeSelector,
    Affinity,
    Rule(&'a str),
}

/// A requirement, and who asks for it.
#[derive(Clone, Debug)]
pub struct Demand<'a> {
    pub requirement: Requirement<'a>,
    pub origin: Origin<'a>,
}

/// Every demand on one label, the rules' first.
pub fn sides<'d, 'a: 'd>(key: &str, demands: impl Iterator<Item = &'d Demand<'a>>) -> String {
    let mut demands: Vec<_> = demands.filter(|demand| demand.requirement.key == key).collect();
    demands.sort_by_key(|demand| !matches!(demand.origin, Origin::Rule(_)));
    let sides = some_of(demands, ", but ", |demand| {
        let who = match demand.origin {
            Origin::NodeSelector => "the pod's nodeSelector".to_owned(),
            Origin::Affinity => "the pod's node affinity".to_owned(),
            Origin::Rule(name) => format!("rule {}", quote(name)),
        };
        format!("{who} requires {}", quote(&demand.requirement.to_string()))
    });
    format!("on {}, {sides}", quote(key))
}

pub fn no_node_fits(rule: &str, conflicts: impl IntoIterator<Item = String>) -> Stop {
    Stop::reject(format!(
        "no node can run this pod under rule {}: {}. Change the pod's node selection, or ask for the rule to be changed",
        quote(rule),
        some_of(conflicts, "; ", |conflict| conflict),
    ))
}
