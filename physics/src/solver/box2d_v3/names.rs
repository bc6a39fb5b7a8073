//! Box2D's own ids for our bodies, parts and joints, and the way back.

use boxdd_sys::ffi as b2;

use crate::slots::{BodyId, JointId, PartId, Slots};

/// It holds an id only while Box2D has the object, and `Slots` panics when asked for any other.
/// So every id that is read from here is live.
#[derive(Clone, Default)]
pub(super) struct Names {
    pub bodies: Slots<BodyId, b2::b2BodyId>,
    pub parts: Slots<PartId, b2::b2ShapeId>,
    pub joints: Slots<JointId, b2::b2JointId>,
    /// By Box2D's index. User data would serve too, but a restore clears that.
    body_ids: Vec<BodyId>,
    part_ids: Vec<PartId>,
}

impl Names {
    pub fn add_body(&mut self, id: BodyId, name: b2::b2BodyId) {
        self.bodies.put(id, name);
        put(&mut self.body_ids, name.index1, id);
    }

    pub fn add_part(&mut self, id: PartId, name: b2::b2ShapeId) {
        self.parts.put(id, name);
        put(&mut self.part_ids, name.index1, id);
    }

    /// For a body that is there.
    pub fn body_id(&self, name: b2::b2BodyId) -> BodyId {
        self.body_ids[name.index1 as usize]
    }

    /// Gives `None` for a shape that has been destroyed.
    pub fn part_id(&self, name: b2::b2ShapeId) -> Option<PartId> {
        let id = *self.part_ids.get(name.index1 as usize)?;
        let known = self.parts.get(id)?;
        ((known.index1, known.generation) == (name.index1, name.generation)).then_some(id)
    }

    pub fn pair(&self, a: b2::b2ShapeId, b: b2::b2ShapeId) -> Option<[PartId; 2]> {
        Some([self.part_id(a)?, self.part_id(b)?])
    }
}

fn put<I: Copy + Default>(ids: &mut Vec<I>, index: i32, id: I) {
    ids.resize(ids.len().max(index as usize + 1), I::default());
    ids[index as usize] = id;
}
