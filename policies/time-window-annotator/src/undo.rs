//! A ReplicaSet gathers its Deployment's annotations and never drops one, but keeps only the latest
//! record. `kubectl rollout undo` copies them all back.

use std::collections::BTreeSet;

use wherewhen_shared::Context;
use wherewhen_shared::baseline::Records;
use wherewhen_shared::kubernetes::request::annotation;
use wherewhen_shared::kubernetes::selector::Labels;
use wherewhen_shared::rules::Evaluation;
use wherewhen_shared::text::keys;

use crate::effect::Annotate;

/// The keys to which this request brings a rule's value back without its record.
pub fn returned_keys<'a>(
    evaluation: &Evaluation<'a, Annotate<'a>>,
    records: &Records,
    context: &Context<'a>,
) -> BTreeSet<&'a str> {
    let request = &context.request;
    let brings_record = || annotation(request.object, &context.own_key(keys::ANNOTATIONS.baseline)).is_some();
    let Some(old) = request.old else { return BTreeSet::new() };
    if !(request.kind == "Deployment" && brings_record() && request.may_be_rollback()) {
        return BTreeSet::new();
    }
    let [sent, stored] = [request.object, old].map(Labels::annotations_of);
    let has_returned = |(key, value): &&(&str, &str)| {
        sent.get(key) == Some(value) && stored.get(key) != Some(value) && !records.names(key)
    };
    evaluation
        .effects()
        .flat_map(|effect| &effect.annotations)
        .filter(has_returned)
        .map(|(key, _)| *key)
        .collect()
}
