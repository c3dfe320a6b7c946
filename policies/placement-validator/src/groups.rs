//! An intent, resolved against the fleet into numbered groups of clusters.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use wherewhen_shared::message::{quote, some_of};
use wherewhen_shared::targets::Spread;
use wherewhen_shared::{Context, Stop};

use crate::fleet::{ClusterId, Fleet, LabelQuery};
use crate::intent::{Entry, Intent, Leaf, Pick, Position};

/// A group's number is its position plus one.
pub struct Group {
    pub at: Position,
    /// A mandatory group has one member.
    pub is_mandatory: bool,
    pub members: Vec<ClusterId>,
}

/// Why an intent cannot be met. Only the first few are put into words.
enum Problem<'i, 'a> {
    NoSuchCluster(&'i Leaf<'a>),
    Barred(Position, ClusterId),
    Emptied(Position, &'i [Leaf<'a>]),
}

struct Resolver<'i, 'a> {
    fleet: &'i Fleet<'a>,
    labelled: BTreeMap<LabelQuery<'a>, Vec<ClusterId>>,
}

/// `earlier` holds the clusters that the old object had chosen.
pub fn resolve<'a>(
    intent: &Intent<'a>,
    fleet: &Fleet<'a>,
    earlier: &BTreeSet<ClusterId>,
    context: &Context<'_>,
) -> Result<Vec<Group>, Stop> {
    let resolver = Resolver { fleet, labelled: fleet.labelled(intent.leaves().filter_map(label_query)) };
    let usable: Vec<_> =
        (0..fleet.len()).map(|cluster| fleet.is_available(cluster) || earlier.contains(&cluster)).collect();
    let (mut groups, mut problems) = (Vec::new(), Vec::new());
    let mut mandatory = FixedBitSet::with_capacity(fleet.len());
    for entry in &intent.0 {
        match entry {
            Entry::Each(leaf) => {
                problems.extend(resolver.problem_with(leaf, true));
                for cluster in resolver.clusters(leaf).filter(|cluster| !mandatory.put(*cluster)) {
                    if fleet.is_forbidden(cluster) {
                        problems.push(Problem::Barred(leaf.at, cluster));
                    } else if !fleet.is_available(cluster) {
                        context.warn(format!(
                            "{}: the mandatory cluster {}",
                            leaf.at,
                            fleet.objection(cluster)
                        ));
                    }
                    groups.push(Group { at: leaf.at, is_mandatory: true, members: vec![cluster] });
                }
            }
            Entry::AnyOf(at, leaves) => {
                let problems_before = problems.len();
                for leaf in leaves {
                    match resolver.problem_with(leaf, false) {
                        Some(problem) => problems.push(problem),
                        None if resolver.clusters(leaf).next().is_none() => {
                            context.warn(resolver.explain(Problem::NoSuchCluster(leaf)))
                        }
                        None => {}
                    }
                }
                let members = resolver
                    .members(leaves)
                    .filter(|cluster| usable.get(*cluster) == Some(&true) && !fleet.is_forbidden(*cluster));
                let members: Vec<_> = members.collect();
                if members.is_empty() && problems.len() == problems_before {
                    problems.push(Problem::Emptied(*at, leaves));
                }
                groups.push(Group { at: *at, is_mandatory: false, members });
            }
        }
    }
    if problems.is_empty() {
        return Ok(groups);
    }
    let problems = some_of(problems, " | ", |problem| resolver.explain(problem));
    Err(Stop::reject(format!("the placement intent cannot be met, so change it or the clusters: {problems}")))
}

fn label_query<'a>(leaf: &Leaf<'a>) -> Option<LabelQuery<'a>> {
    match leaf.pick {
        Pick::Label { key, value } => Some((leaf.provider, key, value)),
        Pick::Name(_) => None,
    }
}

impl<'i, 'a> Resolver<'i, 'a> {
    fn clusters(&self, leaf: &Leaf<'a>) -> impl Iterator<Item = ClusterId> {
        let named = match leaf.pick {
            Pick::Name(name) => self.fleet.find(leaf.provider, name),
            Pick::Label { .. } => None,
        };
        let labelled =
            label_query(leaf).and_then(|query| self.labelled.get(&query)).map_or(&[][..], Vec::as_slice);
        named.into_iter().chain(labelled.iter().copied())
    }

    /// In the order of the leaves, each once.
    fn members(&self, leaves: &[Leaf<'a>]) -> impl Iterator<Item = ClusterId> {
        let mut seen = FixedBitSet::with_capacity(self.fleet.len());
        leaves.iter().flat_map(|leaf| self.clusters(leaf)).filter(move |cluster| !seen.put(*cluster))
    }

    fn problem_with(&self, leaf: &'i Leaf<'a>, is_mandatory: bool) -> Option<Problem<'i, 'a>> {
        match self.clusters(leaf).next() {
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
                let removed = some_of(self.members(leaves), ", ", |cluster| self.fleet.objection(cluster));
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

/// The mandatory clusters, then for each group that has none yet its best, an earlier choice first.
pub fn choose(
    groups: &[Group],
    fleet: &Fleet<'_>,
    earlier: &BTreeSet<ClusterId>,
    spread: Spread,
) -> FixedBitSet {
    let mut chosen = FixedBitSet::with_capacity(fleet.len());
    chosen.extend(
        groups.iter().filter(|group| group.is_mandatory).flat_map(|group| group.members.iter().copied()),
    );
    for group in groups {
        if !group.members.iter().any(|cluster| chosen.contains(*cluster)) {
            let kept = group.members.iter().filter(|cluster| earlier.contains(cluster));
            let best = |clusters: &mut dyn Iterator<Item = &ClusterId>| {
                spread.best(clusters.filter_map(|cluster| Some((*cluster, fleet.target(*cluster)?))))
            };
            chosen.extend(best(&mut kept.into_iter()).or_else(|| best(&mut group.members.iter())));
        }
    }
    chosen
}
