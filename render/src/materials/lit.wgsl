// The light that leaves a pixel, by its material's way of shading.

fn lit(in: Fragment) -> vec3f {
    // Lines and points may have no normal.
    if material.shading == SHADING_UNLIT || all(in.normal == vec3f(0.0)) {
        return in.color.rgb + finish.emissive;
    }
    var surface = matte_surface(in.position, in.normal, in.color.rgb);
    if material.shading == SHADING_BLINN_PHONG {
        surface = blinn_phong_surface(in.position, in.normal, in.color.rgb, material.specular, material.shininess);
    } else if material.shading == SHADING_METALLIC_ROUGHNESS {
        surface = metallic_roughness_surface(in.position, in.normal, in.color.rgb, finish.metallic, finish.roughness);
    }
    surface.face_normal = finish.face_normal;
    surface.occlusion = finish.occlusion;
    surface.receives_shadows = receives_shadows;
    return shade(surface) + finish.emissive;
}
