use serde_json::{Value, json};
use wherewhen_tests::annotation;
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::process::eventually;

use crate::support::{time_values, with_waker};

/// Each Deployment is named for the way that its owner edits it.
const WAYS: [(&str, &str); 4] = [
    ("apply", "apply"),
    ("server-side", "apply --server-side --force-conflicts"),
    ("replace", "replace"),
    ("undo", "apply"),
];

fn deployment(name: &str, replicas: u32, image: &str, memory: &str) -> Value {
    let containers =
        json!([{ "name": "app", "image": image, "resources": { "requests": { "memory": memory } } }]);
    patched(
        workload("Deployment", "default", name),
        json!({ "spec": { "replicas": replicas, "template": { "spec": { "containers": containers } } } }),
    )
}

/// As `2 app:1 1Gi`.
fn state(plane: &ControlPlane, name: &str) -> String {
    let spec = &plane.get(&format!("deployment {name}"))["spec"];
    let container = &spec["template"]["spec"]["containers"][0];
    format!("{} {} {}", spec["replicas"], container["image"], container["resources"]["requests"]["memory"])
        .replace('"', "")
}

/// Waits until the controller has made the ReplicaSet that `rollout undo` will look for.
fn settle(plane: &ControlPlane, name: &str) {
    eventually("the Deployment is observed", || {
        let deployment = plane.get(&format!("deployment {name}"));
        deployment["status"]["observedGeneration"] == deployment["metadata"]["generation"]
    });
}

#[test]
#[ignore = "needs a control plane: make e2e"]
fn the_owners_values_survive_every_way_of_editing() {
    let release = with_waker(ControlPlane::start().with_controllers(), &time_values());
    let plane = &release.plane;
    let edit = |name: &str, verb: &str, object: Value| {
        eventually("the edit meets no conflict", || {
            plane.kubectl(&format!("{verb} -f -"), &object).status == Some(0)
        });
        settle(plane, name);
    };
    let undo = |revision: u32| {
        plane.kubectl(&format!("rollout undo deployment/undo --to-revision {revision}"), "").ok();
        settle(plane, "undo");
    };
    let floor = |end| {
        let strategy =
            json!({ "static": { "minimumMinReplicas": 5, "minAllocatedResources": { "memory": "1.5Gi" } } });
        let spec = json!({ "schedule": window(in_seconds(-60), end), "selector": {}, "targetRefs": { "kind": "Deployment" }, "strategy": strategy });
        plane.apply(&[rule("ScheduledScaling", "default", "peak", spec)]);
    };
    for (name, verb) in WAYS {
        edit(name, if verb == "replace" { "create" } else { verb }, deployment(name, 2, "app:1", "1Gi"));
    }

    floor(in_seconds(3600));
    for (name, verb) in WAYS {
        eventually("the floor holds", || state(plane, name) == "5 app:1 1536Mi");
        settle(plane, name);
        let version = |object: Value| object["metadata"]["generation"].clone();
        let before = version(plane.get(&format!("deployment {name}")));
        plane.kubectl(&format!("annotate deployment {name} wherewhen.policy/none-"), "").ok();
        assert_eq!(
            version(plane.get(&format!("deployment {name}"))),
            before,
            "the respelled floor is no change"
        );
        edit(name, verb, deployment(name, 3, "app:2", "512Mi"));
        assert_eq!(state(plane, name), "5 app:2 1536Mi", "{name}");
    }
    // Revision 2 is from inside the window, and its record says that the owner wants 2 replicas.
    undo(2);
    assert_eq!(state(plane, "undo"), "5 app:1 1536Mi");

    floor(in_seconds(5));
    for (name, verb) in WAYS {
        plane.reaches(&format!("deployment {name}"), "/spec/replicas", 3);
        assert_eq!(state(plane, name), if name == "undo" { "3 app:1 1Gi" } else { "3 app:2 512Mi" });
        // Afterwards the owner happens to want as many replicas as the floor was.
        edit(name, verb, deployment(name, 5, "app:3", "768Mi"));
        assert_eq!(state(plane, name), "5 app:3 768Mi", "{name}");
    }
    // Revision 3 is from inside the window: it brings back a floored template and a stale record.
    undo(3);
    assert_eq!(state(plane, "undo"), "5 app:2 512Mi");
    assert!(
        plane
            .list("deployments")
            .iter()
            .all(|deployment| annotation(deployment, "scaling-baseline").is_none())
    );
}
