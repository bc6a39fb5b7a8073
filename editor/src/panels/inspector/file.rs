//! Inspects the file that is selected in the content browser: a material, or an asset's import
//! settings.
//!
//! A material shows its shader's uniforms and textures. Any other asset shows the import settings
//! that its kind has registered. The file is written when a drag or the typing ends.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use filbert::assets::{AssetType, Assets, FileKind, Material, SettingsType, Shader};
use filbert::ecs::Reflect;
use filbert::ecs::reflect::{Shape, Value};
use filbert::render::ShaderInputs;
use filbert::scene::kind;

use super::Inspector;
use super::form::Form;
use super::patch::{Patch, PatchOp, patched};
use crate::Action;
use crate::edit::FileEdit;
use crate::files::file_time;
use crate::gui::{Face, theme};
use crate::panels::file_type::FileType;

const PREVIEW_HEIGHT: f32 = 128.0;

/// A file as it was last read. Changes stay here while a widget is active, and are saved when it is
/// released.
pub(super) struct InspectedFile {
    path: PathBuf,
    kind: FileType,
    /// The modification times of the file and its sidecar, and the browser's change counter. `None`
    /// forces a reread.
    stamp: Option<([Option<SystemTime>; 2], u64)>,
    /// `None` for a file that has nothing to set.
    content: Option<Result<Content, String>>,
    pending: Option<PendingEdit>,
    inputs: Option<(Arc<Shader>, Result<ShaderInputs, String>)>,
}

struct Content {
    shape: Shape,
    value: Value,
    /// `None` for a material.
    settings: Option<SettingsType>,
}

/// Changes that are not on the disk yet.
struct PendingEdit {
    widget: Option<u32>,
    assets: Assets,
    /// The material as it was loaded. The edited one replaces it meanwhile, so that the scene
    /// previews the change.
    original: Option<Arc<Material>>,
}

impl Content {
    fn of_material(assets: &Assets, path: &Path) -> filbert::assets::Result<Self> {
        let value = assets.read_afresh::<kind::Material>(path)?.to_value();
        Ok(Self { shape: Material::shape(), value, settings: None })
    }

    fn of_settings(settings: SettingsType, path: &Path) -> filbert::assets::Result<Self> {
        Ok(Self { shape: settings.shape(), value: settings.read(path)?, settings: Some(settings) })
    }

    /// Fills in a value's missing fields with their defaults.
    fn complete(&self, value: &Value) -> Option<Value> {
        match self.settings {
            Some(settings) => settings.complete(value),
            None => Some(Material::from_value(value).ok()?.to_value()),
        }
    }
}

impl InspectedFile {
    fn new(path: &Path) -> Self {
        let (stamp, content, pending, inputs) = Default::default();
        Self { path: path.to_owned(), kind: FileType::of(path), stamp, content, pending, inputs }
    }

    fn update(&mut self, assets: &Assets, changes: u64) {
        let path = &self.path;
        let stamp =
            Some(([file_time(path), file_time(&path.with_added_extension("meta"))], changes));
        if self.pending.is_some() || std::mem::replace(&mut self.stamp, stamp) == stamp {
            return;
        }
        let content = match self.kind {
            FileType::MATERIAL => Some(Content::of_material(assets, path)),
            FileType::Asset(_) => AssetType::of_file(path)
                .and_then(AssetType::settings)
                .map(|settings| Content::of_settings(settings, path)),
            _ => None,
        };
        self.content = content.map(|read| read.map_err(|error| error.to_string()));
    }

    /// Returns the edit that saves the pending change, once its widget has been released.
    pub fn take_edit(&mut self, widget: Option<u32>, assets: &Assets) -> Option<FileEdit> {
        let pending =
            self.pending.take_if(|pending| widget.is_none() || pending.widget != widget)?;
        let (path, value) = (self.path.clone(), &self.content.as_ref()?.as_ref().ok()?.value);
        self.stamp = None;
        // Restore the original, so that the scene doesn't keep showing the change if the save
        // fails.
        if let Some(original) = &pending.original {
            pending.assets.replace::<kind::Material>(
                pending.assets.id_of(&path).into(),
                (**original).clone(),
            );
        }
        match pending.original {
            _ if !pending.assets.is(assets) => None,
            Some(_) => Some(FileEdit::Material {
                path,
                material: Material::from_value(value).ok()?.into(),
            }),
            None => Some(FileEdit::Settings { path, settings: value.clone() }),
        }
    }

    fn change(&mut self, patches: &[Patch], widget: Option<u32>, assets: &Assets) {
        let Some(Ok(content)) = &mut self.content else { return };
        let new = content.complete(&patched(&content.value, patches));
        let Some(new) = new.filter(|new| *new != content.value) else { return };
        content.value = new;
        let pending = self.pending.get_or_insert_with(|| PendingEdit {
            widget,
            assets: assets.clone(),
            original: None,
        });
        pending.widget = widget;
        if self.kind == FileType::MATERIAL
            && let Ok(material) = Material::from_value(&content.value)
        {
            let own = assets.id_of(&self.path).into();
            pending.original.get_or_insert_with(|| assets.get::<kind::Material>(own));
            assets.replace::<kind::Material>(own, material);
        }
    }

    /// Draws a material's fields. Its `values` field is shown as the inputs that its shader
    /// declares.
    fn material(&mut self, form: &mut Form<'_>) {
        let Some(Ok(Content { shape: Shape::Struct(shape), value, .. })) = &self.content else {
            return;
        };
        let (ui, material) = (form.ui, Material::from_value(value).unwrap_or_default());
        let Some(values) = shape.field("values") else { return };
        for field in shape.fields.iter().filter(|field| field.name != values.name) {
            form.fields(std::slice::from_ref(field), value);
        }
        let shader = form.document.assets().get(material.shader);
        if shader.is_placeholder {
            return;
        }
        self.inputs.take_if(|(known, _)| !Arc::ptr_eq(known, &shader));
        let compile = || (shader.clone(), ShaderInputs::of(&shader).map_err(|it| it.to_string()));
        let inputs = match &self.inputs.get_or_insert_with(compile).1 {
            Ok(inputs) => inputs,
            Err(error) => return ui.label(theme::ERROR, error),
        };
        let (mut field, shown, first) =
            (values.clone(), inputs.complete(&material.values), form.patches.len());
        (field.shape, field.tooltip) =
            (inputs.shape(), "The shader's uniforms and textures.".into());
        form.field(&field, &shown);
        // When part of an input is set, the material may have no value for it yet. Set the whole
        // input first.
        if let Some(path) = form.patches.get(first).and_then(|patch| patch.path.get(..2))
            && let Some(whole) = shown.at(&path[1..])
        {
            let seed = Patch { path: path.to_vec(), op: PatchOp::Set(whole.clone()) };
            form.patches.insert(first, seed);
        }
        inputs.faults(&material.values).for_each(|fault| ui.label(theme::WARNING, &fault));
    }
}

impl Inspector<'_> {
    pub(super) fn file(&mut self, path: &Path, changes: u64) {
        let (ui, assets) = (self.ui, self.document.assets());
        // Keep showing the old file until its pending change has been saved.
        self.state
            .inspected
            .take_if(|inspected| inspected.path != path && inspected.pending.is_none());
        let inspected = self.state.inspected.get_or_insert_with(|| InspectedFile::new(path));
        inspected.update(assets, changes);
        let (path, kind) = (inspected.path.clone(), inspected.kind);
        let _id = ui.push_id(path.to_string_lossy());

        let width = ui.content_region_avail()[0].max(1.0);
        ui.dummy([width, ui.frame_height()]);
        let bold = ui.push_face(Face::Bold);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        ui.paint_line(ui.item_rect(), Some(kind.icon()), theme::TEXT, &name);
        drop(bold);
        ui.mark(format_args!("inspected/{name}"));
        if let Some(caption) = kind.caption() {
            ui.text_disabled(caption);
            ui.mark(format_args!("kind/{caption}"));
        }
        if kind.has_thumbnail() {
            ui.dummy([width, PREVIEW_HEIGHT]);
            ui.paint_box(ui.item_rect(), theme::SUNKEN);
            self.thumbnails.paint_file(ui, &path, ui.item_rect());
        }
        ui.spacing();

        let is_material = kind == FileType::MATERIAL;
        let is_foreign = is_material && FileKind::of(&path) != Some(FileKind::Material);
        let name = if is_material { "Material" } else { "Import" };
        let mut form = Form::new(ui, self.document, self.thumbnails, &mut self.state.memory, name);
        let read_only = ui.begin_disabled(is_foreign || assets.check_writable(&path).is_err());
        match &inspected.content {
            Some(Ok(_)) if is_material => inspected.material(&mut form),
            Some(Ok(content)) => {
                ui.text_disabled("Import settings");
                ui.separator();
                form.whole(&content.shape, &content.value);
            }
            Some(Err(error)) => ui.label(theme::ERROR, error),
            None => {}
        }
        drop(read_only);
        if !form.patches.is_empty() {
            inspected.change(&form.patches, ui.active_widget(), assets);
        }
        match kind {
            FileType::Scene | FileType::Prefab
                if ui.text_button("Open this scene", width, false) =>
            {
                self.actions.push(Action::Open(path));
            }
            FileType::Script | FileType::SHADER
                if ui.text_button("Open in the IDE", width, false) =>
            {
                self.actions.push(Action::OpenSource { file: path, line: None });
            }
            _ => {}
        }
    }
}
