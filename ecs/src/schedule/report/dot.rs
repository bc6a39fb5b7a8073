//! The schedule report for Graphviz.

use std::io::{self, BufWriter, Write};

use super::{ScheduleReport, StageReport};
use crate::profile::text::Dot;

const CRITICAL: &str = r##", color="#c0392b", penwidth=2"##;

/// Each line ends in `end`, which is also how Graphviz is told to align it.
fn label(lines: impl IntoIterator<Item = String>, end: &str) -> String {
    lines.into_iter().map(|line| format!("{}{end}", Dot(&line))).collect()
}

impl ScheduleReport {
    /// Writes a graph for Graphviz's `dot`, with a box for each stage. Systems with no path between
    /// them can run together, and the critical path is red. Implied waits are left out.
    pub fn write_dot(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        writeln!(out, "digraph schedule {{")?;
        writeln!(out, r#"  graph [rankdir=LR, fontname="sans-serif", labeljust=l];"#)?;
        writeln!(out, r#"  node [shape=box, style=filled, fontname="sans-serif", fontsize=11];"#)?;
        writeln!(out, r#"  edge [color=gray45, fontname="sans-serif", fontsize=9];"#)?;
        // Stages aren't joined by edges, so `dot` stacks them, and puts the first written lowest.
        for (number, stage) in self.stages.iter().enumerate().rev() {
            stage.write_dot(number, &mut out)?;
        }
        writeln!(out, "  label=\"{}\";\n}}", label(self.conclusion(), "\\l"))?;
        out.flush()
    }
}

impl StageReport {
    fn write_dot(&self, number: usize, out: &mut impl Write) -> io::Result<()> {
        let path = self.critical_path().systems;
        writeln!(out, "  subgraph cluster_{number} {{")?;
        writeln!(out, r#"    label="{}. {}"; color=gray70;"#, number + 1, Dot(&self.title()))?;
        for (index, system) in self.systems.iter().enumerate() {
            let notes = Some(system.notes().join(", ")).filter(|notes| !notes.is_empty());
            let text = label([system.name.clone()].into_iter().chain(notes), "\\n");
            let fill = if system.exclusive { "gray88" } else { "white" };
            let mark = if path.contains(&index) { CRITICAL } else { "" };
            writeln!(out, r#"    s{number}_{index} [label="{text}", fillcolor={fill}{mark}];"#)?;
            for wait in system.waits.iter().filter(|wait| !wait.is_implied) {
                let text = label(wait.reasons.iter().map(ToString::to_string), "\\n");
                let is_critical = path.windows(2).any(|pair| pair == [wait.system, index]);
                let mark = if is_critical { CRITICAL } else { "" };
                write!(out, "    s{number}_{} -> s{number}_{index} ", wait.system)?;
                writeln!(out, r#"[label="{text}"{mark}];"#)?;
            }
        }
        writeln!(out, "  }}")
    }
}
