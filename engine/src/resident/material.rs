use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use glam::{uvec2, vec3};
use lampwick_shaders::{Declarations, UserShader, Variant};
use rustc_hash::FxHasher;

use super::{
    coverage::Coverage,
    custom::{Custom, Customs},
    factors::{Blending, MapPlacement, MaterialUniform, class_and_planes, factors},
    mipmaps::Content,
    textures::Textures,
};
use crate::{
    AlphaMode, Assets, Handle, Map, Material, Shading,
    error::Warnings,
    gpu::{Binding, Buffer, Gpu, Group, Recorder},
    scene::Occluder,
};

/// See `material.wesl`.
const CUT_OUT_BINDING: usize = 23;

pub(crate) struct ResidentMaterial {
    pub stamp: u64,
    /// Its class and maps, the coordinates that they follow, and the G-buffer planes that it needs.
    pub variant: Variant,
    pub blending: Blending,
    pub double_sided: bool,
    pub occluder: Occluder,
    /// The coordinates that its normal maps follow, if it has any.
    pub tangent_set: Option<usize>,
    pub texture_count: u32,
    pub shader: Option<Arc<UserShader>>,
    /// How far that may move a vertex, in metres.
    pub reach: f32,
    pub group: Group,
    _uniform: Option<Buffer>,
}

/// The maps that have an effect, in the order of their bindings, each with its flag and what it reads.
fn maps_of(material: &Material) -> [(Option<Map>, Variant, Content); 11] {
    let (maps, is_lit, is_pbr) = (&material.maps, material.shading != Shading::Unlit, material.shading == Shading::Pbr);
    let is_coated = is_pbr && material.clearcoat > 0.0;
    let only = |map: Option<Map>, condition: bool| map.filter(|_| condition);
    let albedo = match material.alpha_mode {
        AlphaMode::Blend | AlphaMode::Add => Content::Translucent,
        AlphaMode::Mask(cutoff) if cutoff > 0.0 => Content::CutOut,
        AlphaMode::Mask(_) | AlphaMode::Opaque => Content::Color,
    };
    [
        (maps.albedo, Variant::ALBEDO_MAP, albedo),
        (only(maps.normal, is_lit), Variant::NORMAL_MAP, Content::Data),
        (only(maps.metallic_roughness, is_pbr), Variant::METALLIC_ROUGHNESS_MAP, Content::Data),
        (only(maps.occlusion, is_lit), Variant::OCCLUSION_MAP, Content::Data),
        (maps.emission, Variant::EMISSION_MAP, Content::Color),
        (only(maps.specular, is_pbr), Variant::SPECULAR_MAP, Content::Data),
        (only(maps.specular_color, is_lit), Variant::SPECULAR_COLOR_MAP, Content::Color),
        (only(maps.clearcoat, is_coated), Variant::COAT_MAP, Content::Data),
        (only(maps.clearcoat_roughness, is_coated), Variant::COAT_ROUGHNESS_MAP, Content::Data),
        (only(maps.clearcoat_normal, is_coated), Variant::COAT_NORMAL_MAP, Content::Data),
        (only(maps.transmission, is_pbr && material.transmission > 0.0), Variant::TRANSMISSION_MAP, Content::Data),
    ]
}

/// A stamp that changes whenever the material, its shader or one of its textures does.
pub(super) fn stamp(assets: &Assets, handle: Handle<Material>) -> Option<u64> {
    let (material, stamp) = assets.stamped(handle)?;
    let mut hasher = FxHasher::default();
    (stamp, maps_of(material).map(|(map, ..)| Some(assets.stamped(map?.texture)?.1))).hash(&mut hasher);
    if let Some(custom) = &material.custom {
        assets.stamped(custom.shader).map(|(_, stamp)| stamp).hash(&mut hasher);
        custom.parameters.values().for_each(|value| {
            value.texture().and_then(|(texture, ..)| Some(assets.stamped(texture)?.1)).hash(&mut hasher)
        });
    }
    Some(hasher.finish())
}

impl ResidentMaterial {
    pub(super) fn upload(
        recorder: &mut Recorder<'_>,
        assets: &Assets,
        handle: Option<Handle<Material>>,
        (textures, customs): (&mut Textures, &mut Customs),
        warnings: &mut Warnings,
    ) -> Option<Self> {
        let name = handle.map(|handle| format!("material {handle:?}")).unwrap_or_default();
        let default = Material::default();
        let Some(material) = handle.map_or(Some(&default), |handle| assets.get(handle)) else {
            warnings.report(format_args!("{name} is not drawn: it was removed, or belongs to other assets"));
            return None;
        };
        let mut was_clamped = false;
        let (mut uniform, blending) = factors(material, &mut |value, most| {
            was_clamped |= !(0.0..=most).contains(&value);
            if value.is_nan() { 0.0 } else { value.clamp(0.0, most) }
        });
        if was_clamped {
            warnings.report(format_args!("{name} has a value that is NaN or out of range, which is clamped"));
        }

        let parts = (&mut *recorder.gpu, assets, &mut *textures);
        let custom = material
            .custom
            .as_ref()
            .and_then(|custom| customs.resolve(parts, custom, material.alpha_mode, (&name, warnings)));
        let mut bindings = vec![None; Declarations::FIRST_BINDING];
        bindings.extend(custom.iter().flat_map(|custom| custom.bindings.iter().cloned()));
        let maps = maps_of(material);
        let variant =
            bind_maps((recorder.gpu, assets, textures), maps, (&mut uniform, &mut bindings), (&name, warnings));

        let (group, buffer) = if let Some((custom, handle)) = custom.as_ref().zip(handle) {
            bindings[0] = Some(customs.uniform(recorder, handle, uniform, custom)?);
            (recorder.render_group(&bindings), None)
        } else {
            let usage = wgpu::BufferUsages::UNIFORM;
            let buffer = recorder.gpu.filled_buffer("a material", bytemuck::bytes_of(&uniform), usage).ok()?;
            bindings[0] = Some(Binding::Uniform(buffer.raw.clone()));
            (recorder.gpu.group(wgpu::ShaderStages::FRAGMENT, &bindings), Some(buffer))
        };
        Some(Self {
            stamp: handle.and_then(|handle| stamp(assets, handle)).unwrap_or(0),
            variant: variant
                | class_and_planes(material, &uniform, variant)
                | custom.as_ref().map_or(Variant::empty(), Custom::variant),
            blending,
            double_sided: material.double_sided,
            occluder: Occluder::of(material),
            tangent_set: maps[1].0.or(maps[9].0).map(|map| map.uv_set.min(1)),
            texture_count: texture_count(&bindings),
            reach: custom.as_ref().map_or(0.0, |custom| custom.reach),
            shader: custom.map(|custom| custom.shader),
            group,
            _uniform: buffer,
        })
    }
}

/// Places and binds the maps that can be, and returns their flags. `name` is what warnings call the material.
fn bind_maps(
    (gpu, assets, textures): (&mut Gpu, &Assets, &mut Textures),
    maps: [(Option<Map>, Variant, Content); 11],
    (uniform, bindings): (&mut MaterialUniform, &mut [Option<Binding>]),
    (name, warnings): (&str, &mut Warnings),
) -> Variant {
    let mut variant = Variant::empty();
    for (slot, (map, flag, content)) in maps.into_iter().enumerate() {
        let Some(map) = map else { continue };
        let is_sound = map.transform.is_finite() && map.strength.is_finite();
        let Some(view) = textures.view(gpu, assets, map.texture, content).filter(|_| is_sound) else {
            warnings
                .report(format_args!("{name} leaves out a map whose texture is gone or whose numbers aren't finite"));
            continue;
        };
        let [a, b, c, d, x, y] = map.transform.to_cols_array();
        let second_set = u32::from(map.uv_set > 0);
        uniform.maps[slot] = MapPlacement { u: vec3(a, c, x), second_set, v: vec3(b, d, y), strength: map.strength };
        variant |= if map.uv_set > 0 { Variant::UV1 } else { Variant::UV0 };
        let is_packed = |packed: Map| Map { strength: map.strength, ..packed } == map;
        if flag == Variant::OCCLUSION_MAP && maps[2].0.is_some_and(is_packed) {
            variant |= Variant::PACKED_OCCLUSION;
            continue;
        }
        // Lights, shadows and a mesh's pose may need six of a shader's textures, and five of its samplers.
        let most = gpu
            .limits
            .max_sampled_textures_per_shader_stage
            .min(gpu.limits.max_samplers_per_shader_stage.saturating_add(1));
        if texture_count(bindings) + 6 >= most {
            warnings.report(format_args!("{name} leaves out a map: the device can't bind that many"));
            continue;
        }
        variant |= flag;
        if let Some(last_level) = last_cut_out_level(content, view.texture()) {
            variant |= Variant::CUT_OUT_MAP;
            bindings[CUT_OUT_BINDING] = Some(Binding::Filtered(view.clone()));
            bindings[CUT_OUT_BINDING + 1] =
                Some(Binding::Sampler(textures.cut_out_sampler(gpu, map.sampler, last_level)));
        }
        bindings[1 + 2 * slot] = Some(Binding::Filtered(view));
        bindings[2 + 2 * slot] = Some(Binding::Sampler(textures.sampler(gpu, map.sampler)));
    }
    variant
}

/// The last mipmap that holes may be cut by, if the map cuts any.
fn last_cut_out_level(content: Content, texture: &wgpu::Texture) -> Option<u32> {
    match content {
        Content::CutOut => Some(Coverage::last_level(uvec2(texture.width(), texture.height()))),
        // Its shadow has holes. Its mipmaps hold mean opacities, for blending, which would thin that out.
        Content::Translucent => Some(0),
        Content::Data | Content::Color => None,
    }
}

fn texture_count(bindings: &[Option<Binding>]) -> u32 {
    bindings.iter().filter(|binding| matches!(binding, Some(Binding::Filtered(_)))).count() as u32
}
