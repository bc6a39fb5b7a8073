//! Finding a clip's frames in a sheet, by its name.

use std::sync::Arc;

use filbert_assets::{Assets, Direction};
use filbert_scene::{AssetRef, kind};
use rustc_hash::FxHashMap;

use crate::SpriteAnimation;
use crate::sheet::SpriteSheet;
use crate::sprite::timeline::Timeline;

/// The frames that a clip's name selects, and how its tag says to play them.
#[derive(Default)]
pub(super) struct Clip {
    /// Indices into the sheet's frames.
    pub frames: Vec<u32>,
    pub direction: Direction,
    pub repeat: Option<u32>,
    pub frames_per_second: Option<f32>,
}

/// A loaded sheet, with its texture and the clips that have been looked up in it.
pub(super) struct Sheet {
    pub data: Arc<SpriteSheet>,
    pub texture: AssetRef<kind::Texture>,
    clips: FxHashMap<String, Clip>,
}

/// A cache of the clips in use, which a parallel loop can read without a lock.
#[derive(Default)]
pub(super) struct Clips {
    sheets: FxHashMap<AssetRef<crate::kind::SpriteSheet>, Sheet>,
    /// The database that the sheets came from, and its revision when they were loaded.
    source: Option<(Assets, u64)>,
}

impl Clips {
    /// Empties the cache if any asset has changed, and returns whether it did.
    pub fn clear_if_stale(&mut self, assets: &Assets) -> bool {
        let revision = assets.revision();
        let is_fresh = self.source.as_ref().is_some_and(|it| it.0.is(assets) && it.1 == revision);
        if !is_fresh {
            *self = Self { sheets: FxHashMap::default(), source: Some((assets.clone(), revision)) };
        }
        !is_fresh
    }

    fn get(&self, animation: &SpriteAnimation) -> Option<(&Sheet, &Clip)> {
        let sheet = self.sheets.get(&animation.sheet)?;
        Some((sheet, sheet.clips.get(&animation.clip)?))
    }

    /// 1 if the animation's clip is not cached, or else 0. A parallel loop sums these.
    pub fn misses(&self, animation: &SpriteAnimation) -> u32 {
        self.get(animation).is_none().into()
    }

    /// The animation's timeline, or `None` if its clip has no frames.
    pub fn timeline<'a>(&'a self, animation: &'a SpriteAnimation) -> Option<Timeline<'a>> {
        self.get(animation).and_then(|(sheet, clip)| Timeline::new(sheet, clip, animation))
    }

    /// Caches the animation's clip. It blocks until the sheet is loaded, since a game's events must
    /// not depend on the disk's speed.
    pub fn load(&mut self, assets: &Assets, animation: &SpriteAnimation) {
        let (id, name) = (animation.sheet.id().unwrap_or_default(), &animation.clip);
        let Sheet { data, clips, .. } = self.sheets.entry(animation.sheet).or_insert_with(|| {
            let data = assets.get(animation.sheet);
            let image = (!data.frames.is_empty()).then(|| assets.id_within(id, &data.image));
            Sheet { data, texture: image.unwrap_or_default().into(), clips: FxHashMap::default() }
        });
        if !clips.contains_key(name) {
            let clip = find_clip(data, name);
            if clip.frames.is_empty() && !data.frames.is_empty() {
                let sheet = assets.name_of(id).unwrap_or_default();
                log::warn!("{sheet}: no tag, animation or frame is named {name:?}");
            }
            clips.insert(name.clone(), clip);
        }
    }
}

/// Looks a name up as a tag, then a sequence, then a frame, and lastly as a prefix of frames'
/// names. An empty name selects the whole sheet.
fn find_clip(sheet: &SpriteSheet, name: &str) -> Clip {
    let all = 0..sheet.frames.len() as u32;
    let name_of = |&frame: &u32| sheet.frames[frame as usize].name.as_str();
    let mut clip = Clip::default();
    if name.is_empty() {
        clip.frames.extend(all.clone());
    } else if let Some(tag) = sheet.tags.iter().find(|tag| tag.name == name) {
        clip.frames.extend(all.clone().filter(|frame| (tag.from..=tag.to).contains(frame)));
        (clip.direction, clip.repeat) = (tag.direction, tag.repeat);
        clip.frames_per_second = tag.frames_per_second;
    } else if let Some(sequence) = sheet.sequences.iter().find(|it| it.name == name) {
        clip.frames.extend(sequence.frames.iter().filter(|frame| all.contains(frame)));
    } else if let Some(frame) = all.clone().find(|frame| name_of(frame) == name) {
        clip.frames.push(frame);
    } else {
        clip.frames.extend(all.filter(|frame| name_of(frame).starts_with(name)));
        clip.frames.sort_by_cached_key(|frame| natural_order(name_of(frame)));
    }
    clip
}

/// A sort key that puts "run2" before "run10". It is needed because packers list frames
/// alphabetically, or by size.
fn natural_order(name: &str) -> Vec<(usize, &[u8])> {
    let parts = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    parts.map(|part| (part.len(), part)).collect()
}
