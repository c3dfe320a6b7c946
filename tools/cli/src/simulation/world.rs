//! The policies and the objects that a command looks at, from a cluster or from files.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use serde_json::Value;
use wherewhen_installed::ClusterAdmissionPolicy;
use wherewhen_linked::Known;
use wherewhen_shared::contract::Resource;
use wherewhen_shared::kubernetes::request::group_of;
use wherewhen_shared::schedule::{Zone, duration};
use wherewhen_shared::text::message::{did_you_mean, names, quote};

use crate::args::SourceArgs;
use crate::clock;
use crate::input::catalog::{Catalog, Served};
use crate::input::documents::{self, Document, text_at};
use crate::input::kinds::Kinds;
use crate::input::live::{Forbidden, Live};
use crate::input::packed::{Packed, unpack_all};
use crate::input::policies::{self, AdmissionPolicy};
use crate::objects::autoscalers;
use crate::objects::object::{self, ObjectId};
use crate::simulation::chain::{Chain, Outcome, PolicyTrace, Request};
use crate::simulation::cluster::State;

const USER: &str = "wherewhen";
/// A waker needs a moment, and many objects may be due together.
const GRACE: i64 = 60;

pub struct World {
    pub chain: Chain,
    /// The policies that refuse writes for a time. They let the waker's pass, so they are not in the chain.
    pub gates: Vec<AdmissionPolicy>,
    pub now: i64,
    pub zone: Rc<Zone>,
    pub live: Option<Arc<Live>>,
    pub catalog: Catalog,
    /// The project's own kinds of rule object that have a status.
    pub own_rule_kinds: Vec<Resource>,
    /// `None` stands for all.
    pub namespace: Option<String>,
    /// Whether the objects are a cluster's, but the time or the policies are not.
    is_hypothetical: bool,
    /// The cluster's policies that cannot be run, since their settings have faults.
    invalid: Vec<AdmissionPolicy>,
    files: BTreeMap<ObjectId, Packed>,
    /// The workloads that autoscalers have named, as they are stored.
    workloads: RefCell<BTreeMap<[String; 3], Option<Packed>>>,
    kinds: Kinds,
    state: State,
    gaps: RefCell<BTreeSet<String>>,
    has_refusals: Cell<bool>,
}

impl World {
    pub fn open(args: &SourceArgs, all_namespaces: bool, notes: &mut dyn Write) -> Result<Self> {
        let given = documents::load_with_notes(&args.policies, notes)?;
        let files = documents::load_packed(&args.cluster, notes)?;
        let mut policies =
            if args.policies.is_empty() { Vec::new() } else { policies::recognise(&given, notes)? };
        let live =
            args.cluster.is_empty().then(|| Live::connect(args.connection()).map(Arc::new)).transpose()?;
        let mut gaps = BTreeSet::new();
        if policies.is_empty() {
            match own_policies(live.as_deref(), &files.definitions) {
                Ok(own) => policies = own,
                Err(why) => drop(gaps.insert(format!(
                    "{why:#}. Without the policies, this is only what the objects' own records tell: not where a rule is written, until when a value holds, or what comes next. -p gives them from files"
                ))),
            }
        }
        if !args.policies.is_empty() {
            AdmissionPolicy::require_valid(&policies)?;
        }
        let invalid: Vec<_> = policies.extract_if(.., |policy| policy.reads().is_err()).collect();
        for policy in &invalid {
            let faults = policy.reads().err().map(|faults| policy.describe(&faults)).unwrap_or_default();
            gaps.insert(format!(
                "policy {} cannot be run, so its objects are shown as their own records tell. Its settings are not valid: {}",
                policy.name,
                faults.join("; ")
            ));
        }
        // These change nothing, and only repeat what another policy has decided.
        policies
            .retain(|policy| policy.settings().get("mode").as_str() != Some("verify") && !policy.is_guard());
        for policy in policies.extract_if(.., |policy| policy.is_monitoring() && args.policies.is_empty()) {
            gaps.insert(format!("policy {} is left out, since it is in monitor mode", policy.name));
        }
        // Whoever names such a policy wants to see what it would do.
        policies.iter_mut().for_each(|policy| policy.manifest.spec.mode = None);

        let mut kinds = Kinds::learn(given.iter().chain(&files.definitions).map(|document| &document.object));
        let state = live.clone().map(State::of).unwrap_or_default();
        let mut catalog = live.as_ref().map(|live| live.catalog.clone()).unwrap_or_default();
        let mut stored = BTreeMap::new();
        for (_, packed) in files.objects {
            let mut object = packed.unpack();
            kinds.place(&mut object, args.namespace.as_deref().unwrap_or("default"));
            state.store(&object);
            catalog.add_kind_of(&object, &kinds);
            stored.insert(ObjectId::of(&object), Packed::of(&object));
        }
        for served in catalog.all() {
            kinds.know(&served.api_version, &served.kind, served.resource.clone());
        }
        let namespace = args.namespace.clone().or_else(|| Some(live.as_ref()?.namespace.clone()));
        let zone = Zone::named(args.zone.unwrap_or_else(|| shared_zone(&policies)));
        Ok(Self {
            zone: Rc::new(zone.map_err(|problem| anyhow!(problem))?),
            gates: policies.extract_if(.., |policy| (policy.known.gate)().is_some()).collect(),
            chain: Chain::at_any_time(policies, &state),
            now: args.at.unwrap_or_else(clock::now),
            is_hypothetical: live.is_some() && (args.at.is_some() || !args.policies.is_empty()),
            namespace: if all_namespaces { None } else { namespace },
            live,
            catalog,
            own_rule_kinds: wherewhen_linked::all().filter_map(Known::rule_kind_with_status).collect(),
            invalid,
            files: stored,
            workloads: RefCell::default(),
            kinds,
            state,
            gaps: RefCell::new(gaps),
            has_refusals: Cell::new(false),
        })
    }

    pub fn has_policies(&self) -> bool {
        self.chain.policies().next().is_some() || !self.gates.is_empty()
    }

    pub fn policy(&self, name: &str) -> Option<&AdmissionPolicy> {
        self.chain.policies().find(|policy| policy.name == name)
    }

    /// Whether it is known what every policy does.
    pub fn knows_all_policies(&self) -> bool {
        self.has_policies() && self.invalid.is_empty()
    }

    /// The furthest ahead that any time policy heeds `suspend-until`. `None` if one has no maximum, or none is known.
    pub fn latest_suspension(&self) -> Option<i64> {
        let maximum = |policy: &AdmissionPolicy| {
            duration::parse(policy.settings().get("maximumSuspension").as_str()?, 0).ok()
        };
        let timed = self.chain.policies().filter(|policy| policy.is_timed());
        let longest = timed.map(maximum).collect::<Option<Vec<_>>>()?.into_iter().max()?;
        Some(self.now + longest)
    }

    /// Whether some kind that rules may act on could not be listed.
    pub fn has_refusals(&self) -> bool {
        self.has_refusals.get()
    }

    /// Whether every read so far has been allowed.
    pub fn is_complete(&self) -> bool {
        !self.has_refusals.get() && self.state.failed_reads().is_empty()
    }

    /// What the answer lacks, and why.
    pub fn gaps(&self) -> Vec<String> {
        let assumed = self.state.assumed_namespaces();
        let assumed = (!assumed.is_empty()).then(|| {
            format!(
                "these namespaces are taken to have no labels, since no input holds them: {}",
                names(assumed)
            )
        });
        let failed = self
            .state
            .failed_reads()
            .into_iter()
            .map(|why| format!("the policies could not be run in full: {why}"));
        self.gaps.borrow().iter().cloned().chain(failed).chain(assumed).collect()
    }

    pub fn write_gaps(&self, notes: &mut dyn Write) -> Result<()> {
        self.gaps().iter().try_for_each(|gap| Ok(writeln!(notes, "note: {gap}")?))
    }

    /// As the waker would send it at that time.
    pub fn wake(&self, object: &Value, now: i64) -> Result<Outcome> {
        let outcome = self.send(object, Some(object), USER, now)?;
        if !object::follows_workload(outcome.changed.as_ref().unwrap_or(object)) {
            return Ok(outcome);
        }
        // The policy has read this autoscaler's workload, which the waker will have woken by then too.
        let Some(workload) = self.workload_of(object)? else { return Ok(outcome) };
        let woken = self.send(&workload, Some(&workload), USER, now)?.changed;
        self.state.replace(woken.as_ref().unwrap_or(&workload));
        self.send(object, Some(object), USER, now)
    }

    /// `None` also if it may not be read.
    pub fn workload_of(&self, autoscaler: &Value) -> Result<Option<Value>> {
        let Some(target @ [namespace, kind, name]) = autoscalers::target_of(autoscaler) else {
            return Ok(None);
        };
        let Some(kind) = self.catalog.all().iter().find(|served| served.kind == kind) else {
            return Ok(None);
        };
        let key = target.map(str::to_owned);
        if let Some(known) = self.workloads.borrow().get(&key) {
            return Ok(known.as_ref().map(Packed::unpack));
        }
        let found = match &self.live {
            Some(live) => match live.get(kind, Some(namespace), name) {
                Err(error) if error.is::<Forbidden>() => None,
                read => read?.as_ref().map(Packed::of),
            },
            None => {
                let [namespace, kind_name, name] = key.clone();
                let id = ObjectId { namespace, kind: kind_name, name, group: kind.group().to_owned() };
                self.files.get(&id).cloned()
            }
        };
        self.workloads.borrow_mut().insert(key, found.clone());
        Ok(found.map(|packed| packed.unpack()))
    }

    pub fn send(&self, object: &Value, old: Option<&Value>, user: &str, now: i64) -> Result<Outcome> {
        self.chain.trace_at(&self.request(object, old, user), now)
    }

    pub fn trace_unsent(&self, object: &Value) -> Result<Vec<PolicyTrace>> {
        self.chain.trace_unsent(&self.request(object, Some(object), USER), self.now)
    }

    fn request<'r>(&self, object: &'r Value, old: Option<&Value>, user: &'r str) -> Request<'r> {
        let resource = self.kinds.resource_of(object);
        Request { object, old: old.map(Value::to_string), resource, user, uid: USER.to_owned() }
    }

    pub fn plural_of(&self, object: &Value) -> String {
        self.kinds.resource_of(object).plural
    }

    /// The namespaces in view. One request reads them all, for the policies too.
    pub fn namespaces(&self) -> Result<BTreeSet<String>> {
        if let Some(name) = &self.namespace {
            return Ok([name.clone()].into());
        }
        let mut names: BTreeSet<_> = self.files.keys().map(|id| id.namespace.clone()).collect();
        if let Some(kind) = self.catalog.get("", Resource::NAMESPACE.kind) {
            for namespace in unpack_all(self.list_allowed(kind, None)?.unwrap_or_default()) {
                self.state.replace(&namespace);
                names.insert(ObjectId::of(&namespace).name);
            }
        }
        names.remove("");
        Ok(names)
    }

    /// As `deployments.apps`.
    pub fn resource_name(&self, object: &Value) -> String {
        let name = format!("{}.{}", self.kinds.resource_of(object).plural, ObjectId::of(object).group);
        name.trim_end_matches('.').to_owned()
    }

    /// The due time that it has missed.
    pub fn overdue_since(&self, object: &Value) -> Option<i64> {
        object::due_times(object).min().filter(|due| !self.is_hypothetical && due + GRACE < self.now)
    }

    /// Whether the stored objects ought to be what the policies make of them.
    pub fn is_actual(&self) -> bool {
        self.live.is_some() && !self.is_hypothetical
    }

    /// `words` are `KIND/NAME`, or `KIND` and `NAME`.
    pub fn find(&self, words: &[String]) -> Result<Value> {
        let joined = words.join("/");
        let Some((word, name)) =
            joined.split_once('/').filter(|(word, name)| !word.is_empty() && !name.is_empty())
        else {
            bail!("{} does not name an object; write KIND/NAME, as deployment/web", quote(&joined))
        };
        let holder = if self.live.is_some() {
            "the cluster has no kind"
        } else {
            "the files hold no object of the kind"
        };
        let kind = self.catalog.called(word).map_err(|help| anyhow!("{holder} {help}"))?;
        let namespace = self.namespace.as_deref().filter(|_| kind.resource.is_namespaced);
        let mut found = match &self.live {
            Some(live) => Vec::from_iter(live.get(kind, namespace, name)?),
            None => unpack_all(self.list(kind, namespace)?)
                .filter(|object| text_at(object, "/metadata/name") == name)
                .collect(),
        };
        if found.len() > 1 {
            let namespaces = names(found.iter().map(|object| text_at(object, "/metadata/namespace")));
            bail!("there is a {} {} in each of {namespaces}; choose one with -n", kind.kind, quote(name));
        }
        found.pop().ok_or_else(|| {
            let others = unpack_all(self.list(kind, namespace).unwrap_or_default());
            let help = match did_you_mean(name, others.map(|object| ObjectId::of(&object).name)) {
                none if none.is_empty() => "; check the name, and -n".to_owned(),
                help => help,
            };
            let within = namespace.map(|name| format!(" in namespace {name}")).unwrap_or_default();
            anyhow!("there is no {} {}{within}{help}", kind.kind, quote(name))
        })
    }

    fn list(&self, kind: &Served, namespace: Option<&str>) -> Result<Vec<Packed>> {
        let is_wanted = |id: &ObjectId| {
            (id.kind == kind.kind && id.group == kind.group())
                && (!kind.resource.is_namespaced || namespace.is_none_or(|name| name == id.namespace))
        };
        match &self.live {
            Some(live) => live.list(kind, namespace),
            None => Ok(self
                .files
                .iter()
                .filter(|(id, _)| is_wanted(id))
                .map(|(_, object)| object.clone())
                .collect()),
        }
    }

    /// [`Self::list`], where a refusal leaves a gap.
    pub fn list_allowed(&self, kind: &Served, namespace: Option<&str>) -> Result<Option<Vec<Packed>>> {
        match self.list(kind, namespace) {
            Err(error) if error.is::<Forbidden>() => {
                self.gaps.borrow_mut().insert(format!("{} are left out: {error}", kind.resource.plural));
                self.has_refusals.set(true);
                Ok(None)
            }
            listed => listed.map(Some),
        }
    }

    pub fn namespace_object(&self, name: &str) -> Value {
        serde_json::from_str(&self.state.namespace(name)).unwrap_or_default()
    }

    /// `None` also if it may not be read.
    pub fn stored_namespace(&self, name: &str) -> Result<Option<Value>> {
        let Some(kind) = self.catalog.get("", "Namespace") else { return Ok(None) };
        let Some(live) = &self.live else {
            return Ok(self.files.get(&ObjectId::of_namespace(name)).map(Packed::unpack));
        };
        match live.get(kind, None, name) {
            Err(error) if error.is::<Forbidden>() => Ok(None),
            read => read,
        }
    }

    /// The rule objects that a policy reads.
    pub fn rule_kind(&self, policy: &AdmissionPolicy) -> Option<&Served> {
        let [api_version, kind] =
            ["/rulesFrom/apiVersion", "/rulesFrom/kind"].map(|at| text_at(&policy.spec.settings, at));
        self.catalog.get(group_of(api_version), kind)
    }

    fn holds_rules(&self, kind: &Served) -> bool {
        let own = self.own_rule_kinds.iter().map(|resource| resource.kind);
        let named = self.chain.policies().filter_map(|policy| Some(self.rule_kind(policy)?.kind.as_str()));
        own.chain(named).any(|rules| rules == kind.kind)
    }

    fn may_change_with_time(&self, kind: &Served) -> bool {
        let is = |resource: &Resource| resource.group() == kind.group() && resource.kind == kind.kind;
        let is_sent = self
            .chain
            .policies()
            .chain(&self.invalid)
            .any(|policy| policy.is_timed() && policy.takes(kind.group(), &kind.resource.plural));
        let is_usual = || {
            let mut scalers = wherewhen_linked::all().filter(|known| !known.autoscalers.is_empty());
            scalers.any(|known| (known.contract)().nameable().iter().any(is))
        };
        let has_capacity = [Resource::DEPLOYMENT, Resource::STATEFUL_SET].iter().any(is)
            || autoscalers::is_kind(kind.group(), &kind.kind);
        !self.holds_rules(kind)
            && (self.live.is_none() || is_sent || has_capacity || !self.has_policies() && is_usual())
    }

    /// The objects in view that a rule may act on, with the workloads and autoscalers beside them.
    pub fn survey(&self) -> Result<Vec<Packed>> {
        self.survey_in(self.namespace.as_deref())
    }

    /// Without the policies, nothing says which kinds they act on. This gives the objects that they have marked,
    /// among the other kinds that may be listed.
    pub fn marked_in_other_kinds(&self, namespace: &str) -> Result<Vec<Value>> {
        let mut marked = Vec::new();
        let mut unlisted = Vec::new();
        for kind in self.catalog.all() {
            let is_never_ruled = ["Secret", "Event"].contains(&kind.kind.as_str()) || self.holds_rules(kind);
            if !kind.resource.is_namespaced || is_never_ruled || self.may_change_with_time(kind) {
                continue;
            }
            match self.list(kind, Some(namespace)) {
                Ok(listed) => marked.extend(
                    unpack_all(listed).filter(|object| object::timed_installs(object).next().is_some()),
                ),
                Err(_) => unlisted.push(&kind.resource.plural),
            }
        }
        if !unlisted.is_empty() {
            let gap = format!("if a policy acts on any of these, they are left out: {}", names(unlisted));
            self.gaps.borrow_mut().insert(gap);
        }
        Ok(marked)
    }

    pub fn survey_in(&self, namespace: Option<&str>) -> Result<Vec<Packed>> {
        let (mut objects, mut is_any_allowed, mut kinds) = (Vec::new(), false, 0);
        for kind in self.catalog.all().iter().filter(|kind| self.may_change_with_time(kind)) {
            if kind.resource.is_namespaced || namespace.is_none() {
                let listed = self.list_allowed(kind, namespace)?;
                (is_any_allowed, kinds) = (is_any_allowed || listed.is_some(), kinds + 1);
                for packed in listed.into_iter().flatten() {
                    let object = packed.unpack();
                    objects.extend((!object::is_passive(&object)).then(|| (ObjectId::of(&object), packed)));
                }
            }
        }
        if kinds > 0 && !is_any_allowed {
            bail!("nothing can be listed here; try another namespace with -n:\n{}", self.gaps().join("\n"));
        }
        objects.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(objects.into_iter().map(|(_, object)| object).collect())
    }
}

fn own_policies(live: Option<&Live>, files: &[Document]) -> Result<Vec<AdmissionPolicy>> {
    let others = &mut std::io::sink();
    let (found, holder) = match live {
        None => (policies::recognise_any(files, others)?, "the files hold"),
        Some(live) => {
            let kind = live.catalog.get(ClusterAdmissionPolicy::GROUP, ClusterAdmissionPolicy::KIND);
            let listed = kind.map(|kind| live.list(kind, None)).transpose()?.unwrap_or_default();
            let listed =
                unpack_all(listed).map(|object| Document { source: "the cluster".to_owned(), object });
            (policies::recognise_any(&listed.collect::<Vec<_>>(), others)?, "the cluster has")
        }
    };
    anyhow::ensure!(!found.is_empty(), "{holder} no wherewhen policy");
    Ok(found)
}

fn shared_zone(policies: &[AdmissionPolicy]) -> &'static str {
    let entries = policies.iter().flat_map(|policy| (policy.known.timetable)(policy.settings(), &[]).entries);
    let mut zones: BTreeSet<_> = entries.map(|entry| entry.schedule.zone().name()).collect();
    if zones.is_empty() {
        let defaults = policies.iter().filter_map(|policy| policy.settings().get("defaultTimeZone").as_str());
        zones.extend(defaults.filter_map(|name| Some(Zone::named(name).ok()?.name())));
    }
    zones.pop_first().filter(|_| zones.is_empty()).unwrap_or("UTC")
}
