//! Models are framed and lit with no scene, and `check` compiles materials' shaders.

use super::*;
use crate::support::corpus;

const SHOT: &str = "--headless --frames 1 --size 160x120 --screenshot s.png";

/// The box around what stands out from the background, and how many of its pixels are well lit.
fn subject(picture: &image::RgbaImage) -> ([u32; 4], usize) {
    let (mut edges, mut lit) = ([u32::MAX, u32::MAX, 0, 0], 0);
    for (x, y, pixel) in picture.enumerate_pixels().filter(|it| it.2 != picture.get_pixel(0, 0)) {
        edges = [edges[0].min(x), edges[1].min(y), edges[2].max(x), edges[3].max(y)];
        lit += usize::from(pixel.0[..3].iter().any(|&channel| channel > 70));
    }
    (edges, lit)
}

#[track_caller]
fn assert_framed_and_lit(desk: &Desk, model: &Path) {
    exits_with(0, desk.run(SHOT).arg(model));
    let ([left, top, right, bottom], lit) = subject(&desk.picture("s.png"));
    let name = model.display();
    assert!(lit > 40, "{name}: only {lit} pixels are lit");
    assert!(left > 0 && top > 0 && right < 159 && bottom < 119, "{name} is cut off");
    assert!((right - left).max(bottom - top) > 40, "{name} is too small");
}

#[test]
fn a_model_is_framed_whatever_its_size_and_place() {
    let desk = Desk::new();
    for (size, from) in [(0.002, 0.0), (3000.0, -9000.0)] {
        let to = from + size;
        let corners = format!("v {from} {from} 0\nv {to} {from} 0\nv {from} {to} 0\n");
        desk.write("a.obj", format!("{corners}f 1 2 3\n"));
        assert_framed_and_lit(&desk, &desk.path("a.obj"));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn models_of_the_corpus_are_drawn() {
    let corpus = corpus();
    let desk = Desk::new();
    for model in [
        "gltf/CesiumMilkTruck/glTF-Binary/CesiumMilkTruck.glb",
        "gltf/Mesh_PrimitiveMode/Mesh_PrimitiveMode_01.gltf",
        "fbx/blender_279_default_7400_binary.fbx",
        "obj/ufbx/blender_279_ball_0_obj.obj",
    ] {
        assert_framed_and_lit(&desk, &corpus.join(model));
    }
    // It faces away from the usual camera. From the front, its top left is yellow.
    let model = corpus.join("gltf/TextureCoordinateTest/glTF/TextureCoordinateTest.gltf");
    assert_framed_and_lit(&desk, &model);
    let picture = desk.picture("s.png");
    let is_yellow = |[r, g, b, _]: [u8; 4]| r > 100 && r.abs_diff(g) < 10 && b < 40;
    let yellow: Vec<_> = picture.enumerate_pixels().filter(|it| is_yellow(it.2.0)).collect();
    assert!(yellow.len() > 300 && yellow.iter().all(|&(x, y, _)| x < 80 && y < 60));
}

#[test]
fn check_compiles_the_shaders_of_materials() {
    let desk = Desk::new();
    desk.write("game/project.filbert", "filbert project 1\n");
    desk.write("game/pass.wgsl", "// No material uses it, so it may be anything.");
    let material = "filbert material 1\nshader: asset(\"a.wgsl\")\nvalues: { glow: 2 }";
    desk.write("game/art/a.material", material);
    let scene = "entity 1 { Transform: {}, MeshRenderer: { material: asset(\"art/a.material\") } }";
    desk.write("game/a.scene", format!("filbert scene 2\n{scene}\nend\n"));
    let paint = "fn paint(in: Fragment) -> vec4f {\n    return in.color * glow;\n}";
    for (declaration, fault) in [
        ("@group(3) @binding(0) var<uniform> glow: f32;", None),
        ("", Some("a.wgsl:3:23: ")),
        ("const glow = 1.0;", Some("a.material: values.glow: ")),
    ] {
        desk.write("game/a.wgsl", format!("{declaration}\n{paint}"));
        for path in ["game", "game/a.scene", "game/art/a.material"] {
            let printed =
                exits_with(fault.map_or(0, |_| 1), filbert().arg("check").arg(desk.path(path)));
            printed.says(fault.as_slice());
        }
    }
}
