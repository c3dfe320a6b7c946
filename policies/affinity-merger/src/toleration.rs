//! A rule's tolerations.

use k8s_openapi::api::core::v1::Toleration;
use serde_json::{Value, json};
use wherewhen_shared::contract::{Fields, Schema};
use wherewhen_shared::fields;
use wherewhen_shared::reading::Input;
use wherewhen_shared::text::names;

const FIELDS: Fields = fields! {
    "key": Schema::text(),
    "operator": Schema::text(),
    "value": Schema::text(),
    "effect": Schema::text(),
    "tolerationSeconds": Schema::integer(i64::MIN..=i64::MAX),
};

pub fn list_schema() -> Schema {
    Schema::object(&[FIELDS]).list()
}

pub fn read(input: Input<'_, '_>) -> Option<Toleration> {
    let input = input.object(&[FIELDS.keys])?;
    // The API server drops empty strings, so here they mean "not given".
    let field = |key| input.get(key).non_empty();
    let one_of = |key, names: &[&'static str]| {
        field(key)?.choice(&names.iter().map(|name| (*name, *name)).collect::<Vec<_>>())
    };
    let operator = one_of("operator", &["Equal", "Exists"]);
    let effect = one_of("effect", &["NoSchedule", "PreferNoSchedule", "NoExecute"]);
    match (operator == Some("Exists"), field("key"), field("value")) {
        (true, _, Some(value)) => value.fault("must be left out with the operator Exists"),
        (false, None, _) => input.get("key").fault("is required, unless the operator is Exists"),
        _ => {}
    }
    let seconds = input.get("tolerationSeconds");
    if seconds.is_given() && effect != Some("NoExecute") {
        seconds.fault("needs the effect NoExecute");
    }
    Some(Toleration {
        key: field("key").and_then(|key| key.name(names::label_key)).map(str::to_owned),
        operator: operator.map(str::to_owned),
        value: field("value").and_then(|value| value.name(names::label_value)).map(str::to_owned),
        effect: effect.map(str::to_owned),
        toleration_seconds: seconds.integer(i64::MIN..=i64::MAX),
    })
}

/// What the API server gives a pod that says nothing of a node's failure, where one of `granted` says
/// otherwise. The first toleration that matches a taint counts, so the default would win.
pub fn overruled_defaults<'t>(granted: impl Iterator<Item = &'t Toleration> + Clone) -> Vec<Value> {
    let overruled = |key: &str| {
        let default =
            json!({ "key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300 });
        let is_overruled = granted.clone().any(|granted| {
            granted.key.as_deref().is_none_or(|own| own == key)
                && granted.effect.as_deref().is_none_or(|effect| effect == "NoExecute")
                && granted.value.is_none()
                && json!(granted) != default
        });
        is_overruled.then_some(default)
    };
    ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"]
        .into_iter()
        .filter_map(overruled)
        .collect()
}
