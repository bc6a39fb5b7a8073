//! Writes a pack's bytes.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use filbert_scene::AssetId;

use super::{Content, Entry, HEADER_BYTES, MAGIC, Metadata, Pack, VERSION, compression, encode};
use crate::error::{Error, Result};
use crate::files;
use crate::texture::Texture;

/// A pack that is being written; see [`Pack::write`].
#[derive(Debug)]
pub struct PackWriter<'a> {
    file: &'a mut File,
    path: &'a Path,
    length: u64,
    entries: Vec<Entry>,
    /// Whether entries are compressed, where that is worth it.
    pub(crate) compresses: bool,
    /// The write error, if there has been one. The file may then hold part of an entry.
    failure: Option<Error>,
}

impl Pack {
    /// Writes a pack of whatever `fill` adds, atomically.
    pub fn write(
        path: impl AsRef<Path>,
        fill: impl FnOnce(&mut PackWriter<'_>) -> Result<()>,
    ) -> Result<()> {
        let (path, mut filled) = (path.as_ref(), Ok(()));
        let written = files::stream_atomically(path, |file| {
            file.write_all(&[0; HEADER_BYTES])?;
            let length = HEADER_BYTES as u64;
            let (entries, compresses) = (Vec::new(), false);
            let mut writer = PackWriter { file, path, length, entries, compresses, failure: None };
            filled = fill(&mut writer);
            filled.clone().map_err(io::Error::other)?;
            let PackWriter { file, length, entries, .. } = writer;
            let lengths = Vec::from_iter(entries.iter().map(|entry| entry.original_length));
            file.write_all(&encode(&(entries, lengths)))?;
            file.seek(SeekFrom::Start(0))?;
            file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes()].concat())
        });
        filled.and(written)
    }
}

impl PackWriter<'_> {
    /// Adds a texture. `name` is its path as scenes write it.
    pub fn add_texture(&mut self, id: AssetId, name: &str, texture: &Texture) -> Result<()> {
        let (width, height, settings) =
            (texture.image.width, texture.image.height, texture.settings.clone());
        self.add(id, name, Content::Texture { width, height, settings }, texture.pixels())
    }

    pub(crate) fn add(
        &mut self,
        id: AssetId,
        name: &str,
        content: Content,
        bytes: &[u8],
    ) -> Result<()> {
        let compressed = self.compresses.then(|| compression::compress(&content, bytes)).flatten();
        let original_length = compressed.is_some().then_some(bytes.len() as u64);
        let bytes = compressed.as_deref().unwrap_or(bytes);
        self.file.write_all(bytes).map_err(|error| self.fail(&error))?;
        let start = self.length;
        self.length += bytes.len() as u64;
        let (id, name) = (id.to_u128(), name.to_owned());
        self.entries.push(Entry { id, name, bytes: start..self.length, content, original_length });
        Ok(())
    }

    pub(crate) fn add_metadata(
        &mut self,
        asset: AssetId,
        metadata: Metadata,
        bytes: &[u8],
    ) -> Result<()> {
        let (id, name) = metadata.entry_key(asset);
        self.add(id, &name, Content::File, &encode(&bytes))
    }

    /// The assets that have been added as files.
    pub(crate) fn files(&self) -> impl Iterator<Item = AssetId> {
        let files = self.entries.iter().filter(|entry| matches!(entry.content, Content::File));
        files.map(|entry| AssetId::from_u128(entry.id))
    }

    pub(crate) fn entry_count(&self) -> usize {
        self.entries.len()
    }

    /// Removes all but the first `count` entries. It fails if any write has failed.
    pub(crate) fn truncate(&mut self, count: usize) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        self.entries.truncate(count);
        self.length = self.entries.last().map_or(HEADER_BYTES as u64, |last| last.bytes.end);
        let cut = self.file.set_len(self.length).and_then(|()| self.file.seek(SeekFrom::End(0)));
        cut.map(drop).map_err(|error| self.fail(&error))
    }

    fn fail(&mut self, error: &io::Error) -> Error {
        self.failure.insert(Error::about(self.path, format!("cannot be saved: {error}"))).clone()
    }
}
