//! The editor's look: cool dark greys, so that the scene's colours read true, and one warm accent.

use imgui::{Style, StyleColor};

/// An sRGB colour with alpha.
pub(crate) type Rgba = [f32; 4];

const fn rgb(hex: u32) -> Rgba {
    let [_, r, g, b] = hex.to_be_bytes();
    [r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0, 1.0]
}

pub(crate) const fn faded(color: Rgba, alpha: f32) -> Rgba {
    [color[0], color[1], color[2], alpha]
}

pub(crate) const CLEAR: Rgba = [0.0; 4];
pub(crate) const BACKDROP: Rgba = rgb(0x131418);
pub(crate) const SUNKEN: Rgba = rgb(0x17181d);
pub(crate) const PANEL: Rgba = rgb(0x212329);
pub(crate) const RAISED: Rgba = rgb(0x2e3139);
const HOVERED: Rgba = rgb(0x3a3e48);
const PRESSED: Rgba = rgb(0x474c58);
const SELECTED: Rgba = rgb(0x5b4526);
pub(crate) const TEXT: Rgba = rgb(0xe4e6eb);
pub(crate) const MUTED: Rgba = rgb(0x9ba1ae);
pub(crate) const ACCENT: Rgba = rgb(0xeba548);
pub(crate) const PLAYING: Rgba = rgb(0x6fcf87);
/// Marks what a prefab instance overrides.
pub(crate) const OVERRIDE: Rgba = rgb(0x7fb2f5);
pub(crate) const WARNING: Rgba = rgb(0xf0cc60);
pub(crate) const ERROR: Rgba = rgb(0xf47c74);
/// X, Y, Z and W.
pub(crate) const AXES: [Rgba; 4] = [rgb(0xe0605c), rgb(0x7dbb5a), rgb(0x5b96e8), MUTED];

pub(crate) const ROUNDING: f32 = 4.0;

pub(super) fn apply(style: &mut Style) {
    style.window_padding = [8.0, 8.0];
    style.frame_padding = [7.0, 3.0];
    style.item_spacing = [6.0, 4.0];
    style.item_inner_spacing = [4.0, 4.0];
    style.indent_spacing = 12.0;
    style.scrollbar_size = 11.0;
    style.window_border_size = 1.0;
    style.window_rounding = 0.0;
    style.popup_rounding = ROUNDING;
    style.child_rounding = ROUNDING;
    style.frame_rounding = ROUNDING;
    style.grab_rounding = ROUNDING;
    style.tab_rounding = ROUNDING;
    style.disabled_alpha = 0.4;

    use StyleColor::*;
    let colors: [(Rgba, &[StyleColor]); 15] = [
        (TEXT, &[Text]),
        (MUTED, &[TextDisabled]),
        (CLEAR, &[ChildBg, BorderShadow, ScrollbarBg, ResizeGrip]),
        (BACKDROP, &[MenuBarBg, TitleBg, TitleBgActive, TitleBgCollapsed, DockingEmptyBg]),
        (BACKDROP, &[Border, Tab, TabUnfocused]),
        (SUNKEN, &[FrameBg]),
        (PANEL, &[WindowBg, TabUnfocusedActive]),
        (rgb(0x282a31), &[PopupBg]),
        (RAISED, &[FrameBgHovered, FrameBgActive, TabActive]),
        (HOVERED, &[Button, HeaderHovered, TabHovered, ScrollbarGrab, Separator]),
        (PRESSED, &[ButtonHovered, ButtonActive, ScrollbarGrabHovered, ScrollbarGrabActive]),
        (SELECTED, &[Header, HeaderActive]),
        (ACCENT, &[CheckMark, SliderGrab, SliderGrabActive, DragDropTarget, NavHighlight]),
        (
            faded(ACCENT, 0.4),
            &[
                TextSelectedBg,
                DockingPreview,
                SeparatorHovered,
                SeparatorActive,
                ResizeGripHovered,
                ResizeGripActive,
            ],
        ),
        (faded(rgb(0), 0.55), &[ModalWindowDimBg]),
    ];
    for (color, uses) in colors {
        for &used in uses {
            style[used] = color;
        }
    }
}
