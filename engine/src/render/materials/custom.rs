//! What a material with a custom surface needs besides its factors and maps.

use std::sync::Arc;

use glam::Vec4;
use lampwick_shaders::{
    Declarations, GBufferKey, MaterialKey, MeshKey, UserShader, Variant, binding_number,
};
use rustc_hash::FxHashMap;

use super::{blocks::CustomRecord, mipmaps::Content, textures::Textures};
use crate::{
    AlphaMode, Assets, CustomSurface, Handle, Material, Parameter, Sampler, SurfaceShader,
    gpu::{Binding, Bindings, Gpu, RenderState},
    render::loader::Loader,
};

/// So that bounds stay finite.
const LONGEST_REACH: f32 = 1e6;

pub(super) struct SurfaceShaders {
    /// The last version of each that the device accepted.
    accepted: FxHashMap<Handle<SurfaceShader>, Arc<UserShader>>,
    trial: RenderState,
}

/// A custom surface, ready to be bound.
pub(super) struct Custom {
    pub shader: Arc<UserShader>,
    pub record: CustomRecord,
    pub bindings: Bindings,
}

impl Custom {
    /// Its code may bend normals, polish or glow, so it needs the G-buffer's planes for all of
    /// those.
    pub fn variant(&self) -> Variant {
        let declarations = &self.shader.declarations;
        Variant {
            material: MaterialKey::CUSTOM | MaterialKey::DISPLACED.when(declarations.displaces),
            mesh: MeshKey::UV0,
            gbuffer: GBufferKey::DETAIL_PLANE
                | GBufferKey::EMISSION_PLANE.when(declarations.shades),
            ..Variant::EMPTY
        }
    }
}

impl SurfaceShaders {
    pub fn new(trial: RenderState) -> Self {
        Self {
            accepted: FxHashMap::default(),
            trial,
        }
    }

    pub fn forget_stale(&mut self, assets: &Assets) {
        self.accepted
            .retain(|&handle, _| assets.get(handle).is_some());
    }

    /// `None` if the material has no shader that the device can run. `name` is what warnings call
    /// it.
    pub fn resolve(
        &mut self,
        loader: &mut Loader<'_>,
        textures: &mut Textures,
        material: &Material,
        name: &str,
    ) -> Option<Custom> {
        let (
            custom,
            Loader {
                gpu,
                assets,
                warnings,
            },
        ) = (material.custom.as_ref()?, loader);
        let mut warn = |problem: &str| warnings.report(format_args!("{name} {problem}"));
        let shader = self.shader(gpu, assets, custom.shader, &mut warn)?;
        let record = record_of(custom, &shader, &mut warn);

        // Only a surface that can be seen through may be using a colour's alpha as its coverage.
        let is_solid = material.alpha_mode == AlphaMode::Opaque && !shader.declarations.discards;
        let color = if is_solid {
            Content::Color
        } else {
            Content::Translucent
        };
        let mut bindings = Bindings::default();
        for (number, name) in (Declarations::FIRST_BINDING as u32..)
            .step_by(2)
            .zip(&shader.declarations.textures)
        {
            let given = custom.parameters.get(name).and_then(Parameter::texture);
            let found = given.and_then(|(handle, sampler, is_srgb)| {
                let content = if is_srgb { color } else { Content::Data };
                Some((textures.view(gpu, assets, handle, content)?, sampler))
            });
            let (view, sampler) = found.unwrap_or_else(|| {
                warn(&format!(
                    "has no texture for `{name}` in {}, or it is gone, so that is white",
                    shader.file
                ));
                (textures.white(gpu), Sampler::default())
            });
            bindings.set(number, Some(Binding::Filtered(view)));
            bindings.set(
                number + 1,
                Some(Binding::Sampler(textures.sampler(gpu, sampler))),
            );
        }
        Some(Custom {
            shader,
            record,
            bindings,
        })
    }

    fn shader(
        &mut self,
        gpu: &mut Gpu,
        assets: &Assets,
        handle: Handle<SurfaceShader>,
        warn: &mut impl FnMut(&str),
    ) -> Option<Arc<UserShader>> {
        let Some(SurfaceShader(latest)) = assets.get(handle) else {
            warn("does without its surface shader: that was removed, or belongs to other assets");
            return None;
        };
        match gpu.try_user_shader(latest, &self.trial, |device| {
            [None, Some(bare_layout(device, latest)), None]
        }) {
            Ok(()) => drop(self.accepted.insert(handle, latest.clone())),
            Err(error) => warn(&format!(
                "does without this version of {}, which the device refused: {error}",
                latest.file
            )),
        }
        self.accepted.get(&handle).cloned()
    }
}

fn record_of(
    custom: &CustomSurface,
    shader: &UserShader,
    warn: &mut impl FnMut(&str),
) -> CustomRecord {
    let (declarations, file) = (&shader.declarations, &shader.file);
    for (name, value) in &custom.parameters {
        let is_number = declarations
            .parameters
            .iter()
            .any(|(own, count)| own == name && *count == value.floats().len());
        if !(is_number || value.texture().is_some() && declarations.textures.contains(name)) {
            warn(&format!(
                "sets `{name}`, and {file} has no parameter of that name and type"
            ));
        }
    }
    let reach = if custom.reach >= 0.0 {
        custom.reach.min(LONGEST_REACH)
    } else {
        0.0
    };
    if reach != custom.reach {
        warn("has a reach that is NaN or out of range, which is clamped");
    }
    let mut parameters = [Vec4::ZERO; Declarations::MOST_PARAMETERS];
    for ((name, count), row) in declarations.parameters.iter().zip(&mut parameters) {
        match custom
            .parameters
            .get(name)
            .map(Parameter::floats)
            .filter(|floats| floats.len() == *count)
        {
            Some(floats) if floats.iter().all(|float| float.is_finite()) => {
                row.as_mut()[..*count].copy_from_slice(floats)
            }
            Some(_) => warn(&format!(
                "sets `{name}` to a value that isn't finite, which is taken for zero"
            )),
            None => {}
        }
    }
    CustomRecord {
        reach: if declarations.displaces { reach } else { 0.0 },
        _padding: [0.0; 3],
        parameters,
    }
}

/// That of a material with no maps and this shader. wgpu can't derive one if only one stage filters
/// a texture.
fn bare_layout(device: &wgpu::Device, user: &UserShader) -> wgpu::BindGroupLayout {
    use wgpu::BindingType::{Buffer, Sampler, Texture};
    let uniform = Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let texture = Texture {
        sample_type: Default::default(),
        view_dimension: Default::default(),
        multisampled: false,
    };
    let sampler = Sampler(wgpu::SamplerBindingType::Filtering);
    let textures = user
        .declarations
        .textures
        .iter()
        .flat_map(|_| [texture, sampler]);
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let slots = (Declarations::FIRST_BINDING as u32..)
        .zip(textures)
        .chain([(binding_number("material_block"), uniform)]);
    let entries: Vec<_> = slots
        .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        })
        .collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}
