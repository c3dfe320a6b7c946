//! An object as its JSON text. As a tree it takes twenty times as much, so only one at a time is.

use std::sync::Arc;

use serde_json::Value;

#[derive(Clone)]
pub struct Packed(Arc<str>);

impl Packed {
    pub fn of(object: &Value) -> Self {
        Self(object.to_string().into())
    }

    pub fn unpack(&self) -> Value {
        serde_json::from_str(&self.0).unwrap_or_default()
    }
}

pub fn unpack_all(objects: Vec<Packed>) -> impl ExactSizeIterator<Item = Value> {
    objects.into_iter().map(|object| object.unpack())
}
