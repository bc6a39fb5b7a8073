//! Each workload's expected result, computed on plain arrays.

use crate::data::{self, Checksum, RandomSubsets, Vector};
use crate::{Workload, tiny, tree};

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
    let repeat = |work: fn(&mut Vector, &Vector)| {
        let result = |(index, mut position)| {
            (0..steps).for_each(|_| work(&mut position, &data::velocity(index)));
            position
        };
        positions.clone().enumerate().map(result).collect()
    };
    let digest =
        |i| data::digest(&data::MATRIX, &data::position(i), &data::ROTATION, &data::velocity(i));
    match workload {
        SpawnBatch | SpawnSingle | Snapshot if steps == 0 => Vec::new(),
        Despawn if steps > 0 => Vec::new(),
        SpawnBatch | SpawnSingle | Snapshot | Despawn => entities.map(digest).collect(),
        Iterate | Fragmented => repeat(data::advance),
        HeavyParallel => repeat(data::relax),
        RandomGet => checksum(),
        AddRemove | AddRemoveBulk => {
            let health = (steps % 2 == 1).then_some(data::HEALTH);
            positions.map(|position| data::with_health(&position, health)).collect()
        }
        ChangedSparse => {
            let subsets = RandomSubsets::new(&entities.collect::<Vec<_>>(), data::SPARSE_WRITES);
            let mut positions: Vec<_> = positions.collect();
            for &index in (0..steps).flat_map(|step| subsets.of(step)) {
                data::nudge(&mut positions[index]);
            }
            subsets.of(steps - 1).iter().map(|&index| positions[index]).collect()
        }
        TinySystems => checksum().repeat(tiny::SYSTEMS),
        TreeRootsMove | TreeFewMove | TreeStatic => tree::expected(workload, steps),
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
