//! How a decision came about, as data.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::schedule::Schedule;
use crate::schedule::instant::format_utc;
use crate::text::keys;
use crate::text::message::quote;

#[derive(Debug, Default, Serialize)]
pub struct Trace {
    /// Every rule that was looked at, in that order.
    pub rules: Vec<Considered>,
    pub reasons: Vec<Ground>,
    /// For each field that is overridden, by its id in the record, the rule that it follows.
    #[serde(skip)]
    pub holders: BTreeMap<String, String>,
    #[serde(skip)]
    positions: BTreeMap<(String, bool), usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleId<'a> {
    pub name: &'a str,
    /// Whether it comes from a rule object, and not from the settings.
    pub is_object: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Considered {
    pub rule: String,
    pub is_object: bool,
    #[serde(flatten)]
    pub standing: Standing,
}

/// Whether a rule applied, or the first thing that kept it from applying. Times are Unix seconds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "standing", rename_all = "camelCase")]
pub enum Standing {
    Applied {
        until: Option<i64>,
    },
    /// The install's `objectSelector` does not match.
    Unselected,
    OtherNamespace,
    SelectorMisses,
    NamespaceSelectorMisses,
    /// It is about another kind, or another name.
    OtherObject,
    /// It is about this object, but cannot act on it.
    Skipped {
        why: String,
    },
    Suspended,
    Closed {
        opens: Option<i64>,
    },
    OptedOut {
        until: i64,
    },
    Outranked {
        by: String,
    },
    /// A read that it needs has failed.
    Unevaluated {
        cause: String,
    },
    Invalid {
        faults: String,
    },
}

impl Standing {
    /// The answer of a policy's own test of a rule, where that is only whether it is about the object.
    pub fn unless(is_about_object: bool) -> Option<Self> {
        if is_about_object { None } else { Some(Self::OtherObject) }
    }

    /// Of a rule that only its schedule could keep from applying.
    pub fn of(schedule: &Schedule, instant: i64) -> Self {
        let state = schedule.state(instant);
        match state.window {
            Some(window) => Self::Applied { until: window.end },
            None => Self::Closed { opens: state.next_change },
        }
    }

    /// Whether its window is open for this object, whether or not it wins.
    pub fn is_in_force(&self) -> bool {
        matches!(self, Self::Applied { .. } | Self::Outranked { .. })
    }

    /// Whether the rule is about this object, now or at another time.
    pub fn matches(&self) -> bool {
        self.is_in_force() || matches!(self, Self::Closed { .. } | Self::OptedOut { .. })
    }
}

/// One reason for a decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Ground {
    pub text: String,
    /// The policy's own type, serialised. Its `reason` member names the variant.
    #[serde(flatten)]
    pub data: Value,
}

impl Trace {
    /// For rules whose names may repeat.
    pub fn add(&mut self, RuleId { name, is_object }: RuleId<'_>, standing: Standing) {
        self.rules.push(Considered { rule: name.to_owned(), is_object, standing });
    }

    pub fn hold(&mut self, field: String, rule: &str) {
        self.holders.insert(field, rule.to_owned());
    }

    /// A later word on a rule replaces an earlier one, as when a rule in scope turns out to be closed.
    pub(crate) fn consider(&mut self, rule: RuleId<'_>, standing: Standing) {
        let position =
            *self.positions.entry((rule.name.to_owned(), rule.is_object)).or_insert(self.rules.len());
        match self.rules.get_mut(position) {
            Some(earlier) => earlier.standing = standing,
            None => self.add(rule, standing),
        }
    }
}

impl fmt::Display for Considered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ", if self.is_object { "rule object" } else { "rule" }, quote(&self.rule))?;
        match &self.standing {
            Standing::Applied { until: None } => f.write_str("applies"),
            Standing::Applied { until: Some(until) } => write!(f, "applies until {}", format_utc(*until)),
            Standing::Unselected => f.write_str("is in a policy whose objectSelector does not match"),
            Standing::Unevaluated { cause } => write!(f, "cannot be evaluated: {cause}"),
            Standing::OtherNamespace => f.write_str("is for other namespaces"),
            Standing::SelectorMisses => f.write_str("has a selector that does not match"),
            Standing::NamespaceSelectorMisses => f.write_str("has a namespaceSelector that does not match"),
            Standing::OtherObject => f.write_str("is for another kind or name"),
            Standing::Skipped { why } => write!(f, "skips it: {why}"),
            Standing::Suspended => f.write_str("is suspended"),
            Standing::Closed { opens: None } => f.write_str("has no further window"),
            Standing::Closed { opens: Some(opens) } => write!(f, "is closed until {}", format_utc(*opens)),
            Standing::OptedOut { until } => {
                write!(f, "is held off by {} until {}", keys::SUSPEND_UNTIL, format_utc(*until))
            }
            Standing::Outranked { by } => write!(f, "is outranked by {by}"),
            Standing::Invalid { faults } => write!(f, "is not valid: {faults}"),
        }
    }
}
