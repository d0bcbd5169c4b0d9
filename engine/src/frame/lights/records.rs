//! The rows that hold what few lights have. A light names its record's head, which has its falloff. Its shadow
//! maps follow that, and before it lie, backwards, as many rows as any of the world's lights need.
//! Patterns come after all records, and the row before a head points to them.

use glam::{UVec4, Vec4, uvec4};
use lampwick_shaders::Variant;

use super::{Lights, Shape, Special};

pub(super) fn prefix_rows(variant: Variant) -> usize {
    if variant.contains(Variant::AREA_LIGHTS) {
        3
    } else {
        usize::from(variant.intersects(Variant::LAYERS | Variant::PATTERNS))
    }
}

/// The most cascades that a sun's record has room for.
pub(crate) const MOST_CASCADES: u32 = 8;

/// See `shadows/records.rs`.
pub(super) fn rows_from_head(light: &Special) -> usize {
    match (light.is_sun(), light.cast_shadows) {
        (true, _) => 2 + 2 * MOST_CASCADES as usize,
        (false, true) => 6,
        (false, false) => 1,
    }
}

pub(crate) fn bits(floats: Vec4) -> UVec4 {
    bytemuck::cast(floats)
}

impl Lights {
    /// Every record, as yet without shadow maps.
    pub fn records(&self) -> Vec<UVec4> {
        let mut rows = Vec::with_capacity(self.record_rows);
        rows.resize(self.record_rows - self.patterns.row_count(), UVec4::ZERO);
        for light in &self.special {
            let head = self.get(light.slot).look.record as usize;
            rows[head] = if light.is_sun() { UVec4::ZERO } else { bits(light.falloff.extend(0.0)) };
            for (back, row) in (1..=prefix_rows(self.variant)).zip(prefix(light)) {
                rows[head - back] = row;
            }
        }
        for (slot, pattern) in self.patterns.rows() {
            rows[self.get(slot).look.record as usize - 1].w = rows.len() as u32;
            rows.extend(pattern);
        }
        rows
    }
}

/// See `layers_of` in `shading.wesl`, and `emitter_of` in `area.wesl`.
fn prefix(light: &Special) -> [UVec4; 3] {
    let shape = if light.identity.1 == Shape::Spot { Shape::Point } else { light.identity.1 };
    let kind = if light.has_surface { shape as u32 } else { 0 };
    let [along, across] = light.arms;
    [
        uvec4(light.layers.0, kind, light.range.powi(-2).min(1e30).to_bits(), 0),
        bits(along.extend(light.radius)),
        bits(across.extend((along + across).length() + light.radius)),
    ]
}
