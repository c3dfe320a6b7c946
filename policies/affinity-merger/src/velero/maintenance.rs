//! Velero's repository maintenance pods: where they run, and with what resources.

use std::collections::BTreeMap;

use serde_json::Value;
use wherewhen_shared::Stop;
use wherewhen_shared::input::Input;
use wherewhen_shared::json::{Edits, Json};
use wherewhen_shared::quantity::Quantity;

use crate::rule::{Rule, read_load_affinity};

/// By the key that names the repositories.
pub struct Maintenance<'a>(BTreeMap<&'a str, Rule<'a>>);

impl<'a> Maintenance<'a> {
    pub fn read(input: Input<'a, '_>) -> Self {
        let rule = |(key, input): (&'a str, Input<'a, '_>)| {
            let input = input.object(&[&["loadAffinity", "podResources"]])?;
            let (load_affinity, resources) =
                (read_load_affinity(input.get("loadAffinity")), Resources::read(input.get("podResources")));
            Some((key, Rule { load_affinity, resources, ..Rule::default() }))
        };
        Self(input.members().filter_map(rule).collect())
    }

    pub fn check_satisfiable(&self, input: Input<'a, '_>) {
        for (key, input) in input.json.is_object().then(|| input.members()).into_iter().flatten() {
            self.0.get(key).inspect(|rule| rule.check_satisfiable(input));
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

#[derive(Clone)]
struct Amounts {
    resource: &'static str,
    request: Option<Quantity>,
    limit: Option<Quantity>,
}

/// `podResources`. To Velero, a limit of 0 is no limit.
#[derive(Clone)]
pub struct Resources([Amounts; 2]);

impl Resources {
    fn read(input: Input<'_, '_>) -> Option<Self> {
        let input = input.object(&[&["cpuRequest", "cpuLimit", "memoryRequest", "memoryLimit"]])?;
        let amount = |key| input.get(key).non_empty().and_then(Quantity::read);
        let read = |(resource, request_key, limit_key)| {
            let (request, limit) = (amount(request_key), amount(limit_key));
            if let (Some(request), Some(limit)) = (&request, &limit)
                && request > limit
                && !limit.is_zero()
            {
                input.get(request_key).fault(format_args!(
                    "{} is above {limit_key}, {}",
                    request.as_str(),
                    limit.as_str()
                ));
            }
            Amounts { resource, request, limit }
        };
        let amounts =
            [("cpu", "cpuRequest", "cpuLimit"), ("memory", "memoryRequest", "memoryLimit")].map(read);
        amounts
            .iter()
            .any(|amounts| amounts.request.is_some() || amounts.limit.is_some())
            .then_some(Self(amounts))
    }

    pub fn overwrite(&self, spec: Json<'_>, spec_path: &[&str], edits: &mut Edits<'_>) -> Result<(), Stop> {
        for (position, container) in spec.get("containers").items().enumerate() {
            for Amounts { resource, request, limit } in &self.0 {
                let own = |side| {
                    Quantity::from_value(&container.at(&["resources", side, resource]).to_value().ok()?)
                };
                let (own_request, own_limit) = (own("requests"), own("limits"));
                let mut new_request = request.clone().or(own_request.clone());
                let mut new_limit =
                    limit.clone().map_or(own_limit.clone(), |limit| (!limit.is_zero()).then_some(limit));
                // Where only one side is set, the container's other side gives way, so that the pod stays valid.
                if new_limit.is_some() && new_request > new_limit {
                    match (request, limit) {
                        (Some(_), _) => new_limit.clone_from(&new_request),
                        (None, Some(_)) => new_request.clone_from(&new_limit),
                        (None, None) => {}
                    }
                }
                for (side, own, new) in
                    [("requests", own_request, new_request), ("limits", own_limit, new_limit)]
                {
                    if own != new {
                        let position = position.to_string();
                        let path =
                            [spec_path, &["containers", &position, "resources", side, resource]].concat();
                        edits.set(&path, new.map(|amount| Value::from(amount.as_str())))?;
                    }
                }
            }
        }
        Ok(())
    }
}
