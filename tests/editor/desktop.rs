//! Runs the editor as a process with a real window, and drives it with xdotool.

use std::path::Path;
use std::process::Command;
use std::rc::Rc;

use filbert::glam::Vec2;
use tempfile::TempDir;

use crate::support::{Running, Xvfb, filbert, wait_until};

pub struct Desktop<'a> {
    x: &'a Xvfb,
    window: String,
    pub process: Running,
    pub settings: Rc<TempDir>,
}

impl<'a> Desktop<'a> {
    pub fn open(x: &'a Xvfb, path: &Path, file_name: &str) -> Self {
        Self::launch(x, Some(path), file_name, Rc::new(tempfile::tempdir().unwrap()))
    }

    pub fn launch(
        x: &'a Xvfb,
        path: Option<&Path>,
        file_name: &str,
        settings: Rc<TempDir>,
    ) -> Self {
        Self::launch_with(filbert(), x, path, file_name, settings)
    }

    /// Launches another build of the `filbert` command.
    pub fn launch_with(
        mut command: Command,
        x: &'a Xvfb,
        path: Option<&Path>,
        file_name: &str,
        settings: Rc<TempDir>,
    ) -> Self {
        command.arg("edit").args(path).args(["--size", "1280x720"]);
        command.env("DISPLAY", x.display()).env("WINIT_X11_SCALE_FACTOR", "1");
        command.env("XDG_CONFIG_HOME", settings.path());
        let process = Running(command.spawn().unwrap());
        let window = wait_until("the window shows the scene", || {
            Some(x.xdotool(&["search", "--name", file_name])).filter(|id| !id.is_empty())
        });
        // With no window manager, nothing else gives the window the focus.
        x.xdotool(&["windowfocus", "--sync", &window]);
        Self { x, window, process, settings }
    }

    pub fn point(&self, at: Vec2) {
        let [x, y] = at.to_array().map(|n| (n as i32).to_string());
        self.x.xdotool(&["mousemove", "--window", &self.window, &x, &y]);
    }

    pub fn click(&self, at: Vec2) {
        self.point(at);
        self.x.xdotool(&["click", "1"]);
    }

    pub fn drag(&self, from: Vec2, to: Vec2) {
        self.point(from);
        self.x.xdotool(&["mousedown", "1"]);
        self.point(to);
        self.x.xdotool(&["mouseup", "1"]);
    }

    pub fn picture(&self) -> Option<image::RgbaImage> {
        self.x.capture(&self.window)
    }

    pub fn enter(&self, text: &str) {
        self.x.xdotool(&["key", "ctrl+a"]);
        self.type_text(text);
        self.x.xdotool(&["key", "Return"]);
    }

    pub fn type_text(&self, text: &str) {
        self.x.xdotool(&["type", "--", text]);
    }

    pub fn wait_for_title(&self, start: &str) {
        wait_until(&format!("the title starts with {start}"), || {
            self.x.xdotool(&["getwindowname", &self.window]).starts_with(start).then_some(())
        });
    }

    pub fn wait_for_pixel(&self, what: &str, at: Vec2, color: [u8; 4]) {
        wait_until(what, || {
            let picture = self.picture()?;
            (picture.get_pixel(at.x as u32, at.y as u32).0 == color).then_some(())
        });
    }

    pub fn quit(mut self) {
        self.x.xdotool(&["key", "ctrl+q"]);
        assert!(wait_until("the editor quits", || self.process.0.try_wait().unwrap()).success());
    }
}
