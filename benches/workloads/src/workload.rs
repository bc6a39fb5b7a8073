//! The workloads and their sizes.

use std::sync::LazyLock;

use heck::ToSnakeCase;

use crate::{data, tiny, tree};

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

    /// `Iterate`, as a plain `for` loop in a system.
    ForLoop,
    /// Sum the positions with a plain `for` loop in a system. Reads the checksum.
    ForSum,
    /// On 100 entities, run the systems of `ForLoop` and `ForSum` in turn, [`data::ROUNDS`] times.
    /// Reads the positions and the last checksum.
    SmallFrame,
    /// `RandomGet` over 256 archetypes.
    RandomGetMixed,
    /// Get three components of each entity from the world, in shuffled order. Reads their checksum.
    WorldGet,
    /// One system nudges every position, and another sums the changed. Reads the positions and the
    /// checksum.
    ChangedAll,
    /// The same, nudging only where [`data::is_tenth`].
    ChangedTenth,
    /// Flag a tenth of some 700-byte entities, sum their positions, and clear the flags. Reads the
    /// checksum.
    Toggle,
    /// With a shared borrow of the world, find the one entity of 5,000 archetypes that has `Health`.
    /// Reads the checksum of its position.
    SharedIter,
    /// The same, by running a system that is in no schedule.
    RunSystem,
    /// Nudge one entity, and hash three components of all. Reads how many steps changed the hash.
    StateHash,
    /// Move one leaf of a single tree to another parent, and propagate. Reads the world
    /// translations in node order.
    TreeReparent,
    /// Even steps spawn 100 children in that tree, odd steps despawn them, and both propagate. Reads
    /// the same.
    TreeSpawn,
    /// `TreeReparent` with no transforms. Reads each node's [`tree::link`].
    BareTreeReparent,
    /// `TreeSpawn` with no transforms. Reads the same.
    BareTreeSpawn,
    /// Even steps build a chain 4,000 deep with no transforms, and odd steps despawn its root. Reads
    /// the same.
    DeepChain,
    /// Point a tenth of the links at other targets, then visit each target's sources. Reads their
    /// checksum. [`crate::links`] has the rules.
    Relations,
    /// Aim an event at each entity, whose observer adds one to its `Health`. Reads
    /// [`data::with_health`].
    Observers,

    /// Nudge each position through the world, in shuffled order. Reads the positions.
    WorldGetMut,
    /// Over 256 archetypes, advance the entities whose optional first marker is there. Reads the
    /// positions.
    Optional,
    /// In `Fragmented`, advance those with the first marker and without the second, in a `for` loop.
    /// Reads the positions.
    Filtered,
    /// Advance each entity by the velocity of another that it points to. Reads the positions.
    Follow,
    /// Collect the positions into a new vector, which it reads.
    Collect,
    /// Visit every pair of 1,000 entities. Reads the checksum of both positions.
    Pairs,
    /// `Iterate` on all threads.
    LightParallel,
    /// Even steps spawn by commands from a system, and odd steps despawn so. Reads the digests.
    CommandsSpawn,
    /// `AddRemove`, by commands from a system.
    CommandsInsert,
    /// Even steps spawn a position and a `String` with one call each, and odd steps despawn them.
    /// Reads the positions.
    SpawnNamed,
    /// Insert a `Health` of the step's number over the one that each entity has. Reads
    /// [`data::with_health`].
    Replace,
    /// Despawn all that have a position, by any means that leaves their handles dead. Reads the
    /// digests.
    DespawnAll,
    /// One system sends each position as an event, and another sums them. Reads the checksum.
    Events,
    /// Even steps add `Health` to a tenth, and odd steps remove it. A system counts the entities
    /// that gained or lost it. Reads the [`data::count`].
    AddedRemoved,
    /// `AddRemove`, with hooks that count each addition and removal in a resource. Reads the count.
    Hooks,
    /// Run 100 systems that count in a resource, half of them switched off by run conditions. Reads
    /// the count.
    Conditions,
    /// Aim an event at the last tenth of a single tree's nodes. It bubbles to the root, and an
    /// observer counts the entities that it passes. Reads the count.
    Bubbling,
    /// Spawn a single tree, and propagate. Reads the world translations in node order.
    TreeBuild,
    /// Visit every descendant of its root. Reads their count.
    TreeWalk,
    /// Despawn its root. Reads the world translations that are left.
    TreeDespawn,
    /// In an engine's world, a system moves every transform, and the frame propagates them. Reads
    /// the world translations.
    EngineMove,
    /// In an engine's world, replace the oldest hundredth of the transforms with new entities, and
    /// run a frame. Reads the world translations.
    EngineChurn,
    /// `AddRemove` in an engine's world.
    EngineAddRemove,
}

impl Workload {
    /// The workloads that run on a forest of transforms.
    pub const TREES: [Self; 3] = [Self::TreeRootsMove, Self::TreeFewMove, Self::TreeStatic];

    /// The workloads that edit one tree.
    pub const TREE_EDITS: [Self; 7] = [
        Self::TreeReparent,
        Self::TreeSpawn,
        Self::BareTreeReparent,
        Self::BareTreeSpawn,
        Self::DeepChain,
        Self::TreeBuild,
        Self::TreeDespawn,
    ];

    /// The name of its criterion group.
    pub fn name(self) -> String {
        format!("{self:?}").to_snake_case()
    }

    /// How many entities its world has.
    pub fn entities(self) -> usize {
        let usual = ENTITIES.unwrap_or(100_000);
        match self {
            Self::Fragmented | Self::Filtered => data::ARCHETYPES * 20,
            Self::TinySystems | Self::Conditions => 16,
            Self::SmallFrame => 100,
            Self::Pairs => 1_000,
            Self::DeepChain => 4_000,
            Self::SharedIter | Self::RunSystem => 5_000,
            Self::Toggle => ENTITIES.unwrap_or(20_000),
            Self::HeavyParallel => ENTITIES.unwrap_or(1_000_000),
            _ if Self::TREES.contains(&self) => usual / TREE_NODES * TREE_NODES,
            _ => usual,
        }
    }

    /// The number of entities, systems or edits by which its time is divided.
    pub(crate) fn items(self) -> usize {
        use Workload::*;
        match self {
            TinySystems | Conditions => tiny::SYSTEMS,
            SmallFrame | SharedIter | RunSystem | TreeReparent | BareTreeReparent => 1,
            TreeSpawn | BareTreeSpawn => tree::NEW_CHILDREN,
            Pairs => self.entities() * (self.entities() - 1) / 2,
            _ => self.entities(),
        }
    }

    /// The steps in one timed iteration.
    pub(crate) fn steps(self) -> usize {
        use Workload::*;
        match self {
            AddRemove | AddRemoveBulk | EngineAddRemove | AddedRemoved | Hooks => 2,
            TreeSpawn | BareTreeSpawn | DeepChain => 2,
            CommandsSpawn | CommandsInsert | SpawnNamed => 2,
            _ => 1,
        }
    }

    /// Whether each iteration needs a new set-up.
    pub(crate) fn is_one_shot(self) -> bool {
        use Workload::*;
        matches!(
            self,
            SpawnBatch | SpawnSingle | Despawn | Snapshot | DespawnAll | TreeBuild | TreeDespawn
        )
    }

    /// Whether it reads one row for each node of a tree, in node order.
    pub(crate) fn is_tree(self) -> bool {
        Self::TREES.contains(&self) || Self::TREE_EDITS.contains(&self)
    }
}
