//! The text format of a recording.

use std::fmt;

use filbert_input::{Control, GamepadAxis, InputEvent};
use glam::Vec2;

use super::Recording;
use crate::Size;

/// Version 2 added facts, and version 3 the seed. A recording is written in the oldest version that
/// can hold it.
const VERSION: u32 = 3;
const BAD_SIZE: &str = "a size is as in \"size 1280 720\", with each side from 1 to 16384";
const MAX_FRAME_LENGTH: f64 = 60.0;
/// The prefixes of buttons' names, which tell `MouseLeft` from the key `Left`.
const MOUSE: &str = "Mouse";
const GAMEPAD: &str = "Gamepad";

impl Recording {
    /// Parses a recording's text. An error is a line number and a cause.
    pub(super) fn parse(text: &str) -> Result<Self, (usize, String)> {
        let mut recording = Self::default();
        for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
            let line = line.split('#').next().unwrap_or_default();
            let words: Vec<_> = line.split_whitespace().map(keyword).collect();
            recording.parse_line(&words).map_err(|cause| (index + 1, cause))?;
        }
        Ok(recording)
    }

    fn parse_line(&mut self, words: &[&str]) -> Result<(), String> {
        let (number, event) = match words {
            [] => return Ok(()),
            ["filbert", "input", version] => return check_version(version),
            [number, event @ ..] => (number, event),
        };
        let number: u64 = number.parse().map_err(|_| {
            format!(
                "a line starts with a frame's number, as in \"0 press W\", not with {}",
                quote(number)
            )
        })?;
        match event {
            ["end"] if self.end.is_some() => return Err("there is an earlier \"end\"".to_owned()),
            ["end"] => self.end = Some(number),
            ["size", width, height] => {
                let size = format!("{width}x{height}").parse().map_err(|_| BAD_SIZE)?;
                self.sizes.insert(number, size);
            }
            ["seed", _] if number != 0 => return Err("a seed belongs to frame 0".to_owned()),
            ["seed", text] => self.seed = seed(text)?,
            ["fact", words @ ..] => self.facts.parse(number, words)?,
            ["seconds", text] => {
                self.frames.entry(number).or_default().seconds = Some(seconds(text)?)
            }
            _ => self.frames.entry(number).or_default().events.push(parse_event(event)?),
        }
        Ok(())
    }
}

/// Puts a keyword in lower case. Other words keep their case, since errors quote them.
fn keyword(word: &str) -> &str {
    const KEYWORDS: [&str; 13] = [
        "filbert",
        "input",
        "press",
        "release",
        "move",
        "scroll",
        "axis",
        "release-all",
        "seconds",
        "size",
        "seed",
        "fact",
        "end",
    ];
    KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(word)).unwrap_or(word)
}

fn check_version(text: &str) -> Result<(), String> {
    match text.parse::<u32>() {
        Ok(1..=VERSION) => Ok(()),
        Ok(version) if version > VERSION => Err(format!(
            "this is version {version} of the input format; this Filbert reads version {VERSION}"
        )),
        _ => Err(format!("{} is not a version of the input format", quote(text))),
    }
}

fn parse_event(words: &[&str]) -> Result<InputEvent, String> {
    match *words {
        ["press", name] => control(name, true),
        ["release", name] => control(name, false),
        ["move", x, y] => Ok(InputEvent::MouseMove(Vec2::new(finite(x)?, finite(y)?))),
        ["scroll", x, y] => Ok(InputEvent::Scroll(Vec2::new(finite(x)?, finite(y)?))),
        ["axis", name, value] => Ok(InputEvent::GamepadMove(axis(name)?, finite(value)?)),
        ["release-all"] => Ok(InputEvent::ReleaseAll),
        _ => Err(format!(
            "{} is not an event; write one of: press NAME, release NAME, move X Y, scroll X Y, \
             axis NAME VALUE, release-all, seconds S, size W H, seed N, end",
            quote(&words.join(" "))
        )),
    }
}

fn control(name: &str, is_down: bool) -> Result<InputEvent, String> {
    Control::from_name(name).map(|control| control.event(is_down)).ok_or_else(|| {
        let examples = "W, Space, Left, LeftShift, F1, MouseLeft, GamepadSouth";
        format!("no key or button is called {}; names are like these: {examples}", quote(name))
    })
}

fn axis(name: &str) -> Result<GamepadAxis, String> {
    GamepadAxis::from_name(name).ok_or_else(|| {
        let names: Vec<_> = GamepadAxis::ALL.iter().map(|axis| axis.name()).collect();
        format!("no axis is called {}; write one of: {}", quote(name), names.join(", "))
    })
}

fn finite(text: &str) -> Result<f32, String> {
    let number = text.parse::<f32>().ok().filter(|number| number.is_finite());
    number.ok_or_else(|| format!("{} is not a number", quote(text)))
}

fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=MAX_FRAME_LENGTH).contains(seconds));
    seconds.ok_or_else(|| {
        format!("a frame lasts from 0 to {MAX_FRAME_LENGTH} seconds, not {}", quote(text))
    })
}

fn seed(text: &str) -> Result<u64, String> {
    text.parse().map_err(|_| {
        format!("a seed is a whole number from 0 to {}, not {}", u64::MAX, quote(text))
    })
}

/// Quotes text for an error, shortened and escaped, since the file may not be an input file at all.
fn quote(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

impl fmt::Display for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seed {
            0 => writeln!(f, "filbert input {}", if self.has_facts() { 2 } else { 1 })?,
            seed => writeln!(f, "filbert input {VERSION}\n0 seed {seed}")?,
        }
        write!(f, "{}", self.facts)?;
        for (number, Size { width, height }) in &self.sizes {
            writeln!(f, "{number} size {width} {height}")?;
        }
        for (number, frame) in &self.frames {
            for &event in &frame.events {
                write!(f, "{number} ")?;
                match event {
                    InputEvent::KeyDown(key) => writeln!(f, "press {}", key.name()),
                    InputEvent::KeyUp(key) => writeln!(f, "release {}", key.name()),
                    InputEvent::MouseDown(button) => writeln!(f, "press {MOUSE}{}", button.name()),
                    InputEvent::MouseUp(button) => writeln!(f, "release {MOUSE}{}", button.name()),
                    InputEvent::MouseMove(to) => writeln!(f, "move {} {}", to.x, to.y),
                    InputEvent::Scroll(by) => writeln!(f, "scroll {} {}", by.x, by.y),
                    InputEvent::GamepadDown(it) => writeln!(f, "press {GAMEPAD}{}", it.name()),
                    InputEvent::GamepadUp(it) => writeln!(f, "release {GAMEPAD}{}", it.name()),
                    InputEvent::GamepadMove(axis, to) => writeln!(f, "axis {} {to}", axis.name()),
                    InputEvent::ReleaseAll => writeln!(f, "release-all"),
                    // An unknown event is written so that a replay refuses the line, instead of
                    // silently diverging.
                    other => writeln!(f, "{other:?}"),
                }?;
            }
            if let Some(seconds) = frame.seconds {
                writeln!(f, "{number} seconds {seconds}")?;
            }
        }
        self.end.map_or(Ok(()), |end| writeln!(f, "{end} end"))
    }
}

#[cfg(test)]
mod tests {
    use filbert_input::{GamepadButton, Key, MouseButton};
    use filbert_scene::Fact;

    use super::*;

    #[test]
    fn every_event_and_length_survives_the_text() {
        let mut recording = Recording::default();
        for &key in Key::ALL {
            recording.push_frame(&[InputEvent::KeyDown(key), InputEvent::KeyUp(key)], 0.1 / 3.0);
        }
        for &button in MouseButton::ALL {
            recording
                .push_frame(&[InputEvent::MouseDown(button), InputEvent::MouseUp(button)], 0.0);
        }
        for &button in GamepadButton::ALL {
            let events = [InputEvent::GamepadDown(button), InputEvent::GamepadUp(button)];
            recording.push_frame(&events, 0.0);
        }
        for &axis in GamepadAxis::ALL {
            recording.push_frame(&[InputEvent::GamepadMove(axis, -1.0 / 3.0)], 0.0);
        }
        let odd = Vec2::new(1.0 / 3.0, -1e-9);
        let events = [InputEvent::MouseMove(odd), InputEvent::Scroll(odd), InputEvent::ReleaseAll];
        recording.set_screen_size(Size::default());
        recording.set_seed(u64::MAX);
        recording.push_frame(&events, Recording::FRAME);
        recording.push_frame(&[], Recording::FRAME);
        recording.push_facts(&[Fact {
            name: "End # \"é".into(),
            nth: 2,
            value: (0..=255).collect(),
        }]);
        assert_eq!(Recording::parse(&recording.to_string()), Ok(recording));
    }

    #[test]
    fn a_hand_written_file_may_be_loose() {
        let text = "# Walk\r\n30\tRELEASE w  # stop\r\n\r\n  0 press W\r0 press 1";
        let recording = Recording::parse(text).unwrap();
        assert_eq!(recording.events(0), [Key::W, Key::D1].map(InputEvent::KeyDown));
        assert_eq!(recording.events(30), [InputEvent::KeyUp(Key::W)]);
        assert_eq!((recording.frames(), recording.end()), (31, None));
    }

    #[test]
    fn an_error_has_its_line_and_its_cause() {
        for (line, cause) in [
            ("press W", "starts with a frame's number"),
            ("-1 press W", "starts with a frame's number"),
            ("3", "is not an event"),
            ("3 press W A", "\"press W A\" is not an event"),
            ("3 press Wubble", "called \"Wubble\""),
            ("3 axis Left 1", "one of: LeftX"),
            ("3 move 1 NaN", "\"NaN\" is not a number"),
            ("3 seconds -1", "from 0 to 60 seconds"),
            ("3 size 0 720", "from 1 to 16384"),
            ("3 end", "earlier"),
            ("3 fact 0 name value", "a fact is as in"),
            ("3 seed 1", "belongs to frame 0"),
            ("0 seed -1", "a seed is a whole number"),
            ("filbert input 4", "version 4"),
        ] {
            let error = Recording::parse(&format!("9 end\r\n\r\n{line}\r\n")).unwrap_err();
            assert!(error.0 == 3 && error.1.contains(cause), "{line}: {error:?}");
        }
    }
}
