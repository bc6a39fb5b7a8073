//! A command that is cut short and run again gives what one clean run gives.

use std::collections::BTreeMap;

use filbert::assets::Image;

use super::*;

/// Runs a command that is killed when a file grows past `blocks` of 512 bytes, or that is told
/// then, as by a full disk, that it cannot write. Tells whether it finished.
fn run_limited(desk: &Desk, words: &str, blocks: u32, is_killed: bool) -> bool {
    let trap = if is_killed { "" } else { "trap '' XFSZ;" };
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("{trap} ulimit -c 0; ulimit -f {blocks}; exec \"$0\" {words}"));
    shell.arg(env!("CARGO_BIN_EXE_filbert")).current_dir(desk.0.path());
    shell.output().unwrap().status.success()
}

/// Each file's bytes by its path, less the project's random id.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let read = |file: PathBuf| {
        let mut bytes = fs::read(&file).unwrap();
        if file.ends_with("project.filbert") {
            let text = String::from_utf8(bytes).unwrap();
            bytes = text.lines().filter(|line| !line.starts_with("id:")).collect::<String>().into();
        }
        (file.strip_prefix(folder).unwrap().to_owned(), bytes)
    };
    files_under(folder).into_iter().map(read).collect()
}

/// `words` are a command, less the folder that it writes.
fn assert_recovers(desk: &Desk, words: &str, limits: &[u32]) {
    exits_with(0, &mut desk.filbert(&format!("{words} clean/out")));
    let (clean, words) = (contents(&desk.path("clean/out")), format!("{words} cut/out"));
    for (&blocks, is_killed) in limits.iter().flat_map(|it| [(it, true), (it, false)]) {
        assert!(!run_limited(desk, &words, blocks, is_killed), "{blocks} blocks were enough");
        exits_with(0, &mut desk.filbert(&words));
        let again = contents(&desk.path("cut/out"));
        assert!(again.keys().eq(clean.keys()), "{blocks} blocks: {:?}", again.keys());
        assert!(again == clean, "{blocks} blocks");
        fs::remove_dir_all(desk.path("cut")).unwrap();
    }
}

/// Two scenes that name each other, and an image of 16 KB with import settings.
fn project() -> Desk {
    let desk = Desk::new();
    desk.write(
        "p/project.filbert",
        "filbert project 1\nstart_scene: \"a.scene\"\nphysics: { threads: 2 }",
    );
    for (name, other) in [("a", "z"), ("z", "a")] {
        let body = format!(r#"Door: {{ to: asset("{other}.scene"), look: asset("m.png") }}"#);
        desk.write(
            &format!("p/{name}.scene"),
            format!("filbert scene 1 entity 1 {{ {body} }} end"),
        );
    }
    let noise =
        (0..16_384u64).map(|it| (it.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8);
    Image { width: 64, height: 64, pixels: noise.collect() }
        .save_png(desk.path("p/m.png"))
        .unwrap();
    desk.write("p/m.png.meta", "filbert asset 1\nfilter: Nearest");
    desk
}

#[test]
fn new() {
    assert_recovers(&Desk::new(), "new --template platformer", &[0, 1, 20]);
}

#[test]
fn import() {
    assert_recovers(&project(), "import p --into", &[0, 4]);
}

#[test]
fn export() {
    assert_recovers(&project(), "export p --out", &[4]);
}

#[test]
fn an_output_of_run_is_whole_or_as_it_was() {
    let desk = Desk::new();
    desk.write("a.scene", SQUARE);
    desk.write("out/dump.json", "earlier");
    let words = "run a.scene --headless --frames 1 --dump out/dump.json";
    for is_killed in [true, false] {
        assert!(!run_limited(&desk, words, 1, is_killed));
        assert_eq!(fs::read(desk.path("out/dump.json")).unwrap(), b"earlier");
    }
    exits_with(0, &mut desk.filbert(words));
    assert_eq!(files_under(&desk.path("out")), [desk.path("out/dump.json")]);
    assert_eq!(desk.json("out/dump.json")["frames"], 1);
}
