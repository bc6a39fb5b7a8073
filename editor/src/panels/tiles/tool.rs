//! The viewport tool that paints tiles. Each stroke is one undo step.

use filbert::assets::Assets;
use filbert::ecs::prelude::*;
use filbert::glam::IVec2;
use filbert::scene::{Cells, CellsFull, Tile};

use super::brush::{Brush, MODES, Mode, Stamp, TRANSFORMS};
use super::target::{CellHit, Content, PaintTarget};
use super::{PANEL, palette, shapes};
use crate::gui::input::{Chord, EventQueue};
use crate::gui::theme;
use crate::panels::UiTextures;
use crate::panels::textures::CORNERS;
use crate::{Canvas, Edits, Gui, Layout, SceneView, Selection, Session, Stroke};

/// A move of more cells than this has crossed the horizon, so no line is painted along it.
const MAX_STEP: i32 = 1024;

#[derive(Default)]
pub(super) struct ToolState {
    /// The last frame in which this was the active tool.
    frame: Option<i32>,
    /// Where the current stroke began, and the last cell that it reached.
    stroke: Option<(CellHit, IVec2)>,
}

#[derive(Debug, thiserror::Error)]
enum PaintError {
    #[error("that is more than the limit of {0} cells at once")]
    TooLarge(usize),
    #[error("nothing bounds that area; draw a rectangle there instead")]
    Unbounded,
    #[error(transparent)]
    Full(#[from] CellsFull),
}

/// The resources that painting changes.
#[derive(SystemParam)]
pub(super) struct PaintParams<'w> {
    brush: ResMut<'w, Brush>,
    textures: ResMut<'w, UiTextures>,
    edits: ResMut<'w, Edits>,
    layout: ResMut<'w, Layout>,
}

pub(super) fn paint(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    queue: Res<EventQueue>,
    view: Res<SceneView>,
    selection: Res<Selection>,
    params: PaintParams,
    mut state: Scratch<ToolState>,
) {
    let PaintParams { mut brush, mut textures, mut edits, mut layout } = params;
    if state.frame.replace(ui.frame_count()) != Some(ui.frame_count() - 1) {
        layout.show(PANEL);
    }
    let (Some(document), Some(mut canvas)) = (session.document(), view.canvas(&ui)) else { return };
    let Some(mut target) = PaintTarget::selected(document, &selection) else {
        return canvas.caption("Select a tile layer or a terrain, or make one in the Tiles panel");
    };
    if let Content::Layer(layer) = target.content {
        target.pose = canvas.parallax_shift(layer) * target.pose;
    }
    read_keys(&ui, &queue, &mut brush);

    let phase = canvas.stroke();
    state.stroke = state.stroke.filter(|_| matches!(phase, Some(Stroke::Held | Stroke::Ended)));
    let level = state.stroke.map(|(start, _)| start.level);
    // Follow every position that the pointer has passed through since the last frame.
    let mut path = Vec::from_iter(state.stroke.map(|(_, cell)| cell));
    for point in queue.pointer_path().filter(|_| level.is_some()) {
        canvas.pointer = point;
        path.extend(target.hit(&canvas, level).map(|hit| hit.cell));
    }
    let pointed = target.hit(&canvas, level);
    let last = state.stroke.map(|(start, cell)| CellHit { cell, ..start });
    let Some(hit) = pointed.or(last).filter(|_| canvas.is_hovered() || last.is_some()) else {
        if canvas.is_hovered() {
            canvas.caption("Turn the view to face it");
        }
        return;
    };
    if phase == Some(Stroke::Began) && queue.ctrl() {
        return pick(&target, hit.cell, &mut brush);
    } else if phase == Some(Stroke::Began) {
        state.stroke = Some((hit, hit.cell));
    }

    let erases = brush.mode == Mode::Erase || queue.shift();
    let stamp = match (target.stamp(&brush), &target.content) {
        (_, Content::Layer(_)) if erases => Stamp::of(Tile::EMPTY),
        (stamp, _) if erases => Stamp::new(stamp.size(), |_| Tile::EMPTY),
        (stamp, _) => stamp,
    };
    let start = state.stroke.map_or(hit.cell, |(start, _)| start.cell);
    let frame = StrokeFrame { target: &target, stamp, mode: brush.mode, start, hit };
    frame.preview(&ui, &canvas, &mut textures, document.assets());
    let Some(((_, last), phase)) = state.stroke.as_mut().zip(phase) else { return };
    *last = hit.cell;
    path.push(hit.cell);
    match frame.apply(phase, &path) {
        Ok(cells) if cells == *target.cells() => {}
        Ok(cells) => {
            edits.push(target.edit(cells));
            edits.describe(if erases { "erase tiles" } else { "paint tiles" });
        }
        Err(error) => log::warn!("cannot paint: {error}"),
    }
}

fn read_keys(ui: &Gui, queue: &EventQueue, brush: &mut Brush) {
    if ui.is_any_item_active() || ui.io().want_text_input || ui.has_open_popup() {
        return;
    }
    let is_pressed = |key| queue.chords.contains(&Chord::plain(key));
    brush.mode = MODES.iter().find(|mode| is_pressed(mode.3)).map_or(brush.mode, |mode| mode.0);
    for (transform, ..) in TRANSFORMS.iter().filter(|transform| is_pressed(transform.3)) {
        brush.stamp = transform(&brush.stamp);
    }
}

/// The eyedropper: sets the brush to a cell's tile or height.
fn pick(target: &PaintTarget, cell: IVec2, brush: &mut Brush) {
    let tile = target.get(cell);
    match (tile.index(), &target.content) {
        (Some(_), Content::Layer(_)) => brush.stamp = Stamp::of(tile),
        (Some(height), Content::Terrain(..)) => brush.height = height,
        (None, _) => {}
    }
}

/// What one frame of a stroke works with.
struct StrokeFrame<'a> {
    target: &'a PaintTarget<'a>,
    stamp: Stamp,
    mode: Mode,
    start: IVec2,
    hit: CellHit,
}

impl StrokeFrame<'_> {
    /// The corners of the stamp when it is on a cell.
    fn footprint(&self, cell: IVec2) -> [IVec2; 2] {
        let first = cell - (self.stamp.size() - 1) / 2;
        [first, first + self.stamp.size() - 1]
    }

    /// The stamp repeats from where the stroke began, so a drag lays it edge to edge.
    fn tile_for(&self, cell: IVec2) -> Tile {
        self.stamp.at(cell
            - match self.mode {
                Mode::Brush | Mode::Erase => self.footprint(self.start)[0],
                Mode::Rectangle => self.start.min(self.hit.cell),
                Mode::Fill => self.start,
            })
    }

    fn apply(&self, phase: Stroke, path: &[IVec2]) -> Result<Cells, PaintError> {
        let (target, cell, most) = (self.target, self.hit.cell, self.target.max_cells());
        let mut cells = target.cells().clone();
        let mut put = |cell| target.set(&mut cells, cell, self.tile_for(cell));
        match (self.mode, phase) {
            (Mode::Brush | Mode::Erase, _) => {
                let starts = path.iter().take(1).chain(path);
                let lines = starts.zip(path).flat_map(|(&from, &to)| {
                    let is_jump = (to - from).abs().max_element() > MAX_STEP;
                    shapes::line(if is_jump { to } else { from }, to)
                });
                let footprints = lines.map(|cell| self.footprint(cell));
                footprints
                    .flat_map(|[from, to]| shapes::rectangle(from, to))
                    .try_for_each(&mut put)?;
            }
            (Mode::Rectangle, Stroke::Ended) => {
                if ((cell - self.start).abs() + 1).as_i64vec2().element_product() > most as i64 {
                    return Err(PaintError::TooLarge(most));
                }
                shapes::rectangle(self.start, cell).try_for_each(&mut put)?;
            }
            (Mode::Fill, Stroke::Began) => {
                let (old, [low, high]) =
                    (target.get(cell), target.bounds().ok_or(PaintError::Unbounded)?);
                let belongs =
                    |cell: IVec2| cell.clamp(low, high) == cell && target.get(cell) == old;
                if !belongs(cell) {
                    return Err(PaintError::Unbounded);
                }
                let area = shapes::flood(cell, most, |cell| target.neighbours(cell), belongs);
                area.ok_or(PaintError::TooLarge(most))?.into_iter().try_for_each(&mut put)?;
            }
            _ => {}
        }
        Ok(cells)
    }

    /// Outlines the cells under the brush, and previews the tiles that they would get.
    fn preview(&self, ui: &Gui, canvas: &Canvas, textures: &mut UiTextures, assets: &Assets) {
        const MAX_PREVIEW_TILES: i64 = 2048;
        let (target, CellHit { cell, level }) = (self.target, self.hit);
        let [from, to] = match self.mode {
            Mode::Brush | Mode::Erase => self.footprint(cell),
            Mode::Rectangle => [self.start, cell],
            Mode::Fill => [cell; 2],
        };
        let size = (to - from).abs() + 1;
        if let Content::Layer(layer) = target.content
            && size.as_i64vec2().element_product() <= MAX_PREVIEW_TILES
        {
            for (cell, tile) in shapes::rectangle(from, to).map(|cell| (cell, self.tile_for(cell)))
            {
                let place = layer.place(cell, tile);
                let point =
                    |at| target.pose.transform_point3(place.transform_point2(at).extend(0.0));
                if let [Some(a), Some(b), Some(c), Some(d)] =
                    CORNERS.map(|at| canvas.to_display(point(at)))
                    && let Some((tileset, index)) =
                        layer.tilesets.get(usize::from(tile.tileset())).zip(tile.index())
                    && let Some((image, texels)) =
                        palette::texture_of(textures, assets, tileset, index)
                {
                    image.paint_on(ui, texels, [a, b, c, d], 0.7);
                }
            }
        }
        let erases = self.stamp.tiles()[0].is_empty();
        let outline = target.outline(from, to, level);
        canvas.polygon(&outline, theme::BACKDROP, 3.5);
        canvas.polygon(&outline, if erases { theme::ERROR } else { theme::TEXT }, 1.5);

        let mut caption = format!("Column {}, row {}", cell.x, cell.y);
        if let Content::Terrain(..) = target.content {
            caption += &format!(", height {}", target.get(cell).index().unwrap_or(0));
        }
        if size != IVec2::ONE {
            caption += &format!("   {} × {}", size.x, size.y);
        }
        canvas.caption(&caption);
    }
}
