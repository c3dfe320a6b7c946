//! The fields that the time policies override, each as a level or two.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::{object, patched};

/// A floor from `opens` o'clock for `hours`. Its level is even, and an owner's is odd, because an
/// edit to exactly what the policy wrote cannot be seen.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub opens: i64,
    pub hours: i64,
    pub level: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Autoscaler,
    Replicas,
    Memory,
    Annotation,
    /// A declared field, in an item of a list.
    ListItem,
}

impl Subject {
    pub fn policy(self) -> (&'static str, &'static str) {
        match self {
            Self::Annotation => ("time-window-annotator", "annotations"),
            Self::ListItem => ("field-scheduler", "fields"),
            Self::Autoscaler | Self::Replicas | Self::Memory => ("scheduled-scaler", "scaling"),
        }
    }

    pub fn manifest(self, low: Option<u64>, high: u64) -> Value {
        let memory = |level: u64| json!({ "memory": format!("{}Mi", level * 512) });
        let container = patched(
            json!({ "name": "app" }),
            json!({ "resources": low.map(|low| json!({ "requests": memory(low), "limits": memory(high) })) }),
        );
        match self {
            Self::Autoscaler => object(
                "autoscaling/v2",
                "HorizontalPodAutoscaler",
                "shop",
                "web",
                patched(json!({ "maxReplicas": high }), json!({ "minReplicas": low })),
            ),
            Self::Replicas => object(
                "apps/v1",
                "Deployment",
                "shop",
                "web",
                json!({ "replicas": low.unwrap_or(1), "template": {} }),
            ),
            Self::Memory => object(
                "apps/v1",
                "Deployment",
                "shop",
                "web",
                json!({ "template": { "spec": { "containers": [container] } } }),
            ),
            Self::ListItem => {
                let own = patched(
                    json!({ "name": "ml" }),
                    json!({ "limits": low.map(|low| json!({ "level": low })) }),
                );
                // The other items have levels that a rule may ask for.
                let other = |level: u64| json!({ "name": level, "limits": { "level": level } });
                object(
                    "example.com/v1",
                    "Widget",
                    "shop",
                    "web",
                    json!({ "sets": [other(2), own, other(4)] }),
                )
            }
            Self::Annotation => patched(
                object("apps/v1", "Deployment", "shop", "web", json!({ "template": {} })),
                json!({ "metadata": { "annotations": low.map(|low| json!({ "level": low.to_string() })) } }),
            ),
        }
    }

    pub fn pointers(self, object: &Value) -> [&'static str; 2] {
        match self {
            Self::ListItem => {
                let items =
                    ["/spec/sets/0/limits/level", "/spec/sets/1/limits/level", "/spec/sets/2/limits/level"];
                let position =
                    object["spec"]["sets"].as_array().unwrap().iter().position(|item| item["name"] == "ml");
                [items[position.unwrap()], "/none"]
            }
            Self::Autoscaler => ["/spec/minReplicas", "/spec/maxReplicas"],
            Self::Replicas => ["/spec/replicas", "/none"],
            Self::Memory => [
                "/spec/template/spec/containers/0/resources/requests/memory",
                "/spec/template/spec/containers/0/resources/limits/memory",
            ],
            Self::Annotation => ["/metadata/annotations/level", "/none"],
        }
    }

    pub fn levels(self, object: &Value) -> [Option<u64>; 2] {
        let level = |value: &Value| match value.to_string().trim_matches('"') {
            text if text.ends_with("Gi") => {
                (text.trim_end_matches("Gi").parse::<f64>().unwrap() * 2.0) as u64
            }
            text if text.ends_with("Mi") => text.trim_end_matches("Mi").parse::<u64>().unwrap() / 512,
            text => text.parse().unwrap(),
        };
        self.pointers(object).map(|pointer| object.pointer(pointer).map(level))
    }

    /// Floors are written in Gi, and come back in Mi, as if the API server had respelled them.
    pub fn stored(self, mut object: Value) -> Value {
        if self != Self::Memory {
            return object;
        }
        for (pointer, level) in self.pointers(&object).into_iter().zip(self.levels(&object)) {
            object
                .pointer_mut(pointer)
                .into_iter()
                .for_each(|value| *value = format!("{}Mi", level.unwrap() * 512).into());
        }
        object
    }

    pub fn settings(self, rules: &[Rule]) -> Value {
        let rule = |(Rule { opens, hours, level }, name): (&Rule, u32)| {
            let floor = |kind, floor| json!({ "targetRefs": { "kind": kind, "name": "web" }, "strategy": { "static": floor } });
            let effect = match self {
                Self::Autoscaler => floor("HorizontalPodAutoscaler", json!({ "minimumMinReplicas": level })),
                Self::Replicas => floor("Deployment", json!({ "minimumMinReplicas": level })),
                Self::Memory => floor(
                    "Deployment",
                    json!({ "minAllocatedResources": { "memory": format!("{}Gi", level / 2) } }),
                ),
                Self::ListItem => json!({ "priority": level, "set": { "level": level } }),
                Self::Annotation => json!({ "priority": level, "annotations": { "level": level } }),
            };
            patched(
                effect,
                json!({ "name": name, "schedule": { "type": "cron", "cronExpression": format!("0 {opens} * * *"), "duration": format!("{hours}h") } }),
            )
        };
        let field = json!({ "name": "level", "apiVersion": "example.com/v1", "kind": "Widget", "path": "spec.sets[name=ml].limits.level", "type": "integer" });
        patched(
            json!({ "defaultTimeZone": "UTC", "rules": rules.iter().zip(0..).map(rule).collect::<Vec<_>>() }),
            json!({ "fields": (self == Self::ListItem).then_some([field]) }),
        )
    }

    pub fn expected(self, [low, high]: [Option<u64>; 2], floor: Option<u64>) -> [Option<u64>; 2] {
        if matches!(self, Self::Annotation | Self::ListItem) {
            [floor.or(low), None]
        } else {
            [low.max(floor), high.map(|high| high.max(floor.unwrap_or(0)))]
        }
    }
}
