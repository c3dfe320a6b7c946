//! An autoscaler's `scaleTargetRef`, of any kind.

use wherewhen_shared::json::Json;
use wherewhen_shared::text::names;

pub struct ScaleTarget<'a> {
    /// Empty if it is left out.
    pub api_version: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
}

impl<'a> ScaleTarget<'a> {
    /// As in KEDA, a kind that is empty or left out is a Deployment.
    pub fn of(autoscaler: Json<'a>) -> Option<Self> {
        let reference = autoscaler.at(&["spec", "scaleTargetRef"]);
        let text = |key| reference.get(key).as_str().filter(|text| !text.is_empty());
        Some(Self {
            name: text("name").filter(|name| names::object_name(name).is_ok())?,
            kind: text("kind").unwrap_or("Deployment"),
            api_version: text("apiVersion").unwrap_or_default(),
        })
    }
}
