//! What a rule sets, and which rule decides each field.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::Value;
use wherewhen_shared::admission::{RuleId, Standing};
use wherewhen_shared::contract::{Fields, Schema, Shape};
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;
use wherewhen_shared::rules::{Clock, InForce, RuleBody, RuleOptions};
use wherewhen_shared::text::message::quote;
use wherewhen_shared::text::names;
use wherewhen_shared::{Context, fields};

use crate::annotations::KEYS;
use crate::field::Declared;

pub const RULE: Fields = fields! {
    /// The names of the objects that it applies to; all, if left out.
    "names": Schema::text().list().filled(),
    /// A value for each of these fields, by the field's name. `null` removes the field. A rule needs this or `remove`.
    "set": Schema::of(Shape::OpenObject),
    /// The names of fields to remove. Without the chart, use this in place of `null`, which `kubectl apply` drops.
    "remove": Schema::text().list().filled(),
    /// Among rules that set a field, the highest wins.
    "priority": Schema::integer(i64::MIN..=i64::MAX).defaults_to(0),
};

pub struct Assignments<'a> {
    /// By the field's name. `None` removes it.
    pub(crate) values: Vec<(&'a str, Option<Value>)>,
    priority: i64,
}

impl<'a> RuleBody<'a> for Assignments<'a> {
    type Limits = Declared<'a>;
    const KEYS: &'static [&'static str] = RULE.keys;
    const OPTIONS: RuleOptions = RuleOptions::overriding(KEYS);

    fn read(rule: Input<'a, '_>, _: RuleId<'a>, declared: &Declared<'a>) -> Option<Self> {
        Clock::refuse_action(rule.get("schedule"));
        rule.get("names").filled_list(|name| name.name(object_name));
        let [set, remove] = ["set", "remove"].map(|key| rule.get(key));
        if !remove.is_given() && set.required().json.is_object() && set.json.members().next().is_none() {
            set.fault("must not be empty; kubectl apply drops a null, so list such a field in `remove`");
        }
        let assignment = |(name, value): (&'a str, Input<'a, '_>)| {
            let name = declared.known(name, value)?;
            match value.given() {
                Some(value) => Some((name, Some(declared.get(name)?.value_type.read(value)?))),
                None => Some((name, None)),
            }
        };
        let removal = |item: Input<'a, '_>| match declared.known(item.text()?, item)? {
            name if !set.json.get(name).is_null() => item.fail("is in `set` too"),
            name => Some((name, None)),
        };
        Some(Self {
            values: set.members().filter_map(assignment).chain(remove.filled_list(removal)).collect(),
            priority: rule.get("priority").integer(i64::MIN..=i64::MAX).unwrap_or(0),
        })
    }
}

/// The fields that a rule sets or removes, without reading it.
pub fn field_names(rule: Json<'_>) -> impl Iterator<Item = &str> + Clone {
    rule.get("set")
        .members()
        .map(|(name, _)| name)
        .chain(rule.get("remove").items().filter_map(Json::as_text))
}

/// Some kinds take more than DNS names.
fn object_name(name: &str) -> Result<(), &'static str> {
    if name.contains('*') { Err("`names` takes no pattern; use a selector") } else { names::id_part(name) }
}

pub struct Winner<'e, 'a> {
    pub rule: &'a str,
    pub value: Option<&'e Value>,
}

/// For each field that may be set: the highest priority wins, then the latest start, then the first name.
pub fn winners<'e, 'a>(
    in_force: &'e [InForce<'a, Assignments<'a>>],
    may_be_set: impl Fn(&str) -> bool,
    context: &Context<'_>,
) -> BTreeMap<&'a str, Winner<'e, 'a>> {
    let mut strongest_first: Vec<_> = in_force.iter().collect();
    strongest_first.sort_by_key(|rule| (Reverse(rule.effect.priority), Reverse(rule.since), rule.name));
    let mut winners = BTreeMap::new();
    for rule in strongest_first {
        let decided_before = winners.len();
        for (field, value) in rule.effect.values.iter().filter(|(field, _)| may_be_set(field)) {
            winners.entry(*field).or_insert(Winner { rule: rule.name, value: value.as_ref() });
        }
        if winners.len() == decided_before
            && let Some(winner) = rule.effect.values.iter().find_map(|(field, _)| winners.get(field))
        {
            context
                .consider(rule.id(), || Standing::Outranked { by: format!("rule {}", quote(winner.rule)) });
        }
    }
    winners
}
