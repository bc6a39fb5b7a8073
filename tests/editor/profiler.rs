//! The profiler.

use filbert::ecs::profile::Scopes;
use filbert::prelude::*;

use super::driver::{Driver, SQUARES};

fn ponder(scopes: &Scopes) {
    let _scope = scopes.enter("deeply ##");
    // Long enough to lead the table.
    std::thread::sleep(std::time::Duration::from_millis(5));
}

fn profiling() -> Driver {
    let engine = Engine::new(Pool::new(2))
        .with_plugin(|_, schedule| _ = schedule.add(Stage::Update, ponder));
    let mut driver = Driver::start(engine).showing(SQUARES);
    driver.toggle_panel("Profiler");
    driver
}

#[test]
fn a_game_is_timed_only_while_the_profiler_records_in_sight() {
    let mut driver = profiling();
    assert!(driver.listed("system/").is_empty() && driver.screen.is_idle());
    driver.ctrl(Key::P);
    driver.frames(25);
    assert!(driver.sees("system/ponder") && driver.sees("scope/deeply ##"));
    assert!(driver.document().schedule().is_profiling());
    driver.click("Record frames");
    assert!(!driver.document().schedule().is_profiling());
    driver.click("Record frames");
    assert!(driver.document().schedule().is_profiling());
    driver.toggle_panel("Profiler");
    assert!(!driver.document().schedule().is_profiling());
}

#[test]
fn a_held_frame_shows_on_its_threads_after_the_game_has_stopped() {
    let mut driver = profiling();
    driver.ctrl(Key::P);
    driver.frames(5);
    driver.click("tab/Threads");
    driver.click("frame graph");
    let held = driver.find("span/ponder");
    driver.frames(25);
    driver.ctrl(Key::P);
    assert_eq!(driver.find("span/ponder"), held);
    assert_eq!(driver.listed("lane/")[..2], ["main", "worker 1"]);
    assert_eq!(driver.listed("span/ponder").len(), 1, "it has one frame's calls");
    let (scope, stage) = (driver.find("span/deeply ##"), driver.find("span/Update"));
    assert!(scope.min.y > held.min.y && (held.min.x..stage.max.x).contains(&scope.centre().x));
    assert!(driver.screen.is_idle());
}

#[test]
fn archetypes_and_draws_are_counted() {
    let mut driver = profiling();
    driver.click("tab/Archetypes");
    let tables = driver.listed("archetype/");
    let sprites: Vec<_> = tables.iter().filter(|table| table.contains("Sprite")).collect();
    assert!(sprites.len() == 1 && sprites[0].starts_with("2 of "), "{tables:?}");
    driver.screen.picture().unwrap();
    driver.click("tab/Draws");
    assert!(driver.sees("drawn/Sprites: 2"), "{:?}", driver.listed("drawn/"));
}

#[test]
fn a_pause_shows_the_figures_of_the_last_frame() {
    let mut driver = profiling();
    driver.ctrl(Key::P);
    driver.frames(5);
    let played = driver.document().world().resource::<Time>().unwrap().frame();
    driver.press(&[Key::LeftControl, Key::LeftShift, Key::P]);
    let shown: u64 = driver.listed("profiled frame/")[0].parse().unwrap();
    assert!(shown >= played, "frame {shown} of {played}");
}
