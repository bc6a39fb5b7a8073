//! From `.cs` files to an assembly, or to messages.

use std::{fs, path::Path, process::Command};

use filbert_scripting::{Dotnet, ScriptAssembly, ScriptError, Source};

use crate::game::{Game, compile};

#[test]
fn a_folder_is_compiled_as_people_save_it() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    assert!(ScriptAssembly::compile_folder(root).unwrap().is_none());

    fs::create_dir(root.join("my scripts")).unwrap();
    fs::write(root.join("my scripts/Héros.CS"), "\u{feff}class Héros : Base\r\n{\r\n}\r\n")
        .unwrap();
    fs::write(root.join("Base.cs"), b"// caf\xE9\nabstract class Base : Filbert.Entity;").unwrap();
    fs::write(root.join("Empty.cs"), "").unwrap();
    let assembly = ScriptAssembly::compile_folder(root).unwrap().unwrap();
    assert_eq!(assembly.classes()[0].name, "Héros");
    assert!(!assembly.is_outdated());

    fs::write(root.join("Empty.cs"), "class Oops\r\n{\r\n\tint F() => nope;\r\n}").unwrap();
    assert!(assembly.is_outdated());
    let expected = format!(
        "the scripts don't compile:\n\
         {}:3:13: The name 'nope' does not exist in the current context [CS0103]",
        root.join("Empty.cs").display()
    );
    assert_eq!(ScriptAssembly::compile_folder(root).unwrap_err().to_string(), expected);

    let missing = ScriptAssembly::compile_folder(&root.join("absent")).unwrap_err();
    assert!(missing.to_string().contains("absent"), "{missing}");
}

#[test]
fn bytes_that_are_not_utf8_are_refused_outside_comments() {
    let folder = tempfile::tempdir().unwrap();
    let errors = |code: &[u8]| {
        let comments =
            b"/// <summary>\xE9\x85</summary>\nclass A { /* \xFF */\n#region \xE9\n#endregion\n";
        fs::write(folder.path().join("A.cs"), [comments, code, b" } // \xE9"].concat()).unwrap();
        ScriptAssembly::compile_folder(folder.path()).err().map(|error| error.to_string())
    };
    assert_eq!(errors(b"string S = \"caf\xC3\xA9\";"), None);
    let garbled: [&[u8]; 5] = [
        b"string S = \"// \xE9\";",
        b"char C = '\xE9';",
        b"string S = $\"{1}\xE9\";",
        b"int caf\xE9;",
        b"i\0n\0t\0",
    ];
    for code in garbled {
        let error = errors(code).unwrap();
        let [_, first] = Vec::from_iter(error.lines())[..] else { panic!("{error}") };
        assert!(first.contains("A.cs:5:") && first.contains("save the file as UTF-8"), "{error}");
    }
    // The replacement character is text like any other.
    assert_eq!(errors("string S = \"\u{fffd}\";".as_bytes()), None);
}

#[test]
fn broken_code_gives_errors_with_their_places() {
    let deep = format!("class A {{ int x = {}1; }}", "(".repeat(2000));
    for (text, place) in [
        ("class A {\n  void F() { int x = 1 }\n}", Some((2, 24))),
        ("class A { void F() { while (true) int x = 1; } }", Some((1, 35))),
        ("class A : Filbert.Entity { [Filbert.Range(1)] public int X; }", Some((1, 29))),
        ("class A : A { }", Some((1, 7))),
        ("System.Console.WriteLine();", Some((1, 1))),
        ("\0\u{1}\u{2}", Some((1, 1))),
        (&deep, None),
    ] {
        let result = ScriptAssembly::compile(&[Source::new("A.cs", text)]);
        let Err(ScriptError::Compile(diagnostics)) = result else { panic!("{text}: {result:?}") };
        let first = diagnostics.iter().find(|diagnostic| diagnostic.is_error).unwrap();
        let location = first.location.as_ref().unwrap();
        assert!(place.is_none_or(|p| p == (location.line, location.column.unwrap())), "{first}");
    }
}

#[test]
fn likely_mistakes_get_warnings() {
    let assembly = compile(
        "using Filbert;\n\
         class A : Entity { void OnUpdate() { int unused; } [Saved] public object? O; }\n\
         class B(int n) : Entity { public int N = n; }",
    );
    let place = |warning: &filbert_scripting::Diagnostic| {
        format!("{} {}", warning.code, warning.location.as_ref().unwrap())
    };
    assert_eq!(
        assembly.warnings().iter().map(place).collect::<Vec<_>>(),
        ["CS0168 Test.cs:2:42", "FIL001 Test.cs:2:25", "FIL003 Test.cs:2:75", "FIL002 Test.cs:3:7"]
    );
    assert!(assembly.class("B").is_none());
    let miscased = compile("class C : Filbert.Entity { void onCreate() { } }");
    assert_eq!(Vec::from_iter(miscased.warnings().iter().map(place)), ["FIL001 Test.cs:1:33"]);
}

#[test]
fn a_games_own_type_wins_over_the_engines_when_both_are_imported() {
    let scripts = compile(
        "using Filbert; using Mine;
        namespace Mine {
            class Matrix4 { public static int Size = 1; }
            class SavedAttribute : System.Attribute;
        }
        class A : Entity {
            [Saved] Matrix4 _own = new Matrix4();
            void OnCreate() => Log.Info($\"{_own} {Matrix4.Size}\");
        }",
    );
    assert_eq!(scripts.warnings(), []);
    let mut game = Game::with(&scripts);
    game.spawn("", "A");
    assert_eq!(game.play(1), ["Mine.Matrix4 1"]);

    let either = "using Filbert; using System.Numerics; class B { Vector3 _either; }";
    let error = ScriptAssembly::compile(&[Source::new("B.cs", either)]).unwrap_err();
    assert!(error.to_string().contains("CS0104"), "{error}");
}

#[test]
fn the_csharp_projects_build_offline_without_warnings() {
    let output = tempfile::tempdir().unwrap();
    let built = Command::new(Dotnet::find().unwrap().program())
        .args(["build", "Filbert.Compiler", "-warnaserror", "--disable-build-servers"])
        .arg("--artifacts-path")
        .arg(output.path())
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("dotnet"))
        .env("DOTNET_CLI_HOME", output.path())
        .envs(
            ["CLI_TELEMETRY_OPTOUT", "NOLOGO", "SYSTEM_GLOBALIZATION_INVARIANT"]
                .map(|name| (format!("DOTNET_{name}"), "1")),
        )
        .env("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false")
        .env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true")
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stdout));
    let docs = fs::read_to_string(output.path().join("bin/Filbert/debug/Filbert.xml")).unwrap();
    assert!(docs.contains("P:Filbert.Entity.Translation"));
}

#[test]
fn line_endings_and_path_separators_do_not_reach_a_script() {
    let folder = tempfile::tempdir().unwrap();
    let script = "class A : Filbert.Entity {
        string Here([System.Runtime.CompilerServices.CallerFilePath] string path = \"\") => path;
        void OnCreate() => Filbert.Log.Info(Here() + @\"\r\n\".Length);
    }";
    fs::create_dir(folder.path().join("scripts")).unwrap();
    fs::write(folder.path().join("scripts/A.cs"), script).unwrap();
    let mut game = Game::with(&ScriptAssembly::compile_folder(folder.path()).unwrap().unwrap());
    game.spawn("", "A");
    assert_eq!(game.play(1), ["scripts/A.cs1"]);
}
