//! Files that hold one reflected struct, a field a line: project files and sidecars.

use std::path::Path;

use filbert_ecs::prelude::*;

use super::{Comments, Entry, Format, Key, ListOfStructs, Reader, first_repeat};
use crate::data::{Data, unknown_fields};
use crate::error::{Place, Result};

/// Reads a file's lines. The values of `path_names` are read as paths.
pub(crate) fn read_settings(
    path: &Path,
    format: Format,
    path_names: &[&str],
) -> Result<Vec<Entry>> {
    read_commented_settings(path, format, path_names).map(|(entries, _)| entries)
}

/// Like [`read_settings`], and also returns the comments that follow the last line.
pub(crate) fn read_commented_settings(
    path: &Path,
    format: Format,
    path_names: &[&str],
) -> Result<(Vec<Entry>, Vec<String>)> {
    super::parse_file(path, |text| parse_settings(text, format, path_names))
}

/// Like [`read_commented_settings`], for a file's text.
pub(crate) fn parse_settings(
    text: &str,
    format: Format,
    path_names: &[&str],
) -> Result<(Vec<Entry>, Vec<String>)> {
    let mut reader = Reader::new(text, format)?;
    let mut entries = Vec::new();
    while reader.peek()?.is_some() {
        entries.push(reader.entry(path_names)?);
    }
    match first_repeat(&entries, |entry| &entry.name) {
        Some(Entry { name, line, .. }) => {
            Err(Place::line(*line).error(format!("`{name}` is given twice")))
        }
        None => Ok((entries, reader.take_comments()?)),
    }
}

/// Sets a struct's fields from the lines of the file at `path`. A line with no such field gets a
/// warning, since it may be misspelt or from a newer version.
pub(crate) fn apply_settings<T: Reflect>(to: &mut T, lines: Vec<Entry>, path: &Path) -> Result<()> {
    let shape = T::shape();
    for Entry { name, data, line, .. } in lines {
        let error = |cause: String| Place::line(line).error(cause).in_file(path);
        let data = Data::Struct(vec![(name, data)]);
        if let Some(unknown) = unknown_fields(&data, &shape) {
            log::warn!("{}", error(format!("ignoring the unknown setting {unknown}")));
        }
        let value = data.attach(&|_| None, &mut |link| link.id);
        to.apply(&value).map_err(|cause| error(cause.to_string()))?;
    }
    Ok(())
}

pub(crate) fn settings_text(format: Format, settings: &impl Reflect) -> String {
    let mut text = format!("{format}\n");
    if let Data::Struct(fields) = Data::of(settings) {
        text.extend(fields.iter().map(|(name, data)| format!("{}: {data}\n", Key(name))));
    }
    text
}

/// The text of a file, with each setting that differs between `old` and `new` rewritten. The other
/// settings and the comments are kept.
pub(crate) fn changed_settings_text<T: Reflect>(
    path: &Path,
    format: Format,
    path_names: &[&str],
    [old, new]: [&T; 2],
) -> Result<String> {
    let (mut entries, last_comments) = read_commented_settings(path, format, path_names)?;
    if let (Data::Struct(old), Data::Struct(new)) = (Data::of(old), Data::of(new)) {
        for (name, data) in new.into_iter().filter(|field| !old.contains(field)) {
            match entries.iter_mut().find(|entry| entry.name == name) {
                Some(entry) => entry.data = data,
                None => entries.push(Entry::new(name, data)),
            }
        }
    }
    let line = |Entry { name, data, comments, .. }: &Entry| {
        format!("{}{}: {}\n", Comments("", comments), Key(name), ListOfStructs(data))
    };
    let lines: String = entries.iter().map(line).collect();
    Ok(format!("{format}\n{lines}{}", Comments("", &last_comments)))
}
