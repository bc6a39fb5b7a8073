//! The font atlas. It starts with Latin-1 and gains other glyphs when they are first shown, so that
//! start-up is fast in any language.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use imgui::internal::RawCast;
use imgui::{FontAtlas, FontId, sys};

/// The line height. Noto Sans has tall lines, so this gives an em of 13 points.
const TEXT_SIZE: f32 = 18.0;
const ICON_SIZE: f32 = 15.0;
const LARGE: f32 = 2.2;
const LATIN_1: RangeInclusive<char> = ' '..='\u{ff}';
const ICONS: RangeInclusive<char> = '\u{e000}'..='\u{f8ff}';

/// System fonts with Chinese, Japanese and Korean, each with the index of its Simplified face.
const FALLBACKS: [(&str, i32); 7] = [
    ("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc", 2),
    ("/usr/share/fonts/noto-cjk/NotoSansCJK-Regular.ttc", 2),
    ("/usr/share/fonts/google-noto-sans-cjk-fonts/NotoSansCJK-Regular.ttc", 2),
    ("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc", 0),
    ("/usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf", 0),
    ("/System/Library/Fonts/Hiragino Sans GB.ttc", 0),
    ("C:/Windows/Fonts/msyh.ttc", 0),
];

/// The faces that follow the regular one in the atlas.
#[derive(Clone, Copy)]
pub(crate) enum Face {
    Bold = 1,
    /// For headings and for the icons of tiles.
    Large,
}

#[derive(Default)]
pub(super) struct Fonts {
    /// The characters beyond Latin-1 that the atlas was built with.
    loaded: BTreeSet<char>,
    wanted: BTreeSet<char>,
    scale: f32,
    faces: Vec<FontId>,
    /// Zero-terminated lists of inclusive glyph ranges. The atlas holds pointers to them.
    text_ranges: Vec<u32>,
    icon_ranges: Vec<u32>,
}

impl Fonts {
    /// Requests a glyph, and returns whether the atlas has it already.
    pub fn request(&mut self, character: char) -> bool {
        let ready = character <= *LATIN_1.end() || self.loaded.contains(&character);
        if !ready {
            self.wanted.insert(character);
        }
        ready
    }

    pub fn is_incomplete(&self) -> bool {
        !self.wanted.is_empty()
    }

    pub fn face(&self, face: Face) -> FontId {
        self.faces[face as usize]
    }

    /// Rebuilds the atlas if glyphs were requested or the scale has changed. Returns whether it
    /// did.
    pub fn update(&mut self, imgui: &mut imgui::Context, scale: f32) -> bool {
        if !self.is_incomplete() && self.scale == scale {
            return false;
        }
        self.loaded.append(&mut self.wanted);
        self.scale = scale;
        // Glyphs are rasterised in pixels and laid out in points.
        imgui.io_mut().font_global_scale = 1.0 / scale;
        let atlas = imgui.fonts();
        atlas.clear();

        let (icons, text): (Vec<char>, Vec<char>) =
            self.loaded.iter().partition(|character| ICONS.contains(*character));
        self.text_ranges = ranges([LATIN_1, '…'..='…'].into_iter(), &text);
        self.icon_ranges = ranges([].into_iter(), &icons);
        // Scripts before U+0530 (Latin, Greek, Cyrillic) and punctuation are all in Noto Sans.
        let needs_fallback =
            text.iter().any(|c| !matches!(c, ..'\u{530}' | '\u{2000}'..'\u{2070}'));
        let fallback = needs_fallback.then(system_fallback).flatten();

        let faces =
            [(notosans::REGULAR_TTF, 1.0), (notosans::BOLD_TTF, 1.0), (notosans::BOLD_TTF, LARGE)];
        for (data, zoom) in faces {
            let points = scale * zoom;
            let size = (TEXT_SIZE * points).round();
            let text = Source { data, index: 0, size, y_offset: 0.0, merge: false };
            text.add(atlas, &self.text_ranges);
            if let Some((data, index)) = fallback {
                Source { data, index: *index, size: size * 1.1, merge: true, ..text }
                    .add(atlas, &self.text_ranges);
            }
            let (data, size) = (lucide_icons::LUCIDE_FONT_BYTES, (ICON_SIZE * points).round());
            Source { data, size, y_offset: (2.0 * points).round(), merge: true, ..text }
                .add(atlas, &self.icon_ranges);
        }
        self.faces = atlas.fonts();
        true
    }
}

fn ranges(whole: impl Iterator<Item = RangeInclusive<char>>, single: &[char]) -> Vec<u32> {
    let all = whole.chain(single.iter().map(|&character| character..=character));
    all.flat_map(|range| [*range.start(), *range.end()]).map(u32::from).chain([0]).collect()
}

fn system_fallback() -> Option<&'static (Vec<u8>, i32)> {
    static FONT: OnceLock<Option<(Vec<u8>, i32)>> = OnceLock::new();
    let find = || {
        let read = |&(path, index)| Some((std::fs::read::<&str>(path).ok()?, index));
        let font = FALLBACKS.iter().find_map(read);
        if font.is_none() {
            log::warn!("some characters show as '?': install Noto Sans CJK (fonts-noto-cjk)");
        }
        font
    };
    FONT.get_or_init(find).as_ref()
}

/// One of the font files that are merged into a face. imgui's safe wrapper cannot choose a font
/// within a collection file.
#[derive(Clone, Copy)]
struct Source {
    data: &'static [u8],
    index: i32,
    size: f32,
    /// Pixels by which glyphs are lowered.
    y_offset: f32,
    merge: bool,
}

impl Source {
    fn add(self, atlas: &mut FontAtlas, ranges: &[u32]) {
        // SAFETY: `config` is allocated by imgui's constructor and freed once by its destructor.
        // `AddFont` copies the config, and also the font data because the atlas doesn't own it.
        // `ranges` ends in 0 and belongs to `Fonts`, which clears the atlas before changing it.
        unsafe {
            let config = sys::ImFontConfig_ImFontConfig();
            *config = sys::ImFontConfig {
                FontData: self.data.as_ptr().cast_mut().cast(),
                FontDataSize: self.data.len() as i32,
                FontDataOwnedByAtlas: false,
                FontNo: self.index,
                SizePixels: self.size,
                OversampleH: 2,
                RasterizerMultiply: 1.15,
                GlyphOffset: sys::ImVec2::new(0.0, self.y_offset),
                GlyphRanges: ranges.as_ptr(),
                MergeMode: self.merge,
                ..*config
            };
            sys::ImFontAtlas_AddFont(atlas.raw_mut(), config);
            sys::ImFontConfig_destroy(config);
        }
    }
}
