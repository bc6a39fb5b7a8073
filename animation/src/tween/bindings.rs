//! Lets scripts start and stop tweens, and calls `OnTweenEnd`.

use filbert_ecs::prelude::*;
use filbert_scene::Color;
use filbert_scene::script_api::{Callback, Callbacks, RunScripts, ScriptApi};
use glam::{Quat, Vec2, Vec3, Vec4};

use crate::orbit::move_orbits;
use crate::{Ease, PlayTweens, Repeat, Tween, TweenEnded, TweenValue, Tweens};

const ON_END: Callback<String> = Callback::with_argument(
    "OnTweenEnd",
    "field",
    "Called when one of the entity's tweens ends by itself. `field` is spelled as it was when the \
     tween was started.",
);

pub(super) fn add(api: &mut ScriptApi, schedule: &mut Schedule) {
    api.add_callback(ON_END);
    add_start::<f64>(api);
    add_start::<Vec2>(api);
    add_start::<Vec3>(api);
    add_start::<Vec4>(api);
    add_start::<Color>(api);
    add_start::<Quat>(api);
    api.add(
        "Entity.StopTween(this, field)",
        "Stops a field's tween and keeps its current value. `OnTweenEnd` is not called.",
        |world: &mut World, entity: Entity, field: String| {
            if let Some(tweens) = world.get_mut::<Tweens>(entity) {
                tweens.stop(&field);
            }
        },
    )
    .add(
        "Entity.IsTweening(this, field)",
        "Whether a field has a tween that is running or delayed.",
        |world: &mut World, entity: Entity, field: String| {
            world.get::<Tweens>(entity).is_some_and(|tweens| tweens.has(&field))
        },
    );
    let system = call_scripts.named("run scripts (tweens)");
    schedule.add(Stage::Update, system.after(PlayTweens).after(move_orbits).before(RunScripts));
}

/// Adds the overload of `Entity.Tween` for one type of target value.
fn add_start<T: TweenValue + Reflect>(api: &mut ScriptApi) {
    api.add_overload(
        "Entity.Tween(this, field, to, seconds, ease = Ease.QuadOut, delay = 0, \
         repeat = Repeat.Once, realTime = false)",
        "Animates a field such as \"Transform.Translation.Y\" to a new value, replacing any tween \
         that it has. `OnTweenEnd` is called when it ends.",
        |world: &mut World,
         entity: Entity,
         field: String,
         to: T,
         seconds: f32,
         ease: Ease,
         delay: f32,
         repeat: Repeat,
         real_time: bool| {
            let plain = Tween::new(field, to, seconds);
            Tween { ease, delay, repeat, real_time, ..plain }.start(world, entity)
        },
    );
}

fn call_scripts(world: &mut World) {
    let mut callbacks = Callbacks::default();
    for TweenEnded { entity, field, .. } in world.events() {
        callbacks.queue_with(world, *entity, ON_END, field);
    }
    callbacks.run(world);
}
