//! Decomposes a simple polygon into the small convex polygons that a solver takes.

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::{MAX_CORNERS, sides};

/// Finds two sides that cross or touch though they aren't neighbours, and returns their indices.
pub(crate) fn find_self_intersection(points: &[Vec2]) -> Option<[usize; 2]> {
    let sides: Vec<_> = sides(points).map(|side| side.map(|end| end.as_dvec2())).collect();
    let meet = |&[first, second]: &[usize; 2]| {
        let ([a, b], [c, d]) = (sides[first], sides[second]);
        a.min(b).cmple(c.max(d)).all()
            && c.min(d).cmple(a.max(b)).all()
            && (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) <= 0.0
            && (d - c).perp_dot(a - c) * (d - c).perp_dot(b - c) <= 0.0
    };
    let later = |first: usize| first + 2..sides.len() - usize::from(first == 0);
    (0..sides.len()).flat_map(|first| later(first).map(move |second| [first, second])).find(meet)
}

/// Splits a polygon into convex pieces, each a list of indices into `points`. It triangulates, and
/// then merges neighbouring pieces wherever the result stays convex.
pub(crate) fn convex_pieces(points: &[Vec2]) -> Vec<Vec<usize>> {
    let turn = |[a, b, c]: [usize; 3]| (points[b] - points[a]).perp_dot(points[c] - points[b]);
    let mut triangles: Vec<usize> = Vec::new();
    let precise = points.iter().map(|point| point.as_dvec2().to_array());
    earcut::Earcut::new().earcut(precise, &[], &mut triangles);

    let mut pieces: Vec<Vec<usize>> = Vec::new();
    let mut piece_by_side = FxHashMap::default();
    for &[a, b, c] in triangles.as_chunks().0 {
        let mut piece = if turn([a, b, c]) < 0.0 { vec![a, c, b] } else { vec![a, b, c] };
        let mut side = 0;
        while side < piece.len() {
            let (from, to) = (piece[side], piece[(side + 1) % piece.len()]);
            let joined = piece_by_side.get(&(to, from)).and_then(|&other: &usize| {
                let (before, after) = piece.split_at(side + 1);
                let ring = &pieces[other];
                let start = ring.iter().position(|&corner| corner == from)?;
                let between = ring.iter().cycle().skip(start + 1).take(ring.len() - 2);
                let joined: Vec<_> = before.iter().chain(between).chain(after).copied().collect();
                let is_convex = (0..joined.len()).all(|at| {
                    turn([0, 1, 2].map(|next| joined[(at + next) % joined.len()])) >= 0.0
                });
                (is_convex && joined.len() <= MAX_CORNERS).then_some((other, joined))
            });
            match joined {
                Some((other, joined)) => (pieces[other], piece) = (Vec::new(), joined),
                None => side += 1,
            }
        }
        let next = piece.iter().cycle().skip(1);
        piece_by_side.extend(piece.iter().zip(next).map(|(&from, &to)| ((from, to), pieces.len())));
        pieces.push(piece);
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
