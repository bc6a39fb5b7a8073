//! `filbert inspect`: prints an asset's facts.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use filbert::Error;
use filbert::assets::import::{ImportSettings, inspect};

#[derive(clap::Args)]
pub struct InspectArgs {
    /// An image, model, material, tile map, tileset, sprite sheet, scene, sound, font or other asset
    file: PathBuf,

    /// Print one JSON object instead of a line for each fact
    #[arg(long)]
    json: bool,
}

pub fn run(args: &InspectArgs) -> Result<(), Error> {
    let facts = inspect(&args.file, &ImportSettings::default())?;
    let text = if args.json { facts.to_json() + "\n" } else { facts.to_string() };
    match std::io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` may leave once it has what it wants.
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Write { path: "standard output".into(), cause })
        }
        _ => Ok(()),
    }
}
