//! A logger that doesn't repeat itself, for commands that read a file once for each use of it.

use std::collections::BTreeSet;
use std::sync::Mutex;

use filbert::StderrLogger;
use log::{Log, Metadata, Record};

pub(super) struct OnceLogger(Mutex<BTreeSet<String>>);

impl OnceLogger {
    pub fn install() {
        static LOGGER: OnceLogger = OnceLogger(Mutex::new(BTreeSet::new()));
        StderrLogger::install_wrapper(&LOGGER);
    }
}

impl Log for OnceLogger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        StderrLogger.enabled(metadata)
    }

    fn log(&self, record: &Record) {
        let message = format!("{} {}", record.level(), record.args());
        if self.0.lock().map_or(true, |mut said| said.insert(message)) {
            StderrLogger.log(record);
        }
    }

    fn flush(&self) {}
}
