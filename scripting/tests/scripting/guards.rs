//! The guards against endless loops and recursion change nothing else.

use crate::game::{Game, compile};

#[test]
fn guarded_code_means_what_was_written() {
    let mut game = Game::new(include_str!("guards.cs"));
    game.spawn("", "Syntax");
    let expected = [
        "Box { Sides = 11, Doubled = 2 } 4 9 3 16",
        "17 9 3 2 True 5 n => () => (n + 1) 4",
        "17 -1 10",
        "a format other",
        "partial",
        "attribute",
    ];
    assert_eq!(game.play(1), expected);
}

#[test]
fn guarded_records_compare_as_written() {
    let scripts = compile(
        "abstract record Shape<T>(T Size);
        record Disc(int Size) : Shape<int>(Size){}
        sealed record Ring(int Size) : Disc(Size);
        sealed partial record Alone; partial record Alone { public record struct Pair(int A); };
        class Compares : Filbert.Entity {
            void OnCreate() => Filbert.Log.Info(
                (new Disc(1) == new Disc(1), new Disc(1) == new Ring(1), new Alone() == new Alone()));
        }",
    );
    assert_eq!(scripts.warnings(), []);
    let mut game = Game::with(&scripts);
    game.spawn("", "Compares");
    assert_eq!(game.play(1), ["(True, False, True)"]);
}

#[test]
fn valid_code_that_guards_would_break_compiles_without_them() {
    let hides_the_guard = "namespace Filbert.Hosting;\nclass Guard : Entity { int F() => F(); }";
    let assembly = compile(hides_the_guard);
    let [warning] = assembly.warnings() else { panic!("{:?}", assembly.warnings()) };
    assert!(
        warning.to_string().starts_with("Test.cs:2:1: This line can't be guarded"),
        "{warning}"
    );
    assert_eq!(assembly.classes().len(), 1);
}
