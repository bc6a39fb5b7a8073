//! Components that are drawn as any number of quads.

use filbert_ecs::prelude::*;
use filbert_scene::{Circle, Color, DebugDraw, Line, Rectangle, Region, RenderLayer, Sprite};
use glam::{Affine3A, Vec2, Vec3};

use super::instance::{Detail, Quad, QuadGroup};
use super::runs::{Draft, Owner, QuadRuns, UploadRuns};
use crate::Output;
use crate::instances::{Altered, Drawn, Key, UpToDate};
use crate::textures::TextureRef;

/// A component that is drawn as many sprites and shapes. Pass it to [`add_quad_source`].
///
/// They stay on the GPU until the component or its entity's transform changes. They sort as one,
/// at the entity's position, and among themselves the later cover the earlier.
///
/// The quads may use any textures, and share draw calls with everything else. Each source is
/// gathered on one thread. `Line` and `Rectangle` are drawn this way.
///
/// ```
/// use filbert_render::{QuadSource, QuadWriter};
/// use filbert_scene::Sprite;
/// use glam::{Affine3A, Vec3};
///
/// struct Hearts(u8);
///
/// impl QuadSource for Hearts {
///     const NAME: &'static str = "hearts";
///
///     fn write(&self, quads: &mut QuadWriter<'_>) {
///         for heart in 0..self.0 {
///             let place = Affine3A::from_translation(Vec3::X * f32::from(heart));
///             quads.sprite(&Sprite::default(), place);
///         }
///     }
/// }
/// ```
pub trait QuadSource: Send + Sync + 'static {
    /// In the plural, for the name of its system.
    const NAME: &'static str;

    /// Lists the quads, relative to the entity.
    fn write(&self, quads: &mut QuadWriter<'_>);

    /// The sorting layer of them all. Their own are ignored.
    fn sorting_layer(&self) -> i16 {
        0
    }
}

/// Takes the quads of a [`QuadSource`].
pub struct QuadWriter<'a> {
    draft: &'a mut Draft,
    transform: &'a Affine3A,
    layer: RenderLayer,
}

impl<'a> QuadWriter<'a> {
    pub(super) fn new(draft: &'a mut Draft) -> Self {
        Self { draft, transform: &Affine3A::IDENTITY, layer: RenderLayer::default() }
    }

    /// A writer to the same place, with another transform.
    pub(crate) fn at<'b>(&'b mut self, transform: &'b Affine3A) -> QuadWriter<'b> {
        QuadWriter { draft: self.draft, transform, layer: self.layer }
    }

    /// Adds an upright box with round corners, or with a `border` only its edge. Both are in pixels.
    pub(crate) fn rounded(&mut self, place: Affine3A, color: Color, radius: f32, border: f32) {
        let quad = Quad::rounded(&(*self.transform * place), color, radius, border);
        self.push(color.a > 0.0, quad, TextureRef::NONE);
    }

    /// Adds a sprite, as if a child at `place` had it.
    pub fn sprite(&mut self, sprite: &Sprite, place: Affine3A) {
        self.push(sprite.visible, Quad::sprite(sprite, &(*self.transform * place)), sprite.texture);
    }

    /// Adds a circle, as if a child at `place` had it.
    pub fn circle(&mut self, circle: &Circle, place: Affine3A) {
        let quad = Quad::circle(circle, &(*self.transform * place));
        self.push(circle.visible, quad, TextureRef::NONE);
    }

    /// Adds a rectangle, as if a child at `place` had it.
    pub fn rectangle(&mut self, rectangle: &Rectangle, place: Affine3A) {
        let quad = Quad::rectangle(rectangle, &(*self.transform * place));
        self.push(rectangle.visible, quad, TextureRef::NONE);
    }

    /// Adds a stroke with round ends. Its width is in world units.
    pub fn line(&mut self, from: Vec3, to: Vec3, width: f32, color: Color) {
        let [from, to] = [from, to].map(|point| self.transform.transform_point3(point));
        self.push(true, Quad::line(from, to, width, color), TextureRef::NONE);
    }

    /// Adds a line that is one pixel wide at any distance.
    pub fn hairline(&mut self, from: Vec3, to: Vec3, color: Color) {
        let [from, to] = [from, to].map(|point| self.transform.transform_point3(point));
        self.push(true, Quad::hairline(from, to, color), TextureRef::NONE);
    }

    /// `outline` is the pair of parameters that `instance.wgsl` describes.
    pub(crate) fn glyph(
        &mut self,
        page: TextureRef,
        region: Region,
        place: Affine3A,
        color: Color,
        outline: Vec2,
    ) {
        let square = *self.transform * place;
        self.push(square.is_finite(), Quad::glyph(&square, color, region, outline), page);
    }

    fn push(&mut self, is_visible: bool, quad: Quad, texture: TextureRef) {
        if is_visible {
            self.draft.push(quad.on_layer(self.layer), texture);
        }
    }
}

/// Has the renderer draw every `S`. Call it after [`install`](crate::install).
pub fn add_quad_source<S: QuadSource>(schedule: &mut Schedule) {
    let name = format!("gather {}", S::NAME);
    schedule.add(Stage::Render, gather::<S>.named(name).before(UploadRuns));
}

fn gather<S: QuadSource>(output: Res<Output>, watch: Watch<'_, S>, mut runs: ResMut<QuadRuns>) {
    refresh_runs(&output, watch, false, &mut runs, |_, component, quads| {
        component.write(quads);
        component.sorting_layer()
    });
}

/// What a system takes in order to call [`refresh_runs`].
pub(crate) type Watch<'w, S> = (
    (Query<'w, Drawn<S>>, Query<'w, Entity, Altered<S>>),
    (Removed<'w, S>, Removed<'w, Disabled>, Removed<'w, RenderLayer>),
    (Scratch<'w, UpToDate>, Scratch<'w, Draft>),
);

/// Writes the runs of `S` again where their entities changed, or all of them if `are_all_stale`.
/// `write` lists a component's quads, and returns their sorting layer.
pub(crate) fn refresh_runs<S: Send + Sync + 'static>(
    output: &Output,
    ((all, altered), (removed, enabled, unlayered), (mut up_to_date, mut draft)): Watch<'_, S>,
    are_all_stale: bool,
    runs: &mut QuadRuns,
    mut write: impl FnMut(Entity, &S, &mut QuadWriter<'_>) -> i16,
) {
    let was_up_to_date =
        std::mem::replace(&mut up_to_date.0, output.target.is_some()) && !are_all_stale;
    if output.target.is_none() {
        return;
    }
    let source = runs.source::<S>();
    let owner = |entity: Entity| -> Owner { Some((entity.index(), entity)) };
    let mut refresh = |runs: &mut QuadRuns, entity| {
        let Some((_, component, transform, layer)) = all.get(entity) else {
            return runs.remove(source, owner(entity));
        };
        let (transform, layer) = (&transform.0, layer.copied().unwrap_or_default());
        draft.clear();
        let quads = &mut QuadWriter { draft: &mut draft, transform, layer };
        let sorting_layer = write(entity, component, quads);
        let position = Vec3::from(transform.translation);
        let is_flat = draft.quads.iter().all(|quad| quad.lies_at(position.z));
        let group = QuadGroup {
            texture: TextureRef::NONE,
            sorting_layer,
            is_flat,
            detail: Detail::General,
        };
        runs.set(source, owner(entity), &draft, Key { position, group });
    };

    if was_up_to_date {
        let lost = removed.iter().chain(enabled.iter()).chain(unlayered.iter());
        lost.chain(altered.iter()).for_each(|entity| refresh(runs, entity));
    }
    // The first frame, and the rarer ways to go: being disabled, or losing the transform.
    if !was_up_to_date || runs.owners(source).len() != all.count() {
        let owners = runs.owners(source).flatten();
        let gone: Vec<_> = owners.filter(|&(_, entity)| !all.contains(entity)).collect();
        gone.into_iter().for_each(|owner| runs.remove(source, Some(owner)));
        for (entity, ..) in all.iter() {
            if !was_up_to_date || !runs.has(source, owner(entity)) {
                refresh(runs, entity);
            }
        }
    }
}

impl QuadSource for Rectangle {
    const NAME: &'static str = "rectangles";

    fn write(&self, quads: &mut QuadWriter<'_>) {
        quads.rectangle(self, Affine3A::IDENTITY);
    }

    fn sorting_layer(&self) -> i16 {
        self.sorting_layer
    }
}

impl QuadSource for Line {
    const NAME: &'static str = "lines";

    fn write(&self, quads: &mut QuadWriter<'_>) {
        let points = if self.visible { &self.points[..] } else { &[] };
        let first_again = points.first().filter(|_| self.closed && points.len() > 2);
        for (&from, &to) in points.iter().zip(points.iter().skip(1).chain(first_again)) {
            quads.line(from, to, self.width, self.color);
        }
    }

    fn sorting_layer(&self) -> i16 {
        self.sorting_layer
    }
}

/// Makes one run, above all others, of this frame's debug lines.
pub(crate) fn gather_debug_lines(
    (output, debug): (Res<Output>, Res<DebugDraw>),
    mut draft: Scratch<Draft>,
    mut runs: ResMut<QuadRuns>,
) {
    if output.target.is_none() {
        return;
    }
    let source = runs.source::<DebugDraw>();
    if debug.lines().is_empty() {
        return runs.remove(source, None);
    }
    draft.clear();
    for line in debug.lines() {
        draft.push(Quad::debug_line(line.from, line.to, line.color), TextureRef::NONE);
    }
    let group = QuadGroup {
        texture: TextureRef::NONE,
        sorting_layer: i16::MAX,
        is_flat: true,
        detail: Detail::General,
    };
    runs.set(source, None, &draft, Key { position: Vec3::ZERO, group });
}
