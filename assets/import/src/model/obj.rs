//! Wavefront OBJ. It is parsed here, since the existing crates' errors have no line numbers.

use std::ops::Range;

use filbert_assets::model::{Material, Model, PartBuilder, Vertex, area_normal};
use filbert_assets::{Error, Result, excerpt};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::material::linear;
use super::mtl;
use super::triangulate::triangulate;
use crate::limits::{self, Budget};
use crate::sources::Sources;
use crate::text::{AtLine, number};

/// Indices from 0 of a position, texture coordinates and a normal.
#[derive(Clone, Copy)]
struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

struct Face {
    line: u32,
    corners: Range<usize>,
    state: FaceState,
}

/// The state that earlier statements have set for the faces that follow.
#[derive(Clone, Copy, Default)]
struct FaceState {
    object: usize,
    material: Option<u32>,
    /// Faces in the same smoothing group share their normals. 0 means no group.
    smoothing: u32,
}

#[derive(Default)]
struct Obj {
    positions: Vec<Vec3>,
    colors: Vec<Option<[f32; 4]>>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    corners: Vec<Corner>,
    faces: Vec<Face>,
    objects: Vec<String>,
    /// The names in `usemtl`, each with its index and its first line.
    materials: FxHashMap<String, (u32, u32)>,
    libraries: Vec<(String, u32)>,
    has_lines: bool,
    state: FaceState,
}

pub fn read(sources: &mut Sources) -> Result<Model> {
    let text = sources.read_text()?;
    let mut obj = Obj { objects: vec![sources.stem()], ..Obj::default() };
    let mut triangles = Budget::new(limits::TRIANGLES, "triangles");
    let mut last_line = 0;
    statements(&text, |line, keyword, rest| {
        last_line = line;
        obj.statement(line, keyword, rest, &mut triangles, sources)
    })?;
    if obj.positions.is_empty() {
        return Err(Error::new("this is not an OBJ model: it has no vertices"));
    }
    if obj.faces.is_empty() {
        sources.warn(0, "the model has vertices but no faces");
    } else if let Some(sign) = obj.sign_of_truncation(last_line, text.ends_with('\n')) {
        sources.warn(last_line, format!("the file seems to be cut short: {sign}"));
    }
    let mut model = Model::default();
    obj.add_materials(&mut model, sources)?;
    obj.add_meshes(&mut model)?;
    Ok(model)
}

/// Visits each statement of an OBJ or MTL file: its line, its keyword and the rest.
pub(super) fn statements(
    text: &str,
    mut visit: impl FnMut(u32, &str, &str) -> Result<()>,
) -> Result<()> {
    let mut lines = (1..).zip(text.lines());
    while let Some((line, first)) = lines.next() {
        let mut statement = std::borrow::Cow::from(without_comment(first));
        while statement.ends_with('\\') {
            let joined = statement.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(lines.next().map_or("", |(_, next)| without_comment(next)));
        }
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((&statement, ""));
        if !keyword.is_empty() {
            visit(line, &keyword.to_ascii_lowercase(), rest.trim()).at(line)?;
        }
    }
    Ok(())
}

/// Strips a line's comment. In a statement that holds a name, `#` needs a space on each side to
/// start one, since 3ds Max names materials like `Material #25`.
fn without_comment(line: &str) -> &str {
    let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\u{1a}');
    let names = ["usemtl", "newmtl", "mtllib", "map_", "o ", "g "];
    let has_name = names.iter().any(|keyword| line.starts_with(keyword));
    line[..line.find(if has_name { " # " } else { "#" }).unwrap_or(line.len())].trim_end()
}

impl Obj {
    fn statement(
        &mut self,
        line: u32,
        keyword: &str,
        rest: &str,
        triangles: &mut Budget,
        sources: &mut Sources,
    ) -> Result<()> {
        let numbers = || rest.split_whitespace().map(number).collect::<Result<Vec<_>>>();
        let too_few = |count| Error::new(format!("`{keyword}` needs {count}"));
        match keyword {
            "v" => {
                let [x, y, z, ref more @ ..] = numbers()?[..] else {
                    return Err(too_few("three numbers"));
                };
                self.positions.push(Vec3::new(x, y, z));
                self.colors.push(more.first_chunk().map(|&color| vertex_color(color)));
            }
            // Exporters write NaN in texture coordinates and normals where a face has no area.
            "vt" | "vn" => {
                let lenient = |word: &str| {
                    let special =
                        ["nan", "inf", "ind"].iter().any(|s| word.to_lowercase().contains(s));
                    if special { Ok(0.0) } else { number(word) }
                };
                let words =
                    rest.split_whitespace().map(|word| number(word).or_else(|_| lenient(word)));
                match (keyword, &words.collect::<Result<Vec<_>>>()?[..]) {
                    ("vt", &[u]) => self.uvs.push([u, 1.0]),
                    ("vt", &[u, v, ..]) => self.uvs.push([u, 1.0 - v]),
                    ("vt", _) => return Err(too_few("two numbers")),
                    (_, &[x, y, z, ..]) => self.normals.push([x, y, z]),
                    _ => return Err(too_few("three numbers")),
                }
            }
            "f" => {
                let count = rest.split_whitespace().count() as u64;
                if count < 3 {
                    sources.warn(line, "a face with fewer than three corners is left out");
                    return Ok(());
                }
                limits::check(count, limits::CORNERS, "corners of a face")?;
                triangles.spend(count - 2)?;
                let start = self.corners.len();
                for word in rest.split_whitespace() {
                    self.corners.push(self.corner(word)?);
                }
                self.faces.push(Face {
                    line,
                    corners: start..self.corners.len(),
                    state: self.state,
                });
            }
            "o" | "g" => {
                if sources.is_invalid(line) && rest.contains('%') {
                    sources.warn(line, "a name is garbled");
                }
                self.state.object = self.objects.len();
                self.objects.push(rest.to_owned());
            }
            "s" => self.state.smoothing = rest.parse().unwrap_or(u32::from(rest == "on")),
            "usemtl" => {
                let next = (self.materials.len() as u32, line);
                self.state.material = Some(self.materials.entry(rest.into()).or_insert(next).0);
            }
            "mtllib" => self.libraries.push((rest.to_owned(), line)),
            "l" | "p" => {
                self.has_lines = true;
                sources.warn(line, "Filbert does not use OBJ lines and points yet");
            }
            _ => sources.warn(line, format!("ignoring the statement {}", excerpt(keyword))),
        }
        Ok(())
    }

    /// Looks for a sign that the file was truncated. An OBJ has no end marker, but exporters end
    /// every line, and write faces after their vertices.
    fn sign_of_truncation(&self, last_line: u32, is_line_ended: bool) -> Option<&'static str> {
        let face = self.faces.last()?;
        let ends_with_whole_face = face.line == last_line && is_line_ended;
        let is_last_vertex = |corner: &Corner| corner.position as usize + 1 == self.positions.len();
        let fields =
            |at: usize| [self.corners[at].uv, self.corners[at].normal].map(|it| it.is_some());
        if ends_with_whole_face || self.has_lines {
            None
        } else if !self.corners.iter().any(is_last_vertex) {
            Some("no face uses its last vertex")
        } else {
            let is_short = fields(face.corners.start) != fields(face.corners.end - 1);
            (is_short && !is_line_ended).then_some("its last face is unfinished")
        }
    }

    fn corner(&self, word: &str) -> Result<Corner> {
        let bad = || Error::new(format!("{} is not a corner of a face", excerpt(word)));
        let mut fields = word.split('/');
        // Positive indices may point ahead, so they are checked once the file has been read.
        let mut index = |so_far: usize| match fields.next().filter(|field| !field.is_empty()) {
            None => Ok(None),
            Some(field) => {
                let written = field.parse::<i64>().map_err(|_| bad())?;
                let index = if written < 0 { so_far as i64 + written } else { written - 1 };
                let outside = || Error::new(format!("the index {written} is out of range"));
                u32::try_from(index).map(Some).map_err(|_| outside())
            }
        };
        Ok(Corner {
            position: index(self.positions.len())?.ok_or_else(bad)?,
            uv: index(self.uvs.len())?,
            normal: index(self.normals.len())?,
        })
    }

    fn add_materials(&self, model: &mut Model, sources: &mut Sources) -> Result<()> {
        let (mut defined, mut complete) = (FxHashMap::default(), true);
        for (written, line) in &self.libraries {
            for name in library_names(written, sources) {
                let library = sources.optional("material library", name, *line)?;
                let read = |sources: &mut Sources| mtl::read(sources, model);
                match library.found {
                    true => defined.extend(sources.within(&library.path, read)?),
                    false => complete = false,
                }
            }
        }
        let mut used: Vec<_> = self.materials.iter().collect();
        used.sort_by_key(|(_, (index, _))| index);
        for (name, &(_, line)) in used {
            model.materials.push(defined.remove(name).unwrap_or_else(|| {
                if complete {
                    sources.warn(line, format!("the material {} is not defined", excerpt(name)));
                }
                Material::plain(name)
            }));
        }
        Ok(())
    }

    fn positions_of(&self, face: &Face) -> Result<Vec<Vec3>> {
        let position = |corner: &Corner| item(&self.positions, corner.position, "position");
        self.corners[face.corners.clone()].iter().map(position).collect::<Result<_>>().at(face.line)
    }

    /// The normal of each position in each smoothing group, for corners that have none.
    fn smooth_normals(&self) -> Result<FxHashMap<(u32, u32), Vec3>> {
        let mut normals = FxHashMap::<_, Vec3>::default();
        for face in self.faces.iter().filter(|face| face.state.smoothing != 0) {
            let normal = area_normal(self.positions_of(face)?.into_iter());
            for corner in self.corners[face.corners.clone()].iter().filter(|c| c.normal.is_none()) {
                *normals.entry((corner.position, face.state.smoothing)).or_default() += normal;
            }
        }
        Ok(normals)
    }

    fn add_meshes(&self, model: &mut Model) -> Result<()> {
        let smooth = self.smooth_normals()?;
        for faces in self.faces.chunk_by(|a, b| a.state.object == b.state.object) {
            let mut parts = std::collections::BTreeMap::new();
            for face in faces {
                let material = face.state.material;
                let part = parts.entry(material).or_insert_with(|| PartBuilder::new(material));
                for index in triangulate(&self.positions_of(face)?) {
                    let corner = self.corners[face.corners.start + index as usize];
                    let shared = smooth.get(&(corner.position, face.state.smoothing));
                    part.push(self.vertex(corner, shared.copied()).at(face.line)?);
                }
            }
            let name = self.objects[faces[0].state.object].clone();
            model.add_object(name, parts.into_values().map(PartBuilder::finish).collect());
        }
        Ok(())
    }

    fn vertex(&self, corner: Corner, smooth_normal: Option<Vec3>) -> Result<Vertex> {
        // Some exporters write indices for attributes that they leave out altogether.
        let uv = corner.uv.filter(|_| !self.uvs.is_empty());
        let normal = corner.normal.filter(|_| !self.normals.is_empty());
        let normal = normal.map(|index| item(&self.normals, index, "normal")).transpose()?;
        Ok(Vertex {
            position: self.positions[corner.position as usize].into(),
            color: self.colors[corner.position as usize],
            uv: uv.map(|index| item(&self.uvs, index, "texture coordinate")).transpose()?,
            normal: normal.or(smooth_normal.map(Into::into)),
            ..Vertex::default()
        })
    }
}

/// The file names in an `mtllib` statement. It holds either one name, which may have spaces, or
/// several.
fn library_names<'a>(written: &'a str, sources: &Sources) -> Vec<&'a str> {
    let whole = written.trim_matches('"');
    if sources.exists(whole) {
        return vec![whole];
    }
    let written = written.split(" #").next().unwrap_or(written).trim();
    let words: Vec<_> = written.split_whitespace().map(|word| word.trim_matches('"')).collect();
    let several = words.iter().all(|word| word.to_lowercase().ends_with(".mtl"));
    if several { words } else { vec![written.trim_matches('"')] }
}

/// Converts a vertex colour to linear. Its channels run from 0 to 1, or from 0 to 255 as some
/// scanners write them.
fn vertex_color(color: [f32; 3]) -> [f32; 4] {
    let scale = if color.iter().any(|&channel| channel >= 2.0) { 255.0 } else { 1.0 };
    let [red, green, blue] = color.map(|channel| channel / scale);
    linear([red, green, blue, 1.0])
}

fn item<T: Copy>(list: &[T], index: u32, what: &str) -> Result<T> {
    list.get(index as usize).copied().ok_or_else(|| {
        let (number, count) = (u64::from(index) + 1, list.len());
        Error::new(format!("the face uses {what} {number}, but the file has {count}"))
    })
}
