//! The tile painter.

use filbert::assets::Image;
use filbert::glam::UVec2;
use filbert::prelude::*;
use filbert::scene::{AutoTile, Cells, Terrain, TileCollision, TileLayer};
use filbert_editor::{Action, Event};

use super::driver::{Driver, SQUARES};
use crate::support::write;

pub const COLORS: [[u8; 3]; 6] =
    [[200, 0, 0], [0, 200, 0], [0, 0, 200], [200, 200, 0], [0, 200, 200], [200, 0, 200]];

/// `tiles.png`: two rows of three plain squares, 16 pixels wide.
pub fn add_tiles(driver: &Driver) {
    let pixel = |at: usize| {
        let [r, g, b] = COLORS[at / 48 / 16 * 3 + at % 48 / 16];
        [r, g, b, 255]
    };
    let image = Image { width: 48, height: 32, pixels: (0..48 * 32).flat_map(pixel).collect() };
    image.save_png(driver.path("tiles.png")).unwrap();
}

/// An editor with the paint tool active on a layer named "Map", which has these fields.
fn painting(fields: &str) -> Driver {
    let driver = Driver::with("");
    add_tiles(&driver);
    let mut driver = driver.showing(&format!(
        r#"entity 1 {{ Name: "Map", Transform: {{}},
            TileLayer: {{ tilesets: [{{ texture: asset("tiles.png") }}], {fields} }} }}"#
    ));
    driver.click("entity/Map");
    driver.click("Paint tiles");
    driver
}

fn rows(cells: &Cells) -> Vec<String> {
    Reflect::from_value(&cells.to_value()).unwrap()
}

/// The same cells, as a saved scene would write them.
fn spelt<const N: usize>(written: [&str; N]) -> Vec<String> {
    rows(&Cells::from_value(&Vec::from(written.map(String::from)).to_value()).unwrap())
}

impl Driver {
    fn rows(&self) -> Vec<String> {
        rows(&self.get::<TileLayer>(self.selected().unwrap()).cells)
    }

    fn stroke(&mut self, cells: &[(i32, i32)]) {
        let layout = self.get::<TileLayer>(self.selected().unwrap()).layout;
        let centres = cells.iter().chain(cells.last()).map(|&it| layout.cell_to_local(it.into()));
        let points: Vec<_> = centres.map(|at| self.place(at.x, at.y)).collect();
        self.drag_along(MouseButton::Left, &points);
    }

    fn on_terrain(&self, cell: (i32, i32), height: u32) -> Vec2 {
        self.shown_at(self.get::<Terrain>("Terrain").cell_to_local(cell.into(), height)).unwrap()
    }

    fn height(&self, cell: (i32, i32)) -> Option<u32> {
        self.get::<Terrain>("Terrain").cells.get(cell.into()).index()
    }
}

#[test]
fn a_layer_is_made_from_a_texture_painted_saved_and_reopened() {
    let mut driver = Driver::with("");
    add_tiles(&driver);
    driver.press(&[Key::T]);
    driver.click("new layer");
    driver.click("row/tiles.png");
    assert_eq!(driver.listed("tile/"), ["0", "1", "2", "3", "4", "5"]);
    driver.click("tile/4");
    driver.stroke(&[(0, 0), (3, 0), (3, 1)]);
    assert_eq!(driver.rows(), spelt(["4*4", "3,1: 4"]));
    driver.send([Event::Pointer(Vec2::ZERO)]);
    let shown = driver.patch(COLORS[4]).unwrap();
    // The selection's outline covers a little of the edge.
    assert!(shown.min.distance(driver.place(0.0, 0.0)) < 5.0, "{shown:?}");
    assert!(shown.max.distance(driver.place(4.0, -2.0)) < 6.0, "{shown:?}");

    driver.ctrl(Key::Z);
    assert!(driver.rows().is_empty(), "a stroke is one step");
    driver.ctrl(Key::Y);
    driver.ctrl(Key::S);
    driver.open(&driver.path(""));
    assert_eq!(rows(&driver.get::<TileLayer>("Tile layer").cells), spelt(["4*4", "3,1: 4"]));
    assert!(driver.screen.is_idle());
}

#[test]
fn rectangles_fills_and_erasing() {
    let mut driver = painting("");
    driver.click("Rectangle");
    driver.stroke(&[(3, 2), (4, 4), (0, 0)]);
    assert_eq!(driver.rows(), spelt(["0*4", "0*4", "0*4"]));
    driver.press(&[Key::D]);
    driver.stroke(&[(1, 0), (1, 2)]);
    driver.click("tile/2");
    driver.click("Fill");
    driver.stroke(&[(3, 1)]);
    assert_eq!(driver.rows(), spelt(["0 . 2*2"; 3]));
    driver.stroke(&[(1, 1)]);
    assert_eq!(driver.rows(), spelt(["0 2*3"; 3]), "an empty area ends where the layer does");
    driver.stroke(&[(-2, 1)]);
    assert_eq!(driver.rows(), spelt(["0 2*3"; 3]), "and nothing bounds the outside");
    driver.holding(Key::LeftShift, |driver| driver.stroke(&[(2, 2)]));
    assert_eq!(driver.rows(), spelt(["0"; 3]));
    (0..5).for_each(|_| driver.ctrl(Key::Z));
    assert!(driver.rows().is_empty() && driver.document().is_saved());
}

#[test]
fn a_block_is_stamped_turned_and_picked() {
    let mut driver = painting("");
    driver.drag("tile/0", "tile/4");
    driver.stroke(&[(0, 0), (2, 0)]);
    assert_eq!(driver.rows(), spelt(["0 1 0 1", "3 4 3 4"]));
    driver.press(&[Key::Z]);
    driver.stroke(&[(0, 0)]);
    assert_eq!(driver.rows(), spelt(["3hd 0hd 0 1", "4hd 1hd 3 4"]));
    driver.holding(Key::LeftControl, |driver| driver.stroke(&[(1, 1)]));
    driver.stroke(&[(0, 2)]);
    assert_eq!(driver.rows(), spelt(["3hd 0hd 0 1", "4hd 1hd 3 4", "1hd"]));
}

#[test]
fn escape_takes_a_stroke_back() {
    let mut driver = painting("");
    driver.send([Event::Pointer(driver.place(0.5, -0.5)), Event::Button(MouseButton::Left, true)]);
    driver.send([Event::Pointer(driver.place(2.5, -0.5))]);
    assert_eq!(driver.rows(), spelt(["0*3"]));
    driver.press(&[Key::Escape]);
    driver.send([Event::Pointer(driver.place(3.5, -0.5)), Event::Button(MouseButton::Left, false)]);
    assert!(driver.rows().is_empty() && driver.document().is_saved());
}

#[test]
fn a_fill_crosses_the_slanted_sides_of_hexagons() {
    // Odd rows are shifted right, so (1, 0) touches (0, 1), and (0, 0) doesn't touch (1, 1).
    let mut driver = painting(r#"layout: { shape: Hexagonal {} }, cells: ["0 1", "1 0"]"#);
    driver.click("tile/5");
    driver.click("Fill");
    driver.stroke(&[(1, 0)]);
    driver.stroke(&[(0, 0)]);
    assert_eq!(driver.rows(), spelt(["5*2", "5 0"]));
}

#[test]
fn a_tile_is_made_automatic_and_solid() {
    let mut driver = painting("");
    driver.click("Tile.auto");
    driver.click("row/Four turned pieces");
    driver.click("piece/Edge");
    driver.click("tile/5");
    let turned = AutoTile::Turned { interior: 0, edge: 5, outer_corner: 2, inner_corner: 3 };
    assert_eq!(driver.get::<TileLayer>("Map").tilesets[0].tiles[0].auto, turned);
    driver.stroke(&[(0, 0), (2, 0)]);
    assert_eq!(driver.rows(), spelt(["0*3"]), "choosing a piece leaves the brush alone");
    driver.send([Event::Pointer(Vec2::ZERO)]);
    let edges = driver.patch(COLORS[5]).unwrap();
    assert!((edges.min.x - driver.place(0.5, 0.0).x).abs() < 3.0, "{edges:?}");
    assert!((edges.max.x - driver.place(2.5, 0.0).x).abs() < 3.0, "{edges:?}");

    driver.click("Tile.collision");
    driver.click("row/One way");
    let tile = &driver.get::<TileLayer>("Map").tilesets[0].tiles[0];
    assert_eq!((tile.auto, &tile.collision), (turned, &Some(TileCollision::OneWay)));
    driver.click("Layer.collision");
    driver.click("row/Solid");
    assert_eq!(driver.get::<TileLayer>("Map").collision, TileCollision::Solid);
    assert_eq!(driver.rows(), spelt(["0*3"]));
}

#[test]
fn a_sheet_becomes_a_second_tileset() {
    let mut driver = painting("");
    let frames = r#"[{ "filename": "a", "frame": { "x": 32, "y": 16, "w": 8, "h": 8 } }]"#;
    let sheet = format!(r#"{{ "frames": {frames}, "meta": {{ "image": "tiles.png" }} }}"#);
    write(&driver.path("sheet.json"), sheet);
    driver.click("add tileset");
    driver.click("row/sheet.json");
    assert_eq!(driver.get::<TileLayer>("Map").tilesets[1].tile_size, UVec2::splat(8));
    driver.stroke(&[(0, 0)]);
    assert_eq!(driver.rows(), spelt(["1/0"]));
    driver.send([Event::Pointer(Vec2::ZERO)]);
    assert!(driver.patch(COLORS[5]).is_some());
}

#[test]
fn terrain_is_raised_where_its_top_is_seen() {
    let mut driver = Driver::with(SQUARES);
    driver.click("Paint tiles");
    driver.click("Level terrain");
    assert!(driver.sees("entity/Daylight"));
    driver.fill("Height", "6");
    let (from, to) = (driver.on_terrain((0, 0), 1), driver.on_terrain((2, 0), 1));
    driver.drag_along(MouseButton::Left, &[from, from, to]);
    assert_eq!([-1, 0, 1, 2, 3].map(|x| driver.height((x, 0)).unwrap()), [1, 6, 6, 6, 1]);
    driver.click("Erase");
    driver.click_at(driver.on_terrain((1, 0), 6), MouseButton::Left);
    assert_eq!(driver.height((1, 0)), None);
    driver.click("Fill");
    driver.click_at(driver.on_terrain((-4, 4), 1), MouseButton::Left);
    assert_eq!((driver.height((5, -6)), driver.height((6, 0))), (Some(6), None));
    (0..3).for_each(|_| driver.ctrl(Key::Z));
    let cells = &driver.get::<Terrain>("Terrain").cells;
    assert_eq!(cells.iter().filter(|(_, tile)| tile.index() == Some(1)).count(), 144);
}

#[test]
fn terrain_starts_from_an_image_or_a_grid() {
    let mut driver = Driver::with("");
    let pixels = [[0, 0, 0, 255], [128, 128, 128, 255], [255; 4], [0; 4]].concat();
    Image { width: 2, height: 2, pixels }.save_png(driver.path("hills.png")).unwrap();
    write(&driver.path("hills.grid"), "2 2\n2 2\n");
    driver.click("Paint tiles");
    driver.click("new terrain");
    driver.click("row/hills.png");
    let heights = [(-1, -1), (0, -1), (-1, 0), (0, 0)].map(|cell| driver.height(cell));
    assert_eq!(heights, [Some(1), Some(5), Some(8), None]);

    driver.ctrl(Key::Z);
    driver.click("new terrain");
    driver.click("row/hills.grid");
    driver.click("Erase");
    driver.click_at(driver.on_terrain((1, 1), 2), MouseButton::Left);
    assert_eq!(driver.height((1, 1)), Some(0), "an empty cell would show the grid's");
}

#[test]
fn selected_layers_and_terrains_are_outlined() {
    const ACCENT: [u8; 3] = [0xeb, 0xa5, 0x48];
    let kinds = [
        (r#"TileLayer: { tilesets: [{}], cells: ["0*3", "0"] }"#, Vec3::new(3.0, -2.0, 0.0)),
        (r#"Terrain: { cells: ["1 4 1"] }"#, Vec3::new(3.0, 2.0, 1.0)),
    ];
    for (component, far_corner) in kinds {
        let mut driver =
            Driver::with(&format!("entity 1 {{ Name: \"Map\", Transform: {{}}, {component} }}"));
        driver.screen.scale = 2.0;
        driver.press(&[Key::Q]);
        driver.press(&[Key::D2]);
        assert_eq!(driver.patch(ACCENT), None);
        driver.click_at(driver.place(1.5, far_corner.y.signum() * 0.3), MouseButton::Left);
        driver.press(&[Key::F]);
        let outline = driver.patch(ACCENT).unwrap();
        let (a, b) = (driver.place(0.0, 0.0), driver.shown_at(far_corner).unwrap());
        assert!(outline.min.distance(a.min(b)) < 3.0 && outline.max.distance(a.max(b)) < 3.0);
    }
}

#[test]
fn a_brush_taken_up_in_play_paints_cells_that_are_rewound_and_kept() {
    let mut driver = painting("");
    driver.click("Play");
    driver.click("tile/1");
    driver.stroke(&[(0, 0), (1, 0)]);
    let painted = spelt(["0,0: 1 1"]);
    assert_eq!(driver.rows(), painted);
    driver.ask(Action::Rewind(5));
    assert!(driver.rows().is_empty());
    driver.ask(Action::Rewind(u64::MAX));
    assert!(driver.rows() == painted && driver.patch(COLORS[1]).is_some());

    driver.click("Stop");
    assert!(driver.rows().is_empty());
    driver.click("Review…");
    driver.click("Keep");
    assert_eq!(driver.rows(), painted);
}

#[test]
fn a_stroke_within_one_frame_keeps_its_bends() {
    let mut driver = painting("");
    let corners = [(0, 0), (2, 0), (2, 2)];
    driver.stroke(&corners);
    let slow = driver.rows();
    driver.ctrl(Key::Z);
    assert_ne!(driver.rows(), slow);

    let layout = driver.get::<TileLayer>("Map").layout;
    let centres = corners.map(|cell| layout.cell_to_local(cell.into()));
    let [start, bend, end] = centres.map(|at| Event::Pointer(driver.place(at.x, at.y)));
    let [down, up] = [true, false].map(|down| Event::Button(MouseButton::Left, down));
    driver.send([start, down, bend, end, up]);
    assert_eq!(driver.rows(), slow);
}
