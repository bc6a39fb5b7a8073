//! The workloads and their sizes.

use std::sync::LazyLock;

use crate::{data, tiny};

/// The nodes in one tree of the tree workloads.
pub(crate) const TREE_NODES: usize = 1_000;

/// The entity count asked for in `FILBERT_BENCH_ENTITIES`.
static ENTITIES: LazyLock<Option<usize>> = LazyLock::new(|| {
    let text = std::env::var("FILBERT_BENCH_ENTITIES").ok().filter(|text| !text.is_empty())?;
    let count = text.replace(['_', ','], "").parse().ok();
    count.filter(|count| (1_000..=10_000_000).contains(count)).or_else(|| {
        eprintln!("error: FILBERT_BENCH_ENTITIES is `{text}`, not a number from 1000 to 10000000");
        std::process::exit(2)
    })
});

/// The threads that every library gets.
pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// One thing to measure. Each variant says what a step does, and what a case reads back after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Workload {
    /// Spawn from an iterator into a new world. Reads every entity's digest.
    SpawnBatch,
    /// Spawn with one call each. Reads every entity's digest.
    SpawnSingle,
    /// Despawn in spawn order. Reads every entity's digest.
    Despawn,
    /// [`data::advance`] every entity. Reads the positions.
    Iterate,
    /// The same over 256 archetypes of 20.
    Fragmented,
    /// Get each position in shuffled order. Reads the [`data::Checksum`].
    RandomGet,
    /// Even steps add `Health` to each entity, odd steps remove it. Reads [`data::with_health`].
    AddRemove,
    /// The same, using any bulk operation that still keeps the component in tables.
    AddRemoveBulk,
    /// [`data::nudge`] 100 entities, then visit the changed. Reads the positions visited.
    ChangedSparse,
    /// Run 100 systems that each read 16 entities. Reads [`tiny::totals`].
    TinySystems,
    /// [`data::relax`] every entity on all threads. Reads the positions.
    HeavyParallel,
    /// Copy the whole world. Reads the digest of every entity in the copy.
    Snapshot,
    /// Turn every root, and propagate. Reads the world translations in node order.
    TreeRootsMove,
    /// Move 1% of the nodes, and propagate. Reads the same.
    TreeFewMove,
    /// Propagate with nothing moved. Reads the same.
    TreeStatic,
}

impl Workload {
    /// The workloads that run on a forest of transforms.
    pub const TREES: [Self; 3] = [Self::TreeRootsMove, Self::TreeFewMove, Self::TreeStatic];

    /// The name of its criterion group.
    pub fn name(self) -> &'static str {
        match self {
            Self::SpawnBatch => "spawn_batch",
            Self::SpawnSingle => "spawn_single",
            Self::Despawn => "despawn",
            Self::Iterate => "iterate",
            Self::Fragmented => "fragmented",
            Self::RandomGet => "random_get",
            Self::AddRemove => "add_remove",
            Self::AddRemoveBulk => "add_remove_bulk",
            Self::ChangedSparse => "changed_sparse",
            Self::TinySystems => "tiny_systems",
            Self::HeavyParallel => "heavy_parallel",
            Self::Snapshot => "snapshot",
            Self::TreeRootsMove => "tree_roots_move",
            Self::TreeFewMove => "tree_few_move",
            Self::TreeStatic => "tree_static",
        }
    }

    /// How many entities its world has.
    pub fn entities(self) -> usize {
        let usual = ENTITIES.unwrap_or(100_000);
        match self {
            Self::Fragmented => data::ARCHETYPES * 20,
            Self::TinySystems => 16,
            Self::HeavyParallel => ENTITIES.unwrap_or(1_000_000),
            _ if self.is_tree() => usual / TREE_NODES * TREE_NODES,
            _ => usual,
        }
    }

    /// The number of entities or systems by which its time is divided.
    pub(crate) fn items(self) -> usize {
        if self == Self::TinySystems { tiny::SYSTEMS } else { self.entities() }
    }

    /// The steps in one timed iteration.
    pub(crate) fn steps(self) -> usize {
        if matches!(self, Self::AddRemove | Self::AddRemoveBulk) { 2 } else { 1 }
    }

    /// Whether each iteration needs a new set-up.
    pub(crate) fn is_one_shot(self) -> bool {
        matches!(self, Self::SpawnBatch | Self::SpawnSingle | Self::Despawn | Self::Snapshot)
    }

    pub(crate) fn is_tree(self) -> bool {
        Self::TREES.contains(&self)
    }
}
