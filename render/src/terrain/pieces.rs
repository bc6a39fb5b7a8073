//! The built-in terrain meshes: a top with a rounded rim, over a wall of two strata. Each is a
//! profile swept along the piece's open side.

use std::f32::consts::FRAC_PI_2;

use filbert_assets::Assets;
use filbert_assets::model::{MeshPart, Model};
use filbert_scene::{AssetRef, kind};
use filbert_tiles::TilePiece;
use glam::{Vec2, Vec3, vec2};

/// A point of a profile: its inset from the open side, its height, and its brightness.
type ProfilePoint = (f32, f32, f32);

/// Both profiles run from top to bottom.
const RIM: &[ProfilePoint] = &[
    (0.3, 1.0, 1.0),
    (0.16, 0.985, 1.0),
    (0.07, 0.94, 1.0),
    (0.03, 0.86, 0.9),
    (0.05, 0.77, 0.7),
    (0.24, 0.72, 0.4),
];
const WALL: &[ProfilePoint] = &[
    (0.22, 1.0, 0.55),
    (0.15, 0.9, 0.9),
    (0.14, 0.6, 1.0),
    (0.2, 0.5, 0.6),
    (0.12, 0.41, 0.9),
    (0.11, 0.1, 0.85),
    (0.22, 0.0, 0.55),
];
const ARC_STEPS: u8 = 6;
const OUTER_RADIUS: f32 = 0.7;

const PIECES: [TilePiece; 4] =
    [TilePiece::Interior, TilePiece::Edge, TilePiece::OuterCorner, TilePiece::InnerCorner];

type ModelRef = AssetRef<kind::Model>;

pub(super) struct BuiltInPieces {
    tops: [ModelRef; 4],
    walls: [Option<ModelRef>; 4],
}

impl BuiltInPieces {
    pub fn of(assets: &Assets) -> Self {
        let add = |part: &str, piece, make: fn(TilePiece) -> MeshPart| {
            let model = || Model::from_parts(vec![make(piece)]).unwrap_or_default();
            assets.add_once(&format!("built-in terrain {part} {piece:?}"), model)
        };
        Self {
            tops: PIECES.map(|piece| add("top", piece, top)),
            walls: PIECES.map(|piece| {
                (piece != TilePiece::Interior)
                    .then(|| add("wall", piece, |piece| sweep(piece, WALL)))
            }),
        }
    }

    pub fn top(&self, piece: TilePiece) -> ModelRef {
        self.tops[piece as usize]
    }

    pub fn wall(&self, piece: TilePiece) -> Option<ModelRef> {
        self.walls[piece as usize]
    }
}

/// The points of the open side in X and Z, clockwise from above, each with its inward direction.
fn open_side(piece: TilePiece) -> Vec<(Vec2, Vec2)> {
    let arc = (0..=ARC_STEPS)
        .map(|step| Vec2::from_angle(FRAC_PI_2 * f32::from(step) / f32::from(ARC_STEPS)));
    let (corner, end) = (Vec2::splat(-0.5), (vec2(0.5, -0.5), Vec2::Y));
    match piece {
        TilePiece::Interior => Vec::new(),
        TilePiece::Edge => vec![(corner, Vec2::Y), end],
        TilePiece::OuterCorner => {
            let arc = arc.map(|inwards| (corner + (1.0 - inwards) * OUTER_RADIUS, inwards));
            [(vec2(-0.5, 0.5), Vec2::X)].into_iter().chain(arc).chain([end]).collect()
        }
        TilePiece::InnerCorner => arc.rev().map(|inwards| (corner, inwards)).collect(),
    }
}

fn add_vertex(part: &mut MeshPart, at: Vec2, y: f32, normal: Vec3, brightness: f32) {
    part.positions.push([at.x, y, at.y]);
    part.normals.push(normal.into());
    part.uvs.push((at + 0.5).into());
    part.colors.push([brightness, brightness, brightness, 1.0]);
}

fn sweep(piece: TilePiece, profile: &[ProfilePoint]) -> MeshPart {
    let (side, mut part) = (open_side(piece), MeshPart::default());
    let width = side.len() as u32;
    for (row, &(inset, y, brightness)) in profile.iter().enumerate() {
        let (upper, lower) =
            (profile[row.saturating_sub(1)], profile[(row + 1).min(profile.len() - 1)]);
        // Where the rim meets the flat top, it must have the same normal.
        let is_level = row == 0 && profile == RIM;
        let (out, up) = if is_level { (0.0, 1.0) } else { (upper.1 - lower.1, upper.0 - lower.0) };
        for (column, &(point, inwards)) in (0..).zip(&side) {
            let normal = Vec3::new(-inwards.x * out, up, -inwards.y * out).normalize();
            add_vertex(&mut part, point + inwards * inset, y, normal, brightness);
            if row > 0 && column > 0 {
                let at = row as u32 * width + column;
                part.indices.extend([at, at - 1, at - width, at - width, at - 1, at - width - 1]);
            }
        }
    }
    part
}

/// The rim, and a triangle fan that fills the flat area inside it.
fn top(piece: TilePiece) -> MeshPart {
    let mut part = sweep(piece, RIM);
    let rim = open_side(piece).into_iter().map(|(point, inwards)| point + inwards * RIM[0].0);
    let (before, after): (&[_], &[_]) = match piece {
        TilePiece::Interior => (&[vec2(-0.5, 0.5), vec2(-0.5, -0.5), vec2(0.5, -0.5)], &[]),
        TilePiece::Edge => (&[vec2(-0.5, 0.5)], &[]),
        TilePiece::OuterCorner => (&[], &[]),
        TilePiece::InnerCorner => (&[vec2(-0.5, 0.5)], &[vec2(0.5, -0.5)]),
    };
    let fan_center = part.positions.len() as u32;
    let outline = before.iter().copied().chain(rim).chain(after.iter().copied());
    for (at, point) in (fan_center..).zip([Vec2::splat(0.5)].into_iter().chain(outline)) {
        add_vertex(&mut part, point, 1.0, Vec3::Y, 1.0);
        if at > fan_center + 1 {
            part.indices.extend([fan_center, at, at - 1]);
        }
    }
    part
}
