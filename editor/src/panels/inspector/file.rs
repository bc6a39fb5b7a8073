//! Inspects the file that is selected in the content browser: a material, a data asset, or an
//! asset's import settings.
//!
//! A material shows its shader's uniforms and textures. Any other asset shows the import settings
//! that its kind has registered. The file is written when a drag or the typing ends.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use filbert::assets::{Asset, AssetType, Assets, FileKind, Material, SettingsType, Shader};
use filbert::ecs::Reflect;
use filbert::ecs::reflect::{Shape, Value};
use filbert::render::ShaderInputs;
use filbert::scene::{DataAsset, kind};

use super::Inspector;
use super::form::Form;
use super::patch::{Patch, PatchOp, patched};
use crate::edit::FileEdit;
use crate::files::file_time;
use crate::gui::{Face, theme};
use crate::panels::file_type::FileType;
use crate::{Action, Document};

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

/// The values that a file has, and what they are for.
struct Content {
    subject: Subject,
    value: Value,
}

enum Subject {
    Material(Shape),
    Settings(SettingsType, Shape),
    /// A data asset of the class with this name. The value has only the fields that the file sets.
    Data(String),
}

/// Changes that are not on the disk yet.
struct PendingEdit {
    widget: Option<u32>,
    assets: Assets,
    /// Puts back the asset as it was loaded. The edited one replaces it meanwhile, so that the
    /// scene previews the change.
    end_preview: Option<Box<dyn FnOnce(&Assets) + Send + Sync>>,
}

impl PendingEdit {
    fn preview<K: Asset<Data: Clone>>(&mut self, path: &Path, edited: K::Data) {
        let own = self.assets.id_of(path).into();
        self.end_preview.get_or_insert_with(|| {
            let original = self.assets.get::<K>(own);
            Box::new(move |assets| assets.replace::<K>(own, (*original).clone()))
        });
        self.assets.replace::<K>(own, edited);
    }
}

impl Content {
    fn of_material(assets: &Assets, path: &Path) -> filbert::assets::Result<Self> {
        let value = assets.read_afresh::<kind::Material>(path)?.to_value();
        Ok(Self { subject: Subject::Material(Material::shape()), value })
    }

    fn of_data(assets: &Assets, path: &Path) -> filbert::assets::Result<Self> {
        let DataAsset { class, fields, .. } = assets.read_afresh::<kind::DataAsset>(path)?;
        Ok(Self { subject: Subject::Data(class), value: fields })
    }

    fn of_settings(settings: SettingsType, path: &Path) -> filbert::assets::Result<Self> {
        let subject = Subject::Settings(settings, settings.shape());
        Ok(Self { subject, value: settings.read(path)? })
    }

    /// Fills in a value's missing fields with their defaults, if its file holds them all.
    fn complete(&self, value: Value) -> Option<Value> {
        match self.subject {
            Subject::Material(_) => Some(Material::from_value(&value).ok()?.to_value()),
            Subject::Settings(settings, _) => settings.complete(&value),
            Subject::Data(_) => Some(value),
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
            FileType::DATA => Some(Content::of_data(assets, path)),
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
        self.stamp = None;
        // Restore the original, so that the scene doesn't keep showing the change if the save
        // fails.
        if let Some(end_preview) = pending.end_preview {
            end_preview(&pending.assets);
        }
        let (path, Content { subject, value }) =
            (self.path.clone(), self.content.as_ref()?.as_ref().ok()?);
        pending.assets.is(assets).then_some(match subject {
            Subject::Material(_) => {
                FileEdit::Material { path, material: Material::from_value(value).ok()?.into() }
            }
            Subject::Settings(..) => FileEdit::Settings { path, settings: value.clone() },
            Subject::Data(class) => {
                FileEdit::DataAsset { path, asset: DataAsset::new(class, value.clone()) }
            }
        })
    }

    fn change(&mut self, patches: &[Patch], widget: Option<u32>, assets: &Assets) {
        let Some(Ok(content)) = &mut self.content else { return };
        let new = content.complete(patched(&content.value, patches));
        let Some(new) = new.filter(|new| *new != content.value) else { return };
        content.value = new;
        let pending = self.pending.get_or_insert_with(|| PendingEdit {
            widget,
            assets: assets.clone(),
            end_preview: None,
        });
        pending.widget = widget;
        match &content.subject {
            Subject::Material(_) if let Ok(material) = Material::from_value(&content.value) => {
                pending.preview::<kind::Material>(&self.path, material);
            }
            Subject::Data(class) => {
                let mut asset = DataAsset::new(class, content.value.clone());
                asset.file.clone_from(&self.path);
                pending.preview::<kind::DataAsset>(&self.path, asset);
            }
            _ => {}
        }
    }

    /// Draws a data asset's class and fields. Former names are replaced here, and so in the file
    /// when it is next saved.
    fn data_asset(&mut self, form: &mut Form<'_>, document: &Document) {
        let Some(Ok(Content { subject: Subject::Data(name), value })) = &mut self.content else {
            return;
        };
        let (ui, class) = (form.ui, document.scripts().and_then(|it| it.data_class(name)));
        if let Some(class) = class {
            (*name, *value) = (class.name.clone(), class.with_current_names(value));
        }
        ui.text_disabled(&name);
        ui.mark(format_args!("class/{name}"));
        ui.separator();
        let Some(class) = class else { return form.unknown_class_fields(name, value) };
        form.class_fields(class, value, None);
        for (field, _) in value.fields().iter().filter(|(field, _)| !class.has_member(field)) {
            ui.label(theme::WARNING, &format!("The class has no {field}. Its value is kept."));
        }
    }

    /// Draws a material's fields. Its `values` field is shown as the inputs that its shader
    /// declares.
    fn material(&mut self, form: &mut Form<'_>) {
        let Some(Ok(Content { subject: Subject::Material(Shape::Struct(shape)), value })) =
            &self.content
        else {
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
        let name = match kind {
            FileType::MATERIAL => "Material",
            FileType::DATA => "Data",
            _ => "Import",
        };
        let mut form = Form::new(ui, self.document, self.thumbnails, &mut self.state.memory, name);
        let read_only = ui.begin_disabled(is_foreign || assets.check_writable(&path).is_err());
        match &inspected.content {
            Some(Ok(Content { subject: Subject::Material(_), .. })) => {
                inspected.material(&mut form)
            }
            Some(Ok(Content { subject: Subject::Data(_), .. })) => {
                inspected.data_asset(&mut form, self.document);
            }
            Some(Ok(Content { subject: Subject::Settings(_, shape), value })) => {
                ui.text_disabled("Import settings");
                ui.separator();
                form.whole(shape, value);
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
            FileType::Script | FileType::SHADER | FileType::TEXT
                if ui.text_button("Open in the IDE", width, false) =>
            {
                self.actions.push(Action::OpenSource { file: path, line: None });
            }
            _ => {}
        }
    }
}
