//! imgui as a resource that systems share, and the widgets that every panel uses.

#[allow(unsafe_code)]
mod clip;
#[allow(unsafe_code)]
mod context;
#[allow(unsafe_code)]
pub(crate) mod dock;
#[allow(unsafe_code)]
mod fonts;
pub(crate) mod input;
mod landmarks;
#[allow(unsafe_code)]
mod mesh;
pub(crate) mod painter;
mod panel;
pub(crate) mod theme;
mod widgets;

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use imgui::{BackendFlags, ConfigFlags, Ui};

pub(crate) use self::clip::Clip;
pub(crate) use self::fonts::Face;
pub use self::landmarks::Rect;
use self::{context::Context, fonts::Fonts, landmarks::Landmarks};

/// The interface being built. Take it as `NonSendMut<Gui>` in a system of `Stage::Update`, and use
/// it as an [`imgui::Ui`].
///
/// imgui hides whatever follows `##` in a label, and aborts on some empty ones. So names, paths and
/// other text of the user's go through [`Gui::label`], [`Gui::hint`] and their kin, never into an
/// imgui label.
pub struct Gui {
    context: Context,
    fonts: RefCell<Fonts>,
    landmarks: RefCell<Landmarks>,
    /// The field that was last typed in, beside which an input method shows its candidates.
    typing_area: Cell<Rect>,
    /// The title of a panel whose close button was clicked.
    closed_panel: Cell<Option<&'static str>>,
    /// The frame in which something that was dragged was last dropped.
    pub(crate) dropped_in: Cell<Option<i32>>,
}

impl Gui {
    pub(crate) fn new() -> Self {
        let mut context = Context::new();
        let imgui = context.between_frames();
        imgui.set_ini_filename(None);
        imgui.set_clipboard_backend(OwnClipboard(None));
        theme::apply(imgui.style_mut());
        let io = imgui.io_mut();
        io.config_flags |= ConfigFlags::DOCKING_ENABLE;
        // Without this, a draw list of over 65,535 vertices aborts.
        io.backend_flags |= BackendFlags::RENDERER_HAS_VTX_OFFSET;
        // `EventQueue` paces the events, so that shortcuts stay in step with them.
        io.config_input_trickle_event_queue = false;
        // A blinking caret would keep an idle editor drawing.
        io.config_input_text_cursor_blink = false;
        io.config_drag_click_to_input_text = true;
        io.config_windows_move_from_title_bar_only = true;
        // Sooner than an idle editor stops drawing.
        io.ini_saving_rate = 0.3;
        let (fonts, landmarks, typing_area, closed_panel, dropped_in) = Default::default();
        Self { context, fonts, landmarks, typing_area, closed_panel, dropped_in }
    }

    /// Where the windows are, as imgui writes it, if that has changed since the last call.
    pub(crate) fn take_arrangement(&mut self) -> Option<String> {
        let imgui = self.context.between_frames();
        std::mem::take(&mut imgui.io_mut().want_save_ini_settings).then(|| self.arrangement())
    }

    pub(crate) fn arrangement(&mut self) -> String {
        let mut text = String::new();
        self.context.between_frames().save_ini_settings(&mut text);
        text
    }

    pub(crate) fn arrange(&mut self, arrangement: &str) {
        self.context.between_frames().load_ini_settings(arrangement);
    }

    pub(crate) fn set_clipboard(&mut self, clipboard: impl imgui::ClipboardBackend) {
        self.context.between_frames().set_clipboard_backend(clipboard);
    }

    /// Whether some text was drawn without its glyphs, which the next frame will have.
    pub(crate) fn awaits_glyphs(&self) -> bool {
        self.fonts.borrow().is_incomplete()
    }

    /// The pointer's shape, and the field that is being typed in.
    pub(crate) fn wishes(&mut self) -> (Option<imgui::MouseCursor>, Option<Rect>) {
        let imgui = self.context.between_frames();
        (imgui.mouse_cursor(), imgui.io().want_text_input.then(|| self.typing_area.get()))
    }

    /// The id of the widget that is being dragged or typed in.
    pub(crate) fn active_widget(&self) -> Option<u32> {
        self.context.active_widget()
    }
}

/// Stands in until the desktop's clipboard is connected, or if it cannot be.
struct OwnClipboard(Option<String>);

impl imgui::ClipboardBackend for OwnClipboard {
    fn get(&mut self) -> Option<String> {
        // imgui takes a C string, and its wrapper aborts on a NUL.
        self.0.as_ref().map(|text| text.replace('\0', ""))
    }

    fn set(&mut self, text: &str) {
        self.0 = Some(text.to_owned());
    }
}

impl Deref for Gui {
    type Target = Ui;

    /// # Panics
    /// Outside `Stage::Update` and `Stage::PostUpdate`, when no frame is being built.
    fn deref(&self) -> &Ui {
        self.context.ui()
    }
}
