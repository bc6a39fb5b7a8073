//! Writes what a run was asked for.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use filbert_render::{Output, RenderStats};
use serde_json::json;

use super::{RunArgs, dump};
use crate::{App, Error, Player};

/// Checks that every output can be written, so that a mistyped path is refused before a long run.
pub(super) fn check_paths(args: &RunArgs) -> Result<(), Error> {
    let mut seen = HashSet::new();
    for path in args.output_files() {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let cause = if path.is_dir() {
            io::Error::new(ErrorKind::IsADirectory, "it is a folder")
        } else if folder.is_some_and(|folder| !folder.is_dir()) {
            io::Error::new(ErrorKind::NotFound, "its folder does not exist")
        } else if is_replaced(path)
            && !seen.insert(std::path::absolute(path).unwrap_or(path.into()))
        {
            io::Error::new(ErrorKind::InvalidInput, "it is named for two outputs")
        } else if let Err(cause) = try_writing(path) {
            cause
        } else {
            continue;
        };
        return Err(Error::writing(path)(cause));
    }
    Ok(())
}

/// Whether writing replaces what is there. Standard output, pipes and devices append instead.
fn is_replaced(path: &Path) -> bool {
    path != Path::new("-") && (path.is_file() || !path.exists())
}

/// Tests that a file can be written, and leaves it as it was. Pipes and devices are not tried, as opening one can have effects.
fn try_writing(path: &Path) -> io::Result<()> {
    if path.is_file() {
        return fs::File::options().append(true).open(path).map(drop);
    }
    match fs::File::create_new(path).map(drop) {
        Ok(()) => fs::remove_file(path),
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(()),
        Err(cause) => Err(cause),
    }
}

/// Writes every output. A failure doesn't stop the others, and the first error is returned.
pub(super) fn write(args: &RunArgs, player: &mut Player) -> Result<(), Error> {
    let recording = args.record.as_ref().zip(player.recording.as_ref());
    let recorded = recording.map_or(Ok(()), |(path, recording)| recording.save(path));
    // The hash is taken before any further drawing, so that asking for a screenshot doesn't change
    // it.
    let hash = args.hash.then(|| player.app.world.state_hash()).transpose();
    let dump = |path| write_json(path, &dump::dump(&player.app.world, player.frames()));
    let dumped = args.dump.as_deref().map_or(Ok(()), dump);
    let profiled = args.profiling.write(&mut player.app);
    let drawn = write_drawn(args, player);
    let printed = hash.map_err(Error::from).and_then(|hash| hash.map_or(Ok(()), print_hash));
    recorded.and(dumped).and(profiled).and(drawn).and(printed)
}

/// Records the saved-game accesses that `OnDestroy` made, so that a replay doesn't repeat them.
/// `known` is the number of the last frame's facts that are recorded already.
pub(super) fn record_last_facts(
    args: &RunArgs,
    player: &mut Player,
    known: usize,
) -> Result<(), Error> {
    let facts = &player.app.facts()[known..];
    match args.record.as_ref().zip(player.recording.as_mut()).filter(|_| !facts.is_empty()) {
        Some((path, recording)) => {
            recording.push_facts(facts);
            recording.save(path)
        }
        None => Ok(()),
    }
}

/// Writes the outputs that need the GPU: the statistics and the screenshot.
fn write_drawn(args: &RunArgs, player: &mut Player) -> Result<(), Error> {
    if let Some(gpu) = player.app.engine().gpu() {
        // The GPU may still be working on the last frames, and a lost device shows only after them.
        gpu.wait();
        gpu.check()?;
    }
    // A run may end before the first frame that was to be drawn.
    let is_drawn = player.app.world.resource().is_some_and(|it: &RenderStats| it.has_camera);
    if player.frames() == 0 || player.ended_early() && !is_drawn {
        player.app.draw()?;
    }
    let stats = player.app.world.resource::<RenderStats>().copied();
    if stats.is_some_and(|stats| !stats.has_camera) {
        log::warn!("the scene has no active camera, so nothing is drawn but its UI");
    }
    if let (Some(path), Some(stats)) = (&args.stats, stats) {
        let counts = json!({
            "draw_calls": stats.draw_calls,
            "sprites": stats.sprites,
            "circles": stats.circles,
            "meshes": stats.meshes,
            "lights": stats.lights,
            "uploaded_bytes": stats.uploaded_bytes,
        });
        write_json(path, &counts)?;
    }
    if let Some(path) = &args.screenshot {
        if !args.headless {
            player.app.draw()?;
        }
        save_picture(&player.app, path)?;
    }
    Ok(())
}

fn print_hash(hash: u64) -> Result<(), Error> {
    match writeln!(io::stdout(), "hash={hash:016x}") {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::writing(Path::new("standard output"))(cause))
        }
        _ => Ok(()),
    }
}

fn save_picture(app: &App, path: &Path) -> Result<(), Error> {
    let target = app.world.resource::<Output>().and_then(|output| output.target.as_ref());
    let (gpu, target) = app.engine().gpu().zip(target).expect("a screenshot's run has a target");
    Ok(target.read(gpu)?.save_png(path)?)
}

fn write_json(path: &Path, value: &serde_json::Value) -> Result<(), Error> {
    save(path, format!("{value:#}\n").as_bytes())
}

/// Writes an output. A regular file is replaced atomically. A pipe, or a link such as
/// `/dev/stdout`, is written to directly.
pub(super) fn save(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    match path.symlink_metadata() {
        Ok(metadata) if !metadata.is_file() => fs::write(path, bytes).map_err(Error::writing(path)),
        _ => Ok(filbert_assets::write_atomically(path, bytes)?),
    }
}
