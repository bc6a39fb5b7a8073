//! The inspector edits files: materials, and import settings.

use std::fs;

use filbert::assets::Filter;
use filbert::prelude::*;
use filbert_editor::Event;

use super::driver::Driver;
use crate::support::write;

const CUBE: &str =
    r#"entity 1 { Name: "Cube", Transform: {}, MeshRenderer: { material: asset("a.material") } }"#;
const GLOW: &str = "struct Glow { level: vec2f }
@group(3) @binding(0) var<uniform> glow: Glow;
@group(3) @binding(1) var mask: texture_2d<f32>;
@group(3) @binding(2) var mask_sampler: sampler;
fn paint(in: Fragment) -> vec4f {
    return vec4f(glow.level, 1.0, 1.0) * textureSample(mask, mask_sampler, in.uv);
}";

fn inspecting(material: &str) -> Driver {
    let driver = Driver::start(Engine::new(Pool::serial()));
    write(&driver.path("a.material"), format!("filbert material 1\n{material}\n"));
    write(&driver.path("glow.wgsl"), GLOW);
    let mut driver = driver.showing(CUBE);
    driver.click("file/a.material");
    driver
}

fn saved(driver: &Driver) -> String {
    fs::read_to_string(driver.path("a.material")).unwrap()
}

#[test]
fn a_material_shows_its_changes_at_once_and_is_saved_when_they_end() {
    let mut driver = inspecting("// Flat\nshading: Unlit");
    let before = saved(&driver);
    driver.click("Material.color");
    driver.ctrl(Key::A);
    driver.send([Event::Text("#3366cc".into())]);
    assert!(driver.patch([0x33, 0x66, 0xcc]).is_some() && saved(&driver) == before);
    driver.press(&[Key::Enter]);
    assert!(
        saved(&driver).contains("// Flat\nshading: Unlit\ncolor: [0.2, 0.4, 0.8"),
        "{}",
        saved(&driver)
    );
    let coloured = saved(&driver);

    let start = driver.find("Material.tiling.0").centre();
    driver.drag_along(MouseButton::Left, &[0.0, 20.0, 50.0, 100.0].map(|x| start + Vec2::X * x));
    assert!(saved(&driver).contains("tiling: [2"), "{}", saved(&driver));
    driver.ctrl(Key::Z);
    assert_eq!(saved(&driver), coloured);
    driver.ctrl(Key::Z);
    assert!(saved(&driver) == before && driver.patch([0x33, 0x66, 0xcc]).is_none());
    assert!(driver.document().is_saved());
}

#[test]
fn a_shaders_uniforms_and_textures_are_edited_by_name() {
    let mut driver = inspecting("shading: Unlit\nvalues: { spare: 4 }");
    driver.drag("file/glow.wgsl", "Material.shader");
    driver.scroll("Material.shader", -20.0);
    driver.fill("Material.values.level.1", "1");
    assert!(driver.patch([0, 255, 255]).is_some());
    driver.click("Material.values.mask");
    assert_eq!(driver.listed("row/"), ["None", "art/blue.png"]);
    driver.click("row/art/blue.png");
    assert!(driver.patch([0, 0, 255]).is_some() && driver.patch([0, 255, 255]).is_none());
    assert!(saved(&driver).contains("spare: 4"));
}

#[test]
fn a_broken_material_is_not_offered_for_editing() {
    let driver = inspecting("color: \"red\"");
    assert!(driver.sees("inspected/a.material") && !driver.sees("Material.color"));
}

#[test]
fn import_settings_reach_the_sidecar_and_the_texture() {
    let mut driver = Driver::with("");
    driver.double_click("file/art");
    driver.click("file/blue.png");
    let settings = |driver: &Driver| {
        let assets = driver.document().assets();
        let texture = assets.texture(assets.id_of("art/blue.png").into());
        (texture.settings.filter, texture.settings.grid.map(|grid| grid.cell))
    };
    assert_eq!(settings(&driver), (Filter::Linear, None));
    driver.click("Import.filter");
    driver.click("row/Nearest");
    driver.click("Import.grid");
    driver.fill("Import.grid.some.cell.0", "2");
    assert_eq!(settings(&driver), (Filter::Nearest, Some([2, 0])));
    assert!(fs::read_to_string(driver.path("art/blue.png.meta")).unwrap().contains("Nearest"));
    (0..3).for_each(|_| driver.ctrl(Key::Z));
    assert_eq!(settings(&driver), (Filter::Linear, None));
}
