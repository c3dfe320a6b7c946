//! Velero's repository maintenance pods: where they run, and with what resources.

use std::collections::BTreeMap;

use wherewhen_shared::contract::{Fields, Schema};
use wherewhen_shared::fields;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Input;

use crate::resources::Resources;
use crate::rule::{Rule, Satisfiable, load_affinity_schema, read_load_affinity};
use crate::toleration;

pub const FIELDS: Fields = fields! {
    "loadAffinity": load_affinity_schema(),
    "tolerations": toleration::list_schema(),
    "podResources": Schema::object(&[Resources::FIELDS]),
};

/// By the key that names the repositories.
pub struct Maintenance<'a>(BTreeMap<&'a str, Rule<'a>>);

impl<'a> Maintenance<'a> {
    pub fn read(input: Input<'a, '_>) -> Self {
        let rule = |(key, input): (&'a str, Input<'a, '_>)| {
            let input = input.object(&[FIELDS.keys])?;
            let (load_affinity, resources) =
                (read_load_affinity(input.get("loadAffinity")), Resources::read(input.get("podResources")));
            let tolerations = input.get("tolerations").list(toleration::read);
            Some((key, Rule { load_affinity, tolerations, resources, ..Rule::default() }))
        };
        Self(input.members().filter_map(rule).collect())
    }

    pub fn check_satisfiable(&self, input: Input<'a, '_>, entries: Satisfiable) {
        for (key, input) in input.json.is_object().then(|| input.members()).into_iter().flatten() {
            if let Some(rule) = self.0.get(key) {
                rule.check_satisfiable(input, entries);
            }
        }
    }

    /// Each field comes from the most specific key that sets it.
    pub fn rule_for(&self, spec: Json<'_>) -> Rule<'a> {
        let parts =
            ["--repo-name=", "--backup-storage-location=", "--repo-type="].map(|flag| argument(spec, flag));
        let whole = parts.iter().copied().collect::<Option<Vec<_>>>().map(|parts| parts.join("-"));
        let keys = [whole.as_deref()].into_iter().chain(parts).flatten().chain(["global"]);
        let rules: Vec<_> = keys.filter_map(|key| self.0.get(key)).collect();
        Rule {
            name: "velero.repositoryMaintenance",
            load_affinity: rules
                .iter()
                .map(|rule| &rule.load_affinity)
                .find(|entries| !entries.is_empty())
                .cloned()
                .unwrap_or_default(),
            tolerations: rules
                .iter()
                .map(|rule| &rule.tolerations)
                .find(|list| !list.is_empty())
                .cloned()
                .unwrap_or_default(),
            resources: rules.iter().find_map(|rule| rule.resources.clone()),
            ..Rule::default()
        }
    }
}

fn argument<'a>(spec: Json<'a>, flag: &str) -> Option<&'a str> {
    let mut words = spec
        .get("containers")
        .items()
        .flat_map(|container| container.get("command").items().chain(container.get("args").items()));
    words.find_map(|word| word.as_str()?.strip_prefix(flag))
}
