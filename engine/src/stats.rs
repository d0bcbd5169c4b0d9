//! What a view reports about its frames.

use std::mem::take;

use glam::{UVec2, Vec3};
use hecs::Entity;

pub use crate::gpu::PassTime;
use crate::{RenderPath, gpu::Recorder};

/// The counters of a view's last frame.
///
/// Those measured on the GPU belong to the last frame that it has finished, since nothing waits for
/// it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The path that was taken: never `Auto` once a frame was drawn.
    pub path: RenderPath,
    /// Directional, point, spot, tube and rectangle lights in the world.
    pub lights: u32,
    /// Those that survived culling. Measured on the GPU on the deferred path.
    pub visible_lights: u32,
    /// Those that are shaded through the light tree. The counts of visible lights and of lights per
    /// pixel leave them out.
    pub lights_in_tree: u32,
    /// The mean number of lights that a pixel walks. Measured on the GPU on the deferred path.
    pub lights_per_pixel: f32,
    /// The mean number of lights that were tested to find those. Measured likewise.
    pub lights_tested_per_pixel: f32,
    /// Entities that have a mesh and aren't hidden.
    pub meshes: u32,
    /// Those that were drawn in the picture.
    pub meshes_drawn: u32,
    /// Those that were in the frustum, but were culled for being behind others.
    pub meshes_occluded: u32,
    /// Those that were drawn at a coarser level of detail.
    pub meshes_simplified: u32,
    /// Mesh assets whose levels of detail are still being made.
    pub meshes_waiting: u32,
    /// Meshes that [`Renderer::preload`](crate::Renderer::preload) has yet to send, each with its
    /// material.
    pub uploads_waiting: u32,
    /// Draw calls for meshes, in shadow maps too.
    pub draws: u32,
    /// Triangles in those draws.
    pub triangles: u64,
    /// Cascades and faces that were drawn, wholly or in part.
    pub shadow_views_drawn: u32,
    /// Cascades and faces that are in use.
    pub shadow_views: u32,
    /// The share of the shadow budget that they fill.
    pub shadow_atlas_used: f32,
    /// How many times shadows were halved in resolution to fit the budget. Zero when there is room.
    pub shadow_pressure: f32,
    /// Reflection probes that wait to be captured. See
    /// [`Settings::probe_captures`](crate::Settings::probe_captures).
    pub probes_waiting: u32,
    /// How many rounds the picture was lit in. That is one, unless its lights or shadows are too
    /// many to take at once.
    pub rounds: u32,
    /// Bytes sent to the device.
    pub bytes_uploaded: u64,
    /// Buffers and textures that were created.
    pub resources_created: u32,
    /// Pipelines that were compiled, each of which stalls a frame. See
    /// [`Renderer::warm_up`](crate::Renderer::warm_up).
    pub pipelines_compiled: u32,
    /// Pipelines that the renderer holds.
    pub pipelines: u32,
    /// Bytes in the buffers and textures of the renderer and all of its views.
    pub gpu_memory: u64,
    /// Each pass's time on the GPU, in order. See
    /// [`Settings::time_passes`](crate::Settings::time_passes).
    pub passes: Vec<PassTime>,
}

impl Stats {
    pub(crate) fn count_device_work(&mut self, recorder: &mut Recorder<'_>) {
        (self.pipelines_compiled, self.pipelines) = recorder.gpu.count_pipelines();
        (self.draws, self.triangles) = (recorder.draws, recorder.triangles);
        let ledger = &mut recorder.gpu.ledger;
        (self.bytes_uploaded, self.resources_created) =
            (take(&mut ledger.uploaded), take(&mut ledger.created));
        self.gpu_memory = ledger.live_bytes();
    }
}

/// Why a pixel has its colour. See [`View::explain`](crate::View::explain).
///
/// Colours are linear and exposed, before edges are smoothed and before bloom, automatic exposure
/// and the tone curve. `color` is the sum of `background`, `emission`, `ambient`, `fog`, `blended`
/// and every light's and group's `contribution`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The pixel that was asked about.
    pub pixel: UVec2,
    /// Its colour in the picture.
    pub color: Vec3,
    /// The opaque surface there, if any.
    pub surface: Option<ExplainedSurface>,
    /// The environment or the camera's background, where there is no opaque surface.
    pub background: Vec3,
    /// What the surface gives off. An unlit surface's colour counts here.
    pub emission: Vec3,
    /// What indirect light adds: ambient light, the environment and reflection probes.
    pub ambient: Vec3,
    /// What fog adds or takes away.
    pub fog: Vec3,
    /// What blended surfaces in front add or take away.
    pub blended: Vec3,
    /// Each light that reaches the surface or would but for a shadow, the brightest first.
    pub lights: Vec<ExplainedLight>,
    /// Each group of distant lights that is shaded as one, the brightest first.
    pub groups: Vec<ExplainedGroup>,
}

/// The opaque surface at an explained pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[expect(
    missing_docs,
    reason = "they are the material's values, after its maps, and in world space"
)]
pub struct ExplainedSurface {
    pub entity: Entity,
    pub position: Vec3,
    pub normal: Vec3,
    pub albedo: Vec3,
    pub metallic: f32,
    pub roughness: f32,
}

/// One light's part in an explained pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExplainedLight {
    /// The light.
    pub entity: Entity,
    /// What it adds, after its shadow.
    pub contribution: Vec3,
    /// The share of it that isn't blocked: 0 in full shadow, 1 in none.
    pub visibility: f32,
}

/// The part in an explained pixel of a group of distant lights, which are shaded as one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExplainedGroup {
    /// How many they are.
    pub lights: u32,
    /// Where they are shaded from.
    pub center: Vec3,
    /// How far the farthest is from there.
    pub radius: f32,
    /// What they add.
    pub contribution: Vec3,
}
