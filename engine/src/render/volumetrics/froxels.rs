//! Volumetric fog: the light that it scatters towards the camera, in froxels. Those are cells of
//! the view's frustum, and are lit from the same clusters as blended surfaces.

use glam::{Vec2, Vec3};
use lampwick_shaders::{FogKey, ShadowKey, Variant};
use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::FogUniform;
use crate::{
    Aabb, Error,
    gpu::{Binding, Bindings, DriverProfile, Image, Recorder, Shader, ShaderInputs},
    render::{
        camera::{Canvas, PlacedCamera},
        geometry::Geometry,
        lights::{Grid, LightPosition, Lights, Slicing},
    },
};

/// See `fog.wesl`.
const SLICES: u32 = 2 * Grid::SLICES;

pub(crate) struct Froxels {
    /// Where shafts may be seen, and so where shadows are needed.
    pub air: Aabb,
    fog: FogUniform,
    /// A texel for each tile of the picture and each slice of depth.
    image: Image,
    volume: TextureView,
}

impl Froxels {
    pub fn prepare(
        recorder: &mut Recorder<'_>,
        fog: FogUniform,
        camera: &PlacedCamera,
        geometry: &Geometry<'_>,
        lights: &Lights,
    ) -> Result<Self, Error> {
        let tiles = (camera.size - 1) / Grid::TILE + 1;
        let image = Image {
            layers: SLICES,
            ..Image::new(
                tiles,
                TextureFormat::Rgba16Float,
                TextureUsages::STORAGE_BINDING,
            )
        };
        // The air lies among the casters, and around the lamps that have shadows.
        let casters = geometry.table.caster_bounds.union(Aabb::of([camera.eye]));
        let lamps = lights
            .extended
            .iter()
            .filter(|light| light.cast_shadows && !light.is_sun());
        let air = lamps.fold(casters, |air, lamp| {
            let LightPosition { position, range } = lights.get(lamp.slot).position;
            let range = range.min(2.0 * casters.half().length());
            if camera.sees_sphere(position, range) {
                air.union(Aabb::around(position, Vec3::splat(range)))
            } else {
                air
            }
        });
        // An orthographic view is as wide at its near plane as anywhere.
        let sight = sight(&fog) + camera.position_at(Vec2::ONE, camera.near).length();
        let air = Aabb {
            min: air.min.max(camera.eye - sight),
            max: air.max.min(camera.eye + sight),
        };
        Ok(Self {
            air,
            fog,
            image,
            volume: recorder.texture("the froxels", image)?,
        })
    }

    pub fn inputs(&self) -> ShaderInputs {
        ShaderInputs::new(
            FogKey::SCATTERING,
            Bindings::of("froxels", Binding::filtered(&self.volume)),
        )
    }

    /// Slices over all that is `seen`, in steps coarse enough to keep them still. The last takes in
    /// all the rest.
    pub fn slicing(&self, camera: &PlacedCamera, seen: &Aabb) -> Slicing {
        let depth = (camera.distances_of(seen).1 - camera.near)
            .min(sight(&self.fog))
            .max(1e-3);
        Slicing::throughout(
            camera,
            (camera.near + depth.log2().ceil().exp2()).min(self.fog.far),
            self.fog.far,
        )
    }

    /// Froxels are too coarse to show a wide shadow filter.
    pub fn shader(lighting: Variant, driver: &DriverProfile) -> Shader {
        Shader::new("light_froxels")
            .with(lighting - (ShadowKey::SOFT_FILTER | ShadowKey::VARIANCE_FILTER))
            .with(FogKey::MEDIUM)
            .with(driver.tree_key(lighting))
    }

    pub fn fill(
        &self,
        recorder: &mut Recorder<'_>,
        lighting: &ShaderInputs,
        grid: &Grid,
        canvas: &Canvas,
    ) -> Result<(), Error> {
        puffin::profile_scope!("scatter");
        let slices = recorder.texture("the froxels' own light", self.image)?;
        let ends = recorder.buffer(
            "the froxel columns' ends",
            8 * u64::from(self.image.size.element_product()),
        )?;
        let writing = |target: &TextureView| {
            Bindings::of("ends", Binding::WritableStorage(ends.clone()))
                .with("written", Binding::WritableTexels(target.clone()))
        };
        let lit = recorder
            .compute_group(&writing(&slices).with("depth_plane", Binding::texels(&canvas.depth)));
        let summed =
            recorder.compute_group(&writing(&self.volume).with("slices", Binding::texels(&slices)));
        let (shader, view) = (
            Self::shader(lighting.variant, &recorder.gpu.driver),
            recorder.compute_group(&lighting.bindings.clone().with("froxels", None)),
        );

        let mut pass = recorder.compute_pass("scatter");
        for (entry, own, depth) in [
            ("find_ends", &lit, 1),
            ("light_slices", &lit, Grid::SLICES),
            ("sum_slices", &summed, 1),
        ] {
            recorder.gpu.dispatch(
                &mut pass,
                shader,
                entry,
                [&view, own],
                grid.blocks.extend(depth),
            );
        }
        Ok(())
    }
}

/// Less than 1% of the light gets through five optical depths.
fn sight(fog: &FogUniform) -> f32 {
    5.0 / fog.density
}
