//! Draws sprites and shapes, and moves one from a system. Read this example first.
//!
//! `cargo run --example sprites`

use std::process::ExitCode;

use filbert::assets::Assets;
use filbert::prelude::*;

// Paths start from the project's folder. The examples borrow the samples' art.
const NUT: &str = "../../samples/platformer/textures/nut.png";
const TILES: &str = "../../samples/platformer/textures/tiles.png";

fn main() -> ExitCode {
    // This opens a window and plays the project. It also reads the flags of `filbert run`.
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

/// A plugin registers a game's components and adds its systems.
fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<Spin>();
    schedule.add(Stage::Start, set_up).add(Stage::Update, spin);
}

/// Turns an entity. Deriving `Reflect` lets scene files, snapshots and the editor use it.
#[derive(Clone, Default, Reflect)]
struct Spin {
    radians_per_second: f32,
}

fn set_up(assets: Res<Assets>, mut commands: Commands) {
    // The default camera is orthographic. It shows 10 units from top to bottom, with Y up.
    commands.spawn((Transform::default(), Camera::default()));

    // Sprites and shapes are one unit across, so the transform's scale sets their size.
    let at = |x, y| Transform::from_xyz(x, y, 0.0).with_scale(Vec3::new(3.0, 3.0, 1.0));

    let nut = Sprite { texture: assets.id_of(NUT).into(), ..Sprite::default() };
    commands.spawn((Name::new("Nut"), at(-5.0, 2.0), nut, Spin { radians_per_second: 1.0 }));

    // The colour multiplies the texture.
    commands.spawn((at(0.0, 2.0), Sprite { color: Color::rgb(0.5, 1.0, 0.5), ..nut }));

    // A region picks one cell out of an atlas, in texels from the top left.
    let region = Region { x: 480, y: 192, width: 96, height: 96 };
    let sign = Sprite { texture: assets.id_of(TILES).into(), region, ..Sprite::default() };
    commands.spawn((at(5.0, 2.0), sign));

    // Shapes need no texture.
    let color = Color::rgb(0.3, 0.7, 1.0);
    let points = vec![Vec3::new(-0.5, -0.5, 0.0), Vec3::Y * 0.5, Vec3::new(0.5, -0.5, 0.0)];
    commands.spawn((at(-5.0, -2.0), Circle { color, thickness: 0.3, ..Circle::default() }));
    commands.spawn((at(0.0, -2.0), Rectangle { color, outline: 0.2, ..Rectangle::default() }));
    commands.spawn((at(5.0, -2.0), Line { color, width: 0.2, points, ..Line::default() }));
}

fn spin(time: Res<Time>, mut spinners: Query<(&Spin, &mut Transform)>) {
    for (spin, transform) in spinners.iter_mut() {
        transform.rotation *= Quat::from_rotation_z(spin.radians_per_second * time.delta());
    }
}
