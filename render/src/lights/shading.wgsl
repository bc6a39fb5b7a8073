// How surfaces reflect light. Vectors are in world space, and colours are linear.

@group(2) @binding(0) var<uniform> lighting: Lighting;

const SURFACE_MATTE = 0u;
const SURFACE_BLINN_PHONG = 1u;
const SURFACE_METALLIC_ROUGHNESS = 2u;
const LIGHT_PI = 3.14159265;

// A point to be lit. Make one with `matte_surface`, `blinn_phong_surface` or
// `metallic_roughness_surface`.
struct Surface {
    position: vec3f,
    // The unit normal of the visible side.
    normal: vec3f,
    // The normal before normal mapping. Shadow lookups are offset along it, to prevent
    // self-shadowing.
    face_normal: vec3f,
    diffuse: vec3f,
    // The reflectance at normal incidence (F0).
    specular: vec3f,
    // Blinn-Phong's exponent, or the square of GGX's alpha.
    lobe: f32,
    // The fraction of the ambient light that reaches the surface.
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
    // Roughness has a minimum, since a point light's highlight on a perfect mirror would be too
    // small to cover a pixel.
    let rough = clamp(roughness, 0.045, 1.0);
    let alpha = rough * rough;
    let specular = mix(vec3f(0.04), base, metal);
    return Surface(position, normal, normal, base * (1.0 - metal), specular, alpha * alpha, 1.0, SURFACE_METALLIC_ROUGHNESS, true);
}

// The BRDF times pi.
fn light_brdf(surface: Surface, to_eye: vec3f, to_light: vec3f, n_dot_l: f32) -> vec3f {
    if surface.model == SURFACE_MATTE {
        return surface.diffuse;
    }
    let sum = to_eye + to_light;
    let half_vector = sum * inverseSqrt(max(dot(sum, sum), 1e-12));
    let n_dot_h = saturate(dot(surface.normal, half_vector));
    let lobe = surface.lobe;
    if surface.model == SURFACE_BLINN_PHONG {
        // The normalisation keeps the energy of a highlight constant as it gets tighter.
        return surface.diffuse + surface.specular * ((lobe + 8.0) / 8.0 * pow(max(n_dot_h, 1e-6), lobe));
    }
    // The BRDF of appendix B of the glTF specification.
    let n_dot_v = max(dot(surface.normal, to_eye), 1e-4);
    let denominator = (1.0 - n_dot_h * n_dot_h) + n_dot_h * n_dot_h * lobe;
    let cosines = vec2f(n_dot_l, n_dot_v);
    let masking = cosines + sqrt(lobe + (1.0 - lobe) * cosines * cosines);
    let grazing = 1.0 - saturate(dot(to_eye, half_vector));
    let fresnel = mix(surface.specular, vec3f(1.0), grazing * grazing * grazing * grazing * grazing);
    return mix(surface.diffuse, vec3f(lobe / (denominator * denominator * masking.x * masking.y)), fresnel);
}

// The light reflected from one point or spot light, with the falloffs that glTF recommends.
fn light_local(surface: Surface, to_eye: vec3f, index: u32) -> vec3f {
    let offset = lights[index].position - surface.position;
    let distance_squared = max(dot(offset, offset), 1e-8);
    // The square of the distance as a fraction of the range.
    let range_ratio2 = distance_squared * lights[index].falloff;
    let scaled_n_dot_l = dot(surface.normal, offset);
    if range_ratio2 >= 1.0 || scaled_n_dot_l <= 0.0 {
        return vec3f(0.0);
    }
    let light = lights[index];
    let inverse_distance = inverseSqrt(distance_squared);
    let to_light = offset * inverse_distance;
    let n_dot_l = scaled_n_dot_l * inverse_distance;
    let cone = saturate(dot(light.axis, to_light) + light.cone);
    var attenuation = (1.0 - range_ratio2 * range_ratio2) * cone * cone * n_dot_l * inverse_distance * inverse_distance;
    if light.shadow >= 0 && attenuation > 0.0 && surface.receives_shadows {
        attenuation *= shadow_local(surface, light, distance_squared * inverse_distance);
    }
    return light.color * attenuation * light_brdf(surface, to_eye, to_light, n_dot_l);
}

fn light_directional(surface: Surface, to_eye: vec3f, light: Light) -> vec3f {
    let n_dot_l = dot(surface.normal, light.axis);
    if n_dot_l <= 0.0 {
        return vec3f(0.0);
    }
    var attenuation = n_dot_l;
    if light.shadow >= 0 && surface.receives_shadows {
        attenuation *= shadow_directional(surface, light);
    }
    return light.color * attenuation * light_brdf(surface, to_eye, light.axis, n_dot_l);
}

fn light_ambient(direction: vec3f) -> vec3f {
    return mix(lighting.ground, lighting.sky, direction.y * 0.5 + 0.5);
}

// All the light that a surface reflects toward the camera.
fn shade(surface: Surface) -> vec3f {
    let to_eye = direction_to_eye(surface.position);
    var direct = light_all_local(surface, to_eye);
    for (var i = lighting.local_count; i < lighting.count; i++) {
        direct += light_directional(surface, to_eye, lights[i]);
    }
    var ambient = surface.diffuse * light_ambient(surface.normal);
    if surface.model == SURFACE_METALLIC_ROUGHNESS {
        ambient += surface.specular * light_ambient(reflect(-to_eye, surface.normal));
    }
    // Clamp the result, so that it fits in a half float.
    return min(direct / LIGHT_PI + ambient * surface.occlusion, vec3f(6e4));
}
