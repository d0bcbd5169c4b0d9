// Works out a fragment's surface from its material.

import package::camera::projection::{direction_to_eye, distance_at, position_at};
import package::gbuffer::surface::{LEAST_METALLIC, LEAST_ROUGHNESS, LEVEL_ERROR, Surface, plain_surface};
import package::geometry::instance::Varyings;
import package::gpu::math::{storable, unit, unit_or};
import package::hooks::discard_if_asked;
import package::indirect::baked::{lightmap_light, probe_light};
import package::materials::custom::custom_surface;
import package::materials::material::{albedo_at, coat_map, coat_normal_map, coat_normal_sampler, coat_roughness_map, coat_roughness_sampler, coat_sampler, emission_map, emission_sampler, first_part_map, image_axes, material, material_block, metallic_roughness_map, metallic_roughness_sampler, normal_map, normal_sampler, occlusion_map, occlusion_sampler, read_map, select_material, specular_color_map, specular_color_sampler, specular_map, specular_sampler, transmission_map, transmission_sampler};
import package::shading::brdf::coat_weight;
import package::shading::view::view;
import package::user;

// `normal` is that of the side that is seen, and `side` is −1 for the back.
fn mapped_normal(texel: vec4f, slot: u32, normal: vec3f, tangent: vec4f, side: f32) -> vec3f {
    let bent = texel.xyz * 2.0 - 1.0;
    let lean = image_axes(slot) * bent.xy * material_block.maps[slot].strength;
    let along = unit(tangent.xyz - normal * dot(tangent.xyz, normal)) * side;
    let across = cross(normal, along) * (sign(tangent.w) * side);
    return unit_or(along * lean.x + across * lean.y + normal * bent.z, normal);
}

// Widens a lobe by the spread of its normal within the pixel (Tokuyoshi and Kaplanyan 2019).
fn smoothed_roughness(roughness: f32, normal: vec3f) -> f32 {
    const PIXEL_VARIANCE = 0.15;
    const MOST_ADDED = 0.18;
    let variance = PIXEL_VARIANCE * (dot(dpdx(normal), dpdx(normal)) + dot(dpdy(normal), dpdy(normal)));
    let alpha = roughness * roughness;
    return sqrt(sqrt(saturate(alpha * alpha + min(2.0 * variance, MOST_ADDED))));
}

// That of the side of the triangle that is seen.
fn facet_normal(position: vec3f) -> vec3f {
    let plane = unit_or(cross(unit(dpdx(position)), unit(dpdy(position))), -view.camera.forward);
    return select(-plane, plane, dot(plane, direction_to_eye(position)) >= 0.0);
}

// The mean height of the corners' tangent planes over a pixel (Hanika 2021). Normals that stray far from their
// triangle, as those smoothed around a box do, stand for no surface.
@if(CURVED && NORMALS)
fn bulge_at(in: Varyings, side: f32) -> f32 {
    let position = position_at(in.clip.xy, distance_at(in.clip.z));
    let plane = cross(dpdx(position), dpdy(position));
    let agreement = abs(dot(unit(plane), in.normal));
    return max(side * (in.plane_offset - dot(position, in.normal)) * saturate(10.0 * agreement - 7.5), 0.0);
}

struct Fragment {
    surface: Surface,
    opacity: f32,
    transmission: f32,
}

fn fragment_at(in: Varyings, front: bool) -> Fragment {
    select_material(in.material_and_level & 0xffffu);
    @if(MERGED) {
        material.albedo = vec4f(in.albedo_metallic.rgb, 1.0);
        material.metallic = in.albedo_metallic.a;
        material.roughness = in.roughness_and_first_map.x;
        @if(PART_MAPS) first_part_map = u32(in.roughness_and_first_map.y);
    }
    @if(UV0 || UV1) let uvs = in.uvs;
    @else let uvs = vec4f();
    var albedo = albedo_at(uvs);
    @if(COLORS || TINTED) albedo *= in.color;

    let side = select(-1.0, 1.0, front);
    @if(NORMALS) let normal = unit_or(in.normal, -view.camera.forward) * side;
    @else let normal = facet_normal(in.position);

    var surface = plain_surface(saturate(albedo.rgb), material.metallic, material.roughness, normal);
    surface.occlusion = material.occlusion;
    // A user's normals needn't match their shape, and a shadow that went by them would speckle.
    @if(DISPLACED) surface.mesh_normal = facet_normal(in.position);
    @if(LAYERS) surface.layers = in.layers;
    @if(UNSHADOWED) surface.receives_shadows = false;
    @if(NORMAL_MAP && TANGENTS) surface.normal = mapped_normal(read_map(normal_map, normal_sampler, 1u, uvs), 1u, normal, in.tangent, side);
    @if(METALLIC_ROUGHNESS_MAP) {
        let texel = read_map(metallic_roughness_map, metallic_roughness_sampler, 2u, uvs);
        surface.roughness *= texel.g;
        surface.metallic *= texel.b;
        @if(PACKED_OCCLUSION) surface.occlusion *= mix(1.0, texel.r, material_block.maps[3].strength);
    }
    @if(OCCLUSION_MAP) surface.occlusion *= mix(1.0, read_map(occlusion_map, occlusion_sampler, 3u, uvs).r, material_block.maps[3].strength);

    var emission = material.emission;
    @if(EMISSION_MAP) emission *= read_map(emission_map, emission_sampler, 4u, uvs).rgb;
    @if(TINTED) emission += in.emission;

    @if(CUSTOM) {
        let own = custom_surface(
            user::Fragment(in.position + view.camera.eye, normal, in.local, in.custom_uv, in.custom_color, direction_to_eye(in.position)),
            user::Surface(albedo.rgb, albedo.a, surface.metallic, surface.roughness, surface.normal, emission, surface.occlusion),
        );
        albedo = vec4f(own.albedo, own.opacity);
        emission = own.emission;
        surface.albedo = saturate(own.albedo);
        surface.normal = own.normal;
        surface.occlusion = own.occlusion;
        @if(!BLINN_PHONG) surface.metallic = own.metallic;
        @if(!BLINN_PHONG) surface.roughness = own.roughness;
    }
    @if(!BLINN_PHONG) surface.roughness = max(surface.roughness, LEAST_ROUGHNESS);
    // A shadow map may hold a finer level of detail, which may lie this far above this one.
    surface.bulge = select(0.0, LEVEL_ERROR * length(view.camera.film_down) / in.clip.w, in.material_and_level > 0xffffu);
    @if(CURVED && NORMALS) surface.bulge = max(surface.bulge, bulge_at(in, side));
    surface.bulge *= f32(surface.metallic < LEAST_METALLIC);
    @if(SMOOTH_HIGHLIGHTS && !BLINN_PHONG) surface.roughness = smoothed_roughness(surface.roughness, surface.normal);

    @if(FINISH_PLANE) {
        var f0 = material.f0;
        var specular = material.specular;
        @if(SPECULAR_MAP) specular *= read_map(specular_map, specular_sampler, 5u, uvs).a;
        @if(SPECULAR_COLOR_MAP) f0 *= read_map(specular_color_map, specular_color_sampler, 6u, uvs).rgb;
        surface.f0 = min(f0, vec3f(1.0)) * specular;
        surface.f90 = specular;
        @if(BLINN_PHONG) surface.blinn_phong = true;
    }
    @if(COATED) {
        surface.coat = material.coat;
        surface.coat_roughness = material.coat_roughness;
        @if(COAT_MAP) surface.coat *= read_map(coat_map, coat_sampler, 7u, uvs).r;
        @if(COAT_ROUGHNESS_MAP) surface.coat_roughness *= read_map(coat_roughness_map, coat_roughness_sampler, 8u, uvs).g;
        @if(COAT_NORMAL_MAP && TANGENTS) surface.coat_normal = mapped_normal(read_map(coat_normal_map, coat_normal_sampler, 9u, uvs), 9u, normal, in.tangent, side);
        surface.coat_roughness = max(surface.coat_roughness, LEAST_ROUGHNESS);
        @if(SMOOTH_HIGHLIGHTS) surface.coat_roughness = smoothed_roughness(surface.coat_roughness, surface.coat_normal);
        emission *= 1.0 - coat_weight(surface, direction_to_eye(in.position));
    }
    surface.emission = storable(emission * view.camera.exposure);
    @if(UNLIT) {
        surface.emission = storable(surface.emission + albedo.rgb);
        surface.albedo = vec3f();
        surface.roughness = 0.0;
    }

    var transmission = material.transmission;
    @if(TRANSMISSION_MAP) transmission *= read_map(transmission_map, transmission_sampler, 10u, uvs).r;
    @if(BAKED && (LIGHTMAPPED || PROBED)) {
        @if(LIGHTMAPPED) let light = lightmap_light(in.lightmap_place, front);
        @else let light = probe_light(view.camera.eye, in.position, surface.normal);
        let diffuse = surface.albedo * ((1.0 - surface.metallic) * (1.0 - transmission));
        surface.baked = vec4f(storable(light.rgb * view.camera.exposure * diffuse), light.a);
    }
    // These come last, because a pixel that is gone spoils the derivatives of its neighbours.
    @if(CUSTOM) discard_if_asked();
    @if(MASKED) if albedo.a < material.cutoff {
        discard;
    }
    return Fragment(surface, mix(1.0, saturate(albedo.a), material.translucent), transmission);
}
