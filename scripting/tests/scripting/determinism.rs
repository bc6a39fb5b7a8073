//! Ordinary C# gives the same results in every play that has the same seed.

use std::sync::LazyLock;

use filbert::scene::PlaySeed;
use filbert_scripting::{Diagnostic, ScriptAssembly, ScriptError, Source};

use crate::game::{Game, compile};

static SCRIPTS: LazyLock<ScriptAssembly> =
    LazyLock::new(|| compile(include_str!("determinism.cs")));

fn game(class: &str, seed: u64) -> Game {
    let mut game = Game::with(&SCRIPTS);
    game.world.insert_resource(PlaySeed(seed));
    game.spawn("", class);
    game
}

/// Each diagnostic's code and line.
fn places(diagnostics: &[Diagnostic]) -> Vec<String> {
    let place = |it: &Diagnostic| format!("{} {}", it.code, it.location.as_ref().unwrap().line);
    diagnostics.iter().map(place).collect()
}

#[test]
fn every_source_of_random_numbers_follows_the_seed() {
    assert_eq!(SCRIPTS.warnings(), []);
    let [first, again, other] = [7, 7, 8].map(|seed| game("Draws", seed).play(2));
    assert_eq!((first.len(), &first), (2 * 23, &again));
    let distinct = std::collections::HashSet::<_>::from_iter(first.iter().chain(&other));
    assert_eq!(distinct.len(), 2 * first.len(), "{first:?} {other:?}");
}

#[test]
fn random_numbers_repeat_after_a_restore_and_in_a_fork() {
    let mut game = game("Draws", 7);
    game.play(2);
    let snapshot = game.world.snapshot().unwrap();
    let outcome = |game: &mut Game| (game.play(2), game.world.state_hash().unwrap());
    let expected = outcome(&mut game);
    game.world.restore(&snapshot).unwrap();
    assert_eq!(outcome(&mut game), expected);

    let mut fresh = Game::with(&SCRIPTS);
    fresh.world.restore(&snapshot).unwrap();
    assert_eq!(outcome(&mut fresh), expected);
}

#[test]
fn the_replacements_keep_dotnets_contracts() {
    let expected = [
        "0,1,2 -1,0,1 4",
        "-1,1",
        "0,1 0,1",
        "256",
        "refused",
        "4 2 2 abcdef01-2345-7",
        "1434747710 Shared Sin",
        "4",
    ];
    assert_eq!(game("Ranges", 0).play(1), expected);
}

#[test]
fn rng_is_splitmix_from_the_seed_whatever_else_is_drawn() {
    // These are SplitMix64's first outputs for the two seeds.
    for (seed, first) in [(0, 0xE220_A839_7B1D_CDAF_u64), (1_234_567, 6_457_827_717_110_365_317)] {
        assert_eq!(game("RngAlone", seed).play(1), [(first >> 40).to_string()]);
    }
}

#[test]
fn maths_functions_give_the_bits_of_libm() {
    use libm::*;

    #[rustfmt::skip]
    let singles: [fn(f32) -> f32; 25] = [
        sinf, cosf, tanf, asinf, acosf, atanf, sinhf, coshf, tanhf, asinhf,
        |x| acoshf(x.abs() + 1.0), atanhf, expf, exp2f, expm1f, logf, log1pf, log2f, log10f, cbrtf,
        |x| atan2f(x, 0.3), |x| powf(1.7, x), cosf, sinf, sinf,
    ];
    #[rustfmt::skip]
    let doubles: [fn(f64) -> f64; 25] = [
        sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh,
        |x| acosh(x.abs() + 1.0), atanh, |x| if x == 1.0 { std::f64::consts::E } else { exp(x) },
        exp2, expm1, log, log1p, log2, log10, cbrt,
        |x| atan2(x, 0.3), |x| pow(1.7, x), cos, sin, |x| sin((x as f32).into()),
    ];
    let line = |function: &dyn Fn(f64) -> f64| {
        let extremes = [1e30, -1e30, 1e-40, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        let points = (-300..=300).map(|i| f64::from(i) / 97.0).chain(extremes);
        let bits = |x: f64| if x.is_nan() { "NaN".into() } else { x.to_bits().to_string() };
        Vec::from_iter(points.map(function).map(bits)).join(" ")
    };
    let of_singles = singles.map(|function| line(&|x| function(x as f32).into()));
    let expected = [of_singles, doubles.map(|function| line(&function))].concat();
    let actual = game("Functions", 0).play(1);
    assert_eq!(actual.len(), expected.len());
    for (index, (actual, expected)) in actual.iter().zip(&expected).enumerate() {
        assert!(actual == expected, "function {index} differs");
    }
}

#[test]
fn functions_that_are_built_from_others_are_right() {
    let expected = [
        "(3, NaN, -0, 3, 100, NaN)",
        "(-2, 0.5, NaN, 3, 2)",
        "(1000, 7, 99, 3, 2)",
        "1 2.0  0 4",
        "(0.5, 1, 0.25, 0.5)",
        "(0.25, 0.5, 2.5)",
    ];
    assert_eq!(game("Composed", 0).play(1), expected);
}

#[test]
fn a_system_gets_the_same_maths_and_allocates_nothing() {
    let mut game = Game::with(&SCRIPTS);
    let surfer = game.spawn("", "Surfer");
    assert_eq!(game.play(3), [""; 0]);
    let expected = libm::sinf(1.0) * libm::pow(1.5, 2.5) as f32;
    assert_eq!(game.translation(surfer), glam::vec3(expected, 0.0, 0.0));
}

#[test]
fn structs_and_records_still_work_as_keys() {
    assert_eq!(game("Keys", 0).play(1), ["(4, 4, 3, 3)"]);
}

#[test]
fn a_games_own_classes_of_the_same_names_are_left_alone() {
    let mut game = Game::new(
        "class Random { public static int Shared => 1; public int Next() => 2; }
        static class Math { public static int Sin(int x) => 3; }
        class Thread { public static int Sleep() => 4; }
        record Named { public bool IsReal => EqualityContract == typeof(Named); }
        class A : Filbert.Entity { void OnCreate() => Filbert.Log.Info(
            (Random.Shared, new Random().Next(), Math.Sin(0), Thread.Sleep(), new Named().IsReal)); }",
    );
    game.spawn("", "A");
    assert_eq!(game.play(1), ["(1, 2, 3, 4, True)"]);
}

#[test]
fn what_cannot_be_reproduced_gets_a_warning_that_names_the_alternative() {
    let cases = [
        ("FIL010", "_ = DateTime.Now;"),
        ("FIL010", "_ = UtcNow;"),
        ("FIL010", "_ = Environment.TickCount64;"),
        ("FIL010", "System.Diagnostics.Stopwatch watch = new();"),
        ("FIL010", "Task.Delay(1);"),
        ("FIL010", "_ = new Alarm(_ => { });"),
        ("FIL011", "new Thread(F).Start();"),
        ("FIL011", "Task.Run(F);"),
        ("FIL011", "Task.Factory.StartNew(F);"),
        ("FIL011", "Parallel.For(0, 1, _ => { });"),
        ("FIL011", "ThreadPool.QueueUserWorkItem(_ => { });"),
        ("FIL011", "\"\".AsParallel();"),
        ("FIL013", "System.Numerics.Matrix4x4.CreateRotationX(1);"),
        ("FIL013", "_ = new System.Globalization.CultureInfo(\"de-DE\");"),
        ("FIL013", "T.Sin(T.One);"),
    ];
    let scripts = compile(&format!(
        "using System; using System.Linq; using System.Threading; using System.Threading.Tasks;
        using static System.DateTimeOffset; using Alarm = System.Threading.Timer;
        class A<T> where T : System.Numerics.ITrigonometricFunctions<T> {{ void F() {{
        {}
        _ = (nameof(DateTime.Now), new DateTime(1), Task.CompletedTask, int.Log2(4));
        #pragma warning disable FIL010
        _ = DateTime.Now;
        }} }}",
        cases.map(|(_, code)| code).join("\n")
    ));
    let expected = (4..).zip(cases).map(|(line, (code, _))| format!("{code} {line}"));
    assert_eq!(places(scripts.warnings()), Vec::from_iter(expected));
    let [clock, thread] = [0, 6].map(|index| &scripts.warnings()[index].message);
    assert!(clock.starts_with("'DateTime.Now'") && clock.contains("Time.Elapsed"), "{clock}");
    assert!(thread.starts_with("'new Thread'") && thread.contains("[System]"), "{thread}");
}

#[test]
fn a_system_may_not_draw_from_the_plays_generator() {
    let text = "using System; using Filbert; class Plain : Random; class Written : Random { public Written() { } }
        static class Systems { [System] static void Jitter(Span<Transform> all) {
            _ = new Random(1);
            _ = Random.Shared;
            Random random = new();
            _ = new Plain();
            _ = new Written();
            Helper(); }
        static void Helper() => Guid.NewGuid(); }";
    let result = ScriptAssembly::compile(&[Source::new("A.cs", text)]);
    let Err(ScriptError::Compile(errors)) = result else { panic!("{result:?}") };
    assert_eq!(places(&errors), [4, 5, 6, 1, 9].map(|line| format!("FIL012 {line}")));
    assert!(errors[0].message.contains("SystemRandom"), "{}", errors[0]);
}

#[test]
fn a_draw_that_the_compiler_cannot_see_fails_the_system() {
    let mut game = Game::new(
        "using System; using Filbert;
        static class Systems {
            static readonly Func<int> s_draw = Random.Shared.Next;
            [System] static void Jitter(Span<Transform> all) => all[0].Scale.X = s_draw(); }
        class A : Entity;",
    );
    game.spawn("", "A");
    game.play(2);
    let [fault] = game.faults() else { panic!("{:?}", game.faults()) };
    assert!(fault.to_string().contains("SystemRandom"), "{fault}");
}

#[test]
fn valid_code_that_the_rewriting_would_break_compiles_as_written() {
    let scripts = compile(
        "namespace Filbert.Hosting;\nclass PlayRandom { object _id = System.Guid.NewGuid(); }",
    );
    assert_eq!(places(scripts.warnings()), ["FIL004 2", "FIL014 2"]);
}

#[test]
fn linqs_shuffle_follows_the_seed() {
    let scripts = compile(
        "using System.Linq; using static System.Linq.Enumerable;
        class A : Filbert.Entity { void OnCreate() { foreach (var deck in new[] {
            Range(0, 30).Shuffle(), Enumerable.Shuffle<int>(Range(0, 30)), Range(0, 30)?.Shuffle() })
                Filbert.Log.Info($\"{deck.Sum()} {string.Join(',', deck)}\"); } }",
    );
    assert_eq!(scripts.warnings(), []);
    let [first, again, other] = [7, 7, 8].map(|seed| {
        let mut game = Game::with(&scripts);
        game.world.insert_resource(PlaySeed(seed));
        game.spawn("", "A");
        game.play(1)
    });
    assert_eq!((first.len(), &first), (3, &again));
    assert!(first.iter().zip(&other).all(|(a, b)| a != b && a.starts_with("435 ")), "{first:?}");
}

#[test]
fn a_system_may_not_change_what_a_static_holds_by_any_plain_route() {
    let text = "using System; using System.Collections.Generic; using Filbert;
        interface IStep { void Go(); } struct Step : IStep { static int s_count; public void Go() => s_count++; }
        static class Systems {
            static readonly Random s_random = new(1); static readonly int[] s_table = [1];
            static readonly List<int> s_list = []; static void Run<T>(T step) where T : IStep => step.Go();
            [System] static void Racy(Span<Transform> all) {
                all[0].Scale.X = s_table[0] + s_list.Count + new List<int> { 1 }[0];
                s_random.Next();
                s_table[0]++;
                s_list.Add(1);
                Run(new Step());
                _ = Time.Delta;
                _ = Prefab.At(\"a.prefab\");
                _ = default(EntityId).Entity; }
            [After(nameof(Racy))] static void Unmarked() { } }";
    let result = ScriptAssembly::compile(&[Source::new("A.cs", text)]);
    let Err(ScriptError::Compile(errors)) = result else { panic!("{result:?}") };
    let places = places(&errors);
    assert_eq!(places[..4], ["FIL012 8", "FIL018 9", "FIL018 10", "FIL008 2"]);
    assert_eq!(places[4..], ["FIL020 12", "FIL020 13", "FIL020 14", "FIL021 15"]);
}

#[test]
fn the_exponential_of_one_is_e() {
    let mut game = Game::new(
        "using System; class A : Filbert.Entity {
            void OnCreate() => Filbert.Log.Info((Math.Exp(Scale.X) == Math.E, MathF.Exp(Scale.X) == MathF.E)); }",
    );
    game.spawn("", "A");
    assert_eq!(game.play(1), ["(True, True)"]);
}

#[test]
fn line_breaks_and_joined_paths_are_the_same_text_on_windows() {
    let mut game = Game::new(
        r#"using System; using System.IO; using System.Text; using Filbert; using static System.Environment;
        class Lines : Entity { void OnUpdate(float delta) {
            StringBuilder? text = new();
            text.AppendLine("a").AppendLine().AppendLine($"{1}").AppendLine(value: "b");
            text?.AppendLine(System.Globalization.CultureInfo.InvariantCulture, $"{2.5}");
            text!.Append(Environment.NewLine + NewLine + Path.Combine("c", Path.Join("d", $"{Path.Combine("e", "f")}")));
            Log.Info(text.Replace('\n', '|').ToString());
        } }"#,
    );
    game.spawn("", "Lines");
    assert_eq!(game.play(1), ["a||1|b|2.5|||c/d/e/f"]);
}
