//! A glTF file's JSON and buffers, and errors that name the item at fault and its line.

use filbert_assets::{Error, Place, Result, excerpt};
use gltf_json::validation::Checked;
use gltf_json::{self as json, Index};
use serde::Deserialize;

use crate::sources::Sources;
use crate::text::{Json, base64};

/// Like `gltf_json::Root`, but more lenient in the parts where that type refuses valid files.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Root {
    pub accessors: Vec<json::Accessor>,
    pub animations: Vec<Named>,
    pub buffers: Vec<json::Buffer>,
    pub buffer_views: Vec<json::buffer::View>,
    pub cameras: Vec<json::Camera>,
    pub extensions: json::extensions::Root,
    pub extensions_required: Vec<String>,
    pub extensions_used: Vec<String>,
    pub images: Vec<json::Image>,
    pub materials: Vec<json::Material>,
    pub meshes: Vec<json::Mesh>,
    pub nodes: Vec<json::Node>,
    pub samplers: Vec<json::texture::Sampler>,
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub skins: Vec<Named>,
    pub textures: Vec<json::Texture>,
}

#[derive(Deserialize)]
pub struct Named {
    pub name: Option<String>,
}

#[derive(Deserialize)]
pub struct Scene {
    pub name: Option<String>,
    #[serde(default)]
    pub nodes: Vec<Index<json::Node>>,
}

pub struct Document<'a> {
    pub root: Root,
    json: Json<'a>,
    buffers: Vec<Vec<u8>>,
}

/// Reads the file's JSON, and its binary chunk if it is a GLB.
pub fn unpack(sources: &mut Sources) -> Result<(String, Option<Vec<u8>>)> {
    let bytes = sources.read()?;
    if !bytes.starts_with(b"glTF") {
        let text = sources.read_text()?;
        if let Some(line) = text.invalid_lines().next() {
            sources.warn(line, "a name is garbled");
        }
        return Ok((text.into_string(), None));
    }
    let cut_short = || Error::new("the GLB is cut short");
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
        Ok(u32::from_le_bytes(*word) as usize)
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(Error::new(format!("this is glTF {version}; Filbert reads version 2")));
    }
    let (mut text, mut binary, mut at) = (None, None, 12);
    while at + 8 <= length {
        let chunk = bytes.get(at + 8..at + 8 + word(at)?).ok_or_else(cut_short)?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => text = text.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at += 8 + chunk.len();
    }
    // Invalid bytes must become U+FFFD here, since scenes identify a model's parts by the names
    // that result.
    let (text, ..) =
        encoding_rs::UTF_8.decode(text.ok_or_else(|| Error::new("the GLB has no JSON"))?);
    Ok((text.trim_matches('\0').to_owned(), binary.map(<[u8]>::to_vec)))
}

impl<'a> Document<'a> {
    pub fn new(json: Json<'a>, mut binary: Option<Vec<u8>>, sources: &mut Sources) -> Result<Self> {
        let asset = json.get("asset")?.ok_or_else(|| json.error("this is not glTF: no `asset`"))?;
        let version = asset.get("version")?.map_or("2", |version| version.text.trim_matches('"'));
        if version.split('.').next() != Some("2") {
            let version = excerpt(version);
            return Err(asset.error(format!("this is glTF {version}; Filbert reads version 2")));
        }
        let mut document = Self { root: json.parse()?, json, buffers: Vec::new() };
        let load = |buffer: &json::Buffer| match &buffer.uri {
            // A buffer with no URI and no binary chunk belongs to an extension. It is an error only
            // if it is used.
            None => Ok(binary.take().unwrap_or_default()),
            Some(uri) => data_uri(uri).unwrap_or_else(|| {
                let path = sources.require("buffer", uri, 0)?;
                sources.within(&path, Sources::read)
            }),
        };
        document.buffers = document.each("buffers", &document.root.buffers, load)?;
        Ok(document)
    }

    /// Converts each item of one of the root's lists.
    pub fn each<T, U>(
        &self,
        list: &str,
        items: &[T],
        mut convert: impl FnMut(&T) -> Result<U>,
    ) -> Result<Vec<U>> {
        items.iter().enumerate().map(|(i, item)| self.in_item(list, i, convert(item))).collect()
    }

    /// Attributes an error to an item of one of the root's lists, unless the error has a place
    /// already.
    pub fn in_item<T>(&self, list: &str, index: usize, result: Result<T>) -> Result<T> {
        result.map_err(|error| {
            if error.file().is_some() || error.line().is_some() {
                return error;
            }
            let line = || Some(self.json.get(list).ok()??.items().ok()?.get(index)?.line());
            Place::line(line().unwrap_or(1)).error(format!("{list}[{index}]: {}", error.cause()))
        })
    }

    /// A view's bytes, and its stride if it has one.
    pub fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = lookup(&self.root.buffer_views, index, "buffer view")?;
        let bytes = lookup(&self.root.buffers, view.buffer, "buffer").and_then(|_| {
            let offset = view.byte_offset.map_or(0, |offset| offset.0);
            slice(&self.buffers[view.buffer.value()], offset, view.byte_length.0, "buffer")
        });
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        Ok((self.in_item("bufferViews", index.value(), bytes)?, stride))
    }
}

pub fn slice<'a>(bytes: &'a [u8], offset: u64, length: u64, whose: &str) -> Result<&'a [u8]> {
    let (end, size) = (offset.saturating_add(length), bytes.len());
    if end > size as u64 {
        return Err(Error::new(format!("it reaches byte {end}, but its {whose} has {size}")));
    }
    Ok(&bytes[offset as usize..end as usize])
}

/// Decodes a `data:` URI, or returns `None` for any other URI.
pub fn data_uri(uri: &str) -> Option<Result<Vec<u8>>> {
    let (header, data) = uri.strip_prefix("data:")?.split_once(',')?;
    let data: Vec<u8> = percent_encoding::percent_decode_str(data).collect();
    Some(if header.ends_with(";base64") { base64(&data) } else { Ok(data) })
}

pub fn lookup<'a, T>(items: &'a [T], index: Index<T>, what: &str) -> Result<&'a T> {
    items.get(index.value()).ok_or_else(|| {
        Error::new(format!("it uses {what} {index}, but the file has {}", items.len()))
    })
}

pub fn known<T: Copy>(value: &Checked<T>, what: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(Error::new(format!("the {what} is unknown"))),
    }
}
