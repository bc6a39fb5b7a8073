//! Particle effects. The particles live in one resource, outside the tables.

mod bindings;
mod birth;
mod cloud;
mod emitter;
mod motion;

use filbert_ecs::prelude::*;

use cloud::Cloud;
pub use emitter::{Burst, EmitterShape, ParticleEmitter, ParticleSpace, Span};
use filbert_scene::script_api::ScriptApi;
use filbert_scene::{StableId, Time, WorldTransform};
pub use motion::Particle;

/// The living particles of every enabled [`ParticleEmitter`].
#[derive(Clone, Debug, Default, Reflect)]
pub struct Particles {
    /// By rising entity index.
    clouds: Vec<Cloud>,
}

impl Particles {
    /// An emitter's particles, oldest first, in blocks that suit a parallel loop.
    pub fn blocks(&self, emitter: Entity) -> impl Iterator<Item = &[Particle]> {
        let blocks = find(&self.clouds, emitter).into_iter().flat_map(|cloud| &cloud.blocks);
        blocks.map(Vec::as_slice)
    }

    /// How many particles an emitter has.
    pub fn count(&self, emitter: Entity) -> usize {
        self.blocks(emitter).map(<[_]>::len).sum()
    }
}

fn find(clouds: &[Cloud], entity: Entity) -> Option<&Cloud> {
    let place = clouds.binary_search_by_key(&entity.index(), |cloud| cloud.entity.index()).ok()?;
    Some(&clouds[place]).filter(|cloud| cloud.entity == entity)
}

/// Adds [`ParticleEmitter`], the system that simulates its particles, and its script bindings.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<ParticleEmitter>();
    world.register_state::<Particles>();
    world.insert_resource(Particles::default());
    schedule.add(Stage::PostUpdate, update_particles.named("update particles"));
    bindings::add(ScriptApi::of(world));
}

fn update_particles(
    time: Res<Time>,
    pool: &Pool,
    mut emitters: Query<(Entity, Mut<ParticleEmitter>, &WorldTransform, Option<&StableId>)>,
    mut particles: ResMut<Particles>,
) {
    /// Emitters in one job. A large one shares its blocks out in turn.
    const GRAIN: usize = 4;
    let (clouds, seconds) = (&mut particles.clouds, time.delta());
    clouds.retain(|cloud| emitters.contains(cloud.entity));
    let known = clouds.len();
    if known < emitters.count() {
        for (entity, _, transform, id) in emitters.iter() {
            if find(&clouds[..known], entity).is_none() {
                let identity = id.map_or(entity.to_bits(), |id| id.0);
                clouds.push(Cloud::new(entity, identity, &transform.0));
            }
        }
        clouds.sort_unstable_by_key(|cloud| cloud.entity.index());
    }
    if seconds == 0.0 {
        return;
    }

    pool.for_each_chunk_mut(clouds, GRAIN, |_, clouds| {
        for cloud in clouds {
            if let Some((_, emitter, transform, _)) = emitters.get(cloud.entity) {
                cloud.update(pool, emitter, &transform.0, seconds);
            }
        }
    });
    for cloud in &*clouds {
        if let Some((_, mut emitter, ..)) = emitters.get_mut(cloud.entity)
            && (emitter.burst_now, emitter.emitting) != (0, cloud.is_emitting())
        {
            (emitter.burst_now, emitter.emitting) = (0, cloud.is_emitting());
        }
    }
}
