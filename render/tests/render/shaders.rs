//! Users' shaders: their inputs, their faults, and reloading.

use std::fs;

use filbert::scene::{Color, MeshRenderer, Time};
use filbert_assets::{Alpha, Material, Shader};
use filbert_ecs::reflect::{Shape, Value, VectorShape};
use filbert_render::{ShaderInputs, pick};
use glam::{Mat4, Vec2, Vec3};

use crate::materials::{add_wall, blocks};
use crate::meshes::open_project;
use crate::studio::*;

/// A shader that declares names which the engine's own shaders use too.
const MIXER: &str = "
struct Material { level: f32, shift: vec3f, count: i32, rim_color: vec3f, turn: mat4x4f }
@group(3) @binding(4) var<uniform> material: Material;
@group(3) @binding(0) var<uniform> view: vec2f;
@group(3) @binding(1) var picture: texture_2d<f32>;
@group(3) @binding(2) var picture_sampler: sampler;
@group(3) @binding(3) var height_map: texture_2d<f32>;
fn shade(uv: vec2f) -> vec3f { return textureSample(picture, picture_sampler, uv).rgb; }
fn paint(in: Fragment) -> vec4f {
    let height = textureLoad(height_map, vec2u(), 0).r;
    let numbers = vec3f(material.level * f32(material.count), material.shift.z + view.y, material.turn[3].x * height);
    return vec4f(select(numbers, shade(in.uv) * material.rim_color, in.uv.y < 0.5), 1.0);
}";

fn shaded(studio: &Studio, name: &str, text: &str) -> Material {
    Material {
        shader: studio.assets.add(name, Shader::new(name, text)),
        ..Material::unlit(Color::WHITE)
    }
}

#[test]
fn uniforms_and_textures_are_set_by_name() {
    let mut studio = Studio::new(8, 8);
    let mut material = shaded(&studio, "mixer", MIXER);
    material.set("level", 0.2);
    material.set("count", 3);
    material.set("shift", Vec3::new(9.0, 9.0, 0.1));
    material.set("view", Vec2::new(9.0, 0.2));
    material.set("turn", Mat4::from_translation(Vec3::X * 2.0));
    material.set("rim_color", color([128, 255, 255, 255]));
    material.set("picture", blocks(&studio, "picture", &[RED, [0, 100, 0, 255]]));
    material.set("height_map", studio.texture("height", 1, &[[51, 0, 0, 255]]));
    add_wall(&mut studio, material);
    check(&studio.draw(), 1, |x, y| match (x < 4, y < 4) {
        (_, true) => encode([0.6, 0.3, 0.4]),
        (true, _) => [128, 0, 0, 255],
        (false, _) => [0, 100, 0, 255],
    });
}

#[test]
fn an_inspector_can_list_the_inputs_and_tell_which_values_do_not_fit() {
    let inputs = ShaderInputs::of(&Shader::new("mixer", MIXER)).unwrap();
    let Shape::Struct(shape) = inputs.shape() else { panic!("no struct") };
    let mut names: Vec<_> = shape.fields.iter().map(|field| &*field.name).collect();
    names.sort_unstable();
    assert_eq!(
        names,
        ["count", "height_map", "level", "picture", "rim_color", "shift", "turn", "view"]
    );
    assert_eq!(shape.field("rim_color").unwrap().shape, Shape::Vector(VectorShape::Color));
    assert_eq!(shape.field("picture").unwrap().shape, Shape::Asset("Texture"));

    let mut material = Material::default();
    material.set("level", Vec2::ONE);
    material.set("count", 2);
    material.set("levle", 1.0);
    let values = inputs.complete(&material.values);
    assert_eq!(
        (values.field("level"), values.field("count")),
        (Some(&Value::F32(0.0)), Some(&Value::Int(2)))
    );
    let faults: Vec<_> = inputs.faults(&material.values).collect();
    assert!(
        matches!(&faults[..], [a, b] if a.starts_with("level: ") && b.starts_with("levle: ")),
        "{faults:?}"
    );
}

#[test]
fn faults_name_the_user_s_file_and_line() {
    const PAINT: &str = "fn paint(in: Fragment) -> vec4f { return in.color; }\n";
    let cases = [
        ("fn f() {\n let a = ;\n}", 3, "expected"),
        ("fn f() -> f32 {\n\n return nothing;\n}", 4, "nothing"),
        ("fn f() -> vec2f {\n return vec2f(time()) + vec3f(time());\n}", 3, ""),
        ("fn f() {\n let a = 1;\n", 3, "unfinished"),
        ("\nfn time() {}", 3, "time"),
        (
            "fn displace(vertex: Fragment) -> Vertex { return Vertex(); }",
            2,
            "fn displace(vertex: Vertex) -> Vertex",
        ),
        ("fn displace(v: Vertex) -> Vertex { _ = lit(Fragment()); return v; }", 2, "stage"),
        ("@group(0) @binding(0) var<uniform> a: f32;", 2, "@group(3)"),
        ("@group(3) @binding(0) var<storage> a: f32;", 2, "must be a uniform"),
        ("@group(3) @binding(0) var<uniform> a: vec2i;", 2, "vec2f"),
        (
            "@group(3) @binding(0) var a: sampler;\n@group(3) @binding(0) var b: sampler;",
            3,
            "taken",
        ),
        ("override a: f32;", 2, "override"),
    ];
    for ((text, line, cause), ending) in cases.iter().flat_map(|it| [(it, "\n"), (it, "\r\n")]) {
        let shader = Shader::new("art/wave.wgsl", format!("{PAINT}{text}").replace('\n', ending));
        let said = ShaderInputs::of(&shader).unwrap_err().to_string();
        assert!(
            said.starts_with(&format!("art/wave.wgsl:{line}:")) && said.contains(cause),
            "{text}: {said}"
        );
    }
    assert!(ShaderInputs::of(&Shader::new("a", "")).unwrap_err().cause.contains("fn paint"));
    for extension in ["f16", "dual_source_blending", "clip_distances"] {
        let shader = Shader::new("a", format!("\nenable {extension};\n{PAINT}"));
        let error = ShaderInputs::of(&shader).unwrap_err();
        assert!(error.line == 2 && error.cause.contains(extension), "{error}");
    }
}

#[test]
fn the_most_involved_shaders_that_are_allowed_compile_and_worse_ones_are_refused() {
    let bodies: [(usize, fn(usize) -> String); 3] = [
        (390, |n| format!("let a = in.uv.x; _ = a{};", "+a".repeat(n))),
        (30, |n| format!("_ = {}in.uv{};", "abs(".repeat(n), ")".repeat(n))),
        (50, |n| format!("let a = in.uv.x > 0; if a {{}} {}", "else if a {}".repeat(n))),
    ];
    let table = format!("const TABLE = array({});", "0.5,".repeat(2000));
    let compile = |body: String| {
        let paint = format!("fn paint(in: Fragment) -> vec4f {{ {body} return in.color; }}");
        let shader = Shader::new("a", format!("{table}\n{paint}"));
        // This is the stack size of the workers that run a frame.
        let thread = std::thread::Builder::new().stack_size(8 << 20);
        thread.spawn(move || ShaderInputs::of(&shader)).unwrap().join().unwrap()
    };
    for (allowed, body) in bodies {
        compile(body(allowed)).unwrap();
        assert_eq!(compile(body(30_000)).unwrap_err().line, 2);
    }
}

#[test]
fn a_shader_reloads_and_the_last_good_one_outlives_a_fault() {
    let mut studio = Studio::new(8, 8);
    let folder = open_project(&mut studio);
    let (assets, file) = (studio.assets.clone(), folder.path().join("flat.wgsl"));
    let text = "filbert material 1\nshader: asset(\"flat.wgsl\")\nvalues: { level: 1 }";
    fs::write(folder.path().join("flat.material"), text).unwrap();
    let wall =
        MeshRenderer { material: assets.id_of("flat.material").into(), ..Default::default() };
    studio.world.spawn((rect(0, 0, 8, 8), wall));
    for (channels, expected) in [
        ("unknown", [255, 0, 255, 255]),
        ("level, 0, 0", RED),
        ("0, level, 0.0", GREEN),
        ("0, 0 level", GREEN),
        ("0.0, 0.0, level", BLUE),
        ("0, 0, levle", BLUE),
    ] {
        let uniform = "@group(3) @binding(0) var<uniform> level: f32;";
        fs::write(
            &file,
            format!("{uniform} fn paint(in: Fragment) -> vec4f {{ return vec4f({channels}, 1); }}"),
        )
        .unwrap();
        assets.refresh();
        check(&studio.draw(), 0, |_, _| expected);
    }
    // The editor makes a new world like this when it starts to play.
    let mut other = Studio::new(8, 8);
    other.world.insert_transient(assets.clone());
    other.world.spawn((rect(0, 0, 8, 8), wall));
    check(&other.draw(), 0, |_, _| BLUE);
    fs::remove_file(&file).unwrap();
    assets.refresh();
    check(&studio.draw(), 0, |_, _| BLUE);
}

#[test]
fn vertices_move_with_time_even_from_out_of_view_and_picking_follows() {
    let mut studio = Studio::new(8, 8);
    let text = "fn displace(vertex: Vertex) -> Vertex {
        var out = vertex;
        out.position.x += time() * 20.0 - vertex.origin.x;
        return out;
    }
    fn paint(in: Fragment) -> vec4f { return vec4f(lit(in) * vec3f(0, 1, 0), step(4.0, in.pixel.y)); }";
    let material =
        Material { alpha: Alpha::Mask { cutoff: 0.5 }, ..shaded(&studio, "slide", text) };
    let wall = add_wall(&mut studio, material);
    *studio.world.get_mut(wall).unwrap() = rect(500, 0, 2, 8);
    for step in 1..=2 {
        studio.world.resource_mut::<Time>().unwrap().begin_frame(0.1);
        check(&studio.draw(), 0, |x, y| if x.div_ceil(2) == step && y < 4 { GREEN } else { BLACK });
        assert_eq!([1, 6].map(|y| pick(&studio.world, step * 2, y).unwrap()), [None, Some(wall)]);
    }
}
