//! Chooses how a run loads assets: in fixed frames if it must be repeatable, and otherwise as they
//! become ready, with hot reloading.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use filbert_assets::{Admission, Assets, Progress, Sidecars};
use filbert_ecs::IncludeDisabled;
use filbert_scene::Sprite;

use super::RunArgs;
use crate::App;

/// Loads the scene's textures in parallel, before the first frame.
pub(super) fn prepare(app: &mut App, args: &RunArgs) {
    let assets = app.engine().assets().clone();
    let sprites = app.world.iter_filtered::<&Sprite, IncludeDisabled>();
    let mut textures: Vec<_> = sprites.filter_map(|sprite| sprite.texture.id()).collect();
    textures.sort_unstable();
    textures.dedup();
    for id in textures {
        if !assets.contains(id) {
            // Loading the texture logs a warning, which is wanted even in a run that draws nothing.
            assets.texture(id.into());
        } else if app.engine().gpu().is_some() {
            assets.load::<filbert_scene::kind::Texture>(id.into());
        }
    }
    wait(&assets);

    if is_live(args) {
        if !app.engine().is_packed() {
            app.world.insert_transient(assets.watch(Sidecars::Leave, || ()));
        }
        if args.screenshot.is_none() {
            assets.set_admission(Admission::WhenReady);
        }
    }
}

/// Whether changed files are reloaded during play. They must not be in a run that has to be
/// repeatable.
pub(super) fn is_live(args: &RunArgs) -> bool {
    !args.headless && args.input.is_none() && args.record.is_none()
}

fn wait(assets: &Assets) {
    let (mut terminal, mut is_shown) = (std::io::stderr(), false);
    loop {
        let progress @ Progress { done, total, .. } =
            assets.wait_for_loads(Duration::from_millis(200));
        if progress.is_finished() {
            break;
        } else if terminal.is_terminal() {
            is_shown = write!(terminal, "\rLoading {done} of {total} assets").is_ok();
        }
    }
    if is_shown {
        _ = write!(terminal, "\r\x1b[K");
    }
}
