//! Instantiating prefabs from C#.

use std::fs;

use filbert::assets::{Assets, Project};
use filbert::scene::Name;
use filbert_ecs::{Entity, reflect::Value};
use tempfile::TempDir;

use crate::game::Game;

const SCRIPTS: &str = r#"using System; using System.Collections.Generic; using Filbert;
    public class Part : Entity {
        public int Size;
        void OnCreate() => Log.Info($"{Name} {Size} at {WorldPosition.X} in {Parent?.Name}");
    }
    public class One : Entity {
        void OnStart() {
            Log.Info(Instantiate(Prefab.At("plain.prefab")).Position.X);
            Log.Info(Instantiate(Prefab.At("plain.prefab"), at: new Vector2(3, 4), parent: this).Position.X);
            Instantiate(Prefab.At("root.prefab"), at: new Vector2(5, 0));
            Instantiate(Prefab.At("child.prefab"), at: new Vector2(6, 0));
            Log.Info("returned");
        }
    }
    public class Many : Entity {
        void OnStart() {
            List<Entity> made = [this];
            InstantiateMany(Prefab.At("root.prefab"), [new(1, 0, 0), new(2, 0, 0)], made, parent: this);
            Log.Info($"{made.Count} {made[1].GetScript<Part>()!.Position.X}");
            InstantiateMany(Prefab.At("plain.prefab"), new Vector3[300], parent: this);
            InstantiateMany(Prefab.At("plain.prefab"), [], made);
            Log.Info($"{made.Count} {Children.Length}");
        }
    }
    public class Sizes : Entity {
        void OnStart() => Instantiate(Prefab.At("root.prefab"));
        void OnUpdate(float delta) {
            List<Part> parts = [];
            FindScripts(parts);
            Log.Info(string.Join(" ", parts.ConvertAll(part => part.Size)));
        }
    }
    public class Asker : Entity {
        void OnUpdate(float delta) {
            try { Log.Info(Prefab.At("plain.prefab").IsNone); }
            catch (InvalidOperationException error) { Log.Info(error.Message); }
        }
    }"#;

fn game(class: &str) -> (Game, TempDir) {
    let (mut game, folder) = (Game::new(SCRIPTS), TempDir::new().unwrap());
    let part = r#"Transform: {}, Scripts: { slots: [{ class: "Part", fields: { Size: 7 } }] }"#;
    let project = Project::create(folder.path(), "Game").unwrap();
    for (name, body) in [
        ("plain", "entity 1 { Transform: { translation: [9, 0, 0] } }".into()),
        ("root", format!(r#"entity 1 {{ Name: "root", {part} }}"#)),
        (
            "child",
            format!(
                r#"entity 1 {{ Name: "top", Transform: {{}} }}
                   entity 2 parent 1 {{ Name: "child", {part} }}"#
            ),
        ),
    ] {
        let path = folder.path().join(format!("{name}.prefab"));
        fs::write(path, format!("filbert scene 2\n{body}\nend\n")).unwrap();
    }
    filbert::assets::install(&mut game.world, &mut game.schedule, Assets::new(project));
    game.spawn("maker", class);
    (game, folder)
}

#[test]
fn an_instance_is_in_place_before_its_scripts_are_created() {
    let (mut game, _folder) = game("One");
    assert_eq!(game.play(1), ["9", "3", "root 7 at 5 in ", "child 7 at 6 in top", "returned"]);
}

#[test]
fn a_batch_makes_an_instance_at_each_translation() {
    let (mut game, _folder) = game("Many");
    assert_eq!(game.play(1), ["root 7 at 1 in maker", "root 7 at 2 in maker", "2 2", "0 302"]);
}

#[test]
fn a_path_is_looked_up_again_after_a_refresh() {
    let (mut game, folder) = game("Asker");
    assert_eq!(game.play(2), ["False", "False"]);
    fs::remove_file(folder.path().join("plain.prefab")).unwrap();
    game.world.resource::<Assets>().unwrap().refresh();
    assert_eq!(game.play(1), ["The project has no \"plain.prefab\"."]);
}

#[test]
fn instances_that_share_saved_values_can_be_edited_apart() {
    let (mut game, _folder) = game("Many");
    game.play(1);
    let parts = game.world.iter::<(Entity, &Name)>().filter(|(_, name)| name.0 == "root");
    let (second, _) = parts.last().unwrap();
    game.slots(second)[0].set_field("Size", Value::Int(8));
    game.spawn("", "Sizes");
    assert_eq!(game.play(1), ["root 7 at 0 in ", "7 8 7"]);
}
