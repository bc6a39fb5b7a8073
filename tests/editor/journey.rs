//! Whole pieces of work, done in a real window from beginning to end.

use std::fs;
use std::rc::Rc;

use filbert::assets::Image;
use filbert::prelude::*;
use filbert::scene::Scripts;
use filbert_editor::{Action, Event};

use super::desktop::Desktop;
use super::driver::{Driver, SQUARES};
use super::recovery::is_autosaved;
use crate::support::{Xvfb, wait_until};

const BLUE: [u8; 4] = [0, 0, 255, 255];

/// A window, and an editor with none that does the same, to say where things are and how they look.
struct Both<'a> {
    twin: Driver,
    desktop: Desktop<'a>,
}

impl Both<'_> {
    /// Points at a widget, and waits until the window shows its left half as the twin does.
    fn reach(&mut self, name: &str) -> Vec2 {
        let area = self.twin.find(name);
        self.twin.send([Event::Pointer(area.centre().floor())]);
        self.desktop.point(area.centre());
        let expected = self.twin.screen.picture().unwrap();
        let (min, middle) = ((area.min + 3.0).as_uvec2(), area.centre().as_uvec2());
        wait_until(&format!("the window shows {name}"), || {
            let found = self.desktop.picture()?;
            let mut row = min.x..middle.x;
            row.all(|x| found.get_pixel(x, middle.y).0 == expected.pixel(x, middle.y)).then_some(())
        });
        area.centre()
    }

    fn click(&mut self, name: &str) {
        let at = self.reach(name);
        self.desktop.click(at);
        self.twin.click(name);
    }

    fn add_component(&mut self, name: &str) {
        self.click("Add component");
        // The search field takes the keyboard a few frames after the list appears.
        self.reach("row/Camera");
        self.twin.send([Event::Text(name.replace(' ', ""))]);
        self.desktop.type_text(&name.replace(' ', ""));
        self.click(&format!("row/{name}"));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn a_game_is_made_played_rewound_saved_and_reopened() {
    let x = Xvfb::start();
    let twin = Driver::start(Engine::new(Pool::serial()));
    let [rehearsal, project] = ["twin/game", "real/game"].map(|name| twin.path(name));
    for folder in [&rehearsal, &project] {
        fs::create_dir_all(folder).unwrap();
        let blue = Image { width: 2, height: 2, pixels: BLUE.repeat(4) };
        blue.save_png(folder.join("blue.png")).unwrap();
    }
    let desktop = Desktop::launch(&x, None, "Filbert", Rc::new(tempfile::tempdir().unwrap()));
    let mut both = Both { twin, desktop };

    both.click("New project…");
    both.reach("Create");
    both.twin.enter(rehearsal.to_str().unwrap());
    both.desktop.enter(project.to_str().unwrap());
    both.desktop.wait_for_title("main.scene - game");

    let (file, spot) = (both.reach("file/blue.png"), both.twin.place(-1.0, 2.0).floor());
    both.twin.drag_along(MouseButton::Left, &[file, spot]);
    both.desktop.drag(file, spot);
    both.desktop.wait_for_title("main.scene* ");
    for header in ["component/Sprite", "component/Transform"] {
        both.click(header);
    }
    both.add_component("Rigid body");
    for name in ["RigidBody.kind", "row/Dynamic", "component/RigidBody"] {
        both.click(name);
    }
    both.add_component("Scripts");
    for name in ["Scripts.slots.add", "Scripts.slots.0.class", "row/Player"] {
        both.click(name);
    }
    both.reach("Scripts.slots.0.Speed");

    both.click("Play");
    both.twin.ask(Action::Rewind(0));
    both.reach("Step forward");
    let Both { mut twin, desktop } = both;
    let (start, track) = (twin.patch([0, 0, 255]).unwrap().centre(), twin.find("timeline"));
    let sky = twin.screen.picture().unwrap().pixel(start.x as u32, start.y as u32 - 60);
    desktop.wait_for_pixel("the sprite falls out of the game's sky", start, sky);
    desktop.drag(track.centre(), track.min);
    desktop.wait_for_pixel("the rewound sprite is back", start, BLUE);

    let mut both = Both { twin, desktop };
    both.click("Stop");
    both.click("entity/blue");
    let Both { mut twin, desktop } = both;
    let corner = twin.patch([0, 0, 255]).unwrap();
    let corner = Vec2::new(corner.min.x + 3.0, corner.max.y - 3.0);
    twin.press(&[Key::Delete]);
    let behind = twin.screen.picture().unwrap().pixel(corner.x as u32, corner.y as u32);
    x.xdotool(&["key", "Delete"]);
    desktop.wait_for_pixel("the sprite is deleted", corner, behind);
    x.xdotool(&["key", "ctrl+z"]);
    desktop.wait_for_pixel("undo brings it back", corner, BLUE);
    x.xdotool(&["key", "ctrl+s"]);
    desktop.wait_for_title("main.scene - game");
    desktop.quit();

    twin.open(&project);
    assert_eq!(twin.get::<RigidBody>("blue").kind, BodyKind::Dynamic);
    assert_eq!(twin.get::<Scripts>("blue").slots[0].class, "Player");
    let place = twin.get::<Transform>("blue").translation;
    assert!(place.distance(Vec3::new(-1.0, 2.0, 0.0)) < 0.1, "play has moved it to {place}");
    let shown = twin.patch([0, 0, 255]).unwrap().centre();
    let desktop = Desktop::open(&x, &project, "main.scene");
    desktop.wait_for_pixel("the reopened scene has the sprite", shown, BLUE);
    desktop.quit();
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn work_comes_back_after_the_editor_is_killed() {
    let x = Xvfb::start();
    let twin = Driver::with(SQUARES);
    let scene = twin.path("main.scene");
    let mut both = Both { desktop: Desktop::open(&x, &scene, "main.scene"), twin };
    both.click("entity/Red");
    both.click("name");
    let Both { mut twin, desktop } = both;
    desktop.enter("Crimson");
    let settings = desktop.settings.clone();
    let folder = settings.path().join("filbert");
    wait_until("the work is autosaved", || {
        is_autosaved(&folder.join("autosave"), "Crimson").then_some(())
    });
    twin.screen.editor.remember_work_in(&folder);
    twin.settle();
    assert!(!twin.sees("Recover"), "a living editor's work is on offer");

    // Dropping it sends SIGKILL.
    drop(desktop);
    twin.open(&scene);
    twin.frames(30);
    let mut both =
        Both { desktop: Desktop::launch(&x, Some(&scene), "main.scene", settings), twin };
    let button = both.reach("Recover");
    both.desktop.click(button);
    both.desktop.wait_for_title("main.scene* ");
    x.xdotool(&["key", "ctrl+s"]);
    both.desktop.wait_for_title("main.scene - ");
    assert!(fs::read_to_string(&scene).unwrap().contains("Crimson"));
}
