//! Compiles `mistakes.rs`, and checks that the compiler's errors say what to do.
//!
//! In that file, a line that ends in `//~ text` must get an error that contains the text. No other
//! line may get one. Unlike a snapshot of the whole output, this survives changes to the compiler's
//! own wording.

use std::fs;
use std::path::Path;
use std::process::Command;

const MISTAKES: &str = include_str!("mistakes.rs");

/// What `cargo check` prints for a program that depends on this crate.
fn check(program: &str) -> String {
    let ecs = Path::new(env!("CARGO_MANIFEST_DIR"));
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("diagnostics");
    let manifest = format!(
        "[package]\nname = 'mistakes'\nedition = '2024'\n[workspace]\n[lib]\npath = 'mistakes.rs'\n\
         [dependencies]\nfilbert-ecs.path = {ecs:?}\n"
    );
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::copy(ecs.join("../Cargo.lock"), package.join("Cargo.lock")).unwrap();
    // Errors quote the program, so the expected texts must not be in it.
    let lines = program.lines().map(|line| line.split("//~").next().unwrap_or_default());
    fs::write(package.join("mistakes.rs"), Vec::from_iter(lines).join("\n")).unwrap();

    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["check", "--offline", "--color=never", "--target-dir=target"]).current_dir(package);
    String::from_utf8(cargo.env_remove("RUSTFLAGS").output().unwrap().stderr).unwrap()
}

/// The line of `mistakes.rs` that an error points at, counted from 1.
fn line_of(error: &str) -> Option<usize> {
    error.split_once("--> mistakes.rs:")?.1.split(':').next()?.parse().ok()
}

#[test]
fn each_mistake_is_an_error_that_says_what_to_do() {
    let output = check(MISTAKES);
    println!("{output}");
    let errors = Vec::from_iter(output.split("\n\n").filter(|it| it.contains("error")));
    let mut wrong = Vec::new();
    for (line, number) in MISTAKES.lines().zip(1..) {
        let mut here = errors.iter().filter(|error| line_of(error) == Some(number));
        let is_right = match line.split_once("//~ ") {
            Some((_, expected)) => here.any(|error| error.contains(expected)),
            None => here.next().is_none(),
        };
        wrong.extend((!is_right).then_some((number, line)));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
