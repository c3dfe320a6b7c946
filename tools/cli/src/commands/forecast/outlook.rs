//! What a forecast finds.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::Serialize;

use super::capacity::Capacity;
use crate::objects::difference::Difference;
use crate::objects::object::ObjectId;
use crate::output::words::Time;
use crate::simulation::freezes::Freeze;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Forecast {
    pub from: Time,
    pub to: Time,
    pub simulates_the_past: bool,
    pub changes: Vec<Change>,
    pub freezes: Vec<FreezeIn>,
    /// What follows one of these is not known.
    pub refusals: Vec<Refusal>,
    /// Each at the first time that it applies.
    pub warnings: Vec<Warning>,
    pub collisions: Vec<Collision>,
    #[serde(flatten)]
    pub capacity: Capacity,
    pub missing: Vec<String>,
}

#[derive(Serialize)]
pub struct Change {
    pub at: Time,
    #[serde(serialize_with = "shared")]
    pub object: Rc<ObjectId>,
    pub fields: Vec<Difference>,
    /// The rules that come into force then, and those that end.
    pub opened: Vec<String>,
    pub closed: Vec<String>,
}

fn shared<S: serde::Serializer>(id: &Rc<ObjectId>, serializer: S) -> Result<S::Ok, S::Error> {
    ObjectId::serialize(id, serializer)
}

#[derive(Serialize)]
pub struct Refusal {
    pub at: Time,
    pub object: ObjectId,
    pub policy: String,
    pub message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Collision {
    pub policy: String,
    pub rule: String,
    pub outranked_by: String,
    pub first: Time,
    pub objects: BTreeSet<ObjectId>,
}

#[derive(Serialize)]
pub struct Warning {
    pub at: Time,
    pub object: ObjectId,
    pub message: String,
}

#[derive(Serialize)]
pub struct FreezeIn {
    pub namespaces: Vec<String>,
    #[serde(flatten)]
    pub freeze: Freeze,
}
