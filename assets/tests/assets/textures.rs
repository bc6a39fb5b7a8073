//! Asset ids, sidecars and placeholders.

use std::fs;
use std::sync::Arc;

use filbert::scene::{AssetId, AssetRef};
use filbert_assets::{Assets, Filter, Image, Scene, Wrap};

use crate::support::{Folder, ID, assets, entity, open_world, red, save, scene_text, warnings};

fn sidecar(folder: &Folder, asset: &str, settings: &str) {
    folder.write(&format!("{asset}.meta"), format!("filbert asset 1\nid: \"{ID}\"\n{settings}"));
}

fn write_sprite(folder: &Folder, link: &str) -> std::path::PathBuf {
    folder
        .write("game/a.scene", scene_text(&format!("entity 1 {{ Sprite: {{ texture: {link} }} }}")))
}

#[test]
fn an_id_derives_from_the_path_within_the_project() {
    let folder = Folder::new();
    let ids = ["here", "moved/there"].map(|name| {
        folder.png(&format!("{name}/Art/Crate.png"), 1);
        let assets = Assets::new(folder.project(name));
        let path = folder.path(&format!("{name}/Art/Crate.png"));
        let id = assets.id_of(&path);
        assert_eq!(assets.id_of(r"art\..\ART\crate.PNG"), id);
        assert_ne!(assets.id_of("Art/Other.png"), id);
        assert_eq!(assets.path_of(id), Some(path));
        assert_eq!(assets.name_of(id).as_deref(), Some("Art/Crate.png"));
        assert_eq!(fs::read_dir(folder.path(name).join("Art")).unwrap().count(), 1);
        id
    });
    assert_eq!(ids[0], ids[1]);
}

#[test]
fn a_sidecar_gives_the_id_and_settings_and_its_copy_gets_another_id() {
    let folder = Folder::new();
    for (name, red) in [("game/a.png", 1), ("game/copy.png", 2)] {
        folder.png(name, red);
        sidecar(&folder, name, "path: \"a.png\"\nfilter: Nearest, // pixel art\nwrap: Clamp");
    }
    let assets = Assets::new(folder.project("game"));
    let (id, copy) = (assets.id_of("a.png"), assets.id_of("copy.png"));
    assert_eq!(id.to_string(), ID);
    let texture = assets.texture(id.into());
    assert_eq!((texture.settings.filter, texture.settings.wrap), (Filter::Nearest, Wrap::Clamp));
    assert_eq!([texture.image.pixels[0], assets.texture(copy.into()).image.pixels[0]], [1, 2]);
    assert!(Arc::ptr_eq(&texture, &assets.clone().texture(id.into())));
}

#[test]
fn a_renamed_texture_is_followed_by_open_and_closed_scenes() {
    let folder = Folder::new();
    folder.project("game");
    folder.png("game/old.png", 7);
    sidecar(&folder, "game/old.png", "");
    let path = write_sprite(&folder, r#"asset("old.png")"#);
    let open = open_world(&path);
    save(&open, &path);
    assert_eq!(red(&open, entity(&open, 1)), Some(7));

    for suffix in ["", ".meta"] {
        let path = |name| folder.path(&format!("game/{name}.png{suffix}"));
        fs::rename(path("old"), path("new")).unwrap();
    }
    // Another file takes the old name, and must not be mistaken for it.
    folder.png("game/old.png", 8);
    assets(&open).refresh();
    for world in [open, open_world(&path)] {
        assert_eq!(red(&world, entity(&world, 1)), Some(7));
        assert!(Scene::capture(&world).to_text().contains(&format!(r#"asset("new.png", "{ID}")"#)));
    }
}

#[test]
fn a_missing_or_broken_texture_gives_a_placeholder_and_one_warning_and_is_kept() {
    let folder = Folder::new();
    folder.project("game");
    folder.write("game/broken.png", "not pixels");
    for (link, cause) in [
        (r#"asset("art/gone.png")"#.to_owned(), "art/gone.png: no such file"),
        (format!(r#"asset("gone.png", "{ID}")"#), "gone.png: no such file"),
        (format!(r#"asset("", "{ID}")"#), "no texture in the project has the id 0b7f"),
        (r#"asset("broken.png")"#.to_owned(), "broken.png: this is not a PNG or JPEG"),
    ] {
        let path = write_sprite(&folder, &link);
        let logged = warnings(|| {
            let world = open_world(&path);
            for _ in 0..3 {
                assert_eq!(red(&world, entity(&world, 1)), None);
                assets(&world).refresh();
            }
            save(&world, &path);
        });
        assert!(
            matches!(&logged[..], [only] if only.replace('\\', "/").contains(cause)),
            "{logged:?}"
        );
        assert!(folder.read("game/a.scene").contains(&link));
    }
}

#[test]
fn a_broken_sidecar_costs_only_its_settings() {
    let folder = Folder::new();
    folder.png("game/a.png", 5);
    sidecar(&folder, "game/a.png", "filter: Blurry");
    let assets = Assets::new(folder.project("game"));
    let logged =
        warnings(|| assert_eq!(assets.texture(assets.id_of("a.png").into()).image.pixels[0], 5));
    let cause = "a.png.meta:3: filter: expected one of Linear, Nearest, found `Blurry`";
    assert!(matches!(&logged[..], [only] if only.contains(cause)), "{logged:?}");
}

#[test]
fn a_refresh_finds_a_texture_that_has_come_back() {
    let folder = Folder::new();
    let assets = Assets::new(folder.project("game"));
    let late = assets.id_of("late.png").into();
    assert!(assets.texture(late).is_placeholder);
    assets.refresh();
    assert_eq!(assets.revision(), 0);
    folder.png("game/late.png", 3);
    assets.refresh();
    assert_eq!((assets.revision(), assets.texture(late).image.pixels[0]), (1, 3));
}

#[test]
fn textures_can_be_made_in_code_and_none_is_white() {
    let assets = Assets::default();
    assert_eq!(assets.texture(AssetRef::NONE).image.pixels, [255; 4]);
    assert_eq!(assets.name_of(AssetId::NONE), None);
    let image = |red| Image { width: 1, height: 1, pixels: vec![red, 0, 0, 255] };
    let made = assets.add_texture("made", image(1));
    assets.refresh();
    assert_eq!(assets.texture(made).image, image(1));
    assert_eq!(assets.add_texture("made", image(2)), made);
    assert_eq!((assets.revision(), &assets.texture(made).image), (1, &image(2)));
}
