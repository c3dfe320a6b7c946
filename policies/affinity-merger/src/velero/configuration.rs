//! The node selection in a DataProtectionApplication's `spec.configuration`, which the `velero`
//! setting shares.

use wherewhen_shared::kubernetes::selector::{Operator, Selector};
use wherewhen_shared::reading::Input;
use wherewhen_shared::text::message::quote;

use super::maintenance::{self, Maintenance};
use crate::rule::{
    ENTRY, Rule, Satisfiable, load_affinity_schema, read_entry, read_load_affinity, read_node_selector,
};
use std::collections::BTreeSet;

use crate::toleration;
use wherewhen_shared::contract::{Fields, Schema};
use wherewhen_shared::fields;
use wherewhen_shared::text::names;

pub const FIELDS: Fields = fields! {
    "velero": Schema::object(&[SERVER]),
    "nodeAgent": Schema::object(&[AGENT]),
    "repositoryMaintenance": Schema::object(&[maintenance::FIELDS]).map(),
};

const SERVER: Fields = fields! {
    "podConfig": Schema::object(&[POD_CONFIG]),
    "loadAffinity": load_affinity_schema().or(Schema::object(&[ENTRY])),
};

const AGENT: Fields = fields! {
    "podConfig": Schema::object(&[POD_CONFIG]),
    "loadAffinity": Schema::object(&[ENTRY, FOR_CLASS]).list(),
    "tolerations": toleration::list_schema(),
    "loadConcurrency": Schema::object(&[CONCURRENCY]),
};

const FOR_CLASS: Fields = fields! {
    "storageClass": Schema::text(),
};

const POD_CONFIG: Fields = fields! {
    /// The labels that a node must have.
    "nodeSelector": Schema::labels(),
};

const CONCURRENCY: Fields = fields! {
    /// How many data movers a node runs at once.
    "globalConfig": Schema::positive(),
    /// How many data movers may be in preparation at once.
    "prepareQueueLength": Schema::integer(0..=i32::MAX.into()),
    "perNodeConfig": Schema::object(&[PER_NODE]).list(),
};

const PER_NODE: Fields = fields! {
    "nodeSelector": Selector::schema_for_nodes().required(),
    "number": Schema::positive().required(),
};

pub struct Configuration<'a> {
    pub server: Rule<'a>,
    /// Where an agent must run: wherever any data mover may.
    pub node_agent: Rule<'a>,
    pub agent_entries: Vec<AgentEntry<'a>>,
    pub concurrency: Option<Concurrency<'a>>,
    pub maintenance: Maintenance<'a>,
}

pub struct AgentEntry<'a> {
    /// With the `podConfig` labels.
    pub selector: Selector<'a>,
    /// `None` for the volumes of every other class.
    pub storage_class: Option<&'a str>,
}

pub struct Concurrency<'a> {
    pub prepare_queue_length: Option<i32>,
    pub global: Option<i32>,
    pub per_node: Vec<(Selector<'a>, i32)>,
}

impl<'a> Configuration<'a> {
    pub fn read(input: Input<'a, '_>) -> Self {
        let (server, agent) = (input.get("velero"), input.get("nodeAgent"));
        server.object(&[SERVER.keys]);
        agent.object(&[AGENT.keys]);
        let entries = server.get("loadAffinity");
        let load_affinity = if entries.json.is_object() {
            read_entry(entries).into_iter().collect()
        } else {
            read_load_affinity(entries)
        };
        let (node_agent, agent_entries) = read_node_agent(agent);
        Self {
            server: Rule {
                name: "velero.velero",
                node_selector: pod_config_labels(server),
                load_affinity,
                ..Rule::default()
            },
            node_agent,
            agent_entries,
            concurrency: read_concurrency(agent.get("loadConcurrency")),
            maintenance: Maintenance::read(input.get("repositoryMaintenance")),
        }
    }

    pub fn check_satisfiable(&self, input: Input<'a, '_>, entries: Satisfiable) {
        // As in OADP, the server's loadAffinity is not compared with its podConfig.
        Rule { node_selector: Vec::new(), ..self.server.clone() }
            .check_satisfiable(input.get("velero"), entries);
        self.agent_rule(|_| true).check_satisfiable(input.get("nodeAgent"), entries);
        self.maintenance.check_satisfiable(input.get("repositoryMaintenance"), entries);
    }

    /// The node agent's rule, with these of its entries.
    pub fn agent_rule(&self, is_wanted: impl Fn(&AgentEntry<'a>) -> bool) -> Rule<'a> {
        let entries = self.agent_entries.iter().filter(|entry| is_wanted(entry));
        Rule {
            load_affinity: entries.map(|entry| entry.selector.clone()).collect(),
            ..self.node_agent.clone()
        }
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
        let classes: BTreeSet<_> = self.agent_entries.iter().map(|entry| entry.storage_class).collect();
        let several = (self.agent_entries.len() > classes.len()).then(|| {
            "nodeAgent.loadAffinity has several entries, but data movers use only one of them".to_owned()
        });
        skipped.chain(several)
    }
}

fn pod_config_labels<'a>(component: Input<'a, '_>) -> Vec<(&'a str, &'a str)> {
    component
        .get("podConfig")
        .object(&[POD_CONFIG.keys])
        .map(|config| config.get("nodeSelector").labels())
        .unwrap_or_default()
}

fn read_node_agent<'a>(agent: Input<'a, '_>) -> (Rule<'a>, Vec<AgentEntry<'a>>) {
    let labels = pod_config_labels(agent);
    let mut entries = agent.get("loadAffinity").list(|entry| {
        let entry = entry.object(&[ENTRY.keys, FOR_CLASS.keys])?;
        let storage_class =
            entry.get("storageClass").non_empty().and_then(|class| class.name(names::object_name));
        let selector =
            if labels.is_empty() { read_node_selector(entry)? } else { read_beside_labels(entry, &labels) };
        Some(AgentEntry { selector, storage_class })
    });
    let has_general = |entries: &[AgentEntry<'a>]| entries.iter().any(|entry| entry.storage_class.is_none());
    if !has_general(&entries) && !labels.is_empty() {
        let selector = Selector { labels: labels.clone(), expressions: Vec::new() };
        entries.insert(0, AgentEntry { selector, storage_class: None });
    }
    // With entries for some classes only, the movers of the others may run anywhere.
    let load_affinity = if has_general(&entries) {
        entries.iter().map(|entry| entry.selector.clone()).collect()
    } else {
        Vec::new()
    };
    let tolerations = agent.get("tolerations").list(toleration::read);
    (
        Rule {
            name: "velero.nodeAgent",
            node_selector: labels,
            load_affinity,
            tolerations,
            ..Rule::default()
        },
        entries,
    )
}

/// An entry with the `podConfig` labels added, so that data movers run only where a node agent does.
fn read_beside_labels<'a>(entry: Input<'a, '_>, labels: &[(&'a str, &'a str)]) -> Selector<'a> {
    let input = entry.get("nodeSelector");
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
    selector
}

fn read_concurrency<'a>(input: Input<'a, '_>) -> Option<Concurrency<'a>> {
    let input = input.object(&[CONCURRENCY.keys])?;
    let per_node = input.get("perNodeConfig").list(|item| {
        let item = item.object(&[PER_NODE.keys])?;
        Selector::read_for_nodes(item.get("nodeSelector").required())
            .zip(item.get("number").required().integer(1..=i32::MAX))
    });
    Some(Concurrency {
        global: input.get("globalConfig").integer(1..=i32::MAX),
        prepare_queue_length: input.get("prepareQueueLength").integer(0..=i32::MAX),
        per_node,
    })
}
