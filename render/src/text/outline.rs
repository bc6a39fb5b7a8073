//! Flattens a glyph's outline into short straight edges, with the inside on their left.

use cosmic_text::skrifa::outline::OutlinePen;
use fdsm::bezier::{Order, Point, Segment};
use fdsm::shape::{Contour, Shape};
use glam::Vec2;

/// How far an edge may stray from its curve, in texels.
const TOLERANCE: f64 = 0.02;
/// The sine of the smallest angle that counts as a corner.
const CORNER: f64 = 0.1;
/// The most edges in a glyph. The cost is quadratic in their number, and no real glyph has more.
const MAX_EDGES: usize = 8192;

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: Vec2,
    pub to: Vec2,
    /// A bit for each of red, green and blue. Edges that meet at a corner share only one channel.
    pub channels: u8,
}

impl Edge {
    /// The X at which the edge crosses the horizontal line at `y`, and +1 if it goes up or -1 if it
    /// goes down.
    pub fn crossing(&self, y: f32) -> Option<(f32, i32)> {
        let Self { from, to, .. } = *self;
        let x = || from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
        ((from.y <= y) != (to.y <= y)).then(|| (x(), if to.y > from.y { 1 } else { -1 }))
    }

    /// Where another edge crosses this one, as a fraction of this one's length.
    fn intersection(&self, other: &Self) -> Option<f32> {
        let (span, other_span) = (self.to - self.from, other.to - other.from);
        let (gap, area) = (other.from - self.from, span.perp_dot(other_span));
        let (along, along_other) = (gap.perp_dot(other_span) / area, gap.perp_dot(span) / area);
        ((1e-3..0.999).contains(&along) && (-1e-4..=1.0001).contains(&along_other)).then_some(along)
    }
}

#[derive(Default)]
pub(super) struct Outline {
    pub edges: Vec<Edge>,
    pub corners: Vec<Vec2>,
}

/// Collects the curves of a glyph from a font.
#[derive(Default)]
pub(super) struct Pen {
    pub shape: Shape<Contour>,
    start: Point,
    at: Point,
}

impl Pen {
    fn push(&mut self, segment: Segment) {
        self.at = segment.end();
        let is_a_point = segment.start() == self.at && segment.get(0.5) == self.at;
        if let Some(contour) = self.shape.contours.last_mut().filter(|_| !is_a_point) {
            contour.segments.push(segment);
        }
    }

    pub fn finish(self) -> Outline {
        let Outline { mut edges, mut corners } = Outline::default();
        for contour in Shape::edge_coloring_simple(self.shape, CORNER, 0).contours {
            let mut before = contour.segments.last().map(|last| last.color.value());
            for colored in &contour.segments {
                let (curve, channels) = (&colored.segment, colored.color.value());
                let (count, mut from) = (edge_count(curve), vector(curve.start()));
                if before.replace(channels) != Some(channels) {
                    corners.push(from);
                }
                let inner = (1..count).map(|n| curve.get(f64::from(n) / f64::from(count)));
                for to in inner.chain([curve.end()]).map(vector) {
                    edges.push(Edge { from: std::mem::replace(&mut from, to), to, channels });
                }
                if edges.len() > MAX_EDGES {
                    return Outline::default();
                }
            }
        }
        Outline { edges: boundary(&edges), corners }
    }
}

fn vector(point: Point) -> Vec2 {
    Vec2::new(point.x as f32, point.y as f32)
}

fn point(x: f32, y: f32) -> Point {
    Point::new(x.into(), y.into())
}

/// How many straight edges keep a curve within [`TOLERANCE`].
fn edge_count(curve: &Segment) -> u32 {
    let bend = |first: usize| {
        let [a, b, c] = [0, 1, 2].map(|n| vector(curve.control_point(first + n)));
        f64::from((a - b * 2.0 + c).length())
    };
    let bend = match curve.order() {
        Order::Linear => 0.0,
        Order::Quadratic => bend(0),
        Order::Cubic => 3.0 * bend(0).max(bend(1)),
    };
    ((bend / (4.0 * TOLERANCE)).sqrt().ceil() as u32).clamp(1, 64)
}

/// Whether a point is inside the glyph, by the non-zero winding rule.
pub(super) fn is_filled(edges: &[Edge], at: Vec2) -> bool {
    let crossings = edges.iter().filter_map(|edge| edge.crossing(at.y));
    crossings.filter(|&(x, _)| x < at.x).map(|(_, winding)| winding).sum::<i32>() != 0
}

/// Returns the parts of the edges that are filled on only one side, each directed so that the
/// filled side is on its left. This is needed since variable fonts and accented letters have
/// overlapping contours, and TrueType and CFF wind their contours in opposite directions.
fn boundary(edges: &[Edge]) -> Vec<Edge> {
    let (mut kept, mut cuts) = (Vec::new(), Vec::new());
    for edge in edges {
        cuts.clear();
        cuts.extend(edges.iter().filter_map(|other| edge.intersection(other)).chain([0.0, 1.0]));
        cuts.sort_by(f32::total_cmp);
        for part in cuts.windows(2) {
            let [from, to] = [part[0], part[1]].map(|along| edge.from.lerp(edge.to, along));
            let left = (to - from).perp().normalize_or_zero() * 0.005;
            match [left, -left].map(|side| is_filled(edges, from.midpoint(to) + side)) {
                [true, false] => kept.push(Edge { from, to, ..*edge }),
                [false, true] => kept.push(Edge { from: to, to: from, ..*edge }),
                _ => {}
            }
        }
    }
    kept
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.close();
        self.shape.contours.push(Contour { segments: Vec::new() });
        (self.start, self.at) = (point(x, y), point(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.push(Segment::line(self.at, point(x, y)));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.push(Segment::quad(self.at, point(cx, cy), point(x, y)));
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.push(Segment::cubic(self.at, point(cx0, cy0), point(cx1, cy1), point(x, y)));
    }

    fn close(&mut self) {
        self.push(Segment::line(self.at, self.start));
    }
}
