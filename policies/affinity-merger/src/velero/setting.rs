//! The `velero` setting, and the pods that it is for.

use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::selector::Labels;
use wherewhen_shared::reading::{Deferred, Input};
use wherewhen_shared::text::{keys, names};
use wherewhen_shared::{Context, Decision, Stop};

use super::config_map;
use super::configuration::{self, Configuration};
use crate::merge::{Selection, merge};
use crate::rule::{Rule, Satisfiable, load_affinity_schema, read_load_affinity};
use crate::{pod_spec, toleration};
use wherewhen_shared::contract::{Companion, Fields, Resource, Schema, Then, When};
use wherewhen_shared::fields;

const CONFIG_LABEL: (&str, &str) = (keys::VELERO_CONFIG, "node-agent");

const FIELDS: Fields = fields! {
    /// Where Velero runs.
    "namespace": Schema::text().required(),
    "dataMover": Schema::object(&[MOVER]),
};

const MOVER: Fields = fields! {
    "loadAffinity": load_affinity_schema(),
    "tolerations": toleration::list_schema(),
};

/// The `velero` setting, read only for requests in its namespace.
pub struct Velero<'a>(Deferred<'a>);

struct Setting<'a> {
    configuration: Configuration<'a>,
    data_mover: Rule<'a>,
}

impl<'a> Setting<'a> {
    fn read(input: Input<'a, '_>) -> Option<Self> {
        let input = input.object(&[FIELDS.keys, configuration::FIELDS.keys])?;
        input.get("namespace").required().name(names::namespace);
        let configuration = Configuration::read(input);
        let mover = input.get("dataMover");
        mover.object(&[MOVER.keys]);
        let data_mover = Rule {
            name: "velero.dataMover",
            load_affinity: read_load_affinity(mover.get("loadAffinity")),
            tolerations: mover.get("tolerations").list(toleration::read),
            ..Rule::default()
        };
        configuration.check_satisfiable(input, Satisfiable::Any);
        let agent = &configuration.node_agent;
        let can_run =
            |rules: &[Rule<'a>]| merge(Selection { node_selector: Vec::new(), terms: None }, rules).map(drop);
        if !data_mover.load_affinity.is_empty()
            && can_run(std::slice::from_ref(agent)).is_ok()
            && let Err(Stop::Reject(why)) = can_run(&[agent.clone(), data_mover.clone()])
        {
            mover
                .get("loadAffinity")
                .fault(format_args!("leaves data movers no node that has a node agent: {why}"));
        }
        Some(Self { configuration, data_mover })
    }
}

impl<'a> Velero<'a> {
    pub fn schema() -> Schema {
        // A policy of its own, so that no other ConfigMap in the cluster waits for a webhook.
        let companion = Companion {
            suffix: "velero-config",
            resource: Resource::CONFIG_MAP,
            label: CONFIG_LABEL,
            omits: &["rules", "reservedTaints"],
        };
        Schema::object(&[FIELDS, configuration::FIELDS]).need(When::Set, Then::Companion(companion))
    }

    pub fn defer(input: Input<'a, '_>) -> Self {
        Self(input.defer())
    }

    pub fn check(input: Input<'a, '_>) {
        Setting::read(input);
    }

    fn setting(&self, context: &Context<'a>) -> Result<Option<Setting<'a>>, Stop> {
        let applies = context.install.is_selected
            && self.0.json.get("namespace").as_text() == Some(context.request.namespace);
        applies.then(|| self.0.read(self.0.json, Setting::read)).transpose()
    }

    pub fn rules_for(
        &self,
        context: &Context<'a>,
        labels: &Labels<'_>,
        spec: Json<'a>,
    ) -> Result<Vec<Rule<'a>>, Stop> {
        let Some(Setting { configuration, data_mover }) = self.setting(context)? else {
            return Ok(Vec::new());
        };
        let has = |key, value| labels.get(key) == Some(value);
        let is_agent = has("name", "node-agent") || has("role", "node-agent");
        // Windows has an agent of its own, which `nodeAgent` is not about.
        let is_on_windows = has("name", "node-agent-windows")
            || [&["os", "name"], &["nodeSelector", "kubernetes.io/os"]]
                .iter()
                .any(|path| spec.at(*path).as_str() == Some("windows"));
        let is_mover =
            labels.get("velero.io/data-upload").or(labels.get("velero.io/data-download")).is_some();
        // A restore pins its mover to the node of the workload's volume.
        let is_pinned = !spec.get("nodeName").str_or_empty().is_empty()
            || !spec.at(&["nodeSelector", "kubernetes.io/hostname"]).is_null();
        let of_agent = match (is_mover, is_agent) {
            _ if is_on_windows => None,
            (true, _) if !is_pinned => Some(agent_rule_for_mover(&configuration, spec)),
            (false, true) => Some(configuration.node_agent),
            _ => None,
        };
        let rules = [
            of_agent,
            (is_mover && !is_pinned).then_some(data_mover),
            (has("deploy", "velero") || has("name", "velero")).then_some(configuration.server),
            labels.get("velero.io/repo-name").map(|_| configuration.maintenance.rule_for(spec)),
        ];
        let has_effect = |rule: &Rule<'_>| {
            !(rule.node_selector.is_empty()
                && rule.load_affinity.is_empty()
                && rule.tolerations.is_empty()
                && rule.resources.is_none())
        };
        Ok(rules.into_iter().flatten().filter(has_effect).collect())
    }

    pub fn decide_config_map(&self, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        let (key, value) = CONFIG_LABEL;
        if context.request.labels.get(key) == Some(value)
            && let Some(setting) = self.setting(context)?
        {
            return config_map::fill(&setting.configuration, context);
        }
        Ok(Decision::unchanged(context))
    }
}

/// A mover does not name its volume's storage class. If Velero has given it a class's entry, that stands.
fn agent_rule_for_mover<'a>(configuration: &Configuration<'a>, spec: Json<'_>) -> Rule<'a> {
    let by_class = configuration.agent_rule(|entry| entry.storage_class.is_some());
    if !by_class.load_affinity.is_empty() && pod_spec::satisfies(spec, &by_class) {
        return by_class;
    }
    configuration.agent_rule(|entry| entry.storage_class.is_none())
}
