//! Scripts are called in the order of their rows, whatever happens to the scene.

use filbert::scene::{Name, SceneWorld, ScriptSlot, Scripts, Sprite};
use filbert_ecs::prelude::*;

use crate::game::Game;

/// Seeded random numbers, from a linear congruential generator.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }
}

/// There are more than 64 classes, so that some share a bit in the tracker's filters.
fn scripts() -> String {
    let classes =
        String::from_iter((0..70).map(|n| format!("public class C{n:02} : Base {{ }}\n")));
    format!(
        r#"using Filbert;
        public abstract class Base : Entity {{
            void OnUpdate(float delta) {{
                if (Rng.Value() < 0.02f) Clone().Name = $"{{Name}}'";
                if (Rng.Value() < 0.03f) Destroy();
            }}
            void OnLateUpdate(float delta) => Log.Info($"{{GetType().Name}} {{Name}}");
        }}
        {classes}"#
    )
}

fn expected(world: &World) -> Vec<String> {
    let mut calls = Vec::new();
    for (name, scripts) in world.iter::<(&Name, &Scripts)>() {
        let enabled = scripts.slots.iter().filter(|slot| slot.enabled);
        calls.extend(enabled.map(|slot| (slot.class.clone(), name.0.clone())));
    }
    calls.sort_by(|a, b| a.0.cmp(&b.0));
    calls.into_iter().map(|(class, name)| format!("{class} {name}")).collect()
}

fn edit(game: &mut Game, random: &mut Random, classes: &[&str], name: String) {
    let all = Vec::from_iter(game.world.entities());
    let entity = all.get(random.below(all.len().max(1))).copied().unwrap_or_default();
    let (slot, is_on) =
        (ScriptSlot::new(classes[random.below(classes.len())]), random.below(2) == 0);
    let (choice, world) = (random.below(14), &mut game.world);
    match (choice, world.get_mut::<Scripts>(entity).filter(|_| (6..9).contains(&choice))) {
        (6, Some(scripts)) => scripts.slots.push(slot),
        (7, Some(scripts)) => _ = scripts.slots.pop(),
        (8, Some(scripts)) => scripts.slots.iter_mut().take(1).for_each(|it| it.enabled = is_on),
        (9, _) => _ = world.despawn(entity),
        (10, _) => _ = world.set_enabled(entity, is_on),
        (11, _) => _ = world.insert_one(entity, Sprite::default()),
        (12, _) => _ = world.remove::<(Scripts,)>(entity),
        (13, _) => _ = world.insert_one(entity, Scripts::single(slot)),
        _ => _ = game.spawn_slot(&name, slot),
    }
}

#[test]
fn the_order_is_that_of_the_rows_after_any_edits() {
    let assembly = crate::game::compile(&scripts());
    for (seed, classes) in [(1, &["C00"][..]), (2, &["C01", "C02", "C65"])] {
        let (mut game, mut random) = (Game::with(&assembly), Random(seed));
        for frame in 0..150 {
            for number in 0..random.below(25) {
                edit(&mut game, &mut random, classes, format!("{frame}.{number}"));
            }
            let saved = (frame % 10 == 9).then(|| game.world.snapshot().unwrap());
            assert_eq!(game.play(1), expected(&game.world), "seed {seed}, frame {frame}");
            // A restore makes the tracker read every row, which must give the same state.
            if let Some(saved) = saved {
                let hash = game.world.state_hash().unwrap();
                game.world.restore(&saved).unwrap();
                assert_eq!(game.play(1), expected(&game.world));
                assert_eq!(game.world.state_hash().unwrap(), hash, "seed {seed}, frame {frame}");
            }
        }
        assert!(expected(&game.world).len() > 64 && game.faults().is_empty());
    }
}
