//! An entity's colliders, as the convex parts that a solver knows.

use filbert_ecs::prelude::*;
use filbert_scene::Surface;
use filbert_tiles::TileLayer;
use glam::{Affine2, IVec2, Vec2};

use super::tiles::{self, Traced};
use super::validate::{self, Checked, Field, require};
use crate::components::{
    BodyKind, BoxCollider, CapsuleCollider, ChainCollider, CircleCollider, CollisionLayers, OneWay,
    PolygonCollider, Sensor,
};
use crate::geometry::{self, Bounds, Outline, Polygon, split};
use crate::solver::Part;

/// In metres: the overlap that Box2D allows.
pub(super) const THINNEST: f32 = 0.005;
/// In metres, from a body's origin.
const FARTHEST: f32 = 1e5;
/// Below this share of its reach, a shape's thickness is lost in `f32` rounding.
const THINNEST_SHARE: f32 = 2e-5;
/// Beyond this many times its size, an offset makes Box2D's inertia round to zero.
const FARTHEST_HEAVY_OFFSET: f32 = 100.0;
const MOST_POLYGON_POINTS: usize = 1024;
const MOST_CHAIN_POINTS: usize = 1 << 16;

/// What an entity's colliders are part of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mount {
    /// Takes the entity's own points to metres from the body's pose.
    pub space: Affine2,
    pub kind: BodyKind,
    pub is_v3: bool,
}

/// The colliders of one entity.
#[derive(Default)]
pub(crate) struct Described {
    /// All but its tiles.
    pub parts: Vec<Part>,
    /// The parts of each chunk of tiles that may have changed. One that has gone has none.
    pub chunks: Vec<(IVec2, Vec<Part>)>,
    /// Its tile layer, if that collides.
    pub traced: Option<Traced>,
}

/// Describes all colliders on the entity. Of its tiles, it leaves out those that are as `earlier`.
pub(crate) fn parts(
    world: &World,
    entity: Entity,
    mount: Mount,
    earlier: Option<&Traced>,
    described: &mut Described,
) -> Checked {
    let Described { parts, chunks, traced } = described;
    parts.clear();
    chunks.clear();
    *traced = None;
    validate::placed(mount.space.matrix2, mount.space.translation)?;
    let up = |it: &OneWay| validate::direction(("OneWay", "up"), it.up, mount.space.matrix2);
    let mut maker = Maker {
        mount,
        layers: world.get(entity).copied().unwrap_or_default(),
        is_sensor: world.has::<Sensor>(entity),
        one_way: world.get(entity).map(up).transpose()?,
        parts,
    };
    world.get(entity).map_or(Ok(()), |it| maker.rectangle(it))?;
    world.get(entity).map_or(Ok(()), |it| maker.circle(it))?;
    world.get(entity).map_or(Ok(()), |it| maker.capsule(it))?;
    world.get(entity).map_or(Ok(()), |it| maker.polygon(it))?;
    world.get(entity).map_or(Ok(()), |it| maker.chain(it))?;
    if let Some(layer) = world.get::<TileLayer>(entity).filter(|it| tiles::has_collision(it)) {
        *traced = Some(tiles::describe(&maker, layer, earlier, chunks)?);
    }
    Ok(())
}

pub(super) struct Maker<'a> {
    pub mount: Mount,
    pub layers: CollisionLayers,
    pub is_sensor: bool,
    pub one_way: Option<Vec2>,
    pub parts: &'a mut Vec<Part>,
}

impl Maker<'_> {
    fn rectangle(&mut self, collider: &BoxCollider) -> Checked {
        let field = ("BoxCollider", "half_extents");
        let (half, space) = (collider.half_extents, self.mount.space);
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
        self.pill("CircleCollider", offset, radius, 0.0, material)
    }

    fn capsule(&mut self, collider: &CapsuleCollider) -> Checked {
        let CapsuleCollider { offset, radius, height, material } = *collider;
        validate::needs_v3(("CapsuleCollider", ""), self.mount.is_v3)?;
        validate::number(("CapsuleCollider", "height"), height, THINNEST..=FARTHEST)?;
        self.pill("CapsuleCollider", offset, radius, height, material)
    }

    fn pill(
        &mut self,
        component: &'static str,
        offset: Vec2,
        radius: f32,
        height: f32,
        material: Surface,
    ) -> Checked {
        let (field, space) = ((component, "radius"), self.mount.space);
        require(radius > 0.0, field, || format!("is {radius}, but must be above 0"))?;
        let (centre, radius) = (space.transform_point2(offset), space.x_axis.length() * radius);
        let reach = (space.y_axis.length() * height / 2.0 - radius).max(0.0);
        self.check(field, "offset", centre, reach + radius, 2.0 * radius, material)?;
        let up = space.y_axis.normalize_or_zero() * reach;
        let ends = [centre - up, centre + up];
        let outline = match ends[0].distance(ends[1]) > 2.0 * THINNEST {
            true => Outline::Capsule { ends, radius },
            false => Outline::Circle { centre, radius },
        };
        self.add(outline, material);
        Ok(())
    }

    fn polygon(&mut self, collider: &PolygonCollider) -> Checked {
        let field = ("PolygonCollider", "points");
        let points = self.points(field, &collider.points, true, MOST_POLYGON_POINTS)?;
        if let Some(sides) = split::crossing(&points) {
            let [first, second] =
                sides.map(|side| self.mount.space.inverse().transform_point2(points[side]));
            let cause = format!("has sides that cross: those from {first} and from {second}");
            return Err(validate::Problem { field, cause });
        }
        let Bounds { min, max } = Bounds::around(points.iter().copied());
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
        let mut points =
            self.points(field, &collider.points, collider.closed, MOST_CHAIN_POINTS)?;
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

    /// The points in the body's frame, without those that repeat the one before.
    fn points(
        &self,
        field: Field,
        local: &[Vec2],
        closed: bool,
        most: usize,
    ) -> Checked<Vec<Vec2>> {
        let count = local.len();
        require(count <= most, field, || format!("has {count} points, but the most is {most}"))?;
        let mut points =
            local.iter().map(|&it| self.reach(field, it)).collect::<Checked<Vec<_>>>()?;
        let is_same = |a: Vec2, b: Vec2| a.distance(b) < 1.01 * THINNEST;
        points.dedup_by(|a, b| is_same(*a, *b));
        while closed && points.len() > 1 && is_same(points[0], points[points.len() - 1]) {
            points.pop();
        }
        let (count, least) = (points.len(), 2 + usize::from(closed));
        require(count >= least, field, || {
            format!("has {count} points over {THINNEST} m apart when scaled, but needs {least}")
        })?;
        Ok(points)
    }

    /// A point in the body's frame.
    pub fn reach(&self, field: Field, local: Vec2) -> Checked<Vec2> {
        let point = self.mount.space.transform_point2(local);
        require(point.length() <= FARTHEST, field, || {
            format!("reaches {point} m when scaled, but the most is {FARTHEST} m")
        })?;
        Ok(point)
    }

    /// Checks a scaled shape that reaches `half_length` from `centre`.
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
        require(half_length <= FARTHEST, field, || {
            format!("comes to {half_length:?} m when scaled, but the most is {FARTHEST} m")
        })?;
        require(offset <= FARTHEST, (field.0, offset_field), || {
            format!("comes to {offset:?} m when scaled, but the most is {FARTHEST} m")
        })?;
        let thinnest = THINNEST.max((offset + half_length) * THINNEST_SHARE);
        require(thickness >= thinnest, field, || {
            format!("makes it {thickness:?} m thick when scaled, but the least is {thinnest} m")
        })?;
        let is_heavy = self.mount.kind == BodyKind::Dynamic && !self.is_sensor;
        let farthest = half_length * FARTHEST_HEAVY_OFFSET;
        require(!is_heavy || offset <= farthest, (field.0, offset_field), || {
            format!("comes to {offset} m when scaled, but the most at this size is {farthest} m")
        })?;
        validate::surface(field.0, material)
    }

    /// Adds a simple polygon, in the body's frame.
    pub fn add_solid(&mut self, points: &[Vec2], material: Surface) {
        for piece in split::convex_pieces(points) {
            self.add_convex(piece.into_iter().map(|corner| points[corner]), material);
        }
    }

    pub fn add_convex(&mut self, corners: impl IntoIterator<Item = Vec2>, material: Surface) {
        if let Some(polygon) = Polygon::new(corners) {
            self.add(Outline::Polygon(polygon), material);
        }
    }

    /// Adds an edge in the body's frame that, before any mirroring, stops what is on its right.
    pub fn add_edge(&mut self, mut edge: [Vec2; 4], material: Surface) {
        if self.mount.space.matrix2.determinant() < 0.0 {
            edge.reverse();
        }
        if edge[1].distance(edge[2]) > THINNEST * 1.001 {
            self.add(Outline::Edge(edge), Surface { density: 0.0, ..material });
        }
    }

    fn add(&mut self, outline: Outline, mut material: Surface) {
        let Self { layers, is_sensor, .. } = *self;
        if is_sensor {
            material.density = 0.0;
        }
        let one_way = self.one_way.filter(|_| !is_sensor);
        self.parts.push(Part { outline, material, layers, is_sensor, one_way, interior_of: None });
    }
}
