//! Reads the world's fog, and lays it over the picture.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use hecs::World;
use lampwick_shaders::{FogKey, ShadingKey};

use crate::{
    Fog, Hidden, Parent, Scattering,
    error::Warnings,
    gpu::{Binding, Bindings, Fullscreen, Recorder, Shader, ShaderInputs, test_layout},
    render::camera::{Canvas, PlacedCamera},
    scene::Hierarchy,
};

/// Stands for an infinite far plane.
const FARTHEST: f32 = 1e7;
const NO_SCATTERING: Scattering = Scattering {
    albedo: Vec3::ZERO,
    anisotropy: 0.0,
};

/// See `fog.wesl`. It is all zeros if the air is clear.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct FogUniform {
    color: Vec3,
    pub(super) density: f32,
    albedo: Vec3,
    ground_density: f32,
    ground_level: f32,
    thinning: f32,
    anisotropy: f32,
    pub(super) far: f32,
}

test_layout!(fog_layout: FogUniform = "Fog" in "forward" => color density albedo ground_density ground_level thinning
    anisotropy far);

/// The first that isn't hidden, if its values are sound.
pub(crate) fn read_fog(
    world: &World,
    hierarchy: &Hierarchy<'_>,
    warnings: &mut Warnings,
) -> Option<Fog> {
    let mut all = world
        .query::<(&Fog, Option<&Parent>)>()
        .without::<&Hidden>();
    let (&fog, _) = all.iter().find(|&(_, parent)| hierarchy.shows(parent))?;
    let Scattering { albedo, anisotropy } = fog.scattering.unwrap_or(NO_SCATTERING);
    let amounts = [
        fog.color,
        albedo,
        Vec3::new(fog.density, fog.ground_density, fog.thickness),
    ];
    let are_amounts = amounts
        .iter()
        .all(|amount| amount.is_finite() && amount.min_element() >= 0.0);
    let is_sound = are_amounts && fog.ground_level.is_finite() && anisotropy.is_finite();
    if !is_sound {
        warnings.report(format_args!(
            "the fog is left out: it has a value that is negative or not finite"
        ));
    }
    is_sound.then_some(fog)
}

impl FogUniform {
    pub fn new(fog: Option<&Fog>, camera: &PlacedCamera) -> Self {
        let Some(fog) = fog else {
            return Self::zeroed();
        };
        let Scattering { albedo, anisotropy } = fog.scattering.unwrap_or(NO_SCATTERING);
        let exposed = |color: Vec3, most| (color * camera.exposure()).min(Vec3::splat(most));
        Self {
            color: exposed(fog.color, 65504.0),
            density: fog.density.min(1e6),
            albedo: exposed(albedo, 1e12),
            ground_density: fog.ground_density.min(1e6),
            ground_level: (fog.ground_level - camera.eye.y).clamp(-1e12, 1e12),
            thinning: 1.0 / fog.thickness.max(1e-3),
            anisotropy: anisotropy.clamp(-0.95, 0.95),
            far: camera.far.min(camera.near + FARTHEST),
        }
    }

    pub fn is_there(&self) -> bool {
        self.density + self.ground_density > 0.0
    }

    pub fn scatters(&self) -> bool {
        self.is_there() && self.albedo != Vec3::ZERO
    }

    pub fn inputs(&self) -> ShaderInputs {
        ShaderInputs::new(FogKey::FOG.when(self.is_there()), Bindings::default())
    }
}

/// Lays the fog over the opaque surfaces and the background. Blended surfaces add their own.
pub(crate) fn apply_fog(recorder: &mut Recorder<'_>, lighting: &ShaderInputs, canvas: &Canvas) {
    if lighting.variant.has(FogKey::FOG) {
        recorder.draw_fullscreen(Fullscreen {
            name: "fog",
            shader: Shader::new("apply_fog")
                .with(lighting.variant.fog)
                .with(lighting.variant & ShadingKey::ROUNDS),
            groups: &[
                &lighting.bindings,
                &Bindings::of("depth_plane", Binding::texels(&canvas.depth)),
            ],
            target: &canvas.color,
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        });
    }
}
