//! The two places where a kind can keep its containers' resources.

use serde_json::Value;
use wherewhen_shared::baseline::Place;

use super::{template, tortoise};
use crate::bounds::Bounds;
use crate::containers::Container;
use crate::kinds::Containers;

impl Containers {
    pub(super) fn list<'v>(self, get: impl Fn(&Place) -> Option<&'v Value>) -> Vec<Container> {
        match self {
            Self::None => Vec::new(),
            Self::InPodTemplate => template::containers(get),
            Self::InResourcePolicy => tortoise::containers(get),
        }
    }

    pub(super) fn bounds_of(self, container: &Container) -> [Bounds; 2] {
        container.bounds(match self {
            Self::InResourcePolicy => tortoise::amounts(container),
            Self::None | Self::InPodTemplate => template::amounts(container),
        })
    }
}
