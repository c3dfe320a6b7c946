//! `targetRefs`: the objects that a rule acts on.

use serde_json::json;
use wherewhen_shared::admission::Standing;
use wherewhen_shared::contract::{Fields, Schema, Then, When};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::cluster::{Kind, Query};
use wherewhen_shared::kubernetes::request::group_of;
use wherewhen_shared::reading::Input;
use wherewhen_shared::text::message::{self, one_line, quote};
use wherewhen_shared::text::names;
use wherewhen_shared::{Context, Stop, fields};

use super::exclude;
use super::own_kinds::Kinds;
use crate::kinds::Layout;
use crate::kinds::known::{self, AUTOSCALER, KINDS, TORTOISE};
use crate::kinds::presets::PRESETS;

const FIELDS: Fields = fields! {
    /// A kind that the policy knows, or one of its `kinds`.
    "kind": KINDS.iter().fold(Schema::text(), |kind, row| {
        kind.need(When::Is(row.resource.kind), Then::Sent(vec![row.resource]))
    }),
    /// Tells kinds of one name apart. Its group counts, and any version is taken.
    "apiVersion": Schema::text(),
    /// The name of one object. Without it, the rule needs a `selector`.
    "name": Schema::text(),
    /// A Tortoise, and with it the HPA that it manages.
    "tortoiseName": names_tortoise(Schema::text(), When::Set),
};

pub fn schema() -> Schema {
    Schema::object(&[FIELDS])
        .provided(json!({ "oneOf": [{ "required": ["kind"] }, { "required": ["tortoiseName"] }] }))
        .need(When::Unset, Then::Sent(known::that_can_sleep()))
}

/// What a rule with `tortoiseName` needs.
pub fn names_tortoise(field: Schema, when: When) -> Schema {
    field.need(when, Then::Sent(vec![TORTOISE, AUTOSCALER])).need(when, Then::Gets(TORTOISE))
}

/// Checks the rule's `targetRefs`, and says what its objects have.
pub fn read<'k>(rule: Input<'_, '_>, kinds: &'k Kinds<'_>) -> Option<Layout<'k>> {
    let input = rule.get("targetRefs").object(&[FIELDS.keys])?;
    let [api_version, kind, name] = ["apiVersion", "kind", "name"].map(|key| input.get(key));
    if let Some(tortoise) = input.get("tortoiseName").given() {
        tortoise.name(names::object_name);
        if [api_version, kind, name].iter().any(|field| field.is_given()) {
            input.fault("takes either tortoiseName, or kind and name");
        }
        return known::row_of(TORTOISE.group(), TORTOISE.kind).map(|row| row.layout);
    }
    name.name(names::object_name);
    if !name.is_given() && !rule.get("selector").is_given() {
        name.fault(
            "is required, unless the rule has a selector (`selector: {}` takes every object of the kind)",
        );
    }
    let group = api_version.name(names::list_item).map(group_of);
    let all = kinds.all();
    let layout =
        kind.required().choice(&all.iter().map(|(kind, layout)| (kind.kind, *layout)).collect::<Vec<_>>())?;
    let Some(group) = group else { return Some(layout) };
    let named: Vec<_> = all.iter().filter(|(known, _)| Some(known.kind) == kind.json.as_text()).collect();
    let meant = named.iter().find(|(known, _)| group_of(known.api_version) == group);
    meant.map(|(_, layout)| *layout).or_else(|| {
        let known = message::names(named.iter().map(|(known, _)| known.api_version));
        api_version.fail(format_args!("is in another group than the policy knows this kind in: {known}"))
    })
}

/// Tells which rules are for the request's object.
pub struct Aim<'c, 'a> {
    context: &'c Context<'a>,
    /// `None` for a kind that the policy cannot act on.
    can_sleep: Option<bool>,
    /// After one read has failed, more would only use up the time limit.
    failed_read: Option<Stop>,
}

impl<'c, 'a> Aim<'c, 'a> {
    pub fn at(context: &'c Context<'a>, layout: &Layout<'_>) -> Self {
        Self { context, can_sleep: Some(layout.can_sleep()), failed_read: None }
    }

    pub fn at_unknown_kind(context: &'c Context<'a>) -> Self {
        Self { context, can_sleep: None, failed_read: None }
    }

    /// Why a rule that has not been read is not for the object, if it is not.
    pub fn miss(&mut self, rule: Json<'a>) -> Result<Option<Standing>, Stop> {
        if !self.is_named_by(rule.get("targetRefs"))? {
            return Ok(Some(Standing::OtherObject));
        }
        let has = |key| !rule.at(&["strategy", key]).is_null();
        let request = &self.context.request;
        let why = match (self.can_sleep, request.controller()) {
            (None, _) => {
                let preset = PRESETS.iter().find(|preset| Kind::of(preset.resource).is_kind_of(request));
                let entry = preset.map_or("it".to_owned(), |preset| format!("{{preset: {}}}", preset.name));
                format!("the policy does not know the kind {}; add {entry} to its kinds", request.kind)
            }
            _ if exclude::names(rule.get("exclude"), request) => {
                "its exclude names this object, or its workload".to_owned()
            }
            (Some(false), _) if has("sleep") || has("awake") => {
                "this kind has no sleep of its own; its workload has".to_owned()
            }
            (Some(_), Some(owner)) if has("sleep") || has("ceiling") || has("awake") => format!(
                "it is controlled by {} {}, which would undo the change; add that kind to the policy's kinds",
                one_line(owner.get("kind").str_or_empty(), 100),
                quote(owner.get("name").str_or_empty())
            ),
            (Some(_), _) => return Ok(None),
        };
        Ok(Some(Standing::Skipped { why }))
    }

    fn is_named_by(&mut self, refs: Json<'a>) -> Result<bool, Stop> {
        let request = &self.context.request;
        match refs.get("tortoiseName").as_text() {
            Some(name) if request.kind == TORTOISE.kind => Ok(name == request.name),
            Some(name) if request.kind == AUTOSCALER.kind => match &self.failed_read {
                Some(failure) => Err(failure.clone()),
                None => tortoise_manages(name, self.context)
                    .inspect_err(|failure| self.failed_read = Some(failure.clone())),
            },
            Some(_) => Ok(false),
            // With no kind it is for all that sleep, or else a rule object that must be read to be warned of.
            None => Ok(refs.get("kind").as_str().is_none_or(|kind| kind == request.kind)
                && refs.get("name").as_text().is_none_or(|name| name == request.name)
                && refs.get("apiVersion").as_str().is_none_or(|version| group_of(version) == request.group)),
        }
    }
}

/// Whether the Tortoise of this name manages the request's HPA.
fn tortoise_manages(tortoise: &str, context: &Context<'_>) -> Result<bool, Stop> {
    if names::object_name(tortoise).is_err() {
        return Ok(false);
    }
    let request = &context.request;
    let query =
        Query::new(Kind::of(TORTOISE), Some(request.namespace), &["status.targets.horizontalPodAutoscaler"]);
    let named = context
        .get(query, tortoise)?
        .and_then(|found| found.at(&["status", "targets", "horizontalPodAutoscaler"]).as_str());
    Ok(named.is_some_and(|name| !name.is_empty() && name == request.name))
}
