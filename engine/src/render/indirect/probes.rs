//! Reads the reflection probes, and decides which to capture.

use glam::{Affine3A, Mat3, Vec3, Vec4};
use hecs::{Entity, World};

use super::{
    PROBE_MAP,
    prefilter::{Source, prefilter},
    probe_atlas::{ProbeAtlas, ProbeKey},
};
use crate::{
    Aabb, Error, Hidden, Parent, ReflectionProbe,
    error::Warnings,
    gpu::{Gpu, Recorder},
    render::camera::PlacedCamera,
    scene::{Hierarchy, Local},
};

#[derive(Default)]
pub(crate) struct Probes {
    pub(super) placed: Vec<PlacedProbe>,
    pub(super) atlas: ProbeAtlas,
}

impl Probes {
    pub fn read(&mut self, world: &World, hierarchy: &Hierarchy<'_>, warnings: &mut Warnings) {
        self.placed = PlacedProbe::all(world, hierarchy, warnings);
    }

    /// Those that wait to be captured, in the order in which a camera needs them. It keeps the
    /// captures of all.
    pub fn waiting(
        &mut self,
        gpu: &Gpu,
        camera: &PlacedCamera,
        warnings: &mut Warnings,
    ) -> Vec<PlacedProbe> {
        let (mut probes, capacity) = (self.placed.clone(), ProbeAtlas::capacity(gpu));
        probes.sort_by_cached_key(|probe| probe.rank(camera));
        if probes.len() > capacity {
            warnings.report(format_args!(
                "only the nearest {capacity} reflection probes are kept"
            ));
            probes.truncate(capacity);
        }
        probes.retain(|probe| !self.atlas.keep(probe.key, probe.request));
        // One that is captured again on every frame mustn't keep the others from their first time.
        probes.sort_by_key(|probe| self.atlas.captured_on(probe.key));
        probes
    }

    /// Stores the capture of the first of some waiting probes, and makes room for the rest. Its
    /// `faces` hold light that was multiplied by `exposure`.
    pub fn store(
        &mut self,
        recorder: &mut Recorder<'_>,
        waiting: &[PlacedProbe],
        faces: &wgpu::TextureView,
        exposure: f32,
    ) -> Result<(), Error> {
        let map = recorder.texture("a probe's map", PROBE_MAP)?;
        prefilter(recorder, Source::Faces, faces, &map)?;
        let new = waiting
            .iter()
            .filter(|probe| self.atlas.captured_on(probe.key).is_none())
            .count();
        self.atlas.reserve(recorder, new)?;
        self.atlas.insert(
            recorder,
            waiting[0].key,
            waiting[0].request,
            exposure.recip(),
            &map,
        );
        Ok(())
    }
}

/// A probe in the world.
#[derive(Clone, Copy)]
pub(crate) struct PlacedProbe {
    pub key: ProbeKey,
    pub request: u64,
    pub center: Vec3,
    /// The box's unit axes, each with half of the box's size along it.
    pub axes: [Vec4; 3],
    pub fade: f32,
}

impl PlacedProbe {
    fn all(world: &World, hierarchy: &Hierarchy<'_>, warnings: &mut Warnings) -> Vec<Self> {
        let mut query = world
            .query::<(Entity, &ReflectionProbe, Local<'_>, Option<&Parent>)>()
            .without::<&Hidden>();
        let placed = query.iter().filter_map(|(entity, probe, local, parent)| {
            let placed = Self::new(entity, probe, hierarchy.place(local, parent)?);
            if placed.is_none() {
                warnings.report(format_args!(
                    "reflection probe {entity:?} is ignored: its box is flat, or a value is negative or not finite"
                ));
            }
            placed
        });
        placed.collect()
    }

    fn new(entity: Entity, probe: &ReflectionProbe, matrix: Affine3A) -> Option<Self> {
        let edges = Mat3::from(matrix.matrix3) * Mat3::from_diagonal(probe.size);
        let axes = [edges.x_axis, edges.y_axis, edges.z_axis]
            .map(|edge| edge.normalize().extend(edge.length() / 2.0));
        let (center, fade) = (Vec3::from(matrix.translation), probe.fade.max(1e-3));
        let is_sound = axes.iter().all(|axis| axis.is_finite())
            && center.extend(fade).is_finite()
            && probe.fade >= 0.0;
        is_sound.then_some(Self {
            key: (entity, probe.id),
            request: probe.request,
            center,
            axes,
            fade,
        })
    }

    /// Around all that it has a say in.
    pub(super) fn bounds(&self) -> Aabb {
        let half: Vec3 = self
            .axes
            .iter()
            .map(|axis| axis.truncate().abs() * (axis.w + self.fade))
            .sum();
        Aabb::around(self.center, half)
    }

    /// Orders probes by how much a camera needs them: those in view first, and of those the
    /// nearest.
    fn rank(&self, camera: &PlacedCamera) -> (bool, u32) {
        let radius = Vec3::from(self.axes.map(|axis| axis.w)).length() + self.fade;
        (
            !camera.sees_sphere(self.center, radius),
            (self.center.distance(camera.eye) - radius)
                .max(0.0)
                .to_bits(),
        )
    }
}
