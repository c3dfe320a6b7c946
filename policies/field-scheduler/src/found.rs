//! A declared field on the request's object, and whether a rule may set it there.

use std::fmt;

use serde_json::Value;
use wherewhen_shared::baseline::Records;
use wherewhen_shared::contract::Entry;
use wherewhen_shared::json::{Json, Step};
use wherewhen_shared::text::message::{clip, quote};
use wherewhen_shared::{Context, Stop};

use crate::field::Field;
use crate::path;
use crate::stored_form::StoredForms;

pub struct Found<'s, 'a> {
    pub field: &'s Field<'a>,
    /// As the request has it. Where that is only how the API server has stored our value, it is our value.
    pub value: Option<Value>,
    /// Whether that is a value that a rule has written.
    pub is_held: bool,
    pub obstacle: Option<Obstacle>,
}

/// Why no rule sets a field on this object.
pub enum Obstacle {
    /// The path up to the item.
    NoListItem(String),
    /// The path up to what should be a map.
    NotAMap(String),
    OtherType,
    /// With `whenAbsent: skip`.
    Absent,
    /// It is set only at creation, and is not held now.
    AlreadyCreated,
    Excepted(&'static str),
}

impl<'s, 'a> Found<'s, 'a> {
    pub fn of(
        field: &'s Field<'a>,
        records: &Records,
        stored_forms: &StoredForms,
        context: &Context<'a>,
    ) -> Result<Self, Stop> {
        let request = &context.request;
        let meaning = field.value_type.meaning();
        let value = stored_forms.as_written(field, records, request)?;
        let entries =
            [records.of_object(), records.of_old_object()].map(|record| record.fields.get(field.name));
        let holds = |entry: &&Entry| meaning.same(value.as_ref(), entry.wrote.as_ref());
        let is_held = entries.iter().flatten().any(holds);

        let obstacle = if let Some(obstacle) = obstacle_on_the_way(request.object, &field.path) {
            Some(obstacle)
        } else if value.as_ref().is_some_and(|value| !meaning.admits(value)) {
            Some(Obstacle::OtherType)
        } else if let Some(exception) = field.exception_for(request.object) {
            Some(Obstacle::Excepted(exception.why))
        } else if field.skips_absent && value.is_none() && !is_held {
            Some(Obstacle::Absent)
        } else if field.is_only_at_creation && request.old.is_some() && !is_held {
            Some(Obstacle::AlreadyCreated)
        } else {
            None
        };
        Ok(Self { field, value, is_held, obstacle })
    }

    pub fn is_reachable(&self) -> bool {
        !matches!(self.obstacle, Some(Obstacle::NoListItem(_) | Obstacle::NotAMap(_)))
    }

    /// Whether the rules that set it are about this object. Where the obstacle is likely to be a mistake they
    /// are, so that each write in their windows gets a warning.
    pub fn concerns_rules(&self) -> bool {
        !matches!(self.obstacle, Some(Obstacle::Absent | Obstacle::AlreadyCreated | Obstacle::Excepted(_)))
    }

    /// `None` if it may be set.
    pub fn why_skipped(&self) -> Option<String> {
        Some(format!("field {} is left alone, since {}", quote(self.field.name), self.obstacle.as_ref()?))
    }
}

fn obstacle_on_the_way(object: Json<'_>, steps: &[Step<'_>]) -> Option<Obstacle> {
    let way = |length: usize| path::id(steps.get(..length).unwrap_or(steps));
    let mut holder = object;
    for (position, step) in steps.iter().enumerate() {
        let inner = holder.find(&[*step]);
        match step {
            Step::Item { .. } if inner.is_null() => return Some(Obstacle::NoListItem(way(position + 1))),
            Step::Key(_) if !holder.is_object() && !holder.is_null() => {
                return Some(Obstacle::NotAMap(way(position)));
            }
            _ => holder = inner,
        }
    }
    None
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoListItem(way) => write!(f, "the object has no {}", clip(way)),
            Self::NotAMap(way) => write!(f, "{} is not a map", clip(way)),
            Self::OtherType => f.write_str("the object's value is not of the declared type"),
            Self::Absent => f.write_str("the object does not have it"),
            Self::AlreadyCreated => f.write_str("it is set only when an object is created"),
            Self::Excepted(why) => f.write_str(why),
        }
    }
}
