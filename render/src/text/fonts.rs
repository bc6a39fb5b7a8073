//! The faces that text is set in: the built-in one, a project's, and the system's.

use std::sync::Arc;

use cosmic_text::FontSystem;
use cosmic_text::fontdb::{self, Weight};
use cosmic_text::skrifa::instance::Size;
use cosmic_text::skrifa::{self, MetadataProvider};
use filbert_assets::{Assets, Font};
use filbert_scene::{AssetRef, kind};
use rustc_hash::FxHashMap;

use super::outline::{Outline, Pen};

type FontRef = AssetRef<kind::Font>;
/// A face, and a glyph's number in it.
pub(crate) type GlyphId = (fontdb::ID, u16);

/// A face to set text in. Its lengths are in ems, and up from the baseline.
#[derive(Clone)]
pub(super) struct Face {
    pub id: fontdb::ID,
    /// The name that the shaper knows it by.
    pub family: Arc<str>,
    pub ascent: f32,
    pub descent: f32,
    pub line: f32,
}

struct Bytes(Arc<Font>);

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        &self.0.bytes
    }
}

pub(super) struct Fonts {
    pub system: FontSystem,
    built_in: Face,
    /// `None` while one loads, and no face if it is broken.
    project: FxHashMap<FontRef, Option<(Arc<Font>, Option<Face>)>>,
    has_system_fonts: bool,
    /// How many times a font has come or changed since a text first asked for it.
    pub revision: u64,
}

impl Fonts {
    pub fn new() -> Self {
        // A fixed locale, so that a scene looks the same to everyone. Han takes its Chinese forms.
        let mut system = FontSystem::new_with_locale_and_db("en".into(), fontdb::Database::new());
        let built_in = add(&mut system, "Noto Sans", Arc::new(notosans::REGULAR_TTF), 0);
        let built_in = built_in.expect("the built-in font is whole");
        Self {
            system,
            built_in,
            project: FxHashMap::default(),
            has_system_fonts: false,
            revision: 0,
        }
    }

    pub fn without_system() -> Self {
        Self { has_system_fonts: true, ..Self::new() }
    }

    /// The built-in face stands in for a missing or broken one. `None` while it is loading.
    pub fn face(&mut self, font: FontRef, assets: Option<&Assets>) -> Option<Face> {
        let Some(assets) = assets.filter(|_| font.id().is_some()) else {
            return Some(self.built_in.clone());
        };
        if !matches!(self.project.get(&font), Some(Some(_))) {
            self.refresh_one(font, assets);
        }
        let (_, face) = self.project[&font].as_ref()?;
        Some(face.as_ref().unwrap_or(&self.built_in).clone())
    }

    /// Takes in the project's fonts that have loaded or changed.
    pub fn refresh(&mut self, assets: &Assets) {
        let fonts: Vec<_> = self.project.keys().copied().collect();
        fonts.into_iter().for_each(|font| self.refresh_one(font, assets));
    }

    fn refresh_one(&mut self, font: FontRef, assets: &Assets) {
        let was_asked_for = self.project.contains_key(&font);
        let known = self.project.entry(font).or_default();
        let is_new = |new: &_| known.as_ref().is_none_or(|(old, _)| !Arc::ptr_eq(old, new));
        let Some(new) = assets.present(font).filter(is_new) else { return };
        if let Some((_, Some(old))) = known {
            self.system.db_mut().remove_face(old.id);
        }
        // Named by its id, since two files may well claim one family.
        let family = font.id().unwrap_or_default().to_string();
        let face = add(&mut self.system, &family, Arc::new(Bytes(new.clone())), new.face);
        *known = Some((new, face));
        self.revision += u64::from(was_asked_for);
    }

    /// Whether a glyph is there whatever else has been loaded.
    pub fn is_sure(&self, (face, number): GlyphId, chosen: &Face) -> bool {
        number != 0 && (face == chosen.id || face == self.built_in.id)
    }

    /// Reading them all takes a while, so it waits for a text that needs one. False if done before.
    pub fn load_system_fonts(&mut self) -> bool {
        let is_due = !std::mem::replace(&mut self.has_system_fonts, true);
        if is_due {
            self.system.db_mut().load_system_fonts();
        }
        is_due
    }

    pub fn outline(&mut self, (face, number): GlyphId, units_per_em: f32) -> Option<Outline> {
        let index = self.system.db().face(face)?.index;
        let loaded = self.system.get_font(face, Weight::NORMAL)?;
        let font = skrifa::FontRef::from_index(loaded.data(), index).ok()?;
        // The weight at which a variable font is shaped.
        let location = font.axes().location([("wght", f32::from(Weight::NORMAL.0))]);
        let (glyph, mut pen) = (font.outline_glyphs().get(number.into())?, Pen::default());
        glyph.draw((Size::new(units_per_em), &location), &mut pen).ok()?;
        Some(pen.finish())
    }
}

fn add(
    system: &mut FontSystem,
    family: &str,
    bytes: Arc<dyn AsRef<[u8]> + Send + Sync>,
    index: u32,
) -> Option<Face> {
    // A missing font has no bytes, and has been reported.
    skrifa::FontRef::from_index((*bytes).as_ref(), index).ok()?;
    // Each is declared regular, or the shaper would pass over a bold one that was asked for.
    let id = system.db_mut().push_face_info(fontdb::FaceInfo {
        id: fontdb::ID::dummy(),
        source: fontdb::Source::Binary(bytes),
        index,
        families: vec![(family.into(), fontdb::Language::English_UnitedStates)],
        post_script_name: family.into(),
        style: fontdb::Style::Normal,
        weight: Weight::NORMAL,
        stretch: fontdb::Stretch::Normal,
        monospaced: false,
    });
    let metrics = *system.get_font(id, Weight::NORMAL)?.metrics();
    let [ascent, descent, gap] = [metrics.ascent, metrics.descent, metrics.leading]
        .map(|units| units / f32::from(metrics.units_per_em.max(1)));
    Some(Face { id, family: family.into(), ascent, descent, line: ascent - descent + gap })
}
