//! Node selector terms as a pod holds them.

use k8s_openapi::api::core::v1::NodeSelectorRequirement;
use serde_json::{Value, json};
use wherewhen_shared::kubernetes::selector::{Operator, Requirement};

use crate::alternatives::{Form, as_list};
use crate::node_set::NODE_NAME;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use wherewhen_shared::kubernetes::selector::Selector;

const EXPRESSIONS: &str = "matchExpressions";
const FIELDS: &str = "matchFields";

pub fn items<'v>(value: &'v Value, key: &str) -> &'v [Value] {
    as_list(value.get(key))
}

/// The term's requirements, or `None` for an empty term, which matches no node. One that we cannot
/// read is left out: it stays in the pod, for the API server to judge.
pub fn requirements(term: &Value) -> Option<Vec<Requirement<'_>>> {
    let (expressions, fields) = (items(term, EXPRESSIONS), items(term, FIELDS));
    let on_name = fields.iter().filter_map(decode).filter(|field| field.key == "metadata.name");
    let all = expressions
        .iter()
        .filter_map(decode)
        .chain(on_name.map(|field| Requirement { key: NODE_NAME, ..field }));
    (expressions.len() + fields.len() > 0).then(|| all.collect())
}

fn decode(requirement: &Value) -> Option<Requirement<'_>> {
    Some(Requirement {
        key: requirement.get("key")?.as_str()?,
        operator: Operator::named(requirement.get("operator")?.as_str()?)?,
        values: items(requirement, "values").iter().map(Value::as_str).collect::<Option<_>>()?,
    })
}

pub fn encode(requirement: &Requirement<'_>) -> NodeSelectorRequirement {
    let values: Vec<_> = requirement.values.iter().map(|value| (*value).to_owned()).collect();
    NodeSelectorRequirement {
        key: requirement.key.to_owned(),
        operator: requirement.operator.name().to_owned(),
        // The API server drops an empty list, and we must recognise what comes back.
        values: (!values.is_empty()).then_some(values),
    }
}

/// A term's parts are its requirements.
pub struct Terms;

impl Form for Terms {
    fn parts(term: &Value) -> Vec<Value> {
        [items(term, EXPRESSIONS), items(term, FIELDS)].concat()
    }

    fn add(term: &mut Value, part: &Value) {
        if let Some(list) = term.get_mut(EXPRESSIONS).and_then(Value::as_array_mut) {
            list.push(part.clone());
        } else if let Some(term) = term.as_object_mut() {
            term.insert(EXPRESSIONS.to_owned(), json!([part]));
        }
    }

    fn strip(term: &mut Value, is_ours: impl Fn(&Value) -> bool) {
        if let Some(list) = term.get_mut(EXPRESSIONS).and_then(Value::as_array_mut) {
            list.retain(|part| !is_ours(part));
        }
        if items(term, EXPRESSIONS).is_empty()
            && let Some(term) = term.as_object_mut()
        {
            term.remove(EXPRESSIONS);
        }
    }
}

pub fn encode_selector(selector: &Selector<'_>) -> LabelSelector {
    let labels = selector.labels.iter().map(|(key, value)| ((*key).to_owned(), (*value).to_owned()));
    let expressions = selector.expressions.iter().map(encode);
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
