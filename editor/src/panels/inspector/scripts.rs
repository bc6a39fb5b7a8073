//! A script slot, whose fields are described by its C# class rather than by a Rust type.

use filbert::assets::read_text;
use filbert::ecs::prelude::*;
use filbert::ecs::reflect::{Field, Shape, Step, Value};
use filbert::scene::{AssetId, ScriptSlot, Scripts, StableId};
use filbert::scripting::ScriptClass;
use lucide_icons::Icon;

use super::form::Form;
use super::patch::{Patch, PatchOp};
use super::shapes::guess_shape;
use crate::gui::theme;
use crate::play::ScriptValues;
use crate::selection::find;
use crate::{Document, Edits};

pub(super) fn classes(document: &Document) -> &[ScriptClass] {
    document.scripts().map_or(&[], |assembly| assembly.classes())
}

impl Form<'_> {
    pub fn script_slot(&mut self, value: &Value) {
        let (ui, document) = (self.ui, self.document);
        let slot = ScriptSlot::from_value(value).unwrap_or_default();
        self.within("enabled", Step::Field("enabled".into()), |form| form.checkbox(slot.enabled));
        ui.hint("Whether the script runs.");
        ui.same_line();
        self.within("class", Step::Field("class".into()), |form| form.class_name(&slot.class));
        if self.others().any(|other| other.field("class") != value.field("class")) {
            return;
        }
        self.path.push(Step::Field("fields".into()));
        self.indented(|form| match classes(document).iter().find(|it| it.name == slot.class) {
            Some(class) => {
                let live = ScriptValues::values(document.world(), &slot);
                form.class_fields(class, &slot.fields, live);
            }
            None => form.unknown_class_fields(&slot.class, &slot.fields),
        });
        self.path.pop();
    }

    /// Draws the values of a class that the scripts lack, as well as can be done without types.
    pub(super) fn unknown_class_fields(&mut self, class: &str, saved: &Value) {
        if !class.is_empty() && !self.document.is_compiling() {
            self.ui.label(theme::WARNING, "No such class is compiled. Its values are kept.");
        }
        if let Shape::Struct(shape) = guess_shape(saved) {
            self.fields(&shape.fields, saved);
        }
    }

    fn class_name(&mut self, current: &str) {
        let (ui, classes, mut chosen) = (self.ui, classes(self.document), None);
        ui.set_next_item_width(self.room());
        ui.drop_down(if current.is_empty() { "Choose a class" } else { current }, || {
            if classes.is_empty() {
                ui.text_disabled("The project has no compiled scripts");
            }
            for (index, class) in classes.iter().enumerate() {
                if ui.row(index, Some(Icon::FileCode), &class.name, class.name == current) {
                    chosen = Some(Value::String(class.name.clone()));
                }
            }
        });
        let old = Value::String(current.into());
        self.finish(&old, chosen.filter(|new| *new != old || self.is_mixed(&old)));
    }

    /// Draws the fields of a script or a data asset. Only a field that the user edits is saved; the
    /// others keep following the class's defaults. `live` has a running script's values.
    pub(super) fn class_fields(
        &mut self,
        class: &ScriptClass,
        fields: &Value,
        live: Option<Value>,
    ) {
        let Shape::Struct(shape) = &class.shape else { return };
        let values = class.values(live.as_ref().unwrap_or(fields));
        for saved in self.peers.iter_mut().filter_map(|peer| peer.at_mut(&self.path)) {
            *saved = class.values(saved);
        }
        for field in &shape.fields {
            let by_id = self.entity_by_id(field, fields).filter(|_| live.is_none());
            if let Some(value) = by_id.as_ref().or(values.field(&field.name)) {
                let saved = || match &live {
                    Some(_) => value.clone(),
                    None => class.with_unused(field, value, fields),
                };
                self.script_field(field, value, saved, class.defaults.field(&field.name));
            }
        }
        for path in class.misfits(fields) {
            let text =
                format!("The saved {path} doesn't fit its type. It is kept until it is set.");
            self.ui.label(theme::WARNING, &text);
        }
        for property in &class.properties {
            let value =
                live.as_ref().and_then(|live| property.fit(live.field(&property.field.name)?));
            let _read_only = self.ui.begin_disabled(!property.is_writable);
            if let Some(value) = value {
                self.script_field(&property.field, &value, || value.clone(), None);
            }
        }
    }

    /// Draws one field. The slot may have no value for it, or one of an outdated type, so a patch
    /// that fills in the whole field goes before any patch to a part of it.
    fn script_field(
        &mut self,
        field: &Field,
        shown: &Value,
        saved: impl FnOnce() -> Value,
        default: Option<&Value>,
    ) {
        let first = self.patches.len();
        self.field(field, shown);
        if self.patches.len() > first {
            let op = match default.filter(|_| !self.peers.is_empty()) {
                Some(default) => PatchOp::SetIfMissing(default.clone()),
                None => {
                    let patched = &self.patches[first].path[self.path.len() + 1..];
                    PatchOp::Set(made_editable(saved(), shown, patched))
                }
            };
            let path = [&self.path[..], &[Step::Field(field.name.clone())]].concat();
            self.patches.insert(first, Patch { path, op });
        }
    }

    /// An entity field may have been saved as a bare stable id.
    fn entity_by_id(&self, field: &Field, fields: &Value) -> Option<Value> {
        let id =
            fields.field(&field.name)?.as_integer().filter(|_| field.shape == Shape::Entity)?;
        find(self.document.world(), StableId(id.try_into().ok()?)).map(Value::Entity)
    }
}

/// Replaces whatever along `path` in the saved value has a different shape from the shown one, so
/// that a patch at `path` can apply.
fn made_editable(mut saved: Value, shown: &Value, path: &[Step]) -> Value {
    for path in (1..=path.len()).map(|length| &path[..length]) {
        match (saved.at_mut(path), shown.at(path)) {
            (Some(Value::Struct(_)), Some(Value::Struct(_))) => {}
            (Some(Value::List(a)), Some(Value::List(b))) if a.len() == b.len() => {}
            (Some(saved), Some(shown)) => saved.clone_from(shown),
            _ => break,
        }
    }
    saved
}

/// Attaches the class that a file declares: the one named after the file, or else the first.
pub(in crate::panels) fn attach_script(
    document: &Document,
    file: AssetId,
    entities: impl IntoIterator<Item = (StableId, Entity)>,
    edits: &mut Edits,
) {
    let path = document.assets().path_of(file).unwrap_or_default();
    let text = read_text(&path).unwrap_or_default();
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
    let declared = words.clone().zip(words.skip(1)).filter(|(before, _)| *before == "class");
    let compiled = declared.filter_map(|(_, name)| {
        let is_it = |class: &&ScriptClass| class.name.rsplit(['.', '+']).next() == Some(name);
        Some((name, classes(document).iter().find(is_it)?))
    });
    match compiled.min_by_key(|(name, _)| path.file_stem() != Some(name.as_ref())) {
        Some((_, class)) => attach_class(document.world(), &class.name, entities, edits),
        None if document.is_compiling() => log::warn!("the scripts are compiling; try again"),
        None => log::warn!("{} has no class that compiles and extends Entity", path.display()),
    }
}

/// Attaches a script class to the entities that don't have it yet.
pub(super) fn attach_class(
    world: &World,
    class: &str,
    entities: impl IntoIterator<Item = (StableId, Entity)>,
    edits: &mut Edits,
) {
    for (id, entity) in entities {
        let mut scripts = world.get::<Scripts>(entity).cloned().unwrap_or_default();
        if scripts.slots.iter().all(|slot| slot.class != class) {
            scripts.slots.push(ScriptSlot::new(class));
            edits.insert(world, id, &scripts);
            edits.describe("add script");
        }
    }
}
