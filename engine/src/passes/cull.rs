//! Builds the light grid and its clusters from the depth buffer, with `bounds`, `bin` and `cluster.wesl`.

use glam::{UVec2, Vec4Swizzles, uvec3};
use lampwick_shaders::Variant;

use super::Canvas;
use crate::{
    Error, Stats,
    frame::{Frame, Grid, Lighting},
    gpu::{Binding, Readbacks, Recorder},
};

/// See `tally.wesl`.
const STAT_SHARDS: usize = 16;
const SHARD_WORDS: usize = 16;
const STAT_BYTES: u64 = (4 * STAT_SHARDS * SHARD_WORDS) as u64;
const TILE_BOX_BYTES: u64 = 64;
/// See `bin.wesl`.
const GROUP: u32 = 64;

/// The counters of frames that the device is still working on.
#[derive(Default)]
pub(crate) struct Counters(Readbacks<Counted>);

struct Counted {
    unculled: u32,
}

impl Counters {
    pub fn collect(&mut self, stats: &mut Stats) {
        self.0.collect(|words, Counted { unculled }| {
            let total = |stat: usize| {
                words[stat..].iter().step_by(SHARD_WORDS).take(STAT_SHARDS).map(|&word| word as f32).sum::<f32>()
            };
            let [visible, tiles, walked, tested] = [0, 1, 2, 3].map(total);
            stats.visible_lights = unculled + visible as u32;
            stats.lights_per_pixel = unculled as f32 + walked / tiles.max(1.0);
            stats.lights_tested_per_pixel = unculled as f32 + tested / tiles.max(1.0);
        });
    }
}

pub(crate) fn build(
    recorder: &mut Recorder<'_>,
    frame: &Frame<'_>,
    canvas: &Canvas,
    counters: &mut Counters,
) -> Result<(), Error> {
    puffin::profile_scope!("cull lights");
    let (uniform, grid) = (&frame.uniform, &frame.uniform.grid);
    let (Binding::Storage(lists), true) = (&frame.lighting.grid, grid.levels > 0) else { return Ok(()) };
    let tally = recorder
        .buffer("the light grid's counters", STAT_BYTES + 8 + 4 * u64::from((2 + grid.shards) * grid.cell_count))?;
    let tiles = u64::from(grid.blocks.element_product() * Grid::TILE_CLUSTERS);
    let boxes = recorder.buffer("the tiles' bounds", TILE_BOX_BYTES * tiles)?;
    recorder.encoder.clear_buffer(&tally, 0, None);

    let writable = Lighting { grid: Binding::WritableStorage(lists.clone()), atlas: None, ..frame.lighting.clone() };
    let own = [
        Binding::WritableStorage(tally.clone()),
        Binding::WritableStorage(boxes),
        Binding::Texels(canvas.depth.clone()),
    ];
    let groups = [&recorder.compute_group(&writable.bindings()), &recorder.compute_group(&own.map(Some))];
    let variant = Variant::STORAGE | Variant::CULLING;

    let mut pass = recorder.compute_pass("tile bounds");
    recorder.gpu.dispatch(
        &mut pass,
        ("bounds", "main", variant | (frame.lighting.variant & Variant::SCATTERING)),
        groups,
        grid.blocks.extend(1),
    );
    drop(pass);

    let mut pass = recorder.compute_pass("bin lights");
    let sweep =
        uvec3((uniform.light_count - uniform.unculled_count).div_ceil(GROUP * grid.lights_per_invocation), 1, 1);
    recorder.gpu.dispatch(&mut pass, ("bin", "sweep", variant), groups, sweep);
    recorder.gpu.dispatch(
        &mut pass,
        ("bin", "allocate", variant),
        groups,
        uvec3(grid.cell_count.div_ceil(GROUP), 1, 1),
    );
    recorder.gpu.dispatch(&mut pass, ("bin", "sweep", variant), groups, sweep);
    drop(pass);

    let mut pass = recorder.compute_pass("clusters");
    recorder.gpu.dispatch(
        &mut pass,
        ("cluster", "write_masks", variant),
        groups,
        grid.blocks.extend(grid.mask_workers),
    );
    if grid.clusters_per_block > Grid::TILE_CLUSTERS {
        let blocks = grid.sliced_blocks.zw() + UVec2::ONE - grid.sliced_blocks.xy();
        recorder.gpu.dispatch(
            &mut pass,
            ("cluster", "write_masks", variant | Variant::SLICED),
            groups,
            blocks.extend(grid.mask_workers),
        );
    }
    drop(pass);

    let note = Counted { unculled: uniform.unculled_count };
    counters.0.request(recorder.gpu, recorder.encoder, (STAT_BYTES, note), |encoder, buffer| {
        encoder.copy_buffer_to_buffer(&tally, 0, buffer, 0, STAT_BYTES);
    })
}
