//! Compiled libraries in a project, and compiled projects as files.

use std::{env, fs, path::Path, process::Command};

use filbert::scene::ScriptSlot;
use filbert_ecs::reflect::Value;
use filbert_scripting::{Dotnet, ScriptAssembly};

use crate::game::{Game, compile};

const LIBRARY: &str = "using Filbert; namespace Kit;
    public static class Maths { public static int Twice(int n) => 2 * n; }
    public static class Tally<T> { public static int Count; }
    public class Spinner : Entity {
        static int Next<T>() => ++Tally<T>.Count;
        [Range(0, 9)] public int Turns;
        [Saved] string Secret { get; set; }
        protected int frames;
        void OnUpdate(float delta) => Log.Info($\"{Turns} {Secret} {++frames} {Next<int>()}\");
    }";

const SCRIPT: &str =
    "class Mine : Kit.Spinner { void OnCreate() => frames = Kit.Maths.Twice(20); }";

/// Builds the library as its author would, with the SDK's own compiler.
fn project() -> tempfile::TempDir {
    let [work, project] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    compile("").save(work.path()).unwrap();
    fs::write(work.path().join("Kit.cs"), LIBRARY).unwrap();
    let mut compiler = Dotnet::find().unwrap().library_compiler().unwrap();
    let built = compiler.args(["-r:Filbert.dll", "Kit.cs"]).current_dir(&work).output().unwrap();
    assert!(built.status.success(), "{built:?}");
    for name in ["Kit.dll", "Kit copy.DLL"] {
        fs::copy(work.path().join("Kit.dll"), project.path().join(name)).unwrap();
    }
    fs::write(project.path().join("native.dll"), "MZ, but no metadata").unwrap();
    fs::write(project.path().join("torn.dll"), "MZ BSJB").unwrap();
    fs::write(project.path().join("Mine.cs"), SCRIPT).unwrap();
    project
}

fn play(scripts: &ScriptAssembly) {
    let mut game = Game::unlocked(scripts);
    let secret = Value::String("hush".into());
    game.spawn_slot("", ScriptSlot::new("Kit.Spinner").with_field("Secret", secret));
    game.spawn_slot("", ScriptSlot::new("Mine").with_field("Turns", Value::Int(3)));
    assert_eq!(game.play(1), ["0 hush 1 1", "3  41 2"]);
    let snapshot = game.world.snapshot().unwrap();
    game.play(1);
    game.world.restore(&snapshot).unwrap();
    assert_eq!(game.play(1), ["0 hush 2 3", "3  42 4"]);
}

#[test]
fn a_library_is_referenced_holds_scripts_and_ships_without_the_sdk() {
    const STORED: &str = "FILBERT_TEST_STORED_SCRIPTS";
    let _playing = crate::game::playing();
    if let Some(folder) = env::var_os(STORED) {
        assert!(Dotnet::find().is_err());
        return play(&ScriptAssembly::load(Path::new(&folder)).unwrap());
    }
    let project = project();
    let scripts = ScriptAssembly::compile_folder(project.path()).unwrap().unwrap();
    let warnings: Vec<_> = scripts.warnings().iter().map(|it| &it.message).collect();
    assert_eq!(
        warnings,
        [
            "The library Kit.dll is not used: there is already an assembly named Kit",
            "The library torn.dll is not used: it is damaged"
        ]
    );
    assert_eq!(scripts.class("Mine").unwrap().defaults.fields().len(), 2);
    play(&scripts);

    // A process starts .NET once, so it takes another to start it from a runtime alone.
    let temporary = tempfile::tempdir().unwrap();
    // This is longer than the 260 characters that Windows allows by default.
    let game = temporary.path().join("long".repeat(60));
    scripts.save(&game).unwrap();
    Dotnet::find().unwrap().runtime().copy_all(&game.join("dotnet")).unwrap();
    let played = Command::new(env::current_exe().unwrap())
        .arg("libraries::a_library_is_referenced")
        .env(STORED, &game)
        .env("FILBERT_DOTNET", game.join("dotnet"))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&played.stdout).contains(" 1 passed"), "{played:?}");
}

#[test]
fn damaged_or_foreign_stored_scripts_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    compile("").save(folder.path()).unwrap();
    let path = folder.path().join("scripts.bin");
    let whole = fs::read(&path).unwrap();
    let flipped = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    for (bytes, cause) in [
        (Vec::new(), "it does not hold compiled scripts"),
        (flipped(9), "it was compiled by another version of the engine"),
        (flipped(200), "it is damaged"),
        (whole[..100].to_vec(), "it is damaged"),
    ] {
        fs::write(&path, bytes).unwrap();
        let error = ScriptAssembly::load(folder.path()).unwrap_err();
        assert_eq!(error.to_string(), format!("{}: {cause}", path.display()));
    }
}
