//! The editor in a real window, under real pointer and key events.

use filbert::prelude::*;

use super::desktop::Desktop;
use super::driver::Driver;
use crate::support::{Running, Xvfb, corpus, wait_until};

const NEW_COLOR: [u8; 4] = [0x12, 0xc4, 0x7e, 255];

#[test]
#[ignore = "needs the corpus"]
fn a_hazel_entity_is_recoloured_saved_elsewhere_and_reopened() {
    let x = Xvfb::start();
    let project = corpus().join("hazel/SandboxProject/Sandbox.hproj");

    // An offscreen editor does the same first, to find where widgets are and how they should look.
    let mut twin = Driver::start(Engine::new(Pool::serial()));
    twin.open(&project);
    let row = twin.find("entity/Floor").centre();
    twin.click("entity/Floor");

    let field = twin.find("Sprite.color").centre();
    let look = |twin: &mut Driver, at: Vec2| {
        twin.screen.picture().unwrap().pixel(at.x as u32, at.y as u32)
    };
    let beside_name = row + Vec2::X * 60.0;
    let selected = look(&mut twin, beside_name);
    twin.fill("Sprite.color", "#12c47e");
    let floor = twin.patch([NEW_COLOR[0], NEW_COLOR[1], NEW_COLOR[2]]).unwrap().centre();
    twin.ctrl(Key::S);
    let in_dialog = twin.find("Cancel").min + 5.0;
    let button = look(&mut twin, in_dialog);
    let saved = twin.path("my level.scene");

    let desktop = Desktop::open(&x, &project, "Physics2D.hazel");
    desktop.click(row);
    desktop.wait_for_pixel("the row is selected", beside_name, selected);
    desktop.click(field);
    desktop.enter("#12c47e");
    desktop.wait_for_title("Physics2D.hazel* ");
    desktop.wait_for_pixel("the floor changes colour", floor, NEW_COLOR);
    x.xdotool(&["key", "ctrl+s"]);
    desktop.wait_for_pixel("the editor asks where to save", in_dialog, button);
    desktop.enter(saved.to_str().unwrap());
    desktop.wait_for_title("my level.scene - ");
    desktop.quit();

    let desktop = Desktop::open(&x, &saved, "my level.scene");
    desktop.wait_for_pixel("the reopened floor has the new colour", floor, NEW_COLOR);
    desktop.quit();

    let expected = twin.text();
    twin.press(&[Key::Escape]);
    twin.open(&saved);
    assert_eq!(twin.text(), expected);
}

/// The processor time that a process has had, in the kernel's ticks.
fn ticks_of(process: &Running) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/stat", process.0.id())).unwrap();
    let after_name = status.rsplit(") ").next().unwrap().split(' ');
    after_name.skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn entities_cross_between_two_editors_by_the_desktops_clipboard_and_an_idle_one_rests() {
    let x = Xvfb::start();
    let mut twin = Driver::with(super::driver::SQUARES);
    let (row, red) = (twin.find("entity/Red").centre(), twin.place(-2.0, 0.0));
    twin.click("entity/Red");
    let beside_name = row + Vec2::X * 40.0;
    let selected = twin.screen.picture().unwrap().pixel(beside_name.x as u32, beside_name.y as u32);

    let source = Desktop::open(&x, &twin.path("main.scene"), "main.scene");
    source.click(row);
    source.wait_for_pixel("the row is selected", beside_name, selected);
    source.wait_for_pixel("the square is drawn", red + 30.0, [255, 0, 0, 255]);
    x.xdotool(&["key", "ctrl+x"]);
    source.wait_for_title("main.scene* ");

    let target = Desktop::open(&x, &twin.path("other.scene"), "other.scene");
    target.click(row);
    target.wait_for_pixel("the row is selected", beside_name, selected);
    x.xdotool(&["key", "ctrl+v"]);
    target.wait_for_title("other.scene* ");
    x.xdotool(&["key", "ctrl+s"]);
    target.wait_for_title("other.scene - ");
    assert!(std::fs::read_to_string(twin.path("other.scene")).unwrap().contains("\"Red\""));

    wait_until("the editor stops drawing", || {
        let before = ticks_of(&target.process);
        std::thread::sleep(std::time::Duration::from_millis(500));
        (ticks_of(&target.process) == before).then_some(())
    });
}
