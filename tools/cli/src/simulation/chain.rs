//! One request through the policies, as the API server would send it.

use std::sync::Arc;

use anyhow::{Context, Result};
use kubewarden_policy_sdk::response::ValidationResponse;
use serde::Serialize;
use serde_json::Value;
use wherewhen_installed::{Sent, Subject};
use wherewhen_shared::admission::Trace;
use wherewhen_shared::json::{Document, Json};
use wherewhen_shared::kubernetes::selector::{Labels, Selector};
use wherewhen_shared::rules::Clock;
use wherewhen_shared::schedule::instant::format_utc;

use crate::args::PreviewArgs;
use crate::clock;
use crate::input::documents::text_at;
use crate::input::policies::AdmissionPolicy;
use crate::objects::object;
use crate::simulation::cluster::{State, View, as_stored_namespace};
use crate::simulation::engine::{Engine, read_answer};
use crate::simulation::request::Request;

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
            if link.policy.is_timed() && !link.policy.webhook.takes(request.for_webhooks()) {
                let (_, trace) =
                    link.traced(request.payload(&link.settings, &request.text)?.as_bytes(), now)?;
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
            if !policy.webhook.takes(request.for_webhooks()) {
                continue;
            }
            let changed_text = outcome.changed.as_ref().map(serde_json::to_string).transpose()?;
            let text = changed_text.as_deref().unwrap_or(&request.text);
            if !self.is_sent(policy, request, object, text) {
                outcome.passed_over.push(policy.name.clone());
                continue;
            }
            let payload = request.payload(settings, text)?;
            let (response, trace) = validate(link, payload.as_bytes()).with_context(|| policy.title())?;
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

    /// With `object` and its `text` as the earlier policies have left it. `matchConditions` are taken to hold.
    fn is_sent(&self, policy: &AdmissionPolicy, request: &Request<'_>, object: &Value, text: &str) -> bool {
        let itself = as_stored_namespace(object);
        let namespace = match (&itself, request.resource.is_namespaced) {
            (Some(_), _) => text_at(object, "/metadata/name"),
            (None, true) => text_at(object, "/metadata/namespace"),
            (None, false) => "",
        };
        let subject = Subject {
            namespace,
            is_annotated: object::has_installs(object),
            object_matches: &|selector| {
                let matches_old =
                    || request.old.as_ref().and_then(|old| selects(selector, old)) == Some(true);
                Some(selects(selector, text)? || matches_old())
            },
            namespace_matches: &|selector| {
                selects(
                    selector,
                    &itself.as_ref().map_or_else(|| self.state.namespace(namespace), Value::to_string),
                )
            },
        };
        policy.webhook.is_sent(request.for_webhooks(), subject) != Sent::No
    }
}

fn selects(selector: Json<'_>, object: &str) -> Option<bool> {
    Some(!Selector::rules_out(selector, &Labels::of(Document::parse(object).ok()?.root())))
}
