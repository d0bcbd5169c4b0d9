//! Checks every struct that Rust and WGSL share against naga's layout of the WGSL one.

use std::mem::offset_of;

use lampwick_shaders::{Variant, compile};
use wgpu::naga;

use crate::{
    frame::{Grid, Light, LightLook, LightPlace, ViewUniform},
    resident::{MapPlacement, MaterialUniform},
};

/// Panics unless the WGSL struct has this size, and exactly these members at these offsets.
fn assert_layout(module: &naga::Module, name: &str, size: usize, fields: &[(&str, usize)]) {
    let is_named = |ty: &&naga::Type| ty.name.as_ref().is_some_and(|mangled| mangled.ends_with(&format!("_{name}")));
    let found = module.types.iter().map(|(_, ty)| ty).find(is_named).map(|ty| &ty.inner);
    let Some(naga::TypeInner::Struct { members, span }) = found else { panic!("no struct is named {name}") };
    let members: Vec<_> =
        members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
    assert_eq!((*span as usize, &members[..]), (size, fields), "{name}");
}

#[test]
fn rust_and_wgsl_lay_out_shared_structs_alike() {
    let module = naga::front::wgsl::parse_str(&compile("forward", Variant::FORWARD).unwrap()).unwrap();
    macro_rules! check {
        ($rust:ty, $wgsl:literal: $($field:ident)*) => {
            assert_layout(&module, $wgsl, size_of::<$rust>(), &[$((stringify!($field), offset_of!($rust, $field))),*])
        };
    }
    check!(ViewUniform, "View": clip_from_relative eye exposure forward perspective film_corner near film_right
        depth_offset film_down depth_scale ambient sun_count background unculled_count size target_origin
        explained_pixel light_count atlas_texel grid);
    check!(Grid, "Grid": blocks levels span cell_count clusters_per_block shards lights_per_invocation entries_start
        masks_start mask_capacity mask_workers blended_blocks slicing level_right);
    check!(Light, "Light": place look);
    check!(LightPlace, "LightPlace": position range);
    check!(LightLook, "LightLook": intensity record cone);
    check!(MapPlacement, "MapPlacement": u second_set v strength);
    check!(MaterialUniform, "Material": albedo emission metallic f0 specular roughness occlusion coat coat_roughness
        transmission cutoff translucent covers maps);
}
