//! The CustomResourceDefinition of a kind of rule object.

use serde_json::{Value, json};
use wherewhen_shared::contract::{RuleObjects, Schema};

use crate::json_schema::Dialect;
use crate::output::present;

const COLUMNS: [(&str, &str, &str); 6] = [
    ("Phase", "string", ".status.phase"),
    ("Schedule", "string", ".status.humanReadableSchedule"),
    ("Next change", "string", ".status.nextExecutionTime"),
    ("Affected", "integer", ".status.affectedResources"),
    ("Age", "date", ".metadata.creationTimestamp"),
    ("Problem", "string", ".status.problem"),
];

pub fn of(RuleObjects { resource, about, spec, status }: &RuleObjects) -> Value {
    let properties = present([
        ("apiVersion", Some(json!({ "type": "string" }))),
        ("kind", Some(json!({ "type": "string" }))),
        ("metadata", Some(json!({ "type": "object" }))),
        ("spec", Some(Dialect::Crd.of(spec))),
        ("status", status.as_ref().map(status_schema)),
    ]);
    let schema =
        json!({ "type": "object", "description": about, "required": ["spec"], "properties": properties });
    let columns =
        COLUMNS.map(|(name, of_type, path)| json!({ "name": name, "type": of_type, "jsonPath": path }));
    let version = present([
        ("name", Some(resource.version().into())),
        ("served", Some(true.into())),
        ("storage", Some(true.into())),
        ("additionalPrinterColumns", status.is_some().then(|| json!(columns))),
        ("schema", Some(json!({ "openAPIV3Schema": schema }))),
    ]);
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": resource.name() },
        "spec": {
            "group": resource.group(),
            "scope": "Namespaced",
            "names": {
                "kind": resource.kind,
                "plural": resource.plural,
                "singular": resource.kind.to_lowercase(),
                "categories": ["wherewhen"],
            },
            "versions": [version],
        },
    })
}

fn status_schema(status: &Schema) -> Value {
    const ABOUT: &str = "Written by the policy at admission, which is why there is no status subresource.";
    let mut schema = Dialect::Crd.of(status);
    let additions = [
        ("", "description", json!(ABOUT)),
        ("/properties/conditions", "x-kubernetes-list-type", json!("map")),
        ("/properties/conditions", "x-kubernetes-list-map-keys", json!(["type"])),
    ];
    for (pointer, key, value) in additions {
        if let Some(members) = schema.pointer_mut(pointer).and_then(Value::as_object_mut) {
            members.insert(key.to_owned(), value);
        }
    }
    schema
}
