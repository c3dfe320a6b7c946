//! How much an object asks for, at one time.

use serde_json::Value;
use wherewhen_shared::kubernetes::quantity::Quantity;

use crate::documents::text_at;
use crate::object::annotation;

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
        let count = |key: &str| object.get("spec")?.get(key)?.as_f64();
        match text_at(object, "/kind") {
            "HorizontalPodAutoscaler" => Some(Self::Autoscaler {
                least: count("minReplicas").unwrap_or(1.0),
                most: count("maxReplicas")?,
                wakes_from_zero: false,
            }),
            "ScaledObject" => {
                let paused = annotation(object, "autoscaling.keda.sh/paused-replicas")
                    .and_then(|count| count.parse::<u32>().ok())
                    .map(f64::from);
                Some(Self::Autoscaler {
                    least: paused.or(count("idleReplicaCount")).or(count("minReplicaCount")).unwrap_or(0.0),
                    most: paused.or(count("maxReplicaCount")).unwrap_or(100.0),
                    wakes_from_zero: true,
                })
            }
            "Deployment" | "StatefulSet" | "Rollout" | "ReplicaSet" | "ReplicationController" => {
                let spec = object.pointer("/spec/template/spec")?;
                let pod = [requested(spec, "cpu"), requested(spec, "memory") / GIB];
                Some(Self::Workload { replicas: count("replicas").unwrap_or(1.0), pod })
            }
            _ => None,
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
        pod.pointer("/resources/requests").and_then(|requests| Quantity::from_value(requests.get(resource)?));
    of_pod.map_or(running.max(while_starting), |amount| amount.approximately())
}
