//! Line plots, as SVG.

use std::io::{self, Write};
use std::path::Path;

use crate::Error;
use crate::files::write_atomically;

const SIZE: [f64; 2] = [860.0, 460.0];
/// The edges of the area that holds the lines.
const LEFT: f64 = 80.0;
const RIGHT: f64 = 680.0;
const TOP: f64 = 50.0;
const BOTTOM: f64 = 400.0;

/// From Okabe and Ito's palette, which stays distinct under colour blindness.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000"];

type Point = [f64; 2];

/// Lines over one pair of axes, with a legend. A point that is not finite leaves a gap.
#[derive(Clone, Debug, Default)]
pub struct Plot {
    title: String,
    x_label: String,
    lines: Vec<(String, Vec<Point>)>,
}

impl Plot {
    /// A plot with no lines.
    pub fn new(title: impl Into<String>, x_label: impl Into<String>) -> Self {
        Self { title: title.into(), x_label: x_label.into(), lines: Vec::new() }
    }

    /// Adds a line through these points.
    pub fn line(
        mut self,
        name: impl Into<String>,
        points: impl IntoIterator<Item = [f64; 2]>,
    ) -> Self {
        self.lines.push((name.into(), points.into_iter().collect()));
        self
    }

    /// Plots each column that has numbers against the first, with the file's name as the title.
    pub fn from_csv(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        let (text, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(&bytes);
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let header = reader.headers().map_err(Error::io(path))?;
        if has_invalid_bytes && header.as_slice().contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::mismatch(path, "line 1 is not UTF-8 text; save the file as UTF-8"));
        }
        let mut names = header.iter();
        let title = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut plot = Self::new(title, names.next().unwrap_or_default());
        plot.lines.extend(names.map(|name| (name.into(), Vec::new())));
        for record in reader.records() {
            let record = record.map_err(Error::io(path))?;
            if let Some(cell) = record.iter().find(|cell| is_number_with_comma(cell)) {
                let line = record.position().map_or(0, csv::Position::line);
                let cause = format!("line {line} has `{cell}`; write numbers as in 1234.5");
                return Err(Error::mismatch(path, cause));
            }
            let mut numbers = record.iter().map(|cell| cell.trim().parse().unwrap_or(f64::NAN));
            let x = numbers.next().unwrap_or(f64::NAN);
            plot.lines.iter_mut().zip(numbers).for_each(|((_, points), y)| points.push([x, y]));
        }
        plot.lines.retain(|(_, points)| points.iter().any(is_finite));
        if plot.lines.is_empty() {
            return Err(Error::mismatch(
                path,
                "it has no numbers to plot against its first column",
            ));
        }
        Ok(plot)
    }

    /// Writes an SVG file, whose size does not grow with the length of a time series.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_atomically(path.as_ref(), |out| self.draw(out))
    }

    fn draw(&self, out: &mut dyn Write) -> io::Result<()> {
        let points = || self.lines.iter().flat_map(|(_, points)| points).filter(|p| is_finite(p));
        let x = Axis::covering(points().map(|point| point[0]), LEFT, RIGHT);
        let y = Axis::covering(points().map(|point| point[1]), BOTTOM, TOP);
        let legend_y = |index: usize| TOP + 10.0 + 20.0 * index as f64;
        let (width, height) = (SIZE[0], SIZE[1].max(legend_y(self.lines.len())));

        writeln!(
            out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" stroke=\"none\">\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>"
        )?;
        text(out, [LEFT, TOP - 20.0], "start", 17, &self.title)?;
        text(out, [(LEFT + RIGHT) / 2.0, BOTTOM + 44.0], "middle", 14, &self.x_label)?;
        for (at, label) in x.ticks() {
            path(out, &[[at, TOP], [at, BOTTOM]], "#e2e2e2", 1.0)?;
            text(out, [at, BOTTOM + 20.0], "middle", 13, &label)?;
        }
        for (at, label) in y.ticks() {
            path(out, &[[LEFT, at], [RIGHT, at]], "#e2e2e2", 1.0)?;
            text(out, [LEFT - 8.0, at + 4.0], "end", 13, &label)?;
        }
        path(out, &[[LEFT, TOP], [LEFT, BOTTOM], [RIGHT, BOTTOM]], "#444", 1.0)?;

        for (index, (name, points)) in self.lines.iter().enumerate() {
            let (colour, at) = (COLOURS[index % COLOURS.len()], legend_y(index));
            for run in points.split(|point| !is_finite(point)) {
                let placed: Vec<_> = run.iter().map(|&[a, b]| [x.place(a), y.place(b)]).collect();
                path(out, &thinned(&placed), colour, 2.0)?;
            }
            path(out, &[[RIGHT + 16.0, at], [RIGHT + 36.0, at]], colour, 3.0)?;
            text(out, [RIGHT + 42.0, at + 4.0], "start", 13, name)?;
        }
        writeln!(out, "</svg>")
    }
}

fn is_finite(point: &Point) -> bool {
    point.iter().all(|number| number.is_finite())
}

/// Keeps the lowest and the highest point in each column of pixels, so that no spike is lost.
fn thinned(points: &[Point]) -> Vec<Point> {
    let columns = points.chunk_by(|a, b| a[0].floor() == b[0].floor());
    let extremes = columns.flat_map(|column| {
        let by_height = |&a: &usize, &b: &usize| column[a][1].total_cmp(&column[b][1]);
        let mut kept = [(0..column.len()).min_by(by_height), (0..column.len()).max_by(by_height)];
        kept.sort_unstable();
        kept.into_iter().flatten().map(|index| column[index])
    });
    let mut kept: Vec<_> = extremes.collect();
    kept.dedup();
    kept
}

fn path(out: &mut dyn Write, points: &[Point], colour: &str, width: f64) -> io::Result<()> {
    match points {
        [] => Ok(()),
        [[x, y]] => {
            writeln!(out, "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"2\" fill=\"{colour}\"/>")
        }
        _ => {
            write!(
                out,
                "<polyline fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\" points=\""
            )?;
            points.iter().try_for_each(|[x, y]| write!(out, "{x:.1},{y:.1} "))?;
            writeln!(out, "\"/>")
        }
    }
}

fn text(out: &mut dyn Write, [x, y]: Point, anchor: &str, size: u8, text: &str) -> io::Result<()> {
    // XML cannot represent these characters, even escaped.
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let place = format!("x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\"");
    writeln!(out, "<text {place} font-size=\"{size}\" fill=\"#222\">{text}</text>")
}

/// A range of round numbers, mapped to a range of pixels.
struct Axis {
    /// The ends, in steps from zero.
    first: f64,
    last: f64,
    /// 1, 2 or 5 times ten to the `exponent`.
    step: f64,
    exponent: i32,
    pixels: [f64; 2],
}

impl Axis {
    fn covering(values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        let bounds = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = bounds.unwrap_or((0.0, 1.0));
        // Divided first, so that the difference cannot overflow.
        let (mut rough, size) = (high / 8.0 - low / 8.0, low.abs().max(high.abs()));
        if rough <= size * 1e-12 || rough < 1e-300 {
            rough = if size < 1e-290 { 1.0 } else { size / 8.0 };
        }
        let mut exponent = libm::log10(rough).floor() as i32;
        let unit = libm::exp10(exponent.into());
        let multiple = [1.0, 2.0, 5.0].into_iter().find(|multiple| multiple * unit >= rough);
        exponent += i32::from(multiple.is_none());
        let step = multiple.unwrap_or(10.0) * unit;
        let (first, last) = ((low / step).floor(), (high / step).ceil());
        let margin = if first == last { 1.0 } else { 0.0 };
        Self { first: first - margin, last: last + margin, step, exponent, pixels: [from, to] }
    }

    fn place(&self, value: f64) -> f64 {
        self.place_steps(value / self.step)
    }

    fn place_steps(&self, steps: f64) -> f64 {
        let [from, to] = self.pixels;
        from + (to - from) * (steps - self.first) / (self.last - self.first)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        (self.first as i64..=self.last as i64).map(|steps| {
            let value = steps as f64 * self.step;
            let label = match self.exponent {
                _ if steps == 0 => "0".into(),
                -5..=6 => format!("{value:.*}", (-self.exponent).max(0) as usize),
                _ => format!("{:.*e}", (steps.unsigned_abs() * 5).ilog10() as usize, value),
            };
            (self.place_steps(steps as f64), label)
        })
    }
}

/// Whether the cell is a number such as `1,5` or `1,234`. The comma could mark either a fraction or
/// thousands, so it is refused.
fn is_number_with_comma(cell: &str) -> bool {
    cell.contains(',') && cell.trim().replace([',', '.'], "").parse::<i128>().is_ok()
}
