//! `state_hash` as one would write it with no ECS: XXH3 over plain arrays.

use bytemuck::cast_slice;
use filbert_bench_workloads::data::{self, Vector};
use filbert_bench_workloads::{Suite, Workload};
use xxhash_rust::xxh3::Xxh3;

struct Columns {
    columns: [Vec<Vector>; 3],
    hash: u64,
    changes: usize,
}

pub(crate) fn add_cases(suite: &mut Suite) {
    let set_up = |count| {
        let columns = [data::position, |_| data::ROTATION, data::velocity];
        Columns {
            columns: columns.map(|value| (0..count).map(value).collect()),
            hash: 0,
            changes: 0,
        }
    };
    let cases = [("by_hand", by_rows as fn(&_, &mut _)), ("by_hand_columns", by_columns)];
    for (name, feed) in cases {
        let step = move |s: &mut Columns, _| {
            data::nudge(&mut s.columns[0][0]);
            let mut hasher = Xxh3::new();
            feed(&s.columns, &mut hasher);
            s.changes += usize::from(std::mem::replace(&mut s.hash, hasher.digest()) != s.hash);
        };
        suite.add(Workload::StateHash, name, set_up, step, |s| data::count(s.changes));
    }
}

fn by_rows([positions, rotations, velocities]: &[Vec<Vector>; 3], hasher: &mut Xxh3) {
    for ((&position, &rotation), &velocity) in positions.iter().zip(rotations).zip(velocities) {
        hasher.update(cast_slice(&[position, rotation, velocity]));
    }
}

fn by_columns(columns: &[Vec<Vector>; 3], hasher: &mut Xxh3) {
    columns.iter().for_each(|column| hasher.update(cast_slice(column)));
}
