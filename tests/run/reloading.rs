//! Files that change while the player or the editor is open in a window.

use filbert::assets::Image;

use super::*;
use crate::support::{Running, Xvfb, wait_until};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn a_changed_texture_and_a_changed_prefab_show_with_no_input() {
    let screen = Xvfb::start();
    for (command, title) in [("run", "^Live$"), ("edit", "Live - Filbert$")] {
        let desk = Desk::new();
        let paint = |name: &str, color: [u8; 4]| {
            Image { width: 1, height: 1, pixels: color.into() }.save_png(desk.path(name)).unwrap();
        };
        let dress = |texture: &str| {
            let body = format!("entity 1 {{ Sprite: {{ texture: asset({texture:?}) }} }}");
            desk.write("look.prefab", format!("filbert scene 1\n{body}\nend"));
        };
        let colors = [[250, 3, 7, 255], [5, 250, 9, 255], [250, 250, 11, 255]];
        desk.write(
            "project.filbert",
            "filbert project 1\nname: \"Live\"\nstart_scene: \"a.scene\"",
        );
        let level = SQUARE.replace("entity 2 {", "entity 2 from asset(\"look.prefab\") {");
        desk.write("a.scene", level.replace("color: [1, 0, 0, 1]", ""));
        paint("a.png", colors[0]);
        paint("other.png", colors[2]);
        dress("a.png");

        let mut start = filbert();
        start.args([command, "--size", "800x600"]).arg(desk.path(""));
        let _program = Running(start.env("DISPLAY", screen.display()).spawn().unwrap());
        let window = wait_until("the window opens", || {
            let found = screen.xdotool(&["search", "--onlyvisible", "--name", title]);
            Some(found).filter(|id| !id.is_empty())
        });
        let shows = |color: [u8; 4]| {
            let count = screen.capture(&window)?.pixels().filter(|pixel| pixel.0 == color).count();
            (count > 5000).then_some(())
        };
        wait_until("the texture shows", || shows(colors[0]));
        paint("a.png", colors[1]);
        wait_until("its new pixels show", || shows(colors[1]));
        dress("other.png");
        wait_until("the new prefab shows", || shows(colors[2]));
        assert_eq!(desk.path("a.png.meta").exists(), command == "edit");
    }
}
