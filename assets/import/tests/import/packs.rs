//! Each imported kind, loaded from a pack once its source folder is gone.

use std::fmt::Debug;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use filbert::scene::kind;
use filbert_assets::{Asset, Assets, Pack, Project};
use filbert_import::{FileRef, ImageSource, Property};

use super::{blank_png, gltf, media, models, sheets, tiles};
use crate::support::{Folder, scene_text, warnings, world_of};

const TILESET: &str = r#"<tileset name="cave" tilewidth="2" tileheight="2">
  <properties><property name="notes" type="file" value="notes.txt"/></properties>
  <image source="../../shared/cave.png"/></tileset>"#;

/// A project in `source/game`, with some of its files in `source/shared`.
fn sources() -> Folder {
    let folder = Folder::new();
    folder.project("source/game");
    let write = |name: &str, bytes: &[u8]| _ = folder.write(&format!("source/game/{name}"), bytes);
    write("a.obj", b"mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3");
    write("a.obj.meta", b"filbert asset 1\nscale: 2");
    write("a.mtl", b"newmtl m\nmap_Kd ../shared/wood.png");
    write("a.glb", &gltf::glb());
    write("a.mesh", &models::mesh(true, true));
    write(
        "a.mat",
        br#"<material shader="glow"><texture name="t" image="../shared/wood.png"/></material>"#,
    );
    write("shaders/glow.wgsl", b"// glows");
    write("maps/a.tmx", tiles::TMX.as_bytes());
    write("maps/a.tsx", TILESET.as_bytes());
    write("maps/notes.txt", b"Mind the bats.");
    write("a.grid", b"1,2\n3,4\n");
    write("b.csv", b"5,6,7\n8,9,10\n");
    write("a.scene", scene_text(r#"entity 1 { Level: { grid: asset("b.csv") } }"#).as_bytes());
    write("hero.json", sheets::SHEET.as_bytes());
    write("Hero.png.meta", b"filbert asset 1\ngrid: { cell: [2, 2] }");
    write("a.wav", &media::wav(1, 16, &[0, 0x40, 0, 0x80]));
    folder.png("source/shared/wood.png", 7);
    folder.png("source/game/art/café tile.png", 9);
    blank_png(&folder, "source/shared/cave.png", [4, 2]);
    blank_png(&folder, "source/game/maps/tiles.png", [6, 6]);
    blank_png(&folder, "source/game/Hero.png", [8, 2]);
    folder
}

fn project(folder: &Folder) -> Project {
    Project::open(folder.path("source/game")).unwrap()
}

fn cook(folder: &Folder) -> filbert_assets::Result<()> {
    let project = project(folder);
    Pack::cook(&Assets::new(project.clone()), folder.path("a.pack"), || world_of(&project))
}

fn player(folder: &Folder, pack: impl AsRef<Path>) -> Assets {
    Assets::with_pack(Project::bare(folder.path("far/away")), Pack::open(pack).unwrap())
}

fn get<K: Asset>(assets: &Assets, name: &str) -> Arc<K::Data> {
    assets.get::<K>(assets.id_of(name).into())
}

/// Cooks, deletes the sources, and checks that the pack gives what they gave.
fn packed<K: Asset<Data: Debug + PartialEq>>(folder: Folder, name: &str) -> (Arc<K::Data>, Assets) {
    let expected = get::<K>(&Assets::new(project(&folder)), name);
    assert_ne!(*expected, K::placeholder());
    cook(&folder).unwrap();
    fs::remove_dir_all(folder.path("source")).unwrap();
    let assets = player(&folder, folder.path("a.pack"));
    assert_eq!(get::<K>(&assets, name), expected);
    (expected, assets)
}

fn file(image: &ImageSource) -> &FileRef {
    let ImageSource::File(file) = image else { panic!("the image is embedded") };
    file
}

/// The width and first red value of an image that `owner` refers to.
fn image(assets: &Assets, owner: &str, file: &FileRef) -> (u32, u8) {
    let texture = assets.texture(assets.id_within(assets.id_of(owner), file).into());
    (texture.image.width, texture.pixels()[0])
}

fn bytes(assets: &Assets, owner: &str, file: &FileRef) -> Vec<u8> {
    assets.read_file(assets.id_within(assets.id_of(owner), file)).unwrap()
}

#[test]
fn models_with_their_settings_and_images() {
    let (model, assets) = packed::<kind::Model>(sources(), "a.obj");
    assert_eq!(model.bounds(), Some([[0.0; 3], [2.0, 2.0, 0.0]]));
    assert_eq!(image(&assets, "a.obj", file(&model.images[0])).1, 7);
    let (model, assets) = packed::<kind::Model>(sources(), "a.glb");
    assert_eq!(image(&assets, "a.glb", file(&model.images[0])).1, 9);
    packed::<kind::Model>(sources(), "a.mesh");
}

#[test]
fn a_material_with_its_shader_and_images() {
    let (material, assets) = packed::<kind::Material>(sources(), "a.mat");
    assert_eq!(assets.get(material.shader).text, "// glows");
    let name = &material.values.fields()[0].0;
    assert_eq!(assets.texture(material.get(name).unwrap()).pixels()[0], 7);
}

#[test]
fn a_tile_map_with_its_images() {
    let (map, assets) = packed::<kind::TileMap>(sources(), "maps/a.tmx");
    let tiles = &map.tilesets[0].image.as_ref().unwrap().source;
    assert_eq!(image(&assets, "maps/a.tmx", file(tiles)), (6, 0));
}

#[test]
fn a_tileset_with_the_files_in_its_properties() {
    let (tileset, assets) = packed::<kind::Tileset>(sources(), "maps/a.tsx");
    assert_eq!(image(&assets, "maps/a.tsx", file(&tileset.image.as_ref().unwrap().source)), (4, 0));
    let Property::File(Some(notes)) = &tileset.properties["notes"] else { panic!() };
    assert_eq!(bytes(&assets, "maps/a.tsx", notes), b"Mind the bats.");
}

#[test]
fn grids_by_their_extension_or_by_a_reference() {
    assert_eq!(packed::<kind::TileGrid>(sources(), "a.grid").0.width, 2);
    assert_eq!(packed::<kind::TileGrid>(sources(), "b.csv").0.width, 3);
}

#[test]
fn sprite_sheets_from_json_and_from_a_grid() {
    for (name, frames) in [("hero.json", 2), ("Hero.png", 4)] {
        let (sheet, assets) = packed::<kind::SpriteSheet>(sources(), name);
        assert_eq!((sheet.frames.len(), image(&assets, name, &sheet.image)), (frames, (8, 0)));
    }
}

#[test]
fn a_sound() {
    assert_eq!(packed::<kind::Sound>(sources(), "a.wav").0.samples, [0.5, -1.0]);
}

#[test]
fn a_font() {
    let folder = sources();
    folder.write("source/game/a.ttf", notosans::REGULAR_TTF);
    assert_eq!(packed::<kind::Font>(folder, "a.ttf").0.family, "Noto Sans");
}

#[test]
fn a_models_missing_image_stops_the_cooking() {
    let folder = sources();
    fs::remove_file(folder.path("source/shared/wood.png")).unwrap();
    let error = cook(&folder).unwrap_err();
    assert!(error.cause().contains("wood.png"), "{error}");
}

#[test]
fn a_damaged_length_gives_a_placeholder_even_with_a_matching_hash() {
    let folder = Folder::new();
    folder.project("source/game");
    folder.write("source/game/a.mat", r#"<material shader="glow"/>"#);
    cook(&folder).unwrap();
    let whole = fs::read(folder.path("a.pack")).unwrap();
    let hash = u64::from_le_bytes(whole[12..20].try_into().unwrap()) as usize - 8;
    // The lengths of the shader's name and of the list of textures.
    for at in [24, hash - 8] {
        for (length, rehash) in [(1, false), (1 << 40, true), (u64::MAX, true)] {
            let mut bytes = whole.clone();
            bytes[at..at + 8].copy_from_slice(&length.to_le_bytes());
            if rehash {
                let sum = xxhash_rust::xxh3::xxh3_64(&bytes[20..hash]);
                bytes[hash..hash + 8].copy_from_slice(&sum.to_le_bytes());
            }
            let assets = player(&folder, folder.write("b.pack", bytes));
            let said = warnings(|| {
                assert_eq!(*get::<kind::Material>(&assets, "a.mat"), kind::Material::placeholder())
            });
            assert!(said.len() == 1 && said[0].contains("a.mat: the pack is damaged"), "{said:?}");
        }
    }
}

/// Fails when a stored type changes, which calls for a new version and a new fixture.
#[test]
fn version_2_still_loads() {
    let folder = sources();
    let fixture =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/import/fixtures/version-2.pack");
    if !fixture.exists() {
        cook(&folder).unwrap();
        fs::copy(folder.path("a.pack"), &fixture).unwrap();
        panic!("wrote {}; commit it", fixture.display());
    }
    let both = [player(&folder, fixture), Assets::new(project(&folder))];
    let [old, new] = both.map(|assets| {
        (
            ["a.obj", "a.glb"].map(|name| get::<kind::Model>(&assets, name)),
            get::<kind::Material>(&assets, "a.mat"),
            get::<kind::TileMap>(&assets, "maps/a.tmx"),
            get::<kind::Tileset>(&assets, "maps/a.tsx"),
            get::<kind::TileGrid>(&assets, "a.grid"),
            get::<kind::SpriteSheet>(&assets, "hero.json"),
            get::<kind::Sound>(&assets, "a.wav"),
        )
    });
    assert_eq!(old, new);
}
