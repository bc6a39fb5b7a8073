//! Sidecars, moves and copies; background loading; reloading.

use std::fs;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use filbert::scene::{AssetKind, AssetRef, Name, kind};
use filbert_assets::{
    Admission, Asset, Assets, Filter, Progress, Project, Scene, Sidecars, Source, begin_frame,
};

use crate::support::{
    Folder, assets, entity, open_world, red, save, scene_text, warnings, world_of,
};

/// Only ends a test that has failed.
const PATIENCE: Duration = Duration::from_secs(60);

fn game() -> (Folder, Assets) {
    let folder = Folder::new();
    folder.png("game/a.png", 7);
    folder.write("game/a.scene", scene_text(r#"entity 1 { Sprite: { texture: asset("a.png") } }"#));
    let assets = Assets::new(folder.project("game"));
    (folder, assets)
}

fn rename(folder: &Folder, from: &str, to: &str) {
    fs::create_dir_all(folder.path(to).parent().unwrap()).unwrap();
    fs::rename(folder.path(from), folder.path(to)).unwrap();
}

#[test]
fn sidecars_are_written_once_and_keep_what_a_person_put_in_them() {
    let (folder, assets) = game();
    let id = assets.id_of("a.png");
    folder.png("game/b.png", 1);
    folder
        .write("game/b.png.meta", "filbert asset 1\n// Crisp.\nfilter: Nearest\nlater: 3\n// End.");
    folder.png("game/c.png", 2);
    folder.write("game/c.png.meta", "fileFormatVersion: 2");
    assert_eq!(assets.write_sidecars(), []);

    let written = folder.read("game/a.png.meta");
    assert!(written.starts_with(&format!("filbert asset 1\nid: \"{id}\"\npath: \"a.png\"\n")));
    assert!(written.contains("filter: Linear\nwrap: Repeat\nmipmaps: true\n"), "{written}");
    let kept = folder.read("game/b.png.meta");
    assert!(kept.ends_with("// Crisp.\nfilter: Nearest\nlater: 3\n") && kept.contains("// End."));
    assert!(kept.contains(&assets.id_of("b.png").to_string()));
    assert_eq!(folder.read("game/c.png.meta"), "fileFormatVersion: 2");

    let time = || folder.path("game/a.png.meta").metadata().unwrap().modified().unwrap();
    let before = time();
    assert_eq!((assets.write_sidecars(), time()), (vec![], before));
}

#[test]
fn other_engines_projects_and_plain_folders_get_no_sidecars() {
    let folder = Folder::new();
    folder.png("Assets/a.png", 1);
    let file = folder.write("Game.hproj", "Project:\n  Name: Game\n  AssetDirectory: Assets\n");
    for project in [Project::open(file).unwrap(), Project::bare(folder.path(""))] {
        assert_eq!(Assets::new(project).write_sidecars(), []);
        assert_eq!(fs::read_dir(folder.path("Assets")).unwrap().count(), 1);
    }
}

#[test]
fn a_move_is_followed_with_or_without_the_sidecar_and_unsaved_edits_survive() {
    for (with_sidecar, new, new_red) in
        [(true, "art/b.png", 7), (false, "art/b.png", 7), (false, "art/a.png", 9)]
    {
        let (folder, indexer) = game();
        folder.write("game/a.png.meta", "filbert asset 1\nfilter: Nearest");
        indexer.write_sidecars();
        let scene = folder.path("game/a.scene");
        let mut open = open_world(&scene);
        let sprite = entity(&open, 1);
        open.insert_one(sprite, Name::new("Unsaved")).unwrap();
        assert_eq!(red(&open, sprite), Some(7));

        rename(&folder, "game/a.png", &format!("game/{new}"));
        folder.png(&format!("game/{new}"), new_red);
        folder.png("game/art/0 decoy.png", 1);
        if with_sidecar {
            rename(&folder, "game/a.png.meta", &format!("game/{new}.meta"));
        }
        // First as a player sees it, which writes nothing, and then as an editor leaves it.
        for _ in 0..2 {
            assets(&open).refresh();
            for world in [&open, &open_world(&scene)] {
                assert_eq!(red(world, entity(world, 1)), Some(new_red));
                assert!(Scene::capture(world).to_text().contains(&format!("asset(\"{new}\", \"")));
                let texture = assets(world).texture(assets(world).id_of(new).into());
                assert_eq!(texture.settings.filter, Filter::Nearest);
            }
            assert_eq!(indexer.write_sidecars(), []);
        }
        assert!(!folder.path("game/a.png.meta").exists());

        // A newcomer under the old name is another asset.
        save(&open, &scene);
        folder.png("game/a.png", 3);
        indexer.write_sidecars();
        let again = open_world(&scene);
        assert_eq!(red(&again, entity(&again, 1)), Some(new_red));
        assert_eq!(again.get(entity(&again, 1)), Some(&Name::new("Unsaved")));
    }
}

#[test]
fn editing_a_scene_leaves_its_sidecar_alone_and_a_rename_is_still_followed() {
    let (folder, assets) = game();
    let write = |x| {
        let body =
            format!("entity 7 {{\n Name: \"Cart\"\n Transform: {{ scale: [{x}, 1, 1] }}\n}}");
        folder.write("game/cart.prefab", scene_text(&body));
        assert_eq!(assets.write_sidecars(), []);
        folder.read("game/cart.prefab.meta")
    };
    assert_eq!(write(1), write(200));
    let id = assets.id_of("cart.prefab");
    rename(&folder, "game/cart.prefab", "game/wagon.prefab");
    assets.refresh();
    assert_eq!(assets.name_of(id).as_deref(), Some("wagon.prefab"));
}

#[test]
fn a_copy_gets_a_new_id_even_if_it_is_seen_first() {
    let (folder, indexer) = game();
    indexer.write_sidecars();
    let id = indexer.id_of("a.png");
    for suffix in ["", ".meta"] {
        let path = |name| folder.path(&format!("game/{name}.png{suffix}"));
        fs::copy(path("a"), path("0 copy")).unwrap();
    }
    let assets = Assets::new(indexer.project().clone());
    let copy = assets.id_of("0 copy.png");
    assert!(copy != id && assets.id_of("a.png") == id);
    assets.write_sidecars();
    assert!(folder.read("game/0 copy.png.meta").contains(&copy.to_string()));
    assert!(folder.read("game/a.png.meta").contains(&id.to_string()));
}

/// A game's own kind of asset, whose import waits until the test lets it go on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Slow;

static GATE: Mutex<Option<Receiver<u8>>> = Mutex::new(None);

impl AssetKind for Slow {
    const NAME: &'static str = "Slow";
}

impl Asset for Slow {
    type Data = u8;

    fn import(_: &mut Source<'_>) -> filbert_assets::Result<u8> {
        Ok(GATE.lock().unwrap().as_ref().unwrap().recv_timeout(PATIENCE).unwrap())
    }

    fn placeholder() -> u8 {
        0
    }
}

#[test]
fn a_slow_load_holds_up_a_fixed_run_and_not_a_live_one() {
    let (_folder, indexer) = game();
    let mut world = world_of(indexer.project());
    let assets = assets(&world).clone();
    let (finish, gate) = mpsc::channel();
    *GATE.lock().unwrap() = Some(gate);
    let slow = |name| AssetRef::<Slow>::new(assets.id_of(name));

    assets.set_admission(Admission::WhenReady);
    let (live, twin) = (assets.load(slow("one")), assets.load(slow("one")));
    begin_frame(&mut world);
    assert_eq!((live.get(), assets.present(slow("one"))), (None, None));
    assert!(matches!(assets.progress(), Progress { done: 0, total: 1, .. }));
    finish.send(1).unwrap();
    assert!(matches!(assets.wait_for_loads(PATIENCE), Progress { done: 1, total: 1, .. }));
    assert!(Arc::ptr_eq(&live.get().unwrap(), &twin.get().unwrap()));

    // Loaded already or not yet, each shows in the next frame.
    assets.set_admission(Admission::Fixed);
    let handles = ["one", "two"].map(|name| assets.load(slow(name)));
    assert_eq!(handles.each_ref().map(|handle| handle.get()), [None, None]);
    begin_frame(&mut world);
    let late = std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(50));
        finish.send(2).unwrap();
    });
    assert_eq!(handles.map(|handle| *handle.get().unwrap()), [1, 2]);
    late.join().unwrap();
}

#[test]
fn an_asset_is_unloaded_some_time_after_its_last_user_goes() {
    let (_folder, indexer) = game();
    let mut world = world_of(indexer.project());
    let assets = assets(&world).clone();
    let handle = assets.load::<kind::Texture>(assets.id_of("a.png").into());
    assets.wait_for_loads(PATIENCE);
    let pixels = Arc::downgrade(&handle.wait());
    let mut run = |frames| (0..frames).for_each(|_| begin_frame(&mut world));
    run(1000);
    assert_eq!(assets.loaded_count(), 1);
    let reference = handle.reference();
    drop((handle, assets.get(reference)));
    run(500);
    assert!(pixels.upgrade().is_some());
    run(200);
    assert_eq!((pixels.upgrade(), assets.loaded_count()), (None, 0));
    assert_eq!(assets.get(reference).pixels()[0], 7);
}

#[test]
fn an_asset_that_was_changed_in_memory_is_not_unloaded() {
    let (folder, assets) = game();
    let shader = assets.id_of(folder.write("game/a.wgsl", "old")).into();
    assets.replace::<kind::Shader>(shader, filbert_assets::Shader::new("a.wgsl", "new"));
    assets.unload_unused();
    assert_eq!(assets.get(shader).text, "new");
}

#[cfg(unix)]
#[test]
fn a_watcher_reloads_a_file_behind_a_link() {
    let (folder, assets) = game();
    folder.png("elsewhere/b.png", 7);
    std::os::unix::fs::symlink(folder.path("elsewhere/b.png"), folder.path("game/b.png")).unwrap();
    let (reloaded, reloads) = mpsc::channel();
    let _watcher = assets.watch(Sidecars::Leave, move || _ = reloaded.send(()));
    let handle = assets.load::<kind::Texture>(assets.id_of("b.png").into());
    for red in [7, 8, 9] {
        folder.png("elsewhere/b.png", red);
        while handle.wait().pixels()[0] != red {
            reloads.recv_timeout(PATIENCE).unwrap();
        }
    }
}

#[test]
fn a_watcher_reloads_files_inside_and_outside_the_project() {
    let (folder, assets) = game();
    folder.png("elsewhere/b.png", 7);
    let (reloaded, reloads) = mpsc::channel();
    let _watcher = assets.watch(Sidecars::Maintain, move || _ = reloaded.send(()));
    for name in ["game/a.png", "elsewhere/b.png"] {
        let handle = assets.load::<kind::Texture>(assets.id_of(folder.path(name)).into());
        for red in [8, 9] {
            assert_eq!(handle.wait().pixels()[0], red - 1);
            folder.png(name, red);
            while handle.wait().pixels()[0] != red {
                reloads.recv_timeout(PATIENCE).unwrap();
            }
        }
    }
    assert!(
        folder.path("game/a.png.meta").exists() && !folder.path("elsewhere/b.png.meta").exists()
    );
}

#[test]
fn an_image_that_is_given_for_a_font_is_said_to_be_none() {
    let folder = Folder::new();
    let assets = Assets::new(folder.project("game"));
    folder.png("game/a.png", 7);
    let font = AssetRef::<kind::Font>::new(assets.id_of("a.png"));
    let said = warnings(|| drop(assets.get(font)));
    assert!(said.len() == 1 && said[0].contains("a.png: this is not a Font asset"), "{said:?}");
}
