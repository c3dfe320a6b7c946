//! The namespaces in which a freeze is open.

use anyhow::Result;
use serde::Serialize;
use wherewhen_shared::text::message::{clip, one_line};

use crate::simulation::freezes::{self, Freeze};
use crate::simulation::world::World;

#[derive(Serialize)]
pub struct FrozenNamespace {
    namespace: String,
    #[serde(rename = "isMonitored")]
    is_monitored: bool,
    #[serde(flatten)]
    freeze: Freeze,
}

impl FrozenNamespace {
    pub fn all_in(world: &World) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        if world.gates.is_empty() && world.monitored_gates.is_empty() {
            return Ok(all);
        }
        for namespace in world.namespaces()? {
            let open = freezes::up_to(world.now, &namespace, None, world)?;
            let monitored = freezes::monitored(world.now, &namespace, None, world)?;
            for (freezes, is_monitored) in [(open, false), (monitored, true)] {
                all.extend(freezes.into_iter().map(|freeze| Self {
                    namespace: namespace.clone(),
                    is_monitored,
                    freeze,
                }));
            }
        }
        Ok(all)
    }

    pub fn cells(&self, world: &World) -> [String; 6] {
        let Self { namespace, is_monitored, freeze } = self;
        let would_refuse = format!("policy {} is in monitor mode, and would refuse changes", freeze.policy);
        let (state, until, detail) = match &freeze.unfrozen {
            Some(unfrozen) => ("unfrozen", Some(unfrozen.until), unfrozen.reason.as_str()),
            None if *is_monitored => ("monitored", freeze.until, would_refuse.as_str()),
            None => ("frozen", freeze.until, freeze.message.as_deref().unwrap_or_default()),
        };
        let or_later = if freeze.may_last_longer && freeze.unfrozen.is_none() { " or later" } else { "" };
        [
            namespace.clone(),
            format!("Namespace/{namespace}"),
            state.to_owned(),
            clip(&freeze.rule).into_owned(),
            until.map(|until| until.local(&world.zone) + or_later).unwrap_or_default(),
            one_line(detail, 500).into_owned(),
        ]
    }
}
