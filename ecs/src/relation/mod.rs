//! Relationships: links from one entity, the *source*, to another, the *target*.
//!
//! Each kind of link is a type that implements [`Relation`]. Its links live in one [`Relations`]
//! store outside the tables, so they move no row and make no archetype.

mod authored;
mod edit;
mod erased;
mod kinds;
mod lists;
mod ordered;
mod paged_vec;
mod reflected;
mod store;
mod value;
mod walk;

pub(crate) use authored::DeferredLinks;
pub(crate) use kinds::Kinds;
pub use lists::Related;
pub use ordered::OrderedEntities;
pub use store::Relations;
pub(crate) use walk::Ascent;

use crate::{Reflect, World};

/// A kind of relationship. A value of the type is the data of one link.
///
/// ```
/// use filbert_ecs::prelude::*;
/// use filbert_ecs::Relation;
///
/// #[derive(Clone, Default, Reflect)]
/// struct Likes(f32);
///
/// impl Relation for Likes {
///     const MANY_TARGETS: bool = true;
/// }
///
/// let mut world = World::new();
/// world.register_relation::<Likes>();
/// let [alice, bob] = [(); 2].map(|()| world.spawn(()));
/// world.relate(alice, Likes(0.5), bob)?;
/// assert!(world.relations::<Likes>().unwrap().sources(bob).eq([alice]));
/// # Ok::<(), filbert_ecs::WorldError>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind of relationship",
    note = "derive `Clone`, `Default` and `Reflect` for it, and add `impl Relation for {Self} {{}}`"
)]
pub trait Relation: Reflect {
    /// Whether a source may have several targets. If not, a new link replaces the source's old one.
    const MANY_TARGETS: bool = false;

    /// Whether a link that would close a cycle is refused.
    const ACYCLIC: bool = false;

    /// What happens to a source when its target is despawned.
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::Unlink;

    /// Where a world keeps the links. By default the store is a resource of its own.
    ///
    /// Override this and [`store_mut`](Self::store_mut) to keep it in a field of a larger resource.
    /// Insert that resource before registering the kind.
    #[inline]
    fn store(world: &World) -> Option<&Relations<Self>> {
        world.resource()
    }

    /// The same store as [`store`](Self::store) gives, for writing.
    #[inline]
    fn store_mut(world: &mut World) -> Option<&mut Relations<Self>> {
        world.resource_mut()
    }
}

/// What happens to a source when its target is despawned. The link itself always goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnTargetDespawn {
    /// The source lives on.
    Unlink,
    /// The source is despawned too, before the call that despawned the target returns.
    DespawnSource,
    /// The source is despawned if that was its last target.
    DespawnSourceIfLast,
}
