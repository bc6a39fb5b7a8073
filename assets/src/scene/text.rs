//! The `.scene` format.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use filbert_scene::StableId;
use rustc_hash::FxHashSet;

use super::prefab::items::{ADDED, is_added};
use super::prefab::{ADDED_ROOT, Instance, Part};
use super::{Extras, MissingParent, Origin, Scene, SceneComponent, SceneEntity};
use crate::data::Data;
use crate::data::syntax::{Comments, Entry, Format, Key, QuotedPath, Reader, Rows, first_repeat};
use crate::error::{Error, Place, Result};
use crate::limits;

const FORMAT: Format = Format { name: "scene", version: 3 };
const PROJECT: &str = "project";
const INDENT: &str = "    ";

impl Scene {
    /// Reads the text of a scene. For a file, use [`Project::load_scene`](crate::Project::load_scene).
    pub fn from_text(text: &str) -> Result<Self> {
        Self::parse(text, None).map(|(scene, _)| scene)
    }

    /// The text of a scene. For a file, use [`Project::save_scene`](crate::Project::save_scene).
    pub fn to_text(&self) -> String {
        Text { scene: self, project: None }.to_string()
    }

    /// Like [`to_text`](Self::to_text), but refuses a scene that would not load again.
    pub(crate) fn to_file_text(&self, project: Option<&str>) -> Result<String> {
        let text = Text { scene: self, project }.to_string();
        let refuse = |error: Error| Error::new(format!("cannot be saved: {}", error.cause()));
        self.depth_first().map_err(refuse)?;
        Self::parse(&text, None).map_err(refuse)?;
        Ok(text)
    }

    /// Parses a scene, and returns it with the path in its `project` line, if it has one.
    pub(crate) fn parse(text: &str, file: Option<&Path>) -> Result<(Self, Option<String>)> {
        let mut reader = Reader::new(text, FORMAT)?;
        let mut extras = Extras { opening_comments: reader.take_comments()?, ..Extras::default() };
        let (mut entities, mut project) = (Vec::<SceneEntity>::new(), None);
        while !reader.eat_word("end")? {
            if reader.eat_word("entity")? {
                if entities.len() == limits::ENTITIES {
                    let limit = limits::ENTITIES;
                    return Err(reader.error(format!("a scene holds at most {limit} entities")));
                }
                let length = entities.last().map_or(0, |last| last.components.len());
                entities.push(read_entity(&mut reader, length)?);
            } else if !reader.is_at_entry() {
                return Err(reader.expected("`entity`, or `end` as the last line"));
            } else {
                match reader.entry(&[PROJECT])? {
                    Entry { name, data: Data::String(path), comments, .. } if name == PROJECT => {
                        extras.opening_comments.extend(comments);
                        project = Some(path);
                    }
                    entry => extras.settings.push(entry.into()),
                }
            }
        }
        if reader.peek()?.is_some() {
            return Err(reader.expected("nothing after `end`"));
        }
        extras.closing_comments = reader.take_comments()?;

        let mut scene = Self { entities, extras, file: Origin(file.map(Path::to_owned)) };
        if scene.depth_first().is_err() {
            scene = scene.repaired()?;
        }
        Ok((scene, project))
    }

    /// Deals with repeated ids and missing parents, which a merge can leave. A cycle is an error.
    fn repaired(self) -> Result<Self> {
        let Self { entities, extras, file } = self;
        let mut seen = FxHashSet::default();
        let repeat = entities.iter().find(|entity| !seen.insert(entity.id));
        let repeat = repeat.map(|entity| (entity.line, entity.id.0));
        let mut scene = Self { extras, ..Self::from_entities(entities, file.0.as_deref()) };
        scene.set_aside_missing_parents();
        if let Some((line, id)) = repeat {
            let cause = format!("id {id} is used again; each repeat gets a new id");
            log::warn!("{}", scene.error(line, cause));
        }
        scene.depth_first()?;
        Ok(scene)
    }

    fn set_aside_missing_parents(&mut self) {
        let ids: FxHashSet<_> = self.entities.iter().map(|entity| entity.id).collect();
        for entity in &mut self.entities {
            if let Some(id) = entity.parent.take_if(|parent| !ids.contains(parent)) {
                let part = entity.parent_part.take();
                entity.missing_parent = Some(Box::new(MissingParent { id, part }));
            }
        }
    }

    /// The oldest format version that can hold this scene, so that older programs can read it too.
    /// Version 2 added prefabs, and version 3 added overrides that name their targets.
    fn format(&self) -> Format {
        let instances = self.entities.iter().filter_map(|entity| entity.instance.as_ref());
        let versions = instances.map(|instance| if instance.root.is_some() { 3 } else { 2 });
        Format { version: versions.max().unwrap_or(1), ..FORMAT }
    }
}

/// `length` is a guess at the number of its components.
fn read_entity(reader: &mut Reader<'_>, length: usize) -> Result<SceneEntity> {
    let line = reader.line();
    let mut entity = SceneEntity::new(reader.entity_id()?).at_line(line);
    if reader.eat_word("parent")? {
        entity.parent = Some(reader.entity_id()?);
        if reader.eat_word("part")? {
            entity.parent_part = Some(reader.entity_id()?);
        }
    }
    let prefab = if reader.eat_word("from")? { Some(reader.asset()?) } else { None };
    let root = if prefab.is_some() { read_root(reader)? } else { None };
    let mut parts = Vec::new();
    let body = read_body(reader, entity.id, line, length, prefab.is_some().then_some(&mut parts))?;
    (entity.components, entity.comments) = (body.components, body.comments);
    if let Some(prefab) = prefab {
        let overrides = parts.iter_mut().flat_map(|part| &mut part.components);
        for component in overrides.chain(&mut entity.components).filter(|it| is_added(&it.data)) {
            (component.is_added, component.data) =
                (true, Data::Struct(component.data.fields().to_vec()));
        }
        let mut seen = FxHashSet::default();
        if let Some(again) = parts.iter().find(|part| !seen.insert(part.id)) {
            let cause = format!("entity {} has part {} twice", entity.id, again.id);
            return Err(Place::line(again.line.0).error(cause));
        }
        let instance = Instance { prefab, root, order: body.order, parts, first_id: None };
        entity.instance = Some(Box::new(instance));
    } else if !body.order.is_empty() {
        return Err(Place::line(line).error("only an instance of a prefab has an `order`"));
    }
    Ok(entity)
}

/// Reads the block in braces of an entity or a part. `parts` is given only for an instance, and
/// receives its parts.
fn read_body(
    reader: &mut Reader<'_>,
    id: StableId,
    line: u32,
    length: usize,
    mut parts: Option<&mut Vec<Part>>,
) -> Result<Part> {
    reader.expect('{')?;
    let comments = reader.take_comments()?;
    let mut body = Part { id, comments, line: Origin(line), ..Part::default() };
    body.components.reserve_exact(length);
    while !reader.eat('}')? {
        if reader.is_at_entry() {
            body.components.push(reader.entry(&[])?.into());
        } else if reader.eat_word("entity")? || reader.eat_word("end")? {
            return Err(Place::line(line).error("this entity has no closing `}`"));
        } else if reader.eat_word("order")? {
            reader.expect('[')?;
            while !reader.eat(']')? {
                body.order.push(reader.entity_id()?);
                reader.eat(',')?;
            }
            reader.eat_on_line(',')?;
        } else if let Some(parts) = &mut parts
            && reader.eat_word("part")?
        {
            parts.push(read_part(reader)?);
        } else {
            body.components.push(reader.entry(&[])?.into());
        }
    }
    body.components.shrink_to_fit();
    body.comments.extend(reader.take_comments()?);
    reader.eat_on_line(',')?;
    if let Some(again) = first_repeat(&body.components, |component| &component.name) {
        let cause = format!("entity {id} has `{}` twice", again.name);
        return Err(Place::line(again.line.0).error(cause));
    }
    Ok(body)
}

fn read_root(reader: &mut Reader<'_>) -> Result<Option<StableId>> {
    if !reader.eat_word("root")? {
        return Ok(None);
    }
    if reader.eat_word("none")? { Ok(Some(ADDED_ROOT)) } else { reader.entity_id().map(Some) }
}

fn read_part(reader: &mut Reader<'_>) -> Result<Part> {
    let (line, id) = (reader.line(), reader.entity_id()?);
    if !reader.eat_word("removed")? {
        let root = read_root(reader)?;
        return Ok(Part { root, ..read_body(reader, id, line, 0, None)? });
    }
    reader.eat_on_line(',')?;
    let comments = reader.take_comments()?;
    Ok(Part { id, is_removed: true, comments, line: Origin(line), ..Part::default() })
}

impl From<Entry> for SceneComponent {
    fn from(Entry { name, data, line, comments }: Entry) -> Self {
        Self { comments, ..Self::new(name, data).at_line(line) }
    }
}

struct Text<'a> {
    scene: &'a Scene,
    project: Option<&'a str>,
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Scene { entities, extras, .. } = self.scene;
        let format = self.scene.format();
        writeln!(f, "{}{format}", Comments("", &extras.opening_comments))?;
        if let Some(project) = self.project {
            writeln!(f, "{PROJECT}: {}", QuotedPath(project))?;
        }
        write_lines(f, "", &extras.settings)?;
        for entity in entities {
            write!(f, "\n{}entity {}", Comments("", &entity.comments), entity.id.0)?;
            let missing = entity.missing_parent.as_ref().map(|it| (it.id, it.part));
            if let Some((parent, part)) =
                entity.parent.map(|it| (it, entity.parent_part)).or(missing)
            {
                write!(f, " parent {parent}")?;
                part.iter().try_for_each(|part| write!(f, " part {part}"))?;
            }
            if let Some(instance) = &entity.instance {
                write!(f, " from {}", instance.prefab)?;
                write_root(f, instance.root)?;
            }
            f.write_str(" {\n")?;
            write_lines(f, INDENT, &entity.components)?;
            if let Some(instance) = &entity.instance {
                write_order(f, INDENT, &instance.order)?;
                instance.parts.iter().try_for_each(|part| write_part(f, part))?;
            }
            f.write_str("}\n")?;
        }
        writeln!(f, "\n{}end", Comments("", &extras.closing_comments))
    }
}

fn write_part(f: &mut Formatter<'_>, part: &Part) -> fmt::Result {
    write!(f, "{}{INDENT}part {}", Comments(INDENT, &part.comments), part.id)?;
    if part.is_removed {
        return f.write_str(" removed\n");
    }
    write_root(f, part.root)?;
    f.write_str(" {\n")?;
    let indent = INDENT.repeat(2);
    write_lines(f, &indent, &part.components)?;
    write_order(f, &indent, &part.order)?;
    writeln!(f, "{INDENT}}}")
}

fn write_root(f: &mut Formatter<'_>, root: Option<StableId>) -> fmt::Result {
    match root {
        Some(ADDED_ROOT) => f.write_str(" root none"),
        Some(id) => write!(f, " root {id}"),
        None => Ok(()),
    }
}

fn write_order(f: &mut Formatter<'_>, indent: &str, order: &[StableId]) -> fmt::Result {
    let ids: Vec<_> = order.iter().map(|id| id.0).collect();
    if ids.is_empty() { Ok(()) } else { writeln!(f, "{indent}order {ids:?}") }
}

fn write_lines(f: &mut Formatter<'_>, indent: &str, lines: &[SceneComponent]) -> fmt::Result {
    lines.iter().try_for_each(|SceneComponent { name, data, is_added, comments, .. }| {
        write!(f, "{}{indent}{}: ", Comments(indent, comments), Key(name))?;
        if *is_added {
            write!(f, "{ADDED} ")?;
        }
        writeln!(f, "{}", Rows(indent, data))
    })
}
