//! `staggerMaintenance`: whether clusters are ever all down at once.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use wherewhen_shared::Stop;
use wherewhen_shared::schedule::Comparison;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::targets::PlanId;
use wherewhen_shared::text::message::quote;

use crate::fleet::Fleet;

/// Different schedules, sorted. `None`, which comes first, is that of a cluster with no maintenance.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Plans(Vec<Option<PlanId>>);

impl Plans {
    pub fn of(clusters: &FixedBitSet, fleet: &Fleet<'_>) -> Self {
        clusters.ones().fold(Self::default(), |plans, cluster| plans.with(fleet.plan(cluster)))
    }

    pub fn with(mut self, plan: Option<PlanId>) -> Self {
        if let Err(position) = self.0.binary_search(&plan) {
            self.0.insert(position, plan);
        }
        self
    }

    pub fn and(self, others: &Self) -> Self {
        others.0.iter().fold(self, |plans, plan| plans.with(*plan))
    }

    pub fn each(&self) -> &[Option<PlanId>] {
        &self.0
    }
}

pub struct Stagger<'f, 'a> {
    constraint: &'a str,
    fleet: &'f Fleet<'a>,
    comparison: Comparison,
    outages: BTreeMap<Plans, Option<i64>>,
}

impl<'f, 'a> Stagger<'f, 'a> {
    /// `None` unless a constraint asks for it.
    pub fn of(fleet: &'f Fleet<'a>, now: i64) -> Option<Self> {
        let constraint = fleet.constraints.staggering?;
        Some(Self { constraint, fleet, comparison: Comparison::new(now), outages: BTreeMap::new() })
    }

    /// The first instant at which clusters with these plans are all down. An unknown plan may be at any time.
    pub fn outage(&mut self, plans: &Plans) -> Result<Option<i64>, Stop> {
        if plans.0.first() == Some(&None) {
            return Ok(None);
        }
        if let Some(known) = self.outages.get(plans) {
            return Ok(*known);
        }
        let schedules: Vec<_> =
            plans.0.iter().flatten().filter_map(|plan| self.fleet.maintenance.schedule(*plan)).collect();
        let outage = self.comparison.first_together(&schedules).map_err(|limit| {
            Stop::reject(format!("constraint {} cannot be checked: {limit}", quote(self.constraint)))
        })?;
        self.outages.insert(plans.clone(), outage);
        Ok(outage)
    }

    /// What is against these clusters, if anything.
    pub fn objection(&mut self, chosen: &FixedBitSet) -> Result<Option<String>, Stop> {
        Ok(self.outage(&Plans::of(chosen, self.fleet))?.map(|instant| {
            format!(
                "constraint {} requires that one cluster is always up, but maintenance takes down {} at {}",
                quote(self.constraint),
                self.fleet.names(chosen.ones()),
                format_utc(instant)
            )
        }))
    }
}
