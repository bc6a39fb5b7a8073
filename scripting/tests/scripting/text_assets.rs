//! Scripts read the project's text files, and are warned off reading them with `System.IO`.

use crate::game::{Game, compile, playing};
use crate::project::{Files, spawn};

const READER: &str = r#"using Filbert; using System.Linq;
    class Reader : Entity {
        public TextAsset Table;
        [Transient] string last;
        void OnUpdate(float delta) {
            if (ReferenceEquals(last, Table.Text)) return;
            last = Table.Text;
            Log.Info(last);
            Log.Info(string.Join("/", Table.ReadLines()));
            Log.Info(string.Join("/", Table.ReadCsv().Select(row => string.Join("|", row))));
        }
    }
    class Finder : Entity {
        void OnStart() {
            Log.Info($"{TextAsset.Exists("a.txt")} {TextAsset.Exists("b.txt")}");
            Log.Info(TextAsset.At("a.txt").ReadCsv('=')[0][1]);
            foreach (var path in new[] { "b.txt", "latin.txt", "project.filbert", null }) {
                try { _ = (path is null ? default : TextAsset.At(path)).Text; }
                catch (System.InvalidOperationException e) { Log.Info("threw " + e.Message); }
            }
        }
    }"#;

#[test]
fn a_saved_text_is_read_however_it_was_saved_and_reloads() {
    let mut game = Game::new(READER);
    let files = Files::of(&mut game);
    let utf16 = "\u{feff}id;é\r\n\"a;b\";0,5\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    files.write("a.csv", Vec::from_iter(utf16));
    spawn(&mut game, "Reader", r#"Table: asset("a.csv")"#);
    assert_eq!(game.play(3), ["id;é\n\"a;b\";0,5\n", "id;é/\"a;b\";0,5", "id|é/a;b|0,5"]);
    files.write("a.csv", "\u{feff}x,y");
    assert_eq!(game.play(3), ["x,y", "x,y", "x|y"]);
}

#[test]
fn a_text_that_cannot_be_read_throws_with_the_cause() {
    let mut game = Game::new(READER);
    let files = Files::of(&mut game);
    files.write("a.txt", "key=a,b");
    files.write("latin.txt", b"one\ncaf\xe9");
    spawn(&mut game, "Finder", "");
    let log = game.play(1);
    assert_eq!(log[..2], ["True False", "a,b"]);
    let thrown = Vec::from_iter(log.iter().filter(|line| line.starts_with("threw")));
    let causes = [
        "The project has no \"b.txt\".",
        "latin.txt:2: this is not UTF-8 text; save the file as UTF-8",
        "project.filbert: this kind of file can't be read as a TextAsset",
        "The TextAsset has not been set.",
    ];
    assert!(thrown.len() == 4 && thrown.iter().zip(causes).all(|(a, b)| a.ends_with(b)), "{log:?}");
}

#[test]
fn reading_the_project_with_system_io_is_warned_of() {
    let _playing = playing();
    let source = r#"using System; using System.IO; using static System.IO.File;
        static class Saves { public static string Folder => Environment.GetEnvironmentVariable("A"); }
        class Loader {
            const string Folder = "data";
            public string Saved = "data/a.txt";
            string Of(string name) => $"{Folder}/{name}.json";
            string Load(string path) => File.ReadAllText(path); // warns
            string LoadSave(string path) => File.ReadAllText(path);
            void Run(string name) {
                File.Exists("data/weapons.csv"); // warns
                ReadAllLines(Saved); // warns
                File.ReadAllText(Of(name)); // warns
                Load("a.txt");
                using var a = new StreamReader("data/" + name); // warns
                using StreamReader b = new(Path.Combine(Folder, name)); // warns
                Directory.GetFiles(Path.Combine(AppContext.BaseDirectory, "data")); // warns
                File.OpenRead(Directory.GetCurrentDirectory() + "/a.txt"); // warns
                string later;
                later = string.Format("levels/{0}.txt", 1);
                File.Open(later, FileMode.Open); // warns
                foreach (var file in new[] { "a.csv" }) File.ReadLines(file); // warns

                LoadSave(Path.Combine(Saves.Folder, "slot.json"));
                File.ReadAllText($"{Saves.Folder}/slot.json");
                File.ReadAllText("/etc/hostname");
                File.ReadAllText(@"C:\games\a.txt");
                File.ReadAllText(Path.Combine("data", "/tmp/a"));
                File.ReadAllText(Path.Combine(Path.GetTempPath(), "a.txt"));
                File.ReadAllText(name);
                File.WriteAllText("log.txt", "");
                File.Open("log.txt", FileMode.Create);
                new StreamReader(new MemoryStream()).ReadLine();
                string cycle = name;
                cycle = cycle + "x";
                File.Exists(cycle);
            }
        }"#;
    let expected = (1..).zip(source.lines()).filter(|(_, line)| line.ends_with("// warns"));
    let assembly = compile(source);
    let warnings = Vec::from_iter(assembly.warnings().iter().filter(|it| it.code == "FIL015"));
    let lines = warnings.iter().map(|it| it.location.as_ref().unwrap().line);
    assert_eq!(Vec::from_iter(lines), Vec::from_iter(expected.map(|(number, _)| number)));
    assert!(warnings[0].message.contains("TextAsset.At(path)"));
}
