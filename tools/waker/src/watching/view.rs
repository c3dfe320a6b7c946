//! What the waker knows of the cluster, apart from the objects in its agenda.

use std::collections::BTreeSet;

use wherewhen_client::Resource;
use wherewhen_installed::{InstallId, Request, Sent, Subject};

use super::namespaces::Namespaces;
use super::object::{Key, Object};
use super::policies::Policies;
use super::resources::WatchedResource;
use crate::clock::WallTime;

#[derive(Default)]
pub struct View {
    pub resources: Vec<WatchedResource>,
    pub policies: Policies,
    pub namespaces: Namespaces,
}

/// The installs that a write to one object reaches.
#[derive(Debug, Default)]
pub struct Recipients {
    /// Those that are sure to answer a dry run, unless the policy server is away.
    pub sure: BTreeSet<InstallId>,
    /// Whether it is certain that none is sent the object.
    pub is_nobody: bool,
    /// Whether new settings are rolling out. The webhooks may then differ from what the policies say.
    pub is_changing: bool,
}

impl View {
    pub fn new(resources: &[String], rule_resources: &[String]) -> Self {
        let names: BTreeSet<_> = resources.iter().chain(rule_resources).collect();
        let mut resources: Vec<_> =
            names.into_iter().map(|name| WatchedResource::new(name, rule_resources.contains(name))).collect();
        // Of objects that are due together, a workload goes before the custom resource that scales it.
        resources.sort_by_key(|resource| resource.name.matches('.').count() > 1);
        Self { resources, ..Self::default() }
    }

    pub fn resource_name(&self, position: usize) -> &str {
        self.resources.get(position).map_or("an unknown resource", |resource| &resource.name)
    }

    pub fn api(&self, position: usize) -> Option<&Resource> {
        self.resources.get(position)?.api.as_ref()
    }

    pub fn is_listed(&self) -> bool {
        self.resources.iter().all(|resource| resource.is_listed)
    }

    pub fn title(&self, key: &Key) -> String {
        wherewhen_client::title(self.resource_name(key.resource), &key.namespace, &key.name)
    }

    fn is_namespace(&self, key: &Key) -> bool {
        self.resource_name(key.resource) == "namespaces"
    }

    /// A Namespace counts as being in itself.
    pub fn namespace_of<'k>(&self, key: &'k Key) -> &'k str {
        if self.is_namespace(key) { &key.name } else { &key.namespace }
    }

    fn request(&self, key: &Key) -> Request<'_> {
        Request {
            is_namespaced: Some(!key.namespace.is_empty()),
            ..Request::update_of(self.resource_name(key.resource))
        }
    }

    pub fn classify(&self, key: &Key, object: &mut Object, now: WallTime) {
        self.policies.classify(self.request(key), object, now);
    }

    pub fn recipients(&self, key: &Key, object: &Object) -> Recipients {
        let namespace = self.namespace_of(key);
        let labels = object.labels.as_ref();
        let namespace_labels =
            if self.is_namespace(key) { labels } else { self.namespaces.labels_of(namespace) };
        let subject = Subject {
            namespace,
            is_annotated: !object.installs.is_empty(),
            object_matches: &|selector| Some(labels?.are_selected_by(selector)),
            namespace_matches: &|selector| Some(namespace_labels?.are_selected_by(selector)),
        };
        let sent = self
            .policies
            .installs()
            .map(|install| (install, install.webhook.is_sent(self.request(key), subject)));
        let sure = sent.clone().filter(|(install, sent)| *sent == Sent::Yes && !install.is_monitoring);
        Recipients {
            sure: sure.map(|(install, _)| install.id.clone()).collect(),
            is_nobody: sent.map(|(_, sent)| sent).max() == Some(Sent::No),
            is_changing: self.policies.is_rolling_out(),
        }
    }

    /// The resources whose objects may come into a rule's scope with no event that the waker sees.
    pub fn with_hidden_changes(&self) -> BTreeSet<String> {
        let is_served = |name: String| {
            self.resources.iter().any(|resource| resource.name == name && resource.api.is_some())
        };
        let served = wherewhen_linked::autoscalers().filter(|kind| is_served(kind.resource.name()));
        served.filter_map(|kind| Some(kind.names_in_status?.name())).collect()
    }
}
