//! The outer edges of many shapes that fit together on a grid, such as tiles.

use glam::I64Vec2;
use rustc_hash::FxHashMap;

/// Collects directed sides, and finds their outer boundary. Two sides that run against each other
/// cancel out, and sides that continue in one line are merged. It builds one piece of a map at a
/// time: the sides of that piece are its *own*, and the sides around it are added only for context.
#[derive(Clone, Default)]
pub(crate) struct Boundary {
    endpoints: Vec<Endpoint>,
}

/// An end of a side.
#[derive(Clone, Copy)]
struct Endpoint {
    /// The line's direction, reduced to the smallest whole numbers, and its offset.
    line: [i64; 3],
    point: I64Vec2,
    /// What this endpoint adds to a running count along the line. The count is the sides that run
    /// in the line's direction, minus the sides that run against it.
    change: i32,
    /// Like `change`, but counting only the piece's own sides.
    own_change: i32,
}

impl Boundary {
    pub fn add(&mut self, from: I64Vec2, to: I64Vec2, is_own: bool) {
        let along = to - from;
        let (mut divisor, mut rest) = (along.x.abs(), along.y.abs());
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        if divisor != 0 {
            let step = along / if along.to_array() < [0, 0] { -divisor } else { divisor };
            let line = [step.x, step.y, step.perp_dot(from)];
            let ends = [(from, 1), (to, -1)];
            self.endpoints.extend(ends.map(|(point, change)| Endpoint {
                line,
                point,
                change,
                own_change: change * i32::from(is_own),
            }));
        }
    }

    /// Returns the piece's own sides that didn't cancel out. Each is a ghost vertex, the side's two
    /// ends, and another ghost vertex. The ghosts are the far ends of the sides before and after
    /// it.
    pub fn edges(mut self) -> Vec<[I64Vec2; 4]> {
        self.endpoints.sort_unstable_by_key(|endpoint| (endpoint.line, endpoint.point.to_array()));
        let mut sides = Vec::new();
        // The direction in which sides run at this point of the line, if any do, and whether one of
        // them is the piece's own.
        let state = |count: i32, own: i32| (count.signum(), count.signum() * own > 0);
        let (mut count, mut own, mut start) = (0, 0, I64Vec2::ZERO);
        for endpoints in self.endpoints.chunk_by(|a, b| (a.line, a.point) == (b.line, b.point)) {
            let (before @ (way, is_own), point) = (state(count, own), endpoints[0].point);
            count += endpoints.iter().map(|endpoint| endpoint.change).sum::<i32>();
            own += endpoints.iter().map(|endpoint| endpoint.own_change).sum::<i32>();
            if state(count, own) != before {
                let side = if way > 0 { [start, point] } else { [point, start] };
                sides.extend((way != 0).then_some((side, is_own)));
                start = point;
            }
        }

        let (mut leaving, mut arriving) = (Ends::default(), Ends::default());
        for &([from, to], _) in &sides {
            leaving.entry(from).or_default().push(to);
            arriving.entry(to).or_default().push(from);
        }
        let edge = |[from, to]: [I64Vec2; 2]| {
            // Where shapes meet only at a corner, each side goes on round its own shape.
            let leftmost = |ends: &Ends, at: I64Vec2| {
                let others = ends.get(&at)?.iter().copied();
                others.max_by_key(|&other| (to - from).perp_dot(other - at).signum())
            };
            let before = leftmost(&arriving, from).unwrap_or(2 * from - to);
            [before, from, to, leftmost(&leaving, to).unwrap_or(2 * to - from)]
        };
        sides.into_iter().filter(|&(_, is_own)| is_own).map(|(side, _)| edge(side)).collect()
    }
}

type Ends = FxHashMap<I64Vec2, Vec<I64Vec2>>;
