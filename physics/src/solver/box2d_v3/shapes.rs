//! Creates shapes in Box2D v3.

use boxdd_sys::ffi as b2;
use glam::Vec2;

use super::{Box2dV3, to_b2};
use crate::components::CollisionLayers;
use crate::geometry::{Geometry, MAX_CORNERS, Polygon};
use crate::ids::BodyId;
use crate::solver::Shape;

// Two bits beyond the 32 layers let a query find a shape whatever its layers and mask.
const SHAPE_BIT: u64 = 1 << 32;
const QUERY_BIT: u64 = 1 << 33;

pub(super) const QUERY_ALL: b2::b2QueryFilter =
    b2::b2QueryFilter { categoryBits: QUERY_BIT, maskBits: SHAPE_BIT };

impl Box2dV3 {
    pub(super) fn create_shape(
        &mut self,
        body: BodyId,
        shape: &Shape,
        is_filtered: bool,
    ) -> b2::b2ShapeId {
        let body = self.handles.bodies[body];
        // A shape that isn't solid is in Box2D only so that queries can find it.
        let layers =
            if shape.is_solid() { shape.layers } else { CollisionLayers { layers: 0, mask: 0 } };
        // SAFETY: the function takes no arguments, and only returns a struct of defaults.
        let mut definition = unsafe { b2::b2DefaultShapeDef() };
        definition.material.friction = shape.material.friction;
        definition.material.restitution = shape.material.restitution;
        definition.density = shape.material.density;
        definition.filter.categoryBits = u64::from(layers.layers) | SHAPE_BIT;
        definition.filter.maskBits = u64::from(layers.mask) | QUERY_BIT;
        definition.enableContactEvents = true;
        definition.enablePreSolveEvents = is_filtered;
        definition.updateBodyMass = false;
        // SAFETY: `handles` holds only live ids.
        let is_dynamic = unsafe { b2::b2Body_GetType(body) } == b2::b2BodyType_b2_dynamicBody;
        // Box2D doesn't call the filter again for a contact that it recycles. So recycling must be
        // off where the answer depends on velocity: for a one-way platform, and for a slanted side
        // at a seam.
        let is_slanted = shape.geometry.faces().any(|[from, to]| from.cmpne(to).all());
        if shape.one_way.is_some() || is_filtered && is_dynamic && is_slanted {
            // SAFETY: `handles` holds only live ids.
            unsafe { b2::b2Body_EnableContactRecycling(body, false) };
        }
        // SAFETY: `handles` holds only live ids, and Box2D copies the geometry. `extract` makes no
        // capsule or edge so short that Box2D would refuse it, and no polygon with too many
        // corners.
        unsafe {
            match shape.geometry {
                Geometry::Polygon(it) => b2::b2CreatePolygonShape(body, &definition, &polygon(&it)),
                Geometry::Circle { centre, radius } => {
                    let circle = b2::b2Circle { center: to_b2(centre), radius };
                    b2::b2CreateCircleShape(body, &definition, &circle)
                }
                Geometry::Capsule { ends, radius } => {
                    let [center1, center2] = ends.map(to_b2);
                    let capsule = b2::b2Capsule { center1, center2, radius };
                    b2::b2CreateCapsuleShape(body, &definition, &capsule)
                }
                Geometry::Edge(points) => {
                    let [ghost1, point1, point2, ghost2] = points.map(to_b2);
                    let segment = b2::b2Segment { point1, point2 };
                    let edge = b2::b2ChainSegment { ghost1, segment, ghost2, chainId: -1 };
                    b2::b2CreateChainSegmentShape(body, &definition, &edge)
                }
            }
        }
    }
}

/// Builds Box2D's polygon by hand, since its hull builder would weld corners that are within 2 cm.
fn polygon(geometry: &Polygon) -> b2::b2Polygon {
    let [mut vertices, mut normals] = [[to_b2(Vec2::ZERO); MAX_CORNERS]; 2];
    for (index, (&corner, normal)) in geometry.corners().iter().zip(geometry.normals()).enumerate()
    {
        (vertices[index], normals[index]) = (to_b2(corner), to_b2(normal));
    }
    let (centroid, count) = (to_b2(geometry.centroid()), geometry.corners().len() as i32);
    b2::b2Polygon { vertices, normals, centroid, radius: 0.0, count }
}
