//! A policy's `metadata.yml`. `make dist` adds the title, version, licence and usage.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use wherewhen_linked::Known;
use wherewhen_shared::contract::{Contract, Gate, Resource, Sent, Then};

pub fn of(name: &str, contract: &Contract) -> Value {
    let listing = &contract.listing;
    let gate = Known::named(name).and_then(|known| (known.gate)());
    let kinds: BTreeSet<_> = sent(contract).iter().map(|resource| resource.kind).collect();
    let grant = |resource: Resource| json!({ "apiVersion": resource.api_version, "kind": resource.kind });
    let mut metadata = json!({
        "rules": rules(contract, gate.as_ref()),
        "mutating": gate.is_none(),
        "backgroundAudit": contract.is_audited,
        "contextAwareResources": read(contract).into_iter().map(grant).collect::<Vec<_>>(),
        "hostCapabilities": capabilities(contract),
        "executionMode": "kubewarden-wapc",
        "annotations": {
            "io.artifacthub.displayName": listing.title,
            "io.artifacthub.resources": Vec::from_iter(kinds).join(", "),
            "io.artifacthub.keywords": listing.keywords,
            "io.kubewarden.policy.description": listing.about,
            "io.kubewarden.policy.category": "Scheduling",
            "io.kubewarden.policy.severity": listing.severity,
        },
    });
    let annotations = metadata.get_mut("annotations").and_then(Value::as_object_mut);
    if let Some((annotations, requirement)) = annotations.zip(requirement(name)) {
        annotations.insert("wherewhen.policy/requires".to_owned(), requirement.into());
    }
    metadata
}

/// For whoever installs the module alone.
fn requirement(name: &str) -> Option<&'static str> {
    Some(if Known::named(name)?.records?.is_timed() {
        "It needs wherewhen's waker, which the wherewhen chart installs: without that, an object changes only when someone writes to it."
    } else {
        "Its DaemonSets and rollouts follow a schedule only with wherewhen's waker, which the wherewhen chart installs."
    })
}

/// What it is usually sent, sorted.
pub fn sent(contract: &Contract) -> Vec<Resource> {
    let mut sent = BTreeSet::from_iter(contract.implied());
    if let Sent::Chosen { usual } = &contract.sent {
        sent.extend(usual);
    }
    sent.extend(contract.rule_objects.iter().map(|objects| objects.resource));
    sent.into_iter().collect()
}

/// What it usually reads, sorted.
pub fn read(contract: &Contract) -> Vec<Resource> {
    let mut read = BTreeSet::from_iter(contract.listing.often_reads.iter().copied());
    read.extend(contract.rule_objects.iter().map(|objects| objects.resource));
    for placed in contract.needs() {
        if let Then::Gets(resource)
        | Then::GetsIfSent(resource)
        | Then::Lists(resource)
        | Then::GetsTarget { target: resource, .. } = placed.need.then
        {
            read.insert(resource);
        }
    }
    read.into_iter().collect()
}

fn rules(contract: &Contract, gate: Option<&Gate>) -> Vec<Value> {
    let also_sent = gate.map_or(&[][..], |gate| &gate.also_sent);
    let mut grouped: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for resource in sent(contract).into_iter().chain(also_sent.iter().copied()) {
        let operations: &[&str] = match &contract.sent {
            _ if gate.is_some() && !also_sent.contains(&resource) => &["CREATE", "UPDATE", "DELETE"],
            Sent::Fixed { on_create_only, .. } if on_create_only.contains(&resource) => &["CREATE"],
            _ => &["CREATE", "UPDATE"],
        };
        grouped.entry((resource.group(), resource.version(), operations)).or_default().push(resource.plural);
    }
    let rule = |((group, version, operations), plurals)| json!({ "apiGroups": [group], "apiVersions": [version], "resources": plurals, "operations": operations });
    grouped.into_iter().map(rule).collect()
}

fn capabilities(contract: &Contract) -> BTreeSet<String> {
    let calls = contract.needs().into_iter().flat_map(|placed| match placed.need.then {
        Then::Gets(_) | Then::GetsIfSent(_) | Then::GetsTarget { .. } => ["get_resource"].as_slice(),
        Then::Lists(_) | Then::ListsNamed => &["list_resources_all", "list_resources_by_namespace"],
        Then::ReadsRules => &["get_resource", "list_resources_by_namespace"],
        Then::Sent(_)
        | Then::SentAsListed
        | Then::SentNamed
        | Then::SentWhileNamed(_)
        | Then::UsesCalendars
        | Then::SentUpdates
        | Then::Stamps(_)
        | Then::OnlyChecks
        | Then::Companion(_) => &[],
    });
    calls.map(|call| format!("kubernetes/{call}")).collect()
}
