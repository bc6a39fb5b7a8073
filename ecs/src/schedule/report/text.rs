//! The schedule report as text.

use std::fmt;
use std::time::Duration;

use super::{Prediction, Reason, ScheduleReport, StageReport, SystemReport};
use crate::Stage;
use crate::profile::text::{Line, Time, counted};

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Component(name) => write!(f, "component {}", Line(name)),
            Self::Resource(name) => write!(f, "resource {}", Line(name)),
            Self::Events(name) => write!(f, "events {}", Line(name)),
            Self::EntityIds => f.write_str("entity ids"),
            Self::WholeWorld => f.write_str("the whole world"),
            Self::Declared => f.write_str("declared order"),
        }
    }
}

impl fmt::Display for Prediction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cores = counted(self.cores as u64, "core");
        write!(f, "{cores}: {:.2}x, {} a frame", self.speed_up, Time(self.frame))
    }
}

impl SystemReport {
    /// Its cost and its threading restrictions, if it has any.
    pub(super) fn notes(&self) -> Vec<String> {
        let cost = (!self.cost.is_zero()).then(|| Time(self.cost).to_string());
        let limit =
            if self.exclusive { Some("alone") } else { self.main_thread.then_some("main thread") };
        cost.into_iter().chain(limit.map(String::from)).collect()
    }
}

impl StageReport {
    pub(super) fn title(&self) -> String {
        format!("{}{}", self.stage, if self.stage == Stage::Start { " (once)" } else { "" })
    }

    /// A system's name with its number, since names can repeat.
    fn name(&self, index: usize) -> String {
        format!("{} {}", index + 1, Line(&self.systems[index].name))
    }

    fn names(&self, indices: &[usize], between: &str) -> String {
        indices.iter().map(|&index| self.name(index)).collect::<Vec<_>>().join(between)
    }
}

impl fmt::Display for StageReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Line(&self.title()))?;
        for (index, system) in self.systems.iter().enumerate() {
            write!(f, "\n  {}", self.name(index))?;
            if let notes @ [_, ..] = &system.notes()[..] {
                write!(f, " ({})", notes.join(", "))?;
            }
            for wait in &system.waits {
                // An exclusive system is ordered with every other, so those implied waits are left
                // out.
                if !(wait.is_implied && (system.exclusive || self.systems[wait.system].exclusive)) {
                    let reasons: Vec<_> = wait.reasons.iter().map(Reason::to_string).collect();
                    write!(f, "\n      after {}: {}", self.name(wait.system), reasons.join(", "))?;
                }
            }
            for label in &system.unmatched_labels {
                write!(f, "\n      ordered against {}, which is not in this stage", Line(label))?;
            }
            if !system.beside.is_empty() {
                write!(f, "\n      can run beside {}", self.names(&system.beside, ", "))?;
            }
        }
        let path = self.critical_path();
        if !path.systems.is_empty() {
            let names = self.names(&path.systems, " -> ");
            write!(f, "\n  critical path, {}: {names}", Time(path.cost))?;
        }
        Ok(())
    }
}

impl ScheduleReport {
    /// The lines that end the report, both as text and for Graphviz.
    pub(super) fn conclusion(&self) -> Vec<String> {
        let predictions: Vec<_> = [4, 16, 64].iter().filter_map(|&n| self.predict(n)).collect();
        if predictions.is_empty() {
            return vec!["Profile some frames to get a critical path and predictions.".into()];
        }
        let path: Duration = self.stages.iter().map(|stage| stage.critical_path().cost).sum();
        let threads = self.measured_on_threads.map(|threads| counted(threads as u64, "thread"));
        let measured =
            threads.map(|threads| format!(", measured on {threads}")).unwrap_or_default();
        let (work, path) = (Time(self.work()), Time(path));
        let mut lines = vec![
            format!("A frame's systems take {work}{measured}; its critical path takes {path}."),
            "Predicted speed-up over one system at a time (a prediction, not a measurement):"
                .into(),
        ];
        lines.extend(predictions.iter().map(|prediction| format!("  {prediction}")));
        lines.push(
            "It takes each system's cost as fixed, though parallel loops may gain more,".into(),
        );
        lines.push("and leaves out waking threads and sharing memory.".into());
        lines
    }
}

impl fmt::Display for ScheduleReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stages.iter().try_for_each(|stage| write!(f, "{stage}\n\n"))?;
        f.write_str(&self.conclusion().join("\n"))
    }
}
