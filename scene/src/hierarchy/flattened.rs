//! The trees in depth-first order, so that every subtree is one range.

use filbert_ecs::{Entity, Tick};

use crate::hierarchy::{Hierarchy, NONE};

/// An entity in the depth-first array.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub entity: Entity,
    pub depth: u32,
    /// The position just after its last descendant.
    pub end: u32,
}

/// The depth-first array, derived from the hierarchy's links. A tree that changes is appended again
/// at the end. Once the stale copies take up most of the array, the whole array is rebuilt.
#[derive(Clone, Debug, Default)]
pub(super) struct FlatTrees {
    /// Entities that have a parent or a child.
    pub nodes: Vec<Node>,
    /// Each entity's position in `nodes`, or `NONE`, indexed by entity index.
    pub positions: Vec<u32>,
    /// Transform changes up to this tick have been propagated. `NEVER` forces a full rebuild.
    pub propagated: Tick,
    /// The index of each entity whose tree changed, and whether its world transform may have
    /// changed too.
    changed: Vec<(u32, bool)>,
    /// The number of parent-child links, which tells how much of `nodes` is stale.
    edges: usize,
    /// While a tree is being appended, the positions of the nodes whose `end` is not yet known.
    open_subtrees: Vec<usize>,
}

impl FlatTrees {
    /// Notes a change for the next update. If propagation never runs, the list would grow without
    /// limit, so past twice the number of `entities` it is dropped in favour of a full rebuild.
    fn record_change(&mut self, index: u32, moved: bool, entities: usize) {
        if self.changed.len() > 2 * entities {
            self.propagated = Tick::NEVER;
            self.changed.clear();
        }
        self.changed.push((index, moved));
    }

    pub fn record_move(&mut self, index: u32, entities: usize) {
        self.record_change(index, true, entities);
    }

    pub fn record_link(&mut self, child: u32, entities: usize) {
        self.edges += 1;
        self.record_change(child, true, entities);
    }

    pub fn record_unlink(&mut self, child: u32, parent: u32, entities: usize) {
        self.edges = self.edges.saturating_sub(1);
        self.record_change(child, true, entities);
        self.record_change(parent, false, entities);
    }

    /// An entity's position in `nodes`, unless it has no parent and no children.
    #[inline]
    pub fn position(&self, entity: Entity) -> Option<usize> {
        self.positions
            .get(entity.index() as usize)
            .filter(|&&position| position != NONE)
            .map(|&p| p as usize)
    }

    /// Brings the array up to date with the links. Fills `moved` with the entities whose world
    /// transforms may have changed as a result.
    pub fn update(&mut self, hierarchy: &Hierarchy, moved: &mut Vec<Entity>) {
        let links = &hierarchy.links;
        self.positions.resize(links.len(), NONE);
        let mut changed = std::mem::take(&mut self.changed);
        if self.propagated == Tick::NEVER || self.nodes.len() > 4 * self.edges + 1024 {
            self.nodes.clear();
            self.positions.fill(NONE);
            for root in links.iter().filter(|l| hierarchy.parent(l.entity).is_none()) {
                self.append_tree(hierarchy, root.entity);
            }
            self.edges = self.nodes.iter().filter(|node| node.depth > 0).count();
        } else {
            let first_new = self.nodes.len();
            for &(index, _) in &changed {
                let position = self.positions[index as usize];
                // An entity at or after `first_new` is in a tree that this loop has already appended.
                if position == NONE || (position as usize) < first_new {
                    self.positions[index as usize] = NONE;
                    let entity = links[index as usize].entity;
                    let root = hierarchy.ancestors(entity).last().unwrap_or(entity);
                    self.append_tree(hierarchy, root);
                }
            }
        }
        moved.clear();
        moved.extend(
            changed.drain(..).filter(|&(_, moved)| moved).map(|(i, _)| links[i as usize].entity),
        );
        self.changed = changed;
    }

    fn append_tree(&mut self, hierarchy: &Hierarchy, root: Entity) {
        if hierarchy.children(root).next().is_none() {
            return;
        }
        for (entity, depth) in hierarchy.subtree(root) {
            self.close_subtrees_from(depth);
            self.open_subtrees.push(self.nodes.len());
            self.positions[entity.index() as usize] = self.nodes.len() as u32;
            self.nodes.push(Node { entity, depth: depth as u32, end: 0 });
        }
        self.close_subtrees_from(0);
    }

    /// Ends the subtrees that are open at this depth or deeper.
    fn close_subtrees_from(&mut self, depth: usize) {
        let end = self.nodes.len() as u32;
        self.open_subtrees.drain(depth..).for_each(|position| self.nodes[position].end = end);
    }
}
