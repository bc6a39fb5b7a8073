//! glTF's materials, textures and images.

use filbert_assets::model::{Alpha, Material, Shading, TextureSlot};
use filbert_assets::{Error, Filter, ImageSource, Result, Wrap};
use glam::Affine2;
use gltf_json::material::AlphaMode;
use gltf_json::texture::{Info, MagFilter, WrappingMode};
use gltf_json::validation::Checked;
use gltf_json::{self as json, Index};

use super::document::{Document, data_uri, known, lookup};
use crate::sources::Sources;

pub fn image(
    document: &Document<'_>,
    from: &json::Image,
    sources: &mut Sources,
) -> Result<ImageSource> {
    match (from.buffer_view, &from.uri) {
        (Some(view), _) => {
            let (bytes, _) = document.view(view)?;
            sources.bytes.spend(bytes.len() as u64)?;
            Ok(ImageSource::Embedded(bytes.to_vec()))
        }
        (None, Some(uri)) => match data_uri(uri) {
            Some(bytes) => bytes.map(ImageSource::Embedded),
            None => sources.image(uri, 0).map(ImageSource::File),
        },
        (None, None) => Err(Error::new("it has neither a `uri` nor a `bufferView`")),
    }
}

pub fn read(
    document: &Document<'_>,
    from: &json::Material,
    sources: &mut Sources,
) -> Result<Material> {
    let mut map = |info: &Option<Info>| {
        info.as_ref().map_or(Ok(None), |info| transformed_slot(document, info, sources))
    };
    let pbr = &from.pbr_metallic_roughness;
    let extensions = from.extensions.clone().unwrap_or_default();
    let strength = extensions.emissive_strength.map_or(1.0, |it| it.emissive_strength.0);
    let mut material = Material {
        shading: Shading::MetallicRoughness {
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            map: map(&pbr.metallic_roughness_texture)?,
        },
        base_color: pbr.base_color_factor.0,
        base_color_map: map(&pbr.base_color_texture)?,
        emissive: from.emissive_factor.0.map(|channel| channel * strength),
        emissive_map: map(&from.emissive_texture)?,
        alpha: match known(&from.alpha_mode, "alpha mode")? {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask => Alpha::Mask(from.alpha_cutoff.unwrap_or_default().0),
            AlphaMode::Blend => Alpha::Blend,
        },
        double_sided: from.double_sided,
        ..Material::plain(from.name.clone().unwrap_or_default())
    };
    // A specular-glossiness material is approximated by a non-metal of the same colour and gloss.
    if let Some(old) = &extensions.pbr_specular_glossiness {
        material.base_color = old.diffuse_factor.0;
        material.base_color_map = map(&old.diffuse_texture)?;
        let roughness = 1.0 - old.glossiness_factor.0;
        material.shading = Shading::MetallicRoughness { metallic: 0.0, roughness, map: None };
    }
    if extensions.unlit.is_some() {
        material.shading = Shading::Unlit;
    }
    // The parser drops the transforms of the normal and occlusion maps. In practice they equal the
    // base colour's, so that is used.
    let base = material.base_color_map;
    let like_base = |mut slot: TextureSlot| {
        let base = base.filter(|base| base.second_uvs == slot.second_uvs);
        slot.transform = base.unwrap_or(slot).transform;
        slot
    };
    if let Some(map) = &from.normal_texture {
        material.normal_map = slot(document, map.index, map.tex_coord, sources)?.map(like_base);
        material.normal_scale = map.scale;
    }
    if let Some(map) = &from.occlusion_texture {
        material.occlusion_map = slot(document, map.index, map.tex_coord, sources)?.map(like_base);
        material.occlusion_strength = map.strength.0;
    }
    Ok(material)
}

fn transformed_slot(
    document: &Document<'_>,
    info: &Info,
    sources: &mut Sources,
) -> Result<Option<TextureSlot>> {
    let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.as_ref());
    let set = transform.and_then(|transform| transform.tex_coord).unwrap_or(info.tex_coord);
    let mut slot = slot(document, info.index, set, sources)?;
    if let (Some(slot), Some(by)) = (&mut slot, transform) {
        // The angle is anticlockwise as seen, and v runs down.
        let (scale, angle, offset) = (by.scale.0.into(), -by.rotation.0, by.offset.0.into());
        slot.transform =
            Affine2::from_scale_angle_translation(scale, angle, offset).to_cols_array_2d();
    }
    Ok(slot)
}

fn slot(
    document: &Document<'_>,
    index: Index<json::Texture>,
    uv_set: u32,
    sources: &mut Sources,
) -> Result<Option<TextureSlot>> {
    let root = &document.root;
    let texture = lookup(&root.textures, index, "texture")?;
    // The parser gives this index to a texture that has no source.
    if texture.source.value() == u32::MAX as usize {
        sources.warn(0, format!("texture {index} has no PNG or JPEG image, and is left out"));
        return Ok(None);
    }
    lookup(&root.images, texture.source, "image")?;
    if uv_set > 1 {
        sources.warn(0, format!("Filbert does not use TEXCOORD_{uv_set} yet"));
    }
    let mut slot = TextureSlot::new(texture.source.value() as u32);
    slot.second_uvs = uv_set == 1;
    if let Some(index) = texture.sampler {
        let sampler = lookup(&root.samplers, index, "sampler")?;
        if sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)) {
            slot.filter = Filter::Nearest;
        }
        slot.wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
    }
    Ok(Some(slot))
}
