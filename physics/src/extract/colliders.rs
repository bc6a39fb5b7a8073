//! Turns an entity's colliders into the convex shapes that a solver takes.

use filbert_ecs::prelude::*;
use filbert_scene::Surface;
use filbert_tiles::TileLayer;
use glam::{Affine2, IVec2, Vec2};

use super::tiles::{self, TileCache};
use super::validate::{self, Checked, Field, require};
use crate::components::{
    BodyKind, BoxCollider, CapsuleCollider, ChainCollider, CircleCollider, CollisionLayers, OneWay,
    PolygonCollider, Sensor,
};
use crate::geometry::{self, Aabb, Geometry, Polygon, decompose};
use crate::solver::Shape;

/// The thinnest shape allowed, in metres. It equals Box2D's linear slop, which is the overlap that
/// Box2D tolerates.
pub(super) const MIN_THICKNESS: f32 = 0.005;
/// The limit on a shape's half length, and on its offset from its body's origin, in metres.
const MAX_EXTENT: f32 = 1e5;
/// If a shape is thinner than this fraction of its extent, its thickness is lost in `f32` rounding.
const MIN_RELATIVE_THICKNESS: f32 = 2e-5;
/// If a shape is offset by more than this many times its size, Box2D's inertia rounds to zero.
const MAX_RELATIVE_OFFSET: f32 = 100.0;
const MAX_POLYGON_POINTS: usize = 1024;
const MAX_CHAIN_POINTS: usize = 1 << 16;

/// What building an entity's shapes needs to know about their body and the solver.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BodyContext {
    /// Maps the entity's local points to metres in the body's frame.
    pub space: Affine2,
    pub kind: BodyKind,
    pub is_v3: bool,
}

/// The shapes that one entity's colliders give.
#[derive(Default)]
pub(crate) struct ColliderShapes {
    /// Its shapes, except for those of its tiles.
    pub shapes: Vec<Shape>,
    /// The shapes of each chunk of tiles that may have changed. A chunk that was removed has none.
    pub chunks: Vec<(IVec2, Vec<Shape>)>,
    /// Its tile layer, if any of the tiles can collide.
    pub tile_cache: Option<TileCache>,
}

/// Builds the shapes of all the entity's colliders. It skips the chunks of tiles that are unchanged
/// since `earlier`.
pub(crate) fn build_shapes(
    world: &World,
    entity: Entity,
    context: BodyContext,
    earlier: Option<&TileCache>,
    built: &mut ColliderShapes,
) -> Checked {
    let ColliderShapes { shapes, chunks, tile_cache } = built;
    shapes.clear();
    chunks.clear();
    *tile_cache = None;
    validate::transform(context.space.matrix2, context.space.translation)?;
    let up = |it: &OneWay| validate::direction(("OneWay", "up"), it.up, context.space.matrix2);
    let mut builder = ShapeBuilder {
        context,
        layers: world.get(entity).copied().unwrap_or_default(),
        is_sensor: world.has::<Sensor>(entity),
        one_way: world.get(entity).map(up).transpose()?,
        shapes,
    };
    world.get(entity).map_or(Ok(()), |it| builder.rectangle(it))?;
    world.get(entity).map_or(Ok(()), |it| builder.circle(it))?;
    world.get(entity).map_or(Ok(()), |it| builder.capsule(it))?;
    world.get(entity).map_or(Ok(()), |it| builder.polygon(it))?;
    world.get(entity).map_or(Ok(()), |it| builder.chain(it))?;
    if let Some(layer) = world.get::<TileLayer>(entity).filter(|it| tiles::has_collision(it)) {
        *tile_cache = Some(tiles::build_chunks(&builder, layer, earlier, chunks)?);
    }
    Ok(())
}

pub(super) struct ShapeBuilder<'a> {
    pub context: BodyContext,
    pub layers: CollisionLayers,
    pub is_sensor: bool,
    pub one_way: Option<Vec2>,
    pub shapes: &'a mut Vec<Shape>,
}

impl ShapeBuilder<'_> {
    fn rectangle(&mut self, collider: &BoxCollider) -> Checked {
        let field = ("BoxCollider", "half_extents");
        let (half, space) = (collider.half_extents, self.context.space);
        require(half.cmpgt(Vec2::ZERO).all(), field, || format!("is {half}, but must be above 0"))?;
        let centre = space.transform_point2(collider.offset);
        let (right, up) = (space.x_axis * half.x, space.y_axis * half.y);
        let longest = right.length().max(up.length());
        let thickness = 2.0 * right.perp_dot(up).abs() / longest;
        self.check(field, "offset", centre, longest, thickness, collider.material)?;
        let corners = [-right - up, right - up, right + up, up - right].map(|it| centre + it);
        self.add_convex(corners, collider.material);
        Ok(())
    }

    fn circle(&mut self, collider: &CircleCollider) -> Checked {
        let CircleCollider { offset, radius, material } = *collider;
        self.capsule_or_circle("CircleCollider", offset, radius, 0.0, material)
    }

    fn capsule(&mut self, collider: &CapsuleCollider) -> Checked {
        let CapsuleCollider { offset, radius, height, material } = *collider;
        validate::needs_v3(("CapsuleCollider", ""), self.context.is_v3)?;
        validate::number(("CapsuleCollider", "height"), height, MIN_THICKNESS..=MAX_EXTENT)?;
        self.capsule_or_circle("CapsuleCollider", offset, radius, height, material)
    }

    fn capsule_or_circle(
        &mut self,
        component: &'static str,
        offset: Vec2,
        radius: f32,
        height: f32,
        material: Surface,
    ) -> Checked {
        let (field, space) = ((component, "radius"), self.context.space);
        require(radius > 0.0, field, || format!("is {radius}, but must be above 0"))?;
        let (centre, radius) = (space.transform_point2(offset), space.x_axis.length() * radius);
        let reach = (space.y_axis.length() * height / 2.0 - radius).max(0.0);
        self.check(field, "offset", centre, reach + radius, 2.0 * radius, material)?;
        let up = space.y_axis.normalize_or_zero() * reach;
        let ends = [centre - up, centre + up];
        let geometry = match ends[0].distance(ends[1]) > 2.0 * MIN_THICKNESS {
            true => Geometry::Capsule { ends, radius },
            false => Geometry::Circle { centre, radius },
        };
        self.add(geometry, material);
        Ok(())
    }

    fn polygon(&mut self, collider: &PolygonCollider) -> Checked {
        let field = ("PolygonCollider", "points");
        let points = self.points(field, &collider.points, true, MAX_POLYGON_POINTS)?;
        if let Some(sides) = decompose::find_self_intersection(&points) {
            let [first, second] =
                sides.map(|side| self.context.space.inverse().transform_point2(points[side]));
            let cause = format!("has sides that cross: those from {first} and from {second}");
            return Err(validate::InvalidValue { field, cause });
        }
        let Aabb { min, max } = Aabb::around(points.iter().copied());
        let half_length = min.distance(max) / 2.0;
        let thickness = geometry::area(&points).abs() / half_length;
        self.check(field, field.1, min.midpoint(max), half_length, thickness, collider.material)?;
        self.add_solid(&points, collider.material);
        Ok(())
    }

    fn chain(&mut self, collider: &ChainCollider) -> Checked {
        let field = ("ChainCollider", "points");
        require(!self.is_sensor, (field.0, ""), || {
            "has no inside, so it can't be a Sensor".into()
        })?;
        validate::surface(field.0, collider.material)?;
        let mut points = self.points(field, &collider.points, collider.closed, MAX_CHAIN_POINTS)?;
        points.reverse();
        let (first, last) = (points[0], points[points.len() - 1]);
        if collider.closed {
            points.extend([first, points[1], points[2]]);
        } else {
            points.push(2.0 * last - points[points.len() - 2]);
            points.insert(0, 2.0 * first - points[1]);
        }
        points.array_windows().for_each(|&edge| self.add_edge(edge, collider.material));
        Ok(())
    }

    /// Maps the points to the body's frame, drops consecutive duplicates, and checks their count.
    fn points(&self, field: Field, local: &[Vec2], closed: bool, max: usize) -> Checked<Vec<Vec2>> {
        let count = local.len();
        require(count <= max, field, || format!("has {count} points, but the most is {max}"))?;
        let mut points =
            local.iter().map(|&it| self.to_body_space(field, it)).collect::<Checked<Vec<_>>>()?;
        let is_same = |a: Vec2, b: Vec2| a.distance(b) < 1.01 * MIN_THICKNESS;
        points.dedup_by(|a, b| is_same(*a, *b));
        while closed && points.len() > 1 && is_same(points[0], points[points.len() - 1]) {
            points.pop();
        }
        let (count, least) = (points.len(), 2 + usize::from(closed));
        require(count >= least, field, || {
            format!(
                "has {count} points over {MIN_THICKNESS} m apart when scaled, but needs {least}"
            )
        })?;
        Ok(points)
    }

    /// Maps a local point to the body's frame, and checks that it is within range.
    pub fn to_body_space(&self, field: Field, local: Vec2) -> Checked<Vec2> {
        let point = self.context.space.transform_point2(local);
        require(point.length() <= MAX_EXTENT, field, || {
            format!("reaches {point} m when scaled, but the most is {MAX_EXTENT} m")
        })?;
        Ok(point)
    }

    /// Validates a scaled shape that extends `half_length` from `centre`.
    fn check(
        &self,
        field: Field,
        offset_field: &'static str,
        centre: Vec2,
        half_length: f32,
        thickness: f32,
        material: Surface,
    ) -> Checked {
        let offset = centre.length();
        require(half_length <= MAX_EXTENT, field, || {
            format!("comes to {half_length:?} m when scaled, but the most is {MAX_EXTENT} m")
        })?;
        require(offset <= MAX_EXTENT, (field.0, offset_field), || {
            format!("comes to {offset:?} m when scaled, but the most is {MAX_EXTENT} m")
        })?;
        let thinnest = MIN_THICKNESS.max((offset + half_length) * MIN_RELATIVE_THICKNESS);
        require(thickness >= thinnest, field, || {
            format!("makes it {thickness:?} m thick when scaled, but the least is {thinnest} m")
        })?;
        let is_heavy = self.context.kind == BodyKind::Dynamic && !self.is_sensor;
        let farthest = half_length * MAX_RELATIVE_OFFSET;
        require(!is_heavy || offset <= farthest, (field.0, offset_field), || {
            format!("comes to {offset} m when scaled, but the most at this size is {farthest} m")
        })?;
        validate::surface(field.0, material)
    }

    /// Adds a simple polygon, in the body's frame.
    pub fn add_solid(&mut self, points: &[Vec2], material: Surface) {
        for piece in decompose::convex_pieces(points) {
            self.add_convex(piece.into_iter().map(|corner| points[corner]), material);
        }
    }

    pub fn add_convex(&mut self, corners: impl IntoIterator<Item = Vec2>, material: Surface) {
        if let Some(polygon) = Polygon::new(corners) {
            self.add(Geometry::Polygon(polygon), material);
        }
    }

    /// Adds a one-sided edge, in the body's frame. Its solid side is on its right, or on its left
    /// if the entity is mirrored.
    pub fn add_edge(&mut self, mut edge: [Vec2; 4], material: Surface) {
        if self.context.space.matrix2.determinant() < 0.0 {
            edge.reverse();
        }
        if edge[1].distance(edge[2]) > MIN_THICKNESS * 1.001 {
            self.add(Geometry::Edge(edge), Surface { density: 0.0, ..material });
        }
    }

    fn add(&mut self, geometry: Geometry, mut material: Surface) {
        let Self { layers, is_sensor, .. } = *self;
        if is_sensor {
            material.density = 0.0;
        }
        let one_way = self.one_way.filter(|_| !is_sensor);
        self.shapes.push(Shape {
            geometry,
            material,
            layers,
            is_sensor,
            one_way,
            interior_of: None,
        });
    }
}
