//! The trees in depth-first order, so that every subtree is one range.

use filbert_ecs::{Entity, Tick};

use super::{Hierarchy, NONE};

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub entity: Entity,
    pub depth: u32,
    /// One past its last descendant.
    pub end: u32,
}

/// Derived from the links. A tree that changes is written again at the end, and the space that it
/// leaves is taken back once there is much of it.
#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    /// Entities that have a parent or a child.
    pub nodes: Vec<Node>,
    /// By entity index: its place in `nodes`, or `NONE`.
    pub places: Vec<u32>,
    /// Changes to transforms up to here have been propagated. `NEVER` asks for everything anew.
    pub propagated: Tick,
    /// Entities whose tree changed, and whether their world transform may have too.
    touched: Vec<(u32, bool)>,
    edges: usize,
    open: Vec<usize>,
}

impl Layout {
    /// The list is bounded by the number of `entities`, in case nothing ever propagates.
    fn touch(&mut self, index: u32, moved: bool, entities: usize) {
        if self.touched.len() > 2 * entities {
            self.propagated = Tick::NEVER;
            self.touched.clear();
        }
        self.touched.push((index, moved));
    }

    pub fn moved(&mut self, index: u32, entities: usize) {
        self.touch(index, true, entities);
    }

    pub fn linked(&mut self, child: u32, entities: usize) {
        self.edges += 1;
        self.touch(child, true, entities);
    }

    pub fn unlinked(&mut self, child: u32, parent: u32, entities: usize) {
        self.edges = self.edges.saturating_sub(1);
        self.touch(child, true, entities);
        self.touch(parent, false, entities);
    }

    /// An entity's place in `nodes`.
    #[inline]
    pub fn place(&self, entity: Entity) -> Option<usize> {
        self.places
            .get(entity.index() as usize)
            .filter(|&&place| place != NONE)
            .map(|&p| p as usize)
    }

    /// Catches up with the links, and lists the entities that a change of links may have moved.
    pub fn update(&mut self, hierarchy: &Hierarchy, moved: &mut Vec<Entity>) {
        let links = &hierarchy.links;
        self.places.resize(links.len(), NONE);
        let mut touched = std::mem::take(&mut self.touched);
        if self.propagated == Tick::NEVER || self.nodes.len() > 4 * self.edges + 1024 {
            self.nodes.clear();
            self.places.fill(NONE);
            for root in links.iter().filter(|l| hierarchy.parent(l.entity).is_none()) {
                self.append_tree(hierarchy, root.entity);
            }
            self.edges = self.nodes.iter().filter(|node| node.depth > 0).count();
        } else {
            let first_new = self.nodes.len();
            for &(index, _) in &touched {
                let (place, entity) = (self.places[index as usize], links[index as usize].entity);
                if place == NONE || (place as usize) < first_new {
                    self.places[index as usize] = NONE;
                    self.append_tree(
                        hierarchy,
                        hierarchy.ancestors(entity).last().unwrap_or(entity),
                    );
                }
            }
        }
        moved.clear();
        moved.extend(
            touched.drain(..).filter(|&(_, moved)| moved).map(|(i, _)| links[i as usize].entity),
        );
        self.touched = touched;
    }

    fn append_tree(&mut self, hierarchy: &Hierarchy, root: Entity) {
        if hierarchy.children(root).next().is_none() {
            return;
        }
        for (entity, depth) in hierarchy.subtree(root) {
            self.close_below(depth);
            self.open.push(self.nodes.len());
            self.places[entity.index() as usize] = self.nodes.len() as u32;
            self.nodes.push(Node { entity, depth: depth as u32, end: 0 });
        }
        self.close_below(0);
    }

    /// Ends the subtrees that are open at this depth or deeper.
    fn close_below(&mut self, depth: usize) {
        let end = self.nodes.len() as u32;
        self.open.drain(depth..).for_each(|place| self.nodes[place].end = end);
    }
}
