//! Objects that scheduled-scaler and another tool both scale, as in the middle of a migration.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;
use wherewhen_shared::text::keys;

use crate::commands::import::downscaler;
use crate::commands::import::kube_green::{Coverage, SLEEP_INFO};
use crate::input::packed::unpack_all;
use crate::objects::object::{ObjectId, installs};
use crate::simulation::world::World;

pub struct OtherTools<'w> {
    world: &'w World,
    /// Each of these is by namespace.
    sleep_infos: BTreeMap<String, Vec<Coverage>>,
    namespaces: BTreeMap<String, Value>,
}

impl<'w> OtherTools<'w> {
    pub fn in_world(world: &'w World) -> Result<Self> {
        let mut sleep_infos: BTreeMap<_, Vec<_>> = BTreeMap::new();
        if let Some(kind) = world.catalog.get(SLEEP_INFO.group(), SLEEP_INFO.kind) {
            let listed = world.list_allowed(kind, world.namespace.as_deref())?.unwrap_or_default();
            for coverage in unpack_all(listed).filter_map(|object| Coverage::of(&object, &world.catalog)) {
                sleep_infos.entry(coverage.sleep_info.namespace.clone()).or_default().push(coverage);
            }
        }
        Ok(Self { world, sleep_infos, namespaces: BTreeMap::new() })
    }

    /// For an object as the policies leave it.
    pub fn that_scale(&mut self, object: &Value) -> Result<Vec<String>> {
        if !installs(object).iter().any(|install| install.spec.keys.due == keys::SCALING.due) {
            return Ok(Vec::new());
        }
        let namespace = ObjectId::of(object).namespace;
        let covering =
            self.sleep_infos.get(&namespace).into_iter().flatten().filter(|coverage| coverage.has(object));
        let mut tools: Vec<_> =
            covering.map(|coverage| format!("kube-green ({})", coverage.sleep_info)).collect();
        if !self.namespaces.contains_key(&namespace) {
            self.namespaces
                .insert(namespace.clone(), self.world.stored_namespace(&namespace)?.unwrap_or_default());
        }
        if self.namespaces.get(&namespace).is_some_and(|stored| downscaler::is_annotated(object, stored)) {
            tools.push("a downscaler (its annotations)".to_owned());
        }
        Ok(tools)
    }
}
