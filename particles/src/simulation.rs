//! The resource that holds every emitter's particles, and the system that advances them.

use filbert_ecs::prelude::*;
use filbert_scene::{StableId, Time, WorldTransform};

use crate::state::EmitterState;
use crate::{Particle, ParticleEmitter};

/// The living particles of every enabled [`ParticleEmitter`].
#[derive(Clone, Debug, Default, Reflect)]
pub struct Particles {
    /// One for each emitter, sorted by entity index. Checkpoints store this field's name.
    clouds: Vec<EmitterState>,
}

impl Particles {
    /// An emitter's particles, oldest first, in blocks that suit a parallel loop.
    pub fn blocks(&self, emitter: Entity) -> impl Iterator<Item = &[Particle]> {
        let blocks = find(&self.clouds, emitter).into_iter().flat_map(|state| &state.blocks);
        blocks.map(Vec::as_slice)
    }

    /// How many particles an emitter has.
    pub fn count(&self, emitter: Entity) -> usize {
        self.blocks(emitter).map(<[_]>::len).sum()
    }
}

fn find(states: &[EmitterState], entity: Entity) -> Option<&EmitterState> {
    let index = states.binary_search_by_key(&entity.index(), |state| state.entity.index()).ok()?;
    Some(&states[index]).filter(|state| state.entity == entity)
}

/// Keeps one state for each enabled emitter, and advances them all by the frame's time.
pub(crate) fn update_particles(
    time: Res<Time>,
    pool: &Pool,
    mut emitters: Query<(Entity, Mut<ParticleEmitter>, &WorldTransform, Option<&StableId>)>,
    mut particles: ResMut<Particles>,
) {
    /// How many emitters one job updates. A large emitter also divides its own blocks among the
    /// threads.
    const EMITTERS_PER_JOB: usize = 4;
    let (states, seconds) = (&mut particles.clouds, time.delta());
    states.retain(|state| emitters.contains(state.entity));
    let known = states.len();
    if known < emitters.count() {
        for (entity, _, transform, id) in emitters.iter() {
            if find(&states[..known], entity).is_none() {
                let identity = id.map_or(entity.to_bits(), |id| id.0);
                states.push(EmitterState::new(entity, identity, &transform.0));
            }
        }
        states.sort_unstable_by_key(|state| state.entity.index());
    }
    if seconds == 0.0 {
        return;
    }

    pool.for_each_chunk_mut(states, EMITTERS_PER_JOB, |_, states| {
        for state in states {
            if let Some((_, emitter, transform, _)) = emitters.get(state.entity) {
                state.update(pool, emitter, &transform.0, seconds);
            }
        }
    });
    for state in &*states {
        if let Some((_, mut emitter, ..)) = emitters.get_mut(state.entity)
            && (emitter.burst_now, emitter.emitting) != (0, state.is_emitting())
        {
            (emitter.burst_now, emitter.emitting) = (0, state.is_emitting());
        }
    }
}
