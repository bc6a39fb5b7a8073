//! Tiled's objects, templates and properties.

use filbert_assets::{Error, Result, excerpt};
use filbert_tiles::map::{
    Align, Cell, Object, ObjectShape, ObjectText, Properties, Property, Tile,
};

use super::{Reader, document};
use crate::sources::Sources;
use crate::text::{AtLine, Element, number};

pub struct Template {
    object: Object,
    /// The size of the template's file. Each use copies the object, and so counts this against the
    /// import's limit.
    bytes: u64,
}

impl Reader {
    /// Reads an object of the map, applying its template if it has one.
    pub(super) fn object(&mut self, element: &Element, sources: &mut Sources) -> Result<Object> {
        let mut base = blank();
        if let Some(written) = element.get("template") {
            let path = sources.require("template", written, element.line)?;
            if !self.templates.contains_key(&path) {
                let template = sources.within(&path, |sources| self.template(sources))?;
                self.templates.insert(path.clone(), template);
            }
            sources.bytes.spend(self.templates[&path].bytes).at(element.line)?;
            base = self.templates[&path].object.clone();
        }
        let mut object = fill(base, element, sources)?;
        if let Some(cell) = element.optional("gid")?.map(Cell).filter(|cell| cell.id() != 0) {
            match self.map.tile(cell) {
                Some(tile) => object.shape = ObjectShape::Tile(tile),
                None => sources.warn(element.line, format!("tile {} is in no tileset", cell.id())),
            }
        }
        // A tile object with no size has its tile's.
        if let (ObjectShape::Tile(tile), [0.0, 0.0]) = (&object.shape, object.size)
            && let Some((_, rect)) = self.map.tilesets[tile.tileset as usize].region(tile.id)
        {
            object.size = [rect[2] as f32, rect[3] as f32];
        }
        Ok(object)
    }

    /// Reads the current file as a template. Its tile id counts from its own tileset, whatever
    /// first id the map gives that tileset.
    fn template(&mut self, sources: &mut Sources) -> Result<Template> {
        let root = document(sources, "template")?;
        let element = template_object(&root)?;
        let mut object = fill(blank(), element, sources)?;
        if let (Some(cell), Some(set)) = (element.optional("gid")?.map(Cell), root.child("tileset"))
        {
            let path = set.get("source").map(|name| sources.require("tileset", name, set.line));
            let tileset = match path.transpose()?.and_then(|path| self.tileset_files.get(&path)) {
                Some(&known) => known,
                None => self.add_tileset(set, sources)?,
            };
            if let Some(tile) = cell.resolve(&[set.or("firstgid", 1)?]) {
                object.shape = ObjectShape::Tile(Tile { tileset, ..tile });
            }
        }
        Ok(Template { object, bytes: sources.file().metadata().map_or(0, |file| file.len()) })
    }
}

/// Reads one of a tile's collision shapes. Its template's tileset is not read, since that may be
/// the tileset that is being read now.
pub fn shape(element: &Element, sources: &mut Sources) -> Result<Object> {
    let mut base = blank();
    if let Some(written) = element.get("template") {
        let path = sources.require("template", written, element.line)?;
        base = sources.within(&path, |sources| {
            fill(base, template_object(&document(sources, "template")?)?, sources)
        })?;
    }
    fill(base, element, sources)
}

fn template_object(root: &Element) -> Result<&Element> {
    let object = root.child("object").ok_or_else(|| root.error("the template has no object"))?;
    if object.get("template").is_some() {
        return Err(object.error("a template cannot use a template, which could loop"));
    }
    Ok(object)
}

fn blank() -> Object {
    Object { visible: true, ..Object::default() }
}

/// An object's or a tile's class. Tiled 1.9 wrote it as `class`, and other versions write `type`.
pub fn class(element: &Element) -> Option<String> {
    element.get("type").or(element.get("class")).map(str::to_owned)
}

/// Overrides `base` with the values that the element gives.
fn fill(mut base: Object, element: &Element, sources: &mut Sources) -> Result<Object> {
    base.properties.extend(properties(element, sources)?);
    for child in &element.children {
        base.shape = match child.name.as_str() {
            "ellipse" => ObjectShape::Ellipse,
            "capsule" => ObjectShape::Capsule,
            "point" => ObjectShape::Point,
            "polygon" => ObjectShape::Polygon(points(child).at(child.line)?),
            "polyline" => ObjectShape::Polyline(points(child).at(child.line)?),
            "text" => ObjectShape::Text(text(child)?),
            _ => continue,
        };
    }
    Ok(Object {
        id: element.or("id", 0)?,
        name: element.get("name").map_or(base.name, str::to_owned),
        class: class(element).unwrap_or(base.class),
        position: element.pair(["x", "y"], [0.0; 2])?,
        size: element.pair(["width", "height"], base.size)?,
        rotation: element.or("rotation", base.rotation)?,
        visible: element.or("visible", base.visible)?,
        shape: base.shape,
        properties: base.properties,
    })
}

fn points(outline: &Element) -> Result<Vec<[f32; 2]>> {
    let point = |pair: &str| match pair.split_once(',') {
        Some((x, y)) => Ok([number(x)?, number(y)?]),
        None => Err(Error::new(format!("{} is not a point", excerpt(pair)))),
    };
    outline.get("points").unwrap_or_default().split_whitespace().map(point).collect()
}

fn text(text: &Element) -> Result<ObjectText> {
    use Align::{Center, End, Justify, Start};
    let across = [("left", Start), ("center", Center), ("right", End), ("justify", Justify)];
    let down = [("top", Start), ("center", Center), ("bottom", End)];
    Ok(ObjectText {
        text: text.text.clone(),
        family: text.get("fontfamily").unwrap_or("sans-serif").to_owned(),
        pixel_size: text.or("pixelsize", 16.0)?,
        color: text.or("color", [0, 0, 0, 255])?,
        bold: text.or("bold", false)?,
        italic: text.or("italic", false)?,
        wrap: text.or("wrap", false)?,
        align: [text.choice("halign", &across)?, text.choice("valign", &down)?],
    })
}

pub fn properties(owner: &Element, sources: &mut Sources) -> Result<Properties> {
    let mut all = Properties::new();
    for property in owner.all("properties").flat_map(|list| list.all("property")) {
        let name = property.string("name");
        let value = match property.get("type").unwrap_or("string") {
            "string" => Property::String(property.get("value").unwrap_or(&property.text).into()),
            "int" => Property::Int(property.or("value", 0)?),
            "float" => Property::Float(property.or("value", 0.0)?),
            "bool" => Property::Bool(property.or("value", false)?),
            "color" => Property::Color(property.optional("value")?),
            "object" => Property::Object(property.or("value", 0)?),
            "class" => Property::Class(properties(property, sources)?),
            "file" => {
                let written = property.get("value").filter(|&written| written != ".");
                let file = written.map(|written| sources.optional("file", written, property.line));
                Property::File(file.transpose()?.map(|file| sources.reference(&file.path)))
            }
            other => {
                sources.unused(&format!("properties of the type {}", excerpt(other)), [name]);
                continue;
            }
        };
        all.insert(name, value);
    }
    Ok(all)
}
