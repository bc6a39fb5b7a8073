//! Tile layers in scene files.

use filbert_assets::{Assets, Project, Scene};
use filbert_scene::{StableId, StableIds};
use filbert_tiles::{Tile, TileLayer};
use glam::ivec2;

use crate::rig;

#[test]
fn setting_a_tile_changes_one_line_of_a_scene_file() {
    let mut world = rig::Scene::on(1).world;
    world.insert_transient(Assets::new(Project::bare(".")));
    let body = "entity 1 {\n TileLayer: { cells: [\n\"1 2 3\"\n\"4*3\"\n\"5 . 6h\"\n] }\n}";
    Scene::from_text(&format!("filbert scene 1\n{body}\nend\n"))
        .unwrap()
        .spawn(&mut world)
        .unwrap();
    let before = Scene::capture(&world).to_text();
    let layer = world.resource::<StableIds>().unwrap().entity(StableId(1)).unwrap();
    world.get_mut::<TileLayer>(layer).unwrap().cells.set(ivec2(2, 1), Tile::new(9)).unwrap();
    let after = Scene::capture(&world).to_text();
    let differing: Vec<_> = before.lines().zip(after.lines()).filter(|(a, b)| a != b).collect();
    assert_eq!(differing, [(r#"        "0,1: 4*3","#, r#"        "0,1: 4*2 9","#)]);
    assert_eq!(Scene::from_text(&after).unwrap().to_text(), after);
}
