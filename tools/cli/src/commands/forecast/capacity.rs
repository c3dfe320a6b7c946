//! What the workloads request over time, against what their owners would have. An autoscaler makes that a range.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Serialize, Serializer};
use serde_json::Value;
use wherewhen_shared::schedule::Zone;

use super::size::Size;
use crate::objects::{autoscalers, object};
use crate::output::words::Time;

const HOUR: i64 = 3600;

/// One workload's, or one autoscaler's.
pub struct Sizes {
    workload: [String; 3],
    /// The workload whose pod template it uses.
    template_holder: Option<[String; 3]>,
    owners: Size,
    /// Each from its time on. The first is from the start.
    pub steps: Vec<(i64, Size)>,
}

impl Sizes {
    pub fn new(owners: &Value) -> Option<Self> {
        let workload = autoscalers::target_of(owners).unwrap_or_else(|| autoscalers::as_target(owners));
        Some(Self {
            workload: workload.map(str::to_owned),
            template_holder: object::template_holder(owners).map(|holder| holder.map(str::to_owned)),
            owners: Size::of(owners)?,
            steps: Vec::new(),
        })
    }

    fn at(&self, instant: i64) -> Size {
        let past = self.steps.partition_point(|(since, _)| *since <= instant);
        past.checked_sub(1).and_then(|last| self.steps.get(last)).map_or(self.owners, |(_, size)| *size)
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Amount {
    #[serde(serialize_with = "rounded")]
    pub least: f64,
    #[serde(serialize_with = "rounded")]
    pub most: f64,
}

fn rounded<S: Serializer>(amount: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64((amount * 1000.0).round() / 1000.0)
}

impl Amount {
    fn add(&mut self, least: f64, most: f64, times: f64) {
        (self.least, self.most) = (self.least + least * times, self.most + most * times);
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub cpu_hours: Amount,
    pub memory_gib_hours: Amount,
    /// `None` unless a price is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Amount>,
}

/// For an hour.
#[derive(Clone, Copy)]
pub struct Prices {
    pub core: f64,
    pub gib: f64,
}

impl Totals {
    fn price(&mut self, prices: Option<Prices>) {
        self.cost = prices.map(|Prices { core, gib }| {
            let mut cost = Amount::default();
            cost.add(self.cpu_hours.least, self.cpu_hours.most, core);
            cost.add(self.memory_gib_hours.least, self.memory_gib_hours.most, gib);
            cost
        });
    }

    pub fn is_nothing(&self) -> bool {
        self.cpu_hours.most == 0.0 && self.memory_gib_hours.most == 0.0
    }
}

/// What the rules hold back of the owners' requests, and what they add to them.
#[derive(Default, Serialize)]
pub struct Balance {
    pub saved: Totals,
    pub added: Totals,
}

#[derive(Serialize)]
pub struct Hour {
    pub start: Time,
    /// The mean of the requested cores.
    pub cpu: Amount,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Capacity {
    pub hours: Vec<Hour>,
    #[serde(flatten)]
    pub all: Balance,
    /// Those in which the rules make a difference.
    pub namespaces: BTreeMap<String, Balance>,
    /// The autoscalers whose workload is not among the objects, and which therefore do not count.
    pub without_workload: usize,
    /// Likewise, the Rollouts whose `workloadRef` names none of the objects.
    pub without_template: usize,
}

/// A workload at one time: the replicas that it may have, and what each requests.
#[derive(Clone, Copy)]
struct Fleet {
    least: f64,
    most: f64,
    pod: [f64; 2],
}

impl Fleet {
    fn of(workload: Size, autoscaler: Option<Size>) -> Option<Self> {
        let Size::Workload { replicas, pod } = workload else { return None };
        Some(match autoscaler {
            // An HPA leaves a workload at zero alone.
            Some(Size::Autoscaler { least, most, wakes_from_zero }) if wakes_from_zero || replicas > 0.0 => {
                Self { least, most: most.max(least), pod }
            }
            _ => Self { least: replicas, most: replicas, pod },
        })
    }

    fn requests(self, demand: f64) -> [f64; 2] {
        self.pod.map(|amount| amount * demand.max(self.least).min(self.most))
    }
}

impl Balance {
    /// The demand is not known, and the difference is greatest and least where it meets a bound.
    fn add(&mut self, ruled: Fleet, owners: Fleet, hours: f64) {
        let (mut lowest, mut highest) = ([f64::MAX; 2], [f64::MIN; 2]);
        for demand in [ruled.least, ruled.most, owners.least, owners.most] {
            let differences = ruled
                .requests(demand)
                .into_iter()
                .zip(owners.requests(demand))
                .map(|(with, without)| with - without);
            for ((lowest, highest), difference) in lowest.iter_mut().zip(&mut highest).zip(differences) {
                (*lowest, *highest) = (lowest.min(difference), highest.max(difference));
            }
        }
        let saved = [&mut self.saved.cpu_hours, &mut self.saved.memory_gib_hours];
        let added = [&mut self.added.cpu_hours, &mut self.added.memory_gib_hours];
        for ((saved, added), (lowest, highest)) in
            saved.into_iter().zip(added).zip(lowest.into_iter().zip(highest))
        {
            saved.add((-highest).max(0.0), (-lowest).max(0.0), hours);
            added.add(lowest.max(0.0), highest.max(0.0), hours);
        }
    }
}

impl Capacity {
    pub fn of(all: &[Sizes], span: Range<i64>, zone: &Zone, prices: Option<Prices>) -> Self {
        let first = span.start - zone.local(span.start).rem_euclid(HOUR);
        let hours = (first..span.end)
            .step_by(HOUR as usize)
            .map(|start| Hour { start: Time(start), cpu: Amount::default() });
        let mut capacity = Self { hours: hours.collect(), ..Self::default() };
        let (workloads, scalers): (Vec<_>, Vec<_>) =
            all.iter().partition(|sizes| matches!(sizes.owners, Size::Workload { .. }));
        let mut scalers: BTreeMap<_, _> = scalers.into_iter().map(|sizes| (&sizes.workload, sizes)).collect();
        let by_name: BTreeMap<_, _> = workloads.iter().map(|sizes| (&sizes.workload, *sizes)).collect();
        for workload in workloads {
            let holder = workload.template_holder.as_ref().and_then(|name| by_name.get(name).copied());
            capacity.without_template += usize::from(workload.template_holder.is_some() && holder.is_none());
            let scaler = scalers.remove(&workload.workload);
            let steps = [Some(workload), scaler, holder].into_iter().flatten().flat_map(|sizes| &sizes.steps);
            let edges: BTreeSet<_> = steps.map(|(since, _)| *since).chain([span.start, span.end]).collect();
            let owners = Fleet::of(
                workload.owners.with_pod_of(holder.map(|sizes| sizes.owners)),
                scaler.map(|sizes| sizes.owners),
            );
            for (&start, &end) in edges.iter().zip(edges.iter().skip(1)) {
                let size = workload.at(start).with_pod_of(holder.map(|sizes| sizes.at(start)));
                if let Some((ruled, owners)) =
                    Fleet::of(size, scaler.map(|sizes| sizes.at(start))).zip(owners)
                {
                    let hours = (end - start) as f64 / HOUR as f64;
                    let [namespace, ..] = &workload.workload;
                    capacity.all.add(ruled, owners, hours);
                    capacity.namespaces.entry(namespace.clone()).or_default().add(ruled, owners, hours);
                    capacity.add_hours(ruled, start..end, first, &span);
                }
            }
        }
        capacity.namespaces.retain(|_, Balance { saved, added }| !(saved.is_nothing() && added.is_nothing()));
        for Balance { saved, added } in capacity.namespaces.values_mut().chain([&mut capacity.all]) {
            saved.price(prices);
            added.price(prices);
        }
        Self { without_workload: scalers.len(), ..capacity }
    }

    fn add_hours(
        &mut self,
        Fleet { least, most, pod: [cores, _] }: Fleet,
        time: Range<i64>,
        first: i64,
        span: &Range<i64>,
    ) {
        let touched = self.hours.iter_mut().skip(((time.start - first) / HOUR) as usize);
        for Hour { start: Time(start), cpu } in touched.take_while(|hour| hour.start.0 < time.end) {
            let within = |time: &Range<i64>| (time.end.min(*start + HOUR) - time.start.max(*start)) as f64;
            cpu.add(least * cores, most * cores, within(&time) / within(span));
        }
    }
}
