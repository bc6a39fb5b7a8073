//! Moving the focus with keys and gamepads.

use filbert_input::{Button, GamepadButton as Pad, Key};
use glam::Vec2;

use super::{UiComputedNode, UiRect};

const WAYS: [(Vec2, Key, Pad, Pad); 4] = [
    (Vec2::NEG_Y, Key::Up, Pad::Up, Pad::LeftStickUp),
    (Vec2::Y, Key::Down, Pad::Down, Pad::LeftStickDown),
    (Vec2::NEG_X, Key::Left, Pad::Left, Pad::LeftStickLeft),
    (Vec2::X, Key::Right, Pad::Right, Pad::LeftStickRight),
];

/// The one of `stops` to which a press of `button` moves the focus, if it does.
pub(super) fn next_focus<'a>(
    button: Button,
    has_shift: bool,
    from: Option<&UiComputedNode>,
    mut stops: impl DoubleEndedIterator<Item = &'a UiComputedNode> + Clone,
) -> Option<&'a UiComputedNode> {
    let is_left = |place: &&UiComputedNode| from.is_none_or(|from| from.entity != place.entity);
    if button == Key::Tab.into() {
        return match has_shift {
            true => stops.clone().rev().skip_while(is_left).nth(1).or_else(|| stops.next_back()),
            false => stops.clone().skip_while(is_left).nth(1).or_else(|| stops.next()),
        };
    }
    let (way, ..) = WAYS
        .into_iter()
        .find(|&(_, key, pad, stick)| [key.into(), pad.into(), stick.into()].contains(&button))?;
    let Some(from) = from else { return stops.next() };
    let costs = stops.filter_map(|place| Some((cost(&from.rect, &place.rect, way)?, place)));
    costs.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|(_, place)| place)
}

/// The nearest ahead is best, with those in line favoured. Failing that, it goes round to the
/// furthest behind that is in line.
fn cost(from: &UiRect, to: &UiRect, way: Vec2) -> Option<(bool, f32)> {
    let (between, reach) = (to.center() - from.center(), (from.size + to.size) / 2.0);
    let (along, across) = (between.dot(way), between.perp_dot(way).abs());
    let aside = across - reach.perp_dot(way).abs();
    // Those that only touch at a corner are not in line.
    let is_in_line = aside < -0.5;
    // Of two in one column, neither is to the left of the other, whatever their widths.
    let is_clear = along.abs() > from.size.max(to.size).dot(way).abs() / 2.0;
    let is_behind = along < 0.0;
    let distance = if is_in_line { along } else { 3.0 * along + 4.0 * aside };
    (is_clear && (!is_behind || is_in_line)).then_some((is_behind, distance + across / 100.0))
}
