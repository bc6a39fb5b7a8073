//! The `.meta` file beside an asset: its id and its import settings.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use filbert_ecs::Reflect;
use filbert_scene::AssetId;
use uuid::Uuid;

use super::fingerprint::Fingerprint;
use crate::data::Data;
use crate::data::syntax::{
    Comments, Entry, Format, Key, QuotedPath, apply_settings, read_commented_settings,
};
use crate::error::{Error, Place, Result};
use crate::files::{self, paths};

const FORMAT: Format = Format { name: "asset", version: 1 };

/// The contents of a `.meta` file. An asset that has no such file gets the default.
#[derive(Default)]
pub struct Sidecar {
    pub id: Option<AssetId>,
    /// The asset's path when the sidecar was written, which tells an original from its copy.
    pub path: Option<String>,
    /// The fingerprint by which the asset is recognised if it moves without its sidecar.
    pub content: Option<Fingerprint>,
    /// The other lines, which the asset's importer interprets.
    pub settings: Vec<Entry>,
    /// The comments that belong to no setting.
    comments: Vec<String>,
    /// Whether the `.meta` file is another program's. The sidecar is then empty, and can't be
    /// written.
    pub is_foreign: bool,
}

impl Sidecar {
    pub fn path(asset: &Path) -> PathBuf {
        asset.with_added_extension("meta")
    }

    /// The id in an asset's sidecar. A broken sidecar is reported when the asset is loaded.
    pub fn id_of(asset: &Path) -> Option<AssetId> {
        Self::read(asset).ok()?.id
    }

    /// An asset's sidecar, unless it can't be read or is another program's.
    pub fn read_own(asset: &Path) -> Option<Self> {
        Self::read(asset).ok().filter(|sidecar| !sidecar.is_foreign)
    }

    /// Whether the sidecar was written for the file at this path, rather than being moved or copied
    /// here.
    pub fn was_written_at(&self, root: &Path, asset: &Path) -> bool {
        self.path.as_ref() == Some(&paths::relative(root, asset))
    }

    pub fn read(asset: &Path) -> Result<Self> {
        let path = Self::path(asset);
        if !path.exists() {
            return Ok(Self::default());
        }
        let (entries, closing) = match read_commented_settings(&path, FORMAT, &["path"]) {
            Err(_) if files::is_foreign(&path) => {
                return Ok(Self { is_foreign: true, ..Self::default() });
            }
            read => read?,
        };
        let mut sidecar = Self::default();
        for entry in entries {
            match (&*entry.name, &entry.data) {
                ("id", _) => sidecar.id = Some(parse_id(&entry).map_err(|e| e.in_file(&path))?),
                ("path", Data::String(text)) => sidecar.path = Some(text.clone()),
                ("content", Data::String(text)) => sidecar.content = Fingerprint::parse(text),
                _ => {
                    sidecar.settings.push(entry);
                    continue;
                }
            }
            sidecar.comments.extend(entry.comments);
        }
        sidecar.comments.extend(closing);
        Ok(sidecar)
    }

    pub fn write(&self, asset: &Path) -> Result<()> {
        if self.is_foreign {
            let cause = "this is another program's file, so Filbert keeps no settings in it";
            return Err(Error::about(&Self::path(asset), cause));
        }
        let mut text = format!("{FORMAT}\n{}", Comments("", &self.comments));
        text.extend(self.id.map(|id| format!("id: \"{id}\"\n")));
        text.extend(self.path.as_ref().map(|path| format!("path: {}\n", QuotedPath(path))));
        text.extend(
            self.content.as_ref().map(|it| format!("content: {}\n", Data::String(it.to_string()))),
        );
        for Entry { name, data, comments, .. } in &self.settings {
            _ = writeln!(text, "{}{}: {data}", Comments("", comments), Key(name));
        }
        files::stream_without_folder_sync(&Self::path(asset), |file| {
            file.write_all(text.as_bytes())
        })
    }
}

/// Reads the import settings in a file's sidecar, such as
/// [`TextureSettings`](crate::TextureSettings). A file with no sidecar has the defaults.
pub fn sidecar_settings<T: Reflect>(asset: &Path) -> Result<T> {
    let mut settings = T::default();
    apply_settings(&mut settings, Sidecar::read(asset)?.settings, &Sidecar::path(asset))?;
    Ok(settings)
}

fn parse_id(entry: &Entry) -> Result<AssetId> {
    let id = match &entry.data {
        Data::String(text) => Uuid::try_parse(text).ok().filter(|id| !id.is_nil()),
        _ => None,
    };
    let cause = || format!("id: expected a UUID in quotes, found {}", entry.data);
    id.map(AssetId).ok_or_else(|| Place::line(entry.line).error(cause()))
}
