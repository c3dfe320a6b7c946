//! What the waker keeps of the Namespaces.

use std::collections::{BTreeMap, BTreeSet};

use kube::api::ObjectMeta;
use wherewhen_client::Event;
use wherewhen_shared::text::keys;

use super::labels::KeptLabels;
use super::object::hash;

/// Of all namespaces together. Without its labels, a namespace may or may not be sent to a policy.
const MOST_BYTES_OF_LABELS: usize = 4 << 20;

/// Twice what Kubernetes is tested with. A change to any further one waits for the periodic sweep.
const MOST_NAMESPACES: usize = 20_000;

pub struct NamespaceBrief {
    /// A hash of what the policies read of it.
    inputs: u64,
    labels: Option<KeptLabels>,
}

impl NamespaceBrief {
    pub fn of(ObjectMeta { labels, annotations, .. }: &ObjectMeta) -> Self {
        let wishes = keys::OWNERS_WISHES.map(|key| annotations.as_ref()?.get(key));
        Self { inputs: hash((labels, wishes)), labels: KeptLabels::of(labels.as_ref()) }
    }

    fn bytes(&self) -> usize {
        self.labels.as_ref().map_or(0, KeptLabels::bytes)
    }
}

#[derive(Default)]
pub struct Namespaces {
    briefs: BTreeMap<String, NamespaceBrief>,
    bytes: usize,
    /// Since the last list began.
    has_left_out: bool,
    /// Not yet seen in the list that is under way.
    unconfirmed: BTreeSet<String>,
}

impl Namespaces {
    /// Gives the name of a known namespace that has changed in what the policies read.
    pub fn apply(&mut self, event: Event<(String, NamespaceBrief)>) -> Option<String> {
        match event {
            Event::Init => {
                self.unconfirmed = self.briefs.keys().cloned().collect();
                self.has_left_out = false;
            }
            Event::InitApply((name, brief)) | Event::Apply((name, brief)) => {
                return self.set(&name, Some(brief)).then_some(name);
            }
            Event::InitDone => {
                std::mem::take(&mut self.unconfirmed).iter().for_each(|name| _ = self.set(name, None))
            }
            Event::Delete((name, _)) => _ = self.set(&name, None),
        }
        None
    }

    fn set(&mut self, name: &str, brief: Option<NamespaceBrief>) -> bool {
        self.unconfirmed.remove(name);
        let before = self.briefs.remove(name);
        self.bytes -= before.as_ref().map_or(0, NamespaceBrief::bytes);
        let Some(mut brief) = brief else { return false };
        if self.briefs.len() >= MOST_NAMESPACES {
            self.has_left_out = true;
            return false;
        }
        if self.bytes + brief.bytes() > MOST_BYTES_OF_LABELS {
            brief.labels = None;
        }
        self.bytes += brief.bytes();
        let has_changed = before.is_some_and(|before| before.inputs != brief.inputs);
        self.briefs.insert(name.to_owned(), brief);
        has_changed
    }

    pub fn are_all_kept(&self) -> bool {
        !self.has_left_out
    }

    pub fn labels_of(&self, name: &str) -> Option<&KeptLabels> {
        self.briefs.get(name)?.labels.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn namespaces_past_the_limit_are_left_out_and_those_that_are_kept_still_change() {
        let brief = |value: &str| {
            Some(NamespaceBrief::of(&serde_json::from_value(json!({ "labels": { "a": value } })).unwrap()))
        };
        let mut namespaces = Namespaces::default();
        (0..MOST_NAMESPACES).for_each(|number| _ = namespaces.set(&number.to_string(), brief("x")));
        assert!(namespaces.set("7", brief("y")) && namespaces.are_all_kept());
        namespaces.set("further", brief("x"));
        assert!(namespaces.labels_of("further").is_none() && !namespaces.are_all_kept());
    }

    #[test]
    fn a_change_is_noticed_even_when_there_is_no_room_for_the_labels() {
        let labelled = |value: &str| {
            let namespace = json!({ "labels": { "a": value.repeat(2_000) } });
            Some(NamespaceBrief::of(&serde_json::from_str(&namespace.to_string()).unwrap()))
        };
        let mut namespaces = Namespaces::default();
        assert!((0..2_200).all(|number| !namespaces.set(&number.to_string(), labelled("x"))));
        assert!(namespaces.labels_of("0").is_some() && namespaces.labels_of("2199").is_none());
        assert!(namespaces.set("2199", labelled("y")));

        assert!(!namespaces.set("0", None) && !namespaces.set("2199", labelled("y")));
        assert!(namespaces.labels_of("2199").is_some());

        namespaces.apply(Event::Init);
        namespaces.set("7", labelled("x"));
        namespaces.apply(Event::InitDone);
        assert_eq!(namespaces.briefs.keys().collect::<Vec<_>>(), ["7"]);
    }
}
