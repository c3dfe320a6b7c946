//! The node selection in a DataProtectionApplication's `spec.configuration`, which the `velero`
//! setting shares.

use wherewhen_shared::input::Input;
use wherewhen_shared::message::quote;
use wherewhen_shared::selector::{Operator, Selector};

use super::maintenance::Maintenance;
use crate::rule::{Rule, read_entry, read_load_affinity};

pub const KEYS: &[&str] = &["velero", "nodeAgent", "repositoryMaintenance"];

pub struct Configuration<'a> {
    pub server: Rule<'a>,
    /// Each of its entries holds the `podConfig` labels too.
    pub node_agent: Rule<'a>,
    pub concurrency: Option<Concurrency<'a>>,
    pub maintenance: Maintenance<'a>,
}

pub struct Concurrency<'a> {
    pub global: Option<i32>,
    pub per_node: Vec<(Selector<'a>, i32)>,
}

impl<'a> Configuration<'a> {
    pub fn read(input: Input<'a, '_>) -> Self {
        let (server, agent) = (input.get("velero"), input.get("nodeAgent"));
        server.object(&[&["podConfig", "loadAffinity"]]);
        agent.object(&[&["podConfig", "loadAffinity", "loadConcurrency"]]);
        let entries = server.get("loadAffinity");
        let load_affinity = if entries.json.is_object() {
            read_entry(entries).into_iter().collect()
        } else {
            read_load_affinity(entries)
        };
        Self {
            server: Rule {
                name: "velero.velero",
                node_selector: pod_config_labels(server),
                load_affinity,
                ..Rule::default()
            },
            node_agent: read_node_agent(agent),
            concurrency: read_concurrency(agent.get("loadConcurrency")),
            maintenance: Maintenance::read(input.get("repositoryMaintenance")),
        }
    }

    pub fn check_satisfiable(&self, input: Input<'a, '_>) {
        // As in OADP, the server's loadAffinity is not compared with its podConfig.
        Rule { node_selector: Vec::new(), ..self.server.clone() }.check_satisfiable(input.get("velero"));
        self.node_agent.check_satisfiable(input.get("nodeAgent"));
        self.maintenance.check_satisfiable(input.get("repositoryMaintenance"));
    }

    /// What is legal, but that Velero will not do as written.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let per_node =
            self.concurrency.iter().flat_map(|concurrency| concurrency.per_node.iter().enumerate());
        let skipped = per_node.filter_map(|(position, (selector, _))| {
            let bound = selector.expressions.iter().find(|expression| matches!(expression.operator, Operator::Gt | Operator::Lt))?;
            Some(format!(
                "nodeAgent.loadConcurrency.perNodeConfig[{position}] uses {}, which Velero cannot read there: it will skip that rule",
                bound.operator.name()
            ))
        });
        let several = (self.node_agent.load_affinity.len() > 1).then(|| {
            "nodeAgent.loadAffinity has several entries, but data movers use only one of them".to_owned()
        });
        skipped.chain(several)
    }
}

fn pod_config_labels<'a>(component: Input<'a, '_>) -> Vec<(&'a str, &'a str)> {
    component
        .get("podConfig")
        .object(&[&["nodeSelector"]])
        .map(|config| config.get("nodeSelector").labels())
        .unwrap_or_default()
}

fn read_node_agent<'a>(agent: Input<'a, '_>) -> Rule<'a> {
    let labels = pod_config_labels(agent);
    let entries = agent.get("loadAffinity");
    let mut load_affinity = if labels.is_empty() {
        read_load_affinity(entries)
    } else {
        entries.list(|entry| read_beside_labels(entry, &labels))
    };
    if load_affinity.is_empty() && !labels.is_empty() {
        load_affinity.push(Selector { labels: labels.clone(), expressions: Vec::new() });
    }
    Rule { name: "velero.nodeAgent", node_selector: labels, load_affinity, ..Rule::default() }
}

/// An entry with the `podConfig` labels added, so that data movers run only where a node agent does.
fn read_beside_labels<'a>(entry: Input<'a, '_>, labels: &[(&'a str, &'a str)]) -> Option<Selector<'a>> {
    let input = entry.object(&[&["nodeSelector"]])?.get("nodeSelector");
    let mut selector = Selector::read_for_nodes(input).unwrap_or_default();
    if input.get("matchExpressions").json.items().next().is_some() {
        input.get("matchExpressions").fault("cannot be used together with nodeAgent.podConfig.nodeSelector; remove that first, and then give its labels in loadAffinity");
    }
    for (key, value) in labels {
        match selector.labels.iter().find(|(own_key, _)| own_key == key) {
            Some((_, own)) if own != value => input.get("matchLabels").fault(format_args!(
                "has {} at {}, but nodeAgent.podConfig.nodeSelector has it at {}; make them agree",
                quote(key),
                quote(own),
                quote(value)
            )),
            Some(_) => {}
            None => selector.labels.push((key, value)),
        }
    }
    selector.labels.sort_unstable();
    Some(selector)
}

fn read_concurrency<'a>(input: Input<'a, '_>) -> Option<Concurrency<'a>> {
    let input = input.object(&[&["globalConfig", "perNodeConfig"]])?;
    let per_node = input.get("perNodeConfig").list(|item| {
        let item = item.object(&[&["nodeSelector", "number"]])?;
        Selector::read_for_nodes(item.get("nodeSelector").required())
            .zip(item.get("number").required().integer(1..=i32::MAX))
    });
    Some(Concurrency { global: input.get("globalConfig").integer(1..=i32::MAX), per_node })
}
