//! The chart's values under `policies`: their schema, and their defaults.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use wherewhen_shared::contract::{Contract, Sent};

use crate::json_schema::Dialect;
use crate::output::present;

pub fn schema(policies: &[(&str, Contract)]) -> Result<Value> {
    let mut schema: Value = serde_saphyr::from_str(include_str!("values-schema.yaml"))?;
    let of_policies = json!({
        "type": "object",
        "additionalProperties": false,
        "required": policies.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        "properties": policies.iter().map(|(name, contract)| (*name, of_policy(contract))).collect::<Value>(),
    });
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    properties.context("values-schema.yaml has no properties")?.insert("policies".to_owned(), of_policies);
    Ok(schema)
}

fn of_policy(contract: &Contract) -> Value {
    let (flag, selector) = (json!({ "type": "boolean" }), json!({ "$ref": "#/definitions/selector" }));
    let resources =
        json!({ "type": "array", "items": { "type": "string", "pattern": "^[a-z0-9][a-z0-9.-]*$" } });
    let properties = present([
        ("enabled", Some(flag.clone())),
        ("verify", contract.has_setting("mode").then_some(flag)),
        ("resources", (!matches!(contract.sent, Sent::Fixed { .. })).then_some(resources)),
        ("failurePolicy", Some(json!({ "enum": ["Fail", "Ignore"] }))),
        ("timeoutSeconds", Some(json!({ "type": "integer", "minimum": 2, "maximum": 30 }))),
        ("namespaceSelector", Some(selector.clone())),
        ("objectSelector", Some(selector)),
        ("settings", Some(Dialect::Helm.of(&contract.settings))),
    ]);
    json!({
        "type": "object",
        "additionalProperties": false,
        "required": ["enabled", "failurePolicy"],
        "properties": properties,
    })
}

pub fn defaults(policies: &[(&str, Contract)]) -> String {
    let mut text = String::from("policies:\n");
    for (name, contract) in policies {
        text += &format!("  {name}:\n    enabled: false\n");
        if contract.has_setting("mode") {
            text += "    verify: false\n";
        }
        match contract.sent {
            Sent::Chosen { .. } => text += "    # Required.\n    resources: []\n",
            Sent::Implied { .. } => text += "    resources: []\n",
            Sent::Fixed { .. } => {}
        }
        let failure_policy = if contract.fails_open { "Ignore" } else { "Fail" };
        text += &format!("    failurePolicy: {failure_policy}\n    settings: {{}}\n");
    }
    text
}
