//! Tries every kind of bad number in one field at a time.

use std::ops::RangeInclusive;

use lampwick::{
    AmbientLight, Material, Mesh, PointLight, Transform,
    glam::{Vec3, vec3},
    hecs::Entity,
};

use crate::render::rig::*;

pub const FINITE: RangeInclusive<f32> = f32::MIN..=f32::MAX;
pub const POSITIVE: RangeInclusive<f32> = 0.0..=1e30;
pub const UNBOUNDED: RangeInclusive<f32> = 0.0..=f32::INFINITY;
pub const SHARE: RangeInclusive<f32> = 0.0..=1.0;

const WRONG: [f32; 5] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, 0.0];
/// These overflow or vanish when they are squared.
const EXTREME: [f32; 2] = [1e25, 1e-25];

/// A small lit and shadowed scene, and what has gone wrong in it so far.
pub struct Trial {
    pub rig: Rig,
    scenery: Vec<Entity>,
    complaints: Vec<String>,
}

impl Trial {
    pub fn new() -> Self {
        let mut rig = Rig::new();
        rig.shrink();
        rig.floor(Material::default());
        rig.add(
            Mesh::cuboid(Vec3::ONE),
            Material::default(),
            Transform::from_xyz(-2.0, 0.5, 0.0),
        );
        rig.sun(vec3(0.3, -1.0, 0.2));
        rig.world.spawn((
            Transform::from_xyz(0.0, 4.0, 0.0),
            PointLight {
                cast_shadows: true,
                ..Default::default()
            },
        ));
        rig.world.spawn((AmbientLight::default(),));
        let mut trial = Self {
            rig,
            scenery: Vec::new(),
            complaints: Vec::new(),
        };
        trial.keep();
        trial
    }

    /// Makes all that is in the world now a part of every picture.
    pub fn keep(&mut self) {
        self.scenery = self
            .rig
            .world
            .iter()
            .map(|entity| entity.entity())
            .collect();
    }

    /// `stage` adds something with a value in the field. No value may give a pixel that is negative
    /// or not finite. One outside `range` must be reported once, and the thing be either left out
    /// or clamped.
    pub fn field<T>(
        &mut self,
        name: &str,
        range: RangeInclusive<f32>,
        stage: impl Fn(&mut Rig, f32) -> T,
    ) {
        let mut fallbacks = vec![self.outcome(|_| {}).0];
        for end in [*range.start(), *range.end()]
            .into_iter()
            .filter(|end| end.abs() < f32::MAX)
        {
            fallbacks.push(self.outcome(|rig| _ = stage(rig, end)).0);
        }
        for value in WRONG.into_iter().chain(EXTREME) {
            let (pictures, warnings) = self.outcome(|rig| _ = stage(rig, value));
            let mut pixels = pictures.iter().flat_map(|picture| &picture.pixels);
            let is_like = |other: &[Picture; 2]| {
                pictures
                    .iter()
                    .zip(other)
                    .all(|(a, b)| a.share_unlike(b, 0.01) == 0.0)
            };
            let is_faulty = !range.contains(&value);
            let complaint = if !pixels.all(|pixel| pixel.is_finite() && pixel.min_element() >= 0.0)
            {
                "spoils pixels"
            } else if warnings > 1 || (is_faulty && warnings == 0) {
                "isn't reported exactly once"
            } else if is_faulty && !fallbacks.iter().any(is_like) {
                "is neither left out nor clamped"
            } else {
                continue;
            };
            self.complaints
                .push(format!("{name} = {value:e} {complaint}"));
        }
    }

    /// The picture on each path, and the number of warnings that both frames gave.
    fn outcome(&mut self, stage: impl FnOnce(&mut Rig)) -> ([Picture; 2], usize) {
        let (rig, untouched) = (&mut self.rig, &self.scenery);
        let fresh = rig.twin();
        rig.gpu.renderer.clear_warnings();
        stage(rig);
        let outcome = (PATHS.map(|path| rig.draw_on(path)), rig.warnings_with(""));
        let added: Vec<_> = rig
            .world
            .iter()
            .map(|entity| entity.entity())
            .filter(|e| !untouched.contains(e))
            .collect();
        added
            .into_iter()
            .for_each(|entity| rig.world.despawn(entity).unwrap());
        rig.view = fresh;
        outcome
    }

    #[track_caller]
    pub fn conclude(self) {
        assert!(self.complaints.is_empty(), "{:#?}", self.complaints);
    }
}

/// Runs [`Trial::field`] on each of some fields of `$sound`, which `$stage` puts in the rig.
macro_rules! fields {
    ($trial:ident, $sound:expr, $stage:expr, { $($($field:ident).+: $range:expr),+ $(,)? }) => {$(
        $trial.field(stringify!($sound: $($field).+), $range, |rig, value| {
            let mut changed = $sound.clone();
            changed.$($field).+ = value;
            $stage(rig, changed)
        });
    )+};
}
pub(super) use fields;
