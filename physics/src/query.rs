//! Casts and overlaps. The solver's broad phase only finds nearby shapes. The exact tests are done
//! here, so both solvers give the same answers.

use filbert_ecs::prelude::*;
use filbert_ecs::query::WorldView;
use glam::Vec2;

use crate::components::{CastHit, Collider, ColliderFilter, Probe};
use crate::filter::one_way::{STEP_UP, faces_up};
use crate::geometry::{Aabb, Geometry, Hull, Pose, cast, outward_normal};
use crate::registry::ShapeRecord;
use crate::simulation::Simulation;

/// A cast starts this many metres back, since a body that rests on the ground has sunk into it a
/// little.
const SKIN: f32 = 0.01;
/// A long cast is searched in sections of about this many metres, since the bounds of the whole
/// cast might contain the whole world.
const SECTION_LENGTH: f32 = 4.0;
const MAX_SECTIONS: f32 = 64.0;
const LIMIT: f32 = 1e6;

/// Why a query has no answer.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// Physics isn't installed in the world, or this isn't the thread that installed it.
    #[error("physics doesn't run in this world, or on this thread")]
    NoPhysics,
    /// The probe has a number that is out of range, or a negative size.
    #[error(
        "a probe's numbers must be within ±1000000, and its sizes not negative, but it is {0:?}"
    )]
    BadProbe(Probe),
    /// The cast's travel is too short or too long.
    #[error("a cast's travel must be from 0.000001 to 1000000 m long, but it is {0}")]
    BadTravel(Vec2),
}

/// The first collider that `probe` meets as it moves by `travel`.
///
/// A ray doesn't meet the collider that it starts inside. Any other probe that starts in a collider
/// meets it at once, unless it is moving along it or out of it.
///
/// A ray counts as inside if it starts more than 1 cm deep. A cast meets chains, tiles and one-way
/// platforms only on the side that stops bodies. A zero-length cast or a bad probe is an error.
///
/// Every query must run on the thread that runs the schedule. Queries see the world as of the last
/// step or the end of `Start`, give the same answers on both solvers, and allocate nothing once
/// their buffers have grown.
pub fn cast(
    world: &World,
    probe: Probe,
    travel: Vec2,
    filter: ColliderFilter,
) -> Result<Option<CastHit>, QueryError> {
    cast_in(world.into(), probe, travel, filter)
}

pub(crate) fn cast_in(
    world: WorldView<'_>,
    probe: Probe,
    travel: Vec2,
    filter: ColliderFilter,
) -> Result<Option<CastHit>, QueryError> {
    let mut first: Option<CastHit> = None;
    SpatialQuery::new(world, probe, filter)?.visit_hits(travel, |hit| {
        let first = first.insert(first.filter(|it| compare_hits(it, &hit).is_le()).unwrap_or(hit));
        first.fraction
    })?;
    Ok(first)
}

/// Calls `visit` with each entity's nearest hit along the cast, nearest first. It follows the same
/// rules as [`cast()`].
pub fn cast_all(
    world: &World,
    probe: Probe,
    travel: Vec2,
    filter: ColliderFilter,
    visit: &mut dyn FnMut(CastHit),
) -> Result<(), QueryError> {
    cast_all_in(world.into(), probe, travel, filter, visit)
}

pub(crate) fn cast_all_in(
    world: WorldView<'_>,
    probe: Probe,
    travel: Vec2,
    filter: ColliderFilter,
    visit: &mut dyn FnMut(CastHit),
) -> Result<(), QueryError> {
    let search = SpatialQuery::new(world, probe, filter)?;
    let mut hits = search.simulation.query_buffers.hits.take();
    search.visit_hits(travel, |hit| {
        hits.push(hit);
        1.0
    })?;
    hits.sort_unstable_by(|a, b| a.collider.cmp(&b.collider).then(compare_hits(a, b)));
    hits.dedup_by_key(|hit| hit.collider);
    hits.sort_unstable_by(compare_hits);
    hits.drain(..).for_each(visit);
    search.simulation.query_buffers.hits.set(hits);
    Ok(())
}

/// Visits each entity whose colliders `probe` overlaps, once and in the order of their ids.
pub fn overlap(
    world: &World,
    probe: Probe,
    filter: ColliderFilter,
    visit: &mut dyn FnMut(Collider),
) -> Result<(), QueryError> {
    overlap_in(world.into(), probe, filter, visit)
}

pub(crate) fn overlap_in(
    world: WorldView<'_>,
    probe: Probe,
    filter: ColliderFilter,
    visit: &mut dyn FnMut(Collider),
) -> Result<(), QueryError> {
    let search = SpatialQuery::new(world, probe, filter)?;
    let mut colliders = search.simulation.query_buffers.colliders.take();
    search.visit_nearby(search.bounds, Vec2::ZERO, |record, _, probe| {
        let overlaps = match record.shape.interior_of {
            Some(_) => search.simulation.registry.is_in_tiles(record, probe.points[0]),
            None => cast::separation(probe, record.shape.geometry.hull()).distance <= 0.0,
        };
        colliders.extend(overlaps.then_some(record.collider));
    });
    colliders.sort_unstable();
    colliders.dedup();
    colliders.drain(..).for_each(visit);
    search.simulation.query_buffers.colliders.set(colliders);
    Ok(())
}

/// A dynamic body's mass in kilograms, or 0 for other kinds. It is `None` until the body is in the
/// solver.
pub fn mass(world: &World, body: Entity) -> Option<f32> {
    let simulation = world.non_send::<Simulation>()?;
    simulation.registry.body_ids.get(&body).map(|&id| simulation.solver.mass(id))
}

fn compare_hits(a: &CastHit, b: &CastHit) -> std::cmp::Ordering {
    let by_normal = || a.normal.y.total_cmp(&b.normal.y).reverse();
    a.fraction.total_cmp(&b.fraction).then(a.collider.cmp(&b.collider)).then_with(by_normal)
}

struct SpatialQuery<'w> {
    simulation: &'w Simulation,
    filter: ColliderFilter,
    probe: Probe,
    /// The corners of the probe's core, relative to its position. Only the first `count` are used.
    corners: [Vec2; 4],
    count: usize,
    bounds: Aabb,
}

impl<'w> SpatialQuery<'w> {
    fn new(world: WorldView<'w>, probe: Probe, filter: ColliderFilter) -> Result<Self, QueryError> {
        let simulation = world.non_send().ok_or(QueryError::NoPhysics)?;
        let Probe { position, angle, half_extents: half, radius } = probe;
        let sizes = [position.x.abs(), position.y.abs(), angle.abs(), half.x, half.y, radius];
        if !sizes.iter().all(|size| (0.0..=LIMIT).contains(size)) {
            return Err(QueryError::BadProbe(probe));
        }
        let (flipped, rotation) = (Vec2::new(-half.x, half.y), Vec2::from_angle(angle));
        let (corners, count) = match (half.x > 0.0, half.y > 0.0) {
            (true, true) => ([half, flipped, -half, -flipped], 4),
            (false, false) => ([Vec2::ZERO; 4], 1),
            _ => ([half, -half, half, -half], 2),
        };
        let bounds = Hull { points: &corners, radius }.bounds(Pose { position, rotation });
        let corners = corners.map(|corner| rotation.rotate(corner));
        Ok(Self { simulation, filter, probe, corners, count, bounds })
    }

    /// Visits the shapes in `bounds` that pass the filter. `visit` also gets the shape's body's
    /// pose, and the probe in that body's frame after it has been moved by `shift`.
    fn visit_nearby(
        &self,
        bounds: Aabb,
        shift: Vec2,
        mut visit: impl FnMut(&ShapeRecord, Pose, Hull<'_>),
    ) {
        let (registry, filter) = (&self.simulation.registry, self.filter);
        self.simulation.solver.shapes_near(bounds, &mut |id| {
            let record @ ShapeRecord { shape, collider, .. } = &registry.shapes[id];
            let is_ignored =
                filter.ignore.is_some_and(|it| it == collider.entity || it == collider.body);
            if shape.layers.layers & filter.mask != 0
                && (filter.sensors || !shape.is_sensor)
                && !is_ignored
            {
                let pose = registry.bodies[record.body].frame.pose;
                let centre = self.probe.position - pose.position + shift;
                let points = self.corners.map(|corner| pose.inverse_rotate(centre + corner));
                visit(
                    record,
                    pose,
                    Hull { points: &points[..self.count], radius: self.probe.radius },
                );
            }
        });
    }

    /// Casts the probe and visits its hits, some more than once. `visit` returns the fraction of
    /// the travel beyond which no more hits are needed.
    fn visit_hits(
        &self,
        travel: Vec2,
        mut visit: impl FnMut(CastHit) -> f32,
    ) -> Result<(), QueryError> {
        let length = travel.length();
        if !(1e-6..=LIMIT).contains(&length) {
            return Err(QueryError::BadTravel(travel));
        }
        let direction = travel / length;
        let sections = (length / SECTION_LENGTH).ceil().min(MAX_SECTIONS);
        let mut wanted = 1.0;
        for section in 0..sections as u32 {
            let [from, to] = [section, section + 1].map(|it| it as f32 / sections);
            if from > wanted {
                break;
            }
            let Aabb { min, max } = Aabb::around([travel * from, travel * to]).expanded(SKIN);
            let bounds = Aabb { min: self.bounds.min + min, max: self.bounds.max + max };
            self.visit_nearby(bounds, -direction * SKIN, |record, pose, probe| {
                let hit = hit_shape(record, probe, pose.inverse_rotate(direction));
                if let Some(hit) = hit.filter(|hit| hit.distance - SKIN <= length) {
                    let fraction = ((hit.distance - SKIN) / length).max(0.0);
                    let (point, normal) =
                        (pose.transform_point(hit.point), pose.rotation.rotate(hit.normal));
                    wanted = visit(CastHit::new(record.collider, point, normal, fraction));
                }
            });
        }
        Ok(())
    }
}

/// Where a moving probe hits a shape, if it does so on a side that would stop a body.
fn hit_shape(
    ShapeRecord { shape, .. }: &ShapeRecord,
    probe: Hull<'_>,
    direction: Vec2,
) -> Option<cast::Separation> {
    /// A probe grazes a surface, and doesn't hit it, if the cosine of its angle to the normal is
    /// below this.
    const GRAZING: f32 = 0.02;
    if shape.interior_of.is_some() {
        return None;
    }
    let (hull, is_ray) = (shape.geometry.hull(), probe.points.len() == 1 && probe.radius == 0.0);
    let start = cast::separation(probe, hull);
    let hit = if start.distance > 0.0 {
        cast::sweep(probe, direction, hull)?
    } else {
        let is_passing = shape.one_way.is_some() && start.distance < -STEP_UP;
        let is_entering = start.normal.dot(direction) < -GRAZING;
        (is_entering && !is_ray && !is_passing)
            .then_some(cast::Separation { distance: 0.0, ..start })?
    };
    let is_in_front = match shape.geometry {
        Geometry::Edge([_, from, to, _]) => outward_normal([from, to]).dot(hit.normal) > GRAZING,
        _ => true,
    };
    (is_in_front && shape.one_way.is_none_or(|up| faces_up(hit.normal, up))).then_some(hit)
}
