//! Labels and Kubernetes label selectors.

use std::fmt;

use crate::contract::{Fields, Schema};
use crate::fields;
use crate::json::Json;
use crate::reading::Input;
use crate::text::message::quote;
use crate::text::names;

/// An object's labels, sorted so that many selectors can look into many labels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Labels<'a> {
    pub fn new(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_unstable();
        Self(pairs)
    }

    /// The labels of an object or pod template.
    pub fn of(object: Json<'a>) -> Self {
        let labels = object.get("metadata").get("labels").members();
        Self::new(labels.map(|(key, value)| (key, value.as_text().unwrap_or_default())))
    }

    /// An object's annotations, for those who look up many.
    pub fn annotations_of(object: Json<'a>) -> Self {
        let annotations = object.get("metadata").get("annotations").members();
        Self::new(annotations.filter_map(|(key, value)| Some((key, value.as_text()?))))
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        let position = self.0.binary_search_by_key(&key, |(key, _)| key).ok()?;
        self.0.get(position).map(|(_, value)| *value)
    }

    pub fn pairs(&self) -> &[(&'a str, &'a str)] {
        &self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
}

impl Operator {
    /// What a node selector allows.
    pub const FOR_NODES: &[(&str, Self)] = &[
        ("In", Self::In),
        ("NotIn", Self::NotIn),
        ("Exists", Self::Exists),
        ("DoesNotExist", Self::DoesNotExist),
        ("Gt", Self::Gt),
        ("Lt", Self::Lt),
    ];
    const FOR_OBJECTS: &[(&str, Self)] = Self::FOR_NODES.split_at(4).0;

    pub fn named(name: &str) -> Option<Self> {
        Self::FOR_NODES.iter().find(|(known, _)| *known == name).map(|(_, operator)| *operator)
    }

    pub fn name(self) -> &'static str {
        Self::FOR_NODES.iter().find(|(_, operator)| *operator == self).map_or("", |(name, _)| name)
    }
}

/// A label value as `Gt` and `Lt` read it. No label value has a sign.
pub fn label_number(value: &str) -> Option<i64> {
    value.bytes().all(|byte| byte.is_ascii_digit()).then(|| value.parse().ok())?
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Requirement<'a> {
    pub key: &'a str,
    pub operator: Operator,
    pub values: Vec<&'a str>,
}

impl<'a> Requirement<'a> {
    const FIELDS: Fields = fields! {
        "key": Schema::text().required(),
        "operator": Schema::choice(Operator::FOR_OBJECTS).required(),
        "values": Schema::scalar().list(),
    };

    pub fn equals(key: &'a str, value: &'a str) -> Self {
        Self { key, operator: Operator::In, values: vec![value] }
    }

    fn read(input: Input<'a, '_>, operators: &[(&str, Operator)]) -> Option<Self> {
        let input = input.object(&[Self::FIELDS.keys])?;
        let key = input.get("key").required().name(names::label_key);
        let operator = input.get("operator").required().choice(operators);
        let place = input.get("values");
        let values = place.list(|value| match (operator, value.text()?) {
            (Some(Operator::Gt | Operator::Lt), text) if label_number(text).is_none() => {
                value.fail(format_args!("a bound must be a non-negative integer, not {}", quote(text)))
            }
            (_, text) => value.named(text, names::label_value),
        });
        let (operator, count) = (operator?, place.json.items().count());
        let needs = match operator {
            Operator::In | Operator::NotIn if count == 0 => "at least one value",
            Operator::Exists | Operator::DoesNotExist if count > 0 => "no values",
            Operator::Gt | Operator::Lt if count != 1 => "exactly one value",
            _ => return (values.len() == count).then_some(Self { key: key?, operator, values }),
        };
        place.fail(format_args!("{} takes {needs}", operator.name()))
    }

    pub fn bound(&self) -> Option<i64> {
        match self.values.as_slice() {
            [value] => label_number(value),
            _ => None,
        }
    }

    /// Whether a label's value, or its absence, meets this requirement.
    pub fn allows(&self, value: Option<&str>) -> bool {
        let listed = || value.is_some_and(|value| self.values.contains(&value));
        let numbers = || value.and_then(label_number).zip(self.bound());
        match self.operator {
            Operator::In => listed(),
            Operator::NotIn => !listed(),
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
            Operator::Gt => numbers().is_some_and(|(value, bound)| value > bound),
            Operator::Lt => numbers().is_some_and(|(value, bound)| value < bound),
        }
    }
}

/// In kubectl's syntax.
impl fmt::Display for Requirement<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (key, values) = (self.key, self.values.join(","));
        match (self.operator, self.values.len()) {
            (Operator::In, 1) => write!(f, "{key}={values}"),
            (Operator::In, _) => write!(f, "{key} in ({values})"),
            (Operator::NotIn, 1) => write!(f, "{key}!={values}"),
            (Operator::NotIn, _) => write!(f, "{key} notin ({values})"),
            (Operator::Exists, _) => write!(f, "{key}"),
            (Operator::DoesNotExist, _) => write!(f, "!{key}"),
            (Operator::Gt, _) => write!(f, "{key}>{values}"),
            (Operator::Lt, _) => write!(f, "{key}<{values}"),
        }
    }
}

/// Labels and expressions that must all hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector<'a> {
    /// Sorted by key.
    pub labels: Vec<(&'a str, &'a str)>,
    pub expressions: Vec<Requirement<'a>>,
}

impl<'a> Selector<'a> {
    const FIELDS: Fields = fields! {
        "matchLabels": Schema::labels(),
        "matchExpressions": Schema::object(&[Requirement::FIELDS]).list(),
    };

    pub fn schema() -> Schema {
        Schema::object(&[Self::FIELDS])
    }

    pub fn schema_for_nodes() -> Schema {
        let requirement = Schema::object(&[Requirement::FIELDS])
            .refine("operator", |_| Schema::choice(Operator::FOR_NODES).required());
        Self::schema().refine("matchExpressions", |_| requirement.list())
    }

    pub fn read(input: Input<'a, '_>) -> Option<Self> {
        Self::read_with(input, Operator::FOR_OBJECTS)
    }

    /// Also takes `Gt` and `Lt`.
    pub fn read_for_nodes(input: Input<'a, '_>) -> Option<Self> {
        Self::read_with(input, Operator::FOR_NODES)
    }

    fn read_with(input: Input<'a, '_>, operators: &[(&str, Operator)]) -> Option<Self> {
        let input = input.object(&[Self::FIELDS.keys])?;
        let labels = input.get("matchLabels").labels();
        let expressions = input.get("matchExpressions").list(|item| Requirement::read(item, operators));
        Some(Self { labels, expressions })
    }

    pub fn requirements(&self) -> impl Iterator<Item = Requirement<'a>> {
        let labels = self.labels.iter().map(|(key, value)| Requirement::equals(key, value));
        labels.chain(self.expressions.iter().cloned())
    }

    pub fn matches<'v>(&self, label: impl Fn(&str) -> Option<&'v str>) -> bool {
        self.labels.iter().all(|(key, value)| label(key) == Some(value))
            && self.expressions.iter().all(|requirement| requirement.allows(label(requirement.key)))
    }

    /// Whether a selector that has not been read has any requirement.
    pub fn is_narrowing(selector: Json<'_>) -> bool {
        selector.get("matchLabels").members().next().is_some()
            || selector.get("matchExpressions").items().next().is_some()
    }

    /// Whether a selector that has not been read certainly does not match. This is how a request
    /// passes over other teams' rules without building them. Anything malformed rules nothing out.
    pub fn rules_out(selector: Json<'_>, labels: &Labels<'_>) -> bool {
        let label_differs = |(key, value): (&str, Json<'_>)| {
            value.as_text().is_some_and(|value| labels.get(key) != Some(value))
        };
        let expression_fails = |expression: Json<'_>| {
            let value = labels.get(expression.get("key").str_or_empty());
            let listed =
                || value.is_some() && expression.get("values").items().any(|item| item.as_text() == value);
            match expression.get("operator").str_or_empty() {
                "In" => !listed(),
                "NotIn" => listed(),
                "Exists" => value.is_none(),
                "DoesNotExist" => value.is_some(),
                _ => false,
            }
        };
        selector.get("matchLabels").members().any(label_differs)
            || selector.get("matchExpressions").items().any(expression_fails)
    }
}

impl fmt::Display for Selector<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self.requirements().map(|requirement| requirement.to_string()).collect::<Vec<_>>().join(","),
        )
    }
}
