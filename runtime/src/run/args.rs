//! The flags of `filbert run`.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

use super::ProfileArgs;
use crate::Size;

/// The flags of `filbert run`.
#[derive(Clone, Debug, Default, clap::Args)]
#[non_exhaustive]
pub struct RunArgs {
    /// Open no window, and run frames of 1/60 s as fast as possible
    #[arg(long)]
    pub headless: bool,

    /// Stop after this many frames
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,

    /// Threads in all, the main one included [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,

    /// The size of the window and of the screenshot, in pixels
    #[arg(long, value_name = "WxH", default_value_t)]
    pub size: Size,

    /// Save the last frame, as the scene's camera sees it
    #[arg(long, value_name = "F.png", value_parser = png_path_parser())]
    pub screenshot: Option<PathBuf>,

    /// Replay input from a text file of lines such as "0 press W" and "30 release W"
    #[arg(long, value_name = "F")]
    pub input: Option<PathBuf>,

    /// Record input and the frames' lengths, for --input
    #[arg(long, value_name = "F")]
    pub record: Option<PathBuf>,

    /// The seed of the game's random numbers [default: the input file's, else 0 if headless, else a
    /// fresh one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,

    /// Save the last frame's entities and components
    #[arg(long, value_name = "F.json")]
    pub dump: Option<PathBuf>,

    /// Save the last frame's counts of draw calls, sprites, meshes, lights and uploaded bytes
    #[arg(long, value_name = "F.json")]
    pub stats: Option<PathBuf>,

    /// Print "hash=" and the hash of the final state as the last line
    #[arg(long)]
    pub hash: bool,

    /// Where time and memory go.
    #[command(flatten)]
    pub profiling: ProfileArgs,
}

impl RunArgs {
    pub(super) fn output_files(&self) -> impl Iterator<Item = &PathBuf> {
        let own = [&self.screenshot, &self.record, &self.dump, &self.stats];
        own.into_iter().flatten().chain(self.profiling.output_files())
    }
}

/// A clap parser for a screenshot's path. It refuses the extensions of other image formats than PNG.
pub fn png_path_parser() -> impl TypedValueParser<Value = PathBuf> {
    const OTHERS: [&str; 10] =
        ["avif", "bmp", "exr", "gif", "jpeg", "jpg", "tga", "tif", "tiff", "webp"];
    PathBufValueParser::new().try_map(|path| {
        let extension = path.extension().unwrap_or_default();
        match OTHERS.iter().any(|other| extension.eq_ignore_ascii_case(other)) {
            true => Err("a screenshot is a PNG, so its name should end in .png"),
            false => Ok(path),
        }
    })
}
