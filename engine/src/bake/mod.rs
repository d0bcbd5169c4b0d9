//! Bakes light on the CPU: a path tracer fills lightmaps and probes, in one image.

mod apply;
mod atlas;
mod denoise;
mod emitters;
mod error;
mod file;
mod finish;
mod format;
mod geometry;
mod lamp_set;
mod lamps;
mod lightmaps;
mod pieces;
mod probes;
mod sampling;
mod seams;
mod sheets;
mod sky;
mod surfaces;
mod texels;
mod tracer;
mod work;

use std::{fmt, ops::ControlFlow, sync::Arc};

use atlas::Atlas;
pub use error::BakeError;
use hecs::World;
use lamps::LampMark;
use sheets::Sheet;
use tracer::Tracer;
use work::Work;

use crate::scene::{Assets, BakedLight, Environment, Hierarchy, Placement, Placer, Transform};

/// How finely light is baked.
#[derive(Clone, Debug, PartialEq)]
pub struct BakeSettings {
    /// The side of a lightmap's texel, in metres. Light can leak past a wall that is thinner.
    /// `None` shares some 130,000 texels among all surfaces, whatever their size.
    pub texel_size: Option<f32>,
    /// The paths traced from each texel, from 1 to 65,536. A probe gets eight times as many.
    pub samples: u32,
    /// About how many probes fill the box around all that is baked, if the world has no
    /// [`ProbeVolume`](crate::ProbeVolume). May be zero.
    pub probes: u32,
    /// The same seed, settings and world give the same bake, on any number of threads.
    pub seed: u64,
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self {
            texel_size: None,
            samples: 256,
            probes: 512,
            seed: 0,
        }
    }
}

/// The light that bounces around a world's still meshes, and that its sky and its emissive surfaces
/// give.
///
/// ```
/// use std::ops::ControlFlow;
/// use lampwick::{Assets, Bake, BakeSettings, Mesh, PointLight, Transform, glam::Vec3, hecs::World};
///
/// let (mut world, mut assets) = (World::new(), Assets::new());
/// world.spawn((Transform::IDENTITY, assets.add(Mesh::cuboid(Vec3::ONE))));
/// world.spawn((Transform::from_xyz(0.0, 2.0, 0.0), PointLight::default()));
///
/// let settings = BakeSettings { texel_size: Some(0.25), samples: 16, ..Default::default() };
/// let bake = Bake::new(&world, &assets, &settings, |_share_done| ControlFlow::Continue(()))?;
/// bake.apply(&mut world, &mut assets)?;
/// # Ok::<(), lampwick::BakeError>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Bake {
    sheets: Vec<Sheet>,
    /// The lights that it holds whole.
    lamps: Vec<LampMark>,
    light: Arc<BakedLight>,
}

impl Bake {
    /// Bakes a world on rayon's threads, and returns when that is done.
    ///
    /// `progress` is called often, on the calling thread, with a share from 0 to 1. It cancels by
    /// breaking.
    pub fn new(
        world: &World,
        assets: &Assets,
        settings: &BakeSettings,
        progress: impl FnMut(f32) -> ControlFlow<()>,
    ) -> Result<Self, BakeError> {
        Self::new_with::<Transform>(world, assets, settings, progress)
    }

    /// As [`Bake::new`], for entities that are placed by a `T`.
    pub fn new_with<T: Placement>(
        world: &World,
        assets: &Assets,
        settings: &BakeSettings,
        mut progress: impl FnMut(f32) -> ControlFlow<()>,
    ) -> Result<Self, BakeError> {
        puffin::profile_function!();
        if !(1..=1 << 16).contains(&settings.samples) {
            return Err(BakeError::Invalid(
                "the samples must number from 1 to 65,536",
            ));
        }
        if settings
            .texel_size
            .is_some_and(|size| !(size.is_normal() && size > 0.0))
        {
            return Err(BakeError::Invalid(
                "the texel size must be finite and above zero",
            ));
        }
        let mut work = Work::new(settings.seed, &mut progress);
        let hierarchy = &Hierarchy::new(world, Placer::by::<T>());
        let pieces = pieces::read(world, hierarchy, assets);
        let geometry = geometry::Geometry::new(&pieces)?;
        let grids = probes::grids(world, hierarchy, geometry.bounds, settings.probes)?;
        let mut atlas = Atlas::plan(&pieces, grids, settings.texel_size, &mut work)?;

        let lamps = lamps::read(world, hierarchy, assets);
        let whole = lamps
            .iter()
            .filter(|lamp| lamp.is_fully_baked)
            .map(|lamp| lamp.mark)
            .collect();
        let sky = Environment::find(world, hierarchy);
        let tracer = Tracer::new(geometry, lamps, sky, atlas.texel_size);
        let texels = texels::of(&atlas, &pieces);
        let probes: usize = atlas.grids.iter().map(|grid| grid.probes() as usize).sum();
        work.expect(texels.len() * lightmaps::COST + probes * probes::COST);
        lightmaps::fill(
            &mut atlas,
            &pieces,
            &texels,
            &tracer,
            settings.samples,
            &mut work,
        )?;
        probes::fill(&mut atlas, &tracer, settings.samples, &mut work)?;
        let (sheets, light) = atlas.finish();
        Ok(Self {
            sheets,
            lamps: whole,
            light: Arc::new(light),
        })
    }
}

impl fmt::Debug for Bake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bake")
            .field("size", &self.light.size)
            .finish_non_exhaustive()
    }
}
