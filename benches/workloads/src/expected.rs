//! Each workload's expected result, computed on plain arrays.

use crate::data::{self, Checksum, RandomSubsets, Vector};
use crate::{Workload, links, tiny, tree};

/// Compares what a case read after `steps` steps with the expected result.
pub(crate) fn check(
    workload: Workload,
    steps: usize,
    mut found: Vec<Vector>,
) -> Result<(), String> {
    let mut wanted = expected(workload, steps);
    if found.len() != wanted.len() {
        return Err(format!("read {} rows instead of {}", found.len(), wanted.len()));
    }
    // Libraries order entities as they like, and multiply matrices with their own rounding.
    let tolerance = if workload.is_tree() { 1e-3 } else { 0.0 };
    if !workload.is_tree() {
        found.sort_unstable_by_key(|row| row.map(f32::to_bits));
        wanted.sort_unstable_by_key(|row| row.map(f32::to_bits));
    }
    let agree = |a: &Vector, b: &Vector| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance);
    match found.iter().zip(&wanted).find(|(found, wanted)| !agree(found, wanted)) {
        Some((found, wanted)) => Err(format!("read {found:?} instead of {wanted:?}")),
        None => Ok(()),
    }
}

fn expected(workload: Workload, steps: usize) -> Vec<Vector> {
    use Workload::*;
    let entities = 0..workload.entities();
    let positions = entities.clone().map(data::position);
    let checksum = || positions.clone().fold(Checksum::default(), |sum, p| sum.plus(&p)).rows();
    let sum_of = |indices: &mut dyn Iterator<Item = usize>| {
        indices.fold(Checksum::default(), |sum, index| sum.plus(&data::position(index))).rows()
    };
    let repeat = |work: &dyn Fn(usize, &mut Vector)| -> Vec<Vector> {
        let result = |(index, mut position)| {
            (0..steps).for_each(|_| work(index, &mut position));
            position
        };
        positions.clone().enumerate().map(result).collect()
    };
    let advance = |index, position: &mut Vector| data::advance(position, &data::velocity(index));
    let advance_if = |chosen: fn(usize) -> bool| {
        repeat(&|index, position| {
            if chosen(index) {
                advance(index, position);
            }
        })
    };
    let healths = |health| positions.clone().map(|p| data::with_health(&p, health)).collect();
    let digest =
        |i| data::digest(&data::MATRIX, &data::position(i), &data::ROTATION, &data::velocity(i));
    let (count, indices) = (entities.len(), entities.clone().collect::<Vec<_>>());
    match workload {
        SpawnBatch | SpawnSingle | Snapshot if steps == 0 => Vec::new(),
        Despawn | DespawnAll if steps > 0 => Vec::new(),
        CommandsSpawn | SpawnNamed if steps.is_multiple_of(2) => Vec::new(),
        SpawnBatch | SpawnSingle | Snapshot | Despawn | DespawnAll | CommandsSpawn => {
            entities.map(digest).collect()
        }
        SpawnNamed | Collect => positions.collect(),
        Iterate | Fragmented | ForLoop | LightParallel => repeat(&advance),
        Optional => advance_if(|index| index % 2 == 1),
        Filtered => advance_if(|index| index % 4 == 1),
        Follow => {
            let leaders = data::shuffled(&indices);
            repeat(&|index, position| advance(leaders[index], position))
        }
        SmallFrame => {
            let moved = repeat(&|index, p| (0..data::ROUNDS).for_each(|_| advance(index, p)));
            let sum = moved.iter().fold(Checksum::default(), Checksum::plus);
            [moved, sum.rows()].concat()
        }
        HeavyParallel => repeat(&|index, position| data::relax(position, &data::velocity(index))),
        RandomGet | RandomGetMixed | ForSum | Events => checksum(),
        WorldGet => {
            let all = entities.flat_map(|i| [data::position(i), data::ROTATION, data::velocity(i)]);
            all.fold(Checksum::default(), |sum, vector| sum.plus(&vector)).rows()
        }
        WorldGetMut => repeat(&|_, position| data::nudge(position)),
        Pairs => sum_of(&mut entities.flat_map(|index| std::iter::repeat_n(index, count - 1))),
        SharedIter | RunSystem => sum_of(&mut [data::NEEDLE].into_iter()),
        Toggle => {
            sum_of(&mut RandomSubsets::new(&indices, count / 10).of(steps - 1).iter().copied())
        }
        AddRemove | AddRemoveBulk | CommandsInsert | EngineAddRemove => {
            healths((steps % 2 == 1).then_some(data::HEALTH))
        }
        Observers => healths(Some(steps as u32)),
        Replace => healths(Some(steps as u32 - 1)),
        ChangedAll | ChangedTenth => {
            let every = if workload == ChangedAll { 1 } else { 10 };
            let written = repeat(&|index, position| {
                if index % every == 0 {
                    data::nudge(position);
                }
            });
            [written, sum_of(&mut entities.step_by(every))].concat()
        }
        ChangedSparse => {
            let subsets = RandomSubsets::new(&indices, data::SPARSE_WRITES);
            let mut positions: Vec<_> = positions.collect();
            for &index in (0..steps).flat_map(|step| subsets.of(step)) {
                data::nudge(&mut positions[index]);
            }
            subsets.of(steps - 1).iter().map(|&index| positions[index]).collect()
        }
        StateHash => data::count(steps),
        AddedRemoved => data::count(steps * (count / 10)),
        Hooks => data::count(steps * count),
        Conditions => data::count(steps * tiny::SYSTEMS / 2),
        TinySystems => checksum().repeat(tiny::SYSTEMS),
        Relations => links::expected(count, steps),
        Bubbling => {
            let path =
                |node| std::iter::successors(Some(node), |&n| tree::single_parent(n)).count();
            data::count(steps * (count - count / 10..count).map(path).sum::<usize>())
        }
        TreeWalk => data::count(count - 1),
        TreeRootsMove | TreeFewMove | TreeStatic => tree::expected(workload, steps),
        TreeReparent | TreeSpawn | BareTreeReparent | BareTreeSpawn | DeepChain | TreeBuild
        | TreeDespawn => tree::expected_after_edits(workload, steps),
        EngineMove => repeat(&|_, position| data::nudge(position)),
        EngineChurn => (steps * (count / 100)..).take(count).map(data::position).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_is_free_but_a_wrong_missing_or_stale_row_is_refused() {
        let workload = Workload::Fragmented;
        let mut rows = expected(workload, 2);
        assert_eq!(rows[9], [11.0, 5.0, 3.0]);
        rows.reverse();
        assert_eq!(check(workload, 2, rows.clone()), Ok(()));
        assert!(check(workload, 3, rows.clone()).is_err());
        assert!(check(workload, 2, rows[1..].to_vec()).is_err());
        rows[7][2] = f32::NAN;
        assert!(check(workload, 2, rows).is_err());
    }

    #[test]
    fn a_forest_that_was_not_propagated_is_refused() {
        for workload in [Workload::TreeRootsMove, Workload::TreeFewMove] {
            assert!(check(workload, 2, expected(workload, 1)).is_err());
        }
    }
}
