//! Finds the uniforms, textures and samplers that a shader declares.

use rustc_hash::FxHashSet;
use wgpu::naga::{
    AddressSpace, Handle, ImageClass, ImageDimension, Module, Scalar, ScalarKind, Type, TypeInner,
    VectorSize,
};

use super::check::{ShaderError, UserText};
use super::inputs::{InputKind, NamedBinding, ShaderInputs, Uniform, UniformBlock};
use super::{GROUP, TIME_BINDING};

/// What remains of the minimum GPU limits after the engine's own bindings.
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
        if !text.contains(span) || global.space == AddressSpace::Private {
            continue;
        }
        let name = global.name.clone().unwrap_or_default();
        let reject = |cause: &str| Err(text.error(span, format!("`{name}` {cause}")));
        let binding = match &global.binding {
            Some(resource) if resource.group == GROUP && resource.binding < TIME_BINDING => {
                resource.binding
            }
            _ => {
                return reject(&format!(
                    "must be in @group({GROUP}), at a @binding under {TIME_BINDING}"
                ));
            }
        };
        if !bindings.insert(binding) {
            return reject(&format!("has @binding({binding}), which is taken"));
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
                    return reject("is over the limit of 16,384 bytes");
                }
                inputs.blocks.push(UniformBlock { binding, size, uniforms });
            }
            (_, TypeInner::Sampler { comparison: false }) => {
                inputs.samplers.push(NamedBinding { name: name.clone(), binding })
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
                inputs.textures.push(NamedBinding { name: name.clone(), binding });
            }
            _ => return reject("must be a uniform, a texture_2d<f32> or a sampler"),
        }
        if let Some(duplicate) = new_names.into_iter().find(|name| !names.insert(name.clone())) {
            return reject(&format!("declares a second input named `{duplicate}`"));
        }
        if inputs.blocks.len() > MAX_BLOCKS {
            return reject(&format!(
                "is past the limit of {MAX_BLOCKS} uniform variables; put them in a struct"
            ));
        }
        if inputs.textures.len().max(inputs.samplers.len()) > MAX_TEXTURES {
            return reject(&format!(
                "is past the limit of {MAX_TEXTURES} textures and as many samplers"
            ));
        }
    }
    Ok(inputs)
}

pub(super) fn is_vec4(ty: &TypeInner) -> bool {
    *ty == TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 }
}

fn kind_of(module: &Module, ty: Handle<Type>, name: &str) -> Option<InputKind> {
    use VectorSize::{Bi, Quad, Tri};
    let is_color = ["color", "colour", "tint"].iter().any(|end| name.to_lowercase().ends_with(end));
    Some(match module.types[ty].inner {
        TypeInner::Scalar(Scalar::F32) => InputKind::F32,
        TypeInner::Scalar(Scalar::I32) => InputKind::I32,
        TypeInner::Scalar(Scalar::U32) => InputKind::U32,
        TypeInner::Vector { size, scalar: Scalar::F32 } => match size {
            Bi => InputKind::Vec2,
            _ if is_color => InputKind::Color { has_alpha: size == Quad },
            Tri => InputKind::Vec3,
            Quad => InputKind::Vec4,
        },
        TypeInner::Matrix { columns: Quad, rows: Quad, scalar: Scalar::F32 } => InputKind::Mat4,
        _ => return None,
    })
}
