//! Directions, Euler angles, matrices, and conversions to and from `System.Numerics`.

use std::sync::LazyLock;

use filbert_scripting::ScriptAssembly;

use crate::game::{Game, compile};

static SCRIPTS: LazyLock<ScriptAssembly> = LazyLock::new(|| compile(include_str!("maths.cs")));

fn play(class: &str) -> Vec<String> {
    let mut game = Game::with(&SCRIPTS);
    game.spawn("", class);
    game.play(1)
}

#[test]
fn rotations_agree_with_system_numerics() {
    assert_eq!(play("Rotations"), ["done"]);
}

#[test]
fn matrices_agree_with_system_numerics() {
    assert_eq!(play("Matrices"), ["done"]);
}

#[test]
fn a_child_looks_at_a_point_in_world_space() {
    assert_eq!(play("Looker"), ["done"]);
}

#[test]
fn conversions_keep_every_component() {
    let expected = [
        "<1, 2> <1, 2, 3, 4> {X:1 Y:2 Z:3 W:4} <1, 2, 3, 4>",
        "(1, 2) (1, 2, 3) (1, 2, 3, 4) (1, 2, 3, 4) (1, 2, 3, 4)",
    ];
    assert_eq!(play("Conversions"), expected);
}

#[test]
fn a_games_own_names_win_over_the_newer_members() {
    let scripts = compile(
        "using Filbert; using static Side;
        enum Side { Right }
        class Up { public const int Speed = 1; }
        class Matrix4 { public const int Size = 2; }
        static class Aim { public static int LookAt(this Entity entity, Vector3 target) => 3; }
        class A : Entity {
            int Forward => 4;
            void OnCreate() =>
                Log.Info((Right, Up.Speed, Matrix4.Size, this.LookAt(Vector3.One), this.Forward));
        }",
    );
    assert_eq!(scripts.warnings(), []);
    let mut game = Game::with(&scripts);
    game.spawn("", "A");
    assert_eq!(game.play(1), ["(Right, 1, 2, 3, 4)"]);
}
