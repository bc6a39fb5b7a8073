//! Running the command, finding the corpus, and a display to open windows on.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// The variable that names the user's data folder.
pub const DATA_HOME: &str = if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_DATA_HOME" };

/// The `filbert` command, with no display.
pub fn filbert() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_filbert"));
    without_display(command.env_remove("FILBERT_LOG"));
    command
}

/// Hides the display from a command. Windows always has one, and Wine needs X11's in order to draw.
pub fn without_display(command: &mut Command) {
    if !cfg!(windows) {
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    }
}

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The folder of public test assets. A test that calls this is marked `#[ignore]`, and `scripts/test`
/// runs it where there is one.
pub fn corpus() -> PathBuf {
    repository().join(std::env::var_os("FILBERT_CORPUS").expect("FILBERT_CORPUS names the corpus"))
}

/// Writes a file, and the folders that lead to it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// Polls until there is an answer. The limit is there only to end a test that has failed.
#[track_caller]
pub fn wait_until<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = poll() {
            return answer;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A process that is ended when the test is, however that happens.
pub struct Running(pub Child);

impl Running {
    /// Sends a signal, named as `kill` names it.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for it to end by itself.
    #[track_caller]
    pub fn status(&mut self) -> std::process::ExitStatus {
        wait_until("the process ends", || self.0.try_wait().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// An X server of this test's own.
pub struct Xvfb {
    display: String,
    server: Running,
}

impl Xvfb {
    /// Starts one. Only Linux has it, so a test that calls this is marked as ignored elsewhere.
    pub fn start() -> Self {
        // It picks a free display, and prints its number once it is listening.
        let server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "1920x1080x24"])
            .args(["-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server = Running(server.expect("Xvfb is installed"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");
        Self { display: format!(":{}", number.trim()), server }
    }

    /// The value for `DISPLAY`.
    pub fn display(&self) -> &str {
        &self.display
    }

    /// Runs xdotool and returns what it printed, which is nothing for a search that found nothing.
    pub fn xdotool(&self, arguments: &[&str]) -> String {
        let output = Command::new("xdotool").args(arguments).env("DISPLAY", &self.display).output();
        String::from_utf8_lossy(&output.expect("xdotool is installed").stdout).trim().to_owned()
    }

    /// Sets the keyboard's layout and options, as in `us -option ctrl:nocaps`.
    pub fn set_layout(&self, words: &str) {
        let mut command = Command::new("setxkbmap");
        command.args(["-option", ""]).args(words.split(' ')).env("DISPLAY", &self.display);
        assert!(command.status().expect("setxkbmap is installed").success());
    }

    /// Ends the server under its programs.
    #[cfg_attr(not(unix), expect(dead_code))]
    pub fn quit(&self) {
        self.server.signal("TERM");
    }

    /// What a window shows now.
    pub fn capture(&self, window: &str) -> Option<image::RgbaImage> {
        let mut import = Command::new("import");
        import.args(["-silent", "-window", window, "png32:-"]).env("DISPLAY", &self.display);
        let output = import.output().expect("ImageMagick is installed");
        Some(image::load_from_memory(&output.stdout).ok()?.into_rgba8())
    }
}
