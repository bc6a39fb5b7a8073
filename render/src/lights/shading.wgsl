// How surfaces reflect light. Vectors are in world space, and colours are linear.

@group(2) @binding(0) var<uniform> lighting: Lighting;

const SURFACE_MATTE = 0u;
const SURFACE_BLINN_PHONG = 1u;
const SURFACE_METALLIC_ROUGHNESS = 2u;
const LIGHT_PI = 3.14159265;

// Made by one of the three functions below.
struct Surface {
    position: vec3f,
    // Of unit length, on the side that is seen.
    normal: vec3f,
    // The same before any normal map, which keeps the surface from shadowing itself.
    face_normal: vec3f,
    diffuse: vec3f,
    // The reflectance when seen head on.
    specular: vec3f,
    // Blinn-Phong's exponent, or the square of GGX's alpha.
    lobe: f32,
    // The share of the ambient light that arrives.
    occlusion: f32,
    model: u32,
    receives_shadows: bool,
}

fn matte_surface(position: vec3f, normal: vec3f, color: vec3f) -> Surface {
    return Surface(position, normal, normal, color, vec3f(0.0), 1.0, 1.0, SURFACE_MATTE, true);
}

fn blinn_phong_surface(position: vec3f, normal: vec3f, diffuse: vec3f, specular: vec3f, shininess: f32) -> Surface {
    return Surface(position, normal, normal, diffuse, specular, max(shininess, 1.0), 1.0, SURFACE_BLINN_PHONG, true);
}

fn metallic_roughness_surface(position: vec3f, normal: vec3f, base: vec3f, metallic: f32, roughness: f32) -> Surface {
    let metal = saturate(metallic);
    // A perfect mirror would show a point of light nowhere.
    let rough = clamp(roughness, 0.045, 1.0);
    let alpha = rough * rough;
    let specular = mix(vec3f(0.04), base, metal);
    return Surface(position, normal, normal, base * (1.0 - metal), specular, alpha * alpha, 1.0, SURFACE_METALLIC_ROUGHNESS, true);
}

// The share of the light from one direction that leaves toward the eye, times pi.
fn light_reflected(surface: Surface, to_eye: vec3f, to_light: vec3f, facing: f32) -> vec3f {
    if surface.model == SURFACE_MATTE {
        return surface.diffuse;
    }
    let sum = to_eye + to_light;
    let halfway = sum * inverseSqrt(max(dot(sum, sum), 1e-12));
    let aligned = saturate(dot(surface.normal, halfway));
    let lobe = surface.lobe;
    if surface.model == SURFACE_BLINN_PHONG {
        // Scaled so that a tighter highlight holds the same energy.
        return surface.diffuse + surface.specular * ((lobe + 8.0) / 8.0 * pow(max(aligned, 1e-6), lobe));
    }
    // Appendix B of the glTF specification.
    let seen = max(dot(surface.normal, to_eye), 1e-4);
    let spread = (1.0 - aligned * aligned) + aligned * aligned * lobe;
    let cosines = vec2f(facing, seen);
    let masking = cosines + sqrt(lobe + (1.0 - lobe) * cosines * cosines);
    let grazing = 1.0 - saturate(dot(to_eye, halfway));
    let fresnel = mix(surface.specular, vec3f(1.0), grazing * grazing * grazing * grazing * grazing);
    return mix(surface.diffuse, vec3f(lobe / (spread * spread * masking.x * masking.y)), fresnel);
}

// From a point or spot light, with the falloffs that glTF recommends.
fn light_local(surface: Surface, to_eye: vec3f, index: u32) -> vec3f {
    let offset = lights[index].position - surface.position;
    let distance_squared = max(dot(offset, offset), 1e-8);
    let reach = distance_squared * lights[index].falloff;
    let toward = dot(surface.normal, offset);
    if reach >= 1.0 || toward <= 0.0 {
        return vec3f(0.0);
    }
    let light = lights[index];
    let nearness = inverseSqrt(distance_squared);
    let to_light = offset * nearness;
    let facing = toward * nearness;
    let cone = saturate(dot(light.axis, to_light) + light.cone);
    var share = (1.0 - reach * reach) * cone * cone * facing * nearness * nearness;
    if light.shadow >= 0 && share > 0.0 && surface.receives_shadows {
        share *= shadow_local(surface, light, distance_squared * nearness);
    }
    return light.color * share * light_reflected(surface, to_eye, to_light, facing);
}

fn light_directional(surface: Surface, to_eye: vec3f, light: Light) -> vec3f {
    let facing = dot(surface.normal, light.axis);
    if facing <= 0.0 {
        return vec3f(0.0);
    }
    var share = facing;
    if light.shadow >= 0 && surface.receives_shadows {
        share *= shadow_directional(surface, light);
    }
    return light.color * share * light_reflected(surface, to_eye, light.axis, facing);
}

fn light_ambient(direction: vec3f) -> vec3f {
    return mix(lighting.ground, lighting.sky, direction.y * 0.5 + 0.5);
}

// All the light that a surface reflects toward the camera.
fn shade(surface: Surface) -> vec3f {
    let to_eye = toward_eye(surface.position);
    var direct = light_all_local(surface, to_eye);
    for (var i = lighting.local_count; i < lighting.count; i++) {
        direct += light_directional(surface, to_eye, lights[i]);
    }
    var ambient = surface.diffuse * light_ambient(surface.normal);
    if surface.model == SURFACE_METALLIC_ROUGHNESS {
        ambient += surface.specular * light_ambient(reflect(-to_eye, surface.normal));
    }
    // More would be infinite in a half float.
    return min(direct / LIGHT_PI + ambient * surface.occlusion, vec3f(6e4));
}
