//! The clusters that an object lists as chosen, and whether they honour its intent.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use wherewhen_shared::json::Json;
use wherewhen_shared::locator::Locator;
use wherewhen_shared::message::some_of;
use wherewhen_shared::{Context, Stop};

use crate::fleet::{ClusterId, Fleet};
use crate::groups::Group;
use crate::matching::first_unpaired;

#[derive(Clone, Copy)]
pub struct Chosen<'a> {
    locator: Locator<'a>,
    pub json: Json<'a>,
}

impl<'a> Chosen<'a> {
    pub fn at(locator: Locator<'a>, json: Json<'a>) -> Self {
        Self { locator, json }
    }

    /// Anything that is not text comes as it is written, and so names no cluster.
    fn names(self) -> impl Iterator<Item = &'a str> {
        let single = (!self.json.is_array()).then_some(self.json);
        let texts = self
            .json
            .items()
            .chain(single)
            .filter(|item| !item.is_null())
            .map(|item| item.as_text().unwrap_or(item.raw()));
        texts.flat_map(|text| text.split(',')).map(str::trim).filter(|name| !name.is_empty())
    }

    pub fn is_empty(self) -> bool {
        self.names().next().is_none()
    }

    pub fn same_as(self, other: Self) -> bool {
        self.json.raw() == other.json.raw()
            || self.names().collect::<BTreeSet<_>>() == other.names().collect()
    }

    /// Those that still exist.
    pub fn known(self, fleet: &Fleet<'_>) -> BTreeSet<ClusterId> {
        self.names().map(|name| fleet.meant_by(name)).filter(|meant| meant.len() == 1).flatten().collect()
    }

    fn all(self, fleet: &Fleet<'_>) -> Result<BTreeSet<ClusterId>, Stop> {
        let unknown = self.names().filter(|name| fleet.meant_by(name).len() != 1);
        self.refuse(some_of(unknown, " | ", |name| fleet.explain_unknown(name)))?;
        Ok(self.known(fleet))
    }

    fn refuse(self, problems: String) -> Result<(), Stop> {
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Stop::reject(format!("correct the clusters chosen in {}: {problems}", self.locator)))
        }
    }

    pub fn check_without_intent(self, fleet: &Fleet<'_>, context: &Context<'_>) -> Result<(), Stop> {
        let chosen = self.all(fleet)?;
        let barred =
            chosen.iter().filter(|cluster| fleet.is_off_limits(**cluster) || fleet.is_forbidden(**cluster));
        self.refuse(some_of(barred, " | ", |cluster| fleet.objection(*cluster)))?;
        for cluster in chosen.into_iter().filter(|cluster| !fleet.is_available(*cluster)) {
            context.warn(format!("the chosen cluster {}", fleet.objection(cluster)));
        }
        Ok(())
    }

    pub fn check_against(self, groups: &[Group], fleet: &Fleet<'_>) -> Result<(), Stop> {
        let mut chosen = FixedBitSet::with_capacity(fleet.len());
        chosen.extend(self.all(fleet)?);
        let unmet = groups
            .iter()
            .zip(1..)
            .filter(|(group, _)| !group.members.iter().any(|cluster| chosen.contains(*cluster)));
        let unmet = some_of(unmet, " | ", |(group, number): (&Group, usize)| {
            let needs = if group.is_mandatory { "the mandatory cluster" } else { "one of" };
            format!(
                "group {number} ({}) needs {needs} {}",
                group.at,
                fleet.names(group.members.iter().copied())
            )
        });
        let problems = [Some(unmet).filter(|unmet| !unmet.is_empty()), surplus(chosen, groups, fleet)];
        self.refuse(problems.into_iter().flatten().collect::<Vec<_>>().join(" | "))
    }
}

/// Each chosen cluster that is not mandatory must pair with its own `anyOf` group.
fn surplus(mut chosen: FixedBitSet, groups: &[Group], fleet: &Fleet<'_>) -> Option<String> {
    let (mandatory, choices): (Vec<_>, Vec<_>) = groups.iter().partition(|group| group.is_mandatory);
    mandatory.iter().flat_map(|group| &group.members).for_each(|cluster| chosen.remove(*cluster));
    let mut options = vec![FixedBitSet::new(); fleet.len()];
    for (position, group) in choices.iter().enumerate() {
        for cluster in group.members.iter().filter(|cluster| chosen.contains(**cluster)) {
            options.get_mut(*cluster)?.grow_and_insert(position);
        }
    }
    let optional: Vec<_> = chosen.ones().collect();
    let options: Vec<_> =
        optional.iter().filter_map(|cluster| options.get_mut(*cluster).map(std::mem::take)).collect();

    let strays = optional.iter().zip(&options).filter(|(_, groups)| groups.is_clear());
    let strays = some_of(strays, " | ", |(cluster, _)| {
        let is_removed =
            fleet.is_off_limits(*cluster) || fleet.is_forbidden(*cluster) || !fleet.is_available(*cluster);
        if is_removed {
            fleet.objection(*cluster)
        } else {
            format!("{} is surplus: no group of the intent holds it", fleet.shown(*cluster))
        }
    });
    if !strays.is_empty() {
        return Some(strays);
    }
    let unpaired = first_unpaired(&options, choices.len())?;
    let own_groups = options.get(unpaired)?;
    let rivals =
        optional.iter().zip(&options).take(unpaired).filter(|(_, groups)| !groups.is_disjoint(own_groups));
    Some(format!(
        "{} is surplus: each anyOf group takes one cluster, and those that hold it are taken by {}",
        fleet.shown(*optional.get(unpaired)?),
        fleet.names(rivals.map(|(cluster, _)| *cluster))
    ))
}
