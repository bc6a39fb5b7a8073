//! An app that is the same in every build, and the checks that each scene gets.

use std::fs;

use filbert::ecs::reflect::{Decoder, Encoder};
use filbert::ecs::{SerializedType, SerializedWorld};
use filbert::prelude::*;
use filbert::scene::Control;
use filbert::{Player, Recording};

use crate::assert_pinned;
use crate::exchange::exchange;

/// An app with no physics. It also has no scripts, sound or text measuring, since a build that has
/// those has more state to hash.
pub fn plain_app(engine: &Engine) -> App {
    let mut app = App::preview(engine);
    (app.world, app.schedule) = (World::new(), Schedule::new());
    app.world.set_pool(engine.pool().clone());
    filbert::scene::install(&mut app.world, &mut app.schedule);
    filbert_assets::install(&mut app.world, &mut app.schedule, engine.assets().clone());
    app
}

/// Plays some frames of uneven length, while the mouse moves and a key goes up and down. Returns a
/// hash of every frame's state hash.
pub fn play(player: &mut Player, frames: u32) -> u64 {
    (0..frames).fold(0, |all: u64, frame| {
        let time = frame as f32;
        player.input(InputEvent::MouseMove(Vec2::from_angle(time / 7.0) * 300.0 + 400.0));
        player.input(Control::Key(Key::Space).event(frame % 20 < 3));
        player.frame(1.0 / f64::from(55 + frame % 11)).unwrap();
        all.rotate_left(7) ^ player.app.world.state_hash().unwrap()
    })
}

/// Plays a scene, replays each platform's recording of that, and resumes each one's checkpoint of
/// its end. `pinned` covers both the play and what follows the checkpoint.
pub fn check(name: &str, build: impl Fn() -> App, frames: u32, pinned: u64) {
    let mut player = Player::new(build());
    player.recording = Some(Recording::default());
    let played = play(&mut player, frames);

    let recording = player.recording.unwrap();
    for path in exchange(&format!("{name}.input"), |path| recording.save(path).unwrap()) {
        let mut player = Player::new(build());
        player.replay = Some(Recording::load(&path).unwrap());
        assert_eq!(play(&mut player, frames), played, "replaying {}", path.display());
    }

    let bytes = to_bytes(player.app.world.image().unwrap());
    for path in exchange(&format!("{name}.state"), |path| fs::write(path, bytes).unwrap()) {
        let mut app = build();
        let image = from_bytes(&fs::read(&path).unwrap());
        app.schedule.restore_image(&mut app.world, &image).unwrap();
        let resumed = play(&mut Player::new(app), 20);
        assert_pinned(&path.to_string_lossy(), played ^ resumed, pinned);
    }
}

fn to_bytes(image: SerializedWorld) -> Vec<u8> {
    let mut out = Encoder::new();
    out.length(image.types.len());
    for it in &image.types {
        out.text(&it.name);
        out.text(&it.fingerprint);
    }
    out.bytes(&image.bytes);
    out.into_bytes()
}

fn from_bytes(bytes: &[u8]) -> SerializedWorld {
    let mut input = Decoder::new(bytes);
    let count = input.length().unwrap();
    let mut text = || input.text().unwrap().to_owned();
    let types = (0..count).map(|_| SerializedType { name: text(), fingerprint: text() }).collect();
    SerializedWorld { types, bytes: input.bytes(input.remaining()).unwrap().into() }
}
