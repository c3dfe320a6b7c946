//! `sleep` and `ceiling`: what a rule takes away.

use wherewhen_shared::contract::{Fields, Schema};
use wherewhen_shared::fields;
use wherewhen_shared::kubernetes::selector::Selector;
use wherewhen_shared::reading::Input;

use crate::kinds::Layout;

pub const CEILING: Fields = fields! {
    /// The most replicas. On an autoscaler it caps the maximum, and the minimum with it.
    "replicas": Schema::integer(0..=i32::MAX.into()),
    /// Caps an autoscaler's minimum alone.
    "minReplicas": Schema::integer(0..=i32::MAX.into()),
};

#[derive(Clone, Copy)]
pub enum Lowering {
    Sleep,
    Ceiling { replicas: Option<u32>, min_replicas: Option<u32> },
}

impl Lowering {
    /// `target` is `None` for every kind, or for one that could not be read.
    pub fn read_sleep(input: Input<'_, '_>, target: Option<Layout<'_>>) -> Option<Self> {
        input.object(&[])?;
        if target.is_some_and(|target| target.lowest_ceiling().is_none() && !target.can_sleep()) {
            return input.fail("cannot apply: this kind takes only floors");
        }
        Some(Self::Sleep)
    }

    pub fn read_ceiling(input: Input<'_, '_>, target: Option<Layout<'_>>) -> Option<Self> {
        let input = input.object(&[CEILING.keys])?;
        let [replicas, min_replicas] = ["replicas", "minReplicas"].map(|key| input.get(key));
        if !(replicas.is_given() || min_replicas.is_given()) {
            return input.fail("needs replicas, minReplicas or both");
        }
        let is_autoscaler = target.is_some_and(|target| target.is_autoscaler());
        let lowest = target.map_or(Some(0), |target| target.lowest_ceiling());
        let read = |field: Input<'_, '_>, lowest: Option<u32>| match (
            field.integer(0..=i32::MAX.unsigned_abs())?,
            lowest,
        ) {
            (_, None) => field.fail("cannot apply: this kind takes no ceiling"),
            (count, Some(lowest)) if count < lowest => field.fail(format_args!(
                "must be at least {lowest} for this kind; to turn a workload off, use strategy.sleep"
            )),
            (count, _) => Some(count),
        };
        if min_replicas.is_given() && target.is_some() && lowest.is_some() && !is_autoscaler {
            min_replicas.fault("cannot apply: only an autoscaler has a minimum; use replicas");
        }
        Some(Self::Ceiling {
            replicas: read(replicas, lowest.map(|lowest| lowest.max(is_autoscaler.into()))),
            min_replicas: read(min_replicas, lowest),
        })
    }

    /// One slip in the settings must not turn a whole cluster off, nor a tenant anything at all.
    pub fn check_origin(&self, rule: Input<'_, '_>, is_object: bool, objects_may_lower: bool) {
        let has_namespaces =
            rule.get("namespaces").is_given() || Selector::is_narrowing(rule.json.get("namespaceSelector"));
        if is_object && !objects_may_lower {
            rule.get("strategy")
                .fault("may not lower anything: the policy's settings do not have allowLowering: true");
        }
        if is_object || !matches!(self, Self::Sleep) {
            return;
        }
        if !has_namespaces {
            rule.fault(
                "puts workloads to sleep, so it needs namespaces, or a namespaceSelector that is not empty",
            );
        }
        let is_bare = |item: &Input<'_, '_>| {
            item.json.as_str().is_some_and(|text| text.starts_with('*') && text.trim_matches('*').is_empty())
        };
        if rule.json.get("namespaces").is_array()
            && let Some(bare) = rule.get("namespaces").items().find(is_bare)
        {
            bare.fault("would put every namespace to sleep; give a pattern such as preview-*, or a namespaceSelector");
        }
    }
}
