//! The bounding boxes of drawn entities, for framing, picking and outlining them.

use filbert::assets::Assets;
use filbert::ecs::prelude::*;
use filbert::glam::{Affine3A, Vec3};
use filbert::scene::{
    Circle, Line, MeshRenderer, Rectangle, SceneWorld, SheetFrame, Sprite, StableId, Terrain,
    TileLayer,
};

use crate::text_bounds::TextBounds;

/// An entity's oriented bounding box: the world transform of its centre, and its size before that
/// transform.
pub(super) fn oriented_box(world: &World, entity: Entity) -> Option<(Affine3A, Vec3)> {
    let [min, max] = extent(world, entity)?;
    let pose = world.world_transform(entity)? * Affine3A::from_translation(min.midpoint(max));
    let pose = world.get::<Sprite>(entity).map_or(pose, |sprite| {
        let frame = world.get::<SheetFrame>(entity);
        let (sprite, pose) = frame.map_or((*sprite, pose), |frame| frame.apply_to(sprite, &pose));
        sprite.square(&pose)
    });
    pose.is_finite().then_some((pose, max - min))
}

/// The lowest and highest corner of what an entity draws, relative to it.
fn extent(world: &World, entity: Entity) -> Option<[Vec3; 2]> {
    if let Some(renderer) = world.get::<MeshRenderer>(entity) {
        return world.resource::<Assets>()?.mesh_bounds(renderer.mesh);
    }
    if world.has::<Sprite>(entity) || world.has::<Circle>(entity) || world.has::<Rectangle>(entity)
    {
        return Some([-0.5, 0.5].map(|side| Vec3::new(side, side, 0.0)));
    }
    if let Some(layer) = world.get::<TileLayer>(entity) {
        return Some(layer.bounds()?.map(|corner| corner.extend(0.0)));
    }
    if let Some(terrain) = world.get::<Terrain>(entity) {
        return terrain.bounds(world.resource()?);
    }
    if let Some(line) = world.get::<Line>(entity) {
        let points = line.points.iter().copied();
        return Some([points.clone().reduce(Vec3::min)?, points.reduce(Vec3::max)?]);
    }
    Some(TextBounds::measure(world, entity)?.map(|corner| corner.extend(0.0)))
}

/// The corners of an oriented box. Bits 0, 1 and 2 of an index say which side it is on in X, Y and
/// Z.
pub(super) fn corners(pose: Affine3A, size: Vec3) -> [Vec3; 8] {
    std::array::from_fn(|bits| {
        let side = |axis: usize| if bits >> axis & 1 == 0 { -0.5 } else { 0.5 };
        pose.transform_point3(Vec3::new(side(0), side(1), side(2)) * size)
    })
}

fn oriented_boxes(world: &World) -> impl Iterator<Item = (StableId, Affine3A, Vec3)> {
    let all = world.iter::<(Entity, &StableId)>();
    all.filter_map(|(entity, &id)| oriented_box(world, entity).map(|(pose, size)| (id, pose, size)))
}

/// The entities that a ray hits, nearest first. At equal distances, smaller ones come first.
pub(super) fn pick(world: &World, (origin, direction): (Vec3, Vec3)) -> Vec<StableId> {
    let hit = |(id, mut pose, size): (StableId, Affine3A, Vec3)| {
        if size.z == 0.0 {
            // A sprite's Z scale is irrelevant and may be zero, so replace that axis with the
            // normal.
            pose.z_axis = pose.x_axis.cross(pose.y_axis);
        }
        let inverse = pose.inverse();
        let (origin, direction) =
            (inverse.transform_point3(origin), inverse.transform_vector3(direction));
        let (a, b) = ((-size / 2.0 - origin) / direction, (size / 2.0 - origin) / direction);
        let (enter, leave) = (a.min(b).max_element(), a.max(b).min_element());
        let area = pose.x_axis.cross(pose.y_axis).length();
        (inverse.is_finite() && enter <= leave && enter >= 0.0).then_some((
            (enter * 1e3).round(),
            area,
            id,
        ))
    };
    let mut hits: Vec<_> = oriented_boxes(world).filter_map(hit).collect();
    hits.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    hits.into_iter().map(|(_, _, id)| id).collect()
}

/// An axis-aligned bounding box in world space.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    min: Vec3,
    max: Vec3,
}

impl Bounds {
    pub fn of_box(pose: Affine3A, size: Vec3) -> Self {
        let (centre, half) = (Vec3::from(pose.translation), pose.matrix3.abs() * size / 2.0);
        Self { min: centre - half, max: centre + half }
    }

    /// An entity's bounds. For an entity that draws nothing, they are a point.
    fn of_entity(world: &World, entity: Entity) -> Option<Self> {
        let point =
            || Some((world.world_transform(entity).filter(Affine3A::is_finite)?, Vec3::ZERO));
        oriented_box(world, entity).or_else(point).map(|(pose, size)| Self::of_box(pose, size))
    }

    pub fn of_scene(world: &World) -> Option<Self> {
        let each = oriented_boxes(world).map(|(_, pose, size)| Self::of_box(pose, size));
        each.reduce(Self::union)
    }

    /// The bounds of some entities and their descendants.
    pub fn of_trees(world: &World, roots: impl Iterator<Item = Entity>) -> Option<Self> {
        let hierarchy = world.resource::<filbert::scene::Hierarchy>()?;
        let all = roots.flat_map(|root| hierarchy.subtree(root));
        all.filter_map(|(entity, _)| Self::of_entity(world, entity)).reduce(Self::union)
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The median depth of the drawn entities in front of `eye`. Unlike the mean, it is hardly
    /// affected by a distant background.
    pub fn median_depth(world: &World, eye: Vec3, forward: Vec3) -> Option<f32> {
        let depths = oriented_boxes(world)
            .map(|(_, pose, _)| (Vec3::from(pose.translation) - eye).dot(forward));
        let mut ahead: Vec<f32> = depths.filter(|&depth| depth > 0.01).collect();
        ahead.sort_by(f32::total_cmp);
        ahead.get(ahead.len() / 2).copied()
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    pub fn centre(self) -> Vec3 {
        self.min.midpoint(self.max)
    }
}
