//! `targetRefs`: the objects that a rule floors.

use serde_json::json;
use wherewhen_shared::contract::{Fields, Schema, Then, When};
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;
use wherewhen_shared::text::names;
use wherewhen_shared::{Context, Stop, fields};

use crate::kinds::{AUTOSCALER, Containers, KINDS, Scalable, TORTOISE};
use crate::tortoise;

const FIELDS: Fields = fields! {
    /// The kind of the objects.
    "kind": KINDS.iter().fold(Schema::choice(&Scalable::by_kind()), |choice, row| {
        choice.need(When::Is(row.resource.kind), Then::Sent(vec![row.resource]))
    }),
    /// The name of one object. Without it, the rule needs a `selector`.
    "name": Schema::text(),
    /// A Tortoise, and with it the HPA that it manages.
    "tortoiseName": names_tortoise(Schema::text(), When::Set),
};

pub fn schema() -> Schema {
    Schema::object(&[FIELDS])
        .provided(json!({ "oneOf": [{ "required": ["kind"] }, { "required": ["tortoiseName"] }] }))
}

/// What a rule with `tortoiseName` needs.
pub fn names_tortoise(field: Schema, when: When) -> Schema {
    field.need(when, Then::Sent(vec![TORTOISE, AUTOSCALER])).need(when, Then::Gets(TORTOISE))
}

/// Checks the rule's `targetRefs`, and says what containers its objects have.
pub fn read(rule: Input<'_, '_>) -> Option<Containers> {
    let input = rule.get("targetRefs").required().object(&[FIELDS.keys])?;
    let (kind, name) = (input.get("kind"), input.get("name"));
    if let Some(tortoise) = input.get("tortoiseName").given() {
        tortoise.name(names::object_name);
        if kind.is_given() || name.is_given() {
            input.fault("takes either tortoiseName, or kind and name");
        }
        return Some(Containers::InResourcePolicy);
    }
    name.name(names::object_name);
    if !name.is_given() && !rule.get("selector").is_given() {
        name.fault(
            "is required, unless the rule has a selector (`selector: {}` takes every object of the kind)",
        );
    }
    kind.required().choice(&Scalable::by_kind()).map(|row| row.containers)
}

/// Tells which rules are about the request's object.
pub struct Aim<'c, 'a> {
    context: &'c Context<'a>,
    /// After one read has failed, more would only use up the time limit.
    failed_read: Option<Stop>,
}

impl<'c, 'a> Aim<'c, 'a> {
    pub fn at(context: &'c Context<'a>) -> Self {
        Self { context, failed_read: None }
    }

    /// For a rule that has not been read.
    pub fn is_of(&mut self, rule: Json<'a>) -> Result<bool, Stop> {
        let (refs, request) = (rule.get("targetRefs"), &self.context.request);
        match refs.get("tortoiseName").as_text() {
            Some(name) if request.kind == TORTOISE.kind => Ok(name == request.name),
            Some(name) if request.kind == AUTOSCALER.kind => match &self.failed_read {
                Some(failure) => Err(failure.clone()),
                None => tortoise::manages(name, self.context)
                    .inspect_err(|failure| self.failed_read = Some(failure.clone())),
            },
            Some(_) => Ok(false),
            None => {
                // A rule object with no kind must be read, so that it is warned of.
                let is_kind = refs.get("kind").as_str().is_none_or(|kind| kind == request.kind);
                Ok(is_kind && refs.get("name").as_text().is_none_or(|name| name == request.name))
            }
        }
    }
}
