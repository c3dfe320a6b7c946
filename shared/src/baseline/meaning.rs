use serde_json::Value;

use crate::kubernetes::quantity::Quantity;

/// What a field holds, which decides what may be restored into it and when two values are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Text,
    Count,
    /// The API server respells `1.5Gi` as `1536Mi`.
    Quantity,
}

impl Meaning {
    pub(super) fn admits(self, value: &Value) -> bool {
        match self {
            Self::Text => value.is_string(),
            Self::Count => value.as_u64().is_some_and(|count| i32::try_from(count).is_ok()),
            Self::Quantity => Quantity::from_value(value).is_some(),
        }
    }

    /// Whether a rule that once wrote a value would write it again, over this one.
    pub(super) fn would_override(self, current: Option<&Value>, wrote: Option<&Value>) -> bool {
        let amount = |value: Option<&Value>| value.and_then(Quantity::from_value);
        self == Self::Text || wrote.is_none() || amount(current) < amount(wrote)
    }

    pub(super) fn same(self, a: Option<&Value>, b: Option<&Value>) -> bool {
        let amount = |value: Option<&Value>| value.and_then(Quantity::from_value);
        a == b || self == Self::Quantity && amount(a).is_some_and(|a| Some(a) == amount(b))
    }
}
