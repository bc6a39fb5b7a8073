//! An export holds only the parts of .NET that its game can reach.

use super::*;

/// The names and the total size of the files in an export's .NET runtime.
fn runtime(desk: &Desk) -> (Vec<String>, u64) {
    let files = files_under(&desk.path("out/bin/dotnet"));
    let names = files.iter().map(|file| filbert_files::paths::name_of(file)).collect();
    (names, files.iter().map(|file| file.metadata().unwrap().len()).sum())
}

#[test]
fn a_simple_game_gets_little_of_dotnet_and_its_faults_still_have_lines() {
    let desk = Desk::with_script("", r#"throw new InvalidOperationException("no nuts");"#);
    exits_with(0, &mut desk.export("p", "out"));
    let (names, bytes) = runtime(&desk);
    assert!(bytes < 36_500_000, "{bytes} bytes: {names:?}");
    exits_with(1, &mut desk.game("out", "--headless --frames 1")).says(&["no nuts", "S.cs:2"]);
}

#[test]
fn what_a_script_uses_or_names_is_kept() {
    let code = r#"
        var packed = new System.IO.MemoryStream();
        using (var zip = new System.IO.Compression.GZipStream(packed, System.IO.Compression.CompressionLevel.Optimal, true))
            zip.Write(new byte[1000]);
        dynamic number = 20;
        Log.Info(string.Join(" ",
            System.Xml.Linq.XElement.Parse("<a b='c'/>").Attribute("b")!.Value,
            System.Text.RegularExpressions.Regex.Match("ab12", "[0-9]+"),
            System.Text.Json.JsonSerializer.Serialize(new[] { new Vector2(1, 2) }),
            Convert.ToHexString(System.Security.Cryptography.SHA256.HashData([]))[..4],
            packed.Length < 100,
            (int)(number + 1),
            Type.GetType("System.Formats.Tar.TarFile, System.Formats.Tar", true)!.Name));"#;
    let desk = Desk::with_script("", code);
    let expected = exits_with(0, &mut desk.run("p --headless --frames 1")).err;
    assert!(
        expected.contains("c 12 [") && expected.contains("] E3B0 True 21 TarFile"),
        "{expected}"
    );
    exits_with(0, &mut desk.export("p", "out"));
    let printed = exits_with(0, &mut desk.game("out", "--headless --frames 1")).err;
    assert!(printed.contains("] E3B0 True 21 TarFile"), "{printed}");
    assert!(!runtime(&desk).0.contains(&"System.Net.Mail.dll".into()));
}

#[test]
fn a_setting_keeps_what_only_a_computed_name_reaches() {
    let code = r#"System.Reflection.Assembly.Load(string.Join('.', "System", "Net", "Mail"));"#;
    for (settings, status) in [("", 1), ("export: { whole_runtime: true }", 0)] {
        let desk = Desk::with_script(settings, code);
        exits_with(0, &mut desk.export("p", "out"));
        let printed = exits_with(status, &mut desk.game("out", "--headless --frames 1"));
        assert_eq!(printed.err.contains("whole_runtime"), status == 1, "{}", printed.err);
    }
}
