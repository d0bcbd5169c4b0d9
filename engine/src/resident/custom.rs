//! What a material with a custom surface needs besides its factors and maps.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec4;
use lampwick_shaders::{Declarations, UserShader, Variant};
use rustc_hash::FxHashMap;

use super::{ResidentMesh, factors::MaterialUniform, mipmaps::Content, textures::Textures};
use crate::{
    AlphaMode, Assets, CustomSurface, Handle, Material, Parameter, Sampler, SurfaceShader,
    error::Warnings,
    gpu::{Binding, Gpu, Mirror, Recorder, RenderState, instance_rows},
};

/// So that bounds stay finite.
const LONGEST_REACH: f32 = 1e6;

#[derive(Default)]
pub(super) struct Customs {
    /// The last version of each shader that the device accepted.
    shaders: FxHashMap<Handle<SurfaceShader>, Arc<UserShader>>,
    /// These outlive changes to their materials, which may come on every frame.
    uniforms: FxHashMap<Handle<Material>, Mirror<CustomUniform>>,
}

/// `Material` in `material.wesl`, where it is `CUSTOM`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct CustomUniform {
    pub plain: MaterialUniform,
    pub reach: f32,
    padding: [f32; 3],
    pub parameters: [Vec4; Declarations::MOST_PARAMETERS],
}

/// A custom surface, ready to be bound.
pub(super) struct Custom {
    pub shader: Arc<UserShader>,
    /// Zero unless it moves vertices.
    pub reach: f32,
    parameters: [Vec4; Declarations::MOST_PARAMETERS],
    /// Each texture and then its sampler.
    pub bindings: Vec<Option<Binding>>,
}

impl Custom {
    /// Its code may bend normals, polish or glow, so it needs the G-buffer's planes for all of those.
    pub fn variant(&self) -> Variant {
        let declarations = &self.shader.declarations;
        (Variant::CUSTOM | Variant::UV0 | Variant::DETAIL_PLANE)
            | Variant::EMISSION_PLANE.when(declarations.shades)
            | Variant::DISPLACED.when(declarations.displaces)
    }
}

impl Customs {
    pub fn forget_stale(&mut self, assets: &Assets) {
        self.shaders.retain(|&handle, _| assets.get(handle).is_some());
        self.uniforms.retain(|&handle, _| assets.get(handle).is_some_and(|material| material.custom.is_some()));
    }

    /// `None` if it has no shader that the device can run. `name` is what warnings call its material.
    pub fn resolve(
        &mut self,
        (gpu, assets, textures): (&mut Gpu, &Assets, &mut Textures),
        custom: &CustomSurface,
        alpha_mode: AlphaMode,
        (name, warnings): (&str, &mut Warnings),
    ) -> Option<Custom> {
        let mut warn = |problem: &str| warnings.report(format_args!("{name} {problem}"));
        let shader = self.shader(gpu, assets, custom.shader, &mut warn)?;
        let (declarations, file) = (&shader.declarations, &shader.file);
        for (name, value) in &custom.parameters {
            let is_number =
                declarations.parameters.iter().any(|(own, count)| own == name && *count == value.floats().len());
            if !(is_number || value.texture().is_some() && declarations.textures.contains(name)) {
                warn(&format!("sets `{name}`, and {file} has no parameter of that name and type"));
            }
        }

        let reach = if custom.reach >= 0.0 { custom.reach.min(LONGEST_REACH) } else { 0.0 };
        if reach != custom.reach {
            warn("has a reach that is NaN or out of range, which is clamped");
        }
        let mut parameters = [Vec4::ZERO; Declarations::MOST_PARAMETERS];
        for ((name, count), row) in declarations.parameters.iter().zip(&mut parameters) {
            match custom.parameters.get(name).map(Parameter::floats).filter(|floats| floats.len() == *count) {
                Some(floats) if floats.iter().all(|float| float.is_finite()) => {
                    row.as_mut()[..*count].copy_from_slice(floats)
                }
                Some(_) => warn(&format!("sets `{name}` to a value that isn't finite, which is taken for zero")),
                None => {}
            }
        }

        // Only a surface that can be seen through may be using a colour's alpha as its coverage.
        let is_solid = alpha_mode == AlphaMode::Opaque && !declarations.discards;
        let color = if is_solid { Content::Color } else { Content::Translucent };
        let mut bindings = Vec::new();
        for name in &declarations.textures {
            let given = custom.parameters.get(name).and_then(Parameter::texture);
            let found = given.and_then(|(handle, sampler, is_srgb)| {
                let content = if is_srgb { color } else { Content::Data };
                Some((textures.view(gpu, assets, handle, content)?, sampler))
            });
            let (view, sampler) = found.unwrap_or_else(|| {
                warn(&format!("has no texture for `{name}` in {file}, or it is gone, so that is white"));
                (textures.white(gpu), Sampler::default())
            });
            bindings.extend([Binding::Filtered(view), Binding::Sampler(textures.sampler(gpu, sampler))].map(Some));
        }
        Some(Custom { reach: if declarations.displaces { reach } else { 0.0 }, shader, parameters, bindings })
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
        let trial = RenderState {
            shader: "shadows",
            variant: UserShader::TRIAL,
            buffers: ResidentMesh::layouts(UserShader::TRIAL, instance_rows(8)),
            depth: Some((wgpu::CompareFunction::Greater, true)),
            ..Default::default()
        };
        match gpu.try_user_shader(latest, &trial, |device| [None, Some(bare_layout(device, latest)), None]) {
            Ok(()) => drop(self.shaders.insert(handle, latest.clone())),
            Err(error) => {
                warn(&format!("does without this version of {}, which the device refused: {error}", latest.file))
            }
        }
        self.shaders.get(&handle).cloned()
    }

    /// A material's uniform, with these contents. It is copied in the frame's encoder, so that frames which share
    /// a submit each see their own values.
    pub fn uniform(
        &mut self,
        recorder: &mut Recorder<'_>,
        handle: Handle<Material>,
        plain: MaterialUniform,
        custom: &Custom,
    ) -> Option<Binding> {
        let new = || Mirror::buffer("a custom material", wgpu::BufferUsages::UNIFORM);
        let uniform = self.uniforms.entry(handle).or_insert_with(new);
        uniform.set(&[CustomUniform { plain, reach: custom.reach, padding: [0.0; 3], parameters: custom.parameters }]);
        uniform.upload(recorder).ok()
    }

    /// Sends it again if the encoder that held its last copy was dropped.
    pub fn refresh(&mut self, recorder: &mut Recorder<'_>, handle: Handle<Material>) {
        if let Some(uniform) = self.uniforms.get_mut(&handle) {
            uniform.upload(recorder).ok();
        }
    }
}

/// That of a material with no maps and this shader. wgpu can't derive one if only one stage filters a texture.
fn bare_layout(device: &wgpu::Device, user: &UserShader) -> wgpu::BindGroupLayout {
    use wgpu::BindingType::{Buffer, Sampler, Texture};
    let uniform = Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };
    let texture = Texture { sample_type: Default::default(), view_dimension: Default::default(), multisampled: false };
    let sampler = Sampler(wgpu::SamplerBindingType::Filtering);
    let textures = user.declarations.textures.iter().flat_map(|_| [texture, sampler]);
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let slots = (Declarations::FIRST_BINDING as u32..).zip(textures).chain([(0, uniform)]);
    let entries: Vec<_> =
        slots.map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}
