//! One request through the policies, as the API server would send it.

use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result};
use kubewarden_policy_sdk::response::ValidationResponse;
use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::admission::Trace;
use wherewhen_shared::json::{Document, Json};
use wherewhen_shared::kubernetes::selector::{Labels, Selector};
use wherewhen_shared::rules::Clock;
use wherewhen_shared::schedule::instant::format_utc;

use crate::args::PreviewArgs;
use crate::clock;
use crate::cluster::{State, View, as_stored_namespace};
use crate::documents::text_at;
use crate::engine::{Engine, read_answer};
use crate::kinds::Resource;
use crate::policies::{AdmissionPolicy, lists};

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub traces: Vec<PolicyTrace>,
    /// The policies that are sent this kind, and whose selectors pass this object over.
    #[serde(skip)]
    pub passed_over: Vec<String>,
}

#[derive(Serialize)]
pub struct PolicyTrace {
    pub policy: String,
    #[serde(flatten)]
    pub trace: Trace,
}

struct Link {
    policy: AdmissionPolicy,
    engine: Engine,
    settings: String,
    view: Arc<View>,
    /// The warning that the policy gives only because we set its clock.
    hidden_notice: Option<String>,
}

impl Link {
    fn traced(&self, payload: &[u8], now: i64) -> Result<(ValidationResponse, Option<Trace>)> {
        let (answer, trace) = (self.policy.known.validate_with_trace)(payload, &*self.view, now);
        Ok((read_answer(&answer)?, Some(trace)))
    }
}

pub struct Chain {
    links: Vec<Link>,
    state: State,
    traces: bool,
}

impl Chain {
    pub fn new(policies: Vec<AdmissionPolicy>, state: &State, args: &PreviewArgs) -> Result<Self> {
        // One reading of the clock for the whole run. A module has no other way to be told the time.
        let now = format_utc(args.at.unwrap_or_else(clock::now));
        let link = |policy: AdmissionPolicy| {
            let mut settings = policy.spec.settings.as_object().cloned().unwrap_or_default();
            let sets_clock = policy.known.linked.reads_clock()
                && (args.at.is_some() || !settings.contains_key(Clock::EVALUATE_AT));
            if sets_clock {
                settings.insert(Clock::EVALUATE_AT.to_owned(), now.as_str().into());
            }
            let settings = Value::from(settings).to_string();
            let hidden_notice =
                if sets_clock { (policy.known.notice)(Document::parse(&settings)?.root()) } else { None };
            let engine = Engine::new(policy.known.linked, args.modules.as_deref())?;
            Ok(Link { engine, view: state.view(policy.grants()), settings, hidden_notice, policy })
        };
        let links = policies.into_iter().map(link).collect::<Result<_>>()?;
        Ok(Self { links, state: state.clone(), traces: args.trace })
    }

    /// The linked policies, for [`Self::trace_at`].
    pub fn at_any_time(policies: Vec<AdmissionPolicy>, state: &State) -> Self {
        let link = |policy: AdmissionPolicy| {
            let mut settings = policy.spec.settings.as_object().cloned().unwrap_or_default();
            settings.remove(Clock::EVALUATE_AT);
            let (engine, view) = (Engine::Linked(policy.known.linked), state.view(policy.grants()));
            Link { engine, view, settings: Value::from(settings).to_string(), hidden_notice: None, policy }
        };
        Self { links: policies.into_iter().map(link).collect(), state: state.clone(), traces: true }
    }

    pub fn policies(&self) -> impl Iterator<Item = &AdmissionPolicy> + Clone {
        self.links.iter().map(|link| &link.policy)
    }

    pub fn admit(&self, request: &Request<'_>) -> Result<Outcome> {
        self.run(request, |link @ Link { policy, engine, view, .. }, payload| {
            if self.traces && matches!(engine, Engine::Linked(_)) {
                return link.traced(payload, clock::now());
            }
            // A module keeps no trace, so its linked form is asked for one.
            let trace =
                self.traces.then(|| (policy.known.validate_with_trace)(payload, &**view, clock::now()).1);
            Ok((engine.validate(payload, view.clone())?, trace))
        })
    }

    pub fn trace_at(&self, request: &Request<'_>, now: i64) -> Result<Outcome> {
        self.run(request, |link, payload| link.traced(payload, now))
    }

    /// What the time policies that are not sent this kind would make of it, if they were.
    pub fn trace_unsent(&self, request: &Request<'_>, now: i64) -> Result<Vec<PolicyTrace>> {
        let mut traces = Vec::new();
        for link in &self.links {
            if link.policy.is_timed() && !request.matches_rules(&link.policy) {
                let (_, trace) = link.traced(&request.payload(&link.settings, request.object)?, now)?;
                traces.extend(trace.map(|trace| PolicyTrace { policy: link.policy.name.clone(), trace }));
            }
        }
        Ok(traces)
    }

    fn run(
        &self,
        request: &Request<'_>,
        validate: impl Fn(&Link, &[u8]) -> Result<(ValidationResponse, Option<Trace>)>,
    ) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        for link @ Link { policy, settings, hidden_notice, .. } in &self.links {
            let object = outcome.changed.as_ref().unwrap_or(request.object);
            if !request.matches_rules(policy) {
                continue;
            }
            if !self.matches_selectors(policy, request, object)? {
                outcome.passed_over.push(policy.name.clone());
                continue;
            }
            let payload = request.payload(settings, object)?;
            let (response, trace) = validate(link, &payload).with_context(|| policy.title())?;
            outcome.traces.extend(trace.map(|trace| PolicyTrace { policy: policy.name.clone(), trace }));

            let remark = |message: String| Remark { policy: policy.name.clone(), message };
            let warnings = response
                .warnings
                .into_iter()
                .flatten()
                .filter(|warning| Some(warning) != hidden_notice.as_ref());
            outcome.warnings.extend(warnings.map(remark));
            let decision =
                response.audit_annotations.and_then(|mut annotations| annotations.remove("decision"));
            if policy.is_monitoring() {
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

    /// With `object` as the earlier policies have left it.
    fn payload(&self, settings: &str, object: &Value) -> Result<Vec<u8>> {
        let envelope = self.envelope();
        let old = self.old.as_deref().unwrap_or("null");
        let mut payload = Vec::with_capacity(USUAL_PAYLOAD_BYTES);
        write!(payload, r#"{{"settings":{settings},"request":{{{envelope},"oldObject":{old},"object":"#)?;
        serde_json::to_writer(&mut payload, object)?;
        payload.extend(b"}}");
        Ok(payload)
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
        // By default the API server converts an object to a version that the policy takes.
        let any_version = policy.spec.match_policy.as_deref() != Some("Exact");
        let other_scope = if self.resource.is_namespaced { "Cluster" } else { "Namespaced" };
        policy.rules_for(group, &self.resource.plural).any(|rule| {
            lists(&rule.operations, self.operation())
                && (any_version || lists(&rule.api_versions, version))
                && rule.scope.as_deref() != Some(other_scope)
        })
    }
}
