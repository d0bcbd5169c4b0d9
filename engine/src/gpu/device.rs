//! What a device can do, and whether it is still there.

use super::{Gpu, staging};
use crate::Error;

impl Gpu {
    pub const TEXTURE_INDEXING: wgpu::Features = wgpu::Features::TEXTURE_BINDING_ARRAY
        .union(wgpu::Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING);

    /// Whether each pixel can choose its own from a long array of textures.
    pub fn can_index_textures(&self) -> bool {
        self.device.features().contains(Self::TEXTURE_INDEXING)
            && self.limits.max_binding_array_elements_per_shader_stage >= 2048
    }

    /// Refuses a device that has less than WebGL2 promises. Only buffers may be smaller: each is
    /// checked as it is made.
    pub fn check_limits(&self) -> Result<(), Error> {
        let least = wgpu::Limits {
            max_buffer_size: staging::CHUNK as u64,
            ..wgpu::Limits::downlevel_webgl2_defaults()
        };
        let mut outcome = Ok(());
        least.check_limits_with_fail_fn(&self.limits, true, |name, needed, found| {
            outcome = Err(Error::Limit {
                name,
                needed,
                found,
            });
        });
        outcome
    }

    /// Whether it can run the compute shaders of the deferred path.
    pub fn can_compute(&self) -> bool {
        let needed = wgpu::Limits {
            max_storage_buffers_per_shader_stage: 6,
            max_storage_textures_per_shader_stage: 1,
            max_compute_invocations_per_workgroup: 64,
            max_compute_workgroup_size_x: 64,
            max_compute_workgroup_size_y: 8,
            max_compute_workgroup_size_z: 8,
            max_compute_workgroup_storage_size: 4096,
            max_compute_workgroups_per_dimension: 65535,
            ..self.limits.clone()
        };
        needed.check_limits(&self.limits)
    }

    /// A device has one lost callback, and that is the application's. But on a lost device wgpu
    /// makes an invalid buffer without raising an error, and then refuses to map it.
    pub fn check_not_lost(&self) -> Result<(), Error> {
        let probe = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("a sign of life"),
            size: wgpu::MAP_ALIGNMENT,
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        });
        probe
            .get_mapped_range_mut(..)
            .map(drop)
            .map_err(|_| Error::DeviceLost)
    }
}
