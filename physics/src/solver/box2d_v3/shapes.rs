//! Parts as Box2D v3's shapes.

use boxdd as b2;
use glam::Vec2;

use crate::geometry::{Outline, Polygon};
use crate::solver::Part;

// Two bits beyond the 32 layers let a query find a shape whatever its layers and mask.
const SHAPE_BIT: u64 = 1 << 32;
const QUERY_BIT: u64 = 1 << 33;

pub(super) fn see_all() -> b2::QueryFilter {
    b2::QueryFilter::new().category(QUERY_BIT).mask(SHAPE_BIT)
}

pub(super) fn create(body: &mut b2::Body<'_>, part: &Part) -> b2::Result<b2::ShapeId> {
    let material = b2::SurfaceMaterial::new()
        .with_friction(part.material.friction)?
        .with_restitution(part.material.restitution)?;
    let filter = b2::Filter {
        category_bits: u64::from(part.layers.layers) | SHAPE_BIT,
        mask_bits: u64::from(part.layers.mask) | QUERY_BIT,
        group_index: 0,
    };
    let definition = b2::ShapeDef::builder()
        .material(material)
        .density(part.material.density)
        .filter(filter)
        .sensor(part.is_sensor)
        .enable_sensor_events(true)
        .enable_contact_events(true)
        .enable_pre_solve_events(part.one_way.is_some())
        .update_body_mass(false)
        .build()?;
    if part.one_way.is_some() {
        // Box2D doesn't ask again about a contact that it recycles.
        body.enable_contact_recycling(false)?;
    }
    match part.outline {
        Outline::Polygon(outline) => body.create_polygon(&definition, &polygon(&outline)?),
        Outline::Circle { centre, radius } => {
            body.create_circle(&definition, &b2::Circle::new(centre.to_array(), radius)?)
        }
        Outline::Capsule { ends: [a, b], radius } => {
            body.create_capsule(&definition, &b2::Capsule::new(a.to_array(), b.to_array(), radius)?)
        }
        Outline::Edge(points) => {
            let [before, from, to, after] = points.map(|point| point.to_array());
            body.create_chain_segment(&definition, &b2::ChainSegment::new(before, from, to, after)?)
        }
    }
}

/// Filled in by hand, since Box2D's hull would weld corners that are within 2 cm.
fn polygon(outline: &Polygon) -> b2::Result<b2::Polygon> {
    let raw_vector = |vector: Vec2| b2::Vec2::from(vector.to_array()).into_raw();
    let mut raw = b2::Polygon::square_polygon(1.0)?.into_raw();
    for (index, (&corner, normal)) in outline.corners().iter().zip(outline.normals()).enumerate() {
        (raw.vertices[index], raw.normals[index]) = (raw_vector(corner), raw_vector(normal));
    }
    (raw.count, raw.centroid) = (outline.corners().len() as i32, raw_vector(outline.centroid()));
    b2::Polygon::from_raw(raw)
}
