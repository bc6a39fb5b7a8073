//! Components that are drawn as any number of quads.

use filbert_ecs::prelude::*;
use filbert_scene::{Circle, Color, DebugDraw, Line, Rectangle, Region, RenderLayer, Sprite};
use glam::{Affine3A, Vec2, Vec3};

use super::instance::{Quad, QuadGroup, QuadKind};
use super::source_quads::{Owner, QuadList, SourceQuads, UploadSourceQuads};
use crate::Output;
use crate::instances::{DrawnEntities, SortKey};
use crate::textures::TextureRef;

/// A component that is drawn as many sprites and shapes. Pass it to [`add_quad_source`].
///
/// They stay on the GPU until the component or its entity's transform changes. They are sorted as a
/// unit, at the entity's position. Within the unit, later quads cover earlier ones.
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
    /// A plural noun, for the name of its system.
    const NAME: &'static str;

    /// Lists the quads, relative to the entity.
    fn write(&self, quads: &mut QuadWriter<'_>);

    /// The sorting layer of all the quads. The layers of the sprites and shapes that it writes are
    /// ignored.
    fn sorting_layer(&self) -> i16 {
        0
    }
}

/// Collects the quads that a [`QuadSource`] writes.
pub struct QuadWriter<'a> {
    list: &'a mut QuadList,
    transform: &'a Affine3A,
    layer: RenderLayer,
}

impl<'a> QuadWriter<'a> {
    pub(super) fn new(list: &'a mut QuadList) -> Self {
        Self { list, transform: &Affine3A::IDENTITY, layer: RenderLayer::default() }
    }

    /// A writer to the same list, with another transform.
    pub(crate) fn at<'b>(&'b mut self, transform: &'b Affine3A) -> QuadWriter<'b> {
        QuadWriter { list: self.list, transform, layer: self.layer }
    }

    /// Adds a screen-aligned box with round corners, or only its edge if `border` is not zero.
    /// `radius` and `border` are in pixels.
    pub(crate) fn rounded(&mut self, place: Affine3A, color: Color, radius: f32, border: f32) {
        let quad = Quad::rounded(&(*self.transform * place), color, radius, border);
        self.push(color.a > 0.0, quad, TextureRef::NONE);
    }

    /// Adds a sprite, as if it were on a child entity with the transform `place`.
    pub fn sprite(&mut self, sprite: &Sprite, place: Affine3A) {
        self.push(sprite.visible, Quad::sprite(sprite, &(*self.transform * place)), sprite.texture);
    }

    /// Adds a circle, as if it were on a child entity with the transform `place`.
    pub fn circle(&mut self, circle: &Circle, place: Affine3A) {
        let quad = Quad::circle(circle, &(*self.transform * place));
        self.push(circle.visible, quad, TextureRef::NONE);
    }

    /// Adds a rectangle, as if it were on a child entity with the transform `place`.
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

    /// Adds a glyph. `outline` is the pair of parameters that `instance.wgsl` describes.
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
            self.list.push(quad.on_layer(self.layer), texture);
        }
    }
}

/// Makes the renderer draw every `S`. Call it after [`install`](crate::install).
pub fn add_quad_source<S: QuadSource>(schedule: &mut Schedule) {
    let name = format!("gather {}", S::NAME);
    schedule.add(Stage::Render, extract::<S>.named(name).before(UploadSourceQuads));
}

fn extract<S: QuadSource>(output: Res<Output>, mut extractor: QuadExtractor<S>) {
    extractor.update(&output, false, |_, component, quads| {
        component.write(quads);
        component.sorting_layer()
    });
}

/// Keeps [`SourceQuads`] up to date with the entities that have an `S`.
#[derive(SystemParam)]
pub(crate) struct QuadExtractor<'w, S: Send + Sync + 'static> {
    entities: DrawnEntities<'w, S>,
    list: Scratch<'w, QuadList>,
    source_quads: ResMut<'w, SourceQuads>,
}

impl<S: Send + Sync + 'static> QuadExtractor<'_, S> {
    /// Rewrites the quads of each entity that changed, or of every entity if `update_all`. `write`
    /// lists a component's quads, and returns their sorting layer.
    pub fn update(
        &mut self,
        output: &Output,
        update_all: bool,
        mut write: impl FnMut(Entity, &S, &mut QuadWriter<'_>) -> i16,
    ) {
        let was_up_to_date = self.entities.begin_frame(output) && !update_all;
        let (entities, list, source_quads) =
            (&self.entities, &mut *self.list, &mut *self.source_quads);
        if output.target.is_none() {
            return;
        }
        let all = &entities.all;
        let source = source_quads.source::<S>();
        let owner = |entity: Entity| -> Owner { Some((entity.index(), entity)) };
        let mut update = |source_quads: &mut SourceQuads, entity| {
            let Some((_, component, transform, layer)) = all.get(entity) else {
                return source_quads.remove(source, owner(entity));
            };
            let (transform, layer) = (&transform.0, layer.copied().unwrap_or_default());
            list.clear();
            let quads = &mut QuadWriter { list, transform, layer };
            let sorting_layer = write(entity, component, quads);
            let position = Vec3::from(transform.translation);
            let is_flat = list.quads.iter().all(|quad| quad.is_in_plane(position.z));
            let group = QuadGroup {
                texture: TextureRef::NONE,
                sorting_layer,
                is_flat,
                kind: QuadKind::General,
            };
            source_quads.set(source, owner(entity), list, SortKey { position, group });
        };

        if was_up_to_date {
            entities
                .structural_changes()
                .chain(entities.changed.iter())
                .for_each(|entity| update(source_quads, entity));
        }
        // A full scan handles the first frame, and entities that were disabled or lost their
        // transform.
        if !was_up_to_date || source_quads.owners(source).len() != all.count() {
            let owners = source_quads.owners(source).flatten();
            let removed_owners: Vec<_> =
                owners.filter(|&(_, entity)| !all.contains(entity)).collect();
            removed_owners.into_iter().for_each(|owner| source_quads.remove(source, Some(owner)));
            for (entity, ..) in all.iter() {
                if !was_up_to_date || !source_quads.has(source, owner(entity)) {
                    update(source_quads, entity);
                }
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
        let closing_point = points.first().filter(|_| self.closed && points.len() > 2);
        for (&from, &to) in points.iter().zip(points.iter().skip(1).chain(closing_point)) {
            quads.line(from, to, self.width, self.color);
        }
    }

    fn sorting_layer(&self) -> i16 {
        self.sorting_layer
    }
}

/// Writes this frame's debug lines, on the top sorting layer.
pub(crate) fn extract_debug_lines(
    output: Res<Output>,
    debug: Res<DebugDraw>,
    mut list: Scratch<QuadList>,
    mut source_quads: ResMut<SourceQuads>,
) {
    if output.target.is_none() {
        return;
    }
    let source = source_quads.source::<DebugDraw>();
    if debug.lines().is_empty() {
        return source_quads.remove(source, None);
    }
    list.clear();
    for line in debug.lines() {
        list.push(Quad::debug_line(line.from, line.to, line.color), TextureRef::NONE);
    }
    let group = QuadGroup {
        texture: TextureRef::NONE,
        sorting_layer: i16::MAX,
        is_flat: true,
        kind: QuadKind::General,
    };
    source_quads.set(source, None, &list, SortKey { position: Vec3::ZERO, group });
}
