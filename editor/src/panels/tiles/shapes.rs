//! The cells of lines, rectangles and flood fills.

use std::collections::HashSet;

use filbert::glam::IVec2;

/// The cells of a rectangle, including both corners, row by row.
pub(super) fn rectangle(from: IVec2, to: IVec2) -> impl Iterator<Item = IVec2> {
    let (low, high) = (from.min(to), from.max(to));
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
}

/// The cells of a line, with no gaps however far the pointer moved in a frame.
pub(super) fn line(from: IVec2, to: IVec2) -> impl Iterator<Item = IVec2> {
    let (way, steps) = ((to - from).as_dvec2(), (to - from).abs().max_element().max(1));
    (0..=steps)
        .map(move |step| from + (way * f64::from(step) / f64::from(steps)).round().as_ivec2())
}

/// The cells that are connected to `start` through cells that `belongs` accepts. `None` if there
/// are more than `most`.
pub(super) fn flood(
    start: IVec2,
    most: usize,
    neighbours: impl Fn(IVec2) -> Vec<IVec2>,
    belongs: impl Fn(IVec2) -> bool,
) -> Option<Vec<IVec2>> {
    let (mut found, mut seen, mut visited) = (vec![start], HashSet::from([start]), 0);
    while let Some(&cell) = found.get(visited) {
        found.extend(
            neighbours(cell).into_iter().filter(|&next| belongs(next) && seen.insert(next)),
        );
        visited += 1;
        if found.len() > most {
            return None;
        }
    }
    Some(found)
}
