//! What a listed object's metadata says of it as a target. A request reads every one, so each map gets one pass.

use crate::json::Json;
use crate::text::keys;

#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub object: Json<'a>,
    pub namespace: &'a str,
    pub name: &'a str,
    pub labels: Json<'a>,
    pub is_being_deleted: bool,
}

impl<'a> Candidate<'a> {
    pub fn of(object: Json<'a>) -> Self {
        let mut found =
            Self { object, namespace: "", name: "", labels: object.missing(), is_being_deleted: false };
        for (key, value) in object.get("metadata").members() {
            match key {
                "namespace" => found.namespace = value.str_or_empty(),
                "name" => found.name = value.str_or_empty(),
                "labels" => found.labels = value,
                "deletionTimestamp" => found.is_being_deleted = !value.is_null(),
                _ => {}
            }
        }
        found
    }
}

pub(super) struct OwnLabels<'a> {
    pub priority: Json<'a>,
    pub capacity: Json<'a>,
    pub restricted: Json<'a>,
    pub provider: Json<'a>,
}

impl<'a> OwnLabels<'a> {
    pub fn among(labels: Json<'a>) -> Self {
        let none = labels.missing();
        let mut own = Self { priority: none, capacity: none, restricted: none, provider: none };
        for (key, value) in labels.members() {
            match key {
                keys::PRIORITY => own.priority = value,
                keys::CAPACITY => own.capacity = value,
                keys::RESTRICTED => own.restricted = value,
                keys::PROVIDER => own.provider = value,
                _ => {}
            }
        }
        own
    }
}
