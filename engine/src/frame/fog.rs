//! Reads the world's fog, and finds the room in which it scatters light.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use lampwick_shaders::Variant;
use wgpu::{TextureFormat, TextureUsages};

use super::{Grid, Lens, Lights, Objects, Source, lights::LightPlace};
use crate::{Aabb, Fog, Hidden, Parent, Placement, Scattering, error::Warnings, gpu::Image};

/// Stands for an infinite far plane.
const FARTHEST: f32 = 1e7;
/// See `fog.wesl`.
const SLICES: u32 = 2 * Grid::SLICES;

/// See `fog.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct FogUniform {
    pub color: Vec3,
    pub density: f32,
    pub albedo: Vec3,
    pub ground_density: f32,
    pub ground_level: f32,
    pub thinning: f32,
    pub anisotropy: f32,
    pub far: f32,
}

impl FogUniform {
    /// All zeros if the air is clear.
    pub fn read<T: Placement>(&Source { world, hierarchy, lens, .. }: &Source<'_, T>, warnings: &mut Warnings) -> Self {
        let mut all = world.query::<(&Fog, Option<&Parent>)>().without::<&Hidden>();
        let Some((fog, _)) = all.iter().find(|&(_, parent)| hierarchy.shows(parent)) else {
            return Self::zeroed();
        };
        let Scattering { albedo, anisotropy } =
            fog.scattering.unwrap_or(Scattering { albedo: Vec3::ZERO, anisotropy: 0.0 });
        let amounts = [fog.color, albedo, Vec3::new(fog.density, fog.ground_density, fog.thickness)];
        let are_amounts = amounts.iter().all(|amount| amount.is_finite() && amount.min_element() >= 0.0);
        if !(are_amounts && fog.ground_level.is_finite() && anisotropy.is_finite()) {
            warnings.report(format_args!("the fog is left out: it has a value that is negative or not finite"));
            return Self::zeroed();
        }
        let exposed = |color: Vec3, most| (color * lens.camera.exposure()).min(Vec3::splat(most));
        Self {
            color: exposed(fog.color, 65504.0),
            density: fog.density.min(1e6),
            albedo: exposed(albedo, 1e12),
            ground_density: fog.ground_density.min(1e6),
            ground_level: (fog.ground_level - lens.eye.y).clamp(-1e12, 1e12),
            thinning: 1.0 / fog.thickness.max(1e-3),
            anisotropy: anisotropy.clamp(-0.95, 0.95),
            far: lens.far.min(lens.near + FARTHEST),
        }
    }

    pub fn variant(&self) -> Variant {
        (Variant::FOG | Variant::SCATTERING.when(self.albedo != Vec3::ZERO))
            .when(self.density + self.ground_density > 0.0)
    }

    /// The distance over which its slices are spread, in steps coarse enough to keep them still.
    /// The last slice takes in all the rest.
    pub fn reach(&self, lens: &Lens, seen: &Aabb) -> f32 {
        let depth = (lens.distances_of(seen).1 - lens.near).min(self.sight()).max(1e-3);
        (lens.near + depth.log2().ceil().exp2()).min(self.far)
    }

    /// Where shafts may be seen, and so where shadows are needed: among the casters, and around the lamps that have any.
    pub(super) fn room(&self, lens: &Lens, objects: &Objects, lights: &Lights) -> Aabb {
        let casters = objects.all.iter().filter(|object| object.appearance.cast_shadows);
        let casters = casters.fold(Aabb::of([lens.eye]), |all, object| all.union(object.bounds));
        let lamps = lights.special.iter().filter(|light| light.cast_shadows && !light.is_sun());
        let most = 2.0 * casters.half().length();
        let reach = |place: LightPlace| (place.position, place.range.abs().min(most));
        let reaches = lamps.map(|lamp| reach(lights.get(lamp.slot).place));
        let room = reaches
            .filter(|&(center, range)| lens.sees_sphere(center, range))
            .fold(casters, |all, (center, range)| all.union(Aabb::around(center, Vec3::splat(range))));
        // An orthographic view is as wide at its near plane as anywhere.
        let sight = self.sight() + lens.position_at(glam::Vec2::ONE, lens.near).length();
        Aabb { min: room.min.max(lens.eye - sight), max: room.max.min(lens.eye + sight) }
    }

    /// Less than 1% of the light gets through five optical depths.
    fn sight(&self) -> f32 {
        5.0 / self.density
    }
}

/// A texel for each tile of the picture and each slice of depth.
pub(crate) fn volume(lens: &Lens) -> Image {
    let tiles = (lens.size - 1) / Grid::TILE + 1;
    Image { layers: SLICES, ..Image::new(tiles, TextureFormat::Rgba16Float, TextureUsages::STORAGE_BINDING) }
}
