//! Strokes in the viewport. Each is one undo step.

use filbert::assets::Assets;
use filbert::ecs::prelude::*;
use filbert::glam::IVec2;
use filbert::scene::{Cells, CellsFull, Tile};

use super::brush::{Brush, MODES, Mode, Stamp, TURNS};
use super::surface::{Content, Spot, Surface};
use super::{PANEL, palette, shapes};
use crate::gui::input::{Chord, EventQueue};
use crate::gui::theme;
use crate::panels::Pictures;
use crate::panels::pictures::CORNERS;
use crate::{Canvas, Edits, Gui, Layout, SceneView, Selection, Session, Stroke};

/// A brush that goes farther than this in one move has crossed the horizon, and leaves no line.
const LONGEST_STEP: i32 = 1024;

#[derive(Default)]
pub(super) struct Hand {
    /// The last frame in which this was the chosen tool.
    frame: Option<i32>,
    /// Where the present stroke began, and the last cell that it reached.
    stroke: Option<(Spot, IVec2)>,
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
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
    pictures: ResMut<'w, Pictures>,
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
    mut hand: Scratch<Hand>,
) {
    let PaintParams { mut brush, mut pictures, mut edits, mut layout } = params;
    if hand.frame.replace(ui.frame_count()) != Some(ui.frame_count() - 1) {
        layout.show(PANEL);
    }
    let (Some(document), Some(mut canvas)) = (session.document(), view.canvas(&ui)) else { return };
    let Some(mut surface) = Surface::selected(document, &selection) else {
        return canvas.caption("Select a tile layer or a terrain, or make one in the Tiles panel");
    };
    if let Content::Layer(layer) = surface.content {
        surface.pose = canvas.parallax_shift(layer) * surface.pose;
    }
    read_keys(&ui, &queue, &mut brush);

    let stage = canvas.stroke();
    hand.stroke = hand.stroke.filter(|_| matches!(stage, Some(Stroke::Held | Stroke::Ended)));
    let level = hand.stroke.map(|(start, _)| start.level);
    // The brush follows every bend that the pointer has made since the last frame.
    let mut path = Vec::from_iter(hand.stroke.map(|(_, cell)| cell));
    for point in queue.pointer_path().filter(|_| level.is_some()) {
        canvas.pointer = point;
        path.extend(surface.spot(&canvas, level).map(|spot| spot.cell));
    }
    let pointed = surface.spot(&canvas, level);
    let last = hand.stroke.map(|(start, cell)| Spot { cell, ..start });
    let Some(spot) = pointed.or(last).filter(|_| canvas.is_hovered() || last.is_some()) else {
        if canvas.is_hovered() {
            canvas.caption("Turn the view to face it");
        }
        return;
    };
    if stage == Some(Stroke::Began) && queue.ctrl() {
        return pick(&surface, spot.cell, &mut brush);
    } else if stage == Some(Stroke::Began) {
        hand.stroke = Some((spot, spot.cell));
    }

    let erases = brush.mode == Mode::Erase || queue.shift();
    let stamp = match (surface.stamp(&brush), &surface.content) {
        (_, Content::Layer(_)) if erases => Stamp::of(Tile::EMPTY),
        (stamp, _) if erases => Stamp::new(stamp.size(), |_| Tile::EMPTY),
        (stamp, _) => stamp,
    };
    let start = hand.stroke.map_or(spot.cell, |(start, _)| start.cell);
    let pass = Pass { surface: &surface, stamp, mode: brush.mode, start, spot };
    pass.preview(&ui, &canvas, &mut pictures, document.assets());
    let Some(((_, last), stage)) = hand.stroke.as_mut().zip(stage) else { return };
    *last = spot.cell;
    path.push(spot.cell);
    match pass.apply(stage, &path) {
        Ok(cells) if cells == *surface.cells() => {}
        Ok(cells) => {
            edits.push(surface.edit(cells));
            edits.describe(if erases { "erase tiles" } else { "paint tiles" });
        }
        Err(refusal) => log::warn!("cannot paint: {refusal}"),
    }
}

fn read_keys(ui: &Gui, queue: &EventQueue, brush: &mut Brush) {
    if ui.is_any_item_active() || ui.io().want_text_input || ui.has_open_popup() {
        return;
    }
    let is_pressed = |key| queue.chords.contains(&Chord::plain(key));
    brush.mode = MODES.iter().find(|mode| is_pressed(mode.3)).map_or(brush.mode, |mode| mode.0);
    for (turn, ..) in TURNS.iter().filter(|turn| is_pressed(turn.3)) {
        brush.stamp = turn(&brush.stamp);
    }
}

/// Loads the brush with what a cell has.
fn pick(surface: &Surface, cell: IVec2, brush: &mut Brush) {
    let tile = surface.get(cell);
    match (tile.index(), &surface.content) {
        (Some(_), Content::Layer(_)) => brush.stamp = Stamp::of(tile),
        (Some(height), Content::Terrain(..)) => brush.height = height,
        (None, _) => {}
    }
}

/// What one frame of a stroke works with.
struct Pass<'a> {
    surface: &'a Surface<'a>,
    stamp: Stamp,
    mode: Mode,
    start: IVec2,
    spot: Spot,
}

impl Pass<'_> {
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
                Mode::Rectangle => self.start.min(self.spot.cell),
                Mode::Fill => self.start,
            })
    }

    fn apply(&self, stage: Stroke, path: &[IVec2]) -> Result<Cells, Refusal> {
        let (surface, cell, most) = (self.surface, self.spot.cell, self.surface.most_cells());
        let mut cells = surface.cells().clone();
        let mut put = |cell| surface.set(&mut cells, cell, self.tile_for(cell));
        match (self.mode, stage) {
            (Mode::Brush | Mode::Erase, _) => {
                let starts = path.iter().take(1).chain(path);
                let lines = starts.zip(path).flat_map(|(&from, &to)| {
                    let is_leap = (to - from).abs().max_element() > LONGEST_STEP;
                    shapes::line(if is_leap { to } else { from }, to)
                });
                let footprints = lines.map(|cell| self.footprint(cell));
                footprints
                    .flat_map(|[from, to]| shapes::rectangle(from, to))
                    .try_for_each(&mut put)?;
            }
            (Mode::Rectangle, Stroke::Ended) => {
                if ((cell - self.start).abs() + 1).as_i64vec2().element_product() > most as i64 {
                    return Err(Refusal::TooLarge(most));
                }
                shapes::rectangle(self.start, cell).try_for_each(&mut put)?;
            }
            (Mode::Fill, Stroke::Began) => {
                let (old, [low, high]) =
                    (surface.get(cell), surface.bounds().ok_or(Refusal::Unbounded)?);
                let belongs =
                    |cell: IVec2| cell.clamp(low, high) == cell && surface.get(cell) == old;
                if !belongs(cell) {
                    return Err(Refusal::Unbounded);
                }
                let area = shapes::flood(cell, most, |cell| surface.neighbours(cell), belongs);
                area.ok_or(Refusal::TooLarge(most))?.into_iter().try_for_each(&mut put)?;
            }
            _ => {}
        }
        Ok(cells)
    }

    /// Outlines the cells that are aimed at, with a ghost of their tiles.
    fn preview(&self, ui: &Gui, canvas: &Canvas, pictures: &mut Pictures, assets: &Assets) {
        const MOST_GHOSTS: i64 = 2048;
        let (surface, Spot { cell, level }) = (self.surface, self.spot);
        let [from, to] = match self.mode {
            Mode::Brush | Mode::Erase => self.footprint(cell),
            Mode::Rectangle => [self.start, cell],
            Mode::Fill => [cell; 2],
        };
        let size = (to - from).abs() + 1;
        if let Content::Layer(layer) = surface.content
            && size.as_i64vec2().element_product() <= MOST_GHOSTS
        {
            for (cell, tile) in shapes::rectangle(from, to).map(|cell| (cell, self.tile_for(cell)))
            {
                let place = layer.place(cell, tile);
                let point =
                    |at| surface.pose.transform_point3(place.transform_point2(at).extend(0.0));
                if let [Some(a), Some(b), Some(c), Some(d)] =
                    CORNERS.map(|at| canvas.to_display(point(at)))
                    && let Some((tileset, index)) =
                        layer.tilesets.get(usize::from(tile.tileset())).zip(tile.index())
                    && let Some((picture, texels)) =
                        palette::picture_of(pictures, assets, tileset, index)
                {
                    picture.paint_on(ui, texels, [a, b, c, d], 0.7);
                }
            }
        }
        let erases = self.stamp.tiles()[0].is_empty();
        let outline = surface.outline(from, to, level);
        canvas.polygon(&outline, theme::BACKDROP, 3.5);
        canvas.polygon(&outline, if erases { theme::ERROR } else { theme::TEXT }, 1.5);

        let mut caption = format!("Column {}, row {}", cell.x, cell.y);
        if let Content::Terrain(..) = surface.content {
            caption += &format!(", height {}", surface.get(cell).index().unwrap_or(0));
        }
        if size != IVec2::ONE {
            caption += &format!("   {} × {}", size.x, size.y);
        }
        canvas.caption(&caption);
    }
}
