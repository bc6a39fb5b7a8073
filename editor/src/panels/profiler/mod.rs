//! The profiler. The scene's systems are timed only while its panel is visible.

mod graph;
mod lanes;
mod tables;

use std::collections::VecDeque;
use std::time::Duration;

use filbert::ecs::prelude::*;
use filbert::ecs::profile::{Lane, Profile, SpanKind, Trace};
use lucide_icons::Icon;

use self::lanes::Zoom;
use crate::document::DocumentId;
use crate::gui::theme;
use crate::{Gui, Panel, Place, Session};

const PANEL: Panel = Panel::new("Profiler", Place::Right).closed();
const KEPT_FRAMES: usize = 240;
const MAX_SPANS: usize = 4096;
/// The figures are refreshed once in this many frames, so that they can be read.
const FRAMES_PER_REFRESH: u64 = 20;
/// The GPU reports its times up to about this many frames late.
const GPU_DELAY: usize = 3;

#[derive(Clone)]
struct Frame {
    number: u64,
    start: Duration,
    duration: Duration,
    trace: Trace,
}

#[derive(Default)]
struct Profiler {
    frames: VecDeque<Frame>,
    /// The frame whose lanes are shown.
    chosen: Option<Frame>,
    profile: Option<Profile>,
    zoom: Zoom,
    is_paused: bool,
    is_visible: bool,
    /// Whether this panel turned on the schedule's profiling, and so must turn it off.
    is_recording: bool,
    was_playing: bool,
    /// The document in which the frames were recorded.
    document: Option<DocumentId>,
}

pub(super) fn install(world: &mut World, schedule: &mut Schedule) {
    world.insert_transient(Profiler::default());
    super::add_panel(world, schedule, PANEL, profiler);
    schedule.add(Stage::Render, record.named("record profile"));
}

fn record(mut profiler: ResMut<Profiler>, mut session: NonSendMut<Session>) {
    let is_visible = std::mem::take(&mut profiler.is_visible);
    let Some(document) = session.document_mut() else { return };
    let is_playing = document.is_playing();
    if is_playing && !profiler.was_playing || profiler.document != Some(document.id()) {
        *profiler = Profiler { document: Some(document.id()), ..Profiler::default() };
    }
    profiler.was_playing = is_playing;
    let schedule = &mut document.shown_mut().app.schedule;
    if !is_visible || !is_playing || profiler.is_paused {
        if std::mem::take(&mut profiler.is_recording) {
            schedule.stop_profiling();
        }
        return;
    }
    let Some(trace) = schedule.take_trace() else {
        schedule.start_profiling_with_trace(MAX_SPANS);
        profiler.is_recording = true;
        return;
    };
    // A paused game is only drawn, so its trace has no frame span.
    let mut number = profiler.frames.back().map_or(0, |last| last.number);
    let is_due = match trace.spans.iter().rfind(|span| span.kind == SpanKind::Frame) {
        Some(whole) => {
            number += 1;
            profiler.add(Frame { number, start: whole.start, duration: whole.duration, trace });
            number == 1 || number.is_multiple_of(FRAMES_PER_REFRESH)
        }
        None => false,
    };
    let is_behind = profiler.chosen.as_ref().is_some_and(|frame| frame.number < number);
    if is_due || document.is_paused() && is_behind {
        let age = if document.is_paused() { 0 } else { GPU_DELAY };
        profiler.profile = document.schedule().profile();
        profiler.chosen = profiler.frames.iter().rev().take(age + 1).next_back().cloned();
    }
}

impl Profiler {
    fn add(&mut self, mut frame: Frame) {
        let start = frame.start;
        for span in
            frame.trace.spans.extract_if(.., |span| span.lane == Lane::Gpu && span.start < start)
        {
            if let Some(earlier) = self.frames.iter_mut().rfind(|it| it.start <= span.start) {
                if !earlier.trace.lanes.contains(&Lane::Gpu) {
                    earlier.trace.lanes.push(Lane::Gpu);
                }
                earlier.trace.spans.push(span);
            }
        }
        if self.frames.len() == KEPT_FRAMES {
            self.frames.pop_front();
        }
        self.frames.push_back(frame);
    }
}

fn profiler(ui: NonSendMut<Gui>, session: NonSend<Session>, mut profiler: ResMut<Profiler>) {
    let Some(document) = session.document() else { return };
    let Some(_window) = ui.panel(PANEL.title()) else { return };
    let (ui, profiler) = (&*ui, &mut *profiler);
    profiler.is_visible = true;
    let is_recording = !profiler.is_paused;
    profiler.is_paused ^= ui.icon_toggle(Icon::CircleDot, is_recording, "Record frames", "");
    ui.same_line();
    ui.align_text_to_frame_padding();
    match &profiler.chosen {
        Some(frame) => {
            ui.text(format!("Frame {}: {} ms", frame.number, milliseconds(frame.duration)));
            ui.mark(format_args!("profiled frame/{}", frame.number));
        }
        None => ui.text_colored(theme::MUTED, "Play to record frames"),
    }
    let marked = profiler.chosen.as_ref().filter(|_| profiler.is_paused).map(|frame| frame.number);
    if let Some(frame) = graph::show(ui, &profiler.frames, marked) {
        (profiler.chosen, profiler.is_paused) = (Some(frame.clone()), true);
    }

    let Some(_tabs) = ui.tab_bar("views") else { return };
    if let Some(_tab) = ui.tab("Systems") {
        match &profiler.profile {
            Some(profile) => tables::systems(ui, profile),
            None => ui.placeholder("No frames yet"),
        }
    }
    if let Some(_tab) = ui.tab("Threads") {
        match &profiler.chosen {
            Some(frame) => lanes::show(ui, frame, &mut profiler.zoom),
            None => ui.placeholder("No frames yet"),
        }
    }
    if let Some(_tab) = ui.tab("Archetypes") {
        tables::archetypes(ui, document.world());
    }
    if let Some(_tab) = ui.tab("Draws") {
        tables::draws(ui, document.world());
    }
}

fn milliseconds(time: Duration) -> String {
    let count = time.as_secs_f64() * 1e3;
    format!(
        "{count:.*}",
        if count < 9.9995 {
            3
        } else if count < 99.995 {
            2
        } else {
            1
        }
    )
}

/// A stage has the same colour in the graph and in the lanes.
fn color_of(stage: &str) -> theme::Rgba {
    let [red, green, blue, _] = theme::AXES;
    let is = |known: Stage| known.to_string() == stage;
    let colors = [
        (Stage::FixedUpdate, red),
        (Stage::Update, green),
        (Stage::PostUpdate, theme::WARNING),
        (Stage::Render, blue),
    ];
    colors.into_iter().find(|&(known, _)| is(known)).map_or(theme::MUTED, |(_, color)| color)
}
