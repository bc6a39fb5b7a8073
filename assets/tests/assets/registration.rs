//! A game teaches the database a kind of asset, and foreign formats, from outside the engine.

use std::fs;
use std::path::Path;

use filbert_assets::{
    Asset, AssetType, Assets, Dependency, Error, FileRef, FileRole, ImportedData, Importer, Pack,
    Packable, PackedAsset, Project, Result, Scene, SceneEntity, SceneFormat, Source, import_into,
    open, read_text, register,
};
use filbert_ecs::Reflect;
use filbert_scene::{AssetRef, StableId, asset_kinds, kind};
use serde::{Deserialize, Serialize};

use crate::support::{Folder, scene_text, world_of};

asset_kinds! {
    /// A number in a `.score` file, which the kind reads itself.
    Score,
    /// A portrait's image, which an importer reads from a `.face` file.
    Portrait,
    /// A `.bundle` file, which names another file on each line.
    Bundle,
}

#[derive(Clone, Default, Reflect)]
struct ScoreSettings {
    bonus: u32,
}

register!(
    AssetType::of::<Score>()
        .with_extensions(&["score"])
        .with_settings::<ScoreSettings>()
        .with_folder("scores")
);

impl Asset for Score {
    type Data = u32;

    fn import(source: &mut Source<'_>) -> Result<u32> {
        let score: u32 = source.read_text()?.parse().map_err(|it| source.error(Some(1), it))?;
        Ok(score + source.settings::<ScoreSettings>().bonus)
    }

    fn placeholder() -> u32 {
        0
    }
}

register!(AssetType::of::<Bundle>().with_extensions(&["bundle"]).with_folder("bundles"));

impl Asset for Bundle {
    type Data = ();

    fn import(source: &mut Source<'_>) -> Result<()> {
        for name in source.read_text()?.lines() {
            source.depends_on(&source.path().with_file_name(name));
        }
        Ok(())
    }

    fn placeholder() {}
}

#[derive(Default, Serialize, Deserialize)]
pub struct Face(FileRef);

impl Packable for Face {
    const TAG: u32 = 1000;

    fn references(&mut self) -> Vec<(&mut FileRef, FileRole)> {
        vec![(&mut self.0, FileRole::Required)]
    }
}

impl Asset for Portrait {
    type Data = Face;

    fn import(source: &mut Source<'_>) -> Result<Face> {
        source.import::<Self>()
    }

    fn placeholder() -> Face {
        Face::default()
    }

    fn unpack(packed: &PackedAsset) -> Option<Result<Face>> {
        packed.imported::<Self, _>()
    }
}

struct FaceImporter;

register!(&FaceImporter as &dyn Importer);

impl Importer for FaceImporter {
    fn name(&self) -> &'static str {
        "Faces"
    }

    fn identify(&self, path: &Path) -> Option<AssetType> {
        (path.extension()? == "face").then_some(AssetType::of::<Portrait>())
    }

    fn import(&self, source: &mut Source<'_>) -> Result<ImportedData> {
        self.dependencies(source.path())?.0.iter().for_each(|image| source.requires(image));
        Ok(ImportedData::new(Face(FileRef(source.read_text()?))))
    }

    fn dependencies(&self, file: &Path) -> Result<(Vec<Dependency>, Vec<Error>)> {
        let path = FileRef(read_text(file)?).path(file);
        let image =
            Dependency { found: path.is_file(), path, referrer: file.into(), ..Default::default() };
        Ok((vec![image], Vec::new()))
    }
}

/// A `.crowd` file holds how many entities its scene has.
struct Crowds;

register!(&Crowds as &dyn SceneFormat);

impl SceneFormat for Crowds {
    fn name(&self) -> &'static str {
        "Crowds"
    }

    fn reads(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "crowd")
    }

    fn read(&self, path: &Path, _: &Project) -> Result<Scene> {
        let count: u64 = read_text(path)?.parse().map_err(|cause| Error::about(path, cause))?;
        let entities = (1..=count).map(|id| SceneEntity::new(StableId(id))).collect();
        Ok(Scene::from_entities(entities, Some(path)))
    }
}

/// Cooks the project `game`, deletes it, and opens the pack.
fn packed(folder: &Folder, project: &Project) -> Assets {
    let pack = folder.path("game.pack");
    Pack::cook(&Assets::new(project.clone()), &pack, || world_of(project)).unwrap();
    fs::remove_dir_all(folder.path("game")).unwrap();
    Assets::with_pack(Project::bare(folder.path("game")), Pack::open(pack).unwrap())
}

#[test]
fn a_kind_with_its_own_extension_is_imported_checked_reloaded_and_packed() {
    let folder = Folder::new();
    let project = folder.project("game");
    let written = import_into(folder.write("best.score", "7"), project.root()).unwrap().written;
    assert_eq!(written, [folder.path("game/scores/best.score")]);
    let sidecar = folder.read("game/scores/best.score.meta");
    assert!(sidecar.ends_with("bonus: 0\n"), "{sidecar}");

    let score =
        |assets: &Assets| *assets.get(AssetRef::<Score>::new(assets.id_of("scores/best.score")));
    let assets = Assets::new(project.clone());
    assert_eq!((score(&assets), assets.check("scores/best.score")), (7, vec![]));
    folder.write("game/scores/best.score.meta", sidecar.replace("bonus: 0", "bonus: 100"));
    assets.refresh();
    assert_eq!(score(&assets), 107);

    let broken = folder.write("game/broken.score", "many");
    assert_eq!(assets.check(&broken)[0].line(), Some(1));
    let refused = Pack::cook(&assets, folder.path("game.pack"), || world_of(&project));
    assert_eq!(refused.unwrap_err().file(), Some(&*broken));
    fs::remove_file(broken).unwrap();
    assert_eq!(score(&packed(&folder, &project)), 107);
}

#[test]
fn a_broken_file_of_a_registered_kind_is_not_imported() {
    let folder = Folder::new();
    let broken = folder.write("broken.score", "many");
    let error = import_into(&broken, folder.path("game")).unwrap_err();
    assert_eq!((error.file(), error.line()), (Some(&*broken), Some(1)));
    assert!(!folder.path("game").exists());
}

/// Writes `old/kit/a.bundle`, and returns the files that it needs, itself included. They form a
/// cycle, and one that is named is missing.
fn write_bundle(folder: &Folder) -> [&'static str; 5] {
    folder.write("old/kit/a.bundle", "../b.bundle\ngone.txt");
    folder.write("old/b.bundle", "kit/a.bundle\nhero.face\nnotes.json");
    folder.write("old/hero.face", "hero.png");
    folder.png("old/hero.png", 9);
    folder.write("old/notes.json", "[]");
    folder.png("old/unused.png", 1);
    ["b.bundle", "hero.face", "hero.png", "kit/a.bundle", "notes.json"]
}

#[test]
fn a_registered_kind_is_imported_with_all_that_it_depends_on() {
    let folder = Folder::new();
    let needed = write_bundle(&folder).map(|name| folder.path("game/bundles/a").join(name));
    let import = || import_into(folder.path("old/kit/a.bundle"), folder.path("game")).unwrap();
    assert_eq!(import().written, needed);
    assert!(import().written.is_empty());
}

#[test]
fn an_imported_scene_brings_what_its_registered_kinds_depend_on() {
    let folder = Folder::new();
    folder.project("old");
    let needed = write_bundle(&folder).map(|name| folder.path("game").join(name));
    let scene = scene_text(r#"entity 1 { Loot: { bundle: asset("kit/a.bundle") } }"#);
    let report = import_into(folder.write("old/z.scene", scene), folder.path("game")).unwrap();
    assert_eq!(report.written, [&needed[..], &[folder.path("game/z.scene")]].concat());
}

#[test]
fn a_scene_that_a_registered_kind_depends_on_is_imported_once_with_its_assets() {
    let folder = Folder::new();
    folder.project("old");
    folder.write("old/a.bundle", "b.scene");
    folder.png("old/c.png", 9);
    let inner = r#"entity 1 { Loot: { bundle: asset("a.bundle"), icon: asset("c.png") } }"#;
    folder.write("old/b.scene", scene_text(inner));
    let outer = scene_text(r#"entity 1 { Loot: { bundle: asset("a.bundle") } }"#);
    let report = import_into(folder.write("old/d.scene", outer), folder.path("game")).unwrap();
    let names = ["a.bundle", "b.scene", "c.png", "d.scene"];
    assert_eq!(report.written, names.map(|name| folder.path("game").join(name)));
}

#[test]
fn an_importers_data_is_packed_with_the_files_that_it_names() {
    let folder = Folder::new();
    let project = folder.project("game");
    folder.write("game/hero.face", "../hero.png");
    let faults = Assets::new(project.clone()).check("hero.face");
    assert!(faults[0].cause().ends_with("hero.png, which is missing"), "{faults:?}");

    folder.png("hero.png", 9);
    let assets = packed(&folder, &project);
    fs::remove_file(folder.path("hero.png")).unwrap();
    let id = assets.id_of("hero.face");
    let face = assets.get(AssetRef::<Portrait>::new(id));
    assert_eq!(assets.texture(assets.id_within(id, &face.0).into()).pixels()[0], 9);
}

#[test]
fn a_scene_format_opens_and_is_packed_as_a_prefab() {
    let folder = Folder::new();
    let project = folder.project("game");
    assert_eq!(open(folder.write("game/a.crowd", "3")).unwrap().scene.entities.len(), 3);

    folder.write("game/level.scene", scene_text(r#"entity 1 from asset("a.crowd") {}"#));
    let assets = packed(&folder, &project);
    let prefab = assets.get(AssetRef::<kind::Prefab>::new(assets.id_of("a.crowd")));
    assert_eq!(prefab.scene.entities.len(), 3);
}
