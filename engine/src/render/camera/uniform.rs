use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec3, uvec2};

use super::PlacedCamera;
use crate::gpu::test_layout;

/// See `projection.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct CameraUniform {
    clip_from_relative: Mat4,
    eye: Vec3,
    exposure: f32,
    forward: Vec3,
    perspective: f32,
    film_corner: Vec3,
    near: f32,
    film_right: Vec3,
    depth_offset: f32,
    film_down: Vec3,
    depth_scale: f32,
    background: Vec3,
    _padding: u32,
    size: UVec2,
    target_origin: UVec2,
}

test_layout!(camera_layout: CameraUniform = "Camera" in "output" => clip_from_relative eye exposure forward
    perspective film_corner near film_right depth_offset film_down depth_scale background size target_origin);

impl PlacedCamera {
    pub fn uniform(&self) -> CameraUniform {
        let (half_right, half_up) = (self.right * self.half_film.x, self.up * self.half_film.y);
        let (depth_offset, depth_scale) = self.depth_coding();
        CameraUniform {
            clip_from_relative: self.clip_from_relative(),
            eye: self.eye,
            exposure: self.exposure(),
            forward: self.forward,
            perspective: f32::from(self.is_perspective),
            film_corner: half_up - half_right,
            near: self.near,
            film_right: half_right * (2.0 / self.size.x as f32),
            depth_offset,
            film_down: half_up * (-2.0 / self.size.y as f32),
            depth_scale,
            background: self.background(),
            _padding: 0,
            size: self.size,
            target_origin: uvec2(self.viewport.x, self.viewport.y),
        }
    }
}
