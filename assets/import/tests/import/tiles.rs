//! Tiled's maps, and tile grids.

use std::io::Write;

use filbert_assets::Image;
use filbert_import::{
    ImageSource, ImportSettings, ObjectShape, Orientation, Property, Stagger, import,
};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::{asset, base64, blank_png, causes, load, refused};
use crate::support::Folder;

pub const TMX: &str = include_str!("fixtures/map.tmx");
pub const TMJ: &str = include_str!("fixtures/map.tmj");

/// A map of one row, whose body starts on line 2.
pub fn map(width: u32, body: &str) -> String {
    format!("<map width='{width}' height='1' tilewidth='2' tileheight='2'>\n{body}\n</map>")
}

pub fn packed_layer(compression: &str, bytes: &[u8]) -> String {
    let mut packed = Vec::new();
    match compression {
        "zlib" => ZlibEncoder::new(&mut packed, Compression::fast()).write_all(bytes).unwrap(),
        "gzip" => GzEncoder::new(&mut packed, Compression::fast()).write_all(bytes).unwrap(),
        "zstd" => packed = compress_to_vec(bytes, CompressionLevel::Fastest),
        _ => packed = bytes.to_vec(),
    }
    let data = base64(&packed);
    format!("<layer><data encoding='base64' compression='{compression}'>\n {data}\n</data></layer>")
}

#[test]
fn xml_and_json_give_the_same_map() {
    let folder = Folder::new();
    blank_png(&folder, "tiles.png", [6, 6]);
    let import = load(folder.write("a.tmx", TMX));
    assert_eq!(load(folder.write("a.json", TMJ)).asset, import.asset);
    assert_eq!(causes(&import), [""; 0]);

    let map = asset!(TileMap, import);
    assert_eq!(map.orientation, Orientation::Hexagonal(Stagger { columns: true, even: true }, 1));
    let tree: Vec<_> = map.layers.iter().map(|layer| (&*layer.name, layer.parent)).collect();
    assert_eq!(
        tree,
        [("Far & away", None), ("Ground", Some(0)), ("Sky", Some(0)), ("Things", None)]
    );
    assert_eq!((map.layers[0].parallax, map.layers[1].tint), ([0.25, 1.0], [255, 0, 0, 128]));
    let chunk = &map.layers[1].content.chunks()[0];
    let tile = map.tile(chunk.cells[0]).unwrap();
    assert_eq!((chunk.origin, tile.id, tile.flips.horizontal), ([-2, -1], 1, true));
    let set = &map.tilesets[0];
    assert_eq!((set.tile_count, set.region(3).unwrap().1, set.region(4)), (4, [4, 4, 2, 2], None));
    assert_eq!(
        (set.tiles[&1].animation[1].duration_ms, set.tiles[&1].shapes[0].size),
        (50, [2., 1.])
    );

    let [polygon, text, tile] = map.layers[3].content.objects() else { panic!() };
    assert_eq!(polygon.shape, ObjectShape::Polygon(vec![[0., 0.], [4., 0.], [0., -3.5]]));
    assert!(matches!(&text.shape, ObjectShape::Text(text) if text.text == "a < b" && text.wrap));
    assert!(matches!(tile.shape, ObjectShape::Tile(tile) if tile.id == 2 && tile.flips.vertical));
    assert_eq!(tile.size, [2.0; 2]);
    assert_eq!(
        tile.properties["stats"],
        Property::Class([("lives".into(), Property::Int(3))].into())
    );
}

#[test]
fn all_eight_flips_from_two_tilesets_have_the_right_ids_and_pixels() {
    let folder = Folder::new();
    // Each image is two tiles of 2 x 2, known by their red. The second tile is `1 2 / 3 4`.
    for (name, base) in [("a", 10), ("b", 20)] {
        let pixels = [0, 0, 1, 2, 0, 0, 3, 4].into_iter().flat_map(|red| [base + red, 0, 0, 255]);
        let image = Image { width: 4, height: 2, pixels: pixels.collect() };
        image.save_png(folder.path(&format!("art/{name}.png"))).unwrap();
        let set =
            format!("<tileset tilewidth='2' tileheight='2'><image source='{name}.png'/></tileset>");
        folder.write(&format!("art/{name}.tsx"), set);
    }
    let flips: [(u32, [u8; 4]); 8] = [
        (0x0, [1, 2, 3, 4]),
        (0x8, [2, 1, 4, 3]), // Mirrored.
        (0x4, [3, 4, 1, 2]), // Upside down.
        (0xc, [4, 3, 2, 1]), // A half turn.
        (0x2, [1, 3, 2, 4]), // Transposed.
        (0xa, [3, 1, 4, 2]), // A quarter turn clockwise.
        (0x6, [2, 4, 1, 3]), // A quarter turn anticlockwise.
        (0xe, [4, 2, 3, 1]), // Transposed the other way.
    ];
    let ids = [2, 4].map(|id| flips.map(|(bits, _)| bits << 28 | id));
    let ids = ids.as_flattened();
    let bytes: Vec<_> = ids.iter().flat_map(|id| id.to_le_bytes()).collect();
    let list = |each: fn(&u32) -> String| ids.iter().map(each).collect::<String>();
    let mut layers = ["", "zlib", "gzip", "zstd"].map(|how| packed_layer(how, &bytes)).concat();
    layers +=
        &format!("<layer><data encoding='csv'>{}</data></layer>", list(|id| format!("{id},")));
    layers += &format!("<layer><data>{}</data></layer>", list(|id| format!("<tile gid='{id}'/>")));
    let sets =
        r"<tileset firstgid='3' source='ART\b.tsx'/><tileset firstgid='1' source='art/a.tsx'/>";
    let path = folder.write("a.tmx", map(16, &format!("{sets}{layers}")));

    let map = asset!(TileMap, load(&path));
    assert_eq!(map.layers.len(), 6);
    for (at, &cell) in map.layers.iter().flat_map(|l| (0..).zip(&l.content.chunks()[0].cells)) {
        let tile = map.tile(cell).unwrap();
        assert_eq!((tile.tileset, tile.id), (at / 8, 1));
        let (image, [left, top, ..]) = map.tilesets[tile.tileset as usize].region(tile.id).unwrap();
        let ImageSource::File(file) = &image.source else { panic!() };
        let image = Image::load(file.path(&path)).unwrap();
        let drawn = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]].map(|point| {
            let [x, y] = tile.flips.source(point).map(|part| (part * 2.0) as u32);
            image.pixels[((top + y) * 4 + left + x) as usize * 4]
        });
        assert_eq!(drawn, flips[at as usize % 8].1.map(|red| red + 10 + at as u8 / 8 * 10));
    }
}

#[test]
fn a_template_counts_ids_from_its_own_tileset_and_yields_to_the_object() {
    let folder = Folder::new();
    folder.write("t/set.tsj", r#"{ "name": "own", "tilewidth": 2, "tileheight": 2 }"#);
    let template = "<template><tileset firstgid='1' source='set.tsj'/>
        <object name='Coin' gid='2147483653' width='8' height='8'><properties>
        <property name='a' value='old'/><property name='b' value='old'/></properties></object></template>";
    folder.write("t/coin.tx", template);
    let body = "<tileset firstgid='1' tilewidth='2' tileheight='2'/><objectgroup>
        <object template='t/coin.tx' x='5' width='4'><properties><property name='b' value='new'/>
        </properties></object></objectgroup>";
    let path = folder.write("a.tmx", map(1, body));
    let map = asset!(TileMap, load(&path));
    let object = &map.layers[0].content.objects()[0];
    let ObjectShape::Tile(tile) = object.shape else { panic!() };
    assert_eq!((&*map.tilesets[tile.tileset as usize].name, tile.id), ("own", 4));
    assert_eq!((&*object.name, object.position, object.size), ("Coin", [5., 0.], [4., 8.]));
    let values: Vec<_> = object.properties.values().cloned().collect();
    assert_eq!(values, ["old", "new"].map(|text| Property::String(text.into())));

    let looping = folder.write("t/coin.tx", "<template>\n<object template='coin.tx'/></template>");
    let error = import(&path, &ImportSettings::default()).unwrap_err();
    assert_eq!((error.file(), error.line()), (Some(&*looping), Some(2)));
}

#[test]
fn broken_and_huge_maps_are_refused_with_their_line() {
    let csv =
        |cells| map(2, &format!("<layer name='L'><data encoding='csv'>\n{cells}</data></layer>"));
    refused("a.tmx", csv("1,\nx"), Some(4), "`x` is not a tile's id");
    refused("a.tmx", csv("1"), Some(2), "the layer `L` should have 2 x 1 cells here, but has 1");
    refused("a.tmx", map(4_000_000_000, &packed_layer("", &[])), Some(2), "the limit is 67108864");
    for how in ["zlib", "gzip", "zstd"] {
        refused("a.tmx", map(1, &packed_layer(how, &[0; 1 << 18])), Some(2), "but has more");
    }
    refused("a.tmx", map(1, &"<group>".repeat(100_000)), Some(2), "the limit is 64");
    let deep = format!("{}{}", r#"{"layers":["#.repeat(2_000), "]}".repeat(2_000));
    refused("a.tmj", deep, Some(1), "the limit is 64");
    refused(
        "a.tmx",
        map(1, "<tileset firstgid='1' source='b.tsx'/>"),
        Some(2),
        "`b.tsx` is missing",
    );
    refused("a.tsx", "<tileset source='a.tsx'/>", Some(1), "could loop");
    refused(
        "a.tmx",
        format!("<!DOCTYPE map [<!ENTITY a 'b'>]>{}", map(1, "&a;")),
        Some(2),
        "entity",
    );
    refused("a.tmx", &TMX[..TMX.find("</group>").unwrap()], Some(19), "cut short");
    refused("a.tmj", TMJ.replace("0.25", "\"far\""), Some(9), "`parallaxx` should be a number");
    refused("a.json", r#"{ "name": "package" }"#, None, "not a Tiled map");
}

#[test]
fn grids_load_as_people_save_them() {
    let folder = Folder::new();
    for text in [
        "1,0,2\n0,0,3",
        "１，０，2\n0,0,3",
        "\u{feff}Level 1\r\n\r\n1;0;2;\r\n;;;\r\n0;0;3;\r\n\r\n",
        "1\t\t2\n\t\t3\n",
        "  1  0  2 # top\n\n  0  0  3",
        "a,b,c\n\"1\",\"0\",\"2\"\n0.0, 0.0, 3.0\n,,",
    ] {
        let import = load(folder.write("a.csv", text));
        let grid = asset!(TileGrid, import);
        assert_eq!((grid.width, grid.height, grid.cells), (3, 2, vec![1, 0, 2, 0, 0, 3]), "{text}");
        assert_eq!(causes(&import), [""; 0], "{text}");
    }
    let sparse = asset!(TileGrid, load(folder.write("a.csv", ",1\n,\n1,")));
    assert_eq!(sparse.cells, [0, 1, 0, 0, 1, 0]);
    let ragged = load(folder.write("a.txt", "1 1 1\n1"));
    assert_eq!((asset!(TileGrid, ragged).cells.len(), ragged.warnings[0].line()), (6, Some(2)));

    refused("a.csv", "1,x,1\n1,1,1", Some(1), "cell 2 should be a whole number from 0, not `x`");
    for mistake in ["NaN", "n/a", "#DIV/0!"] {
        refused("a.csv", format!("{mistake},1,1\n1,1,1"), Some(1), mistake);
    }
    assert_eq!(load(folder.write("a.csv", "1,x\n1,1")).warnings[0].line(), Some(1));
    refused("a.csv", "1,1\n1,-1", Some(2), "not `-1`");
    refused("a.txt", "Notes\n\nNothing here", None, "no row of numbers");
    let vast = format!("{}\n{}", "1,".repeat(10_000), "1\n".repeat(10_000));
    refused("a.csv", vast, Some(6711), "the limit is 67108864");
}

#[test]
fn json_with_a_comment_before_it_is_not_taken_for_xml() {
    refused("a.tmj", format!("// Level 1\n{TMJ}"), Some(1), "the JSON is broken");
}
