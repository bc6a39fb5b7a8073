//! The flags of `filbert run` that say where time and memory go.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::{App, Error};

/// The most spans in a trace. They take 32 MB of memory and about 100 MB of JSON, which viewers can
/// still open.
const MAX_SPANS: usize = 1_000_000;

const STANDARD_OUTPUT: &str = "-";

/// The flags of `filbert run` that say where time and memory go.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Profiling")]
#[non_exhaustive]
pub struct ProfileArgs {
    /// Print the time of each system, C# class and GPU pass
    #[arg(long)]
    pub profile: bool,

    /// Save those times as CSV
    #[arg(long, value_name = "F.csv")]
    pub profile_csv: Option<PathBuf>,

    /// Save a Chrome trace, for Perfetto
    #[arg(long, value_name = "F.json")]
    pub trace: Option<PathBuf>,

    /// Save what orders the systems, and the critical path: for Graphviz if F is a .dot or .gv
    #[arg(long, value_name = "F")]
    pub schedule: Option<PathBuf>,

    /// Print each archetype's rows, bytes and spare capacity
    #[arg(long)]
    pub tables: bool,
}

impl ProfileArgs {
    pub(super) fn output_files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.profile_csv, &self.trace, &self.schedule].into_iter().flatten()
    }

    pub(super) fn needs_times(&self) -> bool {
        self.profile || self.output_files().next().is_some()
    }

    pub(super) fn start(&self, app: &mut App) {
        if self.trace.is_some() {
            app.schedule.start_profiling_with_trace(MAX_SPANS);
        } else if self.needs_times() {
            app.schedule.start_profiling();
        }
    }

    pub(super) fn write(&self, app: &mut App) -> Result<(), Error> {
        wait_for_gpu(app);
        if let Some(profile) = app.schedule.profile() {
            if self.profile {
                print(&profile)?;
                if app.engine().gpu().is_some_and(|gpu| !gpu.has_timestamps()) {
                    log::warn!("this GPU has no timestamps, so its passes were not timed");
                }
            }
            if let Some(path) = &self.profile_csv {
                save(path, |out| profile.write_csv(out))?;
            }
        }
        if let (Some(path), Some(trace)) = (&self.trace, app.schedule.trace()) {
            if trace.dropped_spans != 0 {
                log::warn!("{}: holds only the run's last {MAX_SPANS} calls", path.display());
            }
            save(path, |out| trace.write_json(out))?;
        }
        if let Some(path) = &self.schedule {
            let report = app.schedule.report(&mut app.world)?;
            match path.extension().map(|it| it.to_ascii_lowercase()) {
                Some(it) if it == "dot" || it == "gv" => save(path, |out| report.write_dot(out))?,
                _ => save(path, |out| writeln!(out, "{report}"))?,
            }
        }
        if self.tables { print(&app.world.table_report()) } else { Ok(()) }
    }
}

/// Waits for the GPU while profiling, which collects the passes' times. It also stops a headless
/// run from queuing frames faster than the GPU draws them.
pub(super) fn wait_for_gpu(app: &App) {
    if let Some(gpu) = app.engine().gpu().filter(|_| app.schedule.is_profiling()) {
        gpu.wait();
    }
}

fn print(text: &impl std::fmt::Display) -> Result<(), Error> {
    save(Path::new(STANDARD_OUTPUT), |out| writeln!(out, "{text}"))
}

fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    if path == Path::new(STANDARD_OUTPUT) {
        return match write(&mut io::stdout()) {
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => result.map_err(Error::writing(Path::new("standard output"))),
        };
    }
    let mut bytes = Vec::new();
    write(&mut bytes).map_err(Error::writing(path))?;
    super::outputs::save(path, &bytes)
}
