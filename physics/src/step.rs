//! The system that steps the solver, with gravity and the queued pushes.

use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_scene::{EntityDisplay, Name, StableId, Time};
use glam::Vec2;

use crate::Gravity;
use crate::components::{BodyKind, Forces, Push};
use crate::extract::validate::{self, Checked};
use crate::filter::{StepFilter, seams};
use crate::flat_landing::FlatLandings;
use crate::registry::Registry;
use crate::simulation::Simulation;

/// Looks up entities' ids and names, for warnings.
#[derive(SystemParam)]
pub(crate) struct EntityNames<'w> {
    ids: Query<'w, &'static StableId>,
    names: Query<'w, &'static Name>,
}

impl EntityNames<'_> {
    fn of(&self, entity: Entity) -> EntityDisplay<'_> {
        EntityDisplay::new(entity, self.ids.get(entity), self.names.get(entity))
    }
}

pub(crate) fn step(
    mut simulation: NonSendMut<Simulation>,
    gravity: Res<Gravity>,
    time: Res<Time>,
    mut forces: ResMut<Forces>,
    names: EntityNames,
    mut landings: Scratch<FlatLandings>,
) {
    let simulation = &mut *simulation;
    set_gravity(simulation, gravity.0);
    let Simulation { solver, registry, output, filter, .. } = simulation;
    landings.pushed.clear();
    for (entity, push) in forces.drain() {
        let Some(&id) = registry.body_ids.get(&entity) else { continue };
        match check(push) {
            Ok(()) if registry.bodies[id].body.kind == BodyKind::Dynamic => {
                solver.push(id, push);
                landings.pushed.push(id);
            }
            Err(problem) if registry.warned_of_push.insert(entity) => {
                log::warn!("physics ignores a push on {}: {problem}", names.of(entity));
            }
            _ => {}
        }
    }
    registry.placed_shapes.sort_unstable();
    registry.placed_shapes.dedup();
    registry.placed_shapes.retain(|&id| registry.shapes.get(id).is_some());
    seams::find_neighbours(registry, &**solver);
    registry.steps += 1;
    output.motions.clear();
    output.contact_changes.clear();
    output.contact_changes.extend(registry.dropped.drain(..).map(|shapes| (shapes, None)));
    output.waypoints.clear();
    swap_registry(filter, registry, time.delta());
    solver.step(time.delta(), filter.clone(), output);
    swap_registry(filter, registry, time.delta());
    landings.correct(&mut **solver, registry, output, time.delta());
}

/// Moves the registry into the contact filter, or back out. The solver's threads read it during a
/// step.
fn swap_registry(filter: &mut Arc<StepFilter>, registry: &mut Registry, seconds: f32) {
    let filter = Arc::get_mut(filter).expect("a solver has the filter only during a step");
    std::mem::swap(&mut filter.registry, registry);
    filter.seconds = seconds;
}

fn set_gravity(Simulation { solver, registry, .. }: &mut Simulation, gravity: Vec2) {
    let bits = gravity.to_array().map(f32::to_bits);
    if std::mem::replace(&mut registry.gravity_bits, bits) == bits {
        return;
    }
    if let Err(problem) = validate::vector(("Gravity", "0"), gravity) {
        return log::warn!("physics keeps its previous gravity: {problem}");
    }
    solver.set_gravity(gravity);
    let falling =
        registry.bodies.iter().filter(|(_, record)| record.body.kind == BodyKind::Dynamic);
    falling.for_each(|(id, _)| solver.wake(id));
}

fn check(push: Push) -> Checked {
    let (field, size, point) = match push {
        Push::Force { force, point } => ("force", force.length(), point),
        Push::Impulse { impulse, point } => ("impulse", impulse.length(), point),
        Push::Torque(torque) => ("torque", torque, None),
        Push::AngularImpulse(impulse) => ("angular_impulse", impulse, None),
    };
    validate::number(("Push", field), size.abs(), 0.0..=1e7)?;
    validate::vector(("Push", "point"), point.unwrap_or_default())
}
