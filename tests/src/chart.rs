//! Rendering the chart.

use serde_json::Value;

use crate::process::{Finished, command, run};

pub const NAMESPACE: &str = "wherewhen";

pub fn template(values: &Value) -> Finished {
    let mut helm = command("helm");
    helm.args([
        "template",
        "wherewhen",
        "charts/wherewhen",
        "--namespace",
        NAMESPACE,
        "--set",
        "registry=registry.invalid/test",
        "--values",
        "-",
    ]);
    run(&mut helm, values.to_string())
}

/// Without the hooks.
pub fn render(values: &Value) -> Vec<Value> {
    let mut objects = crate::objects_in(&template(values).ok());
    objects.retain(|object| object["metadata"]["annotations"]["helm.sh/hook"].is_null());
    objects
}

pub fn of_kind<'v>(objects: &'v [Value], kind: &'v str) -> impl Iterator<Item = &'v Value> {
    objects.iter().filter(move |object| object["kind"] == kind)
}

/// The policy that a ClusterAdmissionPolicy runs.
pub fn module_of(policy: &Value) -> &'static str {
    crate::policy::linked(policy["spec"]["module"].as_str().unwrap()).name
}

pub fn strings(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().map(|item| item.as_str().unwrap()).collect()
}
