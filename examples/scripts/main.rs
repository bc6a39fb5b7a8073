//! Runs a C# script that shares a component with Rust. It needs the .NET 10 SDK.
//!
//! This folder is the project. The engine compiles `Rocket.cs`, and `main.scene` puts that script
//! on an entity. The script burns fuel, and a Rust system refills it when you press Space.
//!
//! `cargo run --example scripts`

use std::process::ExitCode;

use filbert::prelude::*;

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(world: &mut World, schedule: &mut Schedule) {
    // Registering a component is all that scenes and C# need.
    world.register::<Fuel>();
    schedule.add(Stage::Update, refuel);
}

/// What a rocket burns.
#[derive(Clone, Default, Reflect)]
struct Fuel {
    /// How much longer the engine can run. In C#, this field is the property `Seconds`.
    seconds: f32,
}

fn refuel(input: Res<Input>, mut tanks: Query<&mut Fuel>) {
    if input.was_pressed(Key::Space) {
        tanks.iter_mut().for_each(|fuel| fuel.seconds += 0.5);
    }
}
