//! The player's language, which enters a game as recorded input.

use filbert_ecs::World;
use filbert_scene::Effects;
use filbert_scene::script_api::ScriptApi;

/// The player's language as a BCP 47 tag, such as `de-DE`, or `en` if the system names none. It is
/// recorded, so a replay gives the language of the player who made it.
pub fn player_language(effects: &mut Effects) -> String {
    effects.input("language", || {
        // "C" and "POSIX" are locales, but not languages.
        let is_language = |tag: &String| !matches!(tag.as_str(), "" | "C" | "POSIX");
        sys_locale::get_locale().filter(is_language).unwrap_or_else(|| "en".into())
    })
}

pub(crate) fn add_bindings(api: &mut ScriptApi) {
    api.add_getter(
        "Application.Language",
        "The player's language as a tag such as `de-DE`, or `en` if the system names none. A \
         replay gives the language that was recorded.",
        |world: &mut World| player_language(Effects::of(world)),
    );
}
