//! Profiles, traces and schedule reports of whole runs.

use filbert::prelude::*;
use filbert::render::Gpu;

use super::*;

const PLANTED: &str = "
public class Planted : Filbert.Entity
{
    void OnUpdate(float delta) { System.Threading.Thread.Sleep(2); }
}
public class Idle : Filbert.Entity
{
    void OnUpdate(float delta) { }
}
";

#[test]
fn a_planted_two_milliseconds_top_the_table_with_their_class() {
    let desk = Desk::new();
    let slots = "Scripts: { slots: [{ class: \"Idle\" }, { class: \"Planted\" }] }\n    Sprite:";
    desk.write("game/project.filbert", "filbert project 1\nstart_scene: \"main.scene\"\n");
    desk.write("game/main.scene", SQUARE.replace("Sprite:", slots));
    desk.write("game/Planted.cs", PLANTED);

    let run =
        |more| exits_with(0, &mut desk.run(&format!("game --headless --frames 60 --hash {more}")));
    let printed = run("--profile --profile-csv p.csv --tables --schedule -");
    assert_eq!(printed.hash(), run("").hash());
    let lines: Vec<_> = printed.out.lines().collect();
    assert!(lines[1].starts_with("      60 ") && lines[1].ends_with(" run scripts"), "{lines:#?}");
    assert!(lines[2].ends_with("   Planted") && lines[3].ends_with("   Idle"), "{lines:#?}");
    assert!(lines.iter().any(|line| line.contains("Sprite, StableId, Transform")), "{lines:#?}");

    let csv = fs::read_to_string(desk.path("p.csv")).unwrap();
    let planted: Vec<_> = csv.lines().nth(2).unwrap().split(',').collect();
    assert_eq!(planted[..5], ["Update", "run scripts", "Planted", "cpu", "60"]);
    assert!(planted[6].parse::<u64>().unwrap() >= 2_000_000);
    assert!(printed.out.contains("critical path") && printed.out.contains("\n  64 cores: "));
}

#[test]
fn a_trace_has_a_lane_for_each_thread_and_for_the_gpu() {
    let desk = Desk::new();
    desk.write("square.scene", SQUARE);
    let words = "square.scene --headless --frames 5 --threads 3 --size 64x64 --screenshot s.png";
    exits_with(0, desk.run(words).args(["--trace", "t.json", "--schedule", "s.DOT"]));
    assert!(fs::read_to_string(desk.path("s.DOT")).unwrap().starts_with("digraph"));

    let trace = desk.json("t.json");
    let named = |name: &str| -> Vec<&Json> {
        trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["name"] == name).collect()
    };
    let lanes = named("thread_name");
    let lane_names: Vec<_> = lanes.iter().map(|lane| &lane["args"]["name"]).collect();
    assert_eq!(lane_names[..3], ["main", "worker 1", "worker 2"]);
    assert_eq!((named("frame").len(), named("draw").len()), (5, 5));
    let times = |span: &Json| ["ts", "dur"].map(|key| span[key].as_f64().unwrap());
    for (frame, draw) in named("frame").into_iter().map(times).zip(named("draw")) {
        let [start, duration] = times(draw);
        assert!(frame[0] <= start && start + duration <= frame[0] + frame[1]);
    }
    if Gpu::new().unwrap().has_timestamps() {
        assert_eq!((lane_names[3].as_str(), named("scene").len()), (Some("GPU"), 5));
        assert_eq!(named("scene")[0]["tid"], lanes[3]["tid"]);
    }
}

#[test]
fn any_name_survives_the_traces_json() {
    let name = "\"}],\\ \n\t\u{0}\u{7f}\u{2028} 渲 😀";
    let (mut schedule, mut json) = (Schedule::new(), Vec::new());
    schedule.add(Stage::Custom(name), (|| ()).named(name)).start_profiling_with_trace(10);
    schedule.run(&mut World::new()).unwrap();
    schedule.trace().unwrap().write_json(&mut json).unwrap();
    let trace: Json = serde_json::from_slice(&json).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    assert_eq!(events.iter().filter(|event| event["name"] == name).count(), 2);
}

#[test]
fn a_profiled_run_ends_by_itself_and_checks_its_paths_first() {
    let desk = Desk::new();
    desk.write("square.scene", SQUARE);
    let printed = exits_with(0, &mut desk.run("square.scene --headless --profile --threads 1"));
    assert!(printed.out.contains("\n1 frame on 1 thread"), "{}", printed.out);
    exits_with(0, &mut desk.run("square.scene --headless --tables"));
    exits_with(0, &mut desk.run("square.scene --headless --frames 0 --profile --schedule s.gv"));
    exits_with(1, &mut desk.run("square.scene --headless --frames 9999999999 --trace no/t.json"))
        .says(&["t.json", "its folder does not exist"]);
    exits_with(1, &mut desk.run("square.scene --headless --trace out --profile-csv ./out"))
        .says(&["out", "it is named for two outputs"]);
    exits_with(0, &mut desk.run("square.scene --headless --schedule - --profile-csv -"));
}

#[test]
fn a_benchmark_gets_a_fresh_copy_of_a_saved_scene() {
    fn drift(time: Res<Time>, mut sprites: Query<&mut Transform, With<Sprite>>) {
        sprites.iter_mut().for_each(|transform| transform.translation.x += time.delta());
    }
    let (desk, engine) = (Desk::new(), Engine::new(Pool::serial()));
    desk.write("square.scene", SQUARE);
    let mut bench = engine.clone().bench_scene(desk.path("square.scene"), drift).unwrap();
    assert!(!bench.time(3).is_zero());
    let world = bench.outcome();
    let places = world.iter::<(&Transform, &Sprite)>().map(|(it, _)| it.translation.x);
    assert_eq!(places.collect::<Vec<_>>(), [1.0 / 60.0]);

    let error = engine.bench_scene(desk.path("absent.scene"), drift).err().unwrap();
    assert!(error.to_string().contains("absent.scene"));
}
