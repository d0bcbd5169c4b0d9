//! Binds a material's maps, each in its texture slot.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, uvec2, vec3};
use lampwick_shaders::{MaterialKey, MeshKey, Variant};

use super::{coverage::Coverage, mipmaps::Content, textures::Textures};
use crate::{
    AlphaMode, Map, Material, Shading,
    gpu::{Binding, Bindings, Gpu, test_layout},
    render::loader::Loader,
};

/// Lights, shadows and a mesh's pose may need six of a shader's textures, and five of its samplers.
const RESERVED_TEXTURES: u32 = 6;

/// See `material.wesl`, whose `read_map` takes a slot's index in this.
pub(super) type Placements = [MapPlacement; 11];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct MapPlacement {
    u: Vec3,
    set_and_rank: u32,
    v: Vec3,
    strength: f32,
}

test_layout!(placement_layout: MapPlacement = "MapPlacement" in "gbuffer" => u set_and_rank v strength);

pub(super) struct TextureSlot {
    /// `None` if the material has none, or it would have no effect.
    pub map: Option<Map>,
    pub flag: MaterialKey,
    pub content: Content,
    /// Those of its texture and its sampler in the shaders.
    names: [&'static str; 2],
}

pub(super) fn slots_of(material: &Material) -> [TextureSlot; 11] {
    use Content::{Color, Data};
    let (maps, is_lit, is_pbr) = (
        &material.maps,
        material.shading != Shading::Unlit,
        material.shading == Shading::Pbr,
    );
    let (is_coated, is_glass) = (
        is_pbr && material.clearcoat > 0.0,
        is_pbr && material.transmission > 0.0,
    );
    let albedo = match material.alpha_mode {
        AlphaMode::Blend | AlphaMode::Add => Content::Translucent,
        AlphaMode::Mask(cutoff) if cutoff > 0.0 => Content::CutOut,
        AlphaMode::Mask(_) | AlphaMode::Opaque => Color,
    };
    macro_rules! slot {
        ($name:literal, $flag:ident, $content:expr, $map:expr, $has_effect:expr) => {
            TextureSlot {
                map: $map.filter(|_| $has_effect),
                flag: MaterialKey::$flag,
                content: $content,
                names: [concat!($name, "_map"), concat!($name, "_sampler")],
            }
        };
    }
    [
        slot!("albedo", ALBEDO_MAP, albedo, maps.albedo, true),
        slot!("normal", NORMAL_MAP, Data, maps.normal, is_lit),
        slot!(
            "metallic_roughness",
            METALLIC_ROUGHNESS_MAP,
            Data,
            maps.metallic_roughness,
            is_pbr
        ),
        slot!("occlusion", OCCLUSION_MAP, Data, maps.occlusion, is_lit),
        slot!("emission", EMISSION_MAP, Color, maps.emission, true),
        slot!("specular", SPECULAR_MAP, Data, maps.specular, is_pbr),
        slot!(
            "specular_color",
            SPECULAR_COLOR_MAP,
            Color,
            maps.specular_color,
            is_lit
        ),
        slot!("coat", COAT_MAP, Data, maps.clearcoat, is_coated),
        slot!(
            "coat_roughness",
            COAT_ROUGHNESS_MAP,
            Data,
            maps.clearcoat_roughness,
            is_coated
        ),
        slot!(
            "coat_normal",
            COAT_NORMAL_MAP,
            Data,
            maps.clearcoat_normal,
            is_coated
        ),
        slot!(
            "transmission",
            TRANSMISSION_MAP,
            Data,
            maps.transmission,
            is_glass
        ),
    ]
}

pub(super) struct BoundMaps {
    /// The maps' flags, and the sets of coordinates that they follow.
    pub variant: Variant,
    pub placements: Placements,
    pub bindings: Bindings,
    /// Those in `bindings`, by rank.
    pub textures: Vec<wgpu::TextureView>,
    pub samplers: Vec<wgpu::Sampler>,
    /// The set that its normal maps follow, if it has any.
    pub tangent_set: Option<usize>,
}

/// Adds the maps that can be bound to `bindings`. `name` is what warnings call the material.
pub(super) fn bind(
    loader: &mut Loader<'_>,
    textures: &mut Textures,
    material: &Material,
    bindings: Bindings,
    name: &str,
) -> BoundMaps {
    let slots = slots_of(material);
    let map_in = |flags: MaterialKey| {
        slots
            .iter()
            .filter(|slot| flags.contains(slot.flag))
            .find_map(|slot| slot.map)
    };
    let tangent_set =
        map_in(MaterialKey::NORMAL_MAP | MaterialKey::COAT_NORMAL_MAP).map(|map| map.uv_set.min(1));
    let mut bound = BoundMaps {
        variant: Variant::EMPTY,
        placements: Zeroable::zeroed(),
        bindings,
        textures: Vec::new(),
        samplers: Vec::new(),
        tangent_set,
    };
    for (index, slot) in slots.iter().enumerate() {
        let Some(map) = slot.map else { continue };
        let is_sound = map.transform.is_finite() && map.strength.is_finite();
        let Some(view) = textures
            .view(loader.gpu, loader.assets, map.texture, slot.content)
            .filter(|_| is_sound)
        else {
            loader.warnings.report(format_args!(
                "{name} leaves out a map whose texture is gone or whose numbers aren't finite"
            ));
            continue;
        };
        let [a, b, c, d, x, y] = map.transform.to_cols_array();

        bound.placements[index] = MapPlacement {
            u: vec3(a, c, x),
            set_and_rank: u32::from(map.uv_set > 0) | (bound.textures.len() as u32) << 1,
            v: vec3(b, d, y),
            strength: map.strength,
        };
        bound.variant.mesh |= if map.uv_set > 0 {
            MeshKey::UV1
        } else {
            MeshKey::UV0
        };
        let is_same = |packed: Map| {
            Map {
                strength: map.strength,
                ..packed
            } == map
        };
        if slot.flag == MaterialKey::OCCLUSION_MAP
            && map_in(MaterialKey::METALLIC_ROUGHNESS_MAP).is_some_and(is_same)
        {
            bound.variant.material |= MaterialKey::PACKED_OCCLUSION;
        } else if bound.bindings.texture_count() + RESERVED_TEXTURES >= most_textures(loader.gpu) {
            loader.warnings.report(format_args!(
                "{name} leaves out a map: the device can't bind that many"
            ));
        } else {
            bound.add(
                slot.flag,
                slot.names,
                &view,
                textures.sampler(loader.gpu, map.sampler),
            );
            if let Some(last_level) = last_cut_out_level(slot.content, view.texture()) {
                let sampler = textures.cut_out_sampler(loader.gpu, map.sampler, last_level);
                bound.add(
                    MaterialKey::CUT_OUT_MAP,
                    ["cut_out_map", "cut_out_sampler"],
                    &view,
                    sampler,
                );
            }
        }
    }
    bound
}

impl BoundMaps {
    fn add(
        &mut self,
        flag: MaterialKey,
        names: [&str; 2],
        view: &wgpu::TextureView,
        sampler: wgpu::Sampler,
    ) {
        self.variant.material |= flag;
        self.textures.push(view.clone());
        self.samplers.push(sampler.clone());
        self.bindings = std::mem::take(&mut self.bindings)
            .with(names[0], Binding::filtered(view))
            .with(names[1], Binding::Sampler(sampler));
    }
}

fn most_textures(gpu: &Gpu) -> u32 {
    gpu.limits
        .max_sampled_textures_per_shader_stage
        .min(gpu.limits.max_samplers_per_shader_stage.saturating_add(1))
}

/// The last mipmap that holes may be cut by, if the map cuts any.
fn last_cut_out_level(content: Content, texture: &wgpu::Texture) -> Option<u32> {
    match content {
        Content::CutOut => Some(Coverage::last_level(uvec2(
            texture.width(),
            texture.height(),
        ))),
        // Its shadow has holes. Its mipmaps hold mean opacities, for blending, which would thin
        // that out.
        Content::Translucent => Some(0),
        Content::Data | Content::Color => None,
    }
}
