//! Ten thousand frames of spawning, despawning, loading, unloading and resizing leave memory flat.
//!
//! Each round makes the same edits to new entities and assets, so whatever is left over from one is
//! a leak.

mod editor;
#[path = "../render"]
#[expect(dead_code, reason = "the other tests use the rest")]
mod render {
    pub mod rig;
    pub mod scenery;
}

use std::alloc::System;

use editor::{Editor, sway};
use lampwick::{AutoExposure, Effects, Handle, SurfaceShader, glam::UVec2};
use render::rig::{INSTANCE, Rig};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const ROUNDS: usize = 10;
const FRAMES: usize = 1000;
/// Pipelines are compiled and lists grow to their working size in these.
const WARM_UP_ROUNDS: usize = 2;
/// Hash tables settle late. One byte lost on each frame would come to more than this.
const HEAP_SLACK: usize = 6000;

#[derive(Debug, PartialEq)]
struct DeviceMemory {
    /// As Lampwick counts it.
    bytes: u64,
    /// As wgpu's allocator does, on the backends that have one: bytes in its blocks, and
    /// allocations in those.
    reserved: Option<(u64, usize)>,
    /// Buffers, textures, their views, samplers, bind groups and pipelines.
    objects: [usize; 7],
}

fn device_memory(rig: &mut Rig) -> DeviceMemory {
    let (hub, report) = (
        INSTANCE.generate_report().unwrap().hub,
        rig.gpu.device.generate_allocator_report(),
    );
    let kinds = [
        hub.buffers,
        hub.textures,
        hub.texture_views,
        hub.samplers,
        hub.bind_groups,
        hub.render_pipelines,
        hub.compute_pipelines,
    ];
    DeviceMemory {
        bytes: rig.stats().gpu_memory,
        reserved: report.map(|report| (report.total_reserved_bytes, report.allocations.len())),
        objects: kinds.map(|kind| kind.num_allocated),
    }
}

fn play_round(rig: &mut Rig, shader: Handle<SurfaceShader>) {
    let mut editor = Editor::new(rig, shader, 1);
    for frame in 0..FRAMES {
        editor.edit(rig);
        // These come and go with their textures, and unlike the other effects they need no new
        // pipelines for meshes.
        let all = Effects {
            auto_exposure: Some(AutoExposure::default()),
            bloom: 0.1,
            smooth_edges: true,
            ..Effects::NONE
        };
        rig.view.settings.effects = if frame % 100 < 5 { all } else { Effects::NONE };
        rig.view.settings.time_passes = frame % 100 > 90;
        if frame % 250 == 0 {
            rig.view.explain(UVec2::ONE);
        }
        let encoder = rig.record();
        rig.gpu.queue.submit([encoder.finish()]);
        rig.gpu.wait();
    }
    editor.clear(rig);
}

#[test]
fn memory_is_flat_over_ten_thousand_frames() {
    let mut rig = Rig::new();
    rig.shrink();
    rig.floor(Default::default());
    // Loading this again would have each round spend most of its time compiling.
    let shader = sway(&mut rig);
    let mut rounds = Vec::with_capacity(ROUNDS);
    for _ in 0..ROUNDS {
        play_round(&mut rig, shader);
        let (device, heap) = (device_memory(&mut rig), HEAP.stats());
        rounds.push((heap.bytes_allocated - heap.bytes_deallocated, device));
    }
    rounds
        .iter()
        .for_each(|(heap, device)| println!("heap {heap}, {device:?}"));
    let (first_heap, first_device) = &rounds[WARM_UP_ROUNDS];
    for (heap, device) in &rounds[WARM_UP_ROUNDS..] {
        assert!(
            *heap <= first_heap + HEAP_SLACK,
            "the heap grew from {first_heap} to {heap} bytes"
        );
        assert_eq!(device, first_device);
    }
}
