//! The profiler's figures: systems, archetypes and draws.

use filbert::ecs::World;
use filbert::ecs::profile::{Device, Profile, Timing};
use filbert::glam::vec2;
use filbert::render::RenderStats;

use super::{color_of, milliseconds};
use crate::gui::theme::{self, Rgba};
use crate::{Gui, Rect};

const COLUMN: f32 = 54.0;

/// Draws a name and then right-aligned figures. `mark` is the colour of a swatch before the name.
fn row(ui: &Gui, mark: Option<Rgba>, color: Rgba, name: &str, figures: &[String]) {
    // Always leave room for a scroll bar, so that the rows line up with the headings.
    let width = ui.window_size()[0] - 2.0 * ui.cursor_pos()[0] - 14.0;
    ui.dummy([width.max(1.0), ui.text_line_height()]);
    let mut area = ui.item_rect();
    let mut right = area.max.x;
    for figure in figures.iter().rev() {
        let width = ui.calc_text_size(figure)[0];
        let cell = Rect { min: area.min.with_x(right - width), max: area.max.with_x(right + 1.0) };
        ui.paint_line(cell, None, color, figure);
        right -= COLUMN.max(width + 6.0);
    }
    if let Some(mark) = mark {
        ui.paint_box(
            Rect { min: area.min + vec2(0.0, 3.0), max: vec2(area.min.x + 3.0, area.max.y - 2.0) },
            mark,
        );
        area.min.x += 9.0;
    }
    ui.paint_line(Rect { max: area.max.with_x(right), ..area }, None, color, name);
}

fn heading(ui: &Gui, name: &str, columns: &[&str]) {
    row(ui, None, theme::MUTED, name, &Vec::from_iter(columns.iter().map(|&it| it.to_owned())));
    ui.separator();
}

pub(super) fn systems(ui: &Gui, profile: &Profile) {
    heading(ui, "Milliseconds a call", &["Mean", "p99", "Max"]);
    let Some(_list) = ui.child_window("systems").begin() else { return };
    let times = |it: Timing| [it.mean, it.p99, it.max].map(milliseconds);
    for system in &profile.systems {
        let (name, stage) = (&system.name, system.stage.to_string());
        row(ui, Some(color_of(&stage)), theme::TEXT, name, &times(system.timing));
        ui.mark(format_args!("system/{name}"));
        if ui.is_item_hovered() {
            ui.hint(&format!("{name}\n{} calls in {stage}", system.timing.calls));
        }
        for scope in &system.scopes {
            let device = if scope.device == Device::Gpu { " (GPU)" } else { "" };
            let name = format!("  {}{device}", scope.name);
            row(ui, Some(theme::CLEAR), theme::MUTED, &name, &times(scope.timing));
            ui.mark(format_args!("scope/{}", scope.name));
            ui.hint(name.trim_start());
        }
    }
}

pub(super) fn archetypes(ui: &Gui, world: &World) {
    let mut tables = world.table_report().tables;
    tables.retain(|table| table.allocated_bytes > 0);
    let figures =
        |rows: usize, bytes: usize| [rows.to_string(), format!("{:.1}", bytes as f64 / 1e3)];
    heading(ui, "Components", &["Entities", "kB"]);
    let Some(_list) = ui.child_window("tables").begin() else { return };
    let (rows, bytes) =
        (tables.iter().map(|it| it.rows), tables.iter().map(|it| it.allocated_bytes));
    row(
        ui,
        None,
        theme::MUTED,
        &format!("All {}, with the empty ones", tables.len()),
        &figures(rows.sum(), bytes.sum()),
    );
    tables.retain(|table| table.rows > 0);
    tables.sort_by_key(|table| std::cmp::Reverse(table.rows));
    // List the components that nearly every entity has last, where a narrow panel cuts them off.
    let is_common =
        |name: &&str| ["Name", "StableId", "Transform", "WorldTransform"].contains(name);
    ui.visible_rows(tables.len(), |index| {
        let table = &tables[index];
        let mut names: Vec<_> = table.components.iter().map(String::as_str).collect();
        names.sort_by_key(is_common);
        let names = names.join(", ");
        row(ui, None, theme::TEXT, &names, &figures(table.rows, table.allocated_bytes));
        ui.mark(format_args!("archetype/{} of {names}", table.rows));
        ui.hint(&format!(
            "{names}\n{} bytes used, and {} spare rows",
            table.used_bytes, table.spare_rows
        ));
    });
}

pub(super) fn draws(ui: &Gui, world: &World) {
    let stats = world.resource::<RenderStats>().copied().unwrap_or_default();
    heading(ui, "In the last frame drawn", &[]);
    let Some(_list) = ui.child_window("draws").begin() else { return };
    let counts = [
        ("Draw calls", stats.draw_calls),
        ("Sprites", stats.sprites),
        ("Circles", stats.circles),
        ("Other quads", stats.other_quads),
        ("Tile chunks in view", stats.tile_chunks),
        ("Tile chunks rebuilt", stats.tile_chunks_built),
        ("Meshes", stats.meshes),
        ("Meshes in view", stats.meshes_in_view),
        ("Lights", stats.lights),
        ("Shadow maps redrawn", stats.shadow_maps),
    ];
    let counts = counts.into_iter().map(|(name, count)| (name, u64::from(count)));
    for (name, count) in counts.chain([("Bytes uploaded", stats.uploaded_bytes)]) {
        row(ui, None, theme::TEXT, name, &[count.to_string()]);
        ui.mark(format_args!("drawn/{name}: {count}"));
    }
}
