//! The files that are built into the command: samples, templates and the engine's source.

mod rust;
mod sample;
mod template;

pub(crate) use rust::player_crate;
pub use sample::Sample;
pub(crate) use template::Template;

/// Written by `build.rs`: each file's path in the repository and then its bytes, both prefixed by
/// their length.
static BUNDLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/bundle"));

/// The files whose paths start with `prefix`, each with the rest of its path.
fn files_under(prefix: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let mut rest = BUNDLE;
    let mut part = move || {
        let (length, after) = rest.split_first_chunk()?;
        let (bytes, after) = after.split_at(u64::from_le_bytes(*length) as usize);
        rest = after;
        Some(bytes)
    };
    let files = std::iter::from_fn(move || Some((str::from_utf8(part()?).ok()?, part()?)));
    files.filter_map(move |(path, bytes)| Some((path.strip_prefix(prefix)?, bytes)))
}

/// A text file, by its path in the repository.
fn text_of(path: &str) -> &'static str {
    let file = files_under(path).find(|(rest, _)| rest.is_empty());
    file.and_then(|(_, bytes)| str::from_utf8(bytes).ok()).unwrap_or_default()
}
