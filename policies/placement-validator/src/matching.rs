//! Maximum bipartite matching, on bit sets so that heavily overlapping groups stay quick.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

/// `options[c]` holds the groups that cluster `c` is in. Gives the first cluster that cannot have a
/// group of its own, however the ones before it are paired.
pub fn first_unpaired(options: &[FixedBitSet], groups: usize) -> Option<usize> {
    let (mut holder, mut taker) = (vec![None; groups], vec![None; groups]);
    (0..options.len()).find(|cluster| pair(*cluster, options, &mut holder, &mut taker).is_none())
}

/// For a group that a search has reached: the cluster that would take it, and the group that this cluster would leave.
type Move = (usize, Option<usize>);

/// Searches breadth first for a chain of clusters that can each move over, ending at a free group.
fn pair(
    newcomer: usize,
    options: &[FixedBitSet],
    holder: &mut [Option<usize>],
    taker: &mut [Option<Move>],
) -> Option<()> {
    let mut reached = FixedBitSet::with_capacity(holder.len());
    let mut queue = VecDeque::from([(newcomer, None)]);
    while let Some((cluster, leaves)) = queue.pop_front() {
        let mut fresh = options.get(cluster)?.clone();
        fresh.difference_with(&reached);
        reached.union_with(&fresh);
        for group in fresh.ones() {
            *taker.get_mut(group)? = Some((cluster, leaves));
            if let Some(displaced) = *holder.get(group)? {
                queue.push_back((displaced, Some(group)));
                continue;
            }
            let mut vacant = Some(group);
            while let Some(group) = vacant {
                let (cluster, left) = (*taker.get(group)?)?;
                *holder.get_mut(group)? = Some(cluster);
                vacant = left;
            }
            return Some(());
        }
    }
    None
}
