//! Splits the view into a slice for each cascade, and finds what the picture reads of each.

use glam::{DVec3, Vec3};

use super::{
    cascades::{Cascade, MOST_CASCADES, Slice},
    cells::Cells,
    map::{MapKey, ShadowInputs},
    receivers::Receivers,
};

/// One frame's slices of the view, which all suns share.
pub(super) struct Splits {
    receivers: Receivers,
    /// The corners of each, in the world. It has none if it holds no receiver.
    hulls: Vec<Vec<DVec3>>,
    /// Each cascade's name, and its light's index in `Lights::extended`.
    pub wanted: Vec<(MapKey, usize)>,
}

impl Splits {
    pub fn of(inputs: &ShadowInputs<'_>) -> Option<Self> {
        let (camera, count) = (
            inputs.camera,
            inputs.settings.cascades.clamp(1, MOST_CASCADES),
        );
        let receivers @ Receivers { near, far, .. } = Receivers::of(inputs)?;
        // Geometric steps give every cascade the same texels per pixel. A surface that is almost at
        // the camera mustn't draw them all towards itself, though.
        let start = near.max((far / 200.0).min(2.0));
        let split = |step: u32| match (step as f32 / count as f32, camera.is_perspective) {
            (0.0, _) => near,
            (share, true) => start * (far / start).powf(share),
            (share, false) => near + (far - near) * share,
        };
        let hull = |step| {
            let corners = receivers
                .hull(camera, split(step), split(step + 1))
                .into_iter();
            corners
                .map(|corner| corner.as_dvec3() + camera.eye.as_dvec3())
                .collect()
        };
        let hulls: Vec<Vec<_>> = (0..count).map(hull).collect();
        let suns = inputs
            .lights
            .extended
            .iter()
            .enumerate()
            .take_while(|(_, light)| light.is_sun());
        let wanted = suns
            .filter(|(_, sun)| sun.cast_shadows)
            .flat_map(|(light, sun)| {
                let steps = (0..).zip(&hulls).filter(|(_, hull)| !hull.is_empty());
                steps.map(move |(step, _)| (MapKey::of(sun, step), light))
            });
        Some(Self {
            wanted: wanted.collect(),
            receivers,
            hulls,
        })
    }

    pub fn slice(&self, inputs: &ShadowInputs<'_>, key: MapKey, to_light: Vec3) -> Slice {
        Slice::new(
            to_light,
            &self.hulls[usize::from(key.index)],
            &self.hulls,
            &inputs.geometry.table.caster_bounds,
        )
    }

    /// The farthest that a shadow falls from its caster.
    pub fn throw(&self, inputs: &ShadowInputs<'_>, to_light: Vec3) -> f32 {
        let (casters, receivers) = (inputs.geometry.table.caster_bounds, self.receivers.bounds);
        let gaps = Vec3::select(
            to_light.cmpge(Vec3::ZERO),
            casters.max - receivers.min,
            receivers.max - casters.min,
        );
        (gaps.max(Vec3::ZERO) / to_light.abs().max(Vec3::splat(1e-6))).min_element()
    }

    /// The cells of each cascade that the picture reads.
    pub fn needs(&self, inputs: &ShadowInputs<'_>, cascades: &[Cascade]) -> Vec<Cells> {
        // Fog is lit a little way behind surfaces, and to the side of them.
        if !inputs.settings.cache || inputs.air.is_some() {
            return vec![Cells::ALL; cascades.len()];
        }
        let (volume, mut cascades) = (self.receivers.volume(inputs), cascades.iter());
        let mut needs = Vec::new();
        for sun in self.wanted.chunk_by(|a, b| a.1 == b.1) {
            let mut boxes = volume.clone();
            let mut finer = None;
            for cascade in cascades.by_ref().take(sun.len()) {
                let (eye, filter) = (inputs.camera.eye, inputs.settings.filter);
                let (cells, is_deep_enough) = cascade.claim(&mut boxes, eye, finer, filter);
                finer = is_deep_enough.then_some(cascade);
                needs.push(cells);
            }
        }
        needs
    }
}
