//! How much an object asks for, at one time.

use serde_json::Value;
use wherewhen_shared::kubernetes::quantity::Quantity;

use crate::input::documents::text_at;
use crate::objects::autoscalers;

const GIB: f64 = (1_u64 << 30) as f64;

#[derive(Clone, Copy)]
pub enum Size {
    /// `pod` is one pod's cores and GiB.
    Workload {
        replicas: f64,
        pod: [f64; 2],
    },
    Autoscaler {
        least: f64,
        most: f64,
        wakes_from_zero: bool,
    },
}

impl Size {
    pub fn of(object: &Value) -> Option<Self> {
        if let Some(kind) = autoscalers::kind_of(object) {
            let (least, most) = (kind.replicas)(object)?.into_inner();
            return Some(Self::Autoscaler { least, most, wakes_from_zero: kind.from_zero.is_some() });
        }
        match text_at(object, "/kind") {
            "Deployment" | "StatefulSet" | "Rollout" | "ReplicaSet" | "ReplicationController" => {
                let at = |path: &[&str]| path.iter().try_fold(object, Value::get);
                // A Rollout with a `workloadRef` has no template of its own.
                let spec = at(&["spec", "template", "spec"]).unwrap_or(&Value::Null);
                let pod = [requested(spec, "cpu"), requested(spec, "memory") / GIB];
                Some(Self::Workload {
                    replicas: at(&["spec", "replicas"]).and_then(Value::as_f64).unwrap_or(1.0),
                    pod,
                })
            }
            _ => None,
        }
    }

    /// This many replicas, of another workload's pod.
    pub fn with_pod_of(self, holder: Option<Self>) -> Self {
        match (self, holder) {
            (Self::Workload { replicas, .. }, Some(Self::Workload { pod, .. })) => {
                Self::Workload { replicas, pod }
            }
            _ => self,
        }
    }
}

/// As the scheduler counts it.
fn requested(pod: &Value, resource: &str) -> f64 {
    let amount = |holder: &Value| {
        let given =
            ["requests", "limits"].iter().find_map(|side| holder.get("resources")?.get(side)?.get(resource));
        Some(Quantity::from_value(given?)?.approximately())
    };
    let list = |key: &str| pod.get(key).and_then(Value::as_array).into_iter().flatten();
    let (mut sidecars, mut while_starting) = (0.0, 0.0_f64);
    for container in list("initContainers") {
        let own = amount(container).unwrap_or(0.0);
        while_starting = while_starting.max(sidecars + own);
        sidecars += if text_at(container, "/restartPolicy") == "Always" { own } else { 0.0 };
    }
    let running = sidecars + list("containers").filter_map(amount).sum::<f64>();
    let of_pod =
        pod.get("resources").and_then(|all| Quantity::from_value(all.get("requests")?.get(resource)?));
    of_pod.map_or(running.max(while_starting), |amount| amount.approximately())
}
