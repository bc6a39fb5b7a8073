//! A separate tree for the shapes that collide with nothing, such as sensors, so that queries can
//! find them.
//!
//! If they were fixtures, the broad phase would pair them with everything that they pass, before
//! any filter is asked.

use std::collections::BTreeSet;

use box2d_rs::b2_dynamic_tree::B2dynamicTree;
use box2d_rs::b2_math::B2vec2;
use rustc_hash::FxHashMap;

use super::to_aabb;
use crate::geometry::{Aabb, Geometry, Pose};
use crate::ids::{BodyId, Id, ShapeId};

struct Entry {
    body: BodyId,
    geometry: Geometry,
    proxy: i32,
}

pub(super) struct QueryShapes {
    tree: B2dynamicTree<ShapeId>,
    entries: FxHashMap<ShapeId, Entry>,
    by_body: BTreeSet<(BodyId, ShapeId)>,
}

impl Default for QueryShapes {
    fn default() -> Self {
        Self { tree: B2dynamicTree::new(), entries: FxHashMap::default(), by_body: BTreeSet::new() }
    }
}

impl QueryShapes {
    pub fn add(&mut self, id: ShapeId, geometry: Geometry, body: BodyId, pose: Pose) {
        let proxy = self.tree.create_proxy(to_aabb(geometry.hull().bounds(pose)), &id);
        self.entries.insert(id, Entry { body, geometry, proxy });
        self.by_body.insert((body, id));
    }

    /// Removes a shape, and returns whether it was in this tree.
    pub fn remove(&mut self, id: ShapeId) -> bool {
        let Some(Entry { body, proxy, .. }) = self.entries.remove(&id) else { return false };
        self.tree.destroy_proxy(proxy);
        self.by_body.remove(&(body, id))
    }

    /// Moves a body's shapes to its new pose.
    pub fn move_body(&mut self, body: BodyId, pose: Pose) {
        let from_first = self.by_body.range((body, ShapeId::new(0))..);
        for (_, id) in from_first.take_while(|it| it.0 == body) {
            let Entry { geometry, proxy, .. } = &self.entries[id];
            self.tree.move_proxy(*proxy, to_aabb(geometry.hull().bounds(pose)), B2vec2::zero());
        }
    }

    pub fn near(&self, bounds: Aabb, visit: &mut dyn FnMut(ShapeId)) {
        let found = |proxy| {
            visit(self.tree.get_user_data(proxy).expect("every proxy has a shape"));
            true
        };
        self.tree.query(found, to_aabb(bounds));
    }
}
