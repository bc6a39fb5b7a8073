// Shades with every point and spot light, for when clustering is off or not needed.

fn light_all_local(surface: Surface, to_eye: vec3f) -> vec3f {
    var sum = vec3f(0.0);
    for (var i = 0u; i < lighting.local_count; i++) {
        sum += light_local(surface, to_eye, i);
    }
    return sum;
}
