//! Fits a written value to a component's type, and sets aside what doesn't fit.

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Field, Shape, Step, Value};
use filbert_ecs::{ComponentInfo, Role};
use filbert_scene::{AssetId, ScriptShapes};

use super::preserved::Preserved;
use super::{FollowedLinks, Renames};
use crate::data::{AssetLink, Data, unknown_fields};
use crate::database::Assets;
use crate::scene::SceneComponent;
use crate::scene::diagnostic::{Diagnostic, Severity};
use crate::scene::missing_entities::MissingEntities;

/// Each value that doesn't fit costs another attempt at the whole component. After this many, whole
/// top-level fields are set aside instead.
const MAX_TRIES: usize = 64;

/// A value, divided into the part that a component accepts and the part that is preserved beside
/// it.
pub struct Fit {
    /// What to apply to a new component.
    pub accepted: Data,
    pub preserved: Preserved,
    pub diagnostics: Vec<Diagnostic>,
}

/// Converts written values to the form in which a world would give them back, so that they can be
/// compared.
pub struct Normalizer<'w> {
    world: &'w World,
    pub assets: Assets,
    pub renames: Renames<'w>,
    entities: MissingEntities,
    links: FollowedLinks,
}

impl<'w> Normalizer<'w> {
    pub fn new(world: &'w World) -> Self {
        Self::with_links(world, FollowedLinks::default())
    }

    pub fn with_links(world: &'w World, links: FollowedLinks) -> Self {
        let assets = world.resource::<Assets>().cloned().unwrap_or_default();
        Self {
            world,
            assets,
            renames: Renames::of(world),
            entities: MissingEntities::default(),
            links,
        }
    }

    pub fn follow(&self, link: &AssetLink) -> AssetId {
        self.links.follow(&self.assets, link)
    }

    pub fn info(&self, name: &str) -> Option<&'w ComponentInfo> {
        authored(self.world, name)
    }

    pub fn script_shapes(&self) -> Option<&'w ScriptShapes> {
        self.world.resource()
    }

    /// A component's present name, given that or a former one.
    pub fn name<'a>(&'a self, name: &'a str) -> &'a str {
        self.info(name).map_or(name, ComponentInfo::name)
    }

    /// The authored components that a world adds along with this one.
    pub fn required_by(&self, name: &str) -> impl Iterator<Item = &'w str> + use<'w> {
        let components = self.world.components();
        let required = self.info(name).into_iter().flat_map(ComponentInfo::requires);
        let infos = required.map(move |id| &components[id]);
        infos.filter(|info| info.role() == Role::Authored).map(ComponentInfo::name)
    }

    /// Returns the component with every field filled in, and its diagnostics. A value that doesn't
    /// fit stays as it was written.
    pub fn complete(&self, name: &str, data: &Data) -> (SceneComponent, Vec<Diagnostic>) {
        let Some(info) = self.info(name) else {
            let unknown = SceneComponent::new(name.to_owned(), data.clone());
            return (unknown, vec![Diagnostic::unknown_component(name)]);
        };
        let Fit { preserved, diagnostics, .. } = self.fit(info, data);
        let mut whole = preserved.loaded.clone();
        preserved.restore(&mut whole);
        (SceneComponent::new(info.name().to_owned(), whole), diagnostics)
    }

    pub fn fit(&self, info: &ComponentInfo, data: &Data) -> Fit {
        let (name, shape) = (info.name(), info.shape().unwrap_or(&Shape::Dynamic));
        let mut written = data.clone();
        self.renames.apply(&mut written, shape);

        let (mut diagnostics, mut causes) = (Vec::new(), Vec::new());
        if let Some(fields) = unknown_fields(&written, shape) {
            causes.push(format!("{fields}: no such field"));
            let cause = format!("`{name}` has no field for {fields}; it is kept, but does nothing");
            diagnostics.push(Diagnostic::new(Severity::Warning, name.to_owned(), cause));
        }
        let is_scripts = info.type_id().is_none();
        let mut accepted =
            Some(if is_scripts { written.clone().with_numbers_as_read() } else { written.clone() });
        let loaded = loop {
            let Some(trial) = &mut accepted else { break info.default_value().unwrap_or_default() };
            let error = match info.complete(&self.value(trial)) {
                Some(Err(error)) if *trial != Data::Struct(Vec::new()) => error,
                Some(Ok(value)) => break value,
                _ => break info.default_value().unwrap_or_default(),
            };
            let depth = if causes.len() < MAX_TRIES { error.path().len() } else { 1 };
            if !remove_innermost_field(trial, &error.path()[..depth.min(error.path().len())]) {
                accepted = None;
            }
            let fields = error.path().iter().filter_map(|step| match step {
                Step::Field(field) => Some(&**field),
                Step::Index(_) => None,
            });
            let subject = format!("{name}:{}", fields.collect::<Vec<_>>().join("."));
            let cause = format!("{name}: {error}; it is kept as written, and the default is used");
            diagnostics.push(Diagnostic::new(Severity::Error, subject, cause));
            causes.push(error.to_string());
        };
        let link = |id| self.assets.link_to(id);
        let loaded = Data::detach(loaded, &|entity| self.entities.id(entity), &link);
        let mut held = accepted.clone();
        let is_held = |data: &mut Data, field: Option<&Field>| {
            field.is_some_and(|field| !(is_scripts && is_converted(data, &field.shape)))
        };
        held.iter_mut().for_each(|held| retain_fields(held, shape, &is_held));
        let accepted = accepted.unwrap_or(Data::Struct(Vec::new()));
        Fit { accepted, preserved: Preserved { written, held, loaded, causes }, diagnostics }
    }

    fn value(&self, data: &Data) -> Value {
        let handle = |id| Some(self.entities.handle(id));
        data.attach(&handle, &mut |link| Some(self.follow(link)))
    }
}

/// The component that scenes know by this name, present or former.
pub fn authored<'w>(world: &'w World, name: &str) -> Option<&'w ComponentInfo> {
    world.components().by_name(name).filter(|info| info.role() == Role::Authored)
}

/// Whether a script's component would change one of the numbers in `data` by storing it.
pub fn changes_a_number(info: &ComponentInfo, data: &Data) -> bool {
    info.type_id().is_none() && info.shape().is_some_and(|shape| is_converted(data, shape))
}

/// Whether storing a number in its field would change it. The original is then preserved, since a
/// script's field may be given another type, and then its old one again, while a scene is open.
fn is_converted(data: &Data, shape: &Shape) -> bool {
    match (data, shape) {
        (Data::Int(_) | Data::UInt(_), Shape::Enum(_)) | (Data::F32(_), Shape::F64) => true,
        (Data::Int(whole), Shape::F32) => *whole as f32 as i64 != *whole,
        (Data::UInt(whole), Shape::F32) => *whole as f32 as u64 != *whole,
        (Data::F64(wide), Shape::F32) => !data.is_same(&Data::F32(*wide as f32)),
        (Data::Struct(fields), Shape::Struct(shape)) => fields.iter().any(|(name, data)| {
            shape.field(name).is_some_and(|field| is_converted(data, &field.shape))
        }),
        _ => false,
    }
}

/// Keeps the fields, at any depth, that `keep` accepts, innermost first. `keep` is given each
/// field's value, and its description if `shape` has the field.
pub fn retain_fields(
    data: &mut Data,
    shape: &Shape,
    keep: &impl Fn(&mut Data, Option<&Field>) -> bool,
) {
    let keep_field = |data: &mut Data, field: Option<&Field>| {
        field.inspect(|field| retain_fields(data, &field.shape, keep));
        keep(data, field)
    };
    match (data, shape) {
        (Data::Option(Some(inner)), Shape::Option(shape)) => retain_fields(inner, shape, keep),
        (data, Shape::Option(shape)) => retain_fields(data, shape, keep),
        (Data::Struct(fields), Shape::Struct(shape)) => {
            fields.retain_mut(|(name, data)| keep_field(data, shape.field(name)));
        }
        (Data::Variant(name, fields), Shape::Enum(shape)) => {
            if let Some(variant) = shape.variant(name) {
                fields.retain_mut(|(name, data)| keep_field(data, variant.field(name)));
            }
        }
        (Data::List(items), Shape::List(shape) | Shape::Array(shape, _)) => {
            items.iter_mut().for_each(|item| retain_fields(item, shape, keep));
        }
        _ => {}
    }
}

/// Removes the last field on a path that `data` has, and tells whether there was one.
fn remove_innermost_field(data: &mut Data, path: &[Step]) -> bool {
    match (data, path) {
        (Data::Option(Some(inner)), _) => remove_innermost_field(inner, path),
        (Data::List(items), [Step::Index(index), rest @ ..]) => {
            items.get_mut(*index).is_some_and(|item| remove_innermost_field(item, rest))
        }
        (Data::Struct(fields) | Data::Variant(_, fields), [Step::Field(name), rest @ ..]) => {
            let Some(index) = fields.iter().position(|(field, _)| field == name) else {
                return false;
            };
            if !remove_innermost_field(&mut fields[index].1, rest) {
                fields.remove(index);
            }
            true
        }
        _ => false,
    }
}
