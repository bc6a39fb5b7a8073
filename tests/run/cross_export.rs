//! `filbert target add` and `export --target`, as far as they go with no Windows program.

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::support::DATA_HOME;

const ADD: &str = "filbert target add windows-x64";
const RUNTIME: [&str; 2] =
    ["host/fxr/10.0.1/hostfxr.dll", "shared/Microsoft.NETCore.App/10.0.1/System.Runtime.dll"];

impl Desk {
    /// The command, on a machine whose only programs are this desk's mocks.
    fn on_bare_machine(&self, words: &str) -> Command {
        let mut command = self.filbert(words);
        command.env(DATA_HOME, self.path("data")).env("XDG_CACHE_HOME", self.path("cache"));
        command.env("PATH", self.path("bin")).env_remove("CARGO").env_remove("RUSTC");
        command
    }

    /// A program that logs its call in `calls`, and then runs `body`.
    fn mock(&self, name: &str, body: &str) {
        let calls = self.path("calls").display().to_string();
        let start = "#!/bin/sh\nPATH=/usr/bin:/bin\n[ \"$1\" = --version ] && exit";
        self.write(
            &format!("bin/{name}"),
            format!("{start}\necho {name} \"$@\" >>'{calls}'\n{body}"),
        );
        fs::set_permissions(self.path("bin").join(name), fs::Permissions::from_mode(0o755))
            .unwrap();
    }

    /// The start of a Windows program, and the mark of this Filbert's player.
    fn write_player(&self, name: &str) {
        self.write(name, concat!("MZ filbert-player of ", env!("FILBERT_SOURCE_HASH")));
    }
}

#[test]
fn an_export_that_lacks_its_target_gives_the_command_and_writes_nothing() {
    let desk = Desk::with_script("", "");
    let export = || {
        let mut export = desk.filbert("export p --out out --target windows-x64");
        let dotnet = filbert::scripting::Dotnet::find().unwrap();
        export.env(DATA_HOME, desk.path("data")).env("DOTNET_ROOT", dotnet.root());
        exits_with(1, &mut export)
    };
    let player = "data/filbert/targets/windows-x64/filbert-player.exe";
    export().says(&["no player", ADD]);
    desk.write(player, "MZ filbert-player of another version");
    export().says(&["no player", ADD]);
    desk.write_player(player);
    export().says(&["no .NET runtime", ADD]);
    assert!(!desk.path("out").exists());

    exits_with(2, &mut desk.filbert("export p --out out --target ps5")).says(&["windows-x64"]);
    exits_with(0, desk.export("p", "out").args(["--target", "linux-x64"]));
    assert!(desk.path("out/game").exists());
}

#[test]
fn adding_a_target_says_what_it_will_do_and_does_only_what_is_missing() {
    let desk = Desk::new();
    let add = || desk.on_bare_machine("target add windows-x64");
    exits_with(1, &mut add()).says(&["needs Rust", "--player FILE"]);

    desk.write_player("built.exe");
    let artifact = serde_json::json!({ "executable": desk.path("built.exe") });
    let is_ready = "test -f src/main.rs && test -f .engine/runtime/Cargo.toml";
    desk.mock("cargo", &format!("{is_ready} && echo '{artifact}'"));
    desk.mock("micromamba", "exit 1");
    desk.mock("unzip", &RUNTIME.map(|file| format!("install -D /dev/null {file}\n")).concat());
    ["curl", "rustup", "apt-get", "sudo"].iter().for_each(|name| desk.mock(name, ""));
    let plan = exits_with(0, &mut add());
    plan.says(&["conda-forge", "https://", "rustup target add", "as root", "build the player"]);
    assert!(plan.err.find("build the player") < plan.err.find("micromamba failed"));
    let calls = fs::read_to_string(desk.path("calls")).unwrap();
    let programs = Vec::from_iter(calls.lines().filter_map(|call| call.split(' ').next()));
    assert_eq!(programs, ["micromamba", "curl", "unzip", "rustup", "sudo", "sudo", "cargo"]);
    assert!(desk.path("data/filbert/targets/windows-x64/dotnet").join(RUNTIME[0]).exists());
    assert_eq!(files_under(&desk.path("cache")), [desk.path("cache/filbert/mingw/Windows.h")]);

    assert_eq!(exits_with(0, &mut add()).err, "");
    assert_eq!(fs::read_to_string(desk.path("calls")).unwrap(), calls);
}

#[test]
fn a_player_and_a_runtime_of_the_wrong_kind_are_refused() {
    let desk = Desk::new();
    RUNTIME.iter().for_each(|file| desk.write(&format!("dotnet/{file}"), ""));
    desk.write("old.exe", "MZ");
    desk.write("linux", b"\x7fELF");
    for (flags, message) in [
        ("--dotnet . --player old.exe", "no .NET 10 runtime for windows-x64"),
        (
            "--dotnet dotnet --player old.exe",
            "old.exe: this is not the filbert-player of this version",
        ),
        ("--dotnet dotnet --player linux", "not a program for windows-x64"),
    ] {
        let mut add = desk.on_bare_machine(&format!("target add windows-x64 {flags}"));
        exits_with(1, &mut add).says(&[message]);
    }
}
