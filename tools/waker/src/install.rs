//! What a ClusterAdmissionPolicy says of one install of a policy.

use std::collections::BTreeMap;
use std::fmt;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::api::DynamicObject;
use kube::core::{Selector, SelectorExt};
use serde::Deserialize;
use serde_json::Value;
use wherewhen_shared::contract::Family;
use wherewhen_shared::json::text_at;
use wherewhen_shared::text::{keys, names};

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
        let instance = match settings.get("instance") {
            None | Some(Value::Null) => "".into(),
            Some(Value::String(text)) => text.as_str().into(),
            Some(unquoted) => unquoted.to_string().into(),
        };
        Some(Self { id: InstallId { family, instance }, spec })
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
            let selector = self.spec.get(key).and_then(|selector| LabelSelector::deserialize(selector).ok());
            Selector::try_from(selector.unwrap_or_default()).is_ok_and(|selector| selector.matches(labels))
        };
        !self.is_monitoring()
            && self.is_sent(resource)
            && selects("objectSelector", labels)
            && namespace_labels.is_none_or(|labels| selects("namespaceSelector", labels))
    }

    /// Whether it is sent every object of this resource in this namespace, whatever their labels.
    pub fn is_sure_to_see(&self, resource: &str, namespace: &str) -> bool {
        let has_labels = |pointer| {
            self.spec.pointer(pointer).and_then(Value::as_object).is_some_and(|labels| !labels.is_empty())
        };
        let is_narrowed =
            ["/objectSelector/matchLabels", "/namespaceSelector/matchLabels"].into_iter().any(has_labels)
                || items(&self.spec, "/objectSelector/matchExpressions")
                    .chain(items(&self.spec, "/matchConditions"))
                    .next()
                    .is_some();
        let admits =
            |expression: &Value| match (text_at(expression, "/key"), text_at(expression, "/operator")) {
                (NAME_LABEL, "In") => lists(expression, "/values", namespace),
                (NAME_LABEL, "NotIn") => !lists(expression, "/values", namespace),
                _ => false,
            };
        self.is_sent(resource)
            && !is_narrowed
            && items(&self.spec, "/namespaceSelector/matchExpressions").all(admits)
    }
}
