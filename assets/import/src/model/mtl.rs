//! The material libraries of OBJ files.

use filbert_assets::model::{Material, Model, Shading, TextureSlot};
use filbert_assets::{Error, ImageSource, Result, Wrap, excerpt};

use super::material::{linear, set_bottom_left_transform, set_opacity};
use super::obj::statements;
use crate::sources::Sources;
use crate::text::number;

/// A material while its statements are read, in any order.
struct PendingMaterial {
    material: Material,
    specular: [f32; 3],
    shininess: f32,
    metallic: Option<f32>,
    roughness: Option<f32>,
    dissolve: Option<f32>,
    transparency: f32,
}

/// Reads a library's materials by name, adding their images to the model.
pub fn read(sources: &mut Sources, model: &mut Model) -> Result<Vec<(String, Material)>> {
    // An exporter with no materials to write may still create an empty file.
    if sources.file().metadata().is_ok_and(|file| file.len() == 0) {
        return Ok(Vec::new());
    }
    let mut pending: Vec<PendingMaterial> = Vec::new();
    statements(&sources.read_text()?, |line, keyword, rest| {
        if keyword == "newmtl" {
            pending.push(PendingMaterial::new(rest));
        } else if let Some(material) = pending.last_mut() {
            material.statement(line, keyword, rest, sources, model)?;
        }
        Ok(())
    })?;
    Ok(pending.into_iter().map(|it| (it.material.name.clone(), it.finish())).collect())
}

impl PendingMaterial {
    fn new(name: &str) -> Self {
        Self {
            material: Material::plain(name),
            specular: [0.0; 3],
            shininess: 1.0,
            metallic: None,
            roughness: None,
            dissolve: None,
            transparency: 0.0,
        }
    }

    fn statement(
        &mut self,
        line: u32,
        keyword: &str,
        rest: &str,
        sources: &mut Sources,
        model: &mut Model,
    ) -> Result<()> {
        let material = &mut self.material;
        let last = || number(rest.split_whitespace().last().unwrap_or_default());
        let mut map = || texture(rest, line, sources, model);
        match keyword {
            "kd" | "ks" | "ke" if rest.starts_with("spectral") || rest.starts_with("xyz") => {
                sources.warn(line, "Filbert does not use spectral or XYZ colours yet");
            }
            "kd" => material.base_color[..3].copy_from_slice(&color(rest)?),
            "ks" => self.specular = color(rest)?,
            "ke" => material.emissive = color(rest)?,
            "ns" => self.shininess = last()?.max(1.0),
            "d" => self.dissolve = Some(last()?),
            "tr" => self.transparency = last()?,
            "pm" => self.metallic = Some(last()?),
            "pr" => self.roughness = Some(last()?),
            "map_kd" => material.base_color_map = map()?.0,
            "map_ke" => material.emissive_map = map()?.0,
            // Blender and most others write normal maps as bump maps.
            "norm" | "map_bump" | "bump" => (material.normal_map, material.normal_scale) = map()?,
            _ if keyword.starts_with("map_") || ["disp", "decal", "refl"].contains(&keyword) => {
                sources.warn(line, format!("Filbert does not use {} maps yet", excerpt(keyword)));
            }
            // Other statements, such as `Ka`, `Ni` and `illum`, get no warning. Every exporter
            // writes them, whether or not they were set.
            _ => {}
        }
        Ok(())
    }

    fn finish(self) -> Material {
        let Self { mut material, specular, shininess, metallic, roughness, .. } = self;
        material.shading = match (metallic, roughness) {
            (None, None) => Shading::BlinnPhong { specular, shininess },
            _ => Shading::MetallicRoughness {
                metallic: metallic.unwrap_or(0.0),
                roughness: roughness.unwrap_or(1.0),
                map: None,
            },
        };
        // Some exporters write `Tr 1` or `d 0` for opaque, so a fully transparent material is taken
        // as opaque.
        let transparency = if self.transparency < 1.0 { self.transparency } else { 0.0 };
        set_opacity(
            &mut material,
            self.dissolve.filter(|&d| d > 0.0).unwrap_or(1.0 - transparency),
        );
        // A black colour would cancel its map, so it is taken to mean that the map alone gives the
        // colour.
        if material.base_color_map.is_some() && material.base_color[..3] == [0.0; 3] {
            material.base_color[..3].fill(1.0);
        }
        if material.emissive_map.is_some() && material.emissive == [0.0; 3] {
            material.emissive = [1.0; 3];
        }
        material
    }
}

fn color(text: &str) -> Result<[f32; 3]> {
    let [red, green, blue, _] =
        linear(match text.split_whitespace().map(number).collect::<Result<Vec<_>>>()?[..] {
            [grey] => [grey; 4],
            [red, green, blue, ..] => [red, green, blue, 1.0],
            _ => return Err(Error::new("a colour needs one number or three")),
        });
    Ok([red, green, blue])
}

/// Reads options and then a file's name, which may have spaces. Also gives the bump multiplier.
fn texture(
    mut rest: &str,
    line: u32,
    sources: &mut Sources,
    model: &mut Model,
) -> Result<(Option<TextureSlot>, f32)> {
    fn split(text: &str) -> Option<(&str, &str)> {
        text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()))
    }
    let (mut scale, mut offset, mut bump, mut wrap) = ([1.0; 2], [0.0; 2], [1.0], Wrap::Repeat);
    while let Some((option, after)) = split(rest).filter(|(word, _)| word.starts_with('-')) {
        rest = after;
        let numbers: &mut [f32] = match option {
            "-s" => &mut scale,
            "-o" => &mut offset,
            "-bm" => &mut bump,
            "-t" | "-mm" => &mut [],
            _ => {
                let (word, after) = split(rest).unwrap_or_default();
                if (option, word) == ("-clamp", "on") {
                    wrap = Wrap::Clamp;
                }
                rest = after;
                continue;
            }
        };
        for index in 0..if option == "-bm" { 1 } else { 3 } {
            let Some((Ok(value), after)) = split(rest).map(|(word, after)| (number(word), after))
            else {
                break;
            };
            if let Some(number) = numbers.get_mut(index) {
                *number = value;
            }
            rest = after;
        }
    }
    let name = rest.trim_matches('"');
    if name.is_empty() || name == "." {
        return Ok((None, 1.0));
    }
    let mut slot = TextureSlot::new(model.add_image(ImageSource::File(sources.image(name, line)?)));
    slot.wrap = [wrap; 2];
    set_bottom_left_transform(&mut slot, [[scale[0], 0.0], [0.0, scale[1]], offset]);
    Ok((Some(slot), bump[0]))
}
