//! The tile brush: its mode, and the stamp that it paints.

use filbert::glam::IVec2;
use filbert::scene::{Flips, Key, Tile};
use lucide_icons::Icon;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Mode {
    #[default]
    Brush,
    Rectangle,
    Fill,
    Erase,
}

pub(super) const MODES: [(Mode, Icon, &str, Key); 4] = [
    (Mode::Brush, Icon::Brush, "Brush", Key::B),
    (Mode::Rectangle, Icon::RectangleHorizontal, "Rectangle", Key::U),
    (Mode::Fill, Icon::PaintBucket, "Fill", Key::K),
    (Mode::Erase, Icon::Eraser, "Erase", Key::D),
];

pub(super) type StampTransform = fn(&Stamp) -> Stamp;

pub(super) const TRANSFORMS: [(StampTransform, Icon, &str, Key); 3] = [
    (Stamp::mirrored, Icon::FlipHorizontal2, "Flip left to right", Key::H),
    (Stamp::upside_down, Icon::FlipVertical2, "Flip top to bottom", Key::V),
    (Stamp::turned, Icon::RotateCwSquare, "Turn clockwise", Key::Z),
];

pub(super) struct Brush {
    pub mode: Mode,
    pub stamp: Stamp,
    /// For terrain: the height that it paints in levels, and its width in cells.
    pub height: u32,
    pub width: u32,
}

impl Default for Brush {
    fn default() -> Self {
        Self { mode: Mode::default(), stamp: Stamp::of(Tile::new(0)), height: 2, width: 1 }
    }
}

/// A block of tiles, which is never empty.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Stamp {
    size: IVec2,
    tiles: Vec<Tile>,
}

impl Stamp {
    pub fn of(tile: Tile) -> Self {
        Self::new(IVec2::ONE, |_| tile)
    }

    pub fn new(size: IVec2, tile: impl Fn(IVec2) -> Tile) -> Self {
        let size = size.max(IVec2::ONE);
        Self { size, tiles: super::shapes::rectangle(IVec2::ZERO, size - 1).map(tile).collect() }
    }

    pub fn size(&self) -> IVec2 {
        self.size
    }

    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// The tile at a position. The stamp repeats in both directions.
    pub fn at(&self, place: IVec2) -> Tile {
        let place = place.rem_euclid(self.size);
        self.tiles[(place.y * self.size.x + place.x) as usize]
    }

    fn mirrored(&self) -> Self {
        Self::new(self.size, |at| reflip(self.at(at.with_x(-1 - at.x)), |[h, v, d]| [!h, v, d]))
    }

    fn upside_down(&self) -> Self {
        Self::new(self.size, |at| reflip(self.at(at.with_y(-1 - at.y)), |[h, v, d]| [h, !v, d]))
    }

    fn turned(&self) -> Self {
        let tile =
            |at: IVec2| reflip(self.at(IVec2::new(at.y, -1 - at.x)), |[h, v, d]| [!v, h, !d]);
        Self::new(IVec2::new(self.size.y, self.size.x), tile)
    }
}

fn reflip(tile: Tile, change: fn([bool; 3]) -> [bool; 3]) -> Tile {
    let flips = [Flips::HORIZONTAL, Flips::VERTICAL, Flips::DIAGONAL];
    let kept = flips.into_iter().zip(change(flips.map(|flip| tile.flips().contains(flip))));
    tile.with_flips(kept.filter(|(_, is_on)| *is_on).fold(Flips::NONE, |all, (flip, _)| all | flip))
}

#[cfg(test)]
mod tests {
    use filbert::glam::{Mat2, Vec2};
    use filbert::scene::TileLayer;

    use super::*;

    #[test]
    fn turning_a_stamp_turns_its_order_and_each_picture() {
        let row = Stamp::new(IVec2::new(2, 1), |at| Tile::new(at.x as u32));
        let column = row.turned();
        assert_eq!(format!("{:?} {:?}", column.size(), column.tiles()), "IVec2(1, 2) [0hd, 1hd]");
        assert_eq!(column.turned(), row.mirrored().upside_down());

        let axes =
            |stamp: &Stamp| TileLayer::default().place(IVec2::ZERO, stamp.tiles()[0]).matrix2;
        let clockwise = Mat2::from_cols(Vec2::NEG_Y, Vec2::X);
        for stamp in [row.mirrored(), row.upside_down(), column.mirrored(), column] {
            assert_eq!(axes(&stamp.turned()), clockwise * axes(&stamp));
        }
    }
}
