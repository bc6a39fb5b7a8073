//! Maps the ids of bodies, shapes and joints to Box2D's own ids, and back.

use boxdd_sys::ffi as b2;

use crate::ids::{BodyId, JointId, ShapeId, Slab};

/// Box2D's id for each body, shape and joint. An id is stored only while Box2D has the object, and
/// `Slab` panics when asked for any other. So every id that is read from here is live.
#[derive(Clone, Default)]
pub(super) struct Handles {
    pub bodies: Slab<BodyId, b2::b2BodyId>,
    pub shapes: Slab<ShapeId, b2::b2ShapeId>,
    pub joints: Slab<JointId, b2::b2JointId>,
    /// Our ids, indexed by Box2D's index. Box2D's user data can't hold them, because a restore
    /// clears it.
    body_ids: Vec<BodyId>,
    shape_ids: Vec<ShapeId>,
}

impl Handles {
    pub fn add_body(&mut self, id: BodyId, handle: b2::b2BodyId) {
        self.bodies.put(id, handle);
        put(&mut self.body_ids, handle.index1, id);
    }

    pub fn add_shape(&mut self, id: ShapeId, handle: b2::b2ShapeId) {
        self.shapes.put(id, handle);
        put(&mut self.shape_ids, handle.index1, id);
    }

    /// Our id for a Box2D body, which must exist.
    pub fn body_id(&self, handle: b2::b2BodyId) -> BodyId {
        self.body_ids[handle.index1 as usize]
    }

    /// Our id for a Box2D shape, or `None` if the shape has been destroyed.
    pub fn shape_id(&self, handle: b2::b2ShapeId) -> Option<ShapeId> {
        let id = *self.shape_ids.get(handle.index1 as usize)?;
        let known = self.shapes.get(id)?;
        ((known.index1, known.generation) == (handle.index1, handle.generation)).then_some(id)
    }

    pub fn pair(&self, a: b2::b2ShapeId, b: b2::b2ShapeId) -> Option<[ShapeId; 2]> {
        Some([self.shape_id(a)?, self.shape_id(b)?])
    }
}

fn put<I: Copy + Default>(ids: &mut Vec<I>, index: i32, id: I) {
    ids.resize(ids.len().max(index as usize + 1), I::default());
    ids[index as usize] = id;
}
