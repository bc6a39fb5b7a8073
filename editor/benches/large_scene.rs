//! The editor on 100,000 entities, all expanded: its own time a frame, and the time to start Play.
//!
//! The scene's own frame, the system "run scene", is the renderer's cost and is left out.
//! A number among the arguments gives another count of entities.

use std::fmt::Write;
use std::time::{Duration, Instant};

use filbert::Size;
use filbert::prelude::*;
use filbert::render::Gpu;
use filbert::wgpu::PollType;
use filbert_editor::{
    Action, Actions, Event, Offscreen, PaintInterface, SceneView, Selection, Session,
};

const FRAMES: u32 = 60;

/// Named sprites in groups of a parent and nine children. Each parent also has the `physics`
/// components.
fn level(entities: u64, physics: &str) -> String {
    let mut text = String::from("filbert scene 1\n");
    for index in 0..entities {
        let (parent, [x, y], body) = match index % 10 {
            0 => (String::new(), [index / 10 % 100 * 12, index / 1000 * 12], physics),
            place => (format!("parent {}", index - place + 1), [place, 2], ""),
        };
        _ = writeln!(
            text,
            "entity {} {parent} {{ Name: \"Thing {index}\", \
             Transform: {{ translation: [{x}, {y}, 0] }}, Sprite: {{}}, {body} }}",
            index + 1,
        );
    }
    text + &format!("entity {} {{ Transform: {{}}, Camera: {{}} }}\nend", entities + 1)
}

/// Runs and draws frames, each after `step`, and prints the mean of the editor's own time.
fn measure(screen: &mut Offscreen, name: &str, mut step: impl FnMut(&mut Offscreen, f32)) {
    screen.settle().unwrap();
    screen.picture().unwrap();
    screen.editor.schedule.start_profiling();
    for frame in 0..FRAMES {
        step(screen, frame as f32);
        screen.picture().unwrap();
    }
    let mut systems = screen.editor.schedule.profile().unwrap().systems;
    screen.editor.schedule.stop_profiling();
    systems.retain(|system| !["run scene", "await scene"].contains(&&*system.name));
    let own: Duration = systems.iter().map(|system| system.timing.total).sum();
    let most = systems.iter().max_by_key(|system| system.timing.total).unwrap();
    let (own, share) = (own / FRAMES, most.timing.total / FRAMES);
    println!("{name:<24}{own:>10.2?} a frame (target 2 ms); most in {}, {share:.2?}", most.name);
}

fn select(screen: &mut Offscreen, ids: impl IntoIterator<Item = u64>) {
    screen.editor.world.resource_mut::<Selection>().unwrap().set(ids.into_iter().map(StableId));
}

fn ask(screen: &mut Offscreen, action: Action) {
    screen.editor.world.resource_mut::<Actions>().unwrap().push(action);
}

/// Prints the median time from pressing Play to the end of the game's first frame, which is undrawn.
fn time_play(screen: &mut Offscreen, name: &str) {
    let mut starts = [(); 5].map(|()| {
        ask(screen, Action::Stop);
        screen.settle().unwrap();
        let start = Instant::now();
        ask(screen, Action::Play);
        while !screen.editor.document().unwrap().is_playing() {
            screen.frame().unwrap();
        }
        let first = start.elapsed();
        screen.frame().unwrap();
        (first, start.elapsed() - first)
    });
    starts.sort();
    let (first, second) = starts[2];
    println!(
        "{name:<24}{first:>10.2?} (target 100 ms); the next frame, with a snapshot, {second:.2?}"
    );
}

fn main() {
    let entities = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(100_000);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("level.scene");
    std::fs::write(&file, level(entities, "RigidBody: {}, BoxCollider: {}")).unwrap();
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let (engine, gpu) = (Engine::new(Pool::new(threads)), Gpu::new().unwrap());
    let screen = &mut Offscreen::new(engine, &gpu, Size::default()).unwrap();
    // Wait for the GPU first, or its time on the scene would be charged to painting the interface.
    let wait = move |_: NonSend<Session>| _ = gpu.device().poll(PollType::wait_indefinitely());
    screen.editor.schedule.add(Stage::Render, wait.named("await scene").before(PaintInterface));
    screen.editor.open(&file).unwrap();

    measure(screen, "at rest", |_, _| {});
    let row = screen.find("entity/Thing 3").unwrap().centre();
    screen.editor.send(Event::Pointer(row));
    measure(screen, "scrolling", |screen, _| screen.editor.send(Event::Wheel(Vec2::Y * -300.0)));
    select(screen, 1..=entities);
    measure(screen, "all selected", |_, _| {});

    select(screen, [1]);
    screen.settle().unwrap();
    let view = screen.editor.world.resource::<SceneView>().unwrap();
    let handle = view.to_display(Vec3::ZERO).unwrap();
    screen.editor.send(Event::Pointer(handle));
    screen.editor.send(Event::Button(MouseButton::Left, true));
    measure(screen, "dragging a gizmo", |screen, at| {
        screen.editor.send(Event::Pointer(handle + at))
    });
    screen.editor.send(Event::Button(MouseButton::Left, false));
    screen.settle().unwrap();
    assert!(!screen.editor.document().unwrap().is_saved(), "the drag moved nothing");

    time_play(screen, "Play, with bodies");
    measure(screen, "playing", |_, _| {});

    std::fs::write(&file, level(entities, "")).unwrap();
    screen.editor.open(&file).unwrap();
    time_play(screen, "Play, with none");
}
