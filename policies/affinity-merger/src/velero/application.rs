//! OADP's DataProtectionApplication: checked, and its node agent's labels merged into `loadAffinity`.

use serde_json::{Map, Value, json};
use wherewhen_shared::baseline::{Place, Records};
use wherewhen_shared::json::{Document, Edits, Json};
use wherewhen_shared::reading::Reading;
use wherewhen_shared::text::keys;
use wherewhen_shared::{Context, Decision, Stop};

use super::configuration::Configuration;
use crate::alternatives::{self, Form, Narrowing, as_list};
use crate::reason::Reason;
use crate::rule::Satisfiable;
use wherewhen_shared::kubernetes::request::annotations_by_instance;

const FIELD: &str = "loadAffinity";
const PATH: &[&str] = &["spec", "configuration", "nodeAgent", FIELD];
const MATCH_LABELS: &[&str] = &["nodeSelector", "matchLabels"];

pub fn decide_application<'a>(context: &Context<'a>) -> Result<Decision<'a>, Stop> {
    let place = Place::new(&[FIELD]);
    let fields = json!({ FIELD: context.request.object.at(PATH).to_value()? });
    let mut draft = Records::of_instance(keys::AFFINITY_BASELINE, recording_instance(context), context)
        .into_draft(fields);
    alternatives::take_back::<Entries>(&mut draft, &place);

    let owners = with_entries(draft.get(&place), context)?;
    let input = owners.at(&["spec", "configuration"]);
    let configuration = Reading::tolerant(owners)
        .of(input, |input| {
            let configuration = Configuration::read(input);
            // A data mover is given one entry, so each must be possible.
            configuration.check_satisfiable(input, Satisfiable::Each);
            Some(configuration)
        })
        .map_err(|faults| Stop::reject(format!("this DataProtectionApplication is not valid: {faults}")))?;
    configuration.warnings().for_each(|warning| context.warn(warning));
    let agent = &configuration.node_agent;
    if !input.at(&["nodeAgent", "podConfig"]).is_null()
        && (agent.load_affinity.len() > 1
            || agent.load_affinity.iter().any(|entry| !entry.expressions.is_empty()))
    {
        context.warn("OADP refuses at reconcile any nodeAgent.podConfig beside several loadAffinity entries or beside matchExpressions".to_owned());
    }

    let mut decision = Decision::unchanged(context);
    if agent.node_selector.is_empty() {
        decision.because(&Reason::RestoredAgentEntries, context);
    } else {
        add_labels(as_list(draft.get(&place)), &agent.node_selector).write::<Entries>(&mut draft, &place)?;
        decision.because(&Reason::AddedAgentLabels { labels: &agent.node_selector }, context);
    }
    let fields = draft.finish(&mut decision.edits)?;
    decision.edits.set(PATH, place.get(&fields).cloned())?;
    Ok(decision)
}

/// Every install makes the same change here, so all use the record of the first that made it.
fn recording_instance<'a>(context: &Context<'a>) -> &'a str {
    let objects = [context.request.object].into_iter().chain(context.request.old);
    let mut recorded = objects.flat_map(|object| annotations_by_instance(object, keys::AFFINITY_BASELINE));
    recorded.next().map_or(context.install.instance, |(instance, _)| instance)
}

/// The request's object with other entries, so that faults are found in the owner's own text.
fn with_entries<'a>(entries: Option<&Value>, context: &Context<'a>) -> Result<Json<'a>, Stop> {
    let mut edits = Edits::new(context.request.object);
    edits.set(PATH, entries.cloned())?;
    if edits.is_empty() {
        return Ok(context.request.object);
    }
    let mut text = String::new();
    edits.render(&mut text)?;
    Document::parse(text)
        .map(|document| context.keep(document))
        .map_err(|error| Stop::reject(format!("the restored object is {error}")))
}

fn add_labels(entries: &[Value], labels: &[(&str, &str)]) -> Narrowing {
    let mut narrowing = Narrowing::default();
    let missing_from = |entry: Option<&Value>| {
        let own = entry.and_then(|entry| Place::new(MATCH_LABELS).get(entry));
        labels
            .iter()
            .filter(|(key, _)| own.and_then(|own| own.get(key)).is_none())
            .map(|(key, value)| json!({ *key: value }))
            .collect::<Vec<_>>()
    };
    if entries.is_empty() {
        narrowing.push(None, missing_from(None));
    }
    for (position, entry) in entries.iter().enumerate() {
        narrowing.push(Some(position), missing_from(Some(entry)));
    }
    narrowing
}

/// An entry's parts are its labels, each as a map of one pair, and its expressions.
struct Entries;

impl Entries {
    fn labels(entry: &mut Value) -> Option<&mut Map<String, Value>> {
        let map = MATCH_LABELS.iter().try_fold(entry, |value, key| {
            let child = value.as_object_mut()?.entry(*key).or_insert(Value::Null);
            if child.is_null() {
                *child = json!({});
            }
            Some(child)
        });
        map?.as_object_mut()
    }
}

impl Form for Entries {
    fn parts(entry: &Value) -> Vec<Value> {
        let labels = Place::new(MATCH_LABELS).get(entry).and_then(Value::as_object).into_iter().flatten();
        let expressions = as_list(entry.pointer("/nodeSelector/matchExpressions")).iter().cloned();
        labels.map(|(key, value)| json!({ key: value })).chain(expressions).collect()
    }

    fn add(entry: &mut Value, part: &Value) {
        if let (Some(labels), Some(pair)) = (Self::labels(entry), part.as_object()) {
            labels.extend(pair.clone());
        }
    }

    fn strip(entry: &mut Value, is_ours: impl Fn(&Value) -> bool) {
        let Some(labels) = Self::labels(entry) else { return };
        labels.retain(|key, value| !is_ours(&json!({ key: value })));
        if labels.is_empty()
            && let Some(selector) = entry.get_mut("nodeSelector").and_then(Value::as_object_mut)
        {
            selector.remove("matchLabels");
        }
    }
}
