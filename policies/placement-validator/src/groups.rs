//! An intent, resolved against the fleet into numbered groups of clusters.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::{quote, some_of};
use wherewhen_shared::{Context, Stop};

use crate::fleet::{ClusterId, Fleet, LabelQuery};
use crate::intent::{AnyOf, Clause, Intent, Leaf, Pick, Position};

pub enum Group<'i, 'a> {
    Mandatory { at: Position, cluster: ClusterId },
    AnyOf(Choice<'i, 'a>),
}

/// An `anyOf`, and the clusters that can be chosen for it.
#[derive(Clone)]
pub struct Choice<'i, 'a> {
    pub asked: &'i AnyOf<'a>,
    pub members: FixedBitSet,
}

impl<'i, 'a> Group<'i, 'a> {
    fn with_quota(&mut self) -> Option<&mut Choice<'i, 'a>> {
        match self {
            Self::AnyOf(choice) if choice.asked.has_quota() => Some(choice),
            _ => None,
        }
    }
}

impl Choice<'_, '_> {
    pub fn is_met_by(&self, chosen: &FixedBitSet) -> bool {
        self.members.intersection_count(chosen) >= self.asked.needs()
    }

    /// Two of these members that are alike in the label that they must differ in, in words.
    pub fn clash(&self, chosen: &FixedBitSet, fleet: &Fleet<'_>) -> Option<String> {
        let key = self.asked.spread_by?;
        let mut holders = BTreeMap::new();
        for cluster in self.members.intersection(chosen) {
            let value = fleet.label(cluster, key)?;
            if let Some(earlier) = holders.insert(value, cluster) {
                return Some(format!(
                    "must differ in the label {}, but {} both have {}",
                    quote(key),
                    fleet.names([earlier, cluster]),
                    quote(value)
                ));
            }
        }
        None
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
    /// It has too few members.
    Short(Choice<'i, 'a>),
    /// Its mandatory members do not differ as they must.
    Clash(Position, String),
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
                Clause::AnyOf(asked) => groups.add_any_of(asked, &eligible, context),
            });
        }
        groups.check_size()?;
        // A cluster that is mandatory is chosen whatever its state, so it counts in its groups.
        if !groups.mandatory.is_subset(&eligible) {
            groups.admit_mandatory();
        }
        if problems.is_empty() {
            problems = groups.shortfalls();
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
        asked: &'i AnyOf<'a>,
        eligible: &FixedBitSet,
        context: &Context<'_>,
    ) -> Vec<Problem<'i, 'a>> {
        let (mut problems, mut members) = (Vec::new(), self.fleet.set([]));
        for leaf in &asked.leaves {
            let clusters = self.clusters(leaf);
            match self.problem_with(leaf, false) {
                Some(problem) => problems.push(problem),
                None if clusters.is_clear() => context.warn(self.explain(Problem::NoSuchCluster(leaf))),
                None => members.union_with(&clusters),
            }
        }
        members.intersect_with(eligible);
        if members.is_clear() && problems.is_empty() && !asked.has_quota() {
            problems.push(Problem::Short(Choice { asked, members: members.clone() }));
        }
        self.list.push(Group::AnyOf(Choice { asked, members }));
        problems
    }

    /// Whether choosing takes a search, and not only the best of each group.
    pub fn need_search(&self) -> bool {
        self.fleet.constraints.staggering.is_some() || self.choices().any(|choice| choice.asked.has_quota())
    }

    fn check_size(&self) -> Result<(), Stop> {
        let asked: usize = self.choices().map(|choice| choice.asked.needs()).sum();
        let spreading = self.choices().filter(|choice| choice.asked.spread_by.is_some()).count();
        let excess = if asked > limits::CHOSEN_CLUSTERS && self.need_search() {
            limits::exceeded(asked, "clusters from its anyOf groups", limits::CHOSEN_CLUSTERS)
        } else if spreading > limits::SPREAD_GROUPS {
            limits::exceeded(spreading, "groups with spreadBy", limits::SPREAD_GROUPS)
        } else {
            return Ok(());
        };
        Err(Stop::reject(format!("the placement intent asks for too much: {excess}")))
    }

    fn admit_mandatory(&mut self) {
        let mut list = std::mem::take(&mut self.list);
        for choice in list.iter_mut().filter_map(Group::with_quota) {
            choice.members.extend(self.in_order(&choice.asked.leaves, self.mandatory.clone()));
        }
        self.list = list;
    }

    /// Removes the members that lack a group's `spreadBy` label, and gives the groups that cannot be met.
    fn shortfalls(&mut self) -> Vec<Problem<'i, 'a>> {
        let mut problems = Vec::new();
        for choice in self.list.iter_mut().filter_map(Group::with_quota) {
            let mut on_offer = choice.members.count_ones(..);
            if let Some(key) = choice.asked.spread_by {
                let mut values = BTreeSet::new();
                for cluster in choice.members.clone().ones() {
                    let value = self.fleet.label(cluster, key);
                    choice.members.set(cluster, value.is_some());
                    values.extend(value);
                }
                on_offer = values.len();
            }
            if on_offer < choice.asked.needs() {
                problems.push(Problem::Short(choice.clone()));
            } else if let Some(clash) = choice.clash(&self.mandatory, self.fleet) {
                problems.push(Problem::Clash(choice.asked.at, clash));
            }
        }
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
            Group::AnyOf(Choice { asked, members }) => self.in_order(&asked.leaves, members.clone()),
        }
    }

    pub fn choices(&self) -> impl Iterator<Item = &Choice<'i, 'a>> {
        self.list
            .iter()
            .filter_map(|group| if let Group::AnyOf(choice) = group { Some(choice) } else { None })
    }

    /// What removed each cluster that the group's leaves stand for, and when the first is back.
    pub fn removed_from(&self, Choice { asked, members }: &Choice<'i, 'a>) -> String {
        let mut others = self.fleet.set(0..self.fleet.len());
        others.difference_with(members);
        let mut removed = self.in_order(&asked.leaves, others);
        let lacking = |cluster| asked.spread_by.filter(|key| self.fleet.label(cluster, key).is_none());
        let objections = some_of(removed.iter().copied(), ", ", |cluster| match lacking(cluster) {
            Some(key) => format!("{} has no label {}", self.fleet.names([cluster]), quote(key)),
            None => self.fleet.objection(cluster),
        });
        removed.retain(|cluster| lacking(*cluster).is_none());
        objections + &self.fleet.first_to_open(&removed)
    }

    /// Whether one of the group's leaves stands for this cluster.
    pub fn is_named_in(&self, choice: &Choice<'i, 'a>, cluster: ClusterId) -> bool {
        !self.in_order(&choice.asked.leaves, self.fleet.set([cluster])).is_empty()
    }

    fn problem_with(&self, leaf: &'i Leaf<'a>, is_mandatory: bool) -> Option<Problem<'i, 'a>> {
        match self.clusters(leaf).minimum() {
            None => {
                (is_mandatory || matches!(leaf.pick, Pick::Name(_))).then_some(Problem::NoSuchCluster(leaf))
            }
            Some(cluster) => self.fleet.is_off_limits(cluster).then_some(Problem::Barred(leaf.at, cluster)),
        }
    }

    fn explain(&self, problem: Problem<'i, 'a>) -> String {
        match problem {
            Problem::NoSuchCluster(leaf) => format!("{}: {}", leaf.at, self.no_match(leaf)),
            Problem::Barred(at, cluster) => format!("{at}: {}", self.fleet.objection(cluster)),
            Problem::Clash(at, clash) => format!("{at}: its mandatory members {clash}"),
            Problem::Short(choice) => self.explain_short(&choice),
        }
    }

    fn explain_short(&self, choice: &Choice<'i, 'a>) -> String {
        let (AnyOf { at, leaves, spread_by, .. }, removed) = (choice.asked, self.removed_from(choice));
        if choice.members.is_clear() {
            let why =
                if removed.is_empty() { some_of(leaves, ", ", |leaf| self.no_match(leaf)) } else { removed };
            return format!("{at}: no cluster is left in this group: {why}");
        }
        let left = some_of(self.in_order(leaves, choice.members.clone()), ", ", |cluster| {
            let value = spread_by.and_then(|key| self.fleet.label(cluster, key));
            self.fleet.names([cluster])
                + &value.map(|value| format!(" ({})", quote(value))).unwrap_or_default()
        });
        let differing =
            spread_by.map(|key| format!(" that differ in the label {}", quote(key))).unwrap_or_default();
        let colon = if removed.is_empty() { "" } else { ": " };
        format!(
            "{at}: it needs a count of {} clusters{differing}, and has only {left}{colon}{removed}",
            choice.asked.needs()
        )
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
