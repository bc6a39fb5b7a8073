//! Which entity is which across scenes, and which project is which across saved games.

use filbert::assets::Project;
use filbert::prelude::*;

use super::*;

/// The names in the world after each of some switches of scene. Play begins with `a.scene`.
fn tour(scenes: &[(&str, &str)], route: &[&str]) -> (App, Vec<String>) {
    let desk = Desk::new();
    desk.write("project.filbert", "filbert project 1\nstart_scene: \"a.scene\"");
    for (name, body) in scenes {
        desk.write(&format!("{name}.scene"), format!("filbert scene 1\n{body}\nend"));
    }
    let mut engine = Engine::new(Pool::serial());
    let opened = engine.open(desk.0.path()).unwrap();
    let mut app = App::new(&engine);
    app.load(&opened.scene).unwrap();
    let visit = |name| {
        let scene = engine.assets().id_of(format!("{name}.scene")).into();
        app.world.resource_mut::<Director>().unwrap().load_scene(scene);
        app.frame(0.0).unwrap();
        let mut names: Vec<_> = app.world.iter::<&Name>().map(|name| name.0.clone()).collect();
        names.sort();
        names.join(" ")
    };
    let seen = route.iter().map(visit).collect();
    (app, seen)
}

#[test]
fn persistent_entities_of_one_number_are_each_kept_once() {
    let a = r#"entity 1 { Name: "Music", Persistent: {} }  entity 2 { Name: "A" }"#;
    let b = r#"entity 1 { Name: "Bag", Persistent: {} }  entity 2 parent 1 { Name: "Sword" }
        entity 3 { Name: "B", DistanceJoint: { attach: { to: entity(1) } } }"#;
    let (app, seen) = tour(&[("a", a), ("b", b)], &["b", "a", "b", "b"]);
    let [in_a, in_b] = ["A Bag Music Sword", "B Bag Music Sword"];
    assert_eq!(seen, [in_b, in_a, in_b, in_b]);
    let other = app.world.iter::<&DistanceJoint>().next().unwrap().attach.to.unwrap();
    assert_eq!(app.world.get(other), Some(&Name::new("Bag")));
}

#[test]
fn an_entity_that_was_copied_with_its_scene_is_the_same() {
    let hero = |x| {
        format!(
            r#"entity 99887766554433 {{ Name: "Hero", Persistent: {{}}, Transform: {{ scale: [{x}, 1, 1] }} }}
            entity 1 {{ Name: "Music", Persistent: {{}} }}
            entity 2 {{ Name: "Box", Persistent: {{}} }}  entity 3 parent 2 {{ Name: "Gift{x}" }}"#
        )
    };
    let (_, seen) = tour(&[("a", &hero(1)), ("b", &hero(2))], &["b", "a"]);
    assert_eq!(seen, ["Box Box Gift1 Gift2 Hero Music"; 2]);
}

const COUNTER: &str = r#"using Filbert; public class Player : Entity { void OnCreate() {
    string seen = Saves.Read("slot") + "x"; Saves.Write("slot", seen); Log.Info("seen=" + seen); } }"#;

/// How many plays the saved game has seen, with this one.
fn plays(desk: &Desk, mut command: Command) -> usize {
    command.args(["--headless", "--frames", "1"]).env(crate::support::DATA_HOME, desk.path("data"));
    let dotnet = filbert::scripting::Dotnet::find().unwrap().program();
    let printed = exits_with(0, command.env("FILBERT_DOTNET", dotnet.parent().unwrap())).err;
    printed.split_once("seen=").unwrap().1.lines().next().unwrap().len()
}

fn rename(desk: &Desk, folder: &str, name: &str) {
    let project = Project::open(desk.path(folder)).unwrap();
    let mut settings = project.settings().clone();
    settings.name = name.to_owned();
    fs::write(project.file().unwrap(), project.text_with(&settings).unwrap()).unwrap();
}

#[test]
fn saved_games_go_with_a_projects_id() {
    let desk = Desk::new();
    for folder in ["a/game", "b/game", "old/game"] {
        exits_with(0, &mut desk.filbert(&format!("new {folder}")));
        desk.write(&format!("{folder}/scripts/Player.cs"), COUNTER);
    }
    let play = |folder| plays(&desk, desk.run(folder));
    let released = "filbert project 1\nstart_scene: \"scenes/main.scene\"\n";
    desk.write("old/game/project.filbert", released);
    assert_eq!(["old/game", "a/game", "b/game", "a/game"].map(play), [1, 1, 1, 2]);
    assert!(desk.path("data/filbert/saves/game/slot").exists());

    rename(&desk, "a/game", "Sequel");
    exits_with(0, &mut desk.filbert("export a/game --out dist"));
    assert_eq!([play("a/game"), plays(&desk, Command::new(desk.path("dist/game")))], [3, 4]);
    exits_with(0, &mut desk.filbert("import a/game --into c/Sequel"));
    assert_eq!(play("c/Sequel"), 1);

    // A project gains an id when it is renamed, or by hand, and takes a copy of its saves.
    rename(&desk, "old/game", "Classic");
    assert_eq!(["old/game"; 2].map(play), [2, 3]);
    desk.write(
        "old/game/project.filbert",
        format!("{released}id: \"0b7f6c1e-5d0a-4c58-9a53-0e1f6a3b7c21\""),
    );
    assert_eq!(play("old/game"), 2);
}
