//! The file that is chosen in the content browser: a material, or an asset's import settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use filbert::assets::import::{FontSettings, ModelSettings, SoundSettings};
use filbert::assets::{Assets, FileKind, Material, Shader, TextureSettings};
use filbert::ecs::Reflect;
use filbert::ecs::reflect::{Shape, Value};
use filbert::render::ShaderInputs;
use filbert::scene::kind;

use super::Inspector;
use super::form::Form;
use super::touch::{Change, Touch, touched};
use crate::Action;
use crate::edit::FileEdit;
use crate::files::file_time;
use crate::gui::{Face, theme};
use crate::panels::file_type::FileType;

const PREVIEW_HEIGHT: f32 = 128.0;

/// A file, as last read. While a widget is held, its changes stay here, and then go to the disk.
pub(super) struct Sheet {
    path: PathBuf,
    kind: FileType,
    /// When it and its sidecar were written, and the browser's count of changes. `None` to reread.
    stamp: Option<([Option<SystemTime>; 2], u64)>,
    /// `None` for a file that has nothing to set.
    content: Option<Result<Content, String>>,
    draft: Option<Draft>,
    inputs: Option<(Arc<Shader>, Result<ShaderInputs, String>)>,
}

struct Content {
    shape: Shape,
    value: Value,
    /// Fills in what a value lacks.
    complete: fn(&Value) -> Option<Value>,
}

/// Changes that are not on the disk yet.
struct Draft {
    widget: Option<u32>,
    assets: Assets,
    /// The loaded material, for which the draft stands in so that the scene shows it.
    original: Option<Arc<Material>>,
}

impl Content {
    fn of<T: Reflect>(loaded: filbert::assets::Result<T>) -> Result<Self, String> {
        let value = loaded.map_err(|error| error.to_string())?.to_value();
        let complete = |value: &Value| Some(T::from_value(value).ok()?.to_value());
        Ok(Self { shape: T::shape(), value, complete })
    }
}

impl Sheet {
    fn new(path: &Path) -> Self {
        let (stamp, content, draft, inputs) = Default::default();
        Self { path: path.to_owned(), kind: FileType::of(path), stamp, content, draft, inputs }
    }

    fn update(&mut self, assets: &Assets, changes: u64) {
        let path = &self.path;
        let stamp =
            Some(([file_time(path), file_time(&path.with_added_extension("meta"))], changes));
        if self.draft.is_some() || std::mem::replace(&mut self.stamp, stamp) == stamp {
            return;
        }
        self.content = match self.kind {
            FileType::Material => Some(Content::of(assets.read_afresh::<kind::Material>(path))),
            FileType::Texture => Some(Content::of(assets.settings_of::<TextureSettings>(path))),
            FileType::Model => Some(Content::of(assets.settings_of::<ModelSettings>(path))),
            FileType::Sound => Some(Content::of(assets.settings_of::<SoundSettings>(path))),
            FileType::Font => Some(Content::of(assets.settings_of::<FontSettings>(path))),
            _ => None,
        };
    }

    /// The edit that saves the draft, once its widget has been let go.
    pub fn take_edit(&mut self, widget: Option<u32>, assets: &Assets) -> Option<FileEdit> {
        let draft = self.draft.take_if(|draft| widget.is_none() || draft.widget != widget)?;
        let (path, value) = (self.path.clone(), &self.content.as_ref()?.as_ref().ok()?.value);
        self.stamp = None;
        // If the save fails, the scene must not go on showing the draft.
        if let Some(original) = &draft.original {
            draft
                .assets
                .replace::<kind::Material>(draft.assets.id_of(&path).into(), (**original).clone());
        }
        match draft.original {
            _ if !draft.assets.is(assets) => None,
            Some(_) => Some(FileEdit::Material {
                path,
                material: Material::from_value(value).ok()?.into(),
            }),
            None => Some(FileEdit::Settings { path, settings: value.clone() }),
        }
    }

    fn change(&mut self, touches: &[Touch], widget: Option<u32>, assets: &Assets) {
        let Some(Ok(content)) = &mut self.content else { return };
        let new = (content.complete)(&touched(&content.value, touches));
        let Some(new) = new.filter(|new| *new != content.value) else { return };
        content.value = new;
        let draft = self.draft.get_or_insert_with(|| Draft {
            widget,
            assets: assets.clone(),
            original: None,
        });
        draft.widget = widget;
        if self.kind == FileType::Material
            && let Ok(material) = Material::from_value(&content.value)
        {
            let own = assets.id_of(&self.path).into();
            draft.original.get_or_insert_with(|| assets.get::<kind::Material>(own));
            assets.replace::<kind::Material>(own, material);
        }
    }

    /// A material's fields. In place of `values` come the inputs that its shader declares.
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
            (values.clone(), inputs.complete(&material.values), form.touches.len());
        (field.shape, field.tooltip) =
            (inputs.shape(), "The shader's uniforms and textures.".into());
        form.field(&field, &shown);
        // The material may have no value yet for an input of which a part is being set.
        if let Some(path) = form.touches.get(first).and_then(|touch| touch.path.get(..2))
            && let Some(whole) = shown.at(&path[1..])
        {
            let seed = Touch { path: path.to_vec(), change: Change::Set(whole.clone()) };
            form.touches.insert(first, seed);
        }
        inputs.faults(&material.values).for_each(|fault| ui.label(theme::WARNING, &fault));
    }
}

impl Inspector<'_> {
    pub(super) fn file(&mut self, path: &Path, changes: u64) {
        let (ui, assets) = (self.ui, self.document.assets());
        // A draft is saved before another file is shown.
        self.state.sheet.take_if(|sheet| sheet.path != path && sheet.draft.is_none());
        let sheet = self.state.sheet.get_or_insert_with(|| Sheet::new(path));
        sheet.update(assets, changes);
        let (path, kind) = (sheet.path.clone(), sheet.kind);
        let _id = ui.push_id(path.to_string_lossy());

        let width = ui.content_region_avail()[0].max(1.0);
        ui.dummy([width, ui.frame_height()]);
        let bold = ui.push_face(Face::Bold);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        ui.paint_line(ui.item_rect(), Some(kind.icon()), theme::TEXT, &name);
        drop(bold);
        ui.mark(format_args!("inspected/{name}"));
        if kind.has_picture() {
            ui.dummy([width, PREVIEW_HEIGHT]);
            ui.paint_box(ui.item_rect(), theme::WELL);
            self.thumbnails.paint_file(ui, &path, ui.item_rect());
        }
        ui.spacing();

        let is_material = kind == FileType::Material;
        let is_foreign = is_material && FileKind::of(&path) != Some(FileKind::Material);
        let name = if is_material { "Material" } else { "Import" };
        let mut form = Form::new(ui, self.document, self.thumbnails, &mut self.state.memory, name);
        let read_only = ui.begin_disabled(is_foreign || assets.check_writable(&path).is_err());
        match &sheet.content {
            Some(Ok(_)) if is_material => sheet.material(&mut form),
            Some(Ok(content)) => {
                ui.text_disabled("Import settings");
                ui.separator();
                form.whole(&content.shape, &content.value);
            }
            Some(Err(error)) => ui.label(theme::ERROR, error),
            None => {}
        }
        drop(read_only);
        if !form.touches.is_empty() {
            sheet.change(&form.touches, ui.active_widget(), assets);
        }
        match kind {
            FileType::Scene | FileType::Prefab
                if ui.text_button("Open this scene", width, false) =>
            {
                self.actions.push(Action::Open(path));
            }
            FileType::Script | FileType::Shader
                if ui.text_button("Open in the IDE", width, false) =>
            {
                self.actions.push(Action::OpenSource { file: path, line: None });
            }
            _ => {}
        }
    }
}
