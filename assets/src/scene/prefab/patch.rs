//! Overrides: the difference between two values, and its application.
//!
//! A struct overrides only the fields that it names, `items { "1": .. }` only those places in a
//! list, and `removed` takes a field or a component away. Anything else replaces the value.

use filbert_ecs::prelude::*;
use filbert_ecs::{ComponentInfo, Role};

use crate::Assets;
use crate::data::{Data, DataFields};
use crate::scene::SceneComponent;
use crate::scene::absent::Absent;
use crate::scene::unrecognized::{merge, unknown_fields};

const ITEMS: &str = "items";
const REMOVED: &str = "removed";

pub fn removed() -> Data {
    Data::Variant(REMOVED.into(), Vec::new())
}

fn is_removed(patch: &Data) -> bool {
    matches!(patch, Data::Variant(name, fields) if name == REMOVED && fields.is_empty())
}

/// `base` overridden; `None` stands for an absent value. Overrides of absent items do nothing.
pub fn apply(base: Option<Data>, patch: &Data) -> Option<Data> {
    Some(match (base, patch) {
        _ if is_removed(patch) => return None,
        (Some(Data::List(mut items)), Data::Variant(name, places)) if name == ITEMS => {
            for (place, patch) in places {
                if let Some(item) = place.parse().ok().and_then(|at: usize| items.get_mut(at))
                    && let Some(new) = apply(Some(item.clone()), patch)
                {
                    *item = new;
                }
            }
            Data::List(items)
        }
        (base, Data::Variant(name, places)) if name == ITEMS && !places.is_empty() => return base,
        (Some(Data::Struct(fields)), Data::Struct(patch)) => Data::Struct(apply_to(fields, patch)),
        (_, Data::Struct(patch)) => Data::Struct(apply_to(Vec::new(), patch)),
        (Some(Data::Variant(was, fields)), Data::Variant(name, patch)) if was == *name => {
            Data::Variant(was, apply_to(fields, patch))
        }
        _ => patch.clone(),
    })
}

fn apply_to(mut fields: DataFields, patches: &DataFields) -> DataFields {
    for (name, patch) in patches {
        let place = fields.iter().position(|(field, _)| field == name);
        let new = apply(place.map(|place| fields.remove(place).1), patch);
        if let Some(new) = new {
            fields.insert(place.unwrap_or(fields.len()), (name.clone(), new));
        }
    }
    fields
}

/// The override that turns `base` into `now`. What `old` overrides stays overridden even where
/// the two agree, as the prefab may have come to that value only for a while.
pub fn diff(base: Option<&Data>, now: &Data, old: Option<&Data>) -> Option<Data> {
    let within = |base: &DataFields, now: &DataFields| {
        let changed = now.iter().filter_map(|(name, data)| {
            Some((name.clone(), diff(field(base, name), data, inner(old, name))?))
        });
        let gone = base.iter().filter(|(name, _)| field(now, name).is_none());
        let all: DataFields = changed.chain(gone.map(|(n, _)| (n.clone(), removed()))).collect();
        (!all.is_empty()).then_some(all)
    };
    match (base, now) {
        (Some(Data::Struct(base)), Data::Struct(now)) => within(base, now).map(Data::Struct),
        (Some(Data::Variant(was, base)), Data::Variant(name, now))
            if was == name && !now.is_empty() =>
        {
            within(base, now).map(|fields| Data::Variant(name.clone(), fields))
        }
        (Some(Data::List(base)), Data::List(now))
            if base.len() == now.len()
                && matches!(now.first(), Some(Data::Struct(_)))
                && !matches!(old, Some(Data::List(_))) =>
        {
            let changed = base.iter().zip(now).enumerate().filter_map(|(place, (base, now))| {
                let place = place.to_string();
                diff(Some(base), now, inner(old, &place)).map(|patch| (place.into(), patch))
            });
            let places: DataFields = changed.collect();
            (!places.is_empty()).then(|| Data::Variant(ITEMS.into(), places))
        }
        (Some(base), _) if old.is_none() && same(base, now) => None,
        _ => Some(now.clone()),
    }
}

fn field<'a>(fields: &'a DataFields, name: &str) -> Option<&'a Data> {
    fields.iter().find(|(field, _)| field == name).map(|(_, data)| data)
}

fn inner<'a>(patch: Option<&'a Data>, name: &str) -> Option<&'a Data> {
    match patch? {
        Data::Struct(fields) | Data::Variant(_, fields) => field(fields, name),
        _ => None,
    }
}

/// Whether a file would hold the two alike, wherever their assets have moved.
pub fn same(a: &Data, b: &Data) -> bool {
    let fields = |a: &DataFields, b: &DataFields| {
        a.len() == b.len() && a.iter().all(|(name, a)| field(b, name).is_some_and(|b| same(a, b)))
    };
    match (a, b) {
        (Data::Asset(a), Data::Asset(b)) => a.meant_id() == b.meant_id(),
        (Data::Option(Some(a)), Data::Option(Some(b))) => same(a, b),
        (Data::List(a), Data::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Data::Struct(a), Data::Struct(b)) => fields(a, b),
        (Data::Variant(was, a), Data::Variant(name, b)) => was == name && fields(a, b),
        _ => a == b || a.to_string() == b.to_string(),
    }
}

/// Brings values to the form in which a world would give them back, so that they can be compared.
pub struct Completer<'w> {
    world: &'w World,
    pub assets: Assets,
    entities: Absent,
}

impl<'w> Completer<'w> {
    pub fn new(world: &'w World) -> Self {
        let assets = world.resource::<Assets>().cloned().unwrap_or_default();
        Self { world, assets, entities: Absent::default() }
    }

    fn info(&self, name: &str) -> Option<&'w ComponentInfo> {
        self.world.components().by_name(name).filter(|info| info.role() == Role::Authored)
    }

    /// A component's present name, given that or a former one.
    pub fn name<'a>(&'a self, name: &'a str) -> &'a str {
        self.info(name).map_or(name, ComponentInfo::name)
    }

    /// The component with every field given. An unknown one stays as it is.
    pub fn complete(&self, name: &str, data: &Data) -> Result<SceneComponent, String> {
        let complete = |info: &'w ComponentInfo| {
            let handle = |id| Some(self.entities.handle(id));
            let value = data.attach(&handle, &mut |link| Some(self.assets.follow(link)));
            Some((info, info.complete(&value)?))
        };
        let Some((info, value)) = self.info(name).and_then(complete) else {
            return Ok(SceneComponent::new(name.to_owned(), data.clone()));
        };
        let value = value.map_err(|cause| format!("{name}: {cause}"))?;
        let link = |id| self.assets.link_to(id);
        let mut whole = Data::detach(value, &|entity| self.entities.id(entity), &link);
        if let Some(unknown) = info.shape().and_then(|shape| unknown_fields(data, shape)) {
            merge(&mut whole, &unknown);
        }
        Ok(SceneComponent::new(info.name().to_owned(), whole))
    }
}
