//! What a field holds. A value that does not fit would make the API server refuse every write in the window.

use serde_json::Value;
use wherewhen_shared::baseline::Meaning;
use wherewhen_shared::kubernetes::quantity::Quantity;
use wherewhen_shared::reading::Input;
use wherewhen_shared::text::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    Text,
    Integer,
    Boolean,
    Quantity,
    Json,
    // The settings cannot name these. They follow from a preset or a path.
    LabelValue,
    Choice(&'static [&'static str]),
    Count,
    CountOrPercentage,
    ListOfMaps,
}

impl ValueType {
    pub const NAMED: &'static [(&'static str, Self)] = &[
        ("text", Self::Text),
        ("integer", Self::Integer),
        ("boolean", Self::Boolean),
        ("quantity", Self::Quantity),
        ("json", Self::Json),
    ];

    pub fn meaning(self) -> Meaning {
        match self {
            Self::Text | Self::LabelValue | Self::Choice(_) => Meaning::Text,
            Self::Integer | Self::Count => Meaning::Integer,
            Self::Boolean => Meaning::Flag,
            Self::Quantity => Meaning::Quantity,
            Self::Json | Self::CountOrPercentage | Self::ListOfMaps => Meaning::Json,
        }
    }

    /// A rule's value, which is not `null`.
    pub fn read(self, input: Input<'_, '_>) -> Option<Value> {
        let count = || input.integer(0..=i32::MAX).map(Value::from);
        let as_written = || input.check(input.json.to_value().map_err(|stop| stop.into_message()));
        match self {
            Self::Text => input.text().map(Value::from),
            Self::LabelValue => input.name(names::label_value).map(Value::from),
            Self::Choice(choices) => {
                let options: Vec<_> = choices.iter().map(|choice| (*choice, *choice)).collect();
                input.choice(&options).map(Value::from)
            }
            Self::Integer => input.integer(i64::MIN..=i64::MAX).map(Value::from),
            Self::Count => count(),
            Self::CountOrPercentage if input.json.as_number().is_some() => count(),
            Self::CountOrPercentage => input.parsed(percentage).map(Value::from),
            Self::Boolean => input.flag().map(Value::from),
            Self::Quantity => Quantity::read(input).map(|amount| amount.as_str().into()),
            Self::ListOfMaps
                if !input.json.is_array() || !input.json.items().all(|item| item.is_object()) =>
            {
                input.fail("must be a list of maps")
            }
            Self::ListOfMaps | Self::Json => as_written(),
        }
    }
}

fn percentage(text: &str) -> Result<&str, &'static str> {
    let digits = text.strip_suffix('%').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    match digits.map(str::parse::<u8>) {
        Some(Ok(0..=100)) => Ok(text),
        _ => Err("is neither an unquoted whole number nor a percentage, such as 25%"),
    }
}
