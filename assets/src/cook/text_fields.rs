//! Tells the references to text from those to other kinds of asset.
//!
//! A `.json` may be a sprite sheet to one field and text to another. The pack must hold the
//! imported sheet for the first, and the file itself for the second. A file's links don't state
//! their kinds, and neither do the paths of prefabs' overrides, so fields are recognised by their
//! names.

use filbert_ecs::World;
use filbert_ecs::reflect::{Field, Name, Shape};
use filbert_scene::{AssetKind, ScriptShapes, kind};
use rustc_hash::FxHashSet;

use crate::data::{AssetLink, Data};

/// The names of the fields, of any component or C# class, that refer to assets.
#[derive(Default)]
pub(super) struct TextFields {
    to_text: FxHashSet<Name>,
    to_others: FxHashSet<Name>,
}

/// The links in one file that are in fields which refer to text.
#[derive(Default)]
pub(super) struct TextLinks {
    /// The links, once for each time that they are written in such a field.
    links: Vec<AssetLink>,
    /// Those among them whose field's name is also used for another kind of asset.
    ambiguous: FxHashSet<AssetLink>,
}

/// How a file uses an asset that it links to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Text,
    Other,
    Either,
}

impl TextFields {
    pub fn of(world: &World) -> Self {
        let of_scripts = world.resource::<ScriptShapes>().into_iter().flat_map(|it| it.shapes());
        let mut fields = Self::default();
        for shape in world.components().iter().filter_map(|it| it.shape()).chain(of_scripts) {
            fields.add(shape, None);
        }
        fields
    }

    fn add(&mut self, shape: &Shape, owner: Option<&Field>) {
        let mut add_all = |all: &[Field]| all.iter().for_each(|it| self.add(&it.shape, Some(it)));
        match shape {
            Shape::Struct(shape) => add_all(&shape.fields),
            Shape::Enum(shape) => shape.variants.iter().for_each(|it| add_all(&it.fields)),
            Shape::Option(item) | Shape::List(item) | Shape::Array(item, _) => {
                self.add(item, owner);
            }
            Shape::Asset(name) => {
                let is_text = *name == kind::TextAsset::NAME;
                let names =
                    owner.into_iter().flat_map(|it| it.former_names.iter().chain([&it.name]));
                if is_text { &mut self.to_text } else { &mut self.to_others }
                    .extend(names.cloned());
            }
            _ => {}
        }
    }

    /// Notes the links in the value of the field `name`, if that field refers to text.
    pub fn note(&self, name: &str, value: &Data, found: &mut TextLinks) {
        if !self.to_text.contains(name) {
            return;
        }
        match value.unwrapped() {
            Data::Asset(link) => {
                found.links.push(link.clone());
                found.ambiguous.extend(self.to_others.contains(name).then(|| link.clone()));
            }
            Data::List(items) => items.iter().for_each(|item| self.note(name, item, found)),
            // An override of a list holds its items as fields.
            Data::Variant(variant, items) if matches!(&**variant, "items" | "added") => {
                items.iter().for_each(|(_, item)| self.note(name, item, found));
            }
            _ => {}
        }
    }
}

impl TextLinks {
    /// How a link is used. Call it once for each link in the file, after its field was noted.
    pub fn take(&mut self, link: &AssetLink) -> Use {
        let Some(index) = self.links.iter().position(|it| it == link) else { return Use::Other };
        self.links.swap_remove(index);
        if self.ambiguous.contains(link) { Use::Either } else { Use::Text }
    }
}
