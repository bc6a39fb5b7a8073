//! glTF and GLB.

use filbert_assets::{Filter, Wrap};
use filbert_import::{Alpha, FileRef, ImageSource, Lens, LightKind};

use super::{assert_near, asset, base64, causes, floats, load, refused};
use crate::support::Folder;

const SCENE: &str = include_str!("fixtures/scene.gltf");

/// A unit square as a strip, and its coordinates, of which a sparse element corrects the last.
fn buffer() -> Vec<u8> {
    let mut bytes = floats(&[0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0.]);
    bytes.extend([0, 255, 255, 255, 0, 0, 7, 7, 3, 255, 0]);
    bytes
}

pub fn embedded() -> String {
    SCENE
        .replace("quad.bin", &format!("data:application/octet-stream;base64,{}", base64(&buffer())))
}

pub fn glb() -> Vec<u8> {
    let (json, binary) = (SCENE.replace(r#", "uri": "quad.bin""#, ""), buffer());
    let word = |length: usize| (length as u32).to_le_bytes();
    let header =
        [*b"glTF", word(2), word(28 + json.len() + binary.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), json.as_bytes(), &word(binary.len()), b"BIN\0", &binary].concat()
}

#[test]
fn a_scene_keeps_its_nodes_materials_cameras_and_lights() {
    let folder = Folder::new();
    folder.write("quad.bin", buffer());
    folder.png("art/café tile.png", 1);
    let import = load(folder.write("a.GLTF", format!("\u{feff}{}", SCENE.replace('\n', "\r\n"))));
    let model = asset!(Model, import);

    let tree: Vec<_> = model.nodes.iter().map(|node| (&*node.name, node.parent)).collect();
    assert_eq!(tree, [("Root", None), ("Quad", Some(0)), ("Eye", Some(0))]);
    assert_near(model.bounds().unwrap().as_flattened(), &[8., 0., 3., 10., 1., 3.], 1e-5);
    let eye = &model.nodes[2];
    assert_eq!(eye.camera, Some(Lens::Perspective { fov_y: 0.75, near: 0.5, far: None }));
    let light = eye.light.unwrap();
    assert_eq!(light.kind, LightKind::Spot { inner_angle: 0.0, outer_angle: 0.5 });
    assert_eq!((light.color, light.intensity, light.range), ([1.0, 0.5, 0.0], 20.0, Some(9.0)));

    let material = &model.materials[0];
    assert_eq!((material.base_color, material.alpha), ([1., 0., 0., 1.], Alpha::Mask(0.5)));
    let map = material.normal_map.unwrap();
    assert_eq!((map.filter, map.wrap), (Filter::Nearest, [Wrap::Clamp, Wrap::Repeat]));
    assert_eq!(model.images, [ImageSource::File(FileRef("art/café tile.png".into()))]);

    // Both of the strip's triangles face +Z, so they share their vertices.
    let part = &model.meshes[0].parts[0];
    assert_eq!((part.triangles(), &part.normals[..]), (2, &[[0., 0., 1.]; 4][..]));
    assert_near(part.tangents.as_flattened(), [[1., 0., 0., 1.]; 4].as_flattened(), 1e-5);
    assert!(part.positions.iter().zip(&part.uvs).all(|([x, y, _], uv)| *uv == [*x, 1.0 - y]));

    let files: Vec<_> = import.dependencies.iter().map(|file| file.path.clone()).collect();
    assert_eq!(files, [folder.path("quad.bin"), folder.path("art/café tile.png")]);
    let unused = ["these extensions yet: `KHR_materials_sheen`", "morph targets yet: `Face`"];
    assert_eq!(causes(&import), unused.map(|what| format!("Filbert does not use {what}")));
    assert_eq!(load(folder.write("b.glb", glb())).asset, import.asset);
    assert_eq!(load(folder.write("c.gltf", embedded())).asset, import.asset);
}

#[test]
fn faults_name_the_item_and_its_line() {
    let dense = r#""bufferView": 0, "componentType": 5126, "count": 4"#;
    for (from, to, line, cause) in [
        ("[1, 2]", "[0, 1, 2]", 9, "nodes[0]: the node is in a cycle"),
        ("[1, 2]", "[1, 1]", 10, "nodes[1]: the node has two parents"),
        (r#""mesh": 0"#, r#""mesh": 7"#, 10, "nodes[1]: it uses mesh 7, but the file has 1"),
        ("5126, \"count\": 4", "5126, \"count\": 4000000000", 25, "accessors[0]: it reaches byte"),
        (dense, r#""componentType": 5126, "count": 4000000000"#, 14, "the limit is 20000000"),
        (r#""byteLength": 48"#, r#""byteLength": 480"#, 30, "bufferViews[0]: it reaches byte 480"),
        (r#""2.0""#, r#""1.0""#, 2, "Filbert reads version 2"),
        (r#""yfov": 0.75"#, r#""yfov": "wide""#, 13, "expected f32"),
    ] {
        refused("a.gltf", embedded().replace(from, to), Some(line), cause);
    }
    refused("a.gltf", SCENE, Some(34), "the buffer `quad.bin` is missing");
    let draco = r#""extensionsRequired": ["KHR_draco_mesh_compression"], "scenes""#;
    refused(
        "a.gltf",
        embedded().replace(r#""scenes""#, draco),
        None,
        "`KHR_draco_mesh_compression`",
    );
    refused("a.glb", &glb()[..200], None, "cut short");
}

#[test]
fn vertices_that_no_index_uses_count_only_towards_the_bounds() {
    // One point, whose index is the 3 among the sparse data.
    let accessor =
        r#"}, { "bufferView": 2, "componentType": 5121, "count": 1, "type": "SCALAR" }],"#;
    let text = embedded().replace("\"mode\": 5", "\"mode\": 0, \"indices\": 2");
    let text = text.replace("}\n],\n\"bufferViews", &format!("{accessor}\"bufferViews"));
    let model = asset!(Model, load(Folder::new().write("a.gltf", text)));
    assert_eq!(model.meshes[0].parts[0].positions, [[1., 1., 0.]]);
    assert_near(model.bounds().unwrap().as_flattened(), &[8., 0., 3., 10., 1., 3.], 1e-5);
}

#[test]
fn a_deep_tree_needs_no_stack() {
    let nodes: String = (1..20_000).map(|child| format!(r#"{{"children":[{child}]}},"#)).collect();
    let text = format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{nodes}{{}}]}}"#);
    let model = asset!(Model, load(Folder::new().write("a.gltf", text)));
    assert_eq!(model.nodes[19_999].parent, Some(19_998));
}
