//! Writes each emitter's particles into [`SourceQuads`], in parallel.

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_particles::{Particle, ParticleEmitter, ParticleSpace, Particles};
use filbert_scene::{Region, RenderLayer, WorldTransform};
use glam::{Affine3A, UVec2, Vec2, Vec3A};

use super::instance::{Quad, QuadGroup};
use super::source_quads::SourceQuads;
use crate::Output;
use crate::instances::{InstanceData, SortKey};

/// Turns one emitter's particles into quads.
struct EmitterQuads<'a> {
    emitter: &'a ParticleEmitter,
    /// From the particles' space to the world's.
    space: Affine3A,
    template: Quad,
    first_cell: Region,
    cells: UVec2,
}

impl<'a> EmitterQuads<'a> {
    fn new(
        emitter: &'a ParticleEmitter,
        transform: &Affine3A,
        layer: RenderLayer,
        assets: Option<&Assets>,
    ) -> Self {
        let cells = emitter.cells.clamp(UVec2::ONE, UVec2::splat(4096));
        let mut first_cell = emitter.region;
        if cells != UVec2::ONE
            && (first_cell.width == 0 || first_cell.height == 0)
            && let Some(texture) = assets.and_then(|assets| assets.present(emitter.texture))
        {
            let size = (UVec2::new(texture.image.width, texture.image.height) / cells).as_u16vec2();
            first_cell = Region { x: 0, y: 0, width: size.x, height: size.y };
        }
        let is_local = emitter.space == ParticleSpace::Local;
        let space = if is_local { *transform } else { Affine3A::IDENTITY };
        Self {
            emitter,
            space,
            template: Quad::particle(emitter).on_layer(layer),
            first_cell,
            cells,
        }
    }

    /// A particle's X and Y axes: in world space, or in screen space for a billboard.
    fn axes(&self) -> [Vec3A; 2] {
        let (right, up) = (self.space.matrix3.x_axis, self.space.matrix3.y_axis);
        let facing = [Vec3A::X, Vec3A::Y].map(|axis| axis * right.length());
        if self.emitter.three_d { facing } else { [right, up] }
    }

    fn write(&self, particles: &[Particle], quads: &mut [Quad]) {
        let (emitter, [right, up]) = (self.emitter, self.axes());
        for (particle, quad) in particles.iter().zip(quads) {
            let life = particle.life;
            let angle = particle.rotation + emitter.rotation_over_life.sample(life);
            let mut rotation = if angle == 0.0 { Vec2::X } else { Vec2::from_angle(angle) };
            if emitter.align_to_velocity {
                rotation = particle.velocity.truncate().normalize_or(Vec2::X).rotate(rotation);
            }
            let Vec2 { x, y } = rotation * particle.size * emitter.size_over_life.sample(life);
            let center = self.space.transform_point3a(particle.position.into());
            let square =
                Affine3A::from_cols(right * x + up * y, up * x - right * y, Vec3A::Z, center);
            let color = emitter.color_over_life.sample(life);
            *quad = self.template.with_transform(&square, color, self.cell(life));
        }
    }

    /// The flipbook cell for a particle that has lived this fraction of its life.
    #[inline]
    fn cell(&self, life: f32) -> Region {
        let count = self.cells.element_product();
        if count == 1 {
            return self.first_cell;
        }
        let (cell, index) = (self.first_cell, ((life * count as f32) as u32).min(count - 1));
        let offset = |start: u16, side: u16, cells: u32| {
            start.saturating_add(side.saturating_mul(cells as u16))
        };
        let (column, row) = (index % self.cells.x, index / self.cells.x);
        Region {
            x: offset(cell.x, cell.width, column),
            y: offset(cell.y, cell.height, row),
            ..cell
        }
    }
}

pub(crate) fn extract_particles(
    output: Res<Output>,
    assets: Option<Res<Assets>>,
    pool: &Pool,
    emitters: Query<InstanceData<ParticleEmitter>>,
    particles: Res<Particles>,
    mut source_quads: ResMut<SourceQuads>,
) {
    if output.target.is_none() {
        return;
    }
    let source = source_quads.source::<Particles>();
    let is_visible =
        |entity| emitters.get(entity).is_some_and(|it| it.1.visible) && particles.count(entity) > 0;
    let hidden: Vec<_> =
        source_quads.owners(source).flatten().filter(|owner| !is_visible(owner.1)).collect();
    hidden.into_iter().for_each(|owner| source_quads.remove(source, Some(owner)));

    let mut ranges = Vec::new();
    for (entity, emitter, WorldTransform(transform), layer) in
        emitters.iter().filter(|it| is_visible(it.0))
    {
        let writer = EmitterQuads::new(
            emitter,
            transform,
            layer.copied().unwrap_or_default(),
            assets.as_deref(),
        );
        let mut group = QuadGroup::new(&writer.space, emitter.texture, emitter.sorting_layer);
        group.is_flat &= !emitter.three_d;
        let (owner, position) = (Some((entity.index(), entity)), transform.translation.into());
        let start = source_quads.reserve(
            source,
            owner,
            particles.count(entity),
            SortKey { position, group },
        );
        ranges.extend(start.map(|start| (start, entity, writer)));
    }

    // Split the buffer into a disjoint slice for each block of particles.
    ranges.sort_unstable_by_key(|range| range.0);
    let (mut rest, mut consumed, mut jobs) = (source_quads.quads_mut(), 0, Vec::new());
    for (start, entity, writer) in &ranges {
        rest = &mut rest[start - consumed..];
        consumed = *start;
        for block in particles.blocks(*entity) {
            jobs.extend(rest.split_off_mut(..block.len()).map(|quads| (writer, block, quads)));
            consumed += block.len();
        }
    }
    pool.for_each_chunk_mut(&mut jobs, 2, |_, jobs| {
        jobs.iter_mut().for_each(|(writer, block, quads)| writer.write(block, quads));
    });
}
