//! Moving the focus with keys and gamepads.

use filbert_input::{Button, GamepadButton as Pad, Key};
use glam::Vec2;

use crate::{UiComputedNode, UiRect};

/// Each direction on the screen, with its arrow key, its d-pad button and its stick direction.
const DIRECTIONS: [(Vec2, Key, Pad, Pad); 4] = [
    (Vec2::NEG_Y, Key::Up, Pad::Up, Pad::LeftStickUp),
    (Vec2::Y, Key::Down, Pad::Down, Pad::LeftStickDown),
    (Vec2::NEG_X, Key::Left, Pad::Left, Pad::LeftStickLeft),
    (Vec2::X, Key::Right, Pad::Right, Pad::LeftStickRight),
];

/// The button to focus after the key or gamepad button `pressed`, or `None` if that doesn't move
/// the focus.
pub(super) fn next_focus<'a>(
    pressed: Button,
    has_shift: bool,
    from: Option<&UiComputedNode>,
    mut buttons: impl DoubleEndedIterator<Item = &'a UiComputedNode> + Clone,
) -> Option<&'a UiComputedNode> {
    let is_other = |node: &&UiComputedNode| from.is_none_or(|from| from.entity != node.entity);
    if pressed == Key::Tab.into() {
        return match has_shift {
            true => {
                buttons.clone().rev().skip_while(is_other).nth(1).or_else(|| buttons.next_back())
            }
            false => buttons.clone().skip_while(is_other).nth(1).or_else(|| buttons.next()),
        };
    }
    let (direction, ..) = DIRECTIONS
        .into_iter()
        .find(|&(_, key, pad, stick)| [key.into(), pad.into(), stick.into()].contains(&pressed))?;
    let Some(from) = from else { return buttons.next() };
    let costs = buttons.filter_map(|node| Some((cost(&from.rect, &node.rect, direction)?, node)));
    costs.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|(_, node)| node)
}

/// Ranks a candidate for a move in `direction`; the lowest cost wins, and `None` rules it out. The
/// nearest button ahead is best, and those in the same row or column are favoured. With none ahead,
/// the focus wraps round to the furthest button behind that is in line.
fn cost(from: &UiRect, to: &UiRect, direction: Vec2) -> Option<(bool, f32)> {
    let (offset, half_sizes) = (to.center() - from.center(), (from.size + to.size) / 2.0);
    let (along, across) = (offset.dot(direction), offset.perp_dot(direction).abs());
    let gap_across = across - half_sizes.perp_dot(direction).abs();
    // Buttons that only touch at a corner are not in line.
    let is_in_line = gap_across < -0.5;
    // Of two buttons in one column, neither is to the left of the other, whatever their widths.
    let is_past = along.abs() > from.size.max(to.size).dot(direction).abs() / 2.0;
    let is_behind = along < 0.0;
    let distance = if is_in_line { along } else { 3.0 * along + 4.0 * gap_across };
    (is_past && (!is_behind || is_in_line)).then_some((is_behind, distance + across / 100.0))
}
