//! The clusters that `record` chooses.

use fixedbitset::FixedBitSet;
use wherewhen_shared::Stop;
use wherewhen_shared::targets::Spread;
use wherewhen_shared::text::message::some_of;

use crate::fleet::{ClusterId, Fleet};
use crate::groups::Groups;
use crate::search::Search;
use crate::stagger::Stagger;

/// The mandatory clusters, then for each group the best that it lacks, an earlier choice first.
pub fn choose(
    groups: &Groups<'_, '_>,
    earlier: &FixedBitSet,
    spread: Spread,
    now: i64,
) -> Result<FixedBitSet, Stop> {
    if !groups.need_search() {
        return Ok(one_of_each(groups, earlier, spread));
    }
    let order = by_preference(groups.fleet, earlier, spread);
    let Some(best) = Search::new(groups, &order, None).run()? else {
        let spreading = groups.choices().filter(|choice| choice.asked.spread_by.is_some());
        let groups_in_words = some_of(spreading, ", ", |choice| choice.asked.at.to_string());
        return Err(unmet(
            groups,
            &format!(
                "no choice for all groups leaves the members of {groups_in_words} differing in their spreadBy label"
            ),
        ));
    };
    let Some(mut stagger) = Stagger::of(groups.fleet, now) else { return Ok(best) };
    let Some(objection) = stagger.objection(&best)? else { return Ok(best) };
    let staggered = Search::new(groups, &order, Some(stagger)).run()?;
    staggered.ok_or_else(|| unmet(groups, &format!("{objection}, and no other choice is staggered either")))
}

fn one_of_each(groups: &Groups<'_, '_>, earlier: &FixedBitSet, spread: Spread) -> FixedBitSet {
    let best = |clusters: &FixedBitSet| {
        spread.best(clusters.ones().filter_map(|cluster| Some((cluster, groups.fleet.target(cluster)?))))
    };
    let mut chosen = groups.mandatory.clone();
    for members in groups.choices().map(|choice| &choice.members) {
        if members.is_disjoint(&chosen) {
            chosen.extend(best(&(members & earlier)).or_else(|| best(members)));
        }
    }
    chosen
}

fn by_preference(fleet: &Fleet<'_>, earlier: &FixedBitSet, spread: Spread) -> Vec<ClusterId> {
    let targets = (0..fleet.len()).filter_map(|cluster| Some((cluster, fleet.target(cluster)?)));
    let mut ranked: Vec<_> =
        targets.map(|(cluster, target)| (cluster, (target, spread.hash(target.id)))).collect();
    ranked.sort_unstable_by(|(a, a_rank), (b, b_rank)| {
        earlier.contains(*b).cmp(&earlier.contains(*a)).then_with(|| Spread::compare(*b_rank, *a_rank))
    });
    ranked.into_iter().map(|(cluster, _)| cluster).collect()
}

fn unmet(groups: &Groups<'_, '_>, why: &str) -> Stop {
    let removed = groups.choices().filter_map(|choice| {
        let removed = groups.removed_from(choice);
        (!removed.is_empty()).then(|| format!(" | {}: {removed}", choice.asked.at))
    });
    let removed: String = removed.take(3).collect();
    Stop::reject(format!("the placement intent cannot be met, so change it or the clusters: {why}{removed}"))
}
