//! `.material` files: a field a line, in the syntax of scenes.

use std::fmt::Write;
use std::path::Path;

use filbert_ecs::reflect::{Decoder, Encoder, Reflect, Value};
use filbert_scene::{AssetId, kind};

use super::Material;
use crate::data::syntax::{Comments, Entry, Format, Key, read_commented_settings};
use crate::data::{Data, overbright_color, unknown_fields};
use crate::database::{Asset, AssetType, Assets, Source};
use crate::error::{Error, Place, Result};
use crate::files::{self, FileKind};
use crate::pack::PackedAsset;

const FORMAT: Format = Format { name: "material", version: 1 };

inventory::submit!(AssetType::of::<kind::Material>().with_folder("materials"));

impl Asset for kind::Material {
    type Data = Material;

    fn import(source: &mut Source<'_>) -> Result<Material> {
        if FileKind::of(source.path()) == Some(FileKind::Material) {
            return read(source);
        }
        let mat = source.run_importer()?.downcast().ok_or_else(|| source.wrong_kind::<Self>())?;
        Ok(Material::from_imported(&mat, |file| source.assets().id_of(file.path(source.path()))))
    }

    fn placeholder() -> Material {
        Material::placeholder()
    }

    fn none() -> Material {
        Material::default()
    }

    fn unpack(packed: &PackedAsset) -> Option<Result<Material>> {
        let convert = |mat| Material::from_imported(&mat, |file| packed.link(file));
        let mat = packed.imported::<Self, _>().map(|mat| mat.map(convert));
        let decode = |bytes: Vec<u8>| {
            let value = Value::decode(&mut Decoder::new(&bytes)).ok();
            let material = value.and_then(|value| Material::from_value(&value).ok());
            material.ok_or_else(|| packed.error("this is not a material"))
        };
        mat.or_else(|| Some(packed.file()?.and_then(decode)))
    }
}

fn read(source: &mut Source<'_>) -> Result<Material> {
    let (path, assets) = (source.path().to_owned(), source.assets());
    let (mut material, shape) = (Material::default(), Material::shape());
    for Entry { name, data, line, .. } in read_commented_settings(&path, FORMAT, &[])?.0 {
        let error = |cause: String| Place::line(line).error(cause).in_file(&path);
        if name == "values" && !matches!(data, Data::Struct(_)) {
            return Err(error(format!(
                "values: expected names and values in braces, found {data}"
            )));
        }
        let data = Data::Struct(vec![(name, data)]);
        if let Some(unknown) = unknown_fields(&data, &shape) {
            source.warn(error(format!("ignoring the unknown setting {unknown}")));
        }
        if let Some(cause) = overbright_color(&data, &shape) {
            source.warn(error(cause));
        }
        let value = data.attach(&|_| None, &mut |link| {
            let id = assets.follow(link);
            if assets.path_of(id).is_some_and(|file| !file.is_file()) {
                source
                    .report_missing(error(format!("it refers to {}, which is missing", link.path)));
            }
            Some(id)
        });
        material.apply(&value).map_err(|cause| error(cause.to_string()))?;
    }
    Ok(material)
}

impl Material {
    /// Writes the material as a `.material` file, atomically. If the file exists, its comments and
    /// unknown lines are kept. If it exists and can't be read, it is left unchanged and that is an
    /// error.
    pub fn save(&self, assets: &Assets, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if FileKind::of(path) != Some(FileKind::Material) {
            return Err(Error::about(path, "a material can only be saved as a .material file"));
        }
        let (mut entries, closing) = match path.exists() {
            true => read_commented_settings(path, FORMAT, &[])?,
            false => Default::default(),
        };
        let defaults = Self::default().to_value();
        for (name, value) in self.to_value().fields() {
            let data = Data::detach(value.clone(), &|_| None, &|id| assets.link_to(id));
            match entries.iter_mut().find(|entry| entry.name == *name) {
                Some(entry) => entry.data = data,
                None if defaults.field(name) == Some(value) => {}
                None => entries.push(Entry::new(name.to_string(), data)),
            }
        }
        let mut text = format!("{FORMAT}\n");
        for Entry { name, data, comments, .. } in &entries {
            _ = writeln!(text, "{}{}: {data}", Comments("", comments), Key(name));
        }
        _ = write!(text, "{}", Comments("", &closing));
        files::write_atomically(path, text.as_bytes())
    }

    /// Replaces the id of each asset that it refers to, including its shader and its shader's textures.
    pub fn map_assets(&mut self, mut map: impl FnMut(AssetId) -> AssetId) {
        fn walk(value: &mut Value, map: &mut impl FnMut(AssetId) -> AssetId) {
            match value {
                Value::Asset(id @ 1..) => *id = map(AssetId::from_u128(*id)).to_u128(),
                Value::Struct(fields) | Value::Variant(_, fields) => {
                    fields.iter_mut().for_each(|(_, field)| walk(field, map));
                }
                _ => {}
            }
        }
        let mut value = self.to_value();
        walk(&mut value, &mut map);
        self.apply(&value).expect("only ids have changed");
    }

    /// The bytes that a pack stores. They include the fields' names, so that fields can be added
    /// later.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut out = Encoder::new();
        self.to_value().encode(&mut out);
        out.into_bytes()
    }
}
