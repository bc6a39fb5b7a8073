//! The console.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use filbert::prelude::*;
use filbert_editor::{ConsoleLogger, Ide};

use super::driver::Driver;
use crate::support::{wait_until, write};

#[test]
fn a_search_hides_the_messages_that_lack_it() {
    ConsoleLogger::install();
    let mut driver = Driver::with("");
    ["Walnut fell", "walnut rolled", "acorn fell"].iter().for_each(|text| log::warn!("{text}"));
    driver.fill("search messages", "WALNUT");
    assert_eq!(driver.listed("console/"), ["Walnut fell", "walnut rolled"]);
}

#[test]
fn compile_errors_and_exceptions_lead_to_their_lines() {
    ConsoleLogger::install();
    let script = |first: &str, second: &str| {
        format!(
            "public class Faller : Filbert.Entity {{\nvoid OnCreate() {{\n{first}\n{second}\n}} }}"
        )
    };
    let driver = Driver::start(Engine::new(Pool::serial()));
    let (ide, seen, file) =
        (driver.path(".ide/code"), driver.path(".ide/seen"), driver.path("my code/Faller.cs"));
    write(&ide, "#!/bin/sh\ncd \"$1/.ide\" && printf %s \"$3\" >new && mv new seen");
    fs::set_permissions(&ide, fs::Permissions::from_mode(0o755)).unwrap();
    write(&file, script("Hazel();", "Pecan();"));
    let mut driver =
        driver.showing(r#"entity 1 { Transform: {}, Scripts: { slots: [{ class: "Faller" }] } }"#);
    driver.screen.editor.set_ide(Ide::new(ide));
    let follow = |driver: &mut Driver, word: &str, line: u32| {
        driver.fill("search messages", word);
        let message = driver.listed("console/").into_iter().find(|it| it.contains(word)).unwrap();
        driver.click(&format!("console/{message}"));
        let place = wait_until("the IDE starts", || fs::read_to_string(&seen).ok());
        assert_eq!(place, format!("{}:{line}", file.display()));
        fs::remove_file(&seen).unwrap();
    };
    follow(&mut driver, "Pecan", 4);

    write(&file, script("throw new System.Exception(\"almond\");", ""));
    driver.ctrl(Key::P);
    follow(&mut driver, "almond", 3);
}

#[test]
fn a_mended_error_or_warning_clears() {
    ConsoleLogger::install();
    let driver = Driver::start(Engine::new(Pool::serial()));
    let file = driver.path("Hickory.cs");
    let script = |body: &str| format!("class Hickory {{ void Grow() {{ {body} }} }}");
    write(&file, script("Shell();"));
    let mut driver = driver.showing("");
    log::error!("hickory: this is not the compiler's");
    driver.fill("search messages", "hickory");
    let mut codes_after = |body: &str| {
        write(&file, script(body));
        driver.send([filbert_editor::Event::FocusGained]);
        driver.settle();
        let shown = driver.listed("console/");
        assert!(shown.iter().any(|it| it.starts_with("hickory: this")), "{shown:?}");
        let codes = shown.iter().filter_map(|it| it.strip_suffix(']')?.rsplit('[').next());
        let mut codes = Vec::from_iter(codes.map(str::to_owned));
        codes.dedup();
        codes
    };
    assert_eq!(codes_after("Shell();"), ["CS0103"]);
    assert_eq!(codes_after("int size = \"big\";"), ["CS0029"]);
    assert_eq!(codes_after("int unused;"), ["CS0168"]);
    assert_eq!(codes_after(""), [""; 0]);
}
