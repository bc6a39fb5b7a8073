//! Keeps flags apart from components. Any empty type could be either, so its first use in a world
//! decides, and the other use then panics rather than matching nothing.

use std::any::TypeId;

use super::{ComponentId, ComponentInfo, Components};
use crate::names::short_type_name;

/// What a world uses a type as. Registering a type does not decide it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    Undecided,
    /// A component, a resource or an event.
    Value,
    Flag,
}

impl ComponentInfo {
    /// Whether the world uses it as a [flag](crate::World::set_flag), rather than as a component.
    #[inline]
    pub fn is_flag(&self) -> bool {
        self.usage == Usage::Flag
    }

    /// Whether it may be used in this way. Only an empty Rust type can be a flag.
    pub(crate) fn allows(&self, usage: Usage) -> bool {
        let can_be_flag = self.layout.size() == 0 && self.type_id.is_some();
        match (self.usage, usage) {
            (Usage::Undecided, Usage::Flag) => can_be_flag,
            (Usage::Undecided, _) | (_, Usage::Undecided) => true,
            (decided, _) => decided == usage,
        }
    }

    /// Panics, saying what to do, unless it may be used in this way.
    pub(crate) fn check(&self, usage: Usage) {
        let name = self.name();
        match usage {
            _ if self.allows(usage) => {}
            Usage::Flag => panic!(
                "`{name}` is a component in this world, so it cannot also be a flag; use `insert`, \
                 `remove` and `With`, or else make it a flag everywhere, with `register_flag`"
            ),
            _ => panic!(
                "`{name}` is a flag in this world, so it cannot also be a component; use \
                 `set_flag`, `flag`, `Flagged`, `Unflagged` and `HasFlag`"
            ),
        }
    }
}

/// Panics, saying what to do, for a kind of relationship that is also used as a component.
#[cold]
pub(crate) fn refuse_relation(name: &str) -> ! {
    panic!(
        "`{name}` is a relationship in this world, so it cannot also be a component, a resource or \
         an event; make links with `relate`, and read them from `Relations`"
    )
}

impl Components {
    /// Records a use of a type, and panics if an earlier use rules it out.
    #[inline]
    pub(crate) fn use_as(&mut self, id: ComponentId, usage: Usage) {
        if self[id].usage != usage {
            self.decide(id, usage);
        }
    }

    #[cold]
    fn decide(&mut self, id: ComponentId, usage: Usage) {
        self[id].check(usage);
        if usage != Usage::Undecided && self[id].layout.size() == 0 {
            self.info_mut(id).usage = usage;
        }
    }

    /// The id of the flag `T`, if the world has met it. Panics if `T` is a component.
    #[inline]
    pub(crate) fn flag_id<T: 'static>(&self) -> Option<ComponentId> {
        const { assert!(size_of::<T>() == 0, "a flag is an empty type, such as `struct Stunned;`") };
        let id = self.id::<T>()?;
        if !self[id].is_flag() {
            self[id].check(Usage::Flag);
        }
        Some(id)
    }

    pub(crate) fn flag_id_or_add<T: 'static>(&mut self) -> ComponentId {
        let id = self.flag_id::<T>().unwrap_or_else(|| self.id_or_add_undecided::<T>());
        self.use_as(id, Usage::Flag);
        id
    }

    /// The id of the component `T`, if the world has met it. Panics if `T` is a flag or a kind of
    /// relationship.
    #[inline]
    pub(crate) fn id_to_look_up<T: 'static>(&self) -> Option<ComponentId> {
        let Some(id) = self.id::<T>() else {
            self.refuse_if_relation::<T>();
            return None;
        };
        if size_of::<T>() == 0 && self[id].is_flag() {
            self[id].check(Usage::Value);
        }
        Some(id)
    }

    /// It is kept out of line, so that a look-up stays small enough to be inlined.
    #[cold]
    #[inline(never)]
    fn refuse_if_relation<T: 'static>(&self) {
        if self.is_relation(TypeId::of::<T>()) {
            refuse_relation(&short_type_name::<T>());
        }
    }
}
