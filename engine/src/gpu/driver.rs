//! Every choice that depends on the driver, in one place, so that tests can take either side of
//! each.

use lampwick_shaders::{DriverKey, LightKey, Variant};

/// What a driver needs done differently, and what it does faster another way. The picture is the
/// same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DriverProfile {
    /// Each invocation lights eight pixels. On a CPU, fetching a light costs as much as shading
    /// with it.
    pub lights_eight_pixels: bool,
    /// A subgroup walks the light tree in step, as do blended fragments that share a cluster, for
    /// the same reason.
    pub walks_in_subgroups: bool,
    /// The G-buffer is cleared, which is free on a GPU and spares a tiled one from loading it.
    pub clears_gbuffer: bool,
    /// After how many turns in all the driver ends a shader's loops, if it does.
    pub loop_turns: Option<u32>,
    /// The pairs of a pixel and a point light that one dispatch or draw may shade, well inside a
    /// watchdog's time.
    pub work_per_round: u64,
    /// The most rounds that work is split into for the watchdog's sake.
    pub most_rounds: u32,
    /// Depth runs from −1, which rounds away the precision that reversed depth has near zero.
    pub has_coarse_depth: bool,
    /// Depth textures can be read only through a sampler, one texel at a time.
    pub samples_depth: bool,
    /// One depth texture can be copied to another.
    pub copies_depth: bool,
}

impl DriverProfile {
    /// The profile of a GPU behind Vulkan or Direct3D 12.
    pub const GPU: Self = Self {
        lights_eight_pixels: false,
        walks_in_subgroups: false,
        clears_gbuffer: true,
        loop_turns: None,
        work_per_round: 1 << 32,
        most_rounds: u32::MAX,
        has_coarse_depth: false,
        samples_depth: false,
        copies_depth: true,
    };

    /// The flags that every shader gets.
    pub(crate) fn key(&self) -> DriverKey {
        DriverKey::SAMPLED_DEPTHS.when(self.samples_depth)
            | DriverKey::COARSE_DEPTH.when(self.has_coarse_depth)
    }

    /// The flags of a shader that walks the light tree, if these say that it does.
    pub(crate) fn tree_key(&self, lighting: Variant) -> DriverKey {
        DriverKey::SUBGROUPS.when(self.walks_in_subgroups && lighting.has(LightKey::LIGHT_TREE))
    }

    /// The profile that suits a device.
    pub fn of(device: &wgpu::Device) -> Self {
        let adapter = device.adapter_info();
        let (is_cpu, is_opengl) = (
            adapter.device_type == wgpu::DeviceType::Cpu,
            adapter.backend == wgpu::Backend::Gl,
        );
        let loop_turns = limits_loops(&adapter).then_some(65_535);
        Self {
            // FXC would take minutes over eight pixels' code.
            lights_eight_pixels: is_cpu && adapter.backend != wgpu::Backend::Dx12,
            walks_in_subgroups: is_cpu
                && loop_turns.is_none()
                && device.features().contains(wgpu::Features::SUBGROUP),
            clears_gbuffer: !is_cpu,
            loop_turns,
            // Metal allows 4,096 command buffers. wgpu takes two for a pass, and a round has up to
            // six passes.
            most_rounds: if adapter.backend == wgpu::Backend::Metal {
                128
            } else {
                u32::MAX
            },
            has_coarse_depth: is_opengl,
            samples_depth: is_opengl,
            copies_depth: !is_opengl,
            ..Self::GPU
        }
    }
}

/// Mesa 22.3's llvmpipe does, and 26.2's doesn't. Those between are taken to.
fn limits_loops(adapter: &wgpu::AdapterInfo) -> bool {
    let version = adapter
        .driver_info
        .split("Mesa ")
        .nth(1)
        .unwrap_or_default()
        .split(['.', ' ', '-']);
    let version: Vec<u32> = version.map_while(|part| part.parse().ok()).collect();
    adapter.name.contains("llvmpipe") && version[..] < [26, 2][..]
}
