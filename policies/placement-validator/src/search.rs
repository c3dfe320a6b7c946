//! The most preferred clusters that meet every `count` and `spreadBy`, and are staggered if they must be.
//!
//! It is a depth-first search, group by group. It passes over a cluster that is like one that has failed in
//! the same place, and leaves a branch once no schedule on offer could stagger it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use wherewhen_shared::Stop;
use wherewhen_shared::targets::PlanId;
use wherewhen_shared::text::limits;

use crate::fleet::{ClusterId, Fleet};
use crate::groups::{Choice, Groups};
use crate::stagger::{Plans, Stagger};

/// All that the search can tell of a cluster: its maintenance, and for each group that holds it, its label there.
type Likeness<'a> = (Option<PlanId>, Vec<Option<&'a str>>);

/// Where the search stands in one group.
#[derive(Clone, Copy)]
struct Place {
    group: usize,
    /// How many clusters were chosen for it.
    filled: usize,
    /// The first position in the order that is still to be tried.
    from: usize,
}

pub struct Search<'s, 'a> {
    fleet: &'s Fleet<'a>,
    choices: Vec<&'s Choice<'s, 'a>>,
    order: Rc<[ClusterId]>,
    stagger: Option<Stagger<'s, 'a>>,
    on_offer: Plans,
    chosen: FixedBitSet,
    /// The most clusters that have been found too few to stagger these plans.
    too_few: BTreeMap<Plans, usize>,
    likenesses: BTreeMap<Likeness<'a>, usize>,
    likeness_of: Vec<Option<usize>>,
    steps_left: usize,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(groups: &'s Groups<'s, 'a>, order: &[ClusterId], stagger: Option<Stagger<'s, 'a>>) -> Self {
        let mut members = groups.fleet.set([]);
        if stagger.is_some() {
            groups.choices().for_each(|choice| members.union_with(&choice.members));
        }
        Self {
            fleet: groups.fleet,
            choices: groups.choices().collect(),
            order: order.into(),
            stagger,
            on_offer: Plans::of(&members, groups.fleet),
            chosen: groups.mandatory.clone(),
            too_few: BTreeMap::new(),
            likenesses: BTreeMap::new(),
            likeness_of: vec![None; groups.fleet.len()],
            steps_left: limits::CHOICE_STEPS,
        }
    }

    /// `None` if there is no such choice.
    pub fn run(mut self) -> Result<Option<FixedBitSet>, Stop> {
        let plans = Plans::of(&self.chosen, self.fleet);
        let room = self.choices.iter().map(|choice| choice.asked.needs()).sum();
        if self.stagger.is_some() {
            self.order = self.shortlist(room + self.chosen.count_ones(..))?.into();
        }
        let is_found = self.fill(Place { group: 0, filled: 0, from: 0 }, &plans, room)?;
        Ok(is_found.then_some(self.chosen))
    }

    /// Without the clusters that a better one could replace in any choice of at most `size`. For a pair, that
    /// leaves two for each maintenance schedule.
    fn shortlist(&mut self, size: usize) -> Result<Vec<ClusterId>, Stop> {
        let mut labels_by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut shortlist = Vec::new();
        for &cluster in Rc::clone(&self.order).iter() {
            self.spend(self.choices.len())?;
            let groups: Vec<_> = self.choices.iter().map(|choice| choice.members.contains(cluster)).collect();
            if self.chosen.contains(cluster) || !groups.contains(&true) {
                continue;
            }
            let kept = labels_by_kind.entry((self.fleet.plan(cluster), groups)).or_default();
            let labels = self.spread_labels(cluster)?;
            // With two labels to differ in, no number of others is sure to offer a replacement.
            if labels.len() > 1 {
                shortlist.push(cluster);
            } else if kept.len() < size && (labels.is_empty() || !kept.contains(&labels)) {
                kept.push(labels);
                shortlist.push(cluster);
            }
        }
        Ok(shortlist)
    }

    fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or_else(|| {
            Stop::reject(format!(
                "no choice of clusters was found within the limit of {} steps; choose them yourself, or use fewer or narrower groups",
                limits::spelled(limits::CHOICE_STEPS)
            ))
        })?;
        Ok(())
    }

    /// Whether the chosen clusters, which have these `plans`, can be completed with at most `room` more.
    fn fill(&mut self, place: Place, plans: &Plans, room: usize) -> Result<bool, Stop> {
        if !self.can_stagger(plans, room)? {
            return Ok(false);
        }
        let Some(&choice) = self.choices.get(place.group) else { return Ok(true) };
        let unfilled = choice.asked.needs() - place.filled;
        self.spend(1 + self.fleet.len() / 256)?;
        if choice.is_met_by(&self.chosen) {
            if self.fill(Place { group: place.group + 1, filled: 0, from: 0 }, plans, room - unfilled)? {
                return Ok(true);
            }
            // A group that others have met may still add its own, which only staggering can need.
            if unfilled == 0 || self.stagger.is_none() {
                return Ok(false);
            }
        }

        let taken = self.taken_labels()?;
        let mut failed = BTreeSet::new();
        for (position, &cluster) in Rc::clone(&self.order).iter().enumerate().skip(place.from) {
            self.spend(1)?;
            if !choice.members.contains(cluster)
                || self.chosen.contains(cluster)
                || !failed.is_empty() && failed.contains(&self.likeness(cluster)?)
            {
                continue;
            }
            if self.spread_labels(cluster)?.iter().all(|label| !taken.contains(label)) {
                self.chosen.insert(cluster);
                let next = Place { filled: place.filled + 1, from: position + 1, ..place };
                if self.fill(next, &plans.clone().with(self.fleet.plan(cluster)), room - 1)? {
                    return Ok(true);
                }
                self.chosen.remove(cluster);
                failed.insert(self.likeness(cluster)?);
            }
        }
        Ok(false)
    }

    /// For each group with `spreadBy` that holds the cluster, its label there.
    fn spread_labels(&mut self, cluster: ClusterId) -> Result<Vec<(usize, &'a str)>, Stop> {
        let holding = self.choices.iter().enumerate().filter(|(_, choice)| choice.members.contains(cluster));
        let labels: Vec<_> = holding
            .filter_map(|(group, choice)| Some((group, self.fleet.label(cluster, choice.asked.spread_by?)?)))
            .collect();
        self.spend(self.choices.len() / 8 + labels.len())?;
        Ok(labels)
    }

    fn taken_labels(&mut self) -> Result<BTreeSet<(usize, &'a str)>, Stop> {
        let mut taken = BTreeSet::new();
        if self.choices.iter().any(|choice| choice.asked.spread_by.is_some()) {
            for cluster in self.chosen.clone().ones() {
                taken.extend(self.spread_labels(cluster)?);
            }
        }
        Ok(taken)
    }

    fn likeness(&mut self, cluster: ClusterId) -> Result<usize, Stop> {
        if let Some(Some(known)) = self.likeness_of.get(cluster) {
            return Ok(*known);
        }
        self.spend(self.choices.len())?;
        let label_in = |choice: &&Choice<'s, 'a>| {
            let label = choice.asked.spread_by.and_then(|key| self.fleet.label(cluster, key));
            choice.members.contains(cluster).then_some(label.unwrap_or_default())
        };
        let plan = self.stagger.as_ref().and(self.fleet.plan(cluster));
        let fresh = self.likenesses.len();
        let likeness =
            *self.likenesses.entry((plan, self.choices.iter().map(label_in).collect())).or_insert(fresh);
        if let Some(slot) = self.likeness_of.get_mut(cluster) {
            *slot = Some(likeness);
        }
        Ok(likeness)
    }

    /// Whether `room` more of the plans on offer could leave no instant at which all are down.
    fn can_stagger(&mut self, plans: &Plans, room: usize) -> Result<bool, Stop> {
        let Some(outage) = self.outage(plans)? else { return Ok(true) };
        if room == 0 || self.too_few.get(plans).is_some_and(|too_few| *too_few >= room) {
            return Ok(false);
        }
        if self.outage(&self.on_offer.clone().and(plans))?.is_none() {
            // To prove a plan is dear, and `spreadBy` may allow no cluster that has it. The last place is tried instead.
            if room == 1 && self.choices.iter().any(|choice| choice.asked.spread_by.is_some()) {
                return Ok(true);
            }
            for plan in self.on_offer.clone().each() {
                let more = plans.clone().with(*plan);
                // One of them must be up at that instant, so only those are worth trying.
                let helps = plans.each().is_empty() || self.outage(&more)? != Some(outage);
                if helps && self.can_stagger(&more, room - 1)? {
                    return Ok(true);
                }
            }
        }
        self.too_few.insert(plans.clone(), room);
        Ok(false)
    }

    fn outage(&mut self, plans: &Plans) -> Result<Option<i64>, Stop> {
        self.spend(2 + plans.each().len() / 16)?;
        self.stagger.as_mut().map_or(Ok(None), |stagger| stagger.outage(plans))
    }
}
