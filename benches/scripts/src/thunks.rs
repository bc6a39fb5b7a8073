//! The baseline for object scripts: one call into .NET for each entity, which calls back into the
//! engine by id.
#![allow(unsafe_code)]

use std::{fs, path::Path};

use filbert::scene::{ScriptSlot, Scripts, StableId, StableIds, Transform};
use filbert_ecs::{prelude::*, reflect::Value};
use filbert_scripting::Dotnet;
use glam::Vec3;

use crate::{DELTA, Game, velocity};

/// Loads the baseline as an ordinary assembly, which has no guards and can't be unloaded.
const LOADER: &str = "public class Loader : Filbert.Entity {
    public string Library; public ulong Functions;
    void OnCreate() => System.Runtime.Loader.AssemblyLoadContext.Default
        .LoadFromAssemblyPath(Library).GetType(\"Script\").GetMethod(\"Connect\").Invoke(null, [Functions]);
}";

/// The table of function pointers. Its layout must match the one in `Thunks.cs`.
#[repr(C)]
struct Functions {
    world: *mut World,
    get_translation: extern "system" fn(&World, u64, &mut Vec3),
    set_translation: extern "system" fn(&mut World, u64, &Vec3),
    create: Option<extern "system" fn(u64, &Vec3) -> usize>,
    update: Option<extern "system" fn(usize, f32)>,
}

/// Entities that the baseline moves. A process can have only one of these.
pub struct Thunks {
    /// The entities.
    pub world: World,
    /// C# keeps this address, so it is never freed.
    functions: *mut Functions,
    scripts: Vec<usize>,
}

impl Thunks {
    /// Builds the baseline with the SDK's compiler, and makes a script for each of `count`
    /// entities.
    pub fn new(count: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        build(folder.path());
        let (world, create, update) = (std::ptr::null_mut(), None, None);
        let functions = Functions { world, get_translation, set_translation, create, update };
        let functions = Box::into_raw(Box::new(functions));
        let library = folder.path().join("Thunks.dll").display().to_string();
        let slot = ScriptSlot::new("Loader")
            .with_field("Library", Value::String(library))
            .with_field("Functions", Value::UInt(functions.expose_provenance() as u64));
        Game::new(1, LOADER, |world, entity, _| {
            world.insert_one(entity, Scripts::single(slot.clone())).unwrap();
        });
        // SAFETY: the table of functions is never freed, and C# has finished filling it in.
        let create = unsafe { (*functions).create }.expect("the peer has connected");
        let scripts = (0..count).map(|it| create(it as u64 + 1, &velocity(it))).collect();
        Self { world: Game::new(count, "", |_, _, _| ()).world, functions, scripts }
    }

    /// Calls each script once.
    pub fn update(&mut self) {
        // SAFETY: the table of functions is never freed, and C# uses the pointer to the world only
        // during the calls below.
        let update = unsafe {
            (*self.functions).world = &raw mut self.world;
            (*self.functions).update.expect("the peer has connected")
        };
        self.scripts.iter().for_each(|&script| update(script, DELTA));
    }
}

fn find(world: &World, id: u64) -> Entity {
    world.resource::<StableIds>().and_then(|ids| ids.entity(StableId(id))).unwrap()
}

extern "system" fn get_translation(world: &World, id: u64, value: &mut Vec3) {
    *value = world.get::<Transform>(find(world, id)).unwrap().translation;
}

extern "system" fn set_translation(world: &mut World, id: u64, value: &Vec3) {
    world.get_mut::<Transform>(find(world, id)).unwrap().translation = *value;
}

fn build(folder: &Path) {
    fs::write(folder.join("Thunks.cs"), include_str!("Thunks.cs")).unwrap();
    let dotnet = Dotnet::find().unwrap_or_else(|error| panic!("{error}"));
    let mut compiler = dotnet.library_compiler().unwrap();
    let built = compiler.args(["-optimize", "-unsafe", "Thunks.cs"]).current_dir(folder).output();
    assert!(built.as_ref().is_ok_and(|built| built.status.success()), "{built:?}");
}
