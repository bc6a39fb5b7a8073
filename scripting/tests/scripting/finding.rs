//! Finding entities by name and by component, against a plain search.

use filbert::scene::{Name, SceneWorld, Sprite, find_by_name};
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::Value;

use crate::game::Game;
use crate::order::Random;

#[test]
fn a_name_is_found_however_it_was_changed() {
    for (seed, names) in [(1, 2), (2, 5), (3, 60)] {
        let (mut world, mut random) = (World::new(), Random(seed));
        filbert::scene::install(&mut world, &mut Schedule::new());
        let (id, mut saved) = (world.component_id::<Name>().unwrap(), world.snapshot().unwrap());
        for step in 0..4000 {
            let all = Vec::from_iter(world.entities());
            let entity = all.get(random.below(all.len().max(1))).copied().unwrap_or_default();
            let name = Name(random.below(names).to_string());
            match random.below(15) {
                0..3 => _ = world.spawn((name,)),
                3 => _ = world.insert_one(entity, name),
                4 => world.get_mut::<Name>(entity).into_iter().for_each(|it| it.clone_from(&name)),
                5 => _ = world.set_value(entity, id, &Value::String(name.0)),
                6 => _ = world.remove::<(Name,)>(entity),
                7 | 8 => _ = world.despawn(entity),
                9 => _ = world.insert_one(entity, Sprite::default()),
                10 => _ = world.set_enabled(entity, step % 2 == 0),
                11 if step % 9 == 0 => saved = world.snapshot().unwrap(),
                12 if step % 20 == 0 => world.restore(&saved).unwrap(),
                13 if step % 20 == 0 => world
                    .query::<&mut Name>()
                    .into_iter()
                    .for_each(|it| it.0 = random.below(names).to_string()),
                _ => {}
            }
            if random.below(3) == 0 {
                let name = random.below(names + 1).to_string();
                let mut rows = world.iter_filtered::<(Entity, &Name), IncludeDisabled>();
                let first = rows.find(|(_, it)| it.0 == name).map(|(entity, _)| entity);
                assert_eq!(find_by_name(&mut world, &name), first, "seed {seed}, step {step}");
            }
        }
    }
}

const SCRIPTS: &str = r#"using System.Collections.Generic; using Filbert;
    public class Renamer : Entity {
        void OnStart() {
            Entity made = Spawn("old");
            Log.Info($"{Find("old") == made} {Find("new") is null}");
            made.Name = "new";
            made.Parent = this;
            Log.Info($"{Find("old") is null} {Find("new") == made} {FindChild("new") == made}");
        }
    }
    public class Seeker : Entity {
        void OnUpdate(float delta) {
            Find($"{Time.Frame - 1}")?.Destroy();
            Find("seeker")!.AddScript<Idle>();
            Spawn($"{Time.Frame}");
        }
    }
    public class Idle : Entity { }
    public class Lister : Entity {
        void OnStart() {
            Find("destroyed")!.Destroy();
            var found = new List<Entity>();
            FindAllWith<Sprite>(found);
            Log.Info(string.Join(" ", found));
        }
    }"#;

fn game() -> Game {
    let mut game = Game::new("class None { }");
    let generated = filbert_scripting::generate_api(&mut game.world);
    let sources = [filbert_scripting::Source::new("Test.cs", SCRIPTS)];
    game.set_scripts(
        &filbert_scripting::ScriptAssembly::compile_with(&sources, &[generated]).unwrap(),
    );
    game
}

#[test]
fn a_script_finds_what_it_has_just_named() {
    let mut game = game();
    game.spawn("", "Renamer");
    assert_eq!(game.play(1), ["True True", "True True True"]);
}

#[test]
fn the_index_of_names_is_not_in_the_hash() {
    let mut game = game();
    game.spawn("seeker", "Seeker");
    for warm_up in [0, 3] {
        game.play(warm_up);
        let saved = game.world.snapshot().unwrap();
        let hashes =
            |game: &mut Game| [(); 4].map(|()| (game.play(1), game.world.state_hash().unwrap()));
        let first = hashes(&mut game);
        game.world.restore(&saved).unwrap();
        assert_eq!(hashes(&mut game), first);
    }
    assert_eq!(game.faults(), []);
}

#[test]
fn all_with_a_component_are_active_and_in_order_of_index() {
    let mut game = game();
    let [a, _, inactive, ..] = ["a", "b", "inactive", "destroyed", "c"]
        .map(|name| game.world.spawn((Name::new(name), Sprite::default())));
    game.world.insert_one(a, 1u8).unwrap();
    game.world.set_enabled(inactive, false).unwrap();
    game.spawn("", "Lister");
    assert_eq!(game.play(1), ["a b c"]);
}
