//! Takes a snapshot of a running game, rewinds to it, and replays to exactly the same state.
//!
//! It opens no window, and runs the frames from a loop of its own.
//!
//! `cargo run --example snapshots`

use std::error::Error;

use filbert::prelude::*;

/// A snapshot holds every registered component, including a game's own.
#[derive(Clone, Default, Reflect)]
struct Age {
    frames: u32,
}

fn grow_older(mut ages: Query<&mut Age>) {
    ages.iter_mut().for_each(|age| age.frames += 1);
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut app = App::new(&Engine::new(Pool::new(2)));
    app.world.register::<Age>();
    app.schedule.add(Stage::Update, grow_older);

    let material = Surface { restitution: 0.8, ..Surface::default() };
    app.world.spawn((Transform::default(), BoxCollider::default()));
    let ball = app.world.spawn((
        Transform::from_xyz(0.0, 5.0, 0.0),
        RigidBody::new(BodyKind::Dynamic),
        CircleCollider { material, ..CircleCollider::default() },
        Age::default(),
    ));

    // Take snapshots between frames. This one includes the physics solver's state.
    run(&mut app, 30)?;
    let snapshot = app.world.snapshot()?;
    report("saved", &app.world, ball)?;

    run(&mut app, 90)?;
    report("played", &app.world, ball)?;

    // Entities keep their ids, so `ball` is still valid after the restore.
    app.world.restore(&snapshot)?;
    report("restored", &app.world, ball)?;

    run(&mut app, 90)?;
    report("replayed", &app.world, ball)
}

fn run(app: &mut App, frames: u32) -> Result<(), filbert::Error> {
    (0..frames).try_for_each(|_| app.frame(1.0 / 60.0))
}

fn report(label: &str, world: &World, ball: Entity) -> Result<(), Box<dyn Error>> {
    let age = world.get::<Age>(ball).ok_or("the ball is gone")?.frames;
    let height = world.get::<Transform>(ball).ok_or("the ball is gone")?.translation.y;
    // The hash covers the whole state, so it is a quick way to compare two runs.
    let hash = world.state_hash()?;
    println!("{label:>8}: frame {age:3}, height {height:.2}, hash {hash:016x}");
    Ok(())
}
