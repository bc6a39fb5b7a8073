//! Writes the Markdown reference of the C# API. `Reference/ApiReference.cs` generates the pages.

use std::{fs, path::Path};

use crate::{
    ScriptError, Source, compile,
    messages::{CompilerJob, ReferenceReply},
    stored, toolchain,
};

/// Writes a reference of every public C# type, member and callback into a folder, as Markdown pages
/// whose index is `README.md`. Each one that has no documentation is logged as a warning.
///
/// `generated` comes from [`generate_api`](crate::generate_api).
pub fn write_reference(folder: &Path, generated: &Source) -> Result<(), ScriptError> {
    let hand_written = toolchain::api_sources().map(|(path, text)| Source::new(path, text));
    let sources = Vec::from_iter(hand_written.chain([generated.clone()]));
    let reply: ReferenceReply = compile::run(CompilerJob::Reference, &sources, &[])?;
    for name in &reply.undocumented {
        log::warn!("{name} has no documentation");
    }
    fs::create_dir_all(folder).map_err(ScriptError::io(folder))?;
    let mut pages = reply.pages.iter();
    pages.try_for_each(|page| stored::write_atomically(folder, &page.file, page.text.as_bytes()))
}
