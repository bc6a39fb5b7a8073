//! The importers take what they know of each kind of asset from the registry.

use filbert_assets::{Asset, AssetType, Result, Source, import_into, register};
use filbert_import::{ImportSettings, inspect};

use crate::support::Folder;

filbert_scene::asset_kinds! {
    /// A `.playlist` file, which names a sound on each line.
    Playlist,
}

register!(AssetType::of::<Playlist>().with_extensions(&["playlist"]));

impl Asset for Playlist {
    type Data = ();

    fn import(source: &mut Source<'_>) -> Result<()> {
        for (name, line) in source.read_text()?.lines().zip(1..) {
            if !name.ends_with(".wav") {
                return Err(source.error(Some(line), "expected a sound"));
            }
            source.depends_on(&source.path().with_file_name(name));
        }
        Ok(())
    }

    fn placeholder() {}
}

#[test]
fn inspecting_a_registered_kind_gives_its_name_or_its_fault() {
    let (folder, settings) = (Folder::new(), ImportSettings::default());
    let facts = inspect(folder.write("a.playlist", "a.wav\nb.wav\na.wav"), &settings).unwrap();
    assert_eq!(facts.to_json(), r#"{"kind":"Playlist","dependencies":2}"#);
    assert_eq!(facts.to_string(), "kind: Playlist\ndependencies: 2\n");

    let broken = folder.write("b.playlist", "a.wav\nsilence");
    let error = inspect(&broken, &settings).unwrap_err();
    assert_eq!(error.to_string(), format!("{}:2: expected a sound", broken.display()));
    let unknown = inspect(folder.write("c.unknown", ""), &settings).unwrap_err();
    assert_eq!(unknown.cause(), "Filbert has no importer for .unknown files");
}

#[test]
fn the_engines_kinds_register_their_own_settings_and_folders() {
    for (kind, file, setting) in
        [("Sound", "a.wav", "mono"), ("Model", "a.obj", "scale"), ("Font", "a.ttf", "face")]
    {
        for found in [AssetType::named(kind), AssetType::of_file(file.as_ref())] {
            let defaults = found.unwrap().settings().unwrap().read(file.as_ref()).unwrap();
            assert!(defaults.fields().iter().any(|(name, _)| name == setting), "{kind}");
        }
    }

    let folder = Folder::new();
    let written =
        import_into(folder.write("a.grid", "1 2\n"), folder.path("game")).unwrap().written;
    assert_eq!(written, [folder.path("game/maps/a.grid")]);
}
