//! The Tiles panel: which layer is painted, with what, and how its tiles are set up.

use filbert::assets::{Data, SceneComponent};
use filbert::ecs::prelude::*;
use filbert::ecs::reflect::Value;
use filbert::glam::{IVec2, Vec3};
use filbert::scene::{
    AmbientLight, DirectionalLight, StableId, Terrain, Tile, TileCollision, TileInfo, TileLayer,
};
use imgui::{Drag, SliderFlags};
use lucide_icons::Icon;

use super::brush::{Brush, MODES, Mode, Stamp, TRANSFORMS};
use super::creating::{self, TILE_SOURCES};
use super::palette::Palette;
use super::target::{Content, PaintTarget};
use super::{PANEL, TOOL, autotile};
use crate::gui::theme;
use crate::panels::fields::{FieldState, Fields};
use crate::panels::file_type::FileType;
use crate::panels::{Thumbnails, UiTextures, create};
use crate::selection::display_name;
use crate::{Edit, Edits, Gui, Position, SceneView, Selection, Session, component};

#[derive(Default)]
pub(super) struct State {
    memory: FieldState,
    /// Where a drag across the palette began.
    anchor: Option<IVec2>,
    /// The autotile piece that the next click in the palette sets.
    picking: Option<usize>,
}

/// Everything that the Tiles panel borrows while it is drawn.
struct TilesPanel<'a> {
    fields: Fields<'a>,
    brush: &'a mut Brush,
    view: &'a mut SceneView,
    edits: &'a mut Edits,
    selection: &'a mut Selection,
}

/// The resources that the Tiles panel changes.
#[derive(SystemParam)]
pub(super) struct TilesParams<'w> {
    thumbnails: ResMut<'w, Thumbnails>,
    textures: ResMut<'w, UiTextures>,
    brush: ResMut<'w, Brush>,
    view: ResMut<'w, SceneView>,
    edits: ResMut<'w, Edits>,
    selection: ResMut<'w, Selection>,
}

pub(super) fn tiles(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    params: TilesParams,
    mut state: Scratch<State>,
) {
    let TilesParams { mut thumbnails, mut textures, mut brush, mut view, mut edits, mut selection } =
        params;
    let Some(document) = session.document() else { return };
    let Some(_window) = ui.panel(PANEL.title()) else { return };
    let (State { memory, anchor, picking }, target) =
        (&mut *state, PaintTarget::selected(document, &selection));
    let fields = Fields { ui: &ui, document, thumbnails: &mut thumbnails, memory };
    let (brush, view, edits, selection) = (&mut *brush, &mut *view, &mut *edits, &mut *selection);
    let mut panel = TilesPanel { fields, brush, view, edits, selection };
    panel.choose_target(target.as_ref());
    match target {
        Some(PaintTarget { id, content: Content::Layer(layer), .. }) => {
            panel.toolbar(true);
            panel.layer(id, layer, &mut textures, (anchor, picking));
        }
        Some(_) => {
            panel.toolbar(false);
            panel.terrain();
        }
        None => panel.creation_page(),
    }
}

impl TilesPanel<'_> {
    fn choose_target(&mut self, target: Option<&PaintTarget>) {
        let (ui, world) = (self.fields.ui, self.fields.document.world());
        ui.set_next_item_width(-(ui.frame_height() + 6.0));
        let current = target.map(|target| display_name(world, target.entity));
        ui.drop_down(current.unwrap_or("Choose a layer or a terrain"), || {
            let all =
                world.iter_filtered::<(Entity, &StableId), Or<(With<TileLayer>, With<Terrain>)>>();
            let mut all: Vec<_> = all.map(|(entity, &id)| (entity, id)).collect();
            all.sort_by_key(|&(entity, _)| entity);
            if all.is_empty() {
                ui.text_disabled("The scene has none");
            }
            ui.visible_rows(all.len(), |index| {
                let ((entity, id), chosen) = (all[index], self.selection.id());
                let icon = Some(create::icon_of(world, entity));
                if ui.row(index, icon, display_name(world, entity), chosen == Some(id)) {
                    self.selection.set(Some(id));
                    self.view.set_tool(TOOL);
                }
            });
        });
        ui.mark("painted layer");
        ui.same_line();
        let _enabled = ui.begin_enabled(target.is_some());
        if ui.icon_button(Icon::Plus, theme::TEXT, "New layer or terrain") {
            self.selection.set(None);
        }
    }

    fn creation_page(&mut self) {
        let (ui, document) = (self.fields.ui, self.fields.document);
        let (assets, world) = (document.assets(), document.world());
        self.fields.heading("New tile layer");
        ui.label(
            theme::MUTED,
            "Its tiles come from a texture or a sheet. Choose one, or drop it here.",
        );
        ui.set_next_item_width(-1.0);
        if let Some(source) =
            self.fields.file("new layer", "From a texture or a sheet", TILE_SOURCES)
        {
            self.brush.stamp = Stamp::of(Tile::new(0));
            self.start(
                "Tile layer",
                component(&TileLayer::new(creating::tileset(assets, source)), world),
            );
        }
        self.fields.heading("New terrain");
        ui.label(theme::MUTED, "It starts level, or with the heights of a text grid or of an image, where lighter is higher.");
        ui.set_next_item_width(-1.0);
        let source = self.fields.file(
            "new terrain",
            "From an image or a grid",
            &[FileType::TEXTURE, FileType::TILE_GRID],
        );
        if ui.text_button("Level terrain", 130.0, false) || source.is_some() {
            if world
                .iter_filtered::<Entity, Or<(With<DirectionalLight>, With<AmbientLight>)>>()
                .next()
                .is_none()
            {
                self.edits.spawn(creating::daylight(world), Position::default());
            }
            self.start("Terrain", component(&creating::terrain(assets, source), world));
            self.view.frame_from_above();
        }
    }

    fn start(&mut self, name: &str, content: SceneComponent) {
        let mut components =
            create::basics(name, Vec3::ZERO, Vec3::ONE, self.fields.document.world());
        components.push(content);
        self.selection.set(Some(self.edits.spawn(components, Position::default())));
        self.view.set_tool(TOOL);
    }

    fn toolbar(&mut self, has_tiles: bool) {
        let ui = self.fields.ui;
        for (mode, icon, name, key) in MODES {
            let is_on = self.brush.mode == mode && self.view.tool() == TOOL;
            if ui.icon_toggle(icon, is_on, name, &format!("({})", key.name())) {
                self.brush.mode = mode;
                self.view.set_tool(TOOL);
            }
            ui.same_line_with_spacing(0.0, if mode == Mode::Erase { 18.0 } else { 2.0 });
        }
        for (transform, icon, name, key) in TRANSFORMS.into_iter().filter(|_| has_tiles) {
            if ui.icon_toggle(icon, false, name, &format!("({})", key.name())) {
                self.brush.stamp = transform(&self.brush.stamp);
            }
            ui.same_line_with_spacing(0.0, 2.0);
        }
        ui.new_line();
        ui.label(theme::MUTED, "Shift erases. Ctrl and a click pick from a cell.");
    }

    fn terrain(&mut self) {
        let rows = [
            ("Height", "The levels that it paints.", &mut self.brush.height, Terrain::MAX_HEIGHT),
            ("Brush size", "Cells along its side.", &mut self.brush.width, 16),
        ];
        for (label, help, value, most) in rows {
            let (ui, _id) = (self.fields.ui, self.fields.ui.push_id(label));
            self.fields.label(label, help);
            Drag::new("##n")
                .speed(0.05)
                .range(1, most)
                .flags(SliderFlags::ALWAYS_CLAMP)
                .build(ui, value);
            ui.mark(label);
        }
    }

    fn layer(
        &mut self,
        entity: StableId,
        old: &TileLayer,
        textures: &mut UiTextures,
        (anchor, picking): (&mut Option<IVec2>, &mut Option<usize>),
    ) {
        let (ui, document) = (self.fields.ui, self.fields.document);
        // Leave out the cells, or the rows below would convert them all to a `Value` every frame.
        let mut layer = TileLayer { cells: Default::default(), ..old.clone() };
        let is_extended = self.choose_tileset(&mut layer);
        let first = self.brush.stamp.tiles()[0];
        let (number, index) = (first.tileset(), first.index().unwrap_or(0));
        let mut changed = is_extended;
        if let Some(tileset) = layer.tilesets.get_mut(usize::from(number)) {
            let before =
                tileset.info(index).cloned().unwrap_or(TileInfo { index, ..Default::default() });
            let (mut info, assets) = (before.clone(), document.assets());
            let mut palette = Palette { textures, assets, tileset, number };
            let (mut pieces, was_pressed) = (autotile::pieces(&mut info.auto), anchor.is_some());
            match (
                palette.show(ui, &self.brush.stamp, anchor),
                picking.and_then(|it| pieces.get_mut(it)),
            ) {
                (Some(block), Some((.., piece))) => **piece = block.tiles()[0].index().unwrap_or(0),
                (Some(block), None) => {
                    self.brush.stamp = block;
                    self.brush.mode =
                        if self.brush.mode == Mode::Erase { Mode::Brush } else { self.brush.mode };
                    self.view.set_tool(TOOL);
                }
                // Stop picking only on release, or the rest of the click would change the brush.
                (None, _) => *picking = picking.filter(|_| !was_pressed),
            }
            self.fields.heading(&format!("Tile {index}"));
            collision(&mut self.fields, &mut info.collision);
            autotile::edit(&mut self.fields, &mut palette, (index, &mut info.auto), picking);
            if info != before {
                match tileset.tiles.iter_mut().find(|other| other.index == index) {
                    Some(other) => *other = info,
                    None => tileset.tiles.push(info),
                }
                changed = true;
            }
            self.fields.heading("Tileset");
            let is_shown =
                |name: &str| ["texture", "tile_size", "margin", "spacing"].contains(&name);
            changed |= self.fields.edit("Tileset", tileset, is_shown);
        }
        self.fields.heading("Layer");
        if self.fields.edit("Layer", &mut layer, |name| name == "collision") || changed {
            let value = Value::Struct(vec![
                ("tilesets".into(), layer.tilesets.to_value()),
                ("collision".into(), layer.collision.to_value()),
            ]);
            let value = Data::from_value(&value, document.world());
            self.edits.push(Edit::Set { entity, component: TileLayer::name().into(), value });
        }
    }

    /// Draws the tileset list, and keeps the brush on one of the layer's tilesets. Returns whether
    /// a tileset was added.
    fn choose_tileset(&mut self, layer: &mut TileLayer) -> bool {
        let (ui, assets) = (self.fields.ui, self.fields.document.assets());
        let current = usize::from(self.brush.stamp.tiles()[0].tileset());
        let mut chosen = (current >= layer.tilesets.len().max(1)).then_some(0);
        let name = |number: usize| {
            let texture = layer.tilesets.get(number).and_then(|tileset| tileset.texture.id());
            texture.and_then(|id| assets.name_of(id)).unwrap_or(format!("Tileset {number}"))
        };
        if !layer.tilesets.is_empty() {
            let _id = ui.push_id("tileset");
            ui.set_next_item_width(-132.0);
            ui.drop_down(&name(current), || {
                for number in 0..layer.tilesets.len().min(256) {
                    if ui.row(number, None, &name(number), number == current) {
                        chosen = Some(number);
                    }
                }
            });
            ui.mark("tileset");
            ui.same_line();
        }
        ui.set_next_item_width(-1.0);
        let source = self.fields.file("add tileset", "Add a tileset", TILE_SOURCES);
        let source = source.filter(|_| layer.tilesets.len() < 256);
        if let Some(source) = source {
            chosen = Some(layer.tilesets.len());
            layer.tilesets.push(creating::tileset(assets, source));
        }
        if let Some(number) = chosen {
            self.brush.stamp = Stamp::of(Tile::new(0).in_tileset(number as u8));
        }
        source.is_some()
    }
}

/// The row for a single tile's collision.
fn collision(fields: &mut Fields, own: &mut Option<TileCollision>) {
    let choices = [
        ("As the layer", None),
        ("None", Some(TileCollision::None)),
        ("Solid", Some(TileCollision::Solid)),
        ("One way", Some(TileCollision::OneWay)),
    ];
    let current = choices.iter().find(|(_, choice)| *choice == *own).map_or("Polygons", |it| it.0);
    let (ui, _id) = (fields.ui, fields.ui.push_id("collision"));
    fields.label("Collision", "What bodies meet in this tile. The inspector can give it polygons.");
    ui.drop_down(current, || {
        for (index, (name, choice)) in choices.into_iter().enumerate() {
            if ui.row(index, None, name, name == current) {
                *own = choice;
            }
        }
    });
    ui.mark("Tile.collision");
}
