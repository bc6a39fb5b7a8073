//! The components and events of sprite-sheet animation.

use filbert_ecs::prelude::*;
use filbert_scene::{AssetRef, Region, Sprite, kind};
use glam::{Affine3A, Vec2};

/// Shows the frames of a sheet in turn, in place of the texture of the entity's [`Sprite`].
///
/// Trimmed and rotated frames are drawn as they were before packing. An Aseprite tag brings its
/// direction and its number of repeats, and a clip from the editor's sheet slicer also brings its
/// frame rate. A frame with no entry in `durations` takes the sheet's duration, or else follows
/// `frames_per_second`.
///
/// A sheet is loaded when it is first needed. The frame waits for it, so that events never depend
/// on the disk.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct SpriteAnimation {
    /// Aseprite's or TexturePacker's JSON, or an image whose sidecar has a grid.
    pub sheet: AssetRef<crate::kind::SpriteSheet>,
    /// A tag, an animation, or a prefix of frames' names. An empty name plays the whole sheet.
    /// Changing it starts the new clip from its beginning.
    pub clip: String,
    /// How many frames to leave out at the clip's start.
    pub first: u32,
    /// How many frames to play. 0 plays all the rest.
    pub count: u32,
    /// What happens at the last frame.
    pub playback: Playback,
    /// Whether the frames play in the opposite order.
    pub reverse: bool,
    /// The frame rate for frames that have no duration of their own.
    #[reflect(range = 0.0..=120.0)]
    pub frames_per_second: f32,
    /// Seconds for each of the clip's frames, in place of the sheet's. 0 keeps the sheet's.
    pub durations: Vec<f32>,
    /// How many seconds of the clip pass in one second.
    #[reflect(range = 0.0..)]
    pub speed: f32,
    /// While off, the time stands still.
    pub playing: bool,
    /// Seconds into the clip. Set it to seek, or to 0 to start again.
    #[reflect(range = 0.0..)]
    pub time: f64,
    /// Sizes each frame by its texels. At 0, the sheet's first frame is one unit high.
    #[reflect(range = 0.0..)]
    pub texels_per_unit: f32,
    /// Whether a frame's own pivot, where it has one, replaces the sprite's.
    pub sheet_pivots: bool,
    /// The frame that is showing, counted within the clip. Playing sets it.
    pub frame: u32,
    /// Whether a clip that does not loop has ended. Playing sets it.
    pub finished: bool,
}

impl SpriteAnimation {
    /// Plays a clip from its start, even if it is the one that is playing.
    pub fn play(&mut self, clip: &str) {
        clip.clone_into(&mut self.clip);
        (self.time, self.playing, self.finished) = (0.0, true, false);
    }
}

impl Default for SpriteAnimation {
    fn default() -> Self {
        Self {
            sheet: AssetRef::NONE,
            clip: String::new(),
            first: 0,
            count: 0,
            playback: Playback::default(),
            reverse: false,
            frames_per_second: 12.0,
            durations: Vec::new(),
            speed: 1.0,
            playing: true,
            time: 0.0,
            texels_per_unit: 0.0,
            sheet_pivots: true,
            frame: 0,
            finished: false,
        }
    }
}

/// What a clip does after its last frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[non_exhaustive]
pub enum Playback {
    /// Does what its Aseprite tag says. Any other clip loops.
    #[default]
    AsTagged,
    /// Starts again.
    Loop,
    /// Goes back and forth, showing each end once.
    PingPong,
    /// Stays on the last frame.
    Once,
}

/// Something that a [`SpriteAnimation`] did. These events are sent in `PostUpdate`.
///
/// They come in order of entity index, and then of time. Of the `Frame` events of one animation in
/// one update, only the last 256 are sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct AnimationEvent {
    /// The entity that is animated.
    pub entity: Entity,
    /// What happened.
    pub kind: AnimationEventKind,
    /// The frame that began, or on which it ended, counted within the clip.
    pub frame: u32,
}

impl AnimationEvent {
    /// Creates an event, for a test to compare with or for a game's own animation system to send.
    pub fn new(entity: Entity, kind: AnimationEventKind, frame: u32) -> Self {
        Self { entity, kind, frame }
    }
}

/// The kinds of [`AnimationEvent`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum AnimationEventKind {
    /// A frame began, even if it was too short to be drawn.
    #[default]
    Frame,
    /// The clip came to its end and starts again.
    Looped,
    /// The clip came to its end and stays there.
    Ended,
}

/// The picture that a [`SpriteAnimation`] gives its sprite. It is derived: never saved or hashed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub struct SheetFrame {
    /// The sheet's image. With none, the sprite is drawn as if it had no animation.
    pub texture: AssetRef<kind::Texture>,
    /// Where the frame is stored.
    pub region: Region,
    /// Whether it is stored turned a quarter clockwise.
    pub rotated: bool,
    /// The untrimmed picture's size, in the entity's units.
    pub size: Vec2,
    /// The middle of what is left after trimming, from the picture's bottom left, in those units.
    pub trimmed_center: Vec2,
    /// The size of what is left after trimming, in those units.
    pub trimmed_size: Vec2,
    /// The frame's own pivot, which replaces the sprite's.
    pub pivot: Option<Vec2>,
}

impl SheetFrame {
    /// The sprite and transform to draw, given the entity's own.
    #[inline]
    pub fn apply_to(&self, sprite: &Sprite, transform: &Affine3A) -> (Sprite, Affine3A) {
        if self.texture.id().is_none() {
            return (*sprite, *transform);
        }
        let sign = |is_flipped| if is_flipped { -1.0 } else { 1.0 };
        let right = transform.matrix3.x_axis * sign(sprite.flip_x);
        let up = transform.matrix3.y_axis * sign(sprite.flip_y);
        let offset = self.trimmed_center - self.pivot.unwrap_or(sprite.pivot) * self.size;
        let center = transform.translation + right * offset.x + up * offset.y;
        let (right, up) = (right * self.trimmed_size.x, up * self.trimmed_size.y);
        // In a rotated frame, the picture's top edge is on the right, and its left edge is at the
        // top.
        let (x_axis, y_axis) = if self.rotated { (up, -right) } else { (right, up) };
        let shown = Sprite {
            texture: self.texture,
            region: self.region,
            tiling: Vec2::ONE,
            pivot: Vec2::splat(0.5),
            flip_x: false,
            flip_y: false,
            nine_slice: Default::default(),
            ..*sprite
        };
        (shown, Affine3A::from_cols(x_axis, y_axis, transform.matrix3.z_axis, center))
    }
}
