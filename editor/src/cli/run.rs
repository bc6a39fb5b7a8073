//! `filbert run`.

use std::path::PathBuf;

use filbert::run::{RunArgs, run};
use filbert::{Error, StderrLogger};
use filbert_files::WorkFolder;

use crate::Sample;

#[derive(clap::Args)]
pub struct RunCommand {
    /// A project (its folder or its file), a scene, or a Hazel .hproj or .hazel
    #[arg(required_unless_present = "sample")]
    path: Option<PathBuf>,

    /// Play a built-in sample instead
    #[arg(long, value_name = "NAME", conflicts_with = "path")]
    sample: Option<Sample>,

    #[command(flatten)]
    flags: RunArgs,
}

impl RunCommand {
    pub fn run(self) -> Result<(), Error> {
        StderrLogger::install();
        let Some(sample) = self.sample else {
            return run(&self.path.unwrap_or_default(), &self.flags, |engine| engine);
        };
        // Unpack a fresh copy, so that a sample always plays as it was shipped.
        let path = std::env::temp_dir();
        let folder = WorkFolder::new(&path, "filbert-sample-")
            .map_err(|cause| Error::Write { path, cause })?;
        run(&sample.unpack_with(folder.path(), "")?, &self.flags, |engine| engine)
    }
}
