//! The Windows build, run from Linux under Wine. `.ci/test-windows` builds it, and runs these.

use std::io::{BufRead, BufReader, read_to_string};
use std::process::Stdio;

use filbert::assets::Image;
use filbert::scripting::Dotnet;
use filbert_editor::Sample;

use super::*;
use crate::support::{DATA_HOME, Running, Xvfb, repository, wait_until};

fn variable(name: &str) -> PathBuf {
    std::env::var_os(name).unwrap_or_else(|| panic!(".ci/test-windows sets {name}")).into()
}

/// A command that runs a Windows program, with no display.
fn wine(program: &Path) -> Command {
    let mut command = Command::new(repository().join("scripts/wine"));
    crate::support::without_display(command.arg(program));
    command
}

/// The Windows build of the `filbert` command.
pub fn windows_filbert() -> Command {
    wine(&variable("FILBERT_WINDOWS_PROGRAMS").join("filbert.exe"))
}

impl Desk {
    fn windows(&self, words: &str) -> Command {
        let mut command = windows_filbert();
        command.current_dir(self.0.path()).args(words.split_whitespace());
        command
    }

    /// Exports a project for Windows, as `out`.
    fn export_for_windows(&self, project: &Path) {
        let mut add = self.filbert("target add windows-x64 --player");
        add.arg(variable("FILBERT_WINDOWS_PROGRAMS").join("filbert-player.exe"));
        add.arg("--dotnet").arg(variable("FILBERT_WINDOWS_DOTNET"));
        let mut export = self.export(project, "out");
        export.args(["--target", "windows-x64"]);
        for mut command in [add, export] {
            command.env("DOTNET_ROOT", Dotnet::find().unwrap().root());
            exits_with(0, command.env(DATA_HOME, self.path(".data")));
        }
    }

    /// That game, where it can find no .NET but its own.
    fn windows_game(&self, words: &str) -> Command {
        let mut game = wine(&self.path("out/game.exe"));
        game.current_dir(self.0.path())
            .args(words.split_whitespace())
            .env("FILBERT_DOTNET", "none");
        game
    }
}

#[test]
#[ignore = "needs Wine"]
fn each_samples_playthrough_ends_on_the_hash_that_it_has_on_linux() {
    for name in Sample::all().map(Sample::name) {
        let desk = Desk::with_sample(name);
        let flags = "--headless --hash --input playthrough.input";
        let expected = exits_with(0, &mut desk.run(&format!(". {flags}")));
        desk.export_for_windows(desk.0.path());
        assert_eq!(exits_with(0, &mut desk.windows_game(flags)).hash(), expected.hash(), "{name}");
    }
}

#[test]
#[ignore = "needs Wine"]
fn a_game_made_on_windows_exports_for_linux_and_its_recording_plays_there() {
    let desk = Desk::new();
    exits_with(0, &mut desk.windows("new p"));
    desk.write("keys.input", "5 press D\r\n40 release D\r\n");
    let flags = "--headless --hash --frames 90 --seed 7 --input keys.input --record r.input";
    let expected = exits_with(0, &mut desk.windows(&format!("run p {flags}")));

    let mut add = desk.windows("target add linux-x64 --player");
    add.arg(env!("CARGO_BIN_EXE_filbert-player"))
        .arg("--dotnet")
        .arg(Dotnet::find().unwrap().root());
    exits_with(0, &mut add);
    exits_with(0, &mut desk.windows("export p --out out --target linux-x64")).says(&["chmod +x"]);
    exits_with(0, Command::new("chmod").arg("+x").arg(desk.path("out/game")));
    let printed = exits_with(0, &mut desk.game("out", "--headless --hash --input r.input"));
    assert_eq!(printed.hash(), expected.hash());
}

#[test]
#[ignore = "needs Wine"]
fn a_game_has_its_icon_title_and_version_and_needs_no_console_or_mingw() {
    let desk = Desk::with_square();
    let settings = "name: \"Nut é\"\nversion: \"1.2.3\"\nicon: \"icon.png\"";
    let start = "start_scene: \"scenes/first.scene\"";
    desk.write("p/project.filbert", format!("filbert project 1\n{settings}\n{start}"));
    let green = Image { width: 8, height: 4, pixels: [0, 200, 0, 255].repeat(32) };
    green.save_png(desk.path("p/icon.png")).unwrap();
    desk.export_for_windows(&desk.path("p"));

    // MinGW's tools read the program independently of the code that wrote it.
    let read = |tool: &str, flag: &str, program: PathBuf| {
        exits_with(0, Command::new(format!("x86_64-w64-mingw32-{tool}")).arg(flag).arg(program)).out
    };
    let game = || desk.path("out/game.exe");
    assert!(read("objdump", "-p", game()).contains("(Windows GUI)"));
    for program in [game(), variable("FILBERT_WINDOWS_PROGRAMS").join("filbert.exe")] {
        let headers = read("objdump", "-p", program);
        assert!(headers.contains("DLL Name: ") && !headers.contains("DLL Name: lib"));
    }
    let resources = read("windres", "-i", game());
    for text in ["FILEVERSION 1, 2, 3, 0", r#""ProductName", L"Nut \351""#, r#""MAINICON""#] {
        assert!(resources.contains(text), "no {text} in {resources}");
    }
    let program = fs::read(game()).unwrap();
    let largest =
        memchr::memmem::rfind(&program, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\0\0\0\x01\0");
    let icon = image::load_from_memory(&program[largest.unwrap()..]).unwrap().into_rgba8();
    assert_eq!([icon[(128, 128)].0, icon[(128, 30)].0], [[0, 200, 0, 255], [0; 4]]);

    let x = Xvfb::start();
    let mut game = desk.windows_game("--size 200x100");
    let _game = Running(game.env("DISPLAY", x.display()).spawn().unwrap());
    wait_until("the window shows the square", || {
        let window = x.xdotool(&["search", "--onlyvisible", "--name", "^Nut "]);
        let picture = x.capture(window.lines().next()?)?;
        (picture.get_pixel_checked(100, 50)?.0 == [255, 0, 0, 255]).then_some(())
    });
}

#[test]
#[ignore = "needs Wine"]
fn a_backend_that_fails_gives_way_to_the_next() {
    let (desk, x) = (Desk::with_square(), Xvfb::start());
    let run = |backends: &str| {
        let mut run = desk.windows("run p --headless --size 200x100 --screenshot s.png");
        // This turns on Wine's Direct3D 12, which can't compile Filbert's shaders.
        run.env("DISPLAY", x.display()).env("WINEDLLOVERRIDES", "").env("WGPU_BACKEND", backends);
        run
    };
    exits_with(1, &mut run("dx12")).says(&["Dx12"]);
    exits_with(0, &mut run("dx12,vulkan")).says(&["warning: ", "Dx12", "Vulkan"]);
    assert_colour(&desk.picture("s.png"), [100, 50], [1.0, 0.0, 0.0]);
}

#[test]
#[ignore = "needs Wine"]
fn ctrl_c_ends_a_run_with_its_outputs_written() {
    let desk = Desk::with_script("", r#"Log.Info("playing");"#);
    let mut run = desk.windows("run p --headless --frames 1000000000 --dump d.json --hash");
    let mut game = Running(run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(game.0.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("playing")), "the game never began");
    // Wine turns this into the console's event.
    game.signal("INT");
    assert!(!game.status().success());
    assert!(read_to_string(game.0.stdout.take().unwrap()).unwrap().contains("hash="));
    entity(&desk.json("d.json"), "Square");
}
