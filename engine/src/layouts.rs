//! Checks every struct that Rust and WGSL share against naga's layout of the WGSL one.

use std::mem::offset_of;

use lampwick_shaders::{UserShader, Variant, compile};
use wgpu::naga;

use crate::{
    frame::{
        EffectsUniform, FogUniform, Grid, Light, LightLook, LightPlace, MapPlace, ReflectionsUniform, Round,
        ViewUniform,
    },
    resident::{BakedUniform, CustomUniform, GridUniform, MapPlacement, MaterialUniform},
};

/// Panics unless the WGSL struct has this size, and exactly these members at these offsets.
fn assert_layout(modules: &[naga::Module], name: &str, size: usize, fields: &[(&str, usize)]) {
    let is_named = |ty: &&naga::Type| ty.name.as_ref().is_some_and(|mangled| mangled.ends_with(&format!("_{name}")));
    let found =
        modules.iter().flat_map(|module| module.types.iter()).map(|(_, ty)| ty).find(is_named).map(|ty| &ty.inner);
    let Some(naga::TypeInner::Struct { members, span }) = found else { panic!("no struct is named {name}") };
    let members: Vec<_> =
        members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
    assert_eq!((*span as usize, &members[..]), (size, fields), "{name}");
}

#[test]
fn rust_and_wgsl_lay_out_shared_structs_alike() {
    let modules = [
        ("forward", Variant::FORWARD | Variant::REFLECTIONS | Variant::BAKED | Variant::PROBED),
        ("output", Variant::BLOOM),
    ]
    .map(|(pass, variant)| naga::front::wgsl::parse_str(&compile(pass, variant).unwrap()).unwrap());
    macro_rules! check {
        ($rust:ty, $wgsl:literal: $($field:ident)*) => {{
            let fields = [$((stringify!($field), offset_of!($rust, $field))),*];
            assert_layout(&modules, $wgsl, size_of::<$rust>(), &fields);
            fields
        }};
    }
    check!(ViewUniform, "View": clip_from_relative eye exposure forward perspective film_corner near film_right
        depth_offset film_down depth_scale ambient sun_count background unculled_count size target_origin
        explained_pixel light_count atlas_texel round grid fog first_block baked);
    check!(Round, "Round": index count first_light end_light);
    check!(Grid, "Grid": blocks levels span cell_count clusters_per_block shards lights_per_invocation entries_start
        masks_start mask_capacity mask_workers sliced_blocks slicing level_right);
    check!(FogUniform, "Fog": color density albedo ground_density ground_level thinning anisotropy far);
    check!(Light, "Light": place look);
    check!(LightPlace, "LightPlace": position range);
    check!(LightLook, "LightLook": intensity record cone);
    check!(MapPlacement, "MapPlacement": u second_set v strength);
    let plain = check!(MaterialUniform, "Material": albedo emission metallic f0 specular roughness occlusion coat
        coat_roughness transmission cutoff translucent covers maps);
    let user = UserShader::new("still.wgsl", "fn displace(vertex: Vertex) -> Vertex { return vertex; }").unwrap();
    let custom = naga::front::wgsl::parse_str(&user.compile("shadows", UserShader::TRIAL).unwrap()).unwrap();
    let head = plain.map(|(name, offset)| (name, offset_of!(CustomUniform, plain) + offset));
    let tail = [("reach", offset_of!(CustomUniform, reach)), ("parameters", offset_of!(CustomUniform, parameters))];
    assert_layout(&[custom], "Material", size_of::<CustomUniform>(), &[&head[..], &tail].concat());
    check!(MapPlace, "MapPlace": corner layer scale);
    check!(ReflectionsUniform, "Reflections": environment turn texel to_sun sun_radius sun_disc environment_side probe_regions);
    check!(BakedUniform, "Baked": texel_size scale grid_count grids);
    check!(GridUniform, "ProbeGrid": corner row cell tiles_across counts diagonal);
    check!(EffectsUniform, "Effects": occlusion_radius occlusion_strength bloom exposure_aim exposure_range adaptation
        padding);

    for module in &modules {
        for (_, uniform) in module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::Uniform) {
            let size = module.types[uniform.ty].inner.size(module.to_ctx());
            assert_eq!(size % 16, 0, "WebGL2 refuses {:?}, which has {size} bytes", uniform.name);
        }
    }
}
