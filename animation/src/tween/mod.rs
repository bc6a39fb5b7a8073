//! Changing any reflected field smoothly over time.

mod bindings;
mod components;
mod ease;
mod field;

use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;
use filbert_scene::{ComponentFault, EntityDisplay, SceneCheck, Time};
use filbert_ui::UiNode;

pub use components::{Repeat, Tween, TweenEnded, TweenError, TweenValue, Tweens};
pub use ease::Ease;

/// Labels the system that plays tweens, at the start of `Update`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, filbert_ecs::SystemSet)]
pub struct PlayTweens;

pub(crate) fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<Tweens>();
    // A tween may target a component that a script defines.
    SceneCheck::new(find_faults).needing_scripts().add_to(world);
    world.register_state::<TweenEnded>();
    schedule.add(Stage::Update, play_tweens.named("play tweens").label(PlayTweens));
    bindings::add(ScriptApi::of(world), schedule);
}

fn play_tweens(world: &mut World) {
    let all = world.query::<(Entity, &Tweens)>().into_iter();
    let entities: Vec<_> =
        all.filter(|(_, it)| !it.list.is_empty()).map(|(entity, _)| entity).collect();
    let (delta, real_delta) =
        world.resource::<Time>().map_or((0.0, 0.0), |time| (time.delta(), time.real_delta()));
    for entity in entities {
        let Some(mut tweens) = world.get_mut::<Tweens>(entity).map(std::mem::take) else {
            continue;
        };
        let is_ui = world.has::<UiNode>(entity);
        tweens.list.retain_mut(|tween| {
            let delta = if tween.real_time || is_ui { real_delta } else { delta };
            match tween.advance(world, entity, delta) {
                Ok(false) => return true,
                Ok(true) => world.send(TweenEnded { entity, field: tween.field.clone() }),
                Err(cause) => {
                    log::error!("{}: {}", EntityDisplay::of(world, entity), tween.error(cause))
                }
            }
            false
        });
        if let Some(slot) = world.get_mut(entity) {
            *slot = tweens;
        }
    }
}

fn find_faults(world: &World) -> Vec<ComponentFault> {
    let mut faults = Vec::new();
    for (entity, tweens) in world.iter_filtered::<(Entity, &Tweens), IncludeDisabled>() {
        for error in tweens.list.iter().filter_map(|tween| tween.check(world, entity).err()) {
            faults.push(ComponentFault { entity, component: "Tweens", message: error.to_string() });
        }
    }
    faults
}
