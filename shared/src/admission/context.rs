//! Everything that a decision may depend on: the request, the cluster and the time.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::Display;

use serde::Serialize;
use typed_arena::Arena;

use super::trace::{Ground, RuleId, Standing, Trace};
use crate::json::{Document, Json, SyntaxError};
use crate::kubernetes::cluster::{Cluster, Kind, Query};
use crate::kubernetes::request::{Request, annotation, group_of};
use crate::kubernetes::selector::Labels;
use crate::text::Stop;
use crate::text::keys;
use crate::text::message::{one_line, quote};

pub struct Context<'a> {
    pub request: Request<'a>,
    /// Unix seconds.
    pub now: i64,
    pub install: Install<'a>,
    cluster: &'a dyn Cluster,
    documents: &'a Arena<Document<'static>>,
    /// A failure is kept too, since more tries would only use up the time limit.
    namespace: OnceCell<Result<(Json<'a>, Labels<'a>), Stop>>,
    /// `None` while another object than the request's is looked at.
    notes: Option<&'a Notes>,
}

/// The install of the policy that is deciding.
#[derive(Clone, Copy)]
pub struct Install<'a> {
    /// Empty for the install that has none.
    pub instance: &'a str,
    /// Whether its `objectSelector` matches. If not, no rule applies.
    pub is_selected: bool,
    /// Whether it has `mode: verify`.
    pub is_verifying: bool,
}

/// What a decision leaves behind, however it ends.
#[derive(Default)]
pub(super) struct Notes {
    pub warnings: RefCell<Vec<String>>,
    /// The rule objects that match, if a probe asks.
    pub matches: RefCell<Vec<String>>,
    /// Whether the decision was made without something that could not be read.
    pub is_incomplete: Cell<bool>,
    /// Why some rules could not be evaluated.
    pub unevaluated_rules: Cell<Option<String>>,
    /// Why an object is admitted unchanged, where the audit log must say so.
    pub audit_line: Cell<Option<String>>,
    /// `None` unless the caller asked for one.
    pub trace: Option<RefCell<Trace>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        request: Request<'a>,
        now: i64,
        install: Install<'a>,
        cluster: &'a dyn Cluster,
        documents: &'a Arena<Document<'static>>,
        notes: &'a Notes,
    ) -> Self {
        Self { request, now, install, cluster, documents, namespace: OnceCell::new(), notes: Some(notes) }
    }

    /// The context of an empty patch to another object in the same namespace, to learn which rules apply to it.
    /// It adds nothing to the response or to the trace.
    pub fn about(&self, kind: Kind<'a>, object: Json<'a>) -> Self {
        let request = self.request.about(group_of(kind.api_version), kind.kind, object);
        Self { request, namespace: self.namespace.clone(), notes: None, ..*self }
    }

    /// Adds a warning to the response, whatever the decision turns out to be.
    pub fn warn(&self, warning: String) {
        if let Some(notes) = self.notes {
            notes.warnings.borrow_mut().push(warning);
        }
    }

    /// Gives a reason for admitting the object unchanged, to the writer as a warning and to the audit log.
    pub fn warn_and_audit(&self, reason: &(impl Display + Serialize)) {
        let line = self.give_reason(reason);
        if let Some(notes) = self.notes {
            notes.audit_line.set(Some(line.clone()));
        }
        self.warn(line);
    }

    /// Warns that the decision is made without something that could not be read. The waker then tries again.
    pub fn warn_incomplete(&self, warning: String) {
        self.warn(warning);
        if let Some(notes) = self.notes {
            notes.is_incomplete.set(true);
        }
    }

    /// Says that the decision goes by only some of the rules, after this failed read. `onError` says if it stands.
    pub fn note_unevaluated_rules(&self, cause: &str) {
        if let Some(notes) = self.notes {
            notes.unevaluated_rules.set(Some(cause.to_owned()));
        }
    }

    /// Puts a reason's data into the trace, and gives its words.
    pub(super) fn give_reason(&self, reason: &(impl Display + Serialize)) -> String {
        let text = reason.to_string();
        self.trace(|trace| {
            let data = serde_json::to_value(reason).unwrap_or_default();
            trace.reasons.push(Ground { text: text.clone(), data });
        });
        text
    }

    /// The answers that a probe has got so far. `None` for any other request.
    pub(super) fn probe(&self) -> Option<&'a str> {
        annotation(self.request.object, keys::PROBE).filter(|_| self.request.is_dry_run())
    }

    pub(crate) fn note_matches(&self, rule_objects: &mut dyn Iterator<Item = &str>) {
        if let (Some(notes), Some(_)) = (self.notes, self.probe()) {
            notes.matches.borrow_mut().extend(rule_objects.map(str::to_owned));
        }
    }

    /// One of the project's annotations, as this install has it.
    pub fn own_key<'k>(&self, key: &'k str) -> Cow<'k, str> {
        keys::for_instance(key, self.install.instance)
    }

    /// Says that the object's controller, if it has one, may fight over what the policy has set.
    pub fn warn_of_controller(&self, overridden: &str) {
        if let Some(owner) = self.request.controller() {
            let [kind, name] = ["kind", "name"].map(|key| owner.get(key).str_or_empty());
            self.warn(format!(
                "this {} is controlled by {} {}, which may keep undoing {overridden}; if it does, aim the rule at that instead",
                self.request.kind,
                one_line(kind, 100),
                quote(name)
            ));
        }
    }

    /// Adds to the trace, if one is kept. A module keeps none, so it holds none of this code.
    #[inline]
    pub fn trace(&self, add: impl FnOnce(&mut Trace)) {
        if cfg!(not(target_arch = "wasm32"))
            && let Some(trace) = self.notes.and_then(|notes| notes.trace.as_ref())
        {
            add(&mut trace.borrow_mut());
        }
    }

    #[inline]
    pub fn is_traced(&self) -> bool {
        cfg!(not(target_arch = "wasm32")) && self.notes.is_some_and(|notes| notes.trace.is_some())
    }

    /// Says in the trace whether a rule applies.
    #[inline]
    pub fn consider(&self, rule: RuleId<'_>, standing: impl FnOnce() -> Standing) {
        self.trace(|trace| trace.consider(rule, standing()));
    }

    /// Keeps a document for as long as the request lasts.
    pub fn keep(&self, document: Document<'static>) -> Json<'a> {
        self.documents.alloc(document).root()
    }

    fn answer(
        &self,
        kind: Kind<'_>,
        answer: Result<Result<Document<'static>, SyntaxError>, String>,
    ) -> Result<Json<'a>, Stop> {
        let document = answer.and_then(|parsed| parsed.map_err(|error| format!("the answer is {error}")));
        document.map(|document| self.keep(document)).map_err(|cause| read_failed(kind, &cause))
    }

    /// Sorted by namespace and name, so that the host's order never shows.
    pub fn list(&self, query: Query<'_>) -> Result<Vec<Listed<'a>>, Stop> {
        self.list_among(query, &mut |_| true)
    }

    /// [`Self::list`], for callers that want few of many.
    pub(crate) fn list_among(
        &self,
        query: Query<'_>,
        is_wanted: &mut dyn FnMut(Json<'_>) -> bool,
    ) -> Result<Vec<Listed<'a>>, Stop> {
        let answer = self.cluster.list(query).map(|text| Document::items_among(text, is_wanted));
        let mut listed: Vec<_> = self.answer(query.kind, answer)?.items().map(Listed::new).collect();
        listed.sort_unstable_by_key(|item| (item.namespace, item.name));
        Ok(listed)
    }

    /// In the host's order.
    pub(crate) fn objects(
        &self,
        query: Query<'_>,
    ) -> Result<impl Iterator<Item = Json<'a>> + Clone + use<'a>, Stop> {
        Ok(self.answer(query.kind, self.cluster.list(query).map(Document::parse))?.get("items").items())
    }

    /// For callers that only count.
    pub fn list_unordered(
        &self,
        query: Query<'_>,
    ) -> Result<impl Iterator<Item = Listed<'a>> + use<'a>, Stop> {
        Ok(self.objects(query)?.map(Listed::new))
    }

    pub fn get(&self, query: Query<'_>, name: &str) -> Result<Option<Json<'a>>, Stop> {
        let answer = self.cluster.get(query, name).transpose();
        answer.map(|answer| self.answer(query.kind, answer.map(Document::parse))).transpose()
    }

    /// The request's Namespace, read once. `None` for a cluster-wide object.
    pub fn namespace(&self) -> Result<Option<&(Json<'a>, Labels<'a>)>, Stop> {
        if self.request.namespace.is_empty() && !self.request.is_namespace() {
            return Ok(None);
        }
        let read = || self.read_namespace().map(|namespace| (namespace, Labels::of(namespace)));
        self.namespace.get_or_init(read).as_ref().map(Some).map_err(Stop::clone)
    }

    fn read_namespace(&self) -> Result<Json<'a>, Stop> {
        if self.request.is_namespace() {
            return Ok(self.request.object);
        }
        let name = self.request.namespace;
        self.get(Query::new(Kind::NAMESPACE, None, &[]), name)?
            .ok_or_else(|| read_failed(Kind::NAMESPACE, &format!("there is none named {}", quote(name))))
    }
}

fn read_failed(kind: Kind<'_>, cause: &str) -> Stop {
    Stop::ReadFailed(format!("cannot read {} ({}): {}", kind.kind, kind.api_version, one_line(cause, 300)))
}

/// An object from the cluster.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub object: Json<'a>,
}

impl<'a> Listed<'a> {
    pub fn new(object: Json<'a>) -> Self {
        let metadata = object.get("metadata");
        Self {
            namespace: metadata.get("namespace").str_or_empty(),
            name: metadata.get("name").str_or_empty(),
            object,
        }
    }
}
