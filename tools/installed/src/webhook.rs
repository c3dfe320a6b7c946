//! Whether the API server sends a request to a policy's webhook.

use anyhow::Result;
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use serde::Deserialize;
use serde_json::{Value, json};
use wherewhen_shared::json::{Document, Json, text_at};
use wherewhen_shared::kubernetes::selector::{Labels, Selector};

const NAME_LABEL: &str = "kubernetes.io/metadata.name";
/// The one match condition whose meaning is known: the chart's test for an annotation of ours.
const IS_ANNOTATED: &str = "wherewhen.policy/is-annotated";

pub struct Webhook {
    pub rules: Vec<RuleWithOperations>,
    /// Other than the test for our annotations.
    pub has_match_conditions: bool,
    pub is_only_for_annotated: bool,
    /// Otherwise the API server converts an object to a version that the rules name.
    is_exact: bool,
    selectors: Document<'static>,
}

/// What a webhook's rules look at. A part that is `None` may be any.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub operation: Option<&'a str>,
    pub group: Option<&'a str>,
    pub version: Option<&'a str>,
    pub plural: &'a str,
    pub is_namespaced: Option<bool>,
}

/// What a webhook's selectors look at. Each test gives `None` if the labels are not known.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// A Namespace counts as being in itself. It is empty for any other cluster-wide object.
    pub namespace: &'a str,
    /// Whether a policy has left an annotation on it.
    pub is_annotated: bool,
    pub object_matches: &'a dyn Fn(Json<'_>) -> Option<bool>,
    pub namespace_matches: &'a dyn Fn(Json<'_>) -> Option<bool>,
}

/// Of two conditions, the lesser counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sent {
    No,
    Perhaps,
    Yes,
}

/// `deployments.apps`, as its plural and its group.
pub fn split_resource(name: &str) -> (&str, &str) {
    name.split_once('.').unwrap_or((name, ""))
}

impl<'a> Request<'a> {
    /// For a resource as `deployments.apps`.
    pub fn update_of(resource: &'a str) -> Self {
        let (plural, group) = split_resource(resource);
        Self { operation: Some("UPDATE"), group: Some(group), plural, ..Self::default() }
    }
}

fn lists(list: &Option<Vec<String>>, wanted: Option<&str>) -> bool {
    wanted.is_none_or(|wanted| list.iter().flatten().any(|item| item == wanted || item == "*"))
}

/// `pods/*` takes pods too, and `*/*` everything. `pods/status` takes only that subresource.
fn plurals(rule: &RuleWithOperations) -> impl Iterator<Item = &str> {
    let resources = rule.resources.iter().flatten();
    resources
        .map(|resource| resource.strip_suffix("/*").unwrap_or(resource))
        .filter(|name| !name.contains('/'))
}

impl Webhook {
    pub(crate) fn read(spec: &Value) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Written {
            rules: Vec<RuleWithOperations>,
            match_policy: Option<String>,
            match_conditions: Option<Vec<Value>>,
        }
        let written = Written::deserialize(spec)?;
        let [by_namespace, by_object] = ["namespaceSelector", "objectSelector"].map(|key| spec.get(key));
        let selectors = json!({ "spec": { "namespaceSelector": by_namespace, "objectSelector": by_object } });
        let conditions = written.match_conditions.unwrap_or_default();
        let is_known = |condition: &Value| text_at(condition, "/name") == IS_ANNOTATED;
        Ok(Self {
            rules: written.rules,
            has_match_conditions: !conditions.iter().all(is_known),
            is_only_for_annotated: conditions.iter().any(is_known),
            is_exact: written.match_policy.as_deref() == Some("Exact"),
            selectors: Document::parse(selectors.to_string())?,
        })
    }

    pub(crate) fn drop_namespace_requirement(&mut self, requirement: &Value) -> Result<()> {
        let mut selectors: Value = serde_json::from_str(self.selectors().raw())?;
        let listed = selectors.pointer_mut("/spec/namespaceSelector/matchExpressions");
        if let Some(listed) = listed.and_then(Value::as_array_mut)
            && let Some(position) = listed.iter().position(|one| one == requirement)
        {
            listed.remove(position);
        }
        self.selectors = Document::parse(selectors.to_string())?;
        Ok(())
    }

    /// A manifest that has only the two selectors, so that a fault in one has its whole path.
    pub fn selectors(&self) -> Json<'_> {
        self.selectors.root()
    }

    pub fn namespace_selector(&self) -> Json<'_> {
        self.selectors().at(&["spec", "namespaceSelector"])
    }

    pub fn object_selector(&self) -> Json<'_> {
        self.selectors().at(&["spec", "objectSelector"])
    }

    /// The resources that its rules name, as `deployments.apps`.
    pub fn resources(&self) -> impl Iterator<Item = String> {
        self.rules.iter().flat_map(|rule| {
            let name = |plural, group| format!("{plural}.{group}").trim_end_matches('.').to_owned();
            rule.api_groups
                .iter()
                .flatten()
                .flat_map(move |group| plurals(rule).map(move |plural| name(plural, group)))
        })
    }

    /// Whether its rules match, whatever the object is.
    pub fn takes(&self, request: Request<'_>) -> bool {
        let other_scope =
            request.is_namespaced.map(|is_namespaced| if is_namespaced { "Cluster" } else { "Namespaced" });
        self.rules.iter().any(|rule| {
            lists(&rule.operations, request.operation)
                && lists(&rule.api_groups, request.group)
                && (!self.is_exact || lists(&rule.api_versions, request.version))
                && plurals(rule).any(|plural| plural == "*" || plural == request.plural)
                && other_scope.is_none_or(|other| rule.scope.as_deref() != Some(other))
        })
    }

    /// No program of ours evaluates `matchConditions`, so those of an operator make it `Perhaps` at most.
    pub fn is_sent(&self, request: Request<'_>, subject: Subject<'_>) -> Sent {
        if !self.takes(request) || self.is_only_for_annotated && !subject.is_annotated {
            return Sent::No;
        }
        let by = |selector, matches: &dyn Fn(Json<'_>) -> Option<bool>| {
            let is_selected = if Selector::is_narrowing(selector) { matches(selector) } else { Some(true) };
            match is_selected {
                Some(true) => Sent::Yes,
                Some(false) => Sent::No,
                None => Sent::Perhaps,
            }
        };
        let by_namespace = by(self.namespace_selector(), &|selector| match subject.namespace {
            "" => Some(true),
            name if is_on_name_alone(selector) => {
                Some(!Selector::rules_out(selector, &Labels::new([(NAME_LABEL, name)])))
            }
            _ => (subject.namespace_matches)(selector),
        });
        let by_conditions = if self.has_match_conditions { Sent::Perhaps } else { Sent::Yes };
        by_namespace.min(by(self.object_selector(), subject.object_matches)).min(by_conditions)
    }
}

fn is_on_name_alone(selector: Json<'_>) -> bool {
    selector.get("matchLabels").members().next().is_none()
        && selector.get("matchExpressions").items().all(|one| one.get("key").as_str() == Some(NAME_LABEL))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_match_as_the_api_servers_do() {
        let table = [
            (json!({}), true),
            (json!({ "resources": ["*"] }), true),
            (json!({ "resources": ["*/*"] }), true),
            (json!({ "resources": ["pods/*"] }), true),
            (json!({ "resources": ["pods/status"] }), false),
            (json!({ "resources": ["*/status"] }), false),
            (json!({ "scope": "Namespaced" }), true),
            (json!({ "scope": "Cluster" }), false),
            (json!({ "apiGroups": ["apps"] }), false),
            (json!({ "operations": ["CREATE"] }), false),
            (json!({ "apiVersions": ["v2"] }), false),
        ];
        let update = Request { version: Some("v1"), is_namespaced: Some(true), ..Request::update_of("pods") };
        for (change, is_taken) in table {
            let mut rule = json!({ "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["*"] });
            rule.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
            let webhook = Webhook::read(&json!({ "rules": [rule], "matchPolicy": "Exact" })).unwrap();
            assert_eq!(webhook.takes(update), is_taken, "{change}");
        }
    }
}
