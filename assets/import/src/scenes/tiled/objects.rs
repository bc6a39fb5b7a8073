//! Tiled's objects as entities: sprites, text, colliders and plain markers.

use filbert_physics::components::{
    BoxCollider, ChainCollider, CircleCollider, OneWay, PolygonCollider, RigidBody, Sensor,
};
use filbert_scene::{Color, Sprite, StableId, Text, TextAlign, TextAnchor, Transform};
use filbert_tiles::map::{self, Align, Object, ObjectShape, ObjectText};
use filbert_tiles::{CellShape, Tile, TileCollision, TileLayer, Tileset};
use glam::{Quat, Vec2, Vec3};

use super::properties::CollisionFlags;
use super::{Builder, Style, color_of, one_cell, shapes, tilesets};

/// An object's stable id is its id in the map plus this.
const FIRST_OBJECT: u64 = 1000;

impl Builder<'_> {
    /// Adds a layer's objects. They are spread over `depth` in Z, from back to front.
    pub(super) fn add_objects(
        &mut self,
        layer: StableId,
        objects: &[Object],
        sorts_by_y: bool,
        style: Style,
        depth: f32,
    ) {
        let mut ordered: Vec<_> = objects.iter().collect();
        if sorts_by_y {
            ordered.sort_by(|a, b| a.position[1].total_cmp(&b.position[1]));
        }
        for (place, object) in ordered.into_iter().enumerate() {
            let z = depth * place as f32 / objects.len() as f32;
            self.add_object(
                layer,
                object,
                Style { visible: style.visible && object.visible, ..style },
                z,
            );
        }
    }

    fn add_object(&mut self, layer: StableId, object: &Object, style: Style, z: f32) {
        let tile = match object.shape {
            ObjectShape::Tile(tile) => {
                self.map.tilesets.get(tile.tileset as usize).map(|it| (tile, it))
            }
            _ => None,
        };
        let info = tile.and_then(|(tile, tileset)| tileset.tiles.get(&tile.id));
        let mut size = Vec2::from(object.size);
        if let Some((_, [.., width, height])) =
            tile.and_then(|(tile, tileset)| tileset.region(tile.id))
        {
            size =
                Vec2::select(size.cmpeq(Vec2::ZERO), Vec2::new(width as f32, height as f32), size);
        }
        size /= self.scale;

        // An object has its tile's class and properties, unless it sets its own.
        let class =
            info.filter(|_| object.class.is_empty()).map_or(&object.class, |info| &info.class);
        let mut properties = info.map(|info| info.properties.clone()).unwrap_or_default();
        properties.extend(object.properties.clone());
        let style = Style { flags: style.flags.with(&[class], &properties), ..style };

        let half_turn = shapes::unit_vector((0.0 - object.rotation).to_radians() / 2.0);
        let transform = Transform {
            translation: self.project(object.position.into()).extend(z),
            rotation: Quat::from_xyzw(0.0, 0.0, half_turn.y, half_turn.x),
            scale: if tile.is_some() { size.extend(1.0) } else { Vec3::ONE },
        };
        let name = [&object.name, class].into_iter().find(|name| !name.is_empty());
        let name = name.cloned().unwrap_or_else(|| format!("Object {}", object.id));
        self.add(StableId(FIRST_OBJECT + u64::from(object.id)), Some(layer), &name, transform);
        let points: Vec<_> =
            shapes::outline(object).into_iter().map(|it| self.project(it)).collect();
        match (&object.shape, tile) {
            (_, Some((tile, tileset))) => self.attach_tile(tile, tileset, style),
            (ObjectShape::Text(text), _) => self.attach_text(text, size, style),
            (shape, _) => self.attach_collider(shape, &points, style.flags),
        }
        self.attach_properties(class, points, &properties, None);
    }

    /// Converts an object's coordinates to world units. An isometric map measures objects along its
    /// two slanted axes, on which one cell is as long as a cell's height in pixels.
    fn project(&self, pixels: Vec2) -> Vec2 {
        let cell = self.layout.cell_size;
        self.to_units(match self.layout.shape {
            CellShape::Isometric => {
                Vec2::new(pixels.x - pixels.y, pixels.x + pixels.y) / cell.y * cell / 2.0
            }
            _ => pixels,
        })
    }

    /// Attaches a tile object as a sprite, if a sprite can do all that the tile does. Otherwise it
    /// becomes a layer of one cell.
    fn attach_tile(&mut self, tile: map::Tile, source: &map::Tileset, style: Style) {
        let Some((_, rectangle)) = source.region(tile.id) else { return };
        let texels = Vec2::new(rectangle[2] as f32, rectangle[3] as f32).max(Vec2::ONE);
        let across = if self.layout.shape == CellShape::Isometric { 0.5 } else { 0.0 };
        let anchor = Vec2::from(source.object_anchor.unwrap_or([across, 1.0]))
            - Vec2::from(source.offset) / texels;
        let pivot = anchor.with_y(1.0 - anchor.y);

        let tileset = &self.tilesets[tile.tileset as usize];
        let info = tileset.info(tile.id).cloned().unwrap_or_default();
        let shapes = source.tiles.get(&tile.id).map_or(&[][..], |info| &info.shapes);
        let mut outlines = shapes::tile_outlines(shapes, texels);
        if outlines.is_empty() && style.flags.has_collider() {
            outlines.push(vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]);
        }
        let map::Flips { horizontal, vertical, diagonal, .. } = tile.flips;
        let is_simple =
            style.parallax == Vec2::ONE && info.animation.is_empty() && outlines.len() <= 1;
        if is_simple && !diagonal && tileset.transparent.is_none() {
            let flips = glam::BVec2::new(horizontal, vertical);
            self.attach(&Sprite {
                color: style.color,
                texture: if info.texture.id().is_some() { info.texture } else { tileset.texture },
                // A sprite flips about its pivot, but a tile flips in place, so the pivot is
                // mirrored too.
                pivot: Vec2::select(flips, 1.0 - pivot, pivot),
                flip_x: horizontal,
                flip_y: vertical,
                visible: style.visible,
                region: tilesets::region(rectangle),
                ..Sprite::default()
            });
            let place =
                |&at: &Vec2| (Vec2::select(flips, 1.0 - at, at) - anchor) * Vec2::new(1.0, -1.0);
            let points: Vec<_> = outlines.iter().flatten().map(place).collect();
            let flags = CollisionFlags { solid: style.flags.solid.or(Some(true)), ..style.flags };
            return self.attach_collider(&ObjectShape::Polygon(Vec::new()), &points, flags);
        }

        let is_shown =
            |index| index == tile.id || info.animation.iter().any(|it| it.index == index);
        let mut tiles: Vec<_> =
            tileset.tiles.iter().filter(|it| is_shown(it.index)).cloned().collect();
        tiles.iter_mut().for_each(|info| info.collision = None);
        let span = tileset.tile_size.as_vec2() / texels;
        let mut layer = TileLayer::new(Tileset {
            span,
            offset: Vec2::Y - pivot,
            tiles,
            crisp: false,
            ..*tileset
        });
        layer.cells = one_cell(Tile::new(tile.id).with_flips(tilesets::flips(tile.flips)));
        if !outlines.is_empty() {
            layer.collision = TileCollision::Polygons { outlines };
        }
        self.attach_layer(layer, style);
    }

    fn attach_text(&mut self, source: &ObjectText, size: Vec2, style: Style) {
        let [across, down] = source.align;
        let (align, x) = match across {
            Align::Center => (TextAlign::Center, 0.5),
            Align::End => (TextAlign::Right, 1.0),
            _ => (TextAlign::Left, 0.0),
        };
        let (anchor, y) = match down {
            Align::Center => (TextAnchor::Middle, 0.5),
            Align::End => (TextAnchor::Bottom, 1.0),
            _ => (TextAnchor::Top, 0.0),
        };
        let color = color_of(source.color);
        let text = Text {
            size: source.pixel_size / self.scale,
            color: Color { a: color.a * style.color.a, ..color },
            align,
            anchor,
            wrap_width: if source.wrap { size.x } else { 0.0 },
            visible: style.visible,
            ..Text::new(&source.text)
        };
        // Text is drawn around its entity's position, which is not the object's corner, so it goes
        // on a child entity.
        let Some(object) = self.entities.last().map(|entity| entity.id) else { return };
        let place = Transform::from_xyz(size.x * x, 0.0 - size.y * y, 0.0);
        self.add(StableId(object.0 | 1 << 40), Some(object), "Text", place);
        self.attach(&text);
        // More components will be attached to the object, so it must be the last entity again.
        let count = self.entities.len();
        self.entities.swap(count - 1, count - 2);
    }

    fn attach_collider(&mut self, shape: &ObjectShape, points: &[Vec2], flags: CollisionFlags) {
        let is_path = matches!(shape, ObjectShape::Polyline(_));
        if !flags.has_collider() || points.len() < if is_path { 2 } else { 3 } {
            return;
        }
        let low = points.iter().copied().fold(Vec2::MAX, Vec2::min);
        let high = points.iter().copied().fold(Vec2::MIN, Vec2::max);
        let (offset, half_extents, points) =
            (low.midpoint(high), (high - low) / 2.0, points.to_vec());
        let is_upright = self.layout.shape != CellShape::Isometric;
        match shape {
            ObjectShape::Polyline(_) => {
                self.attach(&ChainCollider { points, ..ChainCollider::default() })
            }
            ObjectShape::Rectangle if is_upright => {
                self.attach(&BoxCollider { offset, half_extents, ..BoxCollider::default() });
            }
            ObjectShape::Ellipse
                if is_upright && (half_extents.x / half_extents.y - 1.0).abs() < 1e-3 =>
            {
                let radius = points[0].distance(offset);
                self.attach(&CircleCollider { offset, radius, ..CircleCollider::default() });
            }
            _ => self.attach(&PolygonCollider { points, ..PolygonCollider::default() }),
        }
        self.attach(&RigidBody::default());
        if flags.sensor {
            self.attach(&Sensor);
        } else if flags.one_way {
            self.attach(&OneWay::default());
        }
    }
}
