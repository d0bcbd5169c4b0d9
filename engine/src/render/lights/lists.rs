//! Sends a view's lights to the device in the form that its path walks them in.

use bytemuck::{Pod, Zeroable};
use glam::{UVec4, Vec3};
use lampwick_shaders::LightKey;

use super::far::LightTreeUniform;
use super::{BLOCK_LIGHTS, ForwardLists, Grid, LightParams, LightPosition, Lights, Slicing};
use crate::{
    Aabb, Error, RenderPath,
    error::Warnings,
    gpu::{Binding, Bindings, Mirror, Recorder, Records, ShaderInputs, test_layout},
    render::camera::PlacedCamera,
};

/// See `storage.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LightListUniform {
    ambient: Vec3,
    sun_count: u32,
    pub unculled_count: u32,
    first_cone: u32,
    pub light_count: u32,
    _padding: u32,
    pub tree: LightTreeUniform,
    first_positions: [LightPosition; BLOCK_LIGHTS],
    first_params: [LightParams; BLOCK_LIGHTS],
}

test_layout!(list_layout: LightListUniform = "LightList" in "forward" => ambient sun_count unculled_count first_cone
    light_count tree first_positions first_params);

impl LightListUniform {
    #[must_use]
    pub fn with_tree(self, tree: Option<LightTreeUniform>) -> Self {
        Self {
            tree: tree.unwrap_or(self.tree),
            ..self
        }
    }
}

impl Lights {
    /// The cookies and profiles. It must come before `records`.
    pub fn upload_patterns(
        &mut self,
        recorder: &mut Recorder<'_>,
        warnings: &mut Warnings,
    ) -> Result<ShaderInputs, Error> {
        let atlas = self.patterns.upload(recorder, warnings)?;
        Ok(ShaderInputs::new(
            self.key & LightKey::PATTERNS,
            Bindings::of("pattern_atlas", atlas),
        ))
    }

    /// With every light unculled.
    fn uniform(&self) -> LightListUniform {
        let (sun_count, count) = (self.sun_count() as u32, self.count() as u32);
        let first_cone = self.first_cone as u32;
        LightListUniform {
            ambient: self.ambient,
            sun_count,
            unculled_count: count,
            first_cone,
            light_count: count,
            ..Zeroable::zeroed()
        }
    }
}

impl ForwardLists {
    pub fn uniform(&self, lights: &Lights) -> LightListUniform {
        let (unculled_count, light_count) = (self.unculled as u32, self.slots.len() as u32);
        LightListUniform {
            unculled_count,
            light_count,
            first_cone: self.index_from(lights.first_cone) as u32,
            first_positions: self.first.map(|light| light.position),
            first_params: self.first.map(|light| light.params),
            ..lights.uniform()
        }
    }
}

/// What a view's lights are listed for.
pub(crate) struct Listing<'a> {
    pub camera: &'a PlacedCamera,
    pub path: RenderPath,
    pub is_culled: bool,
    /// Whether the lights of the tree are left to it.
    pub uses_tree: bool,
    /// Around all that is lit.
    pub receivers: Aabb,
    pub slicing: Option<Slicing>,
    /// The least number of workgroups that must share the masks of one block.
    pub mask_workers: u32,
    pub records: &'a Records,
}

/// A view's lights, on the device.
pub(crate) struct ListedLights<'a> {
    pub inputs: ShaderInputs,
    pub uniform: LightListUniform,
    pub grid: Grid,
    /// The lists, if the device has yet to fill them.
    pub(super) unfilled: Option<wgpu::Buffer>,
    forward: Option<&'a ForwardLists>,
}

impl ListedLights<'_> {
    /// The index that shaders know the first light from a slot on by.
    pub fn index_from(&self, slot: usize) -> usize {
        self.forward.map_or(slot, |lists| lists.index_from(slot))
    }

    /// How many lights a pixel walks, unless only the device will know.
    pub fn lights_per_pixel(&self) -> Option<f32> {
        self.unfilled.is_none().then(|| {
            self.forward
                .map_or(self.uniform.light_count as f32, |lists| {
                    lists.lights_per_pixel
                })
        })
    }
}

pub(crate) struct LightLists {
    forward: ForwardLists,
    record_buffer: Mirror<UVec4>,
    record_table: Mirror<UVec4>,
}

impl Default for LightLists {
    fn default() -> Self {
        Self {
            forward: ForwardLists::default(),
            record_buffer: Mirror::buffer("the lights' records", wgpu::BufferUsages::STORAGE),
            record_table: Mirror::table("the lights' records"),
        }
    }
}

impl LightLists {
    /// The flags that `prepare` will give.
    pub fn key(lights: &Lights, path: RenderPath, uses_tree: bool) -> LightKey {
        let tree = LightKey::LIGHT_TREE | LightKey::TREE_CONES.when(lights.far.has_cones);
        (lights.key - LightKey::PATTERNS)
            | LightKey::STORAGE.when(path == RenderPath::Deferred)
            | tree.when(uses_tree)
    }

    pub fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        lights: &mut Lights,
        listing: &Listing<'_>,
    ) -> Result<ListedLights<'_>, Error> {
        match listing.path {
            RenderPath::Deferred => self.deferred(recorder, lights, listing),
            _ => self.forward(recorder, lights, listing),
        }
    }

    /// All the lights, and room for the grid that the device will fill.
    fn deferred(
        &mut self,
        recorder: &mut Recorder<'_>,
        lights: &mut Lights,
        listing: &Listing<'_>,
    ) -> Result<ListedLights<'_>, Error> {
        let mut uniform = lights.uniform();
        if listing.is_culled {
            uniform.unculled_count = uniform.sun_count;
        }
        let grid = Grid::new(listing.camera, uniform.light_count - uniform.unculled_count);
        let grid = listing
            .slicing
            .as_ref()
            .map_or(grid, |slicing| grid.sliced(listing.camera, slicing));
        let grid = Grid {
            mask_workers: grid.mask_workers.max(listing.mask_workers),
            ..grid
        };
        let grid = grid.within(recorder.gpu.buffer_limit(wgpu::BufferUsages::STORAGE));
        let lists = recorder.buffer("the light grid", grid.bytes())?;
        let bindings = Bindings::of("all_positions", lights.positions.upload(recorder)?)
            .with("all_params", lights.params.upload(recorder)?)
            .with(
                "records",
                self.record_buffer.send(recorder, listing.records.rows())?,
            )
            .with("grid", Binding::Storage(lists.clone()));
        let inputs =
            ShaderInputs::new(Self::key(lights, listing.path, listing.uses_tree), bindings);
        Ok(ListedLights {
            inputs,
            uniform,
            grid,
            unfilled: (grid.levels > 0).then_some(lists),
            forward: None,
        })
    }

    /// The lights that may reach what is lit, and a grid that is filled here.
    fn forward(
        &mut self,
        recorder: &mut Recorder<'_>,
        lights: &Lights,
        listing: &Listing<'_>,
    ) -> Result<ListedLights<'_>, Error> {
        let mut grid = Grid::new(listing.camera, 0);
        match listing.is_culled {
            true => grid = self.forward.cull(lights, listing),
            false => self.forward.choose(lights, false, |_, _| true),
        }
        let bindings = self.forward.upload(recorder)?.with(
            "records",
            self.record_table.send(recorder, listing.records.rows())?,
        );
        let inputs =
            ShaderInputs::new(Self::key(lights, listing.path, listing.uses_tree), bindings);
        Ok(ListedLights {
            inputs,
            uniform: self.forward.uniform(lights),
            grid,
            unfilled: None,
            forward: Some(&self.forward),
        })
    }
}
