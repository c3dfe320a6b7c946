use serde_json::Value;

use crate::contract::Entry;
use crate::kubernetes::quantity::Quantity;

/// What a field holds, which decides what may be restored into it and when two values are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Text,
    Count,
    /// The API server respells `1.5Gi` as `1536Mi`.
    Quantity,
    /// Any whole number.
    Integer,
    Flag,
    /// Any value at all.
    Json,
}

impl Meaning {
    /// Whether a field with this meaning can hold the value.
    pub fn admits(self, value: &Value) -> bool {
        match self {
            Self::Text => value.is_string(),
            Self::Count => value.as_u64().is_some_and(|count| i32::try_from(count).is_ok()),
            Self::Quantity => Quantity::from_value(value).is_some(),
            Self::Integer => value.is_i64(),
            Self::Flag => value.is_boolean(),
            Self::Json => true,
        }
    }

    /// Whether a rule that once wrote a value would write it again, over this one.
    pub(super) fn would_override(self, current: Option<&Value>, entry: &Entry) -> bool {
        let amount = |value: Option<&Value>| value.and_then(Quantity::from_value);
        let (current, was, wrote) =
            (amount(current), amount(entry.was.as_ref()), amount(entry.wrote.as_ref()));
        let has_lowered = was > wrote || wrote.as_ref().is_some_and(Quantity::is_zero);
        // Only a count or a quantity can be under a floor or a ceiling.
        !matches!(self, Self::Count | Self::Quantity)
            || entry.wrote.is_none()
            || if has_lowered { current > wrote } else { current < wrote }
    }

    /// Whether two values, each of which may be absent, mean the same.
    pub fn same(self, a: Option<&Value>, b: Option<&Value>) -> bool {
        let amount = |value: Option<&Value>| value.and_then(Quantity::from_value);
        a == b || self == Self::Quantity && amount(a).is_some_and(|a| Some(a) == amount(b))
    }
}
