//! Finds the uniforms, textures and samplers that a shader declares.

use rustc_hash::FxHashSet;
use wgpu::naga::{
    AddressSpace, Handle, ImageClass, ImageDimension, Module, Scalar, ScalarKind, Type, TypeInner,
    VectorSize,
};

use super::check::{ShaderError, UserText};
use super::inputs::{Block, Kind, Named, ShaderInputs, Uniform};
use super::{CLOCK_BINDING, GROUP};

/// What is left of the least that a GPU offers, once the engine has taken its own.
const MAX_BLOCKS: usize = 6;
const MAX_TEXTURES: usize = 8;

pub(super) fn inputs(module: &Module, text: UserText<'_>) -> Result<ShaderInputs, ShaderError> {
    if let Some((first, _)) = module.overrides.iter().next() {
        return Err(text.error(
            module.overrides.get_span(first),
            "use a uniform or a `const`, not an `override`",
        ));
    }
    let mut inputs = ShaderInputs::default();
    let (mut bindings, mut names) = (FxHashSet::default(), FxHashSet::default());
    for (handle, global) in module.global_variables.iter() {
        let span = module.global_variables.get_span(handle);
        if !text.holds(span) || global.space == AddressSpace::Private {
            continue;
        }
        let name = global.name.clone().unwrap_or_default();
        let refuse = |cause: &str| Err(text.error(span, format!("`{name}` {cause}")));
        let binding = match &global.binding {
            Some(place) if place.group == GROUP && place.binding < CLOCK_BINDING => place.binding,
            _ => {
                return refuse(&format!(
                    "must be in @group({GROUP}), at a @binding under {CLOCK_BINDING}"
                ));
            }
        };
        if !bindings.insert(binding) {
            return refuse(&format!("has @binding({binding}), which is taken"));
        }
        let mut new_names = Vec::new();
        match (global.space, &module.types[global.ty].inner) {
            (AddressSpace::Uniform, inner) => {
                let members = match inner {
                    TypeInner::Struct { members, .. } => members
                        .iter()
                        .map(|it| (it.name.clone().unwrap_or_default(), it.ty, it.offset))
                        .collect(),
                    _ => vec![(name.clone(), global.ty, 0)],
                };
                let mut uniforms = Vec::new();
                for (name, ty, offset) in members {
                    let Some(kind) = kind_of(module, ty, &name) else {
                        let cause = format!(
                            "the uniform `{name}` must be an f32, i32, u32, vec2f, vec3f, vec4f or mat4x4f"
                        );
                        return Err(text.error(span, cause));
                    };
                    new_names.push(name.clone());
                    uniforms.push(Uniform { name, kind, offset: offset as usize });
                }
                let size = inner.size(module.to_ctx()) as usize;
                if size > 16 << 10 {
                    return refuse("is over the limit of 16,384 bytes");
                }
                inputs.blocks.push(Block { binding, size, uniforms });
            }
            (_, TypeInner::Sampler { comparison: false }) => {
                inputs.samplers.push(Named { name: name.clone(), binding })
            }
            (
                _,
                TypeInner::Image {
                    dim: ImageDimension::D2,
                    arrayed: false,
                    class: ImageClass::Sampled { kind: ScalarKind::Float, multi: false },
                },
            ) => {
                new_names.push(name.clone());
                inputs.textures.push(Named { name: name.clone(), binding });
            }
            _ => return refuse("must be a uniform, a texture_2d<f32> or a sampler"),
        }
        if let Some(repeat) = new_names.into_iter().find(|name| !names.insert(name.clone())) {
            return refuse(&format!("declares a second input named `{repeat}`"));
        }
        if inputs.blocks.len() > MAX_BLOCKS {
            return refuse(&format!(
                "is past the limit of {MAX_BLOCKS} uniform variables; put them in a struct"
            ));
        }
        if inputs.textures.len().max(inputs.samplers.len()) > MAX_TEXTURES {
            return refuse(&format!(
                "is past the limit of {MAX_TEXTURES} textures and as many samplers"
            ));
        }
    }
    Ok(inputs)
}

pub(super) fn is_vec4(ty: &TypeInner) -> bool {
    *ty == TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 }
}

fn kind_of(module: &Module, ty: Handle<Type>, name: &str) -> Option<Kind> {
    use VectorSize::{Bi, Quad, Tri};
    let is_color = ["color", "colour", "tint"].iter().any(|end| name.to_lowercase().ends_with(end));
    Some(match module.types[ty].inner {
        TypeInner::Scalar(Scalar::F32) => Kind::F32,
        TypeInner::Scalar(Scalar::I32) => Kind::I32,
        TypeInner::Scalar(Scalar::U32) => Kind::U32,
        TypeInner::Vector { size, scalar: Scalar::F32 } => match size {
            Bi => Kind::Vec2,
            _ if is_color => Kind::Color { has_alpha: size == Quad },
            Tri => Kind::Vec3,
            Quad => Kind::Vec4,
        },
        TypeInner::Matrix { columns: Quad, rows: Quad, scalar: Scalar::F32 } => Kind::Mat4,
        _ => return None,
    })
}
