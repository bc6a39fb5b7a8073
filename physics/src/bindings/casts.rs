//! Casts and overlaps for scripts.

use filbert_ecs::prelude::*;
use filbert_ecs::query::{Reads, WorldView};
use filbert_scene::script_api::ScriptApi;
use glam::Vec2;

use crate::QueryError;
use crate::components::{CastHit, ColliderFilter, Probe};
use crate::query::{cast_all_in, cast_in, overlap_in};
use crate::simulation::Simulation;

/// Where a cast met a collider.
#[derive(Clone, Default, Reflect)]
struct Hit {
    /// The entity of the body.
    entity: Entity,
    /// The entity of the collider: the body's own, or a descendant.
    collider: Entity,
    /// The point of contact, in the world.
    point: Vec2,
    /// The unit vector out of the collider there.
    normal: Vec2,
    /// How far the cast went before the hit.
    distance: f32,
}

type Cast = Result<Option<Hit>, QueryError>;

const SYSTEM_PHYSICS: &str = "SystemPhysics";

/// The parameters that every query ends with.
const FILTER: &str = "ignore = null, mask = uint.MaxValue, sensors = false";
const FILTER_DOC: &str =
    "It skips `ignore`, the layers outside `mask`, and sensors unless `sensors` is true.";

pub(super) fn add(api: &mut ScriptApi) {
    api.add_system_parameter(
        SYSTEM_PHYSICS,
        "Casts and overlaps, as a parameter of a system. The system's batches then run one after \
         another, since the solver stays on one thread.",
        Reads::new().non_send::<Simulation>(),
    );
    add_casts(api);
    add_overlaps(api);
    api.add_getter(
        "RigidBody.Mass(this)",
        "The mass in kilograms, as of the last step. It is 0 before the body's first step.",
        |world: &World, body: Entity| crate::mass(world, body).unwrap_or(0.0),
    )
    .add(
        "Physics.Sync()",
        "Lets queries see the colliders that were spawned or moved since the last step. It is \
         slow.",
        crate::sync,
    );
}

/// Registers a query, and appends the filter's parameters to the given ones. `$body` gets them as a
/// `ColliderFilter`.
macro_rules! query {
    ($api:ident, $head:literal, $doc:literal, |$world:ident, $filter:ident, $($name:ident: $type:ty),*| $body:expr) => {
        $api.add_for_systems(
            SYSTEM_PHYSICS,
            &format!("Physics.{}, {FILTER})", $head),
            &format!("{} {FILTER_DOC}", $doc),
            |$world: WorldView<'_>, $($name: $type,)* ignore: Option<Entity>, mask: u32, sensors: bool| {
                let $filter = ColliderFilter { mask, sensors, ignore };
                $body
            },
        )
    };
}

fn add_casts(api: &mut ScriptApi) {
    query!(
        api,
        "RayCast(origin, direction, distance",
        "Returns the nearest hit along a ray, or null.",
        |world, filter, origin: Vec2, direction: Vec2, distance: f32| {
            cast(world, Probe::point(origin), direction, distance, filter)
        }
    );
    query!(
        api,
        "CircleCast(center, radius, direction, distance",
        "Returns the first hit of a moving circle, or null.",
        |world, filter, center: Vec2, radius: f32, direction: Vec2, distance: f32| {
            cast(world, Probe::circle(center, radius), direction, distance, filter)
        }
    );
    query!(
        api,
        "BoxCast(center, size, direction, distance",
        "Returns the first hit of a moving axis-aligned rectangle, or null.",
        |world, filter, center: Vec2, size: Vec2, direction: Vec2, distance: f32| {
            cast(world, Probe::rectangle(center, size / 2.0), direction, distance, filter)
        }
    );
    query!(
        api,
        "RayCastAll(origin, direction, distance, out hits",
        "Refills a list with every collider along a ray, nearest first.",
        |world, filter, origin: Vec2, direction: Vec2, distance: f32, hits: &mut Vec<Hit>| {
            let Some(travel) = travel(direction, distance) else { return Ok(()) };
            let add = &mut |hit| hits.push(Hit::new(hit, travel));
            cast_all_in(world, Probe::point(origin), travel, filter, add)
        }
    );
}

fn add_overlaps(api: &mut ScriptApi) {
    query!(
        api,
        "OverlapPoint(point, out bodies",
        "Refills a list with the bodies at a point, and says whether there are any.",
        |world, filter, point: Vec2, bodies: &mut Vec<Entity>| {
            overlap(world, Probe::point(point), filter, bodies)
        }
    );
    query!(
        api,
        "OverlapCircle(center, radius, out bodies",
        "Refills a list with the bodies that a circle touches, and says whether there are any.",
        |world, filter, center: Vec2, radius: f32, bodies: &mut Vec<Entity>| {
            overlap(world, Probe::circle(center, radius), filter, bodies)
        }
    );
    query!(
        api,
        "OverlapBox(center, size, out bodies",
        "Refills a list with the bodies that an upright rectangle touches, and says whether there are any.",
        |world, filter, center: Vec2, size: Vec2, bodies: &mut Vec<Entity>| {
            overlap(world, Probe::rectangle(center, size / 2.0), filter, bodies)
        }
    );
}

impl Hit {
    fn new(CastHit { collider, point, normal, fraction, .. }: CastHit, travel: Vec2) -> Self {
        let distance = fraction * travel.length();
        Self { entity: collider.body, collider: collider.entity, point, normal, distance }
    }
}

/// The displacement of a cast, or `None` if it is too short to have a direction. That is not an
/// error, since a script that casts along its velocity must not fail when it stands still.
fn travel(direction: Vec2, distance: f32) -> Option<Vec2> {
    /// In metres. A longer cast, such as an infinite one, is shortened to this.
    const MAX_DISTANCE: f32 = 999_000.0;
    let distance = distance.clamp(-MAX_DISTANCE, MAX_DISTANCE);
    let goes_nowhere = direction.length() < 1e-12 || distance.abs() < 1e-5;
    (!goes_nowhere).then(|| direction.normalize() * distance)
}

fn cast(
    world: WorldView<'_>,
    probe: Probe,
    direction: Vec2,
    distance: f32,
    filter: ColliderFilter,
) -> Cast {
    let Some(travel) = travel(direction, distance) else { return Ok(None) };
    Ok(cast_in(world, probe, travel, filter)?.map(|hit| Hit::new(hit, travel)))
}

fn overlap(
    world: WorldView<'_>,
    probe: Probe,
    filter: ColliderFilter,
    bodies: &mut Vec<Entity>,
) -> Result<bool, QueryError> {
    overlap_in(world, probe, filter, &mut |collider| bodies.push(collider.body))?;
    bodies.sort_unstable();
    bodies.dedup();
    Ok(!bodies.is_empty())
}
