//! One request through the policies, as the API server would send it.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::json::{Document, Json};
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::selector::{Labels, Selector};
use wherewhen_shared::timed::EVALUATE_AT_WARNING;

use crate::cluster::{State, View, as_stored_namespace};
use crate::documents::text_at;
use crate::engine::Engine;
use crate::kinds::Resource;
use crate::policies::AdmissionPolicy;

const USUAL_PAYLOAD_BYTES: usize = 4096;

pub struct Request<'a> {
    pub object: &'a Value,
    /// The stored object's JSON, which makes this an UPDATE.
    pub old: Option<String>,
    pub resource: Resource,
    pub user: &'a str,
    pub uid: String,
}

#[derive(Serialize)]
pub struct Remark {
    pub policy: String,
    pub message: String,
}

#[derive(Default, Serialize)]
pub struct Outcome {
    /// `None` if no policy changed the object.
    #[serde(skip)]
    pub changed: Option<Value>,
    pub decisions: Vec<Remark>,
    pub warnings: Vec<Remark>,
    pub rejection: Option<Remark>,
}

struct Link {
    policy: AdmissionPolicy,
    engine: Engine,
    settings: String,
    view: Arc<View>,
    hides_clock_warning: bool,
}

pub struct Chain {
    links: Vec<Link>,
    state: State,
}

impl Chain {
    pub fn new(
        policies: Vec<AdmissionPolicy>,
        state: &State,
        at: Option<i64>,
        modules: Option<&Path>,
    ) -> Result<Self> {
        // One reading of the clock for the whole run. A module has no other way to be told the time.
        let now = format_utc(at.unwrap_or_else(crate::now));
        let link = |policy: AdmissionPolicy| {
            let mut settings = policy.spec.settings.as_object().cloned().unwrap_or_default();
            let sets_clock =
                policy.linked.reads_clock() && (at.is_some() || !settings.contains_key("evaluateAt"));
            if sets_clock {
                settings.insert("evaluateAt".to_owned(), now.as_str().into());
            }
            let (engine, view) = (Engine::new(policy.linked, modules)?, state.view(policy.grants()));
            Ok(Link {
                engine,
                view,
                settings: Value::from(settings).to_string(),
                hides_clock_warning: sets_clock,
                policy,
            })
        };
        Ok(Self { links: policies.into_iter().map(link).collect::<Result<_>>()?, state: state.clone() })
    }

    pub fn admit(&self, request: &Request<'_>) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let (envelope, old) = (request.envelope(), request.old.as_deref().unwrap_or("null"));
        let mut payload = Vec::with_capacity(USUAL_PAYLOAD_BYTES);

        for Link { policy, engine, settings, view, hides_clock_warning } in &self.links {
            let object = outcome.changed.as_ref().unwrap_or(request.object);
            if !request.matches_rules(policy) || !self.matches_selectors(policy, request, object)? {
                continue;
            }
            payload.clear();
            write!(payload, r#"{{"settings":{settings},"request":{{{envelope},"oldObject":{old},"object":"#)?;
            serde_json::to_writer(&mut payload, object)?;
            payload.extend(b"}}");
            let response = engine.validate(&payload, view.clone()).with_context(|| policy.title())?;

            let remark = |message: String| Remark { policy: policy.name.clone(), message };
            let warnings = response
                .warnings
                .into_iter()
                .flatten()
                .filter(|warning| !(*hides_clock_warning && warning.starts_with(EVALUATE_AT_WARNING)));
            outcome.warnings.extend(warnings.map(remark));
            let decision =
                response.audit_annotations.and_then(|mut annotations| annotations.remove("decision"));
            if policy.spec.mode.as_deref() == Some("monitor") {
                outcome.warnings.extend(
                    decision.map(|decision| remark(format!("in monitor mode, so only logged: {decision}"))),
                );
            } else if !response.accepted {
                outcome.rejection = Some(remark(response.message.unwrap_or_default()));
                break;
            } else if let Some(changed) = response.mutated_object {
                if !policy.spec.mutating {
                    outcome.rejection =
                        Some(remark("the policy changed the object, but has `mutating: false`".to_owned()));
                    break;
                }
                outcome.decisions.extend(decision.map(remark));
                outcome.changed = Some(changed);
            }
        }
        Ok(outcome)
    }

    fn matches_selectors(
        &self,
        policy: &AdmissionPolicy,
        request: &Request<'_>,
        object: &Value,
    ) -> Result<bool> {
        let [by_namespace, by_object] =
            ["namespaceSelector", "objectSelector"].map(|key| policy.manifest.root().at(&["spec", key]));
        if Selector::is_narrowing(by_namespace) {
            let namespace = match as_stored_namespace(object) {
                Some(itself) => Some(itself.to_string()),
                None => request
                    .resource
                    .is_namespaced
                    .then(|| self.state.namespace(text_at(object, "/metadata/namespace"))),
            };
            // Other cluster-wide objects are never passed over.
            if !namespace.map_or(Ok(true), |namespace| selects(by_namespace, &namespace))? {
                return Ok(false);
            }
        }
        Ok(!Selector::is_narrowing(by_object)
            || selects(by_object, &object.to_string())?
            || request.old.as_ref().map_or(Ok(false), |old| selects(by_object, old))?)
    }
}

fn selects(selector: Json<'_>, object: &str) -> Result<bool> {
    Ok(!Selector::rules_out(selector, &Labels::of(Document::parse(object)?.root())))
}

impl Request<'_> {
    pub fn operation(&self) -> &'static str {
        if self.old.is_some() { "UPDATE" } else { "CREATE" }
    }

    fn group_and_version(&self) -> (&str, &str) {
        let api_version = text_at(self.object, "/apiVersion");
        api_version.split_once('/').unwrap_or(("", api_version))
    }

    /// The request's members but for its objects, without the braces.
    fn envelope(&self) -> String {
        let (group, version) = self.group_and_version();
        let quoted = |text: &str| serde_json::to_string(text).unwrap_or_default();
        let [kind, name, namespace] =
            ["/kind", "/metadata/name", "/metadata/namespace"].map(|at| quoted(text_at(self.object, at)));
        let [group, version, plural, uid, user] =
            [group, version, &self.resource.plural, &self.uid, self.user].map(quoted);
        let operation = self.operation();
        format!(
            r#""uid":{uid},"operation":"{operation}","name":{name},"namespace":{namespace},"userInfo":{{"username":{user}}},
            "kind":{{"group":{group},"version":{version},"kind":{kind}}},
            "resource":{{"group":{group},"version":{version},"resource":{plural}}}"#
        )
    }

    fn matches_rules(&self, policy: &AdmissionPolicy) -> bool {
        let (group, version) = self.group_and_version();
        let lists = |list: &Option<Vec<String>>, wanted: &str| {
            list.iter().flatten().any(|item| item == wanted || item == "*")
        };
        // By default the API server converts an object to a version that the policy takes.
        let any_version = policy.spec.match_policy.as_deref() != Some("Exact");
        let other_scope = if self.resource.is_namespaced { "Cluster" } else { "Namespaced" };
        policy.spec.rules.iter().any(|rule| {
            let mut resources = rule
                .resources
                .iter()
                .flatten()
                .map(|resource| resource.strip_suffix("/*").unwrap_or(resource));
            resources.any(|resource| resource == "*" || resource == self.resource.plural)
                && lists(&rule.api_groups, group)
                && lists(&rule.operations, self.operation())
                && (any_version || lists(&rule.api_versions, version))
                && rule.scope.as_deref() != Some(other_scope)
        })
    }
}
