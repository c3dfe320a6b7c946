//! `includeRef` and `excludeRef`. kube-green joins every name and label in them with AND.

use std::collections::BTreeSet;

use super::spec::{Filter, Spec};
use crate::commands::import::kinds::ScaledKind;
use crate::commands::import::selection::{Labels, Names, Selection};

pub struct Filtered {
    pub selection: Selection,
    /// Where the filters do not do what they seem to.
    pub surprises: Vec<String>,
}

pub fn apply(spec: &Spec, kinds: Vec<ScaledKind>) -> Filtered {
    let Some(labels) = labels(spec) else {
        let surprise = "no object can have all the labels that its filters ask for".to_owned();
        return Filtered { selection: Selection::default(), surprises: vec![surprise] };
    };
    let mut selection = Selection { kinds: Vec::new(), labels };
    let mut surprises = Vec::new();
    for filter in spec.include_ref.iter().chain(&spec.exclude_ref) {
        let misses_its_kind = kinds.iter().any(|kind| kind.name == filter.kind && !is_for(filter, kind));
        let is_partial = filter.name.is_empty() != filter.kind.is_empty();
        if misses_its_kind || is_partial {
            surprises.push("kube-green ignores a filter's name unless it has the right apiVersion and kind, and a kind without a name".to_owned());
        }
    }
    let includes_by_name = spec.include_ref.iter().any(|filter| !filter.name.is_empty());
    for kind in kinds {
        let included = Vec::from_iter(names_of(&spec.include_ref, &kind));
        let excluded = names_of(&spec.exclude_ref, &kind);
        match included.as_slice() {
            [] => {
                if includes_by_name {
                    surprises.push(format!("includeRef names no {0}, so every {0} sleeps", kind.name));
                }
                selection.kinds.push((kind, Names::AllBut(excluded)));
            }
            [name] if !excluded.contains(name) => selection.kinds.push((kind, Names::Only(name.clone()))),
            _ => surprises.push(format!(
                "no {} sleeps, since kube-green asks for one that matches all of the names in the filters",
                kind.name
            )),
        }
    }
    Filtered { selection, surprises }
}

/// `None` if they contradict each other.
fn labels(spec: &Spec) -> Option<Labels> {
    let mut labels = Labels::default();
    for (key, value) in spec.include_ref.iter().flat_map(|filter| &filter.match_labels) {
        if labels.required.entry(key.clone()).or_insert_with(|| value.clone()) != value {
            return None;
        }
    }
    // Each label excludes by itself, even where one entry has several.
    for (key, value) in spec.exclude_ref.iter().flat_map(|filter| &filter.match_labels) {
        labels.forbidden.entry(key.clone()).or_default().insert(value.clone());
    }
    (!labels.rule_out(&labels)).then_some(labels)
}

fn is_for(filter: &Filter, kind: &ScaledKind) -> bool {
    filter.kind == kind.name
        && filter.api_version.split_once('/').is_some_and(|(group, _)| group == kind.group)
}

fn names_of(filters: &[Filter], kind: &ScaledKind) -> BTreeSet<String> {
    let named = filters.iter().filter(|filter| is_for(filter, kind) && !filter.name.is_empty());
    named.map(|filter| filter.name.clone()).collect()
}
