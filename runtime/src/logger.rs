//! Prints messages on standard error.

use std::fmt;
use std::io::Write;
use std::sync::LazyLock;

use log::{Level, LevelFilter, Log, Metadata, Record};

/// The level that `FILBERT_LOG` asks for, which then applies to every library too.
static CHOSEN_LEVEL: LazyLock<Option<LevelFilter>> =
    LazyLock::new(|| std::env::var("FILBERT_LOG").ok()?.parse().ok());

/// Libraries whose messages are hidden by default. They warn of much that a user can do nothing
/// about, and they also return their real failures as errors.
const QUIET_LIBRARIES: [&str; 7] =
    ["wgpu", "naga", "winit", "calloop", "sctk", "tracing", "symphonia"];

/// Prints the engine's, the game's and scripts' messages, from `info` up, on standard error.
///
/// `FILBERT_LOG=debug` (or `off`, `error`, `warn`, `info`, `trace`) sets the level, and shows the
/// graphics libraries' messages too.
#[derive(Clone, Copy, Debug, Default)]
pub struct StderrLogger;

impl StderrLogger {
    /// Makes this the process's logger, unless it has one.
    pub fn install() {
        Self::install_wrapper(&Self);
    }

    /// Like [`install`](Self::install), for a logger of your own that passes its records on to this
    /// one. `FILBERT_LOG` sets its level too.
    pub fn install_wrapper(wrapper: &'static dyn Log) {
        if log::set_logger(wrapper).is_ok() {
            log::set_max_level(Self::max_level());
        }
    }

    fn max_level() -> LevelFilter {
        CHOSEN_LEVEL.unwrap_or(LevelFilter::Info)
    }
}

impl Log for StderrLogger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        let is_quiet = || QUIET_LIBRARIES.iter().any(|name| metadata.target().starts_with(name));
        metadata.level() <= Self::max_level() && (CHOSEN_LEVEL.is_some() || !is_quiet())
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            // If standard error is closed, there is nowhere to report the failure.
            let _ = writeln!(std::io::stderr().lock(), "{}", Line(record));
        }
    }

    fn flush(&self) {}
}

/// A message, with its level in front.
pub(crate) struct Line<'a>(pub &'a Record<'a>);

impl fmt::Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.0.level() {
            Level::Error => "error: ",
            Level::Warn => "warning: ",
            Level::Info => "",
            Level::Debug | Level::Trace => "debug: ",
        };
        write!(f, "{prefix}{}", self.0.args())
    }
}
