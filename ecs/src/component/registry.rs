//! The types that a world knows.

use std::any::TypeId;
use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::info::Copier;
use super::reflector::Typed;
use super::usage::refuse_relation;
use super::{Component, ComponentId, ComponentInfo, Disabled, PlainComponent, Role, Usage};
use crate::WorldError;
use crate::reflect::{Name, Reflect, ReflectField};
use crate::storage::Tracking;
use crate::type_map::TypeMap;

/// Every type of component, resource and event that a world has seen, in order of first use.
#[derive(Clone, Debug)]
pub struct Components(Arc<Registry>);

/// A world shares this with its snapshots, and copies it on write.
#[derive(Clone, Debug, Default)]
struct Registry {
    infos: Vec<ComponentInfo>,
    by_type: TypeMap,
    by_name: FxHashMap<Name, ComponentId>,
    /// The kinds of relationship, which get no id.
    relations: Vec<TypeId>,
}

impl Components {
    pub(crate) fn new() -> Self {
        let mut components = Self(Arc::default());
        let disabled = components.register::<Disabled>(Role::State);
        components.use_as(disabled, Usage::Value);
        components
    }

    /// Whether this is a clone of `other`, and neither has changed since.
    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Every type's description, in order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &ComponentInfo> {
        self.0.infos.iter()
    }

    /// The description with this id.
    pub fn get(&self, id: ComponentId) -> Option<&ComponentInfo> {
        self.0.infos.get(id.index())
    }

    /// The reflected type with this stable name, present or former.
    pub fn by_name(&self, name: &str) -> Option<&ComponentInfo> {
        self.0.by_name.get(name).map(|&id| &self[id])
    }

    /// The id of `T`, if the world has met it.
    #[inline]
    pub fn id<T: 'static>(&self) -> Option<ComponentId> {
        self.0.by_type.get(TypeId::of::<T>()).map(|number| ComponentId(number as u32))
    }

    /// The id of a component, resource or event. Panics if `T` is a flag.
    #[inline]
    pub(crate) fn id_or_add<T: 'static>(&mut self) -> ComponentId {
        let id = self.id_or_add_undecided::<T>();
        if size_of::<T>() == 0 {
            self.use_as(id, Usage::Value);
        }
        id
    }

    #[inline]
    pub(super) fn id_or_add_undecided<T: 'static>(&mut self) -> ComponentId {
        self.id::<T>().unwrap_or_else(|| self.add_type(ComponentInfo::of::<T>(self.next_id())))
    }

    #[cold]
    fn add_type(&mut self, info: ComponentInfo) -> ComponentId {
        if info.type_id.is_some_and(|id| self.is_relation(id)) {
            refuse_relation(info.name());
        }
        self.add(info)
    }

    /// Records that `R` is a kind of relationship, so that a use as a component panics rather than
    /// linking or matching nothing. It panics too if there has been such a use.
    pub(crate) fn use_as_relation<R: 'static>(&mut self) {
        if let Some(id) = self.id::<R>() {
            refuse_relation(self[id].name());
        }
        if !self.is_relation(TypeId::of::<R>()) {
            Arc::make_mut(&mut self.0).relations.push(TypeId::of::<R>());
        }
    }

    #[inline]
    pub(super) fn is_relation(&self, type_id: TypeId) -> bool {
        self.0.relations.contains(&type_id)
    }

    fn next_id(&self) -> ComponentId {
        ComponentId(self.0.infos.len() as u32)
    }

    fn add(&mut self, info: ComponentInfo) -> ComponentId {
        let (registry, id) = (Arc::make_mut(&mut self.0), info.id);
        if let Some(type_id) = info.type_id {
            registry.by_type.insert(type_id, id.index());
        }
        if info.shape().is_some() {
            registry.by_name.entry(info.name.clone()).or_insert(id);
        }
        registry.infos.push(info);
        id
    }

    pub(super) fn info_mut(&mut self, id: ComponentId) -> &mut ComponentInfo {
        &mut Arc::make_mut(&mut self.0).infos[id.index()]
    }

    /// Whether a type other than `id` has `name` as its present name.
    fn is_taken(&self, name: &str, id: ComponentId) -> bool {
        self.by_name(name).is_some_and(|other| other.id != id && other.name == name)
    }

    pub(crate) fn register<T: Reflect>(&mut self, role: Role) -> ComponentId {
        self.register_through::<T, T, T>(role)
    }

    /// Registers `T` with the reflection that `Via` gives it, and with the names of `Named`.
    pub(super) fn register_through<T: Component + Clone, Via: ReflectField<T>, Named: Reflect>(
        &mut self,
        role: Role,
    ) -> ComponentId {
        let (id, name) = (self.id_or_add_undecided::<T>(), Named::name());
        assert!(
            !self.is_taken(&name, id),
            "two types are named `{name}`; give `{}` another with #[reflect(name = \"…\")]",
            std::any::type_name::<T>()
        );
        let names = &mut Arc::make_mut(&mut self.0).by_name;
        names.insert(name.clone(), id);
        for &former in Named::former_names() {
            names.entry(former.into()).or_insert(id);
        }
        let info = self.info_mut(id);
        (info.name, info.role) = (name, role);
        info.copier = Copier::Reflected(Arc::new(Typed::<T, Via>::new()));
        info.is_bitwise = info.drop.is_none() && info.is_replaceable();
        id
    }

    /// Registers `T` as state, unless it is already reflected.
    pub(crate) fn register_if_new<T: Reflect>(&mut self) -> ComponentId {
        match self.id::<T>().filter(|&id| self[id].shape().is_some()) {
            Some(id) => id,
            None => self.register::<T>(Role::State),
        }
    }

    pub(crate) fn register_transient<T: Component + Default>(&mut self) -> ComponentId {
        let id = self.id_or_add_undecided::<T>();
        self.info_mut(id).set_transient::<T>();
        id
    }

    pub(crate) fn register_plain(
        &mut self,
        plain: PlainComponent,
    ) -> Result<ComponentId, WorldError> {
        let former_names = plain.former_names.clone();
        let info = plain.into_info(self.next_id())?;
        if self.is_taken(&info.name, info.id) {
            let cause = "another component has that name".into();
            return Err(WorldError::BadDescription { component: info.name.into(), cause });
        }
        Arc::make_mut(&mut self.0).by_name.insert(info.name.clone(), info.id);
        let id = self.add(info);
        self.add_former_names(former_names, id);
        Ok(id)
    }

    fn add_former_names(&mut self, names: Vec<String>, id: ComponentId) {
        for name in names {
            if self.by_name(&name).is_none() {
                Arc::make_mut(&mut self.0).by_name.insert(name.into(), id);
            }
        }
    }

    /// Like `register_plain`, but it replaces an earlier plain component of that name.
    pub(crate) fn redefine_plain(
        &mut self,
        plain: PlainComponent,
    ) -> Result<ComponentId, WorldError> {
        let new = plain.clone().into_info(self.next_id())?;
        let holder = |name: &str| self.by_name(name).filter(|old| old.name == name);
        let former = || plain.former_names.iter().find_map(|name| holder(name));
        let Some(old) = holder(&new.name).or_else(former).filter(|old| old.type_id.is_none())
        else {
            return self.register_plain(plain);
        };
        let facts =
            |it: &ComponentInfo| (it.layout, it.role, it.shape().cloned(), it.default_value());
        let (is_same, old, tracking) = (facts(old) == facts(&new), old.id, old.tracking);
        if is_same {
            self.add_former_names(plain.former_names, old);
            return Ok(old);
        }
        // Only snapshots still hold the old component, so no inspector should offer it.
        self.info_mut(old).role = Role::State;
        let names = &mut Arc::make_mut(&mut self.0).by_name;
        names.values_mut().filter(|id| **id == old).for_each(|id| *id = new.id);
        names.insert(new.name.clone(), new.id);
        let id = self.add(ComponentInfo { tracking, ..new });
        self.add_former_names(plain.former_names, id);
        Ok(id)
    }

    /// Each plain component that has been replaced, paired with the one that now has its name.
    pub(crate) fn redefined(&self) -> Vec<(ComponentId, ComponentId)> {
        let plain = self.iter().filter(|info| info.type_id.is_none());
        let pairs = plain.filter_map(|info| Some((info.id, self.by_name(&info.name)?.id)));
        pairs.filter(|(old, new)| old != new).collect()
    }

    pub(crate) fn require<A: Component, B: Component + Copy>(&mut self, value: B) {
        let (by, required) = (self.id_or_add::<A>(), self.id_or_add::<B>());
        self.info_mut(by).require(required, value);
    }

    pub(crate) fn track(&mut self, id: ComponentId, tracking: Tracking) {
        self.info_mut(id).tracking[tracking as usize] = true;
    }

    /// Adds `other`'s types, so that each of its ids means the same type here. If an id already
    /// means another type, it returns `other`'s description of that id.
    pub(crate) fn merge<'a>(&mut self, other: &'a Self) -> Result<(), &'a ComponentInfo> {
        let same = |a: &ComponentInfo, b: &ComponentInfo| match (a.type_id, b.type_id) {
            (None, None) => a.layout == b.layout && a.shape() == b.shape(),
            (ours, theirs) => ours == theirs && a.allows(b.usage),
        };
        if let Some((_, theirs)) = self.iter().zip(other.iter()).find(|(a, b)| !same(a, b)) {
            return Err(theirs);
        }
        for info in other.iter() {
            if self.get(info.id).is_none() {
                self.add(info.clone());
            }
            self.use_as(info.id, info.usage);
            // A snapshot's tables come with change ticks, so new tables must keep them too.
            for tracking in [Tracking::Changed, Tracking::Added] {
                if info.tracks(tracking) && !self[info.id].tracks(tracking) {
                    self.track(info.id, tracking);
                }
            }
        }
        Ok(())
    }
}

impl Index<ComponentId> for Components {
    type Output = ComponentInfo;

    /// Panics if the id is from another world.
    #[inline]
    fn index(&self, id: ComponentId) -> &ComponentInfo {
        &self.0.infos[id.index()]
    }
}
