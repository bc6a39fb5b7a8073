//! What holds for every kind of thing that is drawn, under every kind of camera.

use filbert::scene::{Camera, Inactive, PostProcessing, RenderLayer, Time, Transform};
use filbert_assets::Scene;
use filbert_render::pick;

use crate::meshes::open_project;
use crate::studio::*;

/// Each kind of drawable is white, and covers the point (0.25, -0.25).
const KINDS: [&str; 10] = [
    "Sprite: {}",
    r#"Sprite: {}, SpriteMaterial: { material: asset("glass.material") }"#,
    "Circle: {}",
    "Rectangle: {}",
    "Line: { points: [[-1, 0, 0], [1, 0, 0]], width: 1 }",
    r#"Text: { text: "I", size: 9, align: Center, anchor: Middle }"#,
    "ParticleEmitter: { rate: 600, speed: { min: 0, max: 0 }, size: { min: 2, max: 2 } }",
    r#"TileLayer: { tilesets: [{}], cells: ["0"] }"#,
    "MeshRenderer: {}",
    r#"MeshRenderer: { material: asset("glass.material") }"#,
];

#[test]
fn each_is_shown_and_picked_only_while_it_is_enabled_and_on_the_camera_s_layers() {
    for (kind, is_fancy) in KINDS.iter().flat_map(|kind| [(kind, false), (kind, true)]) {
        let mut studio = Studio::new(100, 100);
        let folder = open_project(&mut studio);
        std::fs::write(folder.path().join("glass.material"), "filbert material 1\nalpha: Blend")
            .unwrap();
        let text = format!(
            "filbert scene 1
            entity 1 {{ Transform: {{}}, AmbientLight: {{ intensity: 1 }} }}
            entity 2 {{ Transform: {{}}, {kind} }}
            end"
        );
        let thing = Scene::from_text(&text).unwrap().spawn(&mut studio.world).unwrap()[1];
        studio.output().camera = None;
        let camera = Camera {
            clear_color: color(BLACK),
            layer_mask: 0b11,
            msaa: is_fancy,
            ..Camera::default()
        };
        let camera = studio.world.spawn((Transform::IDENTITY, camera));
        if is_fancy {
            studio.world.insert_one(camera, PostProcessing::default()).unwrap();
        }
        let expect = |studio: &mut Studio, is_shown: bool, when: &str| {
            studio.world.resource_mut::<Time>().unwrap().begin_frame(0.05);
            let red = studio.draw().pixel(52, 52)[0];
            let case = format!("{kind}, {when}, fancy: {is_fancy}, red: {red}");
            assert!(if is_shown { red > 150 } else { red == 0 }, "{case}");
            assert_eq!(pick(&studio.world, 52, 52).unwrap(), is_shown.then_some(thing), "{case}");
        };
        expect(&mut studio, true, "at first");
        studio.world.insert_one(thing, RenderLayer { index: 2 }).unwrap();
        expect(&mut studio, false, "masked");
        studio.world.get_mut::<RenderLayer>(thing).unwrap().index = 1;
        expect(&mut studio, true, "unmasked");
        studio.world.insert_one(thing, Inactive).unwrap();
        expect(&mut studio, false, "disabled");
        studio.world.remove_one::<Inactive>(thing).unwrap();
        expect(&mut studio, true, "enabled");
        studio.world.despawn(thing).unwrap();
        expect(&mut studio, false, "despawned");
    }
}
