//! Sorts a stage's systems: in the order that they were added, except as `before` and `after`
//! require.

use super::node::Node;
use super::{SystemError, SystemErrorKind};

/// Sorts `nodes`. A system that must precede an earlier one moves up to just before it.
pub(super) fn sort(nodes: &mut [Node]) -> Result<(), SystemError> {
    nodes.sort_by_key(|node| node.added);
    let mut ranks = vec![None; nodes.len()];
    let (mut next_rank, mut path) = (0, Vec::new());
    for start in 0..nodes.len() {
        path.extend(ranks[start].is_none().then_some(start));
        while let Some(&last) = path.last() {
            let waits_for =
                |&i: &usize| ranks[i].is_none() && i != last && nodes[last].follows(&nodes[i]);
            let Some(earlier) = (0..nodes.len()).find(waits_for) else {
                ranks[last] = Some(next_rank);
                next_rank += 1;
                path.pop();
                continue;
            };
            if let Some(position) = path.iter().position(|&on_path| on_path == earlier) {
                let cycle = std::iter::once(&earlier).chain(path[position..].iter().rev());
                let names = cycle.map(|&index| nodes[index].name().to_owned()).collect();
                return Err(nodes[earlier].error(SystemErrorKind::Cycle(names)));
            }
            path.push(earlier);
        }
    }
    nodes.sort_by_key(|node| ranks[node.added]);
    Ok(())
}
