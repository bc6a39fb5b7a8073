//! Tiled maps as scenes and prefabs.

use base64::Engine;
use filbert::scene::{
    BoxCollider, ChainCollider, CircleCollider, MapProperties, RigidBody, SceneWorld, Sensor,
    Sprite, Text, Tile, TileCollision, TileLayer,
};
use filbert_assets::{Assets, Pack, Project};
use filbert_ecs::reflect::Value;
use glam::{ivec2, vec2};

use crate::support::*;

const MAP: &str = r##"<map orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16">
 <tileset firstgid="1" name="ground" tilewidth="16" tileheight="16" tilecount="4" columns="4">
  <image source="ground.png" width="64" height="16"/>
  <tile id="0"><objectgroup><object id="1" x="0" y="0" width="16" height="16"/></objectgroup></tile>
  <tile id="1"><objectgroup><object id="1" x="0" y="16"><polygon points="0,0 16,-16 16,0"/></object></objectgroup></tile>
  <tile id="2"><properties><property name="one_way" type="bool" value="true"/></properties></tile>
 </tileset>
 <group name="level" offsetx="16" opacity="0.5" parallaxx="1">
  <layer name="ground" width="3" height="2" opacity="0.5"><data encoding="csv">1,2147483650,3,0,4,0</data></layer>
 </group>
 <objectgroup name="Collision">
  <object id="1" name="wall" x="16" y="32" width="32" height="16"/>
  <object id="2" name="pit" type="sensor" x="0" y="0" width="16" height="16"><ellipse/></object>
  <object id="3" name="hill" x="0" y="0"><polyline points="0,0 16,-8"/></object>
 </objectgroup>
 <objectgroup name="things">
  <object id="4" name="start" type="spawn" x="8" y="24"><properties><property name="lives" type="int" value="3"/></properties><point/></object>
  <object id="5" name="coin" gid="4" x="32" y="32" width="8" height="8"/>
  <object id="6" name="sign" type="note" x="0" y="0" width="32" height="16"><text halign="right">Hello</text></object>
 </objectgroup>
</map>"##;

#[test]
fn a_map_opens_with_its_collision_objects_and_properties() {
    let folder = Folder::new();
    folder.png("ground.png", 7);
    let world = open_world(folder.write("level.tmx", MAP));
    let place = |name| world.world_transform(named(&world, name)).unwrap().translation.truncate();
    assert_eq!(
        [place("ground"), place("start"), place("Text")],
        [vec2(1.0, 0.0), vec2(0.5, -1.5), vec2(2.0, 0.0)]
    );

    let layer = world.get::<TileLayer>(named(&world, "ground")).unwrap();
    assert_eq!(layer.color.a, 0.25);
    let collision = |x, y| layer.collision_of(layer.cells.get(ivec2(x, y)));
    let expected = [TileCollision::Solid, TileCollision::OneWay, TileCollision::None];
    assert_eq!([collision(0, 0), collision(2, 0), collision(1, 1)], expected.each_ref());
    let TileCollision::Polygons { outlines } = collision(1, 0) else { panic!("no slope") };
    let mirrored = layer.place(ivec2(1, 0), layer.cells.get(ivec2(1, 0)));
    let slope: Vec<_> = outlines[0].iter().map(|&point| mirrored.transform_point2(point)).collect();
    assert_eq!(slope, [vec2(2.0, -1.0), vec2(1.0, 0.0), vec2(1.0, -1.0)]);

    let [wall, pit, hill, start, coin, sign] =
        ["wall", "pit", "hill", "start", "coin", "sign"].map(|name| named(&world, name));
    let collider = world.get::<BoxCollider>(wall).unwrap();
    assert_eq!([collider.offset, collider.half_extents], [vec2(1.0, -0.5), vec2(1.0, 0.5)]);
    assert!((world.get::<CircleCollider>(pit).unwrap().radius - 0.5).abs() < 1e-6);
    assert!(world.get::<Sensor>(pit).is_some() && world.get::<RigidBody>(coin).is_none());
    assert_eq!(world.get::<ChainCollider>(hill).unwrap().points, [vec2(0.0, 0.0), vec2(1.0, 0.5)]);
    let properties = world.get::<MapProperties>(start).unwrap();
    assert_eq!(
        (properties.class.as_str(), properties.get("lives")),
        ("spawn", Some(&Value::Int(3)))
    );
    assert_eq!((world.get::<Sprite>(coin).unwrap().region.x, red(&world, coin)), (48, Some(7)));
    assert_eq!(world.get::<MapProperties>(sign).unwrap().class, "note");
    assert_eq!(world.get::<Text>(named(&world, "Text")).unwrap().text, "Hello");
}

#[test]
fn a_placed_map_saves_as_a_link_and_follows_its_file() {
    let folder = Folder::new();
    folder.project("game");
    folder.png("game/ground.png", 7);
    folder.write("game/level.tmx", MAP);
    let body = r#"entity 1 from asset("level.tmx") { Transform: { translation: [10, 0, 0] } }"#;
    let path = folder.write("game/main.scene", format!("filbert scene 2\n{body}\nend\n"));
    let mut world = open_world(&path);
    assert_eq!(world.world_transform(named(&world, "start")).unwrap().translation.x, 10.5);
    save(&world, &path);
    assert!(!folder.read("game/main.scene").contains("TileLayer"));

    folder.write("game/level.tmx", MAP.replace("3,0,4,0", "3,4,4,4 "));
    assets(&world).refresh();
    filbert_assets::begin_frame(&mut world);
    let layer = world.get::<TileLayer>(named(&world, "ground")).unwrap();
    assert_eq!(layer.cells.get(ivec2(2, 1)), Tile::new(3));
}

#[test]
fn images_within_a_map_are_textures_that_reload_and_are_packed() {
    let folder = Folder::new();
    let project = folder.project("game");
    let image = |red| {
        folder.png("image.png", red);
        let bytes = std::fs::read(folder.path("image.png")).unwrap();
        let data = base64::engine::general_purpose::STANDARD.encode(bytes);
        format!(r#"<image format="png"><data encoding="base64">{data}</data></image>"#)
    };
    let write_map = |first: String, second: String| {
        let map = format!(
            r#"<map orientation="orthogonal" width="1" height="1" tilewidth="1" tileheight="1">
            <tileset firstgid="1" name="a" tilewidth="1" tileheight="1">{first}</tileset>
            <layer name="ground" width="1" height="1"><data encoding="csv">1</data></layer>
            <imagelayer name="sky">{second}</imagelayer></map>"#
        );
        folder.write("game/level.tmx", map)
    };
    let world = open_world(write_map(image(7), image(8)));
    let textures = ["ground", "sky"]
        .map(|name| world.get::<TileLayer>(named(&world, name)).unwrap().tilesets[0].texture);
    let reds = |assets: &Assets| textures.map(|texture| assets.get(texture).pixels()[0]);
    assert_eq!(reds(assets(&world)), [7, 8]);

    write_map(image(9), image(10) + " ");
    assets(&world).refresh();
    assert_eq!(reds(assets(&world)), [9, 10]);

    let pack = folder.path("game.pack");
    Pack::cook(&Assets::new(project.clone()), &pack, || world_of(&project)).unwrap();
    std::fs::remove_dir_all(folder.path("game")).unwrap();
    let packed = Assets::with_pack(Project::bare(folder.path("away")), Pack::open(pack).unwrap());
    assert_eq!(reds(&packed), [9, 10]);
}
