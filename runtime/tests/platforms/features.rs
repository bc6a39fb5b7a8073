//! The hierarchy, particles, tweens, orbits, tiles, cameras and the UI's layout, in one scene.

use filbert::prelude::*;
use filbert::scene::{
    CellShape, EmitterShape, ParticleSpace, Span, Stagger, Tile, Tileset, UiLayout,
};

use crate::game::{check, plain_app};

#[test]
fn every_feature() {
    check("features", fair, 60, 0x21cef019a85b6c7c);
}

/// Holds what the test's system works out, so that it is hashed.
#[derive(Clone, Default, Reflect)]
struct Notes {
    points: Vec<Vec3>,
    /// The sign of the NaN that this holds differs between x86-64 and ARM.
    undefined: f32,
}

fn fair() -> App {
    let mut app = plain_app(&Engine::new(Pool::new(3)));
    let App { world, schedule, .. } = &mut app;
    world.register::<Notes>();
    world.spawn((Notes::default(),));
    schedule.add(Stage::Update, pass_the_ball).add(Stage::Update, take_notes);

    let mut parent = None;
    let eases = [Ease::SineInOut, Ease::ExpoOut, Ease::ElasticOut, Ease::BackIn, Ease::BounceOut];
    for (index, ease) in eases.into_iter().enumerate() {
        let size = 1.0 + index as f32 / 7.0;
        let place = Transform::from_xyz(size, 0.3, -0.2).with_scale(Vec3::splat(size));
        let limb =
            world.spawn((place, emitter(index), Orbit { axis: Vec3::ONE, ..Default::default() }));
        world.set_parent(limb, parent.replace(limb), Keep::Local).unwrap();
        let turn = Quat::from_scaled_axis(Vec3::new(size, -0.7, 1.3));
        let tween = match index {
            0 => Tween::new("Transform.rotation.angle", 2.5, 0.7),
            _ => Tween::new("Transform.rotation", turn, 0.6 * size),
        };
        Tween { ease, repeat: Repeat::PingPong, ..tween }.start(world, limb).unwrap();
    }
    world.spawn((Name::new("Ball"), Transform::from_xyz(1.0, 2.0, 3.0)));

    let mut tiles = TileLayer::new(Tileset::default());
    tiles.layout.shape = CellShape::Hexagonal { stagger: Stagger::OddRows, side: 0.5 };
    world.spawn((Transform::default(), tiles));
    let eye =
        Transform::from_xyz(1.0, 2.0, 9.0).with_rotation(Quat::from_scaled_axis(Vec3::ONE / 9.0));
    let projection = Projection::Perspective { fov_y: 0.9, near: 0.1, far: 100.0 };
    world.spawn((eye, Camera { projection, ..Camera::default() }));
    add_menu(world);
    app
}

fn emitter(index: usize) -> ParticleEmitter {
    let (radius, thickness) = (0.7, 0.6);
    let shapes =
        [EmitterShape::Sphere { radius, thickness }, EmitterShape::Circle { radius, thickness }];
    ParticleEmitter {
        rate: 50.0,
        shape: shapes[index % 2],
        space: [ParticleSpace::Local, ParticleSpace::World][index / 3],
        three_d: index.is_multiple_of(2),
        speed: Span::new(1.0, 3.0),
        lifetime: Span::new(0.3, 0.8),
        gravity: Vec3::new(0.3, -9.8, 0.7),
        drag: 0.4 * index as f32,
        radial_acceleration: 1.5,
        tangential_acceleration: -2.5,
        ..Default::default()
    }
}

fn add_menu(world: &mut World) {
    let menu = world.spawn((UiNode {
        anchor: UiAnchor::Center,
        share: Vec2::new(0.37, 0.61),
        direction: UiDirection::Row,
        padding: Vec2::new(7.3, 11.1),
        gap: 3.7,
        wrap: true,
        ..UiNode::default()
    },));
    Tween::new("UiNode.share.x", 0.9, 1.0).start(world, menu).unwrap();
    for index in 0..7 {
        let (size, grow) = (Vec2::new(91.7, 33.3), index as f32 / 3.0);
        let button = world.spawn((UiNode { size, grow, ..UiNode::default() }, UiButton::default()));
        world.set_parent(button, Some(menu), Keep::Local).unwrap();
    }
}

/// Gives the ball to the next limb, keeping its place in the world.
fn pass_the_ball(world: &mut World) {
    let ball = filbert::scene::find_by_name(world, "Ball").unwrap();
    let limbs = Vec::from_iter(world.iter::<(Entity, &Orbit)>().map(|it| it.0));
    let frame = world.resource::<Time>().unwrap().frame() as usize;
    world.set_parent(ball, Some(limbs[frame % limbs.len()]), Keep::World).unwrap();
}

fn take_notes(world: &mut World) {
    let mouse = world.resource::<Input>().unwrap().cursor();
    let (camera, eye) = world.iter::<(&Camera, &Transform)>().next().unwrap();
    let view = camera.view(eye.matrix(), UVec2::new(1280, 720));
    let under_mouse = view.screen_to_world(mouse, 0.0).unwrap();
    let mut points = vec![under_mouse];
    // World transforms are not hashed.
    for place in world.iter::<&WorldTransform>() {
        let point = place.0.transform_point3(Vec3::ONE);
        points.extend([point, view.world_to_screen(point).unwrap_or_default().extend(0.0)]);
    }
    for tiles in world.query::<&mut TileLayer>().iter_mut() {
        let cell = tiles.layout.local_to_cell(under_mouse.truncate());
        tiles.cells.fill(cell, cell, Tile::new(1)).unwrap();
        points.push(tiles.layout.cell_to_local(cell).extend(0.0));
    }
    for node in Vec::from_iter(world.iter::<(Entity, &UiNode)>().map(|it| it.0)) {
        let rect = UiLayout::rect_of(world, node).unwrap();
        points.extend([rect.min.extend(0.0), rect.size.extend(0.0)]);
    }
    let undefined = std::hint::black_box(f32::INFINITY) * 0.0;
    *world.query::<&mut Notes>().iter_mut().next().unwrap() = Notes { points, undefined };
}
