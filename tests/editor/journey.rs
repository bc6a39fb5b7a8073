//! End-to-end workflows in a real window.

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

/// An editor in a window, and an offscreen one that gets the same input. The offscreen one says
/// where widgets are and how they should look.
struct Lockstep<'a> {
    offscreen: Driver,
    desktop: Desktop<'a>,
}

impl Lockstep<'_> {
    /// Points at a widget, and waits until the window shows its left half as the offscreen editor
    /// does.
    fn hover(&mut self, name: &str) -> Vec2 {
        let area = self.offscreen.find(name);
        self.offscreen.send([Event::Pointer(area.centre().floor())]);
        self.desktop.point(area.centre());
        let expected = self.offscreen.screen.picture().unwrap();
        let (min, middle) = ((area.min + 3.0).as_uvec2(), area.centre().as_uvec2());
        wait_until(&format!("the window shows {name}"), || {
            let found = self.desktop.picture()?;
            let mut row = min.x..middle.x;
            row.all(|x| found.get_pixel(x, middle.y).0 == expected.pixel(x, middle.y)).then_some(())
        });
        area.centre()
    }

    fn click(&mut self, name: &str) {
        let at = self.hover(name);
        self.desktop.click(at);
        self.offscreen.click(name);
    }

    fn add_component(&mut self, name: &str) {
        self.click("Add component");
        // The search field gets the focus a few frames after the list appears.
        self.hover("row/Camera");
        self.offscreen.send([Event::Text(name.replace(' ', ""))]);
        self.desktop.type_text(&name.replace(' ', ""));
        self.click(&format!("row/{name}"));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn a_game_is_made_played_rewound_saved_and_reopened() {
    let x = Xvfb::start();
    let offscreen = Driver::start(Engine::new(Pool::serial()));
    let [rehearsal, project] = ["twin/game", "real/game"].map(|name| offscreen.path(name));
    for folder in [&rehearsal, &project] {
        fs::create_dir_all(folder).unwrap();
        let blue = Image { width: 2, height: 2, pixels: BLUE.repeat(4) };
        blue.save_png(folder.join("blue.png")).unwrap();
    }
    let desktop = Desktop::launch(&x, None, "Filbert", Rc::new(tempfile::tempdir().unwrap()));
    let mut editors = Lockstep { offscreen, desktop };

    editors.click("New project…");
    editors.hover("Create");
    editors.offscreen.enter(rehearsal.to_str().unwrap());
    editors.desktop.enter(project.to_str().unwrap());
    editors.desktop.wait_for_title("main.scene - game");

    let (file, spot) = (editors.hover("file/blue.png"), editors.offscreen.place(-1.0, 2.0).floor());
    editors.offscreen.drag_along(MouseButton::Left, &[file, spot]);
    editors.desktop.drag(file, spot);
    editors.desktop.wait_for_title("main.scene* ");
    for header in ["component/Sprite", "component/Transform"] {
        editors.click(header);
    }
    editors.add_component("Rigid body");
    for name in ["RigidBody.kind", "row/Dynamic", "component/RigidBody"] {
        editors.click(name);
    }
    editors.add_component("Scripts");
    for name in ["Scripts.slots.add", "Scripts.slots.0.class", "row/Player"] {
        editors.click(name);
    }
    editors.hover("Scripts.slots.0.Speed");

    editors.click("Play");
    editors.offscreen.ask(Action::Rewind(0));
    editors.hover("Step forward");
    let Lockstep { mut offscreen, desktop } = editors;
    let (start, track) =
        (offscreen.patch([0, 0, 255]).unwrap().centre(), offscreen.find("timeline"));
    let sky = offscreen.screen.picture().unwrap().pixel(start.x as u32, start.y as u32 - 60);
    desktop.wait_for_pixel("the sprite falls out of the game's sky", start, sky);
    desktop.drag(track.centre(), track.min);
    desktop.wait_for_pixel("the rewound sprite is back", start, BLUE);

    let mut editors = Lockstep { offscreen, desktop };
    editors.click("Stop");
    editors.click("entity/blue");
    let Lockstep { mut offscreen, desktop } = editors;
    let corner = offscreen.patch([0, 0, 255]).unwrap();
    let corner = Vec2::new(corner.min.x + 3.0, corner.max.y - 3.0);
    offscreen.press(&[Key::Delete]);
    let behind = offscreen.screen.picture().unwrap().pixel(corner.x as u32, corner.y as u32);
    x.xdotool(&["key", "Delete"]);
    desktop.wait_for_pixel("the sprite is deleted", corner, behind);
    x.xdotool(&["key", "ctrl+z"]);
    desktop.wait_for_pixel("undo brings it back", corner, BLUE);
    x.xdotool(&["key", "ctrl+s"]);
    desktop.wait_for_title("main.scene - game");
    desktop.quit();

    offscreen.open(&project);
    assert_eq!(offscreen.get::<RigidBody>("blue").kind, BodyKind::Dynamic);
    assert_eq!(offscreen.get::<Scripts>("blue").slots[0].class, "Player");
    let place = offscreen.get::<Transform>("blue").translation;
    assert!(place.distance(Vec3::new(-1.0, 2.0, 0.0)) < 0.1, "play has moved it to {place}");
    let shown = offscreen.patch([0, 0, 255]).unwrap().centre();
    let desktop = Desktop::open(&x, &project, "main.scene");
    desktop.wait_for_pixel("the reopened scene has the sprite", shown, BLUE);
    desktop.quit();
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn work_comes_back_after_the_editor_is_killed() {
    let x = Xvfb::start();
    let offscreen = Driver::with(SQUARES);
    let scene = offscreen.path("main.scene");
    let mut editors = Lockstep { desktop: Desktop::open(&x, &scene, "main.scene"), offscreen };
    editors.click("entity/Red");
    editors.click("name");
    let Lockstep { mut offscreen, desktop } = editors;
    desktop.enter("Crimson");
    let settings = desktop.settings.clone();
    let folder = settings.path().join("filbert");
    wait_until("the work is autosaved", || {
        is_autosaved(&folder.join("autosave"), "Crimson").then_some(())
    });
    offscreen.screen.editor.remember_work_in(&folder);
    offscreen.settle();
    assert!(!offscreen.sees("Recover"), "a living editor's work is on offer");

    // Dropping it sends SIGKILL.
    drop(desktop);
    offscreen.open(&scene);
    offscreen.frames(30);
    let mut editors =
        Lockstep { desktop: Desktop::launch(&x, Some(&scene), "main.scene", settings), offscreen };
    let button = editors.hover("Recover");
    editors.desktop.click(button);
    editors.desktop.wait_for_title("main.scene* ");
    x.xdotool(&["key", "ctrl+s"]);
    editors.desktop.wait_for_title("main.scene - ");
    assert!(fs::read_to_string(&scene).unwrap().contains("Crimson"));
}
