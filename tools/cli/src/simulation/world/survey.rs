//! The objects that rules may act on.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde_json::Value;
use wherewhen_shared::contract::Resource;
use wherewhen_shared::kubernetes::request::group_of;
use wherewhen_shared::text::message::names;

use super::World;
use crate::args::LabelSelector;
use crate::input::catalog::Served;
use crate::input::documents::text_at;
use crate::input::packed::{Packed, unpack_all};
use crate::input::policies::AdmissionPolicy;
use crate::objects::autoscalers;
use crate::objects::object::{self, ObjectId};
use crate::simulation::chain::Chain;

impl World {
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
        // A workload stands for its pods.
        let is_monitored = kind.kind != Resource::POD.kind
            && self
                .monitored
                .iter()
                .flat_map(Chain::policies)
                .any(|policy| policy.takes(kind.group(), &kind.resource.plural));
        let is_usual = || {
            let mut scalers = wherewhen_linked::all().filter(|known| !known.autoscalers.is_empty());
            scalers.any(|known| (known.contract)().nameable().iter().any(is))
        };
        let has_capacity = [Resource::DEPLOYMENT, Resource::STATEFUL_SET].iter().any(is)
            || autoscalers::is_kind(kind.group(), &kind.kind);
        !self.holds_rules(kind)
            && (self.live.is_none()
                || is_sent
                || is_monitored
                || has_capacity
                || !self.has_policies() && is_usual())
    }

    /// The objects in view that a rule may act on, with the workloads and autoscalers beside them.
    pub fn survey(&self, selector: Option<&LabelSelector>) -> Result<Vec<Packed>> {
        let all = self.survey_in(self.namespace.as_deref())?;
        Ok(match selector {
            Some(selector) => selected(all, selector),
            None => all,
        })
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
            self.add_gap(gap);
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

/// Those that match, with their autoscalers and the objects that hold their pod templates.
fn selected(objects: Vec<Packed>, selector: &LabelSelector) -> Vec<Packed> {
    let mut workloads = BTreeSet::new();
    for object in objects.iter().map(Packed::unpack).filter(|object| selector.matches(object)) {
        let named = [Some(autoscalers::as_target(&object)), object::template_holder(&object)];
        workloads.extend(named.into_iter().flatten().map(|workload| workload.map(str::to_owned)));
    }
    let is_selected = |packed: &Packed| {
        let object = packed.unpack();
        let named = [Some(autoscalers::as_target(&object)), autoscalers::target_of(&object)];
        named.into_iter().flatten().any(|workload| workloads.contains(&workload.map(str::to_owned)))
    };
    objects.into_iter().filter(is_selected).collect()
}
