//! Writes the records that `shadow_lookup.wesl` reads: one for each light that casts shadows.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4, vec3};

use super::{
    cascades::MOST_CASCADES,
    faces::{Cube, LEAST_BORDER},
    map::{ShadowInputs, ShadowMap},
};
use crate::{
    gpu::{Records, test_layout},
    render::lights::ExtendedLight,
};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ShadowAtlasUniform {
    texel: f32,
    sun_records: u32,
    local_records: u32,
    _padding: u32,
}

test_layout!(atlas_layout: ShadowAtlasUniform = "ShadowAtlas" in "forward" => texel sun_records local_records);

/// See `sun_of`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SunRecord {
    cascade_count: u32,
    spread: f32,
    _padding: [u32; 2],
    cascades: [CascadeRecord; MOST_CASCADES as usize],
}

/// See `cascade_of`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct CascadeRecord {
    scale: Vec3,
    tile: u32,
    offset: Vec3,
    _padding: u32,
    /// Across and up.
    axes: [Vec4; 2],
}

/// See `faces_of`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct FacesRecord {
    near: f32,
    tangent: f32,
    radius: f32,
    border_share: f32,
    across: Vec3,
    is_cube: f32,
    up: Vec3,
    least_border: f32,
    /// Three that look along the axes, and three that look back, each three in a row.
    tiles: [[u32; 4]; 2],
}

/// A light with no map in view gets zeros.
pub(super) fn append(
    records: &mut Records,
    inputs: &ShadowInputs<'_>,
    maps: &[ShadowMap],
    page_size: u32,
) -> ShadowAtlasUniform {
    let (lights, settings) = (&inputs.lights.extended, inputs.settings);
    let count = |is_sun| {
        lights
            .iter()
            .rfind(|light| light.cast_shadows && light.is_sun() == is_sun)
            .map_or(0, |last| last.shadow as usize)
    };
    let mut suns = vec![SunRecord::zeroed(); if settings.directional { count(true) } else { 0 }];
    let mut locals = vec![FacesRecord::zeroed(); if settings.local { count(false) } else { 0 }];
    for maps in maps.chunk_by(|a, b| a.light == b.light) {
        let light = &lights[maps[0].light];
        match light.is_sun() {
            true => suns[light.shadow as usize - 1] = SunRecord::new(inputs, light, maps),
            false => locals[light.shadow as usize - 1] = FacesRecord::new(inputs, light, maps),
        }
    }
    ShadowAtlasUniform {
        texel: 1.0 / page_size as f32,
        sun_records: records.append(&suns),
        local_records: records.append(&locals),
        _padding: 0,
    }
}

impl SunRecord {
    fn new(inputs: &ShadowInputs<'_>, light: &ExtendedLight, maps: &[ShadowMap]) -> Self {
        let mut cascades = [CascadeRecord::zeroed(); MOST_CASCADES as usize];
        for (map, cascade) in maps.iter().zip(&mut cascades) {
            // From clip space to the tile's 0 to 1, for positions that are relative to the eye.
            let (matrix, halve) = (map.projector.matrix, vec3(0.5, 0.5, 1.0));
            let scale = Vec3::from_array([0, 1, 2].map(|row| matrix.row(row).length())) * halve;
            let eye = matrix
                .as_dmat4()
                .transform_point3(inputs.camera.eye.as_dvec3() - map.projector.origin)
                .as_vec3();
            *cascade = CascadeRecord {
                scale,
                tile: map.wrapped_tile().packed(),
                axes: [0, 1].map(|row| matrix.row(row).normalize()),
                offset: eye * halve + vec3(0.5, 0.5, 0.0),
                _padding: 0,
            };
        }
        Self {
            cascade_count: maps.len() as u32,
            _padding: [0; 2],
            spread: light.radius.tan(),
            cascades,
        }
    }
}

impl FacesRecord {
    fn new(inputs: &ShadowInputs<'_>, light: &ExtendedLight, maps: &[ShadowMap]) -> Self {
        let (cube, mut tiles) = (Cube::new(inputs, light), [[0; 4]; 2]);
        for map in maps {
            let face = usize::from(map.key.index);
            tiles[face / 3][face % 3] = map.tile.packed();
        }
        Self {
            near: cube.near,
            tangent: cube.tangent,
            radius: light.softness(),
            border_share: cube.border,
            across: cube.axes.x_axis,
            is_cube: f32::from(!cube.is_single_face),
            up: cube.axes.y_axis,
            least_border: LEAST_BORDER,
            tiles,
        }
    }
}
