//! What a material with a custom surface needs besides its factors and maps.

use std::sync::Arc;

use glam::Vec4;
use lampwick_shaders::{Outline, UserShader, Variant};
use rustc_hash::FxHashMap;

use super::{ResidentMesh, textures::Textures};
use crate::{
    Assets, CustomSurface, Handle, Material, Parameter, Sampler, SurfaceShader,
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
    uniforms: FxHashMap<Handle<Material>, Mirror<Vec4>>,
}

/// A custom surface, ready to be bound.
pub(super) struct Custom {
    pub shader: Arc<UserShader>,
    /// Zero unless it moves vertices.
    pub reach: f32,
    /// What follows the factors and maps in `material.wesl`.
    pub rows: Vec<Vec4>,
    /// Each texture and then its sampler.
    pub bindings: Vec<Option<Binding>>,
}

impl Custom {
    /// Its code may bend normals, polish or glow, so it needs the G-buffer's planes for all of those.
    pub fn variant(&self) -> Variant {
        let outline = &self.shader.outline;
        (Variant::CUSTOM | Variant::UV0 | Variant::DETAIL_PLANE)
            | Variant::EMISSION_PLANE.when(outline.shades)
            | Variant::DISPLACED.when(outline.displaces)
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
        (name, warnings): (&str, &mut Warnings),
    ) -> Option<Custom> {
        let mut warn = |problem: &str| warnings.report(format_args!("{name} {problem}"));
        let shader = self.shader(gpu, assets, custom.shader, &mut warn)?;
        let (outline, file) = (&shader.outline, &shader.file);
        for (name, value) in &custom.parameters {
            let is_number = outline.parameters.iter().any(|(own, count)| own == name && *count == value.floats().len());
            if !(is_number || value.texture().is_some() && outline.textures.contains(name)) {
                warn(&format!("sets `{name}`, and {file} has no parameter of that name and type"));
            }
        }

        let reach = if custom.reach >= 0.0 { custom.reach.min(LONGEST_REACH) } else { 0.0 };
        if reach != custom.reach {
            warn("has a reach that is NaN or out of range, which is clamped");
        }
        let mut rows = vec![Vec4::ZERO; 1 + Outline::MOST_PARAMETERS];
        rows[0].x = reach;
        for ((name, count), row) in outline.parameters.iter().zip(&mut rows[1..]) {
            match custom.parameters.get(name).map(Parameter::floats).filter(|floats| floats.len() == *count) {
                Some(floats) if floats.iter().all(|float| float.is_finite()) => {
                    row.as_mut()[..*count].copy_from_slice(floats)
                }
                Some(_) => warn(&format!("sets `{name}` to a value that isn't finite, which is taken for zero")),
                None => {}
            }
        }

        let mut bindings = Vec::new();
        for name in &outline.textures {
            let given = custom.parameters.get(name).and_then(Parameter::texture);
            let found = given
                .and_then(|(handle, sampler, is_srgb)| Some((textures.view(gpu, assets, handle, is_srgb)?, sampler)));
            let (view, sampler) = found.unwrap_or_else(|| {
                warn(&format!("has no texture for `{name}` in {file}, or it is gone, so that is white"));
                (textures.white(gpu), Sampler::default())
            });
            bindings.extend([Binding::Filtered(view), Binding::Sampler(textures.sampler(gpu, sampler))].map(Some));
        }
        Some(Custom { reach: if outline.displaces { reach } else { 0.0 }, shader, rows, bindings })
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
        match gpu.try_user_shader(latest, &trial) {
            Ok(()) => drop(self.shaders.insert(handle, latest.clone())),
            Err(error) => {
                warn(&format!("does without this version of {}, which the device refused: {error}", latest.file))
            }
        }
        self.shaders.get(&handle).cloned()
    }

    /// A material's uniform, with these contents. It is copied in the frame's encoder, so that frames which share
    /// a submit each see their own values.
    pub fn uniform(&mut self, recorder: &mut Recorder<'_>, handle: Handle<Material>, rows: &[Vec4]) -> Option<Binding> {
        let new = || Mirror::buffer("a custom material", wgpu::BufferUsages::UNIFORM);
        let uniform = self.uniforms.entry(handle).or_insert_with(new);
        uniform.set(rows);
        uniform.upload(recorder).ok()
    }

    /// Sends it again if the encoder that held its last copy was dropped.
    pub fn refresh(&mut self, recorder: &mut Recorder<'_>, handle: Handle<Material>) {
        if let Some(uniform) = self.uniforms.get_mut(&handle) {
            uniform.upload(recorder).ok();
        }
    }
}
