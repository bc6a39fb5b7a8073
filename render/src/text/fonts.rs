//! The font faces for text: the built-in one, the project's, and the system's.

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
/// A face, and a glyph's index in it.
pub(crate) type GlyphId = (fontdb::ID, u16);

/// A font face. Its metrics are in ems, measured up from the baseline.
#[derive(Clone)]
pub(super) struct Face {
    pub id: fontdb::ID,
    /// The family name that selects this face in the shaper.
    pub family: Arc<str>,
    pub ascent: f32,
    pub descent: f32,
    pub line_height: f32,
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
    /// The project's fonts. An entry is `None` while its font is loading, and has no face if the
    /// font is invalid.
    project: FxHashMap<FontRef, Option<(Arc<Font>, Option<Face>)>>,
    has_system_fonts: bool,
    /// How many times a font has loaded or changed after a text first asked for it.
    pub revision: u64,
}

impl Fonts {
    pub fn new() -> Self {
        // The locale is fixed, so that a scene looks the same to everyone. Han characters take
        // their Chinese forms.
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

    pub fn without_system_fonts() -> Self {
        Self { has_system_fonts: true, ..Self::new() }
    }

    /// The face for a font, or the built-in face if the font is missing or invalid. `None` while it
    /// is loading.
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

    /// Registers the project's fonts that have loaded or changed.
    pub fn refresh(&mut self, assets: &Assets) {
        let fonts: Vec<_> = self.project.keys().copied().collect();
        fonts.into_iter().for_each(|font| self.refresh_one(font, assets));
    }

    fn refresh_one(&mut self, font: FontRef, assets: &Assets) {
        let was_requested = self.project.contains_key(&font);
        let cached = self.project.entry(font).or_default();
        let is_new = |new: &_| cached.as_ref().is_none_or(|(old, _)| !Arc::ptr_eq(old, new));
        let Some(new) = assets.present(font).filter(is_new) else { return };
        if let Some((_, Some(old))) = cached {
            self.system.db_mut().remove_face(old.id);
        }
        // The asset's id serves as the family name, since two files may have the same real family.
        let family = font.id().unwrap_or_default().to_string();
        let face = add(&mut self.system, &family, Arc::new(Bytes(new.clone())), new.face);
        *cached = Some((new, face));
        self.revision += u64::from(was_requested);
    }

    /// Whether a glyph was found in the chosen face or the built-in one, so that it doesn't depend
    /// on the system's fonts.
    pub fn is_portable(&self, (face, glyph_index): GlyphId, chosen: &Face) -> bool {
        glyph_index != 0 && (face == chosen.id || face == self.built_in.id)
    }

    /// Loads the system's fonts, and returns false if they were already loaded. This is slow, so it
    /// is put off until a text needs one of them.
    pub fn load_system_fonts(&mut self) -> bool {
        let is_first_call = !std::mem::replace(&mut self.has_system_fonts, true);
        if is_first_call {
            self.system.db_mut().load_system_fonts();
        }
        is_first_call
    }

    pub fn outline(&mut self, (face, glyph_index): GlyphId, units_per_em: f32) -> Option<Outline> {
        let index = self.system.db().face(face)?.index;
        let loaded = self.system.get_font(face, Weight::NORMAL)?;
        let font = skrifa::FontRef::from_index(loaded.data(), index).ok()?;
        // A variable font is shaped at the normal weight, so its outlines must use that too.
        let location = font.axes().location([("wght", f32::from(Weight::NORMAL.0))]);
        let (glyph, mut pen) = (font.outline_glyphs().get(glyph_index.into())?, Pen::default());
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
    // This fails for a missing font, which has no bytes and has already been reported.
    skrifa::FontRef::from_index((*bytes).as_ref(), index).ok()?;
    // Every face is registered as regular, or the shaper would skip a bold one even though it was
    // asked for.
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
    Some(Face { id, family: family.into(), ascent, descent, line_height: ascent - descent + gap })
}
