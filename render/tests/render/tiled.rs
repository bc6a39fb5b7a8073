//! Tiled maps, against the pictures of Tiled's own `tmxrasterizer`.

use std::path::{Path, PathBuf};
use std::process::Command;

use filbert::assets::import::{self, ImportSettings, Imported, LayerContent, ObjectShape, TileMap};
use filbert::scene::{Color, Projection, Text, TileLayer};
use filbert_assets::{Assets, Image};
use filbert_render::Viewpoint;
use glam::{Affine3A, IVec2, Vec2};

use crate::studio::*;

/// Tiled's picture of a map, without the layers in which it would only outline shapes.
fn reference(path: &Path, map: &TileMap) -> Image {
    let folder = tempfile::tempdir().unwrap();
    let (mut command, out) = (Command::new("tmxrasterizer"), folder.path().join("map.png"));
    command.env("QT_QPA_PLATFORM", "offscreen").arg("--no-smoothing");
    for layer in &map.layers {
        let objects = layer.content.objects();
        if !objects.is_empty() && !objects.iter().any(|it| matches!(it.shape, ObjectShape::Tile(_)))
        {
            command.args(["--hide-layer", &layer.name]);
        }
    }
    let output = command.arg(path).arg(&out).output().expect("Tiled's tmxrasterizer is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Image::load(&out).unwrap()
}

/// The pixel of the map that is at the top left of Tiled's picture.
fn corner(map: &TileMap) -> Vec2 {
    let mut offsets: Vec<Vec2> = Vec::new();
    for layer in &map.layers {
        offsets.push(
            Vec2::from(layer.offset) + layer.parent.map_or(Vec2::ZERO, |it| offsets[it as usize]),
        );
    }
    let leaves = map.layers.iter().zip(offsets).filter(|it| it.0.content != LayerContent::Group);
    let chunks = map.layers.iter().flat_map(|layer| layer.content.chunks());
    let filled = chunks.flat_map(|chunk| {
        let (origin, width) = (IVec2::from(chunk.origin), chunk.size[0] as i32);
        let places = (0_i32..).zip(&chunk.cells).filter(|(_, cell)| cell.id() != 0);
        places.map(move |(at, _)| origin + IVec2::new(at % width, at / width))
    });
    let first = filled.reduce(IVec2::min).filter(|_| map.infinite).unwrap_or(IVec2::ZERO);
    let cells = (first & !15).as_vec2() * glam::UVec2::from(map.tile_size).as_vec2();
    cells + leaves.fold(Vec2::ZERO, |low, (_, offset)| low.min(offset)).floor()
}

/// Of the pixels that either picture covers: how many there are, and the shares that differ by
/// more than 2 and by more than 80. Tiled blends in sRGB, so translucent parts differ a little.
fn compare(path: &Path) -> (usize, [f64; 2]) {
    let Imported::TileMap(map) = import::import(path, &ImportSettings::default()).unwrap().asset
    else {
        panic!("{} is not a map", path.display());
    };
    let expected = reference(path, &map);
    let opened = filbert_assets::open(path).unwrap();
    let mut studio = Studio::new(expected.width, expected.height);
    studio.world.insert_transient(Assets::new(opened.project));
    opened.scene.spawn(&mut studio.world).unwrap();
    // The rasterizer has no camera for parallax to follow, and other fonts.
    studio.world.query::<&mut TileLayer>().iter_mut().for_each(|layer| layer.parallax = Vec2::ONE);
    studio.world.query::<&mut Text>().iter_mut().for_each(|text| text.visible = false);
    let (size, unit) =
        (Vec2::new(expected.width as f32, expected.height as f32), map.tile_size[0] as f32);
    let center = (corner(&map) + size / 2.0) * Vec2::new(1.0, -1.0) / unit;
    studio.output().camera = Some(Viewpoint::new(
        Affine3A::from_translation(center.extend(0.0)),
        Projection::Orthographic { height: size.y / unit, near: -1.0, far: 1.0 },
        Color::TRANSPARENT,
    ));
    let found = studio.draw();
    if let Some(folder) = std::env::var_os("FILBERT_TEST_PICTURES").map(PathBuf::from) {
        let name = path.file_stem().unwrap().to_string_lossy();
        found.save_png(folder.join(format!("{name}.found.png"))).unwrap();
        expected.save_png(folder.join(format!("{name}.tiled.png"))).unwrap();
    }

    let (mut covered, mut counts, nothing) = (0, [0; 2], [0; 256]);
    for (ours, theirs) in found.pixels().chunks(256).zip(expected.pixels.chunks(256)) {
        if ours == nothing && theirs == nothing {
            continue;
        }
        for (a, b) in ours.chunks(4).zip(theirs.chunks(4)).filter(|(a, b)| a[3] > 0 || b[3] > 0) {
            covered += 1;
            if a != b {
                let channels = if a[3].min(b[3]) == 255 { 0..3 } else { 3..4 };
                let gap = channels.map(|channel| a[channel].abs_diff(b[channel])).max().unwrap();
                counts = [counts[0] + u32::from(gap > 2), counts[1] + u32::from(gap > 80)];
            }
        }
    }
    (covered, counts.map(|count| f64::from(count) / covered.max(1) as f64))
}

fn maps_in(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            maps_in(&path, found);
        } else if import::Format::of(&path) == Some(import::Format::TiledMap) {
            found.push(path);
        }
    }
}

#[test]
#[ignore = "needs the corpus, and Tiled"]
fn the_corpus_maps_look_as_they_do_in_tiled() {
    let corpus = std::env::var_os("FILBERT_CORPUS").expect("FILBERT_CORPUS names the corpus");
    let (mut maps, mut failed) = (Vec::new(), Vec::new());
    maps_in(&Path::new(&corpus).join("tiled"), &mut maps);
    assert!(!maps.is_empty());
    maps.sort();
    for path in maps {
        let (covered, [slightly, greatly]) = compare(&path);
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        println!(
            "{name}: of {covered} pixels, {:.3}% differ, {:.3}% greatly",
            slightly * 100.0,
            greatly * 100.0
        );
        let allowed = match name.as_str() {
            // The rasterizer draws no tile that comes from a template, and takes no tint without a `#`.
            "tiled_object_template" | "tiled_image_layers" => continue,
            "sandbox" => [0.13, 0.025],
            // It outlines shapes that share a layer with tiles.
            "finite" => [0.35, 0.045],
            "finite_diamond" => [0.085, 0.005],
            // Translucent edges.
            "demo" => [0.001, 0.0001],
            _ => [0.0; 2],
        };
        if slightly > allowed[0] || greatly > allowed[1] {
            failed.push(name);
        }
    }
    assert!(failed.is_empty(), "{failed:?}");
}

/// The layouts that the corpus lacks, with two tilesets, large tiles, an offset and all flips.
#[test]
#[ignore = "needs Tiled"]
fn every_layout_and_order_looks_as_it_does_in_tiled() {
    let folder = tempfile::tempdir().unwrap();
    let pixels = (0..48 * 24_u32)
        .flat_map(|at| [at % 48 * 5, at / 48 * 10, at * 97 % 256, 255].map(|it| it as u8));
    Image { width: 48, height: 24, pixels: pixels.collect() }
        .save_png(folder.path().join("tiles.png"))
        .unwrap();
    let mut layouts = vec![r#"orientation="isometric""#.to_owned()];
    for order in ["right-down", "left-up", "right-up"] {
        layouts.push(format!(r#"orientation="orthogonal" renderorder="{order}""#));
    }
    for shape in ["staggered", "hexagonal"] {
        for (axis, index) in [("x", "odd"), ("x", "even"), ("y", "odd"), ("y", "even")] {
            layouts.push(format!(r#"orientation="{shape}" staggeraxis="{axis}" staggerindex="{index}" hexsidelength="{}""#, if shape == "hexagonal" { 4 } else { 0 }));
        }
    }
    for (number, layout) in layouts.iter().enumerate() {
        // Among hexagons the diagonal flip is a turn, which no two programs sample alike.
        let flips = if layout.contains("hexagonal") { 0xc000_0000 } else { 0xe000_0000 };
        let cell = |at: u32| (at.wrapping_mul(0x9e37_79b9) & flips | (at * 7 % 12 + 1)).to_string();
        let cells = (0..36 * 5).map(|at| if at % 7 == 3 { "0".to_owned() } else { cell(at) });
        let cells = cells.collect::<Vec<_>>().join(",");
        let image = r#"<image source="tiles.png" width="48" height="24"/>"#;
        let text = format!(
            r#"<map version="1.8" {layout} width="36" height="5" tilewidth="12" tileheight="8">
            <tileset firstgid="1" name="a" tilewidth="12" tileheight="8" spacing="2" margin="1" tilecount="6" columns="3">{image}</tileset>
            <tileset firstgid="7" name="b" tilewidth="12" tileheight="12" tilecount="8" columns="4"><tileoffset x="2" y="-1"/>{image}</tileset>
            <group offsetx="3" offsety="-2"><layer name="tiles" width="36" height="5"><data encoding="csv">{cells}</data></layer></group>
            <objectgroup name="things"><object id="1" gid="2147483656" x="24" y="24" width="12" height="12"/></objectgroup>
            </map>"#
        );
        let path = folder.path().join(format!("layout{number}.tmx"));
        std::fs::write(&path, text).unwrap();
        let (covered, shares) = compare(&path);
        // Where isometric tiles overlap side by side, Tiled has the right one in front.
        let allowed = if layout.contains("isometric") { 0.055 } else { 0.0 };
        assert!(covered > 8000 && shares[0] <= allowed, "{layout}: {covered} pixels, {shares:?}");
    }
}
