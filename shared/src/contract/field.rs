//! The fields of the settings, and of rule objects.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::need::{Need, Then, When};

/// Declares a group of fields: their keys for the reader, and their description for everything else.
///
/// ```
/// use wherewhen_shared::contract::{Fields, Schema};
/// use wherewhen_shared::fields;
///
/// const LIMITS: Fields = fields! {
///     /// How many may run at once.
///     "parallel": Schema::count().defaults_to(1),
/// };
/// assert_eq!(LIMITS.keys, ["parallel"]);
/// assert_eq!((LIMITS.describe)()[0].about, "How many may run at once.");
/// ```
#[macro_export]
macro_rules! fields {
    ($($(#[doc = $about:literal])* $key:literal: $schema:expr),* $(,)?) => {
        $crate::contract::Fields {
            keys: &[$($key),*],
            describe: || vec![$($crate::contract::Field::new($key, concat!($($about),*), $schema)),*],
        }
    };
}

/// A module uses only `keys`, so the linker drops the rest.
#[derive(Clone, Copy)]
pub struct Fields {
    pub keys: &'static [&'static str],
    pub describe: fn() -> Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub key: &'static str,
    pub about: &'static str,
    pub schema: Schema,
}

impl Field {
    pub fn new(key: &'static str, about: &'static str, schema: Schema) -> Self {
        Self { key, about: about.trim(), schema }
    }
}

#[derive(Clone, Debug)]
pub enum Shape {
    Text,
    /// Text that may be an unquoted number or boolean, in a rule object too.
    Scalar,
    /// Text, or any number.
    Quantity,
    /// An RFC 3339 time.
    Instant,
    Flag,
    Integer(RangeInclusive<i64>),
    Choice(Vec<&'static str>),
    List(Box<Schema>),
    /// With keys of the user's choosing.
    Map(Box<Schema>),
    Object(Vec<Field>),
    /// A map that only the policy can check, as where a schema would have to recurse.
    OpenObject,
    /// Any JSON.
    Any,
    /// Alternatives that differ in type.
    Either(Vec<Schema>),
}

/// What a value may be, and what follows from it.
#[derive(Clone, Debug)]
pub struct Schema {
    pub shape: Shape,
    pub is_required: bool,
    pub default: Option<Value>,
    /// The number of items or members.
    pub size: RangeInclusive<usize>,
    /// JSON Schema for what lies between fields. Only the chart checks it ahead of the policy.
    pub condition: Option<Value>,
    pub needs: Vec<Need>,
    /// Whether `drain` drops it, so that objects are restored.
    pub is_drained: bool,
}

impl Schema {
    pub fn of(shape: Shape) -> Self {
        Self {
            shape,
            is_required: false,
            default: None,
            size: 0..=usize::MAX,
            condition: None,
            needs: Vec::new(),
            is_drained: false,
        }
    }

    pub fn text() -> Self {
        Self::of(Shape::Text)
    }

    pub fn scalar() -> Self {
        Self::of(Shape::Scalar)
    }

    pub fn quantity() -> Self {
        Self::of(Shape::Quantity)
    }

    pub fn flag() -> Self {
        Self::of(Shape::Flag)
    }

    pub fn integer(range: RangeInclusive<i64>) -> Self {
        Self::of(Shape::Integer(range))
    }

    pub fn count() -> Self {
        Self::integer(0..=i64::MAX)
    }

    /// From 1 to the most that Kubernetes stores in a count.
    pub fn positive() -> Self {
        Self::integer(1..=i32::MAX.into())
    }

    /// From the table that the reader chooses from.
    pub fn choice<T>(options: &[(&'static str, T)]) -> Self {
        Self::of(Shape::Choice(options.iter().map(|(name, _)| *name).collect()))
    }

    pub fn one_of(names: &[&'static str]) -> Self {
        Self::of(Shape::Choice(names.to_vec()))
    }

    pub fn labels() -> Self {
        Self::scalar().map()
    }

    pub fn object(groups: &[Fields]) -> Self {
        Self::of(Shape::Object(groups.iter().flat_map(|group| (group.describe)()).collect()))
    }

    /// An object with one more group of fields.
    pub fn with(mut self, group: Fields) -> Self {
        if let Shape::Object(fields) = &mut self.shape {
            fields.extend((group.describe)());
        }
        self
    }

    pub fn list(self) -> Self {
        Self::of(Shape::List(Box::new(self)))
    }

    pub fn map(self) -> Self {
        Self::of(Shape::Map(Box::new(self)))
    }

    pub fn or(self, other: Self) -> Self {
        Self::of(Shape::Either(vec![self, other]))
    }

    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub fn defaults_to(self, default: impl Into<Value>) -> Self {
        Self { default: Some(default.into()), ..self }
    }

    pub fn filled(self) -> Self {
        Self { size: 1..=*self.size.end(), ..self }
    }

    pub fn at_most(self, limit: usize) -> Self {
        Self { size: *self.size.start()..=limit, ..self }
    }

    pub fn provided(self, condition: Value) -> Self {
        Self { condition: Some(condition), ..self }
    }

    pub fn need(mut self, when: When, then: Then) -> Self {
        self.needs.push(Need { when, then });
        self
    }

    pub fn drained(self) -> Self {
        Self { is_drained: true, ..self }
    }

    /// An object's fields; none for any other shape.
    pub fn fields(&self) -> &[Field] {
        match &self.shape {
            Shape::Object(fields) => fields,
            _ => &[],
        }
    }

    /// Changes one field of an object, where a group that several policies share means more to one.
    pub fn refine(mut self, key: &str, change: impl FnOnce(Self) -> Self) -> Self {
        if let Shape::Object(fields) = &mut self.shape
            && let Some(field) = fields.iter_mut().find(|field| field.key == key)
        {
            field.schema = change(field.schema.clone());
        }
        self
    }
}
