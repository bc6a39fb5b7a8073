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
#[allow(unsafe_code)]
mod mesh;
pub(crate) mod painter;
mod panel;
mod rect;
pub(crate) mod theme;
mod widget_names;
mod widgets;

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use imgui::{BackendFlags, ConfigFlags, Ui};

pub(crate) use self::clip::Clip;
pub(crate) use self::fonts::Face;
pub use self::rect::Rect;
use self::{context::Context, fonts::Fonts, widget_names::WidgetNames};

/// The interface being built. Take it as `NonSendMut<Gui>` in a system of `Stage::Update`, and use
/// it as an [`imgui::Ui`].
///
/// imgui hides whatever follows `##` in a label, and aborts on some empty labels. So never put
/// names, paths or other user text in an imgui label. Show them with [`Gui::label`], [`Gui::hint`]
/// and the other methods here.
pub struct Gui {
    context: Context,
    fonts: RefCell<Fonts>,
    widget_names: RefCell<WidgetNames>,
    /// The field that was last typed in, beside which an input method shows its candidates.
    text_input_area: Cell<Rect>,
    /// The title of a panel whose close button was clicked.
    closed_panel: Cell<Option<&'static str>>,
    /// The frame in which something that was dragged was last dropped.
    pub(crate) last_drop_frame: Cell<Option<i32>>,
}

impl Gui {
    pub(crate) fn new() -> Self {
        let mut context = Context::new();
        let imgui = context.between_frames();
        imgui.set_ini_filename(None);
        imgui.set_clipboard_backend(LocalClipboard(None));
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
        // This must be shorter than the time for which the editor keeps drawing after an event.
        io.ini_saving_rate = 0.3;
        let (fonts, widget_names, text_input_area, closed_panel, last_drop_frame) =
            Default::default();
        Self { context, fonts, widget_names, text_input_area, closed_panel, last_drop_frame }
    }

    /// imgui's window and docking settings, if they have changed since the last call.
    pub(crate) fn take_changed_ini(&mut self) -> Option<String> {
        let imgui = self.context.between_frames();
        std::mem::take(&mut imgui.io_mut().want_save_ini_settings).then(|| self.save_ini())
    }

    pub(crate) fn save_ini(&mut self) -> String {
        let mut text = String::new();
        self.context.between_frames().save_ini_settings(&mut text);
        text
    }

    pub(crate) fn load_ini(&mut self, ini: &str) {
        self.context.between_frames().load_ini_settings(ini);
    }

    pub(crate) fn set_clipboard(&mut self, clipboard: impl imgui::ClipboardBackend) {
        self.context.between_frames().set_clipboard_backend(clipboard);
    }

    /// Whether some text was drawn without its glyphs, which the next frame will have.
    pub(crate) fn has_pending_glyphs(&self) -> bool {
        self.fonts.borrow().is_incomplete()
    }

    /// What imgui wants from the window: the cursor's shape, and the area of the active text field.
    pub(crate) fn platform_requests(&mut self) -> (Option<imgui::MouseCursor>, Option<Rect>) {
        let imgui = self.context.between_frames();
        (imgui.mouse_cursor(), imgui.io().want_text_input.then(|| self.text_input_area.get()))
    }

    /// The id of the widget that is being dragged or typed in.
    pub(crate) fn active_widget(&self) -> Option<u32> {
        self.context.active_widget()
    }
}

/// A clipboard private to the editor, used when the desktop's is not connected.
struct LocalClipboard(Option<String>);

impl imgui::ClipboardBackend for LocalClipboard {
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
