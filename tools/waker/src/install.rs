//! What a ClusterAdmissionPolicy says of one install of a policy.

use std::fmt;

use kube::api::DynamicObject;
use serde_json::Value;
use wherewhen_shared::contract::Family;
use wherewhen_shared::json::text_at;
use wherewhen_shared::text::{keys, names};

const NAME_LABEL: &str = "kubernetes.io/metadata.name";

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
        let mut spec =
            policy.data.get("spec").filter(|spec| spec.get("mutating") == Some(&Value::Bool(true)))?.clone();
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
