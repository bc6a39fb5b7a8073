// Bloom, colour grading and tone mapping. Bloom downsamples the brightest light repeatedly, and
// then blends each level into the larger one above it. Every step conserves energy, so the glow has
// the same strength at any spread or resolution.

struct Settings {
    // The tint and the temperature, combined.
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
@group(0) @binding(3) var bloom_texture: texture_2d<f32>;

const MAX_HALF_FLOAT = vec3f(6e4);
const LUMINANCE = vec3f(0.2126, 0.7152, 0.0722);
const MIDDLE_GREY = 0.18;

// Scales a colour by the exposure. It also zeroes NaNs and negative values, since bloom would
// spread one NaN over the whole image. Only a test of the bits detects a NaN on every GPU.
fn apply_exposure(light: vec3f) -> vec3f {
    let is_valid = bitcast<vec3u>(light) <= vec3u(0x7f800000u);
    return min(min(select(vec3f(0.0), light, is_valid), MAX_HALF_FLOAT) * settings.exposure, MAX_HALF_FLOAT);
}

fn above_threshold(light: vec3f) -> vec3f {
    let peak = max(max(light.r, light.g), max(light.b, 1e-6));
    return light * (max(peak - settings.threshold, 0.0) / peak);
}

// One of four bilinear samples around `uv`, each `texels` away on both axes.
fn corner_sample(uv: vec2f, texels: f32, index: u32) -> vec3f {
    let side = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0 - 1.0;
    let offset = side * texels / vec2f(textureDimensions(picture));
    return textureSampleLevel(picture, picture_sampler, uv + offset, 0.0).rgb;
}

fn box_blur(uv: vec2f, texels: f32) -> vec3f {
    return (corner_sample(uv, texels, 0u) + corner_sample(uv, texels, 1u)
        + corner_sample(uv, texels, 2u) + corner_sample(uv, texels, 3u)) / 4.0;
}

@fragment
fn prefilter(pixel: Pixel) -> @location(0) vec4f {
    var sum = vec3f(0.0);
    for (var i = 0u; i < 4u; i++) {
        sum += above_threshold(apply_exposure(corner_sample(pixel.uv, 0.5, i)));
    }
    return vec4f(sum / 4.0, 1.0);
}

@fragment
fn downsample(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(box_blur(pixel.uv, 1.0), 1.0);
}

@fragment
fn upsample(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(box_blur(pixel.uv, 0.5), 1.0) * settings.spread;
}

fn color_grade(light: vec3f) -> vec3f {
    let tinted = light * settings.gain;
    let color = max(mix(vec3f(dot(tinted, LUMINANCE)), tinted, settings.saturation), vec3f(1e-9));
    return min(MIDDLE_GREY * pow(color / MIDDLE_GREY, vec3f(settings.contrast)), MAX_HALF_FLOAT);
}

// The Khronos PBR Neutral tone mapper.
fn neutral(light: vec3f) -> vec3f {
    let knee = 0.76;
    let darkest = min(min(light.r, light.g), min(light.b, 0.08));
    let color = light - (darkest - darkest * darkest / 0.16);
    let peak = max(color.r, max(color.g, color.b));
    if peak <= knee {
        return color;
    }
    let new_peak = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3f(new_peak), color * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
}

fn apply_curve(x: vec3f) -> vec3f {
    switch settings.curve {
        case 1u: { return neutral(x); }
        case 2u: { return x / (1.0 + x); }
        case 3u: { return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14); }
        default: { return x; }
    }
}

@fragment
fn tone_map(pixel: Pixel) -> @location(0) vec4f {
    let scene = picture_at(pixel.uv);
    var light = apply_exposure(scene.rgb);
    if settings.bloom > 0.0 {
        light += textureSampleLevel(bloom_texture, picture_sampler, pixel.uv, 0.0).rgb * settings.bloom;
    }
    return saturate(vec4f(apply_curve(color_grade(light)), scene.a));
}
