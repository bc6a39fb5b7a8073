//! Work on one file costs the same among many. The system's counts of reading stand in for time.
#![cfg(target_os = "linux")]

use std::fs;

use filbert_assets::{Assets, Project, Sidecars, import_into};

use crate::support::{Folder, scene_text, world_of};

/// How often this thread reads from a file during `work`.
fn reads(work: impl FnOnce()) -> u64 {
    let count = || {
        let counts = fs::read_to_string("/proc/thread-self/io").unwrap();
        counts.lines().find_map(|line| line.strip_prefix("syscr: ")?.parse::<u64>().ok()).unwrap()
    };
    let before = count();
    work();
    count() - before
}

/// A project of scenes that all use one image.
fn project(scenes: usize) -> (Folder, Project) {
    let folder = Folder::new();
    let project = folder.project("game");
    folder.png("game/a.png", 1);
    for number in 1..=scenes {
        let body = format!(r#"entity {number} {{ Sprite: {{ texture: asset("a.png") }} }}"#);
        folder.write(&format!("game/all/{number}.scene"), scene_text(&body));
    }
    assert_eq!(Assets::new(project.clone()).write_sidecars(), []);
    (folder, project)
}

#[test]
fn loading_editing_and_moving_one_file_reads_no_others() {
    let [few, many] = [2, 200].map(|scenes| {
        let (folder, project) = project(scenes);
        let mut world = world_of(&project);
        let assets = crate::support::assets(&world).clone();
        let red = || assets.texture(assets.id_of("a.png").into()).pixels()[0];
        let load = reads(|| {
            project.load_scene(folder.path("game/all/1.scene")).unwrap().spawn(&mut world).unwrap();
            assert_eq!(red(), 1);
        });
        assets.refresh();
        folder.png("game/a.png", 2);
        let edit = || assets.refresh_files(&[folder.path("game/a.png")], Sidecars::Maintain);
        let edit = reads(|| assert_eq!((edit(), red()), (vec![], 2)));
        let moves = reads(|| {
            for [from, to] in
                [["a.png", "b.png"], ["b.png", ".trash/b.png"], [".trash/b.png", "a.png"]]
            {
                assets.move_file(&project.root().join(from), &project.root().join(to)).unwrap();
            }
        });
        load + edit + moves
    });
    assert!(many < few + 20, "{few} reads, and then {many}");
}

#[test]
fn checking_importing_and_moving_are_linear() {
    let [few, many] = [20, 200].map(|scenes| {
        let (folder, project) = project(scenes);
        let mut world = world_of(&project);
        let assets = crate::support::assets(&world).clone();
        assets.assume_unchanged();
        let files = &project.asset_files()[1..];
        let mut check = |file| project.load_scene(file).unwrap().check(&mut world).faults;
        let check = reads(|| files.iter().for_each(|file| assert_eq!(check(file), [])));
        let import = reads(|| _ = import_into(project.root(), folder.path("copy")).unwrap());
        let id = assets.id_of(&files[0]);
        files.iter().for_each(|it| fs::rename(it, it.with_extension("prefab")).unwrap());
        let moved = files[0].with_extension("prefab");
        let follow = reads(|| assert_eq!(Assets::new(project.clone()).id_of(moved), id));
        let [from, to] = ["all", "moved"].map(|name| project.root().join(name));
        [
            check,
            import,
            follow,
            reads(|| Assets::new(project.clone()).move_file(&from, &to).unwrap()),
        ]
    });
    assert!(few.iter().zip(many).all(|(few, many)| many < few * 13), "{few:?}, and then {many:?}");
}
