//! The stand-ins of a frame that is drawn only for its pipelines. They call for every one, and cover no pixel.

use glam::{Affine3A, Mat3A, UVec2, Vec4};
use lampwick_shaders::Variant;

use super::{
    Lens, Objects,
    shadows::{Draw, Job, Manner, Rect, Shadows, Tile},
};
use crate::{Aabb, Layers};

/// Leaves one object of each kind, in view, but shrunk so that it covers no pixel.
pub(super) fn keep_stand_ins(objects: &mut Objects, lens: &Lens) {
    objects.all.sort_by_key(|object| object.kind);
    objects.all.dedup_by_key(|object| object.kind);
    let distance = (lens.near + lens.near.abs() + 1.0).min(lens.near.midpoint(lens.far));
    let center = lens.eye + lens.forward * distance;
    for object in &mut objects.all {
        // Behind the near plane, where even lines, points and displaced vertices are clipped.
        let behind = lens.eye + lens.forward * (lens.near - 1.0 - objects.kinds[object.kind as usize].material.reach);
        object.matrix = Affine3A { matrix3: Mat3A::ZERO, translation: behind.into() };
        object.bounds = Aabb::around(center, 1e-3 * (center.abs() + 1.0));
        (object.layers, object.appearance.cast_shadows) = (Layers::ALL, false);
    }
}

/// Plans a wipe, and a draw in each way that any kind may cast, none of which covers a texel.
pub(super) fn cast_stand_ins(shadows: &mut Shadows, objects: &Objects) {
    if shadows.variant.is_empty() {
        return;
    }
    let bulbs = [Variant::empty(), Variant::BULB.when(shadows.variant.contains(Variant::LOCAL_SHADOWS))];
    let mut draws = Vec::new();
    for (index, kind, caster) in (0..).zip(&objects.kinds).filter_map(|(index, kind)| Some((index, kind, kind.caster?)))
    {
        // Only a solid or a glowing mesh is ever drawn without its far side.
        let may_be_halved = kind.casts_plainly() || kind.material.occluder.glows;
        let sides = [None, Some(wgpu::Face::Front), Some(wgpu::Face::Back)];
        for (bulb, culled) in bulbs.into_iter().flat_map(|bulb| sides.map(|culled| (bulb, culled))) {
            if culled.is_none() || (may_be_halved && (bulb.is_empty() || kind.material.occluder.glows)) {
                let manner = Manner { variant: caster | bulb, culled };
                draws.push(Draw { kind: index, manner, buffer: 0, instances: 0..1, scissor: Rect::square(1) });
            }
        }
    }
    let tile = Tile { page: 0, corner: UVec2::ZERO, size: 1 };
    shadows.redraw.jobs = vec![Job { part: 0, tile, is_whole: false, wipes: 0..1, draws }];
    shadows.redraw.wipes.set(&[Vec4::ZERO]);
    shadows.redraw.casters.begin(u64::MAX);
    shadows.redraw.casters.push(&[Vec4::ZERO; Manner::MOST_ROWS]);
    shadows.redraw.casters.finish();
}
