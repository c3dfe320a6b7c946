//! What the waker has seen of a rule object's effect. It writes `status.observed`, and the policy draws the conditions.

use serde::{Deserialize, Serialize};

use super::objects::keeps_spec;
use crate::contract::{Fields, Schema};
use crate::fields;
use crate::json::Json;
use crate::kubernetes::request::Request;
use crate::text::message::one_line;

#[derive(Clone, Debug, Default, Deserialize, Hash, PartialEq, Eq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Observed {
    /// `None` for a rule that matches something.
    pub unmatched: Option<Unmatched>,
    pub overdue: u64,
    pub contested: u64,
    pub last_refusal: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Hash, PartialEq, Eq, Serialize)]
pub struct Unmatched {
    pub reason: String,
    pub message: String,
}

pub(super) const FIELDS: Fields = fields! {
    /// Why the rule matches nothing, if it does not.
    "unmatched": Schema::object(&[UNMATCHED]),
    /// The objects that could not be brought up to date.
    "overdue": Schema::count(),
    /// The objects on which something keeps undoing the rule.
    "contested": Schema::count(),
    /// What the API server said about one of the overdue objects.
    "lastRefusal": Schema::text(),
};

const UNMATCHED: Fields = fields! {
    "reason": Schema::text(),
    "message": Schema::text(),
};

pub(super) struct Finding<'a> {
    pub condition: &'static str,
    pub is_well: bool,
    pub reason: &'a str,
    pub message: String,
}

/// Nothing, once the `spec` is another than the waker saw.
pub(super) fn of<'a>(request: &Request<'a>) -> Option<Json<'a>> {
    let old = request.old.filter(|_| keeps_spec(request))?;
    [request.object, old]
        .into_iter()
        .map(|object| object.at(&["status", "observed"]))
        .find(|found| found.is_object())
}

pub(super) fn findings(observed: Json<'_>) -> [Finding<'_>; 2] {
    let text = |json: Json<'_>| one_line(json.str_or_empty(), 500).into_owned();
    let count = |key| observed.get(key).as_number().filter(|count| *count != "0");
    let unmatched = observed.get("unmatched");
    let (is_well, reason, message) = match unmatched.get("reason").as_str() {
        Some(reason) => (false, reason, format!("Matches nothing: {}", text(unmatched.get("message")))),
        None => (true, "Matched", "It matches at least one object".to_owned()),
    };
    let matched = Finding { condition: "Matched", is_well, reason, message };
    let (is_well, reason, message) = match (count("overdue"), count("contested")) {
        (Some(count), _) => {
            let refusal = text(observed.get("lastRefusal"));
            let colon = if refusal.is_empty() { "" } else { ": " };
            (false, "Overdue", format!("{count} object(s) overdue{colon}{refusal}"))
        }
        (None, Some(count)) => (
            false,
            "Contested",
            format!(
                "Something keeps undoing it on {count} object(s); if that is an autoscaler, aim the rule at that"
            ),
        ),
        (None, None) => (true, "UpToDate", "No object is overdue or fought over".to_owned()),
    };
    [matched, Finding { condition: "Enforced", is_well, reason, message }]
}
