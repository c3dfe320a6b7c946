//! The chart's values under `policies`: their schema, and their defaults.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use wherewhen_shared::contract::{Contract, Sent};
use wherewhen_shared::schedule::Calendars;

use crate::json_schema::Dialect;
use crate::output::present;

pub fn schema(policies: &[(&str, Contract)]) -> Result<Value> {
    let mut schema: Value = serde_saphyr::from_str(include_str!("values-schema.yaml"))?;
    let of_policies = json!({
        "type": "object",
        "additionalProperties": false,
        "properties": policies.iter().map(|(name, contract)| (*name, of_policy(name, contract))).collect::<Value>(),
    });
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    let properties = properties.context("values-schema.yaml has no properties")?;
    properties.insert("calendars".to_owned(), Dialect::Helm.of(&Calendars::schema()));
    properties.insert("policies".to_owned(), of_policies);
    Ok(schema)
}

fn of_policy(name: &str, contract: &Contract) -> Value {
    let mut properties = of_install(contract, Dialect::Helm.of(&contract.settings));
    let same_settings =
        json!({ "$ref": format!("#/properties/policies/properties/{name}/properties/settings") });
    let instances = json!({
        "type": "object",
        "propertyNames": { "pattern": "^[a-z0-9]([a-z0-9-]{0,18}[a-z0-9])?$" },
        "additionalProperties": {
            "type": "object",
            "additionalProperties": false,
            "properties": of_install(contract, same_settings),
        },
    });
    if let Some(properties) = properties.as_object_mut() {
        properties.insert("instances".to_owned(), instances);
    }
    json!({
        "type": "object",
        "additionalProperties": false,
        "properties": properties,
    })
}

fn of_install(contract: &Contract, settings: Value) -> Value {
    let (flag, selector) = (json!({ "type": "boolean" }), json!({ "$ref": "#/definitions/selector" }));
    let resources =
        json!({ "type": "array", "items": { "type": "string", "pattern": "^[a-z0-9][a-z0-9.-]*$" } });
    let seconds = json!({ "type": "integer", "minimum": 2, "maximum": 30 });
    present([
        ("enabled", Some(flag.clone())),
        ("mode", Some(json!({ "enum": ["protect", "monitor"] }))),
        ("drain", contract.has_setting("instance").then_some(flag.clone())),
        ("guard", contract.has_setting("onlyKeepRecords").then_some(flag.clone())),
        ("verify", contract.has_setting("mode").then_some(flag)),
        ("resources", (!matches!(contract.sent, Sent::Fixed { .. })).then_some(resources)),
        ("failurePolicy", Some(json!({ "enum": ["Fail", "Ignore"] }))),
        ("timeoutSeconds", Some(seconds.clone())),
        ("timeoutEvalSeconds", Some(seconds)),
        ("namespaceSelector", Some(selector.clone())),
        ("objectSelector", Some(selector)),
        ("matchConditions", Some(json!({ "$ref": "#/definitions/matchConditions" }))),
        ("settings", Some(settings)),
    ])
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
