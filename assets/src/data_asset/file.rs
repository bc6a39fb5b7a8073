//! `.dataasset` files: a `class` line and then a field a line, in the syntax of scenes.

use std::fmt;
use std::path::Path;

use filbert_ecs::reflect::Value;
use filbert_scene::{AssetId, DataAsset, kind};

use crate::data::syntax::{
    Comments, Entry, Format, Key, ListOfStructs, parse_settings, parse_text,
};
use crate::data::{AssetLink, Data};
use crate::database::{Asset, AssetType, Assets, Source};
use crate::error::{Error, Place, Result};
use crate::files::{self, Text, paths};

/// The extension of a data asset, without its dot.
pub const DATA_ASSET_EXTENSION: &str = "dataasset";

const FORMAT: Format = Format { name: "data", version: 1 };
/// The key that names the class. It is a keyword in C#, so no field has this name.
const CLASS: &str = "class";

/// Whether a file is a data asset, judged by its extension in any letter case.
pub fn is_data_asset(path: &Path) -> bool {
    paths::extension(path) == DATA_ASSET_EXTENSION
}

/// A data asset as it is written, with its comments and its links' paths.
pub(crate) struct DataFile {
    pub class: String,
    /// The line that names the class, and the comments that belong to it.
    class_line: u32,
    opening_comments: Vec<String>,
    pub fields: Vec<Entry>,
    closing_comments: Vec<String>,
}

impl DataFile {
    fn new(class: &str) -> Self {
        let (class_line, opening_comments, fields, closing_comments) = Default::default();
        Self { class: class.to_owned(), class_line, opening_comments, fields, closing_comments }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(files::read(path)?, path)
    }

    /// Parses the bytes of the file at `path`.
    fn parse(bytes: Vec<u8>, path: &Path) -> Result<Self> {
        let parsed = parse_text(&Text::decode_owned(bytes), |it| parse_settings(it, FORMAT, &[]));
        let (mut fields, closing_comments) = parsed.map_err(|error| error.in_file(path))?;
        let Some(index) = fields.iter().position(|entry| entry.name == CLASS) else {
            let cause = "it names no C# class; add a line such as `class: \"Weapon\"`";
            return Err(Place::line(1).error(cause).in_file(path));
        };
        let Entry { data, line, comments, .. } = fields.remove(index);
        match data {
            Data::String(class) if !class.is_empty() => Ok(Self {
                class,
                class_line: line,
                opening_comments: comments,
                fields,
                closing_comments,
            }),
            other => {
                let cause = format!("class: expected a C# class's name in quotes, found {other}");
                Err(Place::line(line).error(cause).in_file(path))
            }
        }
    }

    /// Calls `visit` on each link that refers to an asset.
    pub fn visit_links(&mut self, mut visit: impl FnMut(&mut AssetLink)) {
        for entry in &mut self.fields {
            entry.data.visit_mut(&mut |data| match data {
                Data::Asset(link) if *link != AssetLink::default() => visit(link),
                _ => {}
            });
        }
    }

    pub fn strip_comments(&mut self) {
        (self.opening_comments, self.closing_comments) = Default::default();
        self.fields.iter_mut().for_each(|entry| entry.comments.clear());
    }

    /// Replaces the fields. One whose value is the same stays as it was written.
    fn set_fields(&mut self, fields: &Value, assets: &Assets) {
        let mut old: Vec<_> = std::mem::take(&mut self.fields).into_iter().map(Some).collect();
        for (name, value) in fields.fields() {
            let data = || Data::detach(value.clone(), &|_| None, &|id| assets.link_to(id));
            let found = old.iter_mut().find_map(|it| it.take_if(|entry| entry.name == *name));
            self.fields.push(match found {
                Some(entry) if to_value(&entry.data, |it| assets.follow(it)) == *value => entry,
                Some(entry) => Entry { data: data(), ..entry },
                None => Entry::new(name.clone(), data()),
            });
        }
        // The comments of a line that is gone stay in their place, where a renamed field now is.
        for (index, entry) in old.into_iter().enumerate().rev() {
            let heir = self.fields.get_mut(index).map(|it| &mut it.comments);
            let comments = entry.into_iter().flat_map(|it| it.comments);
            heir.unwrap_or(&mut self.closing_comments).splice(..0, comments);
        }
    }
}

impl fmt::Display for DataFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = Data::String(self.class.clone());
        writeln!(f, "{FORMAT}\n{}{CLASS}: {class}", Comments("", &self.opening_comments))?;
        for Entry { name, data, comments, .. } in &self.fields {
            writeln!(f, "{}{}: {}", Comments("", comments), Key(name), ListOfStructs(data))?;
        }
        Comments("", &self.closing_comments).fmt(f)
    }
}

/// Converts a field's value. An asset that is written as `asset(none)` is not followed.
fn to_value(data: &Data, mut follow: impl FnMut(&AssetLink) -> AssetId) -> Value {
    data.attach(&|_| None, &mut |link| (*link != AssetLink::default()).then(|| follow(link)))
}

inventory::submit!(AssetType::of::<kind::DataAsset>().with_extensions(&[DATA_ASSET_EXTENSION]));

impl Asset for kind::DataAsset {
    type Data = DataAsset;

    fn import(source: &mut Source<'_>) -> Result<DataAsset> {
        let (path, assets) = (source.path().to_owned(), source.assets());
        if !is_data_asset(&path) {
            return Err(source.error(None, format!("this is not a .{DATA_ASSET_EXTENSION} file")));
        }
        let file = DataFile::parse(source.read()?, &path)?;
        let (mut fields, mut lines) = (Vec::new(), vec![(CLASS.into(), file.class_line)]);
        for Entry { name, data, line, .. } in file.fields {
            let value = to_value(&data, |link| {
                let id = assets.follow(link);
                assets.path_of(id).inspect(|used| source.depends_on(used));
                if !assets.contains(id) {
                    let used = assets.name_of(id).unwrap_or_else(|| id.to_string());
                    let cause = format!("{name}: it refers to {used}, which is missing");
                    source.report_missing(source.error(Some(line), cause));
                }
                id
            });
            lines.push((name.clone(), line));
            fields.push((name, value));
        }
        let mut asset = DataAsset::new(file.class, Value::Struct(fields));
        (asset.file, asset.lines) = (path, lines);
        Ok(asset)
    }

    fn placeholder() -> DataAsset {
        DataAsset::default()
    }
}

impl Assets {
    /// Writes a data asset's file, atomically. If the file exists, its comments are kept. If it
    /// exists and can't be read, it is left unchanged and that is an error.
    pub fn save_data_asset(&self, asset: &DataAsset, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if !is_data_asset(path) {
            let cause = format!("a data asset can only be saved as a .{DATA_ASSET_EXTENSION} file");
            return Err(Error::about(path, cause));
        }
        let mut file = match path.exists() {
            true => DataFile::read(path)?,
            false => DataFile::new(&asset.class),
        };
        file.class.clone_from(&asset.class);
        file.set_fields(&asset.fields, self);
        files::write_atomically(path, file.to_string().as_bytes())
    }
}
