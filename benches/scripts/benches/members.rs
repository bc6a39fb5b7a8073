//! Times each member of the C# API from an object script, and lists them from the slowest down.
//! `Members.cs` finds the members, so a new component or function is timed with no further step.
#![allow(missing_docs)]

use std::{fs, path::Path};

use filbert::{
    App, Engine,
    scene::{Name, ScriptSlot, Scripts, Transform},
};
use filbert_ecs::{prelude::*, reflect::Value};
use filbert_scripting::{CallError, ScriptObject};

/// Each round of calls should take about this many nanoseconds.
const ROUND: f64 = 1e6;
const ROUNDS: usize = 5;
/// They write to the disk or the terminal, which would be what was timed.
const SKIPPED: [&str; 3] = ["Log.", "Saves.Write", "Saves.Delete"];

/// A game with one entity, whose script is a class in `source`.
fn play(folder: &Path, source: &str, class: &str) -> (App, Entity) {
    let prefab = "filbert scene 2\nentity 1 { Name: \"thing\", Transform: {}, Sprite: {} }\nend\n";
    fs::write(folder.join("project.filbert"), "filbert project 1\nname: \"Members\"\n").unwrap();
    fs::write(folder.join("thing.prefab"), prefab).unwrap();
    fs::write(folder.join("axe.dataasset"), "filbert data 1\nclass: \"Weapon\"\n").unwrap();
    fs::write(folder.join("Script.cs"), source).unwrap();
    let mut engine = Engine::new(Pool::new(1));
    engine.set_project(filbert::assets::Project::open(folder).unwrap());
    engine.compile_scripts().unwrap_or_else(|error| panic!("{error}"));
    let mut app = App::new(&engine);
    let script = Scripts::single(ScriptSlot::new(class));
    let entity = app.world.spawn((Name::new("timed"), Transform::default(), script));
    app.frame(1.0 / 60.0).unwrap();
    (app, entity)
}

/// Nanoseconds a call: in the first round after the member was compiled, and in the fastest round.
fn time(world: &mut World, entity: Entity, member: usize) -> Result<[f64; 2], CallError> {
    let start = world.snapshot().unwrap();
    let mut round = |count: f64| {
        let (script, count) = (ScriptObject::script(entity, "Members"), Value::Int(count as i64));
        let result = script.call(world, &format!("Time{member}"), &mut [count]);
        world.restore(&start).unwrap();
        result.map(|time| time.as_f64().unwrap())
    };
    round(1.0)?;
    let count = (ROUND / round(100.0)?).clamp(100.0, 100_000.0);
    let times = (0..ROUNDS).map(|_| round(count)).collect::<Result<Vec<_>, _>>()?;
    Ok([times[0], times.into_iter().fold(f64::MAX, f64::min)])
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let (mut lister, _) = play(folder.path(), include_str!("../src/Members.cs"), "Lister");
    let listed = ScriptObject::class("Lister").call(&mut lister.world, "List", &mut []).unwrap();
    let listed = Vec::<String>::from_value(&listed).unwrap();
    let (source, names) = listed.split_first().unwrap();

    let (mut app, entity) = play(folder.path(), source, "Members");
    let mut timed = Vec::new();
    for (member, name) in names.iter().enumerate() {
        if SKIPPED.iter().any(|skipped| name.starts_with(skipped)) {
            println!("not timed: {name}");
            continue;
        }
        match time(&mut app.world, entity, member) {
            Ok(times) => timed.push((times, name)),
            Err(error) => println!("not timed: {name}: {error}"),
        }
    }
    timed.sort_by(|a, b| b.0[1].total_cmp(&a.0[1]));
    println!("\n{:>9} {:>9}  Nanoseconds a call, for {} members", "Best", "First", timed.len());
    for ([first, best], name) in timed {
        println!("{best:9.1} {first:9.1}  {name}");
    }
}
