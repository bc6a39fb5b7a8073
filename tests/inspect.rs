//! `filbert inspect`, as a script would use it.

use serde_json::{Value, json};

use crate::support::{filbert, write};

#[test]
fn facts_go_to_standard_output_and_warnings_to_standard_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my quad.OBJ");
    write(&path, "mtllib gone.mtl\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0.5\nf 1 2 3 4\n");

    let output = filbert().arg("inspect").arg(&path).arg("--json").output().unwrap();
    assert!(output.status.success());
    let facts: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&facts["triangles"], &facts["bounds_max"]), (&json!(2), &json!([2.0, 1.0, 0.5])));
    let warning = "my quad.OBJ:1: the material library `gone.mtl` is missing";
    assert!(String::from_utf8_lossy(&output.stderr).contains(warning));

    let output = filbert().arg("inspect").arg(&path).output().unwrap();
    assert!(output.stdout.starts_with(b"kind: model\ntriangles: 2\nbounds_min: [0.0, 0.0, 0.0]\n"));
}

#[test]
fn a_broken_file_exits_1_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.obj");
    write(&path, "v 0 0 0\nf 1 1 9\n");
    let output = filbert().arg("inspect").arg(&path).arg("--json").output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("a.obj:2: the face uses position 9"));
}
