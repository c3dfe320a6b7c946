//! What the chart's templates know of the policies. `templates/_plan.tpl` reads it.

use serde_json::{Value, json};
use wherewhen_linked::Known;
use wherewhen_shared::contract::{Contract, Guarded, PlacedNeed, Reach, Resource, Sent, Then, When};
use wherewhen_shared::text::keys;

use crate::metadata;
use crate::output::present;

/// Resources that no contract implies, and that values may name by their plural alone.
const FAMILIAR: &[Resource] = &[
    Resource::NAMESPACE,
    Resource::CONFIG_MAP,
    Resource::new("v1", "LimitRange", "limitranges"),
    Resource::new("v1", "Node", "nodes"),
    Resource::new("v1", "PersistentVolumeClaim", "persistentvolumeclaims"),
    Resource::new("v1", "Service", "services"),
    Resource::new("v1", "ServiceAccount", "serviceaccounts"),
    Resource::new("networking.k8s.io/v1", "Ingress", "ingresses"),
    Resource::new("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"),
    Resource::new("keda.sh/v1alpha1", "ScaledJob", "scaledjobs"),
];

/// Argo CD keeps its clusters in these, so an inventory may name the kind.
const SECRET: Resource = Resource::new("v1", "Secret", "secrets");

pub fn of(policies: &[(&str, Contract)]) -> Value {
    let contracts = || policies.iter().map(|(_, contract)| contract);
    let sent: Vec<_> = contracts().flat_map(Contract::implied).chain(FAMILIAR.iter().copied()).collect();
    let named =
        contracts().flat_map(|contract| [metadata::sent(contract), metadata::read(contract)].concat());
    let pinned = sent.iter().filter(|resource| resource.is_pinned);
    let built_in = sent.iter().filter(|resource| is_built_in(resource));
    json!({
        "builtInVersions": built_in.map(|resource| (resource.name(), resource.version())).collect::<Value>(),
        "policies": policies.iter().map(|(name, contract)| policy(name, contract)).collect::<Vec<_>>(),
        "groups": sent.iter().map(|resource| (resource.plural, resource.group())).collect::<Value>(),
        "versions": pinned.map(|resource| (resource.name(), resource.version())).collect::<Value>(),
        "plurals": named.chain(sent.clone()).chain([SECRET]).map(|resource| (resource.kind, resource.plural)).collect::<Value>(),
    })
}

fn is_built_in(resource: &Resource) -> bool {
    !resource.group().contains('.') || resource.group() == "networking.k8s.io"
}

fn names(resources: &[Resource]) -> Value {
    resources.iter().map(|resource| resource.name()).collect()
}

fn reach_of(reach: &Reach) -> Value {
    json!({ "rules": reach.rules, "everywhereWith": reach.everywhere_with, "alwaysChecked": names(&reach.always_checked) })
}

fn policy(name: &str, contract: &Contract) -> Value {
    let drained = contract.settings.fields().iter().filter(|field| field.schema.is_drained);
    let sent = match &contract.sent {
        Sent::Chosen { .. } => json!({}),
        Sent::Implied { otherwise, reach } => {
            json!({ "otherwise": names(otherwise), "reach": reach.as_ref().map(reach_of) })
        }
        Sent::Fixed { resources, on_create_only, with_records, reach } => json!({
            "always": names(resources),
            "onCreateOnly": names(on_create_only),
            "withRecords": names(with_records),
            "reach": reach_of(reach),
        }),
    };
    json!({
        "module": name,
        "order": contract.order,
        "failurePolicy": if contract.fails_open { "Ignore" } else { "Fail" },
        "audit": contract.is_audited,
        "keepsRecords": Known::named(name).is_some_and(|known| known.records.is_some()),
        "drained": drained.map(|field| field.key).collect::<Vec<_>>(),
        "needsOneOf": contract.needs_one_of,
        "sent": sent,
        "needs": contract.needs().iter().map(need).collect::<Vec<_>>(),
        "guard": guard(name),
        "gate": gate(name),
        "teamHours": Known::named(name).and_then(|known| (known.team_hours)()),
    })
}

fn gate(name: &str) -> Option<Value> {
    let gate = (Known::named(name)?.gate)()?;
    let condition =
        |(name, expression)| json!({ "name": format!("{}{name}", keys::PREFIX), "expression": expression });
    Some(json!({
        "alsoSent": names(&gate.also_sent),
        "exemptAccounts": gate.exempt_accounts,
        "conditions": gate.conditions.into_iter().map(condition).collect::<Vec<_>>(),
    }))
}

fn guard(name: &str) -> Option<Value> {
    let value = |guarded: &Guarded| match guarded {
        Guarded::Field { resource, entry, path } => {
            json!({ "resource": resource.name(), "entry": entry, "path": path })
        }
        Guarded::Named { list, keys } => json!({ "list": list, "keys": keys }),
        Guarded::Annotations => json!({ "annotations": true }),
    };
    let known = Known::named(name)?;
    let values: Vec<_> = (known.guarded)().iter().map(value).collect();
    let record = known.records?.keys.baseline;
    (!values.is_empty()).then(|| json!({ "record": record, "values": values }))
}

fn need(PlacedNeed { holder, key, need }: &PlacedNeed<'_>) -> Value {
    let (when, text) = match need.when {
        When::Set => ("set", None),
        When::Unset => ("unset", None),
        When::Is(text) => ("is", Some(text)),
        When::InGroup(group) => ("inGroup", Some(group)),
        When::OutsideGroup(group) => ("outsideGroup", Some(group)),
    };
    let kind = |resource: &Resource| json!({ "apiVersion": resource.api_version, "kind": resource.kind });
    let named = ["apiVersion", "kind", "namespace", "name"];
    // `beside` names the members of the read that come from the map that holds the field.
    let then = match &need.then {
        Then::Sent(resources) => json!({ "sent": names(resources) }),
        Then::SentAsListed => json!({ "sentAsListed": true }),
        Then::SentNamed => json!({ "sentNamed": true }),
        Then::SentWhileNamed(resource) => json!({ "sent": [resource.name()] }),
        Then::UsesCalendars => json!({ "usesCalendars": true }),
        Then::SentUpdates => json!({ "sentUpdates": true }),
        Then::Stamps(resources) => json!({ "stamps": names(resources) }),
        Then::Gets(resource) => json!({ "read": kind(resource) }),
        Then::GetsIfSent(resource) => json!({ "read": kind(resource), "ifSent": [resource.name()] }),
        Then::GetsTarget { holders, target } => {
            json!({ "read": kind(target), "ifSent": names(holders), "isWatched": true })
        }
        Then::Lists(resource) => json!({ "read": kind(resource), "lists": true, "beside": ["namespace"] }),
        Then::ListsNamed => json!({ "lists": true, "beside": named }),
        Then::ReadsRules => json!({ "lists": true, "beside": named, "holdsRules": true }),
        Then::OnlyChecks => json!({ "onlyChecks": true }),
        Then::Companion(companion) => json!({ "companion": {
            "suffix": companion.suffix,
            "resources": [companion.resource.name()],
            "objectSelector": { "matchLabels": { companion.label.0: companion.label.1 } },
            "omits": companion.omits,
        } }),
    };
    present([
        ("in", Some(holder.join(".").into())),
        ("key", Some((*key).into())),
        ("when", Some(when.into())),
        ("text", text.map(Value::from)),
        ("then", Some(then)),
    ])
}
