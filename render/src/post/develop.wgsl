// Bloom halves the brightest light again and again, then mixes each level into the one above.
// Every step keeps the total, so the glow is as strong at any spread or resolution.

struct Settings {
    // The tint and the temperature.
    gain: vec3f,
    exposure: f32,
    bloom: f32,
    threshold: f32,
    spread: f32,
    saturation: f32,
    contrast: f32,
    curve: u32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var glow: texture_2d<f32>;

const BRIGHTEST = vec3f(6e4);
const LUMINANCE = vec3f(0.2126, 0.7152, 0.0722);
const MIDDLE_GREY = 0.18;

// One NaN would spread over the whole picture. Only its bits show it on every GPU.
fn exposed(light: vec3f) -> vec3f {
    let is_light = bitcast<vec3u>(light) <= vec3u(0x7f800000u);
    return min(min(select(vec3f(0.0), light, is_light), BRIGHTEST) * settings.exposure, BRIGHTEST);
}

fn excess(light: vec3f) -> vec3f {
    let peak = max(max(light.r, light.g), max(light.b, 1e-6));
    return light * (max(peak - settings.threshold, 0.0) / peak);
}

// One of four bilinear samples round `uv`, each this many texels away on both axes.
fn corner(uv: vec2f, texels: f32, index: u32) -> vec3f {
    let side = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0 - 1.0;
    let offset = side * texels / vec2f(textureDimensions(picture));
    return textureSampleLevel(picture, picture_sampler, uv + offset, 0.0).rgb;
}

fn blurred(uv: vec2f, texels: f32) -> vec3f {
    return (corner(uv, texels, 0u) + corner(uv, texels, 1u) + corner(uv, texels, 2u) + corner(uv, texels, 3u)) / 4.0;
}

@fragment
fn extract(pixel: Pixel) -> @location(0) vec4f {
    var sum = vec3f(0.0);
    for (var i = 0u; i < 4u; i++) {
        sum += excess(exposed(corner(pixel.uv, 0.5, i)));
    }
    return vec4f(sum / 4.0, 1.0);
}

@fragment
fn shrink(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(blurred(pixel.uv, 1.0), 1.0);
}

@fragment
fn widen(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(blurred(pixel.uv, 0.5), 1.0) * settings.spread;
}

fn graded(light: vec3f) -> vec3f {
    let tinted = light * settings.gain;
    let color = max(mix(vec3f(dot(tinted, LUMINANCE)), tinted, settings.saturation), vec3f(1e-9));
    return min(MIDDLE_GREY * pow(color / MIDDLE_GREY, vec3f(settings.contrast)), BRIGHTEST);
}

// Khronos PBR Neutral.
fn neutral(light: vec3f) -> vec3f {
    let knee = 0.76;
    let least = min(min(light.r, light.g), min(light.b, 0.08));
    let color = light - (least - least * least / 0.16);
    let peak = max(color.r, max(color.g, color.b));
    if peak <= knee {
        return color;
    }
    let fitted = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3f(fitted), color * (fitted / peak), 1.0 / (0.15 * (peak - fitted) + 1.0));
}

fn tone_mapped(x: vec3f) -> vec3f {
    switch settings.curve {
        case 1u: { return neutral(x); }
        case 2u: { return x / (1.0 + x); }
        case 3u: { return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14); }
        default: { return x; }
    }
}

@fragment
fn develop(pixel: Pixel) -> @location(0) vec4f {
    let scene = picture_at(pixel.uv);
    var light = exposed(scene.rgb);
    if settings.bloom > 0.0 {
        light += textureSampleLevel(glow, picture_sampler, pixel.uv, 0.0).rgb * settings.bloom;
    }
    return saturate(vec4f(tone_mapped(graded(light)), scene.a));
}
