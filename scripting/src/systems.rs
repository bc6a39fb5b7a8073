//! Scripts' systems, which take their turn in the schedule like any other.

use filbert_ecs::{
    ComponentId,
    prelude::*,
    query::{DynamicQuery, DynamicRows},
    schedule::SystemConfig,
};
use filbert_scene::{Effects, ScriptShapes, Time, Transform, propagate_transforms};

use crate::{
    RunScripts, ScriptAssembly, ScriptError,
    components::ScriptStruct,
    host::{
        Column,
        wire::{Reader, Writer},
    },
    state::Loaded,
};

/// The label of the systems that come from scripts.
#[derive(Clone, Copy)]
struct FromScripts;

/// A static method marked `[System]`.
pub(crate) struct ScriptSystem {
    class: String,
    method: String,
    stage: Stage,
    /// Each span's component, in the order of the parameters. That of the entities has no name.
    columns: Vec<(Access, String)>,
    with: Vec<String>,
    without: Vec<String>,
}

#[derive(Clone, Copy)]
enum Access {
    Entities,
    Read,
    Write,
}

/// Gives a world the scripts to play, with their components and systems, or takes them away.
///
/// If it is playing others, they are reloaded at the next frame: running scripts keep their
/// fields, and components are migrated by field name. A schedule that [`install`](crate::install)
/// has not been called for runs no script, so an editor's world gains only the components.
///
/// An error lists the components and systems that this world can't take. The rest are in place.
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
    crate::class::install_shapes(world, scripts.classes());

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
        match system.prepare(world, &spans, scripts.clone(), index) {
            Ok(prepared) => _ = schedule.add_next_to(system.stage, RunScripts, prepared),
            Err(name) => problems.push(format!("{} can't run without {name}", system.name())),
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(ScriptError::Unfit(problems)) }
}

impl ScriptSystem {
    /// Reads what `ScriptSystems.cs` wrote.
    pub fn read(reader: &mut Reader) -> Self {
        const STAGES: [Stage; 3] = [Stage::FixedUpdate, Stage::Update, Stage::PostUpdate];
        const ACCESSES: [Access; 3] = [Access::Entities, Access::Read, Access::Write];
        Self {
            class: reader.text(),
            method: reader.text(),
            stage: STAGES[reader.read::<u32>() as usize],
            columns: reader.list(|it| (ACCESSES[usize::from(it.read::<u8>())], it.text())),
            with: reader.list(Reader::text),
            without: reader.list(Reader::text),
        }
    }

    /// Writes it for `ScriptSystem.cs`, which checks the size of each span's items.
    pub fn write(&self, request: &mut Writer, structs: &[ScriptStruct]) {
        request.text(&self.class);
        request.text(&self.method);
        for (access, name) in &self.columns {
            request.count(item_size(*access, name, structs));
        }
    }

    fn name(&self) -> String {
        format!("{}.{}", self.class, self.method)
    }

    /// `spans` are the components that C# has structs for. The error is one that is missing.
    fn prepare<'a>(
        &'a self,
        world: &World,
        spans: &[(&str, ComponentId)],
        scripts: ScriptAssembly,
        index: usize,
    ) -> Result<SystemConfig, &'a str> {
        let mut query = DynamicQuery::new()
            .read_resource::<Loaded>()
            .read_resource::<Time>()
            .read_resource::<Effects>();
        let mut columns = Vec::new();
        for (access, name) in &self.columns {
            let id = || spans.iter().rfind(|(it, _)| it == name).map(|&(_, id)| id).ok_or(&**name);
            let size = item_size(*access, name, scripts.structs());
            let column = match access {
                Access::Entities => Column::Entities,
                _ => Column::of(&world.components()[id()?], size, matches!(access, Access::Write))
                    .ok_or(&**name)?,
            };
            query = column.add_to(query);
            columns.push(column);
        }
        let id_of =
            |name: &'a String| world.components().by_name(name).map(|it| it.id()).ok_or(&**name);
        for name in &self.with {
            query = query.with(id_of(name)?);
        }
        for name in &self.without {
            query = query.without(id_of(name)?);
        }
        let run = move |mut rows: DynamicRows<'_>| {
            if let Some(loaded) = rows.resource::<Loaded>().filter(|it| it.assembly.is(&scripts)) {
                let time = rows.resource::<Time>().cloned().unwrap_or_default();
                loaded.session.run_system(index, &columns, &mut rows, &time);
            }
        };
        let system = query.into_system(self.name(), run);
        let system = system.label(FromScripts).label(RunScripts);
        Ok(if self.stage == Stage::PostUpdate {
            system.before(propagate_transforms)
        } else {
            system
        })
    }
}

/// The size of the items of one span, which both its C# struct and its component must have.
fn item_size(access: Access, name: &str, structs: &[ScriptStruct]) -> usize {
    match (access, structs.iter().find(|it| it.name == name)) {
        (Access::Entities, _) => size_of::<Entity>(),
        (_, Some(declared)) => declared.size,
        (_, None) => size_of::<Transform>(),
    }
}
