//! Gives a world its scripts: registers their components, and adds their systems to the schedule.
//!
//! Each call of a system gets up to 4,096 rows of one table, divided in the same way at any thread
//! count. Systems run after their stage's scripts, in order of class name and then as declared.
//! They run in parallel with any C# or Rust system with which they share no data that either one
//! writes.

use filbert_ecs::{
    ComponentId,
    prelude::*,
    query::{DynamicQuery, DynamicRows},
    schedule::SystemConfig,
};
use filbert_scene::script_api::RunScripts;
use filbert_scene::{Effects, ScriptShapes, Scripts, Time, Transform, propagate_transforms};

use crate::{
    ScriptAssembly, ScriptClass, ScriptError, class,
    host::Column,
    messages::{Access, SystemInfo, SystemStage},
    play::LoadedScripts,
    tracker,
};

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
    install_shapes(world, scripts.classes());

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
    for (index, system) in scripts.systems().iter().enumerate() {
        let mut links = world.relation_ids().map(|id| world.components()[id].name());
        let is_filter =
            |name: &&str| system.with.iter().chain(&system.without).any(|it| it == name);
        if let Some(name) = links.find(is_filter) {
            problems.push(format!("{} can't filter by {name}, a relationship", name_of(system)));
            continue;
        }
        match build_system(system, index, world, &spans, scripts.clone()) {
            Ok(built) => _ = schedule.add_next_to(stage_of(system), RunScripts, built),
            Err(name) => problems.push(format!("{} can't run without {name}", name_of(system))),
        }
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

fn name_of(system: &SystemInfo) -> String {
    format!("{}.{}", system.class, system.method)
}

fn stage_of(system: &SystemInfo) -> Stage {
    match system.stage {
        SystemStage::FixedUpdate => Stage::FixedUpdate,
        SystemStage::Update => Stage::Update,
        SystemStage::LateUpdate => Stage::PostUpdate,
    }
}

/// Builds the ECS system that calls the C# system at `index` in `scripts`. `available` lists the
/// components that C# has structs for. The error is the name of a component that is missing.
fn build_system<'a>(
    system: &'a SystemInfo,
    index: usize,
    world: &World,
    available: &[(&str, ComponentId)],
    scripts: ScriptAssembly,
) -> Result<SystemConfig, &'a str> {
    let mut query = DynamicQuery::new()
        .read_resource::<LoadedScripts>()
        .read_resource::<Time>()
        .read_resource::<Effects>();
    let mut columns = Vec::new();
    for span in &system.spans {
        let name = span.component.as_str();
        let column = match span.access {
            Access::Entities => Column::Entities,
            Access::Read | Access::Write => {
                let &(_, id) = available.iter().rfind(|(it, _)| *it == name).ok_or(name)?;
                let is_written = span.access == Access::Write;
                Column::of(&world.components()[id], scripts.item_size(span), is_written)
                    .ok_or(name)?
            }
        };
        query = column.add_to(query);
        columns.push(column);
    }
    let id_of =
        |name: &'a String| world.components().by_name(name).map(|it| it.id()).ok_or(&**name);
    for name in &system.with {
        query = query.with(id_of(name)?);
    }
    for name in &system.without {
        query = query.without(id_of(name)?);
    }
    let run = move |mut rows: DynamicRows<'_>| {
        if let Some(loaded) = rows.resource::<LoadedScripts>().filter(|it| it.assembly.is(&scripts))
        {
            let time = rows.resource::<Time>().cloned().unwrap_or_default();
            loaded.session.run_system(index, &columns, &mut rows, &time);
        }
    };
    let config = query.into_system(name_of(system), run).label(FromScripts).label(RunScripts);
    Ok(match system.stage {
        SystemStage::LateUpdate => config.before(propagate_transforms),
        _ => config,
    })
}
