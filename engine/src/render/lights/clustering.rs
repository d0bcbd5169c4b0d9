//! Builds the light grid and its clusters from the depth buffer, with `bounds`, `bin` and
//! `cluster.wesl`.

use glam::{UVec2, Vec4Swizzles, uvec3};
use lampwick_shaders::{FogKey, LightKey};

use super::{Grid, ListedLights};
use crate::{
    Error, Stats,
    gpu::{Binding, Bindings, Readbacks, Recorder, Shader, ShaderInputs},
    render::camera::Canvas,
};

/// See `tally.wesl`.
const STAT_SHARDS: usize = 16;
const SHARD_WORDS: usize = 16;
const STAT_BYTES: u64 = (4 * STAT_SHARDS * SHARD_WORDS) as u64;
const TILE_BOX_BYTES: u64 = 64;
/// See `bin.wesl`.
const GROUP: u32 = 64;

/// It keeps the counters of frames that the device is still working on.
#[derive(Default)]
pub(crate) struct Clustering(Readbacks<Counted>);

struct Counted {
    unculled: u32,
}

impl Clustering {
    pub fn collect(&mut self, stats: &mut Stats) {
        self.0.collect(|words, Counted { unculled }| {
            let total = |stat: usize| {
                words[stat..]
                    .iter()
                    .step_by(SHARD_WORDS)
                    .take(STAT_SHARDS)
                    .map(|&word| word as f32)
                    .sum::<f32>()
            };
            let [visible, tiles, walked, tested] = [0, 1, 2, 3].map(total);
            stats.visible_lights = unculled + visible as u32;
            stats.lights_per_pixel = unculled as f32 + walked / tiles.max(1.0);
            stats.lights_tested_per_pixel = unculled as f32 + tested / tiles.max(1.0);
        });
    }

    /// `lighting` has the view's uniform. It does nothing if the lists are filled already.
    pub fn build(
        &mut self,
        recorder: &mut Recorder<'_>,
        lights: &ListedLights<'_>,
        lighting: &ShaderInputs,
        canvas: &Canvas,
    ) -> Result<(), Error> {
        let ListedLights {
            uniform,
            grid,
            unfilled: Some(lists),
            ..
        } = lights
        else {
            return Ok(());
        };
        puffin::profile_scope!("cull lights");
        let tally = recorder.buffer(
            "the light grid's counters",
            STAT_BYTES + 8 + 4 * u64::from((2 + grid.shards) * grid.cell_count),
        )?;
        let tiles = u64::from(grid.blocks.element_product() * Grid::TILE_CLUSTERS);
        let boxes = recorder.buffer("the tiles' bounds", TILE_BOX_BYTES * tiles)?;
        recorder.encoder.clear_buffer(&tally, 0, None);

        let writable = lighting
            .bindings
            .clone()
            .with("grid", Binding::WritableStorage(lists.clone()))
            .with("shadow_atlas", None);
        let own = Bindings::of("tally", Binding::WritableStorage(tally.clone()))
            .with("tile_bounds", Binding::WritableStorage(boxes))
            .with("depths", Binding::texels(&canvas.depth));
        let groups = [
            &recorder.compute_group(&writable),
            &recorder.compute_group(&own),
        ];
        let [bounds, bin, cluster] = ["bounds", "bin", "cluster"].map(Self::shader);
        let bin = bin.with(lighting.variant & LightKey::LIGHT_TREE);

        let mut pass = recorder.compute_pass("tile bounds");
        recorder.gpu.dispatch(
            &mut pass,
            bounds.with(lighting.variant & FogKey::SCATTERING),
            "main",
            groups,
            grid.blocks.extend(1),
        );
        drop(pass);

        let mut pass = recorder.compute_pass("bin lights");
        let sweep = (uniform.light_count - uniform.unculled_count)
            .div_ceil(GROUP * grid.lights_per_invocation);
        for (entry, workgroups) in [
            ("sweep", sweep),
            ("allocate", grid.cell_count.div_ceil(GROUP)),
            ("sweep", sweep),
        ] {
            recorder
                .gpu
                .dispatch(&mut pass, bin, entry, groups, uvec3(workgroups, 1, 1));
        }
        drop(pass);

        let mut pass = recorder.compute_pass("clusters");
        recorder.gpu.dispatch(
            &mut pass,
            cluster,
            "write_masks",
            groups,
            grid.blocks.extend(grid.mask_workers),
        );
        if grid.clusters_per_block > Grid::TILE_CLUSTERS {
            let blocks = grid.sliced_blocks.zw() + UVec2::ONE - grid.sliced_blocks.xy();
            recorder.gpu.dispatch(
                &mut pass,
                cluster.with(LightKey::SLICED),
                "write_masks",
                groups,
                blocks.extend(grid.mask_workers),
            );
        }
        drop(pass);

        let note = Counted {
            unculled: uniform.unculled_count,
        };
        self.0.request(
            recorder.gpu,
            recorder.encoder,
            STAT_BYTES,
            note,
            |encoder, buffer| {
                encoder.copy_buffer_to_buffer(&tally, 0, buffer, 0, STAT_BYTES);
            },
        )
    }

    pub fn shader(name: &'static str) -> Shader {
        Shader::new(name).with(LightKey::STORAGE | LightKey::CULLING)
    }
}
