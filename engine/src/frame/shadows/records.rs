//! Writes the rows that `shading.wesl` and `shadows.wesl` read for a light's shadow maps.

use glam::{UVec4, Vec3, vec3, vec4};

use super::{
    Map, Stage, cascades,
    faces::{Cube, LEAST_BORDER},
};
use crate::frame::lights::{Special, bits};

pub(super) fn write(stage: &Stage<'_>, maps: &[Map]) -> Vec<UVec4> {
    let lights = stage.lights;
    let first_row = |light: &Special| lights.get(light.slot).look.record as usize;
    let mut rows = lights.records();
    for maps in maps.chunk_by(|a, b| a.light == b.light) {
        let light = &lights.special[maps[0].light];
        let write = if light.is_sun() { write_sun } else { write_local };
        write(stage, light, maps, &mut rows[first_row(light)..]);
    }
    rows
}

fn write_sun(stage: &Stage<'_>, light: &Special, maps: &[Map], rows: &mut [UVec4]) {
    let axes = cascades::axes(stage.lights.get(light.slot).place.position);
    rows[0] = bits(axes.x_axis.extend(maps.len() as f32));
    rows[1] = bits(axes.y_axis.extend(light.radius.tan()));
    for (map, rows) in maps.iter().zip(rows[2..].chunks_mut(2)) {
        // From clip space to the tile's 0 to 1, for positions that are relative to the eye.
        let (matrix, halve) = (map.projector.matrix, vec3(0.5, 0.5, 1.0));
        let scale = Vec3::from_array([0, 1, 2].map(|row| matrix.row(row).length())) * halve;
        let eye = matrix.as_dmat4().transform_point3(stage.lens.eye.as_dvec3() - map.projector.origin).as_vec3();
        rows[0] = bits(scale.extend(0.0)).with_w(map.tile.packed());
        rows[1] = bits((eye * halve + vec3(0.5, 0.5, 0.0)).extend(0.0));
    }
}

fn write_local(stage: &Stage<'_>, light: &Special, maps: &[Map], rows: &mut [UVec4]) {
    let cube = Cube::new(stage, light);
    rows[0] = bits(light.falloff.extend(1.0));
    rows[1] = bits(vec4(cube.near, cube.tangent, light.softness(), cube.border));
    rows[2] = bits(cube.axes.x_axis.extend(f32::from(!cube.is_single_face)));
    rows[3] = bits(cube.axes.y_axis.extend(LEAST_BORDER));
    for map in maps {
        let face = usize::from(map.key.1);
        rows[4 + face / 3][face % 3] = map.tile.packed();
    }
}
