//! The links of the `relations` workload. Each source has one target, and there are a tenth as many
//! targets as sources.

use crate::data::{self, Checksum, RandomSubsets, Vector};

/// Where the links point at first, and how each step changes that.
pub struct Links {
    /// How many targets there are.
    pub targets: usize,
    relinked: RandomSubsets<usize>,
}

impl Links {
    /// The links of this many sources.
    pub fn new(sources: usize) -> Self {
        let relinked = RandomSubsets::new(&(0..sources).collect::<Vec<_>>(), sources / 10);
        Self { targets: sources / 10, relinked }
    }

    /// Each source's first target. Every target has ten sources, scattered among the others.
    pub fn first(&self, sources: usize) -> Vec<usize> {
        data::shuffled(&(0..sources).map(|source| source % self.targets).collect::<Vec<_>>())
    }

    /// The sources that `step` relinks, each with its new target.
    #[inline]
    pub fn relinks(&self, step: usize) -> impl Iterator<Item = (usize, usize)> {
        let (targets, shift) = (self.targets, step * 37 % self.targets);
        let sources = self.relinked.of(step).iter().copied();
        sources.zip((shift..targets).chain(0..shift))
    }
}

/// The sum of [`Checksum::plus_link`] over every link, after `steps` steps.
pub(crate) fn expected(sources: usize, steps: usize) -> Vec<Vector> {
    let links = Links::new(sources);
    let mut targets = links.first(sources);
    for (source, target) in (0..steps).flat_map(|step| links.relinks(step)) {
        targets[source] = target;
    }
    let add = |sum: Checksum, (source, target)| sum.plus_link(source, target as u32);
    (0..).zip(targets).fold(Checksum::default(), add).rows()
}
