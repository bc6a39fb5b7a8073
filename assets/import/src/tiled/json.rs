//! Converts Tiled's JSON to the element tree of its XML, keeping the line numbers.

use filbert_assets::limits::NESTING;
use filbert_assets::{Result, excerpt};
use serde::Deserialize;

use crate::limits::{self, Budget};
use crate::text::{AtLine, Element, Json, Lines};

/// Converts a JSON file to an element tree. The root is named after the file's `type`, or is
/// `root_name` if that is missing.
pub fn to_element(text: &str, root_name: &str) -> Result<Element> {
    let lines = Lines::new(text);
    let mut converter = Converter { elements: Budget::new(limits::ELEMENTS, "objects") };
    let mut root = converter.element(root_name, Json::root(&lines)?, 1)?;
    if let Some(kind @ ("map" | "tileset" | "template")) = root.get("type") {
        root.name = kind.to_owned();
    }
    Ok(root)
}

struct Converter {
    elements: Budget,
}

impl Converter {
    fn start(&mut self, name: &str, json: Json<'_>, depth: u64) -> Result<Element> {
        limits::check(depth, NESTING as u64, "levels of nesting").at(json.line())?;
        self.elements.spend(1).at(json.line())?;
        Ok(Element::new(name, json.line()))
    }

    fn element(&mut self, name: &str, json: Json<'_>, depth: u64) -> Result<Element> {
        let mut element = self.start(name, json, depth)?;
        let (mut image, mut data) =
            (Element::new("image", json.line()), Element::new("data", json.line()));
        let depth = depth + 1;
        for (key, value) in json.entries()?.into_iter().filter(|(_, value)| value.text != "null") {
            let children = &mut element.children;
            match key.as_str() {
                "layers" => children.extend(self.layers(value, depth)?),
                "tilesets" => children.extend(self.list("tileset", value, depth)?),
                "objects" => children.extend(self.list("object", value, depth)?),
                // Before Tiled 1.2 this was an object, keyed by id.
                "tiles" if value.is_object() => {
                    for (id, tile) in value.entries()? {
                        let mut tile = self.element("tile", tile, depth)?;
                        tile.set("id", id);
                        children.push(tile);
                    }
                }
                "tiles" => children.extend(self.list("tile", value, depth)?),
                "animation" => {
                    let frames = self.list("frame", value, depth)?;
                    children.push(Element { children: frames, ..Element::new(&key, value.line()) });
                }
                "properties" => children.push(self.properties(value, depth)?),
                "polygon" | "polyline" => children.push(outline(&key, value)?),
                "ellipse" | "point" | "capsule" if value.text == "true" => {
                    children.push(Element::new(&key, value.line()));
                }
                "text" if !value.is_object() => element.text = scalar(value)?,
                "text" | "tileoffset" | "objectgroup" | "object" | "tileset" => {
                    children.push(self.element(&key, value, depth)?);
                }
                "image" => {
                    image.line = value.line();
                    image.set("source", scalar(value)?);
                }
                "imagewidth" => image.set("width", scalar(value)?),
                "imageheight" => image.set("height", scalar(value)?),
                "transparentcolor" => image.set("trans", scalar(value)?),
                "encoding" | "compression" => data.set(&key, scalar(value)?),
                "chunks" => data.children = self.list("chunk", value, depth)?,
                // An array of numbers is CSV within brackets.
                "data" if value.is_array() => {
                    (data.line, data.text) =
                        (value.line(), value.text[1..value.text.len() - 1].into());
                }
                "data" => (data.line, data.text) = (value.line(), scalar(value)?),
                _ if value.is_array() || value.is_object() => {}
                _ => element.set(&key, scalar(value)?),
            }
        }
        if name == "chunk" {
            (element.line, element.text) = (data.line, data.text);
        } else if element.get("type") == Some("tilelayer") {
            data.set("encoding", "csv");
            element.children.push(data);
        }
        element.children.extend(image.get("source").is_some().then_some(image));
        Ok(element)
    }

    fn list(&mut self, name: &str, json: Json<'_>, depth: u64) -> Result<Vec<Element>> {
        json.items()?.into_iter().map(|item| self.element(name, item, depth)).collect()
    }

    fn layers(&mut self, json: Json<'_>, depth: u64) -> Result<Vec<Element>> {
        let mut layers = self.list("layer", json, depth)?;
        for layer in &mut layers {
            match layer.get("type").unwrap_or_default() {
                "tilelayer" => {}
                kind @ ("objectgroup" | "imagelayer" | "group") => layer.name = kind.to_owned(),
                kind => {
                    return Err(layer.error(format!("the layer type {} is unknown", excerpt(kind))));
                }
            }
        }
        Ok(layers)
    }

    /// Converts custom properties. They are a list of named and typed values, or a plain object in
    /// old files and in classes.
    fn properties(&mut self, json: Json<'_>, depth: u64) -> Result<Element> {
        let mut list = self.start("properties", json, depth)?;
        let mut values = Vec::new();
        if json.is_object() {
            values.extend(json.entries()?.into_iter().map(|(name, value)| (name, None, value)));
        } else {
            for item in json.items()? {
                let field = |key| item.get(key)?.map(scalar).transpose();
                let (name, kind) = (field("name")?.unwrap_or_default(), field("type")?);
                values.extend(item.get("value")?.map(|value| (name, kind, value)));
            }
        }
        for (name, kind, value) in values {
            let mut property = self.start("property", value, depth)?;
            property.set("name", name);
            property.set("type", kind.as_deref().unwrap_or(type_of(value)));
            if value.is_object() {
                property.children.push(self.properties(value, depth + 1)?);
            } else {
                property.set("value", scalar(value)?);
            }
            list.children.push(property);
        }
        Ok(list)
    }
}

fn type_of(value: Json<'_>) -> &'static str {
    match value.text.as_bytes() {
        [b'{', ..] => "class",
        [b'[', ..] => "list",
        [b'"' | b'n', ..] => "string",
        [b't' | b'f', ..] => "bool",
        _ if value.text.contains(['.', 'e', 'E']) => "float",
        _ => "int",
    }
}

fn scalar(value: Json<'_>) -> Result<String> {
    if value.text.starts_with('"') { value.parse() } else { Ok(value.text.to_owned()) }
}

fn outline(name: &str, json: Json<'_>) -> Result<Element> {
    #[derive(Deserialize)]
    struct Point {
        x: f64,
        y: f64,
    }
    let points: Vec<Point> = json.parse()?;
    let mut outline = Element::new(name, json.line());
    outline
        .set("points", points.iter().map(|Point { x, y }| format!("{x},{y} ")).collect::<String>());
    Ok(outline)
}
