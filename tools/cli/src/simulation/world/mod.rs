//! The policies and the objects that a command looks at, from a cluster or from files.

mod policies;
mod reading;
mod survey;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use serde_json::Value;
use wherewhen_linked::Known;
use wherewhen_shared::contract::Resource;
use wherewhen_shared::schedule::{Zone, duration};
use wherewhen_shared::text::message::names;

use crate::args::SourceArgs;
use crate::clock;
use crate::input::catalog::Catalog;
use crate::input::documents;
use crate::input::field_types;
use crate::input::kinds::Kinds;
use crate::input::live::Live;
use crate::input::packed::Packed;
use crate::input::policies::AdmissionPolicy;
use crate::objects::object::{self, ObjectId};
use crate::simulation::chain::{Chain, Outcome, PolicyTrace};
use crate::simulation::cluster::State;
use crate::simulation::request::Request;
use policies::Policies;

const USER: &str = "wherewhen";
/// A waker needs a moment, and many objects may be due together.
const GRACE: i64 = 60;

pub struct World {
    pub chain: Chain,
    /// The policies that refuse writes for a time. They let the waker's pass, so they are not in the chain.
    pub gates: Vec<AdmissionPolicy>,
    /// The policies in monitor mode, each by itself and as if it were enforced.
    pub monitored: Vec<Chain>,
    pub monitored_gates: Vec<AdmissionPolicy>,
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
        let connect = || {
            let live =
                Live::connect(&args.connection, "or give files with -p POLICIES and --cluster OBJECTS")?;
            anyhow::Ok(Arc::new(if all_namespaces { live.for_all_namespaces() } else { live }))
        };
        let named = (!args.policies.is_empty()).then(|| Policies::named(&given, notes)).transpose()?;
        let live = args.cluster.is_empty().then(connect).transpose()?;
        let policies = named.unwrap_or_else(|| Policies::installed(live.as_deref(), &files.definitions));
        let zone = Zone::named(args.zone.unwrap_or_else(|| policies.shared_zone()));
        let Policies { mut enforced, mut monitored, invalid, mut gaps } = policies;

        let mut kinds = Kinds::learn(given.iter().chain(&files.definitions).map(|document| &document.object));
        let state = live.clone().map(State::of).unwrap_or_default();
        let mut catalog = live.as_ref().map(|live| live.catalog.clone()).unwrap_or_default();
        let mut stored = BTreeMap::new();
        for (source, packed) in files.objects {
            let mut object = packed.unpack();
            let refusal = |fault| format!("{source}: the API server would refuse this object: {fault}");
            gaps.extend(field_types::fault(&object).map(refusal));
            kinds.place(&mut object, args.namespace.as_deref().unwrap_or("default"));
            state.store(&object);
            catalog.add_kind_of(&object, &kinds);
            stored.insert(ObjectId::of(&object), Packed::of(&object));
        }
        for served in catalog.all() {
            kinds.know(&served.api_version, &served.kind, served.resource.clone());
        }
        let namespace = args.namespace.clone().or_else(|| Some(live.as_ref()?.namespace.clone()));
        let is_gate = |policy: &mut AdmissionPolicy| (policy.known.gate)().is_some();
        Ok(Self {
            zone: Rc::new(zone.map_err(|problem| anyhow!(problem))?),
            gates: enforced.extract_if(.., is_gate).collect(),
            chain: Chain::at_any_time(enforced, &state),
            monitored_gates: monitored.extract_if(.., is_gate).collect(),
            monitored: monitored.into_iter().map(|policy| Chain::at_any_time(vec![policy], &state)).collect(),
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
        self.chain.policies().next().is_some()
            || !self.gates.is_empty()
            || self.monitored_policies().next().is_some()
    }

    pub fn monitored_policies(&self) -> impl Iterator<Item = &AdmissionPolicy> {
        self.monitored.iter().flat_map(Chain::policies).chain(&self.monitored_gates)
    }

    pub fn policy(&self, name: &str) -> Option<&AdmissionPolicy> {
        self.chain.policies().find(|policy| policy.name == name)
    }

    pub fn has_invalid_policies(&self) -> bool {
        !self.invalid.is_empty()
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

    pub fn add_gap(&self, gap: String) {
        self.gaps.borrow_mut().insert(gap);
    }

    pub fn write_gaps(&self, notes: &mut dyn Write) -> Result<()> {
        self.gaps().iter().try_for_each(|gap| Ok(writeln!(notes, "note: {gap}")?))
    }

    /// As the waker would send it at that time.
    pub fn wake(&self, chain: &Chain, object: &Value, now: i64) -> Result<Outcome> {
        let request = self.empty_patch(object)?;
        let outcome = chain.trace_at(&request, now)?;
        if !object::follows_workload(outcome.changed.as_ref().unwrap_or(object)) {
            return Ok(outcome);
        }
        // The policy has read this autoscaler's workload, which the waker will have woken by then too.
        let Some(workload) = self.workload_of(object)? else { return Ok(outcome) };
        let woken = chain.trace_at(&self.empty_patch(&workload)?, now)?.changed;
        self.state.replace(woken.as_ref().unwrap_or(&workload));
        chain.trace_at(&request, now)
    }

    /// As a write to it now.
    pub fn update(&self, object: &Value, old: &Value) -> Result<Outcome> {
        let old = Some(serde_json::to_string(old)?.into());
        self.chain.trace_at(&Request { old, ..self.creation(object, USER)? }, self.now)
    }

    /// As if it were created now.
    pub fn create(&self, chain: &Chain, object: &Value, user: &str) -> Result<Outcome> {
        chain.trace_at(&self.creation(object, user)?, self.now)
    }

    pub fn trace_unsent(&self, object: &Value) -> Result<Vec<PolicyTrace>> {
        self.chain.trace_unsent(&self.empty_patch(object)?, self.now)
    }

    fn creation<'r>(&self, object: &'r Value, user: &'r str) -> Result<Request<'r>> {
        let (text, resource) = (serde_json::to_string(object)?.into(), self.kinds.resource_of(object));
        Ok(Request { object, text, old: None, resource, user, uid: USER.to_owned() })
    }

    fn empty_patch<'r>(&self, object: &'r Value) -> Result<Request<'r>> {
        let request = self.creation(object, USER)?;
        Ok(Request { old: Some(Rc::clone(&request.text)), ..request })
    }

    pub fn plural_of(&self, object: &Value) -> String {
        self.kinds.resource_of(object).plural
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
}
