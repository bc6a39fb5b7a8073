//! Formats numbers for reading, and escapes names for each output format.

use std::fmt::{self, Display, Formatter, Write};
use std::time::Duration;

pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Formats three significant digits in the largest unit that fits. Each unit is a thousand times
/// the one before.
fn scaled(mut value: f64, units: [&str; 4]) -> String {
    let mut unit = 0;
    while value >= 999.5 && unit + 1 < units.len() {
        (value, unit) = (value / 1000.0, unit + 1);
    }
    let decimals =
        if unit == 0 { 0 } else { usize::from(value < 99.95) + usize::from(value < 9.995) };
    format!("{value:.decimals$} {}", units[unit])
}

pub(crate) struct Time(pub Duration);

impl Display for Time {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(&scaled(self.0.as_nanos() as f64, ["ns", "µs", "ms", "s"]))
    }
}

pub(crate) struct Bytes(pub usize);

impl Display for Bytes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(&scaled(self.0 as f64, ["B", "kB", "MB", "GB"]))
    }
}

/// Text that stays on its line and sends a terminal no commands.
pub(crate) struct Line<'a>(pub &'a str);

impl Display for Line<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            c if c.is_control() => write!(f, "{}", c.escape_default()),
            c => f.write_char(c),
        })
    }
}

/// One field of a CSV file.
pub(crate) struct Csv<'a>(pub &'a str);

impl Display for Csv<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_formula = self.0.starts_with(['\t', '\r'])
            || self.0.trim_start().starts_with(['=', '+', '-', '@']);
        let mark = if is_formula { "'" } else { "" };
        // Spreadsheets in some languages split at semicolons.
        let quote = if self.0.contains(['"', ',', ';', '\t', '\r', '\n']) { "\"" } else { "" };
        write!(f, "{quote}{mark}{}{quote}", self.0.replace('"', "\"\""))
    }
}

/// A JSON string, with its quotes.
pub(crate) struct Json<'a>(pub &'a str);

impl Display for Json<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.chars().try_for_each(|c| match c {
            '"' | '\\' => write!(f, "\\{c}"),
            c if c.is_control() => write!(f, "\\u{:04x}", u32::from(c)),
            c => f.write_char(c),
        })?;
        f.write_char('"')
    }
}

/// One line of a Graphviz label, to go between quotes.
pub(crate) struct Dot<'a>(pub &'a str);

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Line(self.0).to_string().chars().try_for_each(|c| match c {
            '"' | '\\' => write!(f, "\\{c}"),
            '&' => f.write_str("&amp;"),
            c => f.write_char(c),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_have_three_digits_and_never_round_up_to_four() {
        let times = [0, 999, 1000, 9_996, 99_960, 999_600, 2_010_000, 7_200_000_000_000];
        assert_eq!(
            times.map(|time| Time(Duration::from_nanos(time)).to_string()),
            ["0 ns", "999 ns", "1.00 µs", "10.0 µs", "100 µs", "1.00 ms", "2.01 ms", "7200 s"]
        );
        assert_eq!(format!("{:>8}", Bytes(12_345)), " 12.3 kB");
    }

    #[test]
    fn names_stay_text() {
        let name = "=a,\"b\"\\N&lt;\n\u{1b}渲";
        assert_eq!(Line(name).to_string(), r#"=a,"b"\N&lt;\n\u{1b}渲"#);
        assert_eq!(Csv(name).to_string(), "\"'=a,\"\"b\"\"\\N&lt;\n\u{1b}渲\"");
        assert_eq!(Json(name).to_string(), r#""=a,\"b\"\\N&lt;\u000a\u001b渲""#);
        assert_eq!(Dot(name).to_string(), r#"=a,\"b\"\\N&amp;lt;\\n\\u{1b}渲"#);
        assert_eq!(["a-b", " @c"].map(|name| Csv(name).to_string()), ["a-b", "' @c"]);
    }
}
