//! The editor treats a game's registered kinds of asset as it treats the engine's.

use std::fs;

use filbert::assets::{Asset, AssetType, Result, Source, register};
use filbert::prelude::*;
use filbert::scene::{AssetRef, asset_kinds, kind};
use filbert_editor::Event;

use super::driver::Driver;
use crate::support::write;

asset_kinds! {
    /// A `.trail` file: a length, and then another file's name on each line.
    Trail,
    /// A kind that is not registered.
    Diary,
}

#[derive(Clone, Default, Reflect)]
struct TrailSettings {
    detour: u32,
    sign: AssetRef<kind::Texture>,
}

register!(
    AssetType::of::<Trail>()
        .with_extensions(&["trail"])
        .with_settings::<TrailSettings>()
        .with_folder("trails")
);

impl Asset for Trail {
    type Data = (u32, AssetRef<kind::Texture>);

    fn import(source: &mut Source<'_>) -> Result<Self::Data> {
        let (text, TrailSettings { detour, sign }) = (source.read_text()?, source.settings());
        let mut lines = text.lines();
        let length = lines.next().unwrap_or_default().parse::<u32>();
        lines.for_each(|name| source.depends_on(&source.path().with_file_name(name)));
        Ok((length.map_err(|cause| source.error(Some(1), cause))? + detour, sign))
    }

    fn placeholder() -> Self::Data {
        Default::default()
    }
}

#[derive(Clone, Default, Reflect)]
struct Hiker {
    trail: AssetRef<Trail>,
    diary: AssetRef<Diary>,
    sheet: AssetRef<kind::SpriteSheet>,
    tent: AssetRef<kind::Prefab>,
}

fn with_hiker() -> Driver {
    let engine = Engine::new(Pool::serial()).with_plugin(|world, _| _ = world.register::<Hiker>());
    let driver = Driver::start(engine);
    write(&driver.path("a.trail"), "7");
    write(&driver.path("b.grid"), "1 2");
    write(&driver.path("c.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    write(&driver.path("a.md"), "");
    driver.showing(r#"entity 1 { Name: "It", Hiker: {} }"#)
}

#[test]
fn a_registered_kinds_import_settings_are_edited_and_undone() {
    let mut driver = with_hiker();
    let trail = |driver: &Driver| {
        let assets = driver.document().assets();
        *assets.get::<Trail>(assets.id_of("a.trail").into())
    };
    driver.click("file/a.trail");
    assert_eq!(driver.listed("kind/"), ["Trail"]);
    driver.click("Import.sign");
    driver.click("row/art/blue.png");
    driver.fill("Import.detour", "3");
    assert_eq!(trail(&driver), (10, driver.document().assets().id_of("art/blue.png").into()));
    assert!(fs::read_to_string(driver.path("a.trail.meta")).unwrap().contains("detour: 3"));
    (0..2).for_each(|_| driver.ctrl(Key::Z));
    assert_eq!(trail(&driver), (7, AssetRef::NONE));

    driver.click("file/c.obj");
    assert!(driver.sees("Import.scale") && driver.listed("kind/").is_empty());
}

#[test]
fn a_slot_takes_only_its_kinds_files_unless_the_kind_is_not_registered() {
    let mut driver = with_hiker();
    driver.click("entity/It");
    let mut offered = |slot: &str| {
        driver.click(slot);
        let rows = driver.listed("row/");
        driver.click("row/None");
        rows
    };
    assert_eq!(offered("Hiker.trail"), ["None", "a.trail"]);
    assert_eq!(offered("Hiker.sheet"), ["None", "art/blue.png"]);
    assert_eq!(offered("Hiker.tent"), ["None", "c.obj", "main.scene", "other.scene"]);
    assert!(offered("Hiker.diary").contains(&"a.md".to_owned()));

    for slot in ["Hiker.trail", "Hiker.diary"] {
        driver.drag("file/a.md", slot);
    }
    let id = |name: &str| driver.document().assets().id_of(name);
    let (notes, trail) = (id("a.md"), id("a.trail"));
    let hiker = driver.get::<Hiker>("It");
    assert_eq!((hiker.trail.id(), hiker.diary.id()), (None, Some(notes)));
    driver.drag("file/a.trail", "Hiker.trail");
    assert_eq!(driver.get::<Hiker>("It").trail.id(), Some(trail));
}

#[test]
fn a_dropped_file_of_a_registered_kind_is_checked_and_brings_its_dependencies() {
    let (mut driver, desktop) = (with_hiker(), tempfile::tempdir().unwrap());
    let outside = |name: &str| desktop.path().join(name);
    write(&outside("broken.trail"), "far");
    write(&outside("long.trail"), "9\nspur.trail");
    write(&outside("spur.trail"), "2");

    driver.send([Event::FileDropped(outside("broken.trail"))]);
    assert!(driver.listed("message/")[0].contains("broken.trail:1"));
    driver.click("OK");
    assert!(!driver.path("trails").exists());

    driver.send([Event::FileDropped(outside("long.trail"))]);
    assert_eq!(driver.listed("file/"), ["long.trail", "spur.trail"]);
    assert!(driver.path("trails/long/spur.trail").exists());
}
