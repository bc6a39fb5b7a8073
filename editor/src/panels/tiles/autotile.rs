//! The settings of an autotile, which picks its appearance from its neighbours.

use filbert::glam::vec2;
use filbert::scene::AutoTile;

use super::palette::Palette;
use crate::Rect;
use crate::gui::theme;
use crate::panels::fields::Fields;

const PIECE: f32 = 30.0;

/// Each piece's name, description and tile index.
pub(super) fn pieces(auto: &mut AutoTile) -> Vec<(&'static str, &'static str, &mut u32)> {
    match auto {
        AutoTile::Turned { interior, edge, outer_corner, inner_corner } => vec![
            ("Interior", "Joined all round", interior),
            ("Edge", "Open along the top", edge),
            ("Outer corner", "Open along the top and left", outer_corner),
            ("Inner corner", "Open at the top left point", inner_corner),
        ],
        AutoTile::Cut { interior, horizontal, vertical, outer_corners, inner_corners } => vec![
            ("Interior", "Joined all round", interior),
            ("Horizontal", "Open along the top and bottom", horizontal),
            ("Vertical", "Open along the left and right", vertical),
            ("Outer corners", "Open all round", outer_corners),
            ("Inner corners", "Open at its four corners", inner_corners),
        ],
        _ => Vec::new(),
    }
}

/// Draws the autotile settings of tile `index`. `picking` is the piece that the next click in the
/// palette sets.
pub(super) fn edit(
    fields: &mut Fields,
    palette: &mut Palette,
    (index, auto): (u32, &mut AutoTile),
    picking: &mut Option<usize>,
) {
    let (ui, last) = (fields.ui, palette.extent().0.saturating_sub(1));
    let _id = ui.push_id("automatic");
    // The pieces are most likely the tiles that follow.
    let [interior, b, c, d, e] = [0, 1, 2, 3, 4].map(|step| (index + step).min(last));
    let kinds = [
        ("Off", AutoTile::None),
        (
            "Four turned pieces",
            AutoTile::Turned { interior, edge: b, outer_corner: c, inner_corner: d },
        ),
        (
            "Five whole tiles",
            AutoTile::Cut {
                interior,
                horizontal: b,
                vertical: c,
                outer_corners: d,
                inner_corners: e,
            },
        ),
    ];
    let is_current =
        kinds.map(|(_, kind)| std::mem::discriminant(&kind) == std::mem::discriminant(auto));
    let current = is_current.iter().position(|&is| is).unwrap_or(0);
    fields.label(
        "Automatic",
        "Builds the tile from pieces, by which of its neighbours are the same tile.",
    );
    ui.drop_down(kinds[current].0, || {
        for (row, (name, kind)) in kinds.into_iter().enumerate() {
            if ui.row(row, None, name, row == current) && row != current {
                (*auto, *picking) = (kind, None);
            }
        }
    });
    ui.mark("Tile.auto");

    for (row, (name, looks, tile)) in pieces(auto).into_iter().enumerate() {
        let (_id, is_picking) = (ui.push_id_usize(row), *picking == Some(row));
        if ui.selectable_config("##piece").selected(is_picking).size([0.0, PIECE]).build() {
            *picking = (!is_picking).then_some(row);
        }
        ui.mark(format_args!("piece/{name}"));
        ui.hint("Click, and then choose its tile in the palette");
        let area = ui.item_rect();
        let min = area.min + vec2(3.0, 2.0);
        palette.paint(ui, *tile, Rect { min, max: min + PIECE });
        let text = Rect { min: area.min.with_x(min.x + PIECE + 8.0), ..area };
        match is_picking {
            true => ui.paint_line(text, None, theme::ACCENT, "Choose its tile in the palette"),
            false => ui.paint_line(text, None, theme::TEXT, looks),
        }
    }
}
