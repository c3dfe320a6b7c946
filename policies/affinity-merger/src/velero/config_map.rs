//! The ConfigMap that Velero's node agent reads at start.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use serde_json::{Map, Value, json};
use wherewhen_shared::json::{Document, Edits};
use wherewhen_shared::kubernetes::selector::Selector;
use wherewhen_shared::text::message::{names, quote};
use wherewhen_shared::{Context, Decision, Stop};

use super::configuration::{Concurrency, Configuration};
use crate::reason::Reason;
use crate::term;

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
    let entries = &configuration.node_agent.load_affinity;
    if !entries.is_empty() {
        members.set(
            &["loadAffinity"],
            Some(entries.iter().map(|entry| json!({ "nodeSelector": encode(entry) })).collect()),
        )?;
    }
    if let Some(concurrency) = &configuration.concurrency {
        members.set(&["loadConcurrency"], Some(encode_concurrency(concurrency)))?;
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

fn encode_concurrency(concurrency: &Concurrency<'_>) -> Value {
    let per_node: Vec<_> = concurrency
        .per_node
        .iter()
        .map(|(selector, number)| json!({ "nodeSelector": encode(selector), "number": number }))
        .collect();
    let members = [
        ("globalConfig", concurrency.global.map(Value::from)),
        ("perNodeConfig", (!per_node.is_empty()).then(|| per_node.into())),
    ];
    members
        .into_iter()
        .filter_map(|(key, value)| Some((key.to_owned(), value?)))
        .collect::<Map<_, _>>()
        .into()
}

fn encode(selector: &Selector<'_>) -> LabelSelector {
    let labels = selector.labels.iter().map(|(key, value)| ((*key).to_owned(), (*value).to_owned()));
    let expressions = selector.expressions.iter().map(term::encode);
    let expressions = expressions.map(|node| LabelSelectorRequirement {
        key: node.key,
        operator: node.operator,
        values: node.values,
    });
    LabelSelector {
        match_labels: (!selector.labels.is_empty()).then(|| labels.collect()),
        match_expressions: (!selector.expressions.is_empty()).then(|| expressions.collect()),
    }
}
