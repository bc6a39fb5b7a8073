//! The outer edges of many shapes that fit together on a grid, such as tiles.

use glam::I64Vec2;
use rustc_hash::FxHashMap;

/// Collects directed sides. Where two run against each other they cancel, and those that run on in
/// one line become one.
#[derive(Clone, Default)]
pub(crate) struct Boundary {
    marks: Vec<Mark>,
}

/// An end of a side.
#[derive(Clone, Copy)]
struct Mark {
    /// The line's shortest whole direction, and its offset.
    line: [i64; 3],
    point: I64Vec2,
    /// What it adds to the count of sides that run the line's way, less those against it.
    change: i32,
}

impl Boundary {
    pub fn add(&mut self, from: I64Vec2, to: I64Vec2) {
        let along = to - from;
        let (mut divisor, mut rest) = (along.x.abs(), along.y.abs());
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        if divisor != 0 {
            let step = along / if along.to_array() < [0, 0] { -divisor } else { divisor };
            let line = [step.x, step.y, step.perp_dot(from)];
            let ends = [(from, 1), (to, -1)];
            self.marks.extend(ends.map(|(point, change)| Mark { line, point, change }));
        }
    }

    /// Takes in another's sides.
    pub fn join(&mut self, other: &Self) {
        self.marks.extend_from_slice(&other.marks);
    }

    /// Leaves one mark for each place on a line where the count of sides changes, in order.
    pub fn compact(&mut self) {
        self.marks.sort_unstable_by_key(|mark| (mark.line, mark.point.to_array()));
        self.marks.dedup_by(|next, kept| {
            let is_same = next.line == kept.line && next.point == kept.point;
            kept.change += if is_same { next.change } else { 0 };
            is_same
        });
        self.marks.retain(|mark| mark.change != 0);
        self.marks.shrink_to_fit();
    }

    /// What is left: each side's ends, between the far ends of the sides before and after it.
    pub fn edges(mut self) -> Vec<[I64Vec2; 4]> {
        self.compact();
        let mut sides = Vec::new();
        let (mut count, mut start) = (0_i32, I64Vec2::ZERO);
        for Mark { point, change, .. } in self.marks {
            let way = count.signum();
            count += change;
            if count.signum() != way {
                sides.extend((way != 0).then_some(if way > 0 {
                    [start, point]
                } else {
                    [point, start]
                }));
                start = point;
            }
        }

        let (mut leaving, mut arriving) = (Ends::default(), Ends::default());
        for &[from, to] in &sides {
            leaving.entry(from).or_default().push(to);
            arriving.entry(to).or_default().push(from);
        }
        let edge = |&[from, to]: &[I64Vec2; 2]| {
            // Where shapes meet only at a corner, each side goes on round its own shape.
            let leftmost = |ends: &Ends, at: I64Vec2| {
                let others = ends.get(&at)?.iter().copied();
                others.max_by_key(|&other| (to - from).perp_dot(other - at).signum())
            };
            let before = leftmost(&arriving, from).unwrap_or(2 * from - to);
            [before, from, to, leftmost(&leaving, to).unwrap_or(2 * to - from)]
        };
        sides.iter().map(edge).collect()
    }
}

type Ends = FxHashMap<I64Vec2, Vec<I64Vec2>>;
