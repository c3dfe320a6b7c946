//! The ConfigMap that Velero's node agent reads at start.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use wherewhen_shared::json::{Document, Edits, Json};
use wherewhen_shared::text::message::{names, quote};
use wherewhen_shared::{Context, Decision, Stop};

use super::configuration::{AgentEntry, Concurrency, Configuration};
use crate::reason::Reason;
use crate::term::encode_selector;

const DEFAULT_KEY: &str = "node-agent-config";

pub fn fill<'a>(configuration: &Configuration<'_>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
    let data: Vec<_> = context.request.object.get("data").members().collect();
    let (key, text) = match data.as_slice() {
        [] => (DEFAULT_KEY, ""),
        [(key, text)] => (*key, text.str_or_empty().trim_start_matches('\u{feff}').trim()),
        several => {
            let keys = names(several.iter().map(|(key, _)| key));
            return Err(Stop::reject(format!(
                "Velero reads a ConfigMap with exactly one data key, but this one has several: {keys}; keep one"
            )));
        }
    };
    let unreadable = |why: &dyn std::fmt::Display| {
        Stop::reject(format!(
            "data key {} must hold a JSON object, but is {why}; correct or empty it",
            quote(key)
        ))
    };
    let document =
        Document::parse(if text.is_empty() { "{}" } else { text }).map_err(|error| unreadable(&error))?;
    if !document.root().is_object() {
        return Err(unreadable(&"another kind of value"));
    }

    let mut members = Edits::new(document.root());
    if !configuration.agent_entries.is_empty() {
        let entries = merged_entries(&configuration.agent_entries, document.root().get("loadAffinity"))?;
        members.set(&["loadAffinity"], Some(entries))?;
    }
    for (key, value) in configuration.concurrency.iter().flat_map(concurrency_members) {
        members.set(&["loadConcurrency", key], Some(value))?;
    }
    configuration.warnings().for_each(|warning| context.warn(warning));

    let mut decision = Decision::unchanged(context);
    if !members.is_empty() {
        decision.because(&Reason::FilledConfigMap { key, members: members.paths() }, context);
        let mut filled = String::new();
        members.render(&mut filled)?;
        decision.edits.set(&["data", key], Some(filled.into()))?;
    }
    Ok(decision)
}

/// The setting's entries, then the owner's for the storage classes that the setting does not name.
fn merged_entries(entries: &[AgentEntry<'_>], owners: Json<'_>) -> Result<Value, Stop> {
    let encode = |entry: &AgentEntry<'_>| {
        let class = entry.storage_class.map(|class| ("storageClass", json!(class)));
        [("nodeSelector", json!(encode_selector(&entry.selector)))]
            .into_iter()
            .chain(class)
            .collect::<Value>()
    };
    let given: BTreeSet<_> = entries.iter().map(|entry| entry.storage_class.unwrap_or_default()).collect();
    let kept = owners.items().filter(|entry| !given.contains(entry.get("storageClass").str_or_empty()));
    entries.iter().map(encode).map(Ok).chain(kept.map(Json::to_value)).collect()
}

fn concurrency_members(concurrency: &Concurrency<'_>) -> impl Iterator<Item = (&'static str, Value)> {
    let per_node: Vec<_> = concurrency
        .per_node
        .iter()
        .map(|(selector, number)| json!({ "nodeSelector": encode_selector(selector), "number": number }))
        .collect();
    let members = [
        ("globalConfig", concurrency.global.map(Value::from)),
        ("perNodeConfig", (!per_node.is_empty()).then(|| per_node.into())),
        ("prepareQueueLength", concurrency.prepare_queue_length.map(Value::from)),
    ];
    members.into_iter().filter_map(|(key, value)| Some((key, value?)))
}
