//! What a ClusterAdmissionPolicy says of one install of a policy.

use std::collections::BTreeMap;
use std::fmt;

use kube::api::DynamicObject;
use serde_json::Value;
use wherewhen_shared::contract::Family;
use wherewhen_shared::json::{Document, Json, text_at};
use wherewhen_shared::kubernetes::selector::{self, Selector};
use wherewhen_shared::text::{keys, names};

use crate::labels::KeptLabels;

const NAME_LABEL: &str = "kubernetes.io/metadata.name";

pub type Labels = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InstallId {
    pub family: Family,
    /// Empty for the install that has none.
    pub instance: Box<str>,
}

impl fmt::Display for InstallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&keys::for_instance(self.family.policy(), &self.instance))
    }
}

pub struct Install {
    pub id: InstallId,
    /// The policy's, without its settings.
    spec: Value,
    /// The same, for its selectors.
    indexed: Document<'static>,
}

/// What a webhook's selectors look at. Labels that are not known are `None`.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// As `deployments.apps`.
    pub resource: &'a str,
    /// Empty for a cluster-wide object, but for a Namespace.
    pub namespace: &'a str,
    pub labels: Option<&'a KeptLabels>,
    pub namespace_labels: Option<&'a KeptLabels>,
}

/// Whether an install is sent an object. Of two conditions, the lesser counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sending {
    Never,
    Perhaps,
    Sure,
}

impl Sending {
    fn by(selector: Json<'_>, labels: Option<&KeptLabels>) -> Self {
        match labels.map(|labels| labels.are_selected_by(selector)) {
            Some(false) => Self::Never,
            None if Selector::is_narrowing(selector) => Self::Perhaps,
            Some(true) | None => Self::Sure,
        }
    }
}

fn items<'v>(holder: &'v Value, pointer: &str) -> impl Iterator<Item = &'v Value> + use<'v> {
    holder.pointer(pointer).and_then(Value::as_array).into_iter().flatten()
}

fn lists(holder: &Value, pointer: &str, wanted: &str) -> bool {
    items(holder, pointer).any(|item| item == wanted || item == "*")
}

impl Install {
    /// `None` for a policy that keeps no records.
    pub fn of(policy: &DynamicObject) -> Option<Self> {
        Self::of_spec(policy.data.get("spec")?)
    }

    pub fn of_spec(spec: &Value) -> Option<Self> {
        let mut spec = (spec.get("mutating")? == true).then(|| spec.clone())?;
        let module = names::module_at(text_at(&spec, "/module"));
        let family = Family::ALL.into_iter().find(|family| family.policy() == module)?;
        let settings = spec.as_object_mut()?.remove("settings").unwrap_or_default();
        // A guard only puts a record back, and restores nothing.
        if settings.get("onlyKeepRecords").is_some_and(|flag| flag == true) {
            return None;
        }
        let instance = match settings.get("instance") {
            None | Some(Value::Null) => "".into(),
            Some(Value::String(text)) => text.as_str().into(),
            Some(unquoted) => unquoted.to_string().into(),
        };
        let indexed = Document::parse(spec.to_string()).ok()?;
        Some(Self { id: InstallId { family, instance }, spec, indexed })
    }

    pub fn is_monitoring(&self) -> bool {
        text_at(&self.spec, "/mode") == "monitor"
    }

    /// For a resource as `deployments.apps`.
    pub fn is_sent(&self, resource: &str) -> bool {
        let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
        items(&self.spec, "/rules").any(|rule| {
            lists(rule, "/apiGroups", group)
                && lists(rule, "/resources", plural)
                && lists(rule, "/operations", "UPDATE")
        })
    }

    /// The resources that its rules name, as `deployments.apps`.
    pub fn resources(&self) -> impl Iterator<Item = String> {
        let texts = |rule, pointer| items(rule, pointer).filter_map(Value::as_str);
        items(&self.spec, "/rules").flat_map(move |rule| {
            texts(rule, "/apiGroups").flat_map(move |group| {
                texts(rule, "/resources")
                    .map(move |plural| format!("{plural}.{group}").trim_end_matches('.').to_owned())
            })
        })
    }

    /// Whether a patch of this object lets it restore the object. `matchConditions` are taken to hold.
    /// A cluster-wide object has no `namespace_labels`.
    pub fn can_restore(&self, resource: &str, labels: &Labels, namespace_labels: Option<&Labels>) -> bool {
        let selects = |key: &str, labels: &Labels| {
            let labels = labels.iter().map(|(key, value)| (key.as_str(), value.as_str()));
            !Selector::rules_out(self.indexed.root().get(key), &selector::Labels::new(labels))
        };
        !self.is_monitoring()
            && self.is_sent(resource)
            && selects("objectSelector", labels)
            && namespace_labels.is_none_or(|labels| selects("namespaceSelector", labels))
    }

    /// The waker evaluates no `matchConditions`.
    pub fn sending(&self, subject: Subject<'_>) -> Sending {
        if !self.is_sent(subject.resource) {
            return Sending::Never;
        }
        let has_conditions = items(&self.spec, "/matchConditions").next().is_some();
        Sending::by(self.indexed.root().get("objectSelector"), subject.labels)
            .min(self.sending_by_namespace(subject))
            .min(if has_conditions { Sending::Perhaps } else { Sending::Sure })
    }

    fn sending_by_namespace(&self, subject: Subject<'_>) -> Sending {
        if subject.namespace.is_empty() {
            return Sending::Sure;
        }
        let selector = self.indexed.root().get("namespaceSelector");
        let is_on_name = |expression: Json<'_>| expression.get("key").as_str() == Some(NAME_LABEL);
        if selector.get("matchLabels").members().next().is_none()
            && selector.get("matchExpressions").items().all(is_on_name)
        {
            let name = selector::Labels::new([(NAME_LABEL, subject.namespace)]);
            return if Selector::rules_out(selector, &name) { Sending::Never } else { Sending::Sure };
        }
        Sending::by(selector, subject.namespace_labels)
    }
}
