//! Gives a world its scripts: registers their components, and adds their systems to the schedule.
//!
//! Each call of a system gets up to 4,096 rows of one table, divided in the same way at any thread
//! count. Systems run after their stage's scripts, in the order that the compiler gave them. They
//! run in parallel with any C# or Rust system with which they share no data that either one writes.

mod build;

use filbert_ecs::{SyncPoint, prelude::*};
use filbert_scene::script_api::{RunScripts, ScriptApi};
use filbert_scene::{ScriptShapes, Scripts, Transform, propagate_transforms};

use self::build::SystemBuilder;
use crate::{ScriptAssembly, ScriptClass, ScriptError, class, messages::SystemStage, tracker};

/// The label of the systems that come from scripts.
#[derive(Clone, Copy)]
struct FromScripts;

/// Gives a world the scripts to play, with their components and systems, or takes them away.
///
/// If the world is playing other scripts, they are hot reloaded in the next frame: running scripts
/// keep their fields, and components are migrated by field name. No script runs in a schedule that
/// [`install`](crate::install) has not been called for, so an editor's world only gains the
/// components.
///
/// An error lists the components and systems that this world can't take. The others are still
/// added.
///
/// If a reload changes a field's type, its saved values and those in components are kept, and
/// return if the old type does. Running lambdas are matched to the new code by the names and
/// strings that they use. One that can't be told from the others is dropped, with a warning. The
/// old code is unloaded within a few seconds.
pub fn set_scripts(
    world: &mut World,
    schedule: &mut Schedule,
    scripts: Option<&ScriptAssembly>,
) -> Result<(), ScriptError> {
    schedule.remove(FromScripts);
    let Some(scripts) = scripts else {
        world.remove_resource::<ScriptAssembly>();
        world.remove_resource::<ScriptShapes>();
        return Ok(());
    };
    world.insert_transient(scripts.clone());
    install_shapes(world, &[scripts.classes(), scripts.data_classes()].concat());

    let mut problems = Vec::new();
    let mut spans = Vec::from_iter(world.component_id::<Transform>().map(|id| ("Transform", id)));
    for declared in scripts.structs() {
        match declared.register(world, scripts.structs()) {
            Ok(id) => spans.push((&declared.name, id)),
            Err(problem) => {
                spans.retain(|(name, _)| *name != declared.name);
                problems.push(problem);
            }
        }
    }
    // A world that doesn't play may lack what the systems take, such as the physics simulation.
    if schedule.contains(RunScripts) {
        let api = ScriptApi::of(world).clone();
        let builder = SystemBuilder { world, api: &api, scripts, structs: &spans };
        add_systems(&builder, schedule, &mut problems);
    }
    if problems.is_empty() { Ok(()) } else { Err(ScriptError::Unfit(problems)) }
}

/// Gives scene loading the classes' shapes, and updates slots that use a former class name.
fn install_shapes(world: &mut World, classes: &[ScriptClass]) {
    let shapes = class::shapes(classes);
    let renamed = |name: &str| shapes.class(name).map(|it| it.0).filter(|current| *current != name);
    let scripted = tracker::scripted_entities(world).filter(|_| shapes.has_former_names());
    let outdated =
        scripted.filter(|it| it.1.slots.iter().any(|slot| renamed(&slot.class).is_some()));
    for entity in Vec::from_iter(outdated.map(|(entity, ..)| entity)) {
        for slot in world.get_mut::<Scripts>(entity).into_iter().flat_map(|it| &mut it.slots) {
            slot.class = renamed(&slot.class).unwrap_or(&slot.class).to_owned();
        }
    }
    world.insert_transient(shapes);
}

fn add_systems(builder: &SystemBuilder<'_>, schedule: &mut Schedule, problems: &mut Vec<String>) {
    let all = builder.scripts.systems();
    let mut is_added = vec![false; all.len()];
    for (index, system) in all.iter().enumerate() {
        match builder.build(index) {
            Ok(config) => {
                let earlier = system.after.iter().map(|&it| it as usize).filter(|&it| is_added[it]);
                let config = earlier.fold(config, |config, it| config.after(all[it].name()));
                is_added[index] = add(schedule, system.stage, config);
            }
            Err(problem) => problems.push(format!("{} {problem}", system.name())),
        }
    }
    // Physics and the propagation of transforms follow in these stages, and must see new entities.
    for stage in [SystemStage::FixedUpdate, SystemStage::LateUpdate] {
        if all.iter().any(|system| system.stage == stage && system.has_commands) {
            add(schedule, stage, SyncPoint);
        }
    }
}

/// Adds a system after the stage's scripts and earlier C# systems, if the schedule runs scripts.
fn add<M>(schedule: &mut Schedule, stage: SystemStage, system: impl IntoSystem<M>) -> bool {
    let config = system.label(FromScripts).label(RunScripts);
    let (stage, config) = match stage {
        SystemStage::FixedUpdate => (Stage::FixedUpdate, config),
        SystemStage::Update => (Stage::Update, config),
        SystemStage::LateUpdate => (Stage::PostUpdate, config.before(propagate_transforms)),
    };
    schedule.add_next_to(stage, RunScripts, config)
}
