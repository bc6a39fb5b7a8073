//! The viewport, which shows the scene through the editor's camera or the game's, and hosts the
//! tools.

mod bounds;
mod camera;
mod canvas;
mod dropping;
mod game;
mod game_ui;
mod gizmo;
mod grid;
mod overlay;
mod prefab;
mod select;
mod toolbar;

use filbert::ecs::prelude::*;
use filbert::glam::{Vec2, Vec3};
use filbert::render::RenderTarget;
use filbert::scene::{Camera, Key, UiNode};
use imgui::{ButtonFlags, MouseButton, StyleVar, TextureId};

use self::bounds::Bounds;
use self::camera::EditorCamera;
pub use self::canvas::{Canvas, Stroke};
use self::gizmo::Snapping;
use self::select::Picker;
pub use self::toolbar::Tool;
use crate::document::DocumentId;
use crate::gui::input::EventQueue;
use crate::gui::painter::Painter;
use crate::gui::theme;
use crate::play::Play;
use crate::selection_commands::SelectionCommands;
use crate::{Actions, Edits, Gui, Panel, Place, Rect, Selection, Session};

const TITLE: &str = "Viewport";

/// The resource that holds the viewport's camera and its active [`Tool`].
#[derive(Default)]
pub struct SceneView {
    camera: EditorCamera,
    /// The document and view size that the camera was placed for, and the camera as it was placed.
    placed: Option<(DocumentId, Vec2, EditorCamera)>,
    wants_framing: bool,
    image: Option<(RenderTarget, TextureId)>,
    area: Rect,
    is_shown: bool,
    is_hovered: bool,
    stroke: Option<Stroke>,

    tools: Vec<Tool>,
    tool: Tool,
    is_local: bool,
    snapping: Snapping,
    hides_grid: bool,
    hides_icons: bool,
    shows_all_colliders: bool,

    /// Whether the game view is on: `[0]` while editing, and `[1]` while playing.
    game_view: [bool; 2],
    is_playing: bool,
    is_running: bool,
    game_has_input: bool,
}

pub(super) fn install(world: &mut World, schedule: &mut Schedule) {
    world.insert_transient(SceneView::default());
    world.insert_transient(Picker::default());
    schedule.add(Stage::PreUpdate, hide.named("hide viewport"));
    super::add_panel(world, schedule, Panel::new(TITLE, Place::Centre), viewport);
    schedule.add(Stage::Update, overlay::overlay.named("viewport overlay"));
    schedule.add(Stage::Update, gizmo::gizmo.named("gizmo"));
    schedule.add(Stage::Update, select::select.named("select in viewport"));
    schedule.add(Stage::Update, game_ui::edit_game_ui.named("edit game UI"));
    schedule.add(Stage::Render, grid::place_grid.named("place grid"));
    schedule.add(Stage::Render, game::run_scene.named("run scene"));
    schedule.add(Stage::Render, select::pick.named("pick"));
}

/// Marks the viewport as hidden at the start of a frame. Its panel marks it as shown if it is
/// drawn.
fn hide(mut view: ResMut<SceneView>) {
    view.is_shown = false;
}

/// The resources that the viewport changes.
#[derive(SystemParam)]
struct ViewportParams<'w> {
    view: ResMut<'w, SceneView>,
    selection: ResMut<'w, Selection>,
    edits: ResMut<'w, Edits>,
    actions: ResMut<'w, Actions>,
    commands: ResMut<'w, SelectionCommands>,
}

fn viewport(
    ui: NonSendMut<Gui>,
    mut painter: NonSendMut<Painter>,
    session: NonSend<Session>,
    queue: Res<EventQueue>,
    params: ViewportParams,
) {
    let ViewportParams { mut view, mut selection, mut edits, mut actions, mut commands } = params;
    view.game_has_input = false;
    let Some(document) = session.document() else { return };
    let (ui, world) = (&*ui, document.world());
    let has_started = document.is_playing() && !view.is_playing;
    view.is_playing = document.is_playing();
    if has_started {
        view.game_view[1] = view.starts_in_game_view(document);
    }
    let is_running = document.play().is_some_and(Play::is_running);
    let takes_focus = !std::mem::replace(&mut view.is_running, is_running) && is_running;
    let padding = ui.push_style_var(StyleVar::WindowPadding([0.0; 2]));
    let window =
        ui.panel_with(TITLE, |it| it.scroll_bar(false).scrollable(false).focused(takes_focus));
    drop(padding);
    if window.is_none() {
        return;
    }
    view.toolbar(ui);
    let footer = super::footer::footer(ui, document, &mut actions);
    if !view.show_image(ui, &mut painter, footer) {
        return;
    }
    view.place_camera(document.id(), world);
    view.update_stroke(ui, &mut edits);
    view.receive_drops(ui, document, &mut edits, &mut selection, &mut actions);
    if view.is_game_view() && view.is_playing {
        view.game_has_input = ui.is_window_focused();
        let color = theme::faded(theme::PLAYING, if view.game_has_input { 1.0 } else { 0.3 });
        let (min, max) = ((view.area.min + 1.0).to_array(), (view.area.max - 1.0).to_array());
        return ui.get_window_draw_list().add_rect(min, max, color).thickness(2.0).build();
    }
    commands.read_keys(ui, &queue);
    view.read_keys(ui, &queue);
    if !view.is_game_view() {
        view.control_camera(ui, &queue);
    } else if !world.iter::<&Camera>().any(|camera| camera.active)
        && world.iter::<&UiNode>().next().is_none()
    {
        ui.paint_centred(view.area, theme::MUTED, "The scene has no active camera");
    }
    if std::mem::take(&mut view.wants_framing) {
        let chosen = Bounds::of_trees(world, selection.topmost(world).into_iter().map(|it| it.1));
        if let Some(bounds) = chosen.or_else(|| Bounds::of_scene(world)) {
            let aspect = view.aspect();
            view.camera.frame(bounds, aspect);
        }
    }
}

impl SceneView {
    /// Moves the camera to frame the selection, or the whole scene if nothing is selected.
    pub fn frame_selection(&mut self) {
        self.wants_framing = true;
    }

    /// Frames the selection from above, so that the ground is visible.
    pub(crate) fn frame_from_above(&mut self) {
        self.camera.look_down();
        self.frame_selection();
    }

    /// Whether keys go to the game.
    pub(crate) fn game_has_input(&self) -> bool {
        self.is_shown && self.game_has_input
    }

    fn is_game_view(&self) -> bool {
        self.game_view[usize::from(self.is_playing)]
    }

    fn aspect(&self) -> f32 {
        self.area.size().x / self.area.size().y
    }

    /// The pointer's position relative to the view's centre, in units of the view's height.
    fn pointer(&self, ui: &Gui) -> Vec2 {
        self.place_of(ui.io().mouse_pos.into())
    }

    fn place_of(&self, point: Vec2) -> Vec2 {
        (point - self.area.centre()) / self.area.size().y
    }

    /// Draws the scene's image as the last widget, filling the panel above the footer. Returns
    /// false if there is no room.
    fn show_image(&mut self, ui: &Gui, painter: &mut Painter, footer: f32) -> bool {
        // Snap to whole pixels, or a fractional scale would blur the image.
        let size = Vec2::from(ui.content_region_avail()) - Vec2::Y * footer;
        let (room, scale) = (ui.next_rect(size), ui.io().display_framebuffer_scale[0]);
        let (min, max) = ((room.min * scale).round(), (room.max * scale).round());
        self.area = Rect { min: min / scale, max: max / scale };
        if self.area.size().min_element() < 1.0 {
            return false;
        }
        let pixels = (max - min).as_uvec2();
        if self.image.as_ref().is_none_or(|(target, _)| target.size() != pixels.into()) {
            if let Some((_, old)) = self.image.take() {
                painter.remove(old);
            }
            let Ok(target) = RenderTarget::offscreen(painter.gpu(), pixels.x, pixels.y) else {
                ui.placeholder("The viewport is too large for this GPU");
                return false;
            };
            self.image = Some((target.clone(), painter.add_target(&target)));
        }
        if let Some((_, texture)) = self.image {
            let (min, max) = (self.area.min.to_array(), self.area.max.to_array());
            ui.get_window_draw_list().add_image(texture, min, max).build();
        }
        ui.invisible_button_flags("scene", self.area.size().to_array(), ButtonFlags::all());

        ui.mark("viewport");
        (self.is_shown, self.is_hovered) = (true, ui.is_item_hovered());
        true
    }

    /// Places the camera for a new document. Until the user moves the camera, it is placed again
    /// whenever the panel is resized.
    fn place_camera(&mut self, id: DocumentId, world: &World) {
        let size = self.area.size();
        let is_due = |(document, old_size, camera)| {
            document != id || (old_size != size && camera == self.camera)
        };
        if self.placed.is_none_or(is_due) {
            self.camera = EditorCamera::showing(world, self.aspect());
            self.placed = Some((id, size, self.camera));
        }
    }

    fn control_camera(&mut self, ui: &Gui, queue: &EventQueue) {
        let io = ui.io();
        if self.is_hovered && io.mouse_wheel != 0.0 {
            self.camera.zoom(io.mouse_wheel, self.pointer(ui));
        }
        let (moved, held) = (Vec2::from(io.mouse_delta), |button| ui.is_mouse_down(button));
        let turns = held(MouseButton::Right) || (held(MouseButton::Left) && io.key_alt);
        if !ui.is_item_active() {
            return;
        }
        if held(MouseButton::Right) && !self.camera.is_2d {
            let axis = |less, more| f32::from(queue.is_held(more)) - f32::from(queue.is_held(less));
            let way = Vec3::new(axis(Key::A, Key::D), axis(Key::Q, Key::E), axis(Key::W, Key::S));
            self.camera.fly(way * io.delta_time);
        }
        if turns && !io.key_shift && !self.camera.is_2d {
            self.camera.orbit(moved);
        } else if turns || held(MouseButton::Middle) {
            self.camera.pan(moved / self.area.size().y);
        }
    }

    /// Updates the tool's stroke from the left button. With Alt held, the button moves the camera
    /// instead.
    fn update_stroke(&mut self, ui: &Gui, edits: &mut Edits) {
        let is_down = ui.is_mouse_down(MouseButton::Left);
        self.stroke = match self.stroke {
            Some(Stroke::Began | Stroke::Held) if ui.is_key_pressed(imgui::Key::Escape) => {
                edits.cancel_drag();
                None
            }
            Some(Stroke::Began | Stroke::Held) if is_down => {
                ui.is_item_active().then_some(Stroke::Held)
            }
            Some(Stroke::Began | Stroke::Held) => Some(Stroke::Ended),
            _ => (ui.is_item_activated() && is_down && !ui.io().key_alt).then_some(Stroke::Began),
        };
    }
}
