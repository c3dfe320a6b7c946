//! The two annotations that lift a freeze: who may write them, and when they count.

use serde::Serialize;
use wherewhen_shared::contract::{Fields, Schema};
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::request::{Request, annotation, is_being_deleted};
use wherewhen_shared::reading::Input;
use wherewhen_shared::schedule::{duration, instant};
use wherewhen_shared::text::message::{names, quote};

use crate::exempt::{read_writers, writers};

pub const UNFREEZE_UNTIL: &str = "wherewhen.policy/unfreeze-until";
pub const UNFREEZE_REASON: &str = "wherewhen.policy/unfreeze-reason";

const DEFAULT_MAXIMUM: i64 = 4 * 3600;

const FIELDS: Fields = fields! {
    /// Only their members may write the annotations.
    "groups": writers().filled().required(),
    /// How far ahead an unfreeze may end.
    "maximum": Schema::text().defaults_to("4h"),
};

pub struct Unfreeze<'a> {
    pub groups: Vec<&'a str>,
    /// In seconds.
    pub maximum: i64,
}

/// An unfreeze that counts now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Lift<'a> {
    /// Unix seconds.
    pub until: i64,
    pub reason: &'a str,
}

/// The annotations as they are written.
#[derive(Clone, Copy, Default)]
struct Written<'a> {
    until: Option<&'a str>,
    reason: Option<&'a str>,
}

impl<'a> Written<'a> {
    fn on(object: Json<'a>) -> Self {
        Self { until: annotation(object, UNFREEZE_UNTIL), reason: annotation(object, UNFREEZE_REASON) }
    }

    fn end(self) -> Option<Result<i64, &'static str>> {
        self.until.map(|until| instant::parse_boundary(until.trim()))
    }

    fn given_reason(self) -> Option<&'a str> {
        self.reason.map(str::trim).filter(|reason| !reason.is_empty())
    }

    /// To remove an annotation, or keep it, sets nothing.
    fn sets_any_over(self, stored: Self) -> bool {
        let sets = |sent: Option<&str>, stored: Option<&str>| sent.is_some() && sent != stored;
        sets(self.until, stored.until) || sets(self.reason, stored.reason)
    }
}

impl<'a> Unfreeze<'a> {
    pub fn schema() -> Schema {
        Schema::object(&[FIELDS])
    }

    pub fn read(input: Input<'a, '_>) -> Option<Self> {
        let input = input.object(&[FIELDS.keys])?;
        let groups = input.get("groups").required();
        if groups.json.is_array() && groups.json.items().next().is_none() {
            groups.fault("must not be empty; to let nobody unfreeze, leave `unfreeze` out");
        }
        let maximum = input.get("maximum").parsed(|text| duration::parse(text, 60));
        Some(Self { groups: read_writers(groups), maximum: maximum.unwrap_or(DEFAULT_MAXIMUM) })
    }

    /// A time that is too far ahead was stored past this policy, and counts for nothing.
    pub fn lift_on<'o>(&self, object: Json<'o>, now: i64) -> Option<Lift<'o>> {
        let written = Written::on(object);
        let until = written.end()?.ok().filter(|until| now < *until && *until <= now + self.maximum)?;
        Some(Lift { until, reason: written.given_reason()? })
    }

    /// Every update of a Namespace that is being deleted passes, so anyone may have annotated that.
    pub fn lift_on_namespace<'o>(&self, namespace: Json<'o>, now: i64) -> Option<Lift<'o>> {
        if is_being_deleted(namespace) { None } else { self.lift_on(namespace, now) }
    }
}

/// Whether the request may leave the annotations as it has them. The error is the refusal.
pub fn check(unfreeze: Option<&Unfreeze<'_>>, request: &Request<'_>, now: i64) -> Result<(), String> {
    let sent = Written::on(request.object);
    let has_run_out = matches!(sent.end(), Some(Ok(until)) if until <= now);
    if has_run_out || !sent.sets_any_over(request.old.map(Written::on).unwrap_or_default()) {
        return Ok(());
    }
    let Some(Unfreeze { groups, maximum }) = unfreeze else {
        return Err(format!(
            "nobody may set {UNFREEZE_UNTIL} or {UNFREEZE_REASON}, since the policy's settings have no `unfreeze`"
        ));
    };
    if !request.user_is_in_any(groups) {
        return Err(format!(
            "only a member of {} may set or change {UNFREEZE_UNTIL} and {UNFREEZE_REASON}; ask one, or leave both out",
            names(groups)
        ));
    }
    let written = quote(sent.until.unwrap_or_default());
    match sent.end() {
        // A reason alone lifts nothing.
        None => Ok(()),
        Some(Err(problem)) => Err(format!("{UNFREEZE_UNTIL}: {written} {problem}")),
        Some(Ok(until)) if until > now + maximum => Err(format!(
            "{UNFREEZE_UNTIL}: {written} is further ahead than the policy's unfreeze.maximum allows; give {} at the latest",
            instant::format_utc(now + maximum)
        )),
        Some(Ok(_)) if sent.given_reason().is_none() => {
            Err(format!("{UNFREEZE_UNTIL} needs {UNFREEZE_REASON} beside it, which says why"))
        }
        Some(Ok(_)) => Ok(()),
    }
}
