//! The shapes of cells, and conversion between cells and points.

use filbert_ecs::Reflect;
use glam::{IVec2, Vec2};

/// The shape and size of a layer's cells. Points are local to the layer's entity, with Y up, so
/// rows run towards negative Y.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct TileLayout {
    /// How cells fit together.
    pub shape: CellShape,
    /// The width and height of the rectangle around a cell.
    pub cell_size: Vec2,
}

/// How cells fit together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub enum CellShape {
    /// Rectangles. The entity is at the top left of cell (0, 0).
    #[default]
    Orthogonal,
    /// Diamonds: columns run down to the right, and rows down to the left. The entity is at the
    /// top of cell (0, 0).
    Isometric,
    /// Diamonds that fill a rectangle.
    Staggered {
        /// Which cells are shifted by a half.
        stagger: Stagger,
    },
    /// Hexagons: pointed at the top if rows are shifted, and flat there if columns are.
    Hexagonal {
        /// Which cells are shifted by a half.
        stagger: Stagger,
        /// The length of the two sides that aren't slanted, as a fraction of the cell's size along
        /// them.
        #[reflect(range = 0.0..=1.0, default = 0.5)]
        side: f32,
    },
}

/// Which cells are shifted by a half: rows to the right, or columns down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub enum Stagger {
    /// Rows 1, 3 and so on.
    #[default]
    OddRows,
    /// Rows 0, 2 and so on.
    EvenRows,
    /// Columns 1, 3 and so on.
    OddColumns,
    /// Columns 0, 2 and so on.
    EvenColumns,
}

impl Stagger {
    /// Whether columns are shifted, rather than rows. Tiled calls this the stagger axis.
    pub fn shifts_columns(self) -> bool {
        matches!(self, Self::OddColumns | Self::EvenColumns)
    }

    /// Whether the row with this number is shifted. If this stagger shifts columns, the number is a
    /// column's.
    pub fn shifts(self, line: i32) -> bool {
        (line & 1 == 1) == matches!(self, Self::OddRows | Self::OddColumns)
    }

    /// Swaps X and Y if columns are shifted, so that the formulas for shifted rows serve both
    /// cases.
    fn as_rows(self, point: Vec2) -> Vec2 {
        if self.shifts_columns() { Vec2::new(point.y, point.x) } else { point }
    }
}

impl CellShape {
    /// The stagger and the side of hexagons. Staggered diamonds are hexagons with a side of 0.
    pub fn stagger(self) -> Option<(Stagger, f32)> {
        match self {
            Self::Orthogonal | Self::Isometric => None,
            Self::Staggered { stagger } => Some((stagger, 0.0)),
            Self::Hexagonal { stagger, side } => Some((stagger, side)),
        }
    }
}

impl Default for TileLayout {
    fn default() -> Self {
        Self { shape: CellShape::default(), cell_size: Vec2::ONE }
    }
}

impl TileLayout {
    /// The centre of a cell.
    pub fn cell_to_local(&self, cell: IVec2) -> Vec2 {
        let at = cell.as_vec2();
        let center = match self.shape.stagger() {
            Some((stagger, side)) => {
                let at = stagger.as_rows(at);
                let shift = if stagger.shifts(at.y as i32) { 0.5 } else { 0.0 };
                stagger.as_rows(Vec2::new(at.x + shift, at.y * (1.0 + side) / 2.0)) + 0.5
            }
            None if self.shape == CellShape::Isometric => {
                Vec2::new(at.x - at.y, at.x + at.y + 1.0) / 2.0
            }
            None => at + 0.5,
        };
        center * self.cell_step()
    }

    /// The cell that a point is in.
    pub fn local_to_cell(&self, point: Vec2) -> IVec2 {
        let at = point / self.cell_step();
        let cell = match self.shape.stagger() {
            Some((stagger, side)) => {
                let (at, pitch) = (stagger.as_rows(at), (1.0 + side) / 2.0);
                // At most two rows overlap at any point. Choose the row whose cell's centre is
                // nearer, by a distance that follows the cell's slanted sides.
                let [upper, lower] = [-1.0, 0.0].map(|step| {
                    let row = (at.y / pitch).floor() + step;
                    let x = at.x - if stagger.shifts(row as i32) { 0.5 } else { 0.0 };
                    let offset = Vec2::new(x - x.floor(), at.y - row * pitch) - 0.5;
                    (offset.y.abs() + offset.x.abs() * (1.0 - side), Vec2::new(x, row))
                });
                stagger.as_rows(if upper.0 < lower.0 { upper.1 } else { lower.1 })
            }
            None if self.shape == CellShape::Isometric => Vec2::new(at.y + at.x, at.y - at.x),
            None => at,
        };
        cell.floor().as_ivec2()
    }

    /// The corners of a cell, anticlockwise: four, or a hexagon's six.
    pub fn outline(&self, cell: IVec2) -> Vec<Vec2> {
        let (side, columns) = self
            .shape
            .stagger()
            .map_or((0.0, false), |(stagger, side)| (side, stagger.shifts_columns()));
        let half: &[[f32; 2]] = match self.shape {
            CellShape::Orthogonal => &[[1.0, -1.0], [1.0, 1.0]],
            _ if side == 0.0 => &[[1.0, 0.0], [0.0, 1.0]],
            _ if columns => &[[1.0, 0.0], [side, 1.0], [-side, 1.0]],
            _ => &[[1.0, -side], [1.0, side], [0.0, 1.0]],
        };
        let center = self.cell_to_local(cell);
        let corner = |sign: f32, corner| center + Vec2::from_array(corner) * self.cell_size * sign;
        [0.5, -0.5].iter().flat_map(|&sign| half.iter().map(move |&it| corner(sign, it))).collect()
    }

    /// The cell size with Y negated, since rows count down and Y points up.
    fn cell_step(&self) -> Vec2 {
        self.cell_size * Vec2::new(1.0, -1.0)
    }
}
