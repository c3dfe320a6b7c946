//! The clusters that an object lists as chosen, and whether they honour its intent.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use wherewhen_shared::admission::locator::Locator;
use wherewhen_shared::json::Json;
use wherewhen_shared::text::message::{quote, some_of};
use wherewhen_shared::{Context, Stop};

use crate::fleet::{ClusterId, Fleet};
use crate::groups::{Choice, Group, Groups};
use crate::matching::first_unpaired;
use crate::stagger::Stagger;

#[derive(Clone, Copy)]
pub struct Chosen<'a> {
    locator: Locator<'a>,
    pub json: Json<'a>,
}

impl<'a> Chosen<'a> {
    pub fn at(locator: Locator<'a>, json: Json<'a>) -> Self {
        Self { locator, json }
    }

    /// The same place, with nothing in it.
    pub fn forgotten(self) -> Self {
        Self { json: self.json.missing(), ..self }
    }

    /// Anything that is not text comes as it is written, and so names no cluster.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        let single = (!self.json.is_array()).then_some(self.json);
        let texts = self
            .json
            .items()
            .chain(single)
            .filter(|item| !item.is_null())
            .map(|item| item.as_text().unwrap_or(item.raw()));
        texts.flat_map(|text| text.split(',')).map(str::trim_ascii).filter(|name| !name.is_empty())
    }

    pub fn is_empty(self) -> bool {
        self.names().next().is_none()
    }

    pub fn same_as(self, other: Self) -> bool {
        self.json.raw() == other.json.raw()
            || self.names().collect::<BTreeSet<_>>() == other.names().collect()
    }

    /// Those that still exist.
    pub fn each_known(self, fleet: &Fleet<'_>) -> impl Iterator<Item = ClusterId> {
        self.names().map(|name| fleet.meant_by(name)).filter(|meant| meant.len() == 1).flatten()
    }

    /// As they are listed, each once.
    pub fn in_order(self, fleet: &Fleet<'_>) -> Vec<ClusterId> {
        let (mut seen, mut ordered) = (fleet.set([]), Vec::new());
        for cluster in self.each_known(fleet) {
            if !seen.put(cluster) {
                ordered.push(cluster);
            }
        }
        ordered
    }

    pub fn known(self, fleet: &Fleet<'_>) -> FixedBitSet {
        fleet.set(self.each_known(fleet))
    }

    pub fn all(self, fleet: &Fleet<'_>) -> Result<FixedBitSet, Stop> {
        let unknown = self.names().filter(|name| fleet.meant_by(name).len() != 1);
        self.refuse(some_of(unknown, " | ", |name| fleet.explain_unknown(name)))?;
        Ok(self.known(fleet))
    }

    pub fn all_allowed(self, fleet: &Fleet<'_>) -> Result<FixedBitSet, Stop> {
        let chosen = self.all(fleet)?;
        let barred =
            chosen.ones().filter(|cluster| fleet.is_off_limits(*cluster) || fleet.is_forbidden(*cluster));
        self.refuse(some_of(barred, " | ", |cluster| fleet.objection(cluster)))?;
        Ok(chosen)
    }

    fn refuse(self, problems: String) -> Result<(), Stop> {
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Stop::reject(format!("correct the clusters chosen in {}: {problems}", self.locator)))
        }
    }

    pub fn check_without_intent(
        self,
        fleet: &Fleet<'_>,
        now: i64,
        context: &Context<'_>,
    ) -> Result<(), Stop> {
        let chosen = self.all_allowed(fleet)?;
        for cluster in chosen.ones().filter(|cluster| !fleet.is_available(*cluster)) {
            context.warn(format!("the chosen cluster {}", fleet.objection(cluster)));
        }
        self.check_staggering(&chosen, fleet, now)
    }

    fn check_staggering(self, chosen: &FixedBitSet, fleet: &Fleet<'_>, now: i64) -> Result<(), Stop> {
        let Some(mut stagger) = Stagger::of(fleet, now) else { return Ok(()) };
        self.refuse(stagger.objection(chosen)?.unwrap_or_default())
    }

    pub fn check_against(self, groups: &Groups<'_, '_>, now: i64) -> Result<(), Stop> {
        let chosen = self.all(groups.fleet)?;
        let unmet = groups.list.iter().zip(1_usize..).filter(|(group, _)| match group {
            Group::Mandatory { cluster, .. } => !chosen.contains(*cluster),
            Group::AnyOf(choice) => {
                !choice.is_met_by(&chosen) || choice.clash(&chosen, groups.fleet).is_some()
            }
        });
        let unmet = some_of(unmet, " | ", |(group, number)| {
            let members = || groups.fleet.names(groups.members(group));
            match group {
                Group::Mandatory { at, .. } => {
                    format!("group {number} ({at}) needs the mandatory cluster {}", members())
                }
                Group::AnyOf(choice @ Choice { asked, .. }) => {
                    match (choice.clash(&chosen, groups.fleet), asked.needs()) {
                        (Some(clash), _) => format!("the members of group {number} ({}) {clash}", asked.at),
                        (None, 1) => format!("group {number} ({}) needs one of {}", asked.at, members()),
                        (None, count) => {
                            format!("group {number} ({}) needs a count of {count} of {}", asked.at, members())
                        }
                    }
                }
            }
        });
        let problems = [Some(unmet).filter(|unmet| !unmet.is_empty()), surplus(chosen.clone(), groups)];
        self.refuse(problems.into_iter().flatten().collect::<Vec<_>>().join(" | "))?;
        self.check_staggering(&chosen, groups.fleet, now)
    }
}

/// Why no group holds a chosen cluster.
fn stray(cluster: ClusterId, groups: &Groups<'_, '_>) -> String {
    let fleet = groups.fleet;
    if fleet.is_off_limits(cluster) || fleet.is_forbidden(cluster) || !fleet.is_available(cluster) {
        return fleet.objection(cluster);
    }
    let mut spreading = groups.choices().filter_map(|choice| Some((choice, choice.asked.spread_by?)));
    match spreading.find(|(choice, _)| groups.is_named_in(choice, cluster)) {
        Some((choice, key)) => {
            format!(
                "{} has no label {}, by which {} spreads",
                fleet.names([cluster]),
                quote(key),
                choice.asked.at
            )
        }
        None => format!("{} is surplus: no group of the intent holds it", fleet.names([cluster])),
    }
}

/// Each chosen cluster that is not mandatory must pair with its own place in an `anyOf` group.
fn surplus(mut optional: FixedBitSet, groups: &Groups<'_, '_>) -> Option<String> {
    let fleet = groups.fleet;
    optional.difference_with(&groups.mandatory);
    let mut strays = optional.clone();
    groups.choices().for_each(|choice| strays.difference_with(&choice.members));
    if !strays.is_clear() {
        return Some(some_of(strays.ones(), " | ", |cluster| stray(cluster, groups)));
    }

    let choices: Vec<_> = groups
        .choices()
        .flat_map(|choice| std::iter::repeat_n(&choice.members, choice.asked.needs()))
        .collect();
    // With more clusters than places, one too many is enough to show it.
    let clusters: Vec<_> = optional.ones().take(choices.len() + 1).collect();
    let (mut options, considered) = (
        vec![FixedBitSet::with_capacity(choices.len()); clusters.len()],
        fleet.set(clusters.iter().copied()),
    );
    for (group, members) in choices.iter().enumerate() {
        for cluster in members.intersection(&considered) {
            if let Some(holders) = options.get_mut(clusters.partition_point(|earlier| *earlier < cluster)) {
                holders.insert(group);
            }
        }
    }
    let unpaired = first_unpaired(&options, choices.len())?;
    let own_groups = options.get(unpaired)?;
    let rivals =
        clusters.iter().zip(&options).take(unpaired).filter(|(_, groups)| !groups.is_disjoint(own_groups));
    Some(format!(
        "{} is surplus: each anyOf group takes one cluster, or its count, and those that hold it are taken by {}",
        fleet.names([*clusters.get(unpaired)?]),
        fleet.names(rivals.map(|(cluster, _)| *cluster))
    ))
}
