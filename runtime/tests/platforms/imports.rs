//! Files give the same entities on every platform, wherever they are and whatever ends their lines.

use std::fs;
use std::path::Path;

use filbert::Player;
use filbert::prelude::*;

use crate::assert_pinned;
use crate::exchange::scratch;
use crate::game::{plain_app, play};

fn check(name: &str, pinned: u64) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/platforms/files").join(name);
    let text = fs::read_to_string(source).unwrap();
    for (style, line_end) in [("lf", "\n"), ("crlf", "\r\n")] {
        let project = scratch(&format!("{name}-{style}"));
        let path = project.join("levels").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(project.join("project.filbert"), "filbert project 1\n").unwrap();
        fs::write(&path, Vec::from_iter(text.lines()).join(line_end)).unwrap();

        let mut engine = Engine::new(Pool::new(1));
        let opened = engine.open(&path).unwrap();
        let mut app = plain_app(&engine);
        app.load(&opened.scene).unwrap();
        assert!(app.world.iter::<&Transform>().count() > 2);
        app.ensure_camera();
        assert_pinned(&path.to_string_lossy(), play(&mut Player::new(app), 2), pinned);
    }
}

#[test]
fn a_tiled_map() {
    check("map.tmx", 0x945be6cbae33a423);
}

#[test]
fn a_gltf_model() {
    check("arm.gltf", 0xbc503a78ad361a4a);
}

#[cfg(feature = "fbx")]
#[test]
fn an_fbx_model() {
    check("arm.fbx", 0xf05ae07c65a37bf7);
}
