//! Runs the programs that install and fetch things.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use filbert::Error;

/// Whether a program can be started.
pub(super) fn has(program: &str) -> bool {
    let mut command = Command::new(program);
    command.arg("--version").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.status().is_ok()
}

/// Runs a command with this process's output, and fails if it does.
pub(super) fn run(command: &mut Command) -> Result<(), Error> {
    let program = Path::new(command.get_program()).display().to_string();
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::Target(format!("{program} failed ({status})"))),
        Err(cause) => Err(Error::Target(format!("{program} cannot be started: {cause}"))),
    }
}

/// Whether Rust has its standard library for a target triple.
pub(super) fn rust_has_target(triple: &str) -> bool {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let printed = rustc.args(["--print", "target-libdir", "--target", triple]).output();
    printed.is_ok_and(|it| Path::new(String::from_utf8_lossy(&it.stdout).trim()).is_dir())
}
