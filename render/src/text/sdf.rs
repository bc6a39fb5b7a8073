//! Makes a glyph's multi-channel signed distance field. Distances are in texels, and positive
//! inside.
//!
//! Alpha is the true distance, which gives outlines round joins. The median of red, green and blue
//! keeps corners sharp. For speed, each edge visits only the texels near it, and the three colour
//! channels differ only near corners, where they are needed.

use glam::{UVec2, Vec2, Vec4};

use super::outline::{Edge, Outline, is_filled};

pub(super) const TEXELS_PER_EM: f32 = 64.0;
/// The range of the distances in alpha, which is also the margin around a glyph. It must match
/// `glyphs.wgsl`.
const FAR: f32 = 12.0;
/// The range of the distances in RGB. It is smaller, so those channels are more precise.
const NEAR: f32 = 4.0;
/// The colour channels differ only within this distance of a corner. It is enough to include the
/// thin end of a narrow notch.
const CORNER_REACH: f32 = 6.0;
/// The colour channels differ only within this distance of an edge.
const EDGE_REACH: f32 = 2.0;
/// An error closer than this to an edge doesn't count as an artifact.
const ARTIFACT_TOLERANCE: f32 = 0.2;
const MAX_SIDE: f32 = 1024.0;

pub(super) struct Sdf {
    /// The bottom left corner, relative to the glyph's origin.
    pub corner: Vec2,
    pub size: UVec2,
    /// The texels, from the top row down.
    pub texels: Vec<[u8; 4]>,
}

impl Sdf {
    /// Makes the field for an outline. Returns `None` if the glyph is empty or too large.
    pub fn new(outline: &Outline) -> Option<Self> {
        let ends = || outline.edges.iter().flat_map(|edge| [edge.from, edge.to]);
        let corner = ends().reduce(Vec2::min)?.floor() - FAR;
        let size = ends().reduce(Vec2::max)?.ceil() + FAR - corner;
        let size = size.cmple(Vec2::splat(MAX_SIDE)).all().then_some(size.as_uvec2())?;
        let mut sdf = Self { corner, size, texels: Vec::new() };

        let distances = sdf.true_distances(&outline.edges);
        sdf.texels = distances.iter().map(|&distance| encode([distance; 3], distance)).collect();
        for &corner in &outline.corners {
            sdf.sharpen_corner(corner, &outline.edges, &distances);
        }
        // Fixing one cell may cause an artifact in its neighbours.
        while sdf.fix_artifacts(&outline.edges) {}
        Some(sdf)
    }

    fn sharpen_corner(&mut self, corner: Vec2, edges: &[Edge], distances: &[f32]) {
        let is_near = |edge: &&Edge| distance_squared(edge, corner) < (2.0 * CORNER_REACH).powi(2);
        let edges: Vec<_> = edges.iter().filter(is_near).copied().collect();
        let texels = self.texels_near(corner, corner, CORNER_REACH);
        for (index, at) in texels.filter(|&(index, _)| distances[index].abs() < EDGE_REACH) {
            let channels = [1, 2, 4].map(|channel| pseudo_distance(&edges, channel, at));
            let is_inside = channels.iter().filter(|&&distance| distance > 0.0).count() >= 2;
            if is_inside == (distances[index] > 0.0) {
                self.texels[index] = encode(channels, distances[index]);
            }
        }
    }

    /// Where interpolating between texels would give a speck or a pinhole, sets their colour
    /// channels to the median. Returns whether any texel was changed.
    fn fix_artifacts(&mut self, edges: &[Edge]) -> bool {
        let (width, mut has_fixed) = (self.size.x as usize, false);
        let is_single_channel = |texel: [u8; 4]| texel[0] == texel[1] && texel[1] == texel[2];
        let inner = self.corner + 1.0;
        for (index, at) in self.texels_near(inner, inner + self.size.as_vec2() - 2.0, 0.0) {
            let cell = [index, index + 1, index - width, index - width + 1];
            let signs = |index: usize| u32::from_ne_bytes(self.texels[index]) & 0x8080_8080;
            let has_same_signs = cell.iter().all(|&other| signs(other) == signs(index));
            if has_same_signs || cell.iter().all(|&index| is_single_channel(self.texels[index])) {
                continue;
            }
            let is_wrong = |sample: u8| {
                let offset = Vec2::new(f32::from(sample % 6), f32::from(sample / 6)) / 6.0;
                let [a, b, c, d] = cell.map(|index| Vec4::from(self.texels[index].map(f32::from)));
                let mixed = a.lerp(b, offset.x).lerp(c.lerp(d, offset.x), offset.y);
                let [red, green, blue, is_inside] = mixed.to_array().map(|byte| byte > 127.5);
                let seems_inside = if red == green { red } else { blue };
                // The median and alpha also disagree at a real corner, but there alpha is the wrong
                // one. So check against the outline itself.
                seems_inside != is_inside
                    && is_filled(edges, at + offset) == is_inside
                    && edges.iter().all(|edge| {
                        distance_squared(edge, at + offset)
                            > ARTIFACT_TOLERANCE * ARTIFACT_TOLERANCE
                    })
            };
            if (0..36).any(is_wrong) {
                has_fixed = true;
                for index in cell {
                    let [red, green, blue, alpha] = self.texels[index];
                    let median = red.min(green).max(red.max(green).min(blue));
                    self.texels[index] = [median, median, median, alpha];
                }
            }
        }
        has_fixed
    }

    /// The index and centre of each texel within `reach` of the box with corners `a` and `b`.
    fn texels_near(
        &self,
        a: Vec2,
        b: Vec2,
        reach: f32,
    ) -> impl Iterator<Item = (usize, Vec2)> + use<> {
        let Self { corner, size, .. } = *self;
        let low = (a.min(b) - corner - reach).round().as_uvec2();
        let high = (a.max(b) - corner + reach).round().as_uvec2().min(size);
        (low.y..high.y).flat_map(move |y| {
            let row = (size.y - 1 - y) * size.x;
            let center = move |x| Vec2::new(corner.x + x as f32 + 0.5, corner.y + y as f32 + 0.5);
            (low.x..high.x).map(move |x| ((row + x) as usize, center(x)))
        })
    }

    fn true_distances(&self, edges: &[Edge]) -> Vec<f32> {
        let mut distances = vec![FAR * FAR; self.size.element_product() as usize];
        for edge in edges {
            self.texels_near(edge.from, edge.to, FAR).for_each(|(index, at)| {
                distances[index] = distances[index].min(distance_squared(edge, at));
            });
        }
        for (y, row) in distances.chunks_mut(self.size.x as usize).rev().enumerate() {
            let start = self.corner + Vec2::new(0.5, y as f32 + 0.5);
            let crossings: Vec<_> = edges.iter().filter_map(|it| it.crossing(start.y)).collect();
            for (x, distance) in row.iter_mut().enumerate() {
                let passed = crossings.iter().filter(|crossing| crossing.0 < start.x + x as f32);
                let is_inside = passed.map(|crossing| crossing.1).sum::<i32>() != 0;
                *distance = if is_inside { distance.sqrt() } else { -distance.sqrt() };
            }
        }
        distances
    }
}

#[inline]
fn distance_squared(edge: &Edge, at: Vec2) -> f32 {
    let (span_x, span_y) = (edge.to.x - edge.from.x, edge.to.y - edge.from.y);
    let (x, y) = (at.x - edge.from.x, at.y - edge.from.y);
    let along = ((x * span_x + y * span_y) / (span_x * span_x + span_y * span_y)).clamp(0.0, 1.0);
    let (x, y) = (x - span_x * along, y - span_y * along);
    x * x + y * y
}

/// The signed distance to a channel's nearest edge, with that edge extended to an infinite line.
fn pseudo_distance(edges: &[Edge], channel: u8, at: Vec2) -> f32 {
    let (mut nearest, mut found) = (f32::INFINITY, -NEAR);
    for edge in edges.iter().filter(|edge| edge.channels & channel != 0) {
        let squared = distance_squared(edge, at);
        if squared < nearest + 1e-4 {
            let across = (edge.to - edge.from).normalize().perp_dot(at - edge.from);
            // Two edges tie at the point that they share. The one that faces `at` wins.
            if squared < nearest - 1e-4 || across.abs() > found.abs() {
                (nearest, found) = (squared, across);
            }
        }
    }
    found
}

fn encode([red, green, blue]: [f32; 3], distance: f32) -> [u8; 4] {
    [red / NEAR, green / NEAR, blue / NEAR, distance / FAR].map(|n| (n * 127.5 + 128.0) as u8)
}

#[cfg(test)]
mod tests {
    use cosmic_text::skrifa::instance::Size;
    use cosmic_text::skrifa::outline::OutlinePen;
    use cosmic_text::skrifa::{FontRef, MetadataProvider};
    use fdsm::bezier::Point;

    use super::super::outline::Pen;
    use super::*;

    fn distances(sdf: &Sdf) -> impl Iterator<Item = (Vec2, f32)> {
        let decode = |index: usize| (f32::from(sdf.texels[index][3]) / 127.5 - 1.0) * FAR;
        sdf.texels_near(Vec2::ZERO, Vec2::ZERO, 1e4).map(move |(index, at)| (at, decode(index)))
    }

    #[test]
    fn distances_agree_with_those_to_the_exact_curves() {
        let font = FontRef::new(notosans::REGULAR_TTF).unwrap();
        for letter in ['g', 'R', '@'] {
            let glyph = font.outline_glyphs().get(font.charmap().map(letter).unwrap()).unwrap();
            let mut pen = Pen::default();
            glyph.draw(Size::new(TEXELS_PER_EM), &mut pen).unwrap();
            let exact = pen.shape.prepare();
            let sdf = Sdf::new(&pen.finish()).unwrap();
            for (at, found) in distances(&sdf).step_by(37) {
                let expected =
                    exact.distance(Point::new(at.x.into(), at.y.into())).value.distance();
                let error = (expected.abs() as f32).min(FAR) - found.abs();
                assert!(error.abs() < 0.08, "{letter} at {at}: {found} is not {expected}");
            }
        }
    }

    #[test]
    fn a_thin_bar_has_no_pinholes_wherever_it_falls_among_the_texels() {
        // An H. At the bar's ends, corners of opposite sides lie two texels apart.
        let right = [
            (0.0, 1.0),
            (6.0, 1.0),
            (6.0, 9.0),
            (11.0, 9.0),
            (11.0, -9.0),
            (6.0, -9.0),
            (6.0, -1.0),
        ];
        let points = right.into_iter().chain(right.map(|(x, y)| (-x, -y))).filter(|it| it.0 != 0.0);
        for (shift, first) in (0..12_u8).map(|n| (f32::from(n) * Vec2::new(0.37, 0.23), n.into())) {
            let mut points =
                points.clone().cycle().skip(first).take(12).map(|it| Vec2::from(it) + shift);
            let (mut pen, start) = (Pen::default(), points.next().unwrap());
            pen.move_to(start.x, start.y);
            points.for_each(|point| pen.line_to(point.x, point.y));
            pen.close();
            let sdf = Sdf::new(&pen.finish()).unwrap();
            for (x, y) in (-100..=100_i8).flat_map(|x| (-4..=4_i8).map(move |y| (x, y))) {
                let at = Vec2::new(x.into(), y.into()) / 10.0 + shift - sdf.corner - 0.5;
                let texel = |x: u32, y: u32| {
                    let row = sdf.size.y - 1 - at.y as u32 - y;
                    Vec4::from(
                        sdf.texels[(row * sdf.size.x + at.x as u32 + x) as usize].map(f32::from),
                    )
                };
                let [low, high] = [0, 1].map(|y| texel(0, y).lerp(texel(1, y), at.x.fract()));
                let inside =
                    low.lerp(high, at.y.fract()).truncate().cmpgt(glam::Vec3::splat(127.5));
                assert!(inside.bitmask().count_ones() >= 2, "({x}, {y}) shifted by {shift}");
            }
        }
    }

    #[test]
    fn overlapping_contours_leave_no_seam_whichever_way_they_wind() {
        for way in [1.0, -1.0] {
            let mut pen = Pen::default();
            for [x, y] in [[20.0, 4.0], [4.0, 20.0]] {
                pen.move_to(-x, -y * way);
                [(x, -y), (x, y), (-x, y)].into_iter().for_each(|(x, y)| pen.line_to(x, y * way));
                pen.close();
            }
            let sdf = Sdf::new(&pen.finish()).unwrap();
            for (at, found) in distances(&sdf).filter(|(at, _)| at.abs().max_element() < 4.0) {
                assert!((found - at.abs().distance(Vec2::splat(4.0))).abs() < 0.05, "at {at}");
            }
        }
    }
}
