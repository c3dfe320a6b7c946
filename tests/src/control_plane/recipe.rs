//! A folder of `examples/`, on a control plane.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::objects::{name_of, namespace, patched};
use super::{ControlPlane, Release};
use crate::{objects_in, root, yaml};

pub struct Recipe(pub PathBuf);

impl Recipe {
    pub fn named(name: &str) -> Self {
        Self(root().join("examples").join(name))
    }

    /// Nothing, if the recipe has no such file.
    pub fn read(&self, file: &str) -> Vec<Value> {
        objects_in(&std::fs::read_to_string(self.0.join(file)).unwrap_or_default())
    }

    /// Its namespaces, and what it takes to be in the cluster already.
    pub fn prepare(&self, plane: &ControlPlane) {
        let (existing, manifests) = (self.read("cluster.yaml"), self.read("manifests.yaml"));
        let mut names: BTreeSet<_> = existing
            .iter()
            .chain(&manifests)
            .filter_map(|object| object["metadata"]["namespace"].as_str())
            .collect();
        for own in existing.iter().chain(&manifests).filter(|object| object["kind"] == "Namespace") {
            names.remove(name_of(own));
        }
        plane.apply(&names.into_iter().map(namespace).collect::<Vec<_>>());
        let without_status = existing.iter().map(|object| patched(object.clone(), json!({ "status": null })));
        plane.apply(&without_status.collect::<Vec<_>>());
        for object in existing.iter().filter(|object| object["status"]["conditions"].is_array()) {
            let conditions = object["status"]["conditions"].as_array().unwrap().iter().map(|condition| {
                patched(
                    condition.clone(),
                    yaml("{reason: Test, message: '', lastTransitionTime: '2027-01-01T00:00:00Z'}"),
                )
            });
            plane.set_status("-f -", object, json!({ "conditions": conditions.collect::<Vec<_>>() }));
        }
    }

    /// A policy server that may read everything, with these policies. The chart is only for that server.
    pub fn serve(plane: ControlPlane, policies: Vec<Value>) -> Release {
        let idle = yaml("policies: {placement-validator: {enabled: true, resources: [services]}}");
        let mut release = Release::install(plane, &idle);
        let binding = "create clusterrolebinding reads --clusterrole cluster-admin --serviceaccount kubewarden:wherewhen-policy-server";
        release.plane.kubectl(binding, "").ok();
        release.add_policies(policies);
        release
    }

    pub fn install(&self, plane: ControlPlane) -> Release {
        self.prepare(&plane);
        Self::serve(plane, self.read("policy.yaml"))
    }
}
