//! An intent, resolved against the fleet into numbered groups of clusters.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use wherewhen_shared::targets::Spread;
use wherewhen_shared::text::message::{quote, some_of};
use wherewhen_shared::{Context, Stop};

use crate::fleet::{ClusterId, Fleet, LabelQuery};
use crate::intent::{Clause, Intent, Leaf, Pick, Position};

pub enum Group<'i, 'a> {
    Mandatory { at: Position, cluster: ClusterId },
    AnyOf { at: Position, leaves: &'i [Leaf<'a>], members: FixedBitSet },
}

impl Group<'_, '_> {
    pub fn is_met_by(&self, chosen: &FixedBitSet) -> bool {
        match self {
            Self::Mandatory { cluster, .. } => chosen.contains(*cluster),
            Self::AnyOf { members, .. } => !members.is_disjoint(chosen),
        }
    }
}

pub struct Groups<'i, 'a> {
    pub fleet: &'i Fleet<'a>,
    /// A group's number is its position plus one.
    pub list: Vec<Group<'i, 'a>>,
    pub mandatory: FixedBitSet,
    labelled: BTreeMap<LabelQuery<'a>, FixedBitSet>,
}

/// Why an intent cannot be met. Only the first few are put into words.
enum Problem<'i, 'a> {
    NoSuchCluster(&'i Leaf<'a>),
    Barred(Position, ClusterId),
    Emptied(Position, &'i [Leaf<'a>]),
}

fn label_query<'a>(leaf: &Leaf<'a>) -> Option<LabelQuery<'a>> {
    match leaf.pick {
        Pick::Label { key, value } => Some((leaf.provider, key, value)),
        Pick::Name(_) => None,
    }
}

impl<'i, 'a> Groups<'i, 'a> {
    /// `earlier` holds the clusters that the old object had chosen.
    pub fn resolve(
        intent: &'i Intent<'a>,
        fleet: &'i Fleet<'a>,
        earlier: &FixedBitSet,
        context: &Context<'_>,
    ) -> Result<Self, Stop> {
        let labelled = fleet.labelled(intent.leaves().filter_map(label_query));
        let mut groups = Self { fleet, list: Vec::new(), mandatory: fleet.set([]), labelled };
        let is_eligible = |cluster: &ClusterId| {
            (fleet.is_available(*cluster) || earlier.contains(*cluster)) && !fleet.is_forbidden(*cluster)
        };
        let eligible = fleet.set((0..fleet.len()).filter(is_eligible));
        let mut problems = Vec::new();
        for entry in &intent.0 {
            problems.extend(match entry {
                Clause::Each(leaf) => groups.add_mandatory(leaf, context),
                Clause::AnyOf(at, leaves) => groups.add_any_of(*at, leaves, &eligible, context),
            });
        }
        if problems.is_empty() {
            return Ok(groups);
        }
        let problems = some_of(problems, " | ", |problem| groups.explain(problem));
        Err(Stop::reject(format!(
            "the placement intent cannot be met, so change it or the clusters: {problems}"
        )))
    }

    fn add_mandatory(&mut self, leaf: &'i Leaf<'a>, context: &Context<'_>) -> Vec<Problem<'i, 'a>> {
        let mut problems = Vec::from_iter(self.problem_with(leaf, true));
        let mut new = self.clusters(leaf);
        new.difference_with(&self.mandatory);
        self.mandatory.union_with(&new);
        for cluster in new.ones() {
            if self.fleet.is_forbidden(cluster) {
                problems.push(Problem::Barred(leaf.at, cluster));
            } else if !self.fleet.is_available(cluster) {
                context.warn(format!("{}: the mandatory cluster {}", leaf.at, self.fleet.objection(cluster)));
            }
            self.list.push(Group::Mandatory { at: leaf.at, cluster });
        }
        problems
    }

    fn add_any_of(
        &mut self,
        at: Position,
        leaves: &'i [Leaf<'a>],
        eligible: &FixedBitSet,
        context: &Context<'_>,
    ) -> Vec<Problem<'i, 'a>> {
        let (mut problems, mut members) = (Vec::new(), self.fleet.set([]));
        for leaf in leaves {
            let clusters = self.clusters(leaf);
            match self.problem_with(leaf, false) {
                Some(problem) => problems.push(problem),
                None if clusters.is_clear() => context.warn(self.explain(Problem::NoSuchCluster(leaf))),
                None => members.union_with(&clusters),
            }
        }
        members.intersect_with(eligible);
        if members.is_clear() && problems.is_empty() {
            problems.push(Problem::Emptied(at, leaves));
        }
        self.list.push(Group::AnyOf { at, leaves, members });
        problems
    }

    fn clusters(&self, leaf: &Leaf<'a>) -> FixedBitSet {
        match leaf.pick {
            Pick::Name(name) => self.fleet.set(self.fleet.find(leaf.provider, name)),
            Pick::Label { .. } => {
                label_query(leaf).and_then(|query| self.labelled.get(&query)).cloned().unwrap_or_default()
            }
        }
    }

    /// Those of `among` that the leaves stand for, in the order of the leaves, each once.
    fn in_order(&self, leaves: &[Leaf<'a>], mut among: FixedBitSet) -> Vec<ClusterId> {
        let mut ordered = Vec::new();
        for leaf in leaves {
            let mut clusters = self.clusters(leaf);
            clusters.intersect_with(&among);
            among.difference_with(&clusters);
            ordered.extend(clusters.ones());
        }
        ordered
    }

    pub fn members(&self, group: &Group<'i, 'a>) -> Vec<ClusterId> {
        match group {
            Group::Mandatory { cluster, .. } => vec![*cluster],
            Group::AnyOf { leaves, members, .. } => self.in_order(leaves, members.clone()),
        }
    }

    /// The members of each `anyOf` group.
    pub fn choices(&self) -> impl Iterator<Item = &FixedBitSet> {
        self.list
            .iter()
            .filter_map(|group| if let Group::AnyOf { members, .. } = group { Some(members) } else { None })
    }

    /// The mandatory clusters, then for each group that has none yet its best, an earlier choice first.
    pub fn choose(&self, earlier: &FixedBitSet, spread: Spread) -> FixedBitSet {
        let best = |clusters: &FixedBitSet| {
            spread.best(clusters.ones().filter_map(|cluster| Some((cluster, self.fleet.target(cluster)?))))
        };
        let mut chosen = self.mandatory.clone();
        for members in self.choices() {
            if members.is_disjoint(&chosen) {
                chosen.extend(best(&(members & earlier)).or_else(|| best(members)));
            }
        }
        chosen
    }

    fn problem_with(&self, leaf: &'i Leaf<'a>, is_mandatory: bool) -> Option<Problem<'i, 'a>> {
        match self.clusters(leaf).minimum() {
            None => {
                (is_mandatory || matches!(leaf.pick, Pick::Name(_))).then_some(Problem::NoSuchCluster(leaf))
            }
            Some(cluster) => self.fleet.is_off_limits(cluster).then_some(Problem::Barred(leaf.at, cluster)),
        }
    }

    fn explain(&self, problem: Problem<'_, 'a>) -> String {
        match problem {
            Problem::NoSuchCluster(leaf) => format!("{}: {}", leaf.at, self.no_match(leaf)),
            Problem::Barred(at, cluster) => format!("{at}: {}", self.fleet.objection(cluster)),
            Problem::Emptied(at, leaves) => {
                let removed =
                    some_of(self.in_order(leaves, self.fleet.set(0..self.fleet.len())), ", ", |cluster| {
                        self.fleet.objection(cluster)
                    });
                let why = if removed.is_empty() {
                    some_of(leaves, ", ", |leaf| self.no_match(leaf))
                } else {
                    removed
                };
                format!("{at}: no cluster is left in this group: {why}")
            }
        }
    }

    fn no_match(&self, leaf: &Leaf<'a>) -> String {
        match leaf.pick {
            Pick::Name(name) => self.fleet.explain_unknown(&format!("{}/{name}", leaf.provider)),
            Pick::Label { key, value } => {
                let label = value.map_or_else(|| key.to_owned(), |value| format!("{key}={value}"));
                format!(
                    "provider {} has no unrestricted cluster with the label {}",
                    quote(leaf.provider),
                    quote(&label)
                )
            }
        }
    }
}
