//! The editor with no window, for screenshots and for tests of its interface.

use filbert::render::{Gpu, Picture, RenderTarget};
use filbert::{Engine, Error, Size};

use crate::gui::input::EventQueue;
use crate::gui::painter::Display;
use crate::{Editor, Rect};

const FRAME: f64 = 1.0 / 60.0;

/// An editor that draws into a picture. Every frame lasts 1/60 s.
pub struct Offscreen {
    /// The editor, to which events are sent.
    pub editor: Editor,
    /// Pixels per point.
    pub scale: f32,
    gpu: Gpu,
    target: RenderTarget,
}

impl Offscreen {
    /// An editor on its start page, `size` pixels large.
    pub fn new(engine: Engine, gpu: &Gpu, size: Size) -> Result<Self, Error> {
        let target = RenderTarget::offscreen(gpu, size.width, size.height)?;
        let mut editor = Editor::new(engine, gpu, target.display_format());
        editor.gui_mut().record_widget_names();
        Ok(Self { editor, scale: 1.0, gpu: gpu.clone(), target })
    }

    /// Runs one frame, without the cost of drawing it.
    pub fn frame(&mut self) -> Result<(), Error> {
        self.editor.run(Display {
            target: None,
            size: self.target.size(),
            scale: self.scale,
            delta: FRAME,
            is_shutting_down: false,
        })
    }

    /// Runs frames until the events are handled, background work is done and the layout is still.
    pub fn settle(&mut self) -> Result<(), Error> {
        // imgui sizes a new window in one frame and shows it in the next.
        let mut quiet_frames = 0;
        while quiet_frames < 2 {
            let queue = self.editor.world.resource::<EventQueue>();
            let had_events = queue.is_some_and(|queue| !queue.is_empty());
            let was_waiting = self.editor.is_waiting();
            if was_waiting {
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            self.frame()?;
            let is_busy = self.editor.is_waiting() || self.editor.is_settling();
            quiet_frames = if had_events || was_waiting || is_busy { 0 } else { quiet_frames + 1 };
        }
        Ok(())
    }

    /// Whether a window would now stop drawing until something happens.
    pub fn is_idle(&self) -> bool {
        !self.editor.is_changing() && !self.editor.is_waiting()
    }

    /// The area, in the last frame, of the widget that was [marked](crate::Gui::mark) with this
    /// name. If several have the name, it returns the one drawn last.
    pub fn find(&self, name: &str) -> Option<Rect> {
        let mut widget_names = self.editor.gui().widget_names().into_iter();
        widget_names.rfind(|(marked, _)| marked == name).map(|(_, area)| area)
    }

    /// The names of the widgets that can be seen, in the order in which they were drawn.
    pub fn widget_names(&self) -> Vec<String> {
        self.editor.gui().widget_names().into_iter().map(|(name, _)| name).collect()
    }

    /// Runs one more frame, and draws it.
    pub fn picture(&mut self) -> Result<Picture, Error> {
        self.editor.frame(&self.target, self.scale, FRAME)?;
        Ok(self.target.read(&self.gpu)?)
    }
}
