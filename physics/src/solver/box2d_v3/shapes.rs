//! Parts as Box2D v3's shapes.

use boxdd_sys::ffi as b2;
use glam::Vec2;

use super::{Box2dV3, to_b2};
use crate::components::CollisionLayers;
use crate::geometry::{MAX_CORNERS, Outline, Polygon};
use crate::slots::BodyId;
use crate::solver::Part;

// Two bits beyond the 32 layers let a query find a shape whatever its layers and mask.
const SHAPE_BIT: u64 = 1 << 32;
const QUERY_BIT: u64 = 1 << 33;

pub(super) const SEE_ALL: b2::b2QueryFilter =
    b2::b2QueryFilter { categoryBits: QUERY_BIT, maskBits: SHAPE_BIT };

impl Box2dV3 {
    pub(super) fn create_shape(
        &mut self,
        body: BodyId,
        part: &Part,
        is_filtered: bool,
    ) -> b2::b2ShapeId {
        let body = self.names.bodies[body];
        // The other parts are here only so that they can be found.
        let layers =
            if part.is_solid() { part.layers } else { CollisionLayers { layers: 0, mask: 0 } };
        // SAFETY: it only fills in a struct.
        let mut definition = unsafe { b2::b2DefaultShapeDef() };
        definition.material.friction = part.material.friction;
        definition.material.restitution = part.material.restitution;
        definition.density = part.material.density;
        definition.filter.categoryBits = u64::from(layers.layers) | SHAPE_BIT;
        definition.filter.maskBits = u64::from(layers.mask) | QUERY_BIT;
        definition.enableContactEvents = true;
        definition.enablePreSolveEvents = is_filtered;
        definition.updateBodyMass = false;
        // SAFETY: the body is live.
        let is_dynamic = unsafe { b2::b2Body_GetType(body) } == b2::b2BodyType_b2_dynamicBody;
        // Whether a seam holds a slanted side depends on the body's velocity, as a one-way does.
        let is_slanted = part.outline.faces().any(|[from, to]| from.cmpne(to).all());
        if part.one_way.is_some() || is_filtered && is_dynamic && is_slanted {
            // SAFETY: the body is live. Box2D doesn't ask again about a contact that it recycles.
            unsafe { b2::b2Body_EnableContactRecycling(body, false) };
        }
        // SAFETY: the body is live, and Box2D copies the geometry. `describe` makes no capsule or
        // edge so short that Box2D would refuse it, and no polygon with too many corners.
        unsafe {
            match part.outline {
                Outline::Polygon(it) => b2::b2CreatePolygonShape(body, &definition, &polygon(&it)),
                Outline::Circle { centre, radius } => {
                    let circle = b2::b2Circle { center: to_b2(centre), radius };
                    b2::b2CreateCircleShape(body, &definition, &circle)
                }
                Outline::Capsule { ends, radius } => {
                    let [center1, center2] = ends.map(to_b2);
                    let capsule = b2::b2Capsule { center1, center2, radius };
                    b2::b2CreateCapsuleShape(body, &definition, &capsule)
                }
                Outline::Edge(points) => {
                    let [ghost1, point1, point2, ghost2] = points.map(to_b2);
                    let segment = b2::b2Segment { point1, point2 };
                    let edge = b2::b2ChainSegment { ghost1, segment, ghost2, chainId: -1 };
                    b2::b2CreateChainSegmentShape(body, &definition, &edge)
                }
            }
        }
    }
}

/// Filled in by hand, since Box2D's hull would weld corners that are within 2 cm.
fn polygon(outline: &Polygon) -> b2::b2Polygon {
    let [mut vertices, mut normals] = [[to_b2(Vec2::ZERO); MAX_CORNERS]; 2];
    for (index, (&corner, normal)) in outline.corners().iter().zip(outline.normals()).enumerate() {
        (vertices[index], normals[index]) = (to_b2(corner), to_b2(normal));
    }
    let (centroid, count) = (to_b2(outline.centroid()), outline.corners().len() as i32);
    b2::b2Polygon { vertices, normals, centroid, radius: 0.0, count }
}
