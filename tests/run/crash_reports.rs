//! An exported game's log, and its crash report.

use super::*;

const LOGS: &str = "data/filbert/logs/Nut é";

#[test]
fn a_game_keeps_a_log_and_each_kind_of_crash_leaves_a_report() {
    let code = r#"Log.Warning("low on nuts");
        switch (Environment.GetEnvironmentVariable("CRASH")) {
            case "fault":
                // Native code reads a null pointer, as a faulty driver would.
                var library = System.Runtime.InteropServices.NativeLibrary.Load(
                    OperatingSystem.IsWindows() ? "msvcrt.dll" : "libc.so.6");
                var strlen = System.Runtime.InteropServices.NativeLibrary.GetExport(library, "strlen");
                System.Runtime.InteropServices.Marshal.GetDelegateForFunctionPointer<Measure>(strlen)(0);
                break;
            case "exit": Environment.Exit(0); break;
            case "kill": System.Diagnostics.Process.GetCurrentProcess().Kill(); break;
        }
        } delegate int Measure(nint text); void Unused() {"#;
    let desk = Desk::with_script("", code);
    exits_with(0, &mut desk.export("p", "out"));
    let read = |name: &str| fs::read_to_string(desk.path(LOGS).join(name)).unwrap_or_default();
    let game = || desk.game("out", "--headless --frames 1");

    exits_with(0, &mut game()).says(&["low on nuts"]);
    let log = read("log.txt");
    assert!(log.starts_with("Game: Nut é 1.2.3\nEngine: Filbert 0."), "{log}");
    assert!(
        log.ends_with("low on nuts\nThe game closed.\n") && read("crash.txt").is_empty(),
        "{log}"
    );

    // Wine doesn't tell a program that it is ending.
    if !cfg!(windows) {
        exits_with(0, game().env("CRASH", "exit"));
        assert_eq!(read("log.txt"), log);
    }

    assert!(!game().env("CRASH", "kill").output().unwrap().status.success());
    assert_eq!(read("log-previous.txt"), log);
    exits_with(0, &mut game());
    assert!(read("crash.txt").contains("low on nuts\nThe game ended suddenly."));

    fs::remove_file(desk.path(LOGS).join("crash.txt")).unwrap();
    let crashed = game().env("CRASH", "fault").output().unwrap();
    assert!(!crashed.status.success());
    // On Windows, .NET ends the process itself, so the report is made at the next start.
    if cfg!(windows) {
        exits_with(0, &mut game());
    } else {
        assert!(String::from_utf8_lossy(&crashed.stderr).contains("crash.txt"));
        assert!(
            read("crash.txt").contains("crashed with SIG") && read("crash.txt").contains("libc.so")
        );
    }
    assert!(read("crash.txt").contains("low on nuts"));
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "no variable moves the data folder")]
fn a_game_that_a_player_started_logs_dotnets_last_words() {
    let desk = Desk::with_script("", r#"Environment.FailFast("out of nuts");"#);
    exits_with(0, &mut desk.export("p", "out"));
    let mut game = desk.game("out", "");
    #[cfg(target_os = "linux")]
    let x = crate::support::Xvfb::start();
    #[cfg(target_os = "linux")]
    game.env("DISPLAY", x.display());
    assert!(!game.output().unwrap().status.success());
    // On Windows the log becomes the report only at the next start.
    let file = desk.path(LOGS).join(if cfg!(windows) { "log.txt" } else { "crash.txt" });
    let text = String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
    assert!(text.contains("out of nuts") && text.contains("S.OnCreate"), "{text}");
    assert!(text.contains("\nGPU: ") && !text.contains("The game closed"), "{text}");

    let awkward = if cfg!(windows) { "a;b" } else { "a:b" };
    fs::rename(desk.path("out"), desk.path(awkward)).unwrap();
    exits_with(1, &mut desk.game(awkward, "--headless --frames 1")).says(&["Rename the folder"]);
}
