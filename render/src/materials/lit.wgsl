// The `lit` function of the shader interface: the light that leaves a pixel, under the material's
// shading model.

fn lit(in: Fragment) -> vec3f {
    // Lines and points may have no normal.
    if material.shading == SHADING_UNLIT || all(in.normal == vec3f(0.0)) {
        return in.color.rgb + surface_inputs.emissive;
    }
    var surface = matte_surface(in.position, in.normal, in.color.rgb);
    if material.shading == SHADING_BLINN_PHONG {
        surface = blinn_phong_surface(in.position, in.normal, in.color.rgb, material.specular, material.shininess);
    } else if material.shading == SHADING_METALLIC_ROUGHNESS {
        surface = metallic_roughness_surface(in.position, in.normal, in.color.rgb, surface_inputs.metallic, surface_inputs.roughness);
    }
    surface.face_normal = surface_inputs.face_normal;
    surface.occlusion = surface_inputs.occlusion;
    surface.receives_shadows = receives_shadows;
    return shade(surface) + surface_inputs.emissive;
}
