use serde::Serialize;

use super::place::Placement;
use super::rules::OtherRule;
use crate::objects::difference::Difference;
use crate::objects::object::ObjectId;
use crate::output::words::Time;
use crate::simulation::freezes::Freeze;
use crate::simulation::overrides::ObjectReport;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub at: Time,
    /// The one that was asked about, and then its autoscalers.
    pub objects: Vec<ObjectReport>,
    pub next_change: Option<NextChange>,
    pub placement: Vec<Placement>,
    /// For each policy, the freeze that holds now or else the next.
    pub freezes: Vec<Freeze>,
    /// Likewise, for the policies in monitor mode.
    pub monitored_freezes: Vec<Freeze>,
    pub other_rules: Vec<OtherRule>,
    /// What the policies say on a write, and which of them are not sent the object.
    pub remarks: Vec<String>,
    /// The command that holds the time rules off.
    pub suspend: Option<String>,
    /// The command that ends a suspension.
    pub resume: Option<String>,
    pub missing: Vec<String>,
}

#[derive(Serialize)]
pub struct NextChange {
    pub at: Time,
    pub object: ObjectId,
    pub fields: Vec<Difference>,
}
