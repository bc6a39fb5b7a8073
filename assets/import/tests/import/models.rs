//! OBJ, FBX, `.mesh` and `.mat`.

use filbert_import::{Alpha, FileRef, ImageSource, ImportSettings, Shading, import};
use glam::Vec3;

use super::{assert_near, asset, causes, floats, load, refused};
use crate::support::Folder;

pub const WALL: &str = include_str!("fixtures/wall.fbx");

/// An L of area 3, listed from a corner that a fan would get wrong.
pub const OBJ: &str = "mtllib my things.mtl # exported
v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0 # last
vt 0.25 0.75
o Ell
usemtl Material #25
f 1/1 2/1 3/1 \\
  -3/1 -2/1 -1/1
";

pub const MTL: &str = "newmtl Material #25\nKd 1 0.5 0\nKs 1\nNs 32\nd 0.5
map_Kd -s 2 2 1 -clamp on C:\\Users\\Me\\Textures\\old wood.PNG\n";

pub const MAT: &str = r#"<material shader="shader/glow">
  <texture name="diffuse" image="images/wood.png"/>
  <texture name="mask" image=""/>
  <texture name="detail" image="None"/>
</material>"#;

pub fn mesh(named: bool, normals: bool) -> Vec<u8> {
    let mut bytes = if named { b"Meshtri\0".to_vec() } else { b"mesh".to_vec() };
    bytes.resize(if named { 36 } else { 4 }, 0xcc);
    bytes.extend([3, 0, 3, 0]);
    for [x, y] in [[0., 0.], [2., 0.], [0., 3.]] {
        let vertex = [x, y, 1., 1., 0., 0., 0.5, 0.25, 0.25, 0., 1., 0.];
        bytes.extend(floats(&vertex[..if normals { 12 } else { 9 }]));
    }
    bytes.extend([0, 0, 1, 0, 2, 0]);
    bytes
}

#[test]
fn an_obj_has_concave_faces_and_materials_from_its_authors_disk() {
    let folder = Folder::new();
    folder.write("My Things.MTL", [MTL.as_bytes(), b"# caf\xe9"].concat());
    folder.png("textures/Old Wood.png", 1);
    let import = load(folder.write("a.obj", OBJ.replace('\n', "\r")));
    let model = asset!(Model, import);
    assert_eq!((causes(&import), &*model.nodes[0].name), (vec![], "Ell"));

    let part = &model.meshes[0].parts[0];
    let area = |triangle: &[u32]| {
        let [a, b, c] = [0, 1, 2].map(|at| Vec3::from(part.positions[triangle[at] as usize]));
        (b - a).cross(c - a).z / 2.0
    };
    let areas: Vec<_> = part.indices.chunks(3).map(area).collect();
    assert!(areas.len() == 4 && areas.iter().all(|&area| area >= 0.0), "{areas:?}");
    assert_eq!((areas.iter().sum::<f32>(), part.uvs[0]), (3.0, [0.25, 0.25]));

    let material = &model.materials[0];
    assert_near(&material.base_color, &[1.0, 0.214, 0.0, 0.5], 1e-3);
    assert_eq!(material.shading, Shading::BlinnPhong { specular: [1.0; 3], shininess: 32.0 });
    assert_eq!(material.alpha, Alpha::Blend);
    assert_eq!(material.base_color_map.unwrap().transform, [[2., 0.], [0., 2.], [0., -1.]]);
    assert_eq!(model.images, [ImageSource::File(FileRef("textures/Old Wood.png".into()))]);
    assert_eq!(import.dependencies[1].referrer, folder.path("My Things.MTL"));
}

#[test]
fn smoothing_groups_share_normals() {
    let roof = "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\nf 1 2 3\nf 2 1 4\n";
    let normals = |text: String| {
        asset!(Model, load(Folder::new().write("a.obj", text))).meshes[0].parts[0].normals.clone()
    };
    assert_eq!(normals(format!("s off\n{roof}")).len(), 6);
    assert_near(
        normals(format!("s 1\n{roof}"))[..2].as_flattened(),
        &[0., 1., 0., 0., 1., 0.],
        1e-6,
    );
}

#[test]
fn an_absolute_path_is_followed_only_if_nothing_came_with_the_file() {
    let folder = Folder::new();
    let far = folder.write("far/away/a.mtl", "newmtl a");
    let path = folder.write("near/a.obj", format!("mtllib {}\nv 0 0 0", far.display()));
    let first = || load(&path).dependencies.remove(0);
    assert_eq!((first().path, first().absolute), (far, true));
    let near = folder.write("near/a.mtl", "newmtl a");
    assert_eq!((first().path, first().absolute), (near, false));
}

#[test]
fn broken_objs_name_their_line() {
    refused("a.obj", "v 0 0 0\nv 1,5 0 0", Some(2), "expected a number, found `1,5`");
    refused("a.obj", "v 0 0 nan", Some(1), "expected a number");
    refused("a.obj", "v 0 0 0\n\nf 1 1 -2", Some(3), "the index -2 is out of range");
    refused("a.obj", "v 0 0 0\nf 1 1 0", Some(2), "the index 0 is out of range");
    refused("a.obj", format!("v 0 0 0\nf{}", " 1".repeat(70_000)), Some(2), "the limit is 65536");
    refused("a.obj", "<html>", None, "it has no vertices");
    refused("a.obj", "version https://git-lfs.github.com/spec/v1", None, "Git LFS pointer");
}

#[test]
fn an_fbx_becomes_metres_with_y_up_and_then_takes_its_scale() {
    let folder = Folder::new();
    let path = folder.write("wall.fbx", format!("\u{feff}{WALL}"));
    let model = asset!(Model, load(&path));
    assert_near(model.bounds().unwrap().as_flattened(), &[0., 0., -3., 1., 2., -3.], 1e-5);
    assert_eq!((model.triangles(), model.meshes[0].parts[0].material), (2, Some(0)));
    assert_eq!(model.materials[0].base_color, [1., 0., 0., 1.]);

    let mut settings = ImportSettings::default();
    settings.model.scale = 2.0;
    let model = asset!(Model, import(&path, &settings).unwrap());
    assert_near(model.bounds().unwrap().as_flattened(), &[0., 0., -6., 2., 4., -6.], 1e-5);
}

#[test]
fn broken_fbxs_are_refused() {
    refused("a.fbx", &WALL[..600], None, "FBX is cut short");
    refused("a.fbx", "Dear reader,", None, "FBX");
    refused("a.fbx", WALL.replace("\"OO\",2,0", "\"OO\",2,2"), None, "FBX");
}

#[test]
fn all_three_mesh_layouts_load() {
    for (named, normals, name, normal) in [
        (false, false, "a", [0., 0., 1.]),
        (true, false, "tri", [0., 0., 1.]),
        (true, true, "tri", [0., 1., 0.]),
    ] {
        let model = asset!(Model, load(Folder::new().write("a.mesh", mesh(named, normals))));
        let part = &model.meshes[0].parts[0];
        assert_eq!(
            (&*model.meshes[0].name, model.bounds()),
            (name, Some([[0., 0., 1.], [2., 3., 1.]]))
        );
        assert_eq!((part.normals[2], part.uvs[2]), (normal, [0.25, 0.75]));
        assert_near(&part.colors[2], &[1., 0., 0., 0.5], 1e-6);
    }
    let mut bytes = mesh(true, true);
    refused("a.mesh", &bytes[..180], None, "take 154 or 190 bytes, but the file has 180");
    bytes[188] = 3;
    refused("a.mesh", bytes, None, "index 2 is 3, but there are 3 vertices");
}

#[test]
fn a_mat_finds_the_projects_shader_or_warns() {
    let folder = Folder::new();
    folder.project("");
    folder.png("data/images/wood.png", 1);
    let path = folder.write("data/material/a.mat", MAT);
    let import = load(&path);
    let material = asset!(Material, import);
    let images: Vec<_> = material.textures.into_iter().map(|(_, image)| image).collect();
    assert_eq!(images, [Some(FileRef("../images/wood.png".into())), None, None]);
    assert_eq!(material.shader_file, None);
    let warning = "there is no shader `shader/glow.wgsl`; drawing unlit, with vertex colours";
    assert_eq!(causes(&import), [warning]);

    for shader in ["effects/Glow.wgsl", "data/shader/glow.wgsl"] {
        let shader = folder.write(shader, "");
        assert_eq!(asset!(Material, load(&path)).shader_file.unwrap().path(&path), shader);
    }
}

#[test]
fn an_obj_that_stops_within_an_object_gets_a_warning() {
    let start = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1";
    for (rest, sign) in [
        ("", None),
        ("\n# 1 face\n", None),
        ("\nf 3/1 2/1 1", Some("its last face is unfinished")),
        ("\no Second\nv 0 0 1\n", Some("no face uses its last vertex")),
    ] {
        let import = load(Folder::new().write("a.obj", format!("{start}{rest}")));
        let expected = sign.map(|sign| format!("the file seems to be cut short: {sign}"));
        assert_eq!(causes(&import), expected.as_slice(), "{rest}");
    }
}
