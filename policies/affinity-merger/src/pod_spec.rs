//! Taking rules out of a pod spec, and putting them in.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Map, Value, json};
use wherewhen_shared::Stop;
use wherewhen_shared::baseline::{Draft, Entry, Meaning, Place};
use wherewhen_shared::json::{Edits, Json};

use crate::alternatives::{self, Narrowing, as_list};
use crate::merge::{Selection, merge};
use crate::rule::Rule;
use crate::term::{self, Terms};
use crate::toleration;

const NODE_SELECTOR: &str = "nodeSelector";
const TOLERATIONS: &[&str] = &["tolerations"];
const PREFERRED: &[&str] = &["affinity", "nodeAffinity", "preferredDuringSchedulingIgnoredDuringExecution"];
const REQUIRED: &[&str] = &["affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"];
const MANAGED: [&str; 3] = [NODE_SELECTOR, "affinity", "tolerations"];

fn terms_place() -> Place {
    Place::new(REQUIRED).keys(&["nodeSelectorTerms"])
}

pub fn fields(spec: Json<'_>) -> Result<Value, Stop> {
    let present = MANAGED.into_iter().filter(|key| !spec.get(key).is_null());
    present
        .map(|key| Ok((key.to_owned(), spec.get(key).to_value()?)))
        .collect::<Result<Map<_, _>, _>>()
        .map(Value::from)
}

pub fn tolerations(fields: &Value) -> &[Value] {
    as_list(Place::new(TOLERATIONS).get(fields))
}

/// For a Pod, which keeps no record.
pub fn drop_overruled_defaults(draft: &mut Draft, rules: &[Rule<'_>]) {
    let granted = || rules.iter().flat_map(|rule| &rule.tolerations);
    if granted().next().is_some() {
        let (mut kept, overruled) =
            (tolerations(draft.fields()).to_vec(), toleration::overruled_defaults(granted()));
        kept.retain(|own| !overruled.contains(own));
        draft.restore(&Place::new(TOLERATIONS), Some(kept.into()));
    }
}

/// Whether every node that the pod allows satisfies the rule already.
pub fn satisfies(spec: Json<'_>, rule: &Rule<'_>) -> bool {
    let narrowing =
        fields(spec).and_then(|fields| narrow(&Draft::without_record(fields), std::slice::from_ref(rule)));
    matches!(narrowing, Ok(None))
}

/// Whether some node could still run the pod under these rules.
pub fn allows(draft: &Draft, rules: &[Rule<'_>]) -> Result<(), Stop> {
    narrow(draft, rules).map(drop)
}

pub fn put_back(mut fields: Value, path: &[&str], edits: &mut Edits<'_>) -> Result<(), Stop> {
    MANAGED
        .into_iter()
        .try_for_each(|key| edits.set(&[path, &[key]].concat(), fields.get_mut(key).map(Value::take)))
}

pub fn take_back(draft: &mut Draft) {
    if draft.records().is_empty() {
        return;
    }
    for id in draft.records().ids() {
        if let Some(key) = id.strip_prefix("nodeSelector.") {
            draft.take_back(&Place::new(&[NODE_SELECTOR, key]), Meaning::Text);
        }
    }
    alternatives::take_back::<Terms>(draft, &terms_place());
    // If only our requirements were left, the owner asks for nothing. No terms would mean no node.
    if draft.get(&terms_place()).is_none() && draft.incoming(&terms_place()).is_some() {
        draft.restore(&Place::new(REQUIRED), None);
    }
    take_back_items(draft, &Place::new(PREFERRED));
    take_back_items(draft, &Place::new(TOLERATIONS));
}

pub fn apply(draft: &mut Draft, rules: &[Rule<'_>]) -> Result<(), Stop> {
    if let Some(narrowing) = narrow(draft, rules)? {
        narrowing.write::<Terms>(draft, &terms_place())?;
    }
    for (key, value) in rules.iter().flat_map(|rule| &rule.node_selector) {
        draft.write(&Place::new(&[NODE_SELECTOR, key]), Some(Value::from(*value)), Meaning::Text)?;
    }
    add_items(draft, PREFERRED, rules.iter().flat_map(|rule| &rule.preferred))?;
    add_items(draft, TOLERATIONS, rules.iter().flat_map(|rule| &rule.tolerations))
}

fn narrow(draft: &Draft, rules: &[Rule<'_>]) -> Result<Option<Narrowing>, Stop> {
    let own = draft.get(&Place::new(&[NODE_SELECTOR])).and_then(Value::as_object).into_iter().flatten();
    // YAML that skipped the API server, as in `kwctl run`, may hold an unquoted number.
    let own: Vec<_> = own
        .map(|(key, value)| (key.as_str(), value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
        .collect();
    let selection = Selection {
        node_selector: own.iter().map(|(key, value)| (*key, value.as_str())).collect(),
        terms: draft.get(&Place::new(REQUIRED)).map(|required| {
            term::items(required, "nodeSelectorTerms").iter().map(term::requirements).collect()
        }),
    };
    let Some(terms) = merge(selection, rules)? else { return Ok(None) };
    let mut narrowing = Narrowing::default();
    for merged in terms {
        narrowing.push(merged.of, merged.added.iter().map(|demand| json!(term::encode(&demand.requirement))));
    }
    Ok(Some(narrowing))
}

/// Equal for items that mean the same: empty strings are defaults, and so is the operator `Equal`.
fn identity(item: &Value) -> String {
    let mut item = item.clone();
    if let Some(members) = item.as_object_mut() {
        members.retain(|key, value| {
            !(value.is_null() || *value == "" || key == "operator" && *value == "Equal")
        });
    }
    item.to_string()
}

fn take_back_items(draft: &mut Draft, place: &Place) {
    let Some(entry) = draft.entries(place).find(|entry| entry.wrote.as_ref().is_some_and(Value::is_array))
    else {
        return;
    };
    let ours: BTreeSet<_> = as_list(entry.wrote.as_ref()).iter().map(identity).collect();
    let current = as_list(draft.get(place));
    let rest: Vec<_> = current.iter().filter(|item| !ours.contains(&identity(item))).cloned().collect();
    if rest.len() < current.len() {
        let list_was_there = !rest.is_empty() || entry.was.is_some();
        draft.restore(place, list_was_there.then(|| rest.into()));
    }
}

fn add_items(
    draft: &mut Draft,
    path: &[&str],
    items: impl Iterator<Item = impl Serialize>,
) -> Result<(), Stop> {
    let mut items = items.map(|item| json!(item)).peekable();
    if items.peek().is_none() {
        return Ok(());
    }
    let place = Place::new(path);
    let owners = draft.get(&place);
    let mut present: BTreeSet<_> = as_list(owners).iter().map(identity).collect();
    let mut added = Vec::new();
    for item in items {
        if present.insert(identity(&item)) {
            added.push(item);
        }
    }
    if added.is_empty() {
        return Ok(());
    }
    // The same items in another order would roll a DaemonSet for nothing.
    let incoming = as_list(draft.incoming(&place));
    let list = if incoming.iter().map(identity).collect::<BTreeSet<_>>() == present {
        incoming.to_vec()
    } else {
        [as_list(owners), &added].concat()
    };
    let entry = Entry {
        was: owners.filter(|list| as_list(Some(list)).is_empty()).cloned(),
        wrote: Some(added.into()),
        after: None,
    };
    draft.write_recording(&place, Some(list.into()), entry)
}
