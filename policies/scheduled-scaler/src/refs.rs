//! `targetRefs`: the objects that a rule acts on.

use serde_json::json;
use wherewhen_shared::contract::{Fields, Schema, Then, When};
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;
use wherewhen_shared::text::names;
use wherewhen_shared::{Context, Stop, fields};

use crate::kinds::{self, AUTOSCALER, KINDS, Scalable, TORTOISE};
use crate::own_kinds::Kinds;
use crate::tortoise;

const FIELDS: Fields = fields! {
    /// A kind that the policy knows, or one of its `kinds`.
    "kind": KINDS.iter().fold(Schema::text(), |kind, row| {
        kind.need(When::Is(row.resource.kind), Then::Sent(vec![row.resource]))
    }),
    /// The name of one object. Without it, the rule needs a `selector`.
    "name": Schema::text(),
    /// A Tortoise, and with it the HPA that it manages.
    "tortoiseName": names_tortoise(Schema::text(), When::Set),
};

pub fn schema() -> Schema {
    Schema::object(&[FIELDS])
        .provided(json!({ "oneOf": [{ "required": ["kind"] }, { "required": ["tortoiseName"] }] }))
        .need(When::Unset, Then::Sent(kinds::that_can_sleep()))
}

/// What a rule with `tortoiseName` needs.
pub fn names_tortoise(field: Schema, when: When) -> Schema {
    field.need(when, Then::Sent(vec![TORTOISE, AUTOSCALER])).need(when, Then::Gets(TORTOISE))
}

/// Checks the rule's `targetRefs`, and says what its objects have.
pub fn read<'k>(rule: Input<'_, '_>, kinds: &'k Kinds<'_>) -> Option<Scalable<'k>> {
    let input = rule.get("targetRefs").object(&[FIELDS.keys])?;
    let (kind, name) = (input.get("kind"), input.get("name"));
    if let Some(tortoise) = input.get("tortoiseName").given() {
        tortoise.name(names::object_name);
        if kind.is_given() || name.is_given() {
            input.fault("takes either tortoiseName, or kind and name");
        }
        return kinds::row_of(TORTOISE.group(), TORTOISE.kind).map(|row| row.scalable);
    }
    name.name(names::object_name);
    if !name.is_given() && !rule.get("selector").is_given() {
        name.fault(
            "is required, unless the rule has a selector (`selector: {}` takes every object of the kind)",
        );
    }
    kind.required().choice(&kinds.by_name())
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
                // With no kind it is for all that sleep, or else a rule object that must be read to be warned of.
                let is_kind = refs.get("kind").as_str().is_none_or(|kind| kind == request.kind);
                Ok(is_kind && refs.get("name").as_text().is_none_or(|name| name == request.name))
            }
        }
    }
}
