//! What one pod of a workload requests, with the floors and without them.

use serde_json::{Map, Value};
use wherewhen_shared::baseline::Place;
use wherewhen_shared::contract::Record;
use wherewhen_shared::json::Json;

use super::{pod_level, template};

pub struct PodRequests<'w> {
    workload: Json<'w>,
    record: &'w Record,
    fields: Value,
}

impl<'w> PodRequests<'w> {
    /// `None` for a template with more containers than the policy reads.
    pub fn of(workload: Json<'w>, record: &'w Record) -> Option<Self> {
        if template::crowding(workload).is_some() {
            return None;
        }
        let mut fields = Map::new();
        template::copy(workload, &mut fields).ok()?;
        Some(Self { workload, record, fields: fields.into() })
    }

    /// In cores or bytes.
    pub fn present(&self, resource: &str) -> f64 {
        pod_level::request(self.workload, resource, |place| place.get(&self.fields)).approximately()
    }

    /// In cores or bytes.
    pub fn owners(&self, resource: &str) -> f64 {
        let owners = |place: &Place| match self.record.fields.get(&place.id()) {
            Some(entry) => entry.was.as_ref(),
            None => place.get(&self.fields),
        };
        pod_level::request(self.workload, resource, owners).approximately()
    }
}
