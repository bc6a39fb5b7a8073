//! The grid. It is an unsaved entity that the renderer draws, so that the scene can hide it.

use filbert::ecs::prelude::*;
use filbert::glam::{IVec2, Vec2, Vec3};
use filbert::render::{QuadSource, QuadWriter, add_quad_source};
use filbert::scene::{Color, Transform};

use super::SceneView;
use crate::Session;
use crate::gui::theme;

/// Every tenth line is a major line. Zoomed further out, only those remain.
const MAJOR_EVERY: i32 = 10;
/// The opacities of the lines. They are low because blending is linear, which makes a little white
/// look bright on a dark background.
const MINOR: f32 = 0.02;
const MAJOR: f32 = 0.06;
const AXIS: f32 = 0.35;

/// The grid's parameters. They change in steps, so a moving camera seldom rebuilds the lines.
#[derive(Clone, Copy, Default, PartialEq)]
struct Grid {
    /// Whether it lies in the XY plane. Otherwise it lies on the ground, and fades with distance.
    is_upright: bool,
    spacing: f32,
    /// The centre and the half-width, both counted in major lines.
    centre: IVec2,
    extent: i32,
}

struct GridEntity(Entity);

impl SceneView {
    fn grid(&self) -> Grid {
        if self.hides_grid || self.is_game_view() || !self.is_shown {
            return Grid::default();
        }
        let (is_upright, height) = (self.camera.is_2d, self.camera.height());
        // Between 6 and 60 cells from the top of the view to the bottom.
        let spacing = 10f32.powf((height / 6.0).log10().floor());
        let (pivot, major_spacing) =
            (self.camera.point_at(Vec2::ZERO), spacing * MAJOR_EVERY as f32);
        let centre = Vec2::new(pivot.x, if is_upright { pivot.y } else { pivot.z }) / major_spacing;
        let span = if is_upright { self.aspect().max(1.0) / 2.0 } else { 1.5 };
        let extent = ((height * span / major_spacing).ceil() as i32).saturating_add(1).min(40);
        let centre = centre.round().clamp(Vec2::splat(-1e7), Vec2::splat(1e7)).as_ivec2();
        Grid { is_upright, spacing, centre, extent }
    }
}

impl QuadSource for Grid {
    const NAME: &'static str = "grids";

    fn write(&self, quads: &mut QuadWriter<'_>) {
        let (centre, extent) = (self.centre * MAJOR_EVERY, self.extent * MAJOR_EVERY);
        // Draw it slightly below the ground, to avoid z-fighting with a floor.
        let place = |cell: IVec2| match cell.as_vec2() * self.spacing {
            at if self.is_upright => at.extend(0.0),
            at => Vec3::new(at.x, -0.03 * self.spacing, at.y),
        };
        let piece = if self.is_upright { 2 * extent } else { MAJOR_EVERY / 2 };
        let second_axis = if self.is_upright { 1 } else { 2 };
        for (along, across, axis) in [(IVec2::X, IVec2::Y, 0), (IVec2::Y, IVec2::X, second_axis)] {
            for line in -extent..=extent {
                let ([r, g, b, _], alpha) = match centre.dot(across) + line {
                    0 => (theme::AXES[axis], AXIS),
                    number if number % MAJOR_EVERY == 0 => (theme::TEXT, MAJOR),
                    _ => (theme::TEXT, MINOR),
                };
                for start in (-extent..extent).step_by(piece.max(1) as usize) {
                    let from = across * line + along * start;
                    let far = (from + along * piece / 2).as_vec2().length() / extent as f32;
                    let fade = if self.is_upright { 1.0 } else { 1.6 * (1.0 - far) };
                    if fade > 0.0 {
                        let (from, to) = (centre + from, centre + from + along * piece);
                        quads.hairline(place(from), place(to), Color::rgba(r, g, b, alpha * fade));
                    }
                }
            }
        }
    }

    fn sorting_layer(&self) -> i16 {
        i16::MIN
    }
}

/// Adds or updates the grid's entity. A playing world gets none, because an extra entity would
/// change how the game runs.
pub(super) fn place_grid(mut session: NonSendMut<Session>, view: Res<SceneView>) {
    let Some(document) = session.document_mut().filter(|open| !open.is_playing()) else { return };
    let (app, grid) = (&mut document.shown_mut().app, view.grid());
    match app.world.resource::<GridEntity>().map(|it| it.0) {
        Some(entity) if app.world.get(entity) == Some(&grid) => {}
        Some(entity) => _ = app.world.insert_one(entity, grid),
        None => {
            app.world.register_transient::<Grid>();
            add_quad_source::<Grid>(&mut app.schedule);
            let entity = app.world.spawn((Transform::IDENTITY, grid));
            app.world.insert_transient(GridEntity(entity));
        }
    }
}
