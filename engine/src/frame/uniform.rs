use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec3, uvec2};

use super::{FogUniform, Grid, Lens, Light, Lights, Round, blocks::BLOCK_LIGHTS};
use crate::resident::BakedUniform;

/// See `view.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ViewUniform {
    pub clip_from_relative: Mat4,
    pub eye: Vec3,
    pub exposure: f32,
    pub forward: Vec3,
    pub perspective: f32,
    pub film_corner: Vec3,
    pub near: f32,
    pub film_right: Vec3,
    pub depth_offset: f32,
    pub film_down: Vec3,
    pub depth_scale: f32,
    pub ambient: Vec3,
    pub sun_count: u32,
    pub background: Vec3,
    pub unculled_count: u32,
    pub size: UVec2,
    pub target_origin: UVec2,
    pub explained_pixel: UVec2,
    pub light_count: u32,
    pub atlas_texel: f32,
    pub round: Round,
    pub grid: Grid,
    pub fog: FogUniform,
    pub first_block: [Light; BLOCK_LIGHTS],
    pub baked: BakedUniform,
}

impl ViewUniform {
    /// With every light unculled, and no grid.
    pub fn new(lens: &Lens, lights: &Lights) -> Self {
        let (half_right, half_up) = (lens.right * lens.half_film.x, lens.up * lens.half_film.y);
        let (depth_offset, depth_scale) = lens.depth_coding();
        Self {
            clip_from_relative: lens.clip_from_relative(),
            eye: lens.eye,
            exposure: lens.camera.exposure(),
            forward: lens.forward,
            perspective: f32::from(lens.is_perspective),
            film_corner: half_up - half_right,
            near: lens.near,
            film_right: half_right * (2.0 / lens.size.x as f32),
            depth_offset,
            film_down: half_up * (-2.0 / lens.size.y as f32),
            depth_scale,
            ambient: lights.ambient,
            sun_count: lights.suns.len() as u32,
            background: lens.background(),
            unculled_count: lights.count() as u32,
            size: lens.size,
            target_origin: uvec2(lens.viewport.x, lens.viewport.y),
            explained_pixel: UVec2::ZERO,
            light_count: lights.count() as u32,
            atlas_texel: 0.0,
            round: Zeroable::zeroed(),
            grid: Grid::new(lens, 0),
            fog: Zeroable::zeroed(),
            first_block: Zeroable::zeroed(),
            baked: Zeroable::zeroed(),
        }
    }
}
