//! The inventory as intents see it: clusters named `provider/name`.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use wherewhen_shared::Context;
use wherewhen_shared::targets::{Maintenance, PlanId, Survey, Target};
use wherewhen_shared::text::message::{clip, hint, quote, some_of};

use crate::constraint::Constraints;

/// A position in the fleet, which is in order of name.
pub type ClusterId = usize;

/// A provider, a label key, and its value if one is asked for.
pub type LabelQuery<'a> = (&'a str, &'a str, Option<&'a str>);

pub struct Fleet<'a> {
    clusters: Vec<Target<'a>>,
    pub constraints: Constraints<'a>,
    pub maintenance: Maintenance<'a>,
    /// The audit scanner sends objects that were placed long ago, and nothing leaves for maintenance.
    heeds_maintenance: bool,
}

impl<'a> Fleet<'a> {
    pub fn new(survey: Survey<'a>, constraints: Constraints<'a>, context: &Context<'_>) -> Self {
        let Survey { mut targets, maintenance } = survey;
        let mut has_namesakes = false;
        for namesakes in targets.chunk_by_mut(|a, b| a.id.name == b.id.name).filter(|run| run.len() > 1) {
            namesakes.sort_by_key(|target| (target.provider, target.is_listed));
            has_namesakes = true;
        }
        if has_namesakes {
            targets.dedup_by(|later, first| is_twin(later, first, context));
        }
        Self { clusters: targets, constraints, maintenance, heeds_maintenance: !context.request.is_audit() }
    }

    pub fn has_capacities(&self) -> bool {
        self.clusters.iter().any(|target| target.capacity.is_some())
    }

    pub fn targets_mut(&mut self) -> &mut [Target<'a>] {
        &mut self.clusters
    }

    pub fn len(&self) -> usize {
        self.clusters.len()
    }

    /// Groups can overlap heavily, so sets of clusters are bits.
    pub fn set(&self, clusters: impl IntoIterator<Item = ClusterId>) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.len());
        set.extend(clusters);
        set
    }

    pub fn target(&self, cluster: ClusterId) -> Option<&Target<'a>> {
        self.clusters.get(cluster)
    }

    pub fn label(&self, cluster: ClusterId, key: &str) -> Option<&'a str> {
        self.target(cluster)?.label(key)
    }

    /// `None` for a cluster that has no maintenance.
    pub fn plan(&self, cluster: ClusterId) -> Option<PlanId> {
        self.maintenance.plan_of(self.target(cluster)?)
    }

    /// Each as `provider/name`.
    pub fn full_names(&self, clusters: impl IntoIterator<Item = ClusterId>) -> impl Iterator<Item = String> {
        clusters
            .into_iter()
            .filter_map(|cluster| self.target(cluster))
            .map(|target| name_parts(target).concat())
    }

    /// For messages.
    pub fn names(&self, clusters: impl IntoIterator<Item = ClusterId>) -> String {
        let targets = clusters.into_iter().filter_map(|cluster| self.target(cluster));
        some_of(targets, ", ", |target| clip(&name_parts(target).concat()).into_owned())
    }

    pub fn find(&self, provider: &str, name: &str) -> Option<ClusterId> {
        self.clusters
            .binary_search_by_key(&(name, Some(provider)), |target| (target.id.name, target.provider))
            .ok()
    }

    /// The clusters that `provider/name`, or a bare name, may mean.
    pub fn meant_by(&self, text: &str) -> std::ops::Range<ClusterId> {
        match text.split_once('/') {
            Some((provider, name)) => self.find(provider, name).map_or(0..0, |cluster| cluster..cluster + 1),
            None => {
                self.clusters.partition_point(|target| target.id.name < text)
                    ..self.clusters.partition_point(|target| target.id.name <= text)
            }
        }
    }

    /// Why `text` does not mean one cluster. This compares it with every name, so call it for few.
    pub fn explain_unknown(&self, text: &str) -> String {
        let meant = self.meant_by(text);
        if !meant.is_empty() {
            return format!("{} could be any of {}; give the provider too", quote(text), self.names(meant));
        }
        let nameable = self.full_names((0..self.len()).filter(|cluster| !self.is_off_limits(*cluster)));
        let help = match text.contains('/') {
            true => hint(text, nameable.filter(|name| name.contains('/'))),
            false => hint(text, nameable.map(|name| name.rsplit('/').next().unwrap_or_default().to_owned())),
        };
        format!("there is no cluster {}{help}", quote(text))
    }

    /// The clusters of each query, found in one pass. Restricted ones are left out.
    pub fn labelled(
        &self,
        queries: impl Iterator<Item = LabelQuery<'a>>,
    ) -> BTreeMap<LabelQuery<'a>, FixedBitSet> {
        let mut by_key: BTreeMap<&str, BTreeMap<_, FixedBitSet>> = BTreeMap::new();
        for (provider, key, value) in queries {
            by_key.entry(key).or_default().entry((value, provider)).or_insert_with(|| self.set([]));
        }
        for (cluster, target) in
            self.clusters.iter().enumerate().filter(|(cluster, _)| !self.is_off_limits(*cluster))
        {
            for (key, value) in target.labels.members() {
                let Some((wanted, provider)) = by_key.get_mut(key).zip(target.provider) else { continue };
                for value in [None, Some(value.as_text().unwrap_or_default())] {
                    if let Some(clusters) = wanted.get_mut(&(value, provider)) {
                        clusters.insert(cluster);
                    }
                }
            }
        }
        let flat = |(key, wanted): (&'a str, BTreeMap<_, _>)| {
            wanted.into_iter().map(move |((value, provider), clusters)| ((provider, key, value), clusters))
        };
        by_key.into_iter().flat_map(flat).collect()
    }

    /// Restricted, with no constraint that allows it.
    pub fn is_off_limits(&self, cluster: ClusterId) -> bool {
        !self.constraints.allow_restricted && self.target(cluster).is_some_and(|target| target.restricted)
    }

    pub fn is_forbidden(&self, cluster: ClusterId) -> bool {
        self.target(cluster).is_some_and(|target| self.constraints.broken_by(target).is_some())
    }

    pub fn is_available(&self, cluster: ClusterId) -> bool {
        self.target(cluster).is_some_and(|target| {
            target.is_available() && !(self.heeds_maintenance && self.maintenance.is_under_way(target))
        })
    }

    /// When the first of these leaves its maintenance, in words that go on from an objection.
    pub fn first_to_open(&self, clusters: &[ClusterId]) -> String {
        let allowed =
            clusters.iter().filter(|cluster| !self.is_off_limits(**cluster) && !self.is_forbidden(**cluster));
        self.maintenance.first_to_open(&mut allowed.filter_map(|cluster| self.target(*cluster)))
    }

    /// The cluster's name, and the gravest thing against it.
    pub fn objection(&self, cluster: ClusterId) -> String {
        let against = self.target(cluster).and_then(|target| match self.is_off_limits(cluster) {
            true => Some("is restricted, and no constraint that applies has allowRestricted".to_owned()),
            false => self
                .constraints
                .broken_by(target)
                .map(|demand| demand.objection())
                .or_else(|| self.maintenance.unavailability(target)),
        });
        format!("{} {}", self.names([cluster]), against.unwrap_or_default())
    }
}

pub fn name_parts<'a>(target: &Target<'a>) -> [&'a str; 3] {
    target.provider.map_or(["", "", target.id.name], |provider| [provider, "/", target.id.name])
}

fn is_twin(later: &Target<'_>, first: &Target<'_>, context: &Context<'_>) -> bool {
    let is_twin = (later.id.name, later.provider) == (first.id.name, first.provider);
    if is_twin {
        context.warn(format!(
            "targets {} and {} have the same provider and name; only the first is used",
            first.id.shown(),
            later.id.shown()
        ));
    }
    is_twin
}
