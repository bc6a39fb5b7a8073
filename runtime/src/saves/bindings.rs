//! Saved games.

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::Effects;
use filbert_scene::script_api::ScriptApi;

use crate::{Error, Saves};

pub(crate) fn add(api: &mut ScriptApi) {
    api.describe_class("Saves", "Saved games: named texts that outlast the process.");
    api.add(
        "Saves.Write(name, text)",
        "Saves text under a name, for this player. The write is atomic, so a crash leaves either \
         the old text or the new.",
        |world: &mut World, name: String, text: String| {
            saves(world)?.in_step(Effects::of(world)).write(&name, text.as_bytes())
        },
    )
    .add(
        "Saves.Read(name)",
        "Returns the text that was last saved under a name, or null.",
        |world: &mut World, name: String| -> Result<_, Error> {
            let bytes = saves(world)?.in_step(Effects::of(world)).read(&name)?;
            Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
        },
    )
    .add(
        "Saves.Delete(name)",
        "Deletes a save, if it exists.",
        |world: &mut World, name: String| saves(world)?.in_step(Effects::of(world)).delete(&name),
    )
    .add_getter("Saves.Folder", "The folder that holds the saves.", |world: &mut World| {
        saves(world).map(|saves| saves.folder().to_string_lossy().into_owned())
    });
}

fn saves(world: &World) -> Result<Saves, Error> {
    let assets = world.resource::<Assets>();
    Saves::of_project(assets.ok_or_else(|| Error::Save("there is no project".into()))?.project())
}
