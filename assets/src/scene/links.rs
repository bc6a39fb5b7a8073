//! Makes a scene's links between entities only once all of them have been written.
//!
//! Text, a pack and a copy all write links in depth-first order and make them last. A target's
//! sources therefore have the same order, and hooks see the same world, however a scene arrives.

use filbert_ecs::{World, WorldError};
use filbert_scene::StableId;

use super::diagnostic::{Diagnostic, Reported, Severity};
use super::{Origin, Scene};

/// Runs `work` inside [`World::defer_links`]. A link that would close a cycle doesn't fail a load:
/// it stays in its source's value, and the first such link's error is returned too.
pub(super) fn link_after<T>(
    world: &mut World,
    work: impl FnOnce(&mut World) -> T,
) -> (T, Option<WorldError>) {
    let mut result = None;
    let refusal = world.defer_links(|world| result = Some(work(world))).err();
    (result.expect("the work has run"), refusal)
}

impl Scene {
    /// Like [`link_after`], but warns of a refused link, at its source's line.
    pub(super) fn link_after<T>(
        &self,
        world: &mut World,
        reported: &Reported,
        work: impl FnOnce(&mut World) -> T,
    ) -> T {
        let (result, refusal) = link_after(world, work);
        if let Some(WorldError::RelationCycle { relation, from, to }) = refusal
            && let Some((from, to)) = world.get::<StableId>(from).zip(world.get::<StableId>(to))
        {
            let source = self.entities.iter().find(|entity| entity.id == *from);
            let cause = format!(
                "{relation}: a link from entity {} to entity {} would make a cycle; it is kept, \
                 but does nothing",
                from.0, to.0
            );
            let diagnostic = Diagnostic::new(Severity::Warning, format!("{relation}:cycle"), cause);
            reported.warn_once(&diagnostic.at(self, source.map_or(Origin(0), |it| it.line)));
        }
        result
    }
}
