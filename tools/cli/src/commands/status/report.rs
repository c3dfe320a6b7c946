//! What `status` has found.

use std::collections::BTreeMap;

use serde::Serialize;
use wherewhen_shared::text::message::names;

use super::frozen::FrozenNamespace;
use super::idle::{self, IdleRule};
use super::state::State;
use crate::output::words::Time;
use crate::simulation::overrides::ObjectReport;
use crate::simulation::world::World;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub at: Time,
    pub objects: Vec<Row>,
    pub frozen: Vec<FrozenNamespace>,
    pub idle_rules: Vec<IdleRule>,
    pub missing: Vec<String>,
}

#[derive(Serialize)]
pub struct Row {
    pub state: State,
    #[serde(rename = "alsoScaledBy", skip_serializing_if = "Vec::is_empty")]
    pub other_tools: Vec<String>,
    #[serde(flatten)]
    pub report: ObjectReport,
}

impl Status {
    /// What `--check` fails on.
    pub fn faults(&self, world: &World) -> Vec<String> {
        let mut by_state: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for row in self.objects.iter().filter(|row| row.state.needs_a_person()) {
            by_state.entry(row.state.name()).or_default().push(row.report.object.to_string());
        }
        for rule in self.idle_rules.iter().filter(|rule| rule.state == idle::NOT_VALID) {
            by_state.entry(rule.state).or_default().push(rule.written_in.clone());
        }
        let unread = (!world.is_complete()).then(|| "not everything could be read".to_owned());
        let invalid = world.has_invalid_policies().then(|| "a policy's settings are not valid".to_owned());
        let states = by_state.into_iter().map(|(state, objects)| format!("{state}: {}", names(objects)));
        states.chain(unread).chain(invalid).collect()
    }
}
