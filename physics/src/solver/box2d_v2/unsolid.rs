//! Holds the parts that stop nothing, such as sensors, only so that they can be found.
//!
//! As fixtures they would be paired with all that they fly near, before any filter is asked.

use std::collections::BTreeSet;

use box2d_rs::b2_dynamic_tree::B2dynamicTree;
use box2d_rs::b2_math::B2vec2;
use rustc_hash::FxHashMap;

use super::to_aabb;
use crate::geometry::{Bounds, Outline, Pose};
use crate::slots::{BodyId, Id, PartId};

struct Entry {
    body: BodyId,
    outline: Outline,
    proxy: i32,
}

pub(super) struct Unsolid {
    tree: B2dynamicTree<PartId>,
    entries: FxHashMap<PartId, Entry>,
    by_body: BTreeSet<(BodyId, PartId)>,
}

impl Default for Unsolid {
    fn default() -> Self {
        Self { tree: B2dynamicTree::new(), entries: FxHashMap::default(), by_body: BTreeSet::new() }
    }
}

impl Unsolid {
    pub fn add(&mut self, id: PartId, outline: Outline, body: BodyId, pose: Pose) {
        let proxy = self.tree.create_proxy(to_aabb(outline.hull().bounds(pose)), &id);
        self.entries.insert(id, Entry { body, outline, proxy });
        self.by_body.insert((body, id));
    }

    /// Returns whether the part was one of these.
    pub fn remove(&mut self, id: PartId) -> bool {
        let Some(Entry { body, proxy, .. }) = self.entries.remove(&id) else { return false };
        self.tree.destroy_proxy(proxy);
        self.by_body.remove(&(body, id))
    }

    /// Moves a body's parts to its new pose.
    pub fn follow(&mut self, body: BodyId, pose: Pose) {
        let from_first = self.by_body.range((body, PartId::new(0))..);
        for (_, id) in from_first.take_while(|it| it.0 == body) {
            let Entry { outline, proxy, .. } = &self.entries[id];
            self.tree.move_proxy(*proxy, to_aabb(outline.hull().bounds(pose)), B2vec2::zero());
        }
    }

    pub fn near(&self, bounds: Bounds, visit: &mut dyn FnMut(PartId)) {
        let found = |proxy| {
            visit(self.tree.get_user_data(proxy).expect("every proxy has a part"));
            true
        };
        self.tree.query(found, to_aabb(bounds));
    }
}
