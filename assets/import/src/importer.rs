//! Registers this crate's formats with the asset database.

use std::path::Path;

use filbert_assets::{AssetType, Dependency, Error, ImportedData, Importer, Result, Source};

use crate::format::Format;
use crate::imported::{Import, ImportSettings, Imported, import};

/// The importer of every [`Format`].
struct BuiltIn;

filbert_assets::register!(&BuiltIn as &dyn Importer);

impl Importer for BuiltIn {
    fn name(&self) -> &'static str {
        "Filbert"
    }

    fn identify(&self, path: &Path) -> Option<AssetType> {
        AssetType::named(Format::of(path)?.kind_name())
    }

    fn import(&self, source: &mut Source<'_>) -> Result<ImportedData> {
        let mut settings = ImportSettings::default();
        match Format::of(source.path()) {
            Some(format) if format.is_model() => settings.model = source.settings(),
            Some(Format::Sound) => settings.sound = source.settings(),
            Some(Format::Font) => settings.font = source.settings(),
            _ => {}
        }
        // A game's pack may hold a sound as its file. The export has reported any warnings.
        #[cfg(feature = "audio")]
        if source.project().kind() == filbert_assets::ProjectKind::Packed
            && Format::of(source.path()) == Some(Format::Sound)
        {
            let sound = crate::sound::from_bytes(source.read()?, settings.sound, |_| ());
            return sound.map(ImportedData::new).map_err(|error| source.error(None, error.cause()));
        }
        let Import { asset, dependencies, warnings } = import(source.path(), &settings)?;
        dependencies.iter().for_each(|dependency| source.requires(dependency));
        warnings.into_iter().for_each(|warning| source.warn(warning));
        Ok(match asset {
            Imported::Model(model) => ImportedData::new(model),
            Imported::Material(material) => ImportedData::new(material),
            Imported::TileMap(map) => ImportedData::new(map),
            Imported::Tileset(tileset) => ImportedData::new(tileset),
            Imported::TileGrid(grid) => ImportedData::new(grid),
            Imported::SpriteSheet(sheet) => ImportedData::new(sheet),
            Imported::Sound(sound) => ImportedData::new(sound),
            Imported::Font(font) => ImportedData::new(font),
        })
    }

    fn dependencies(&self, path: &Path) -> Result<(Vec<Dependency>, Vec<Error>)> {
        import(path, &ImportSettings::default()).map(|it| (it.dependencies, it.warnings))
    }

    fn is_fallback(&self) -> bool {
        true
    }

    fn shared_extensions(&self) -> &[&str] {
        // `.tsx` is TypeScript's too.
        &["json", "xml", "tsx"]
    }

    fn text_extensions(&self) -> &[&str] {
        &["csv", "tsv", "txt"]
    }

    fn embeds_images(&self, path: &Path) -> bool {
        Format::of(path) == Some(Format::TiledMap)
    }

    fn embedded_image(
        &self,
        file: &Path,
        number: usize,
        source: &mut Source<'_>,
    ) -> Result<Option<Vec<u8>>> {
        let import = import(file, &ImportSettings::default())?;
        import.dependencies.iter().for_each(|tileset| source.depends_on(&tileset.path));
        let Imported::TileMap(map) = import.asset else { return Ok(None) };
        Ok(map.embedded_images().nth(number).map(<[u8]>::to_vec))
    }
}
