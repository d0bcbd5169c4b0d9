//! Keyframed clips, and their playback.

use std::{fmt, ops::Range, sync::Arc};

use glam::{Quat, Vec3, Vec4};
use hecs::{Entity, World};
use rayon::prelude::*;

use super::{MorphWeights, Transform};

const TRACKS_PER_RUN: usize = 256;

/// Advances every [`Animator`] by `seconds`, and writes the [`Transform`]s and [`MorphWeights`]
/// that its clip moves. Pass zero to show a time that was set directly.
///
/// ```no_run
/// use lampwick::{Animator, Assets, Model, Transform, animate, hecs::World};
///
/// let (mut world, mut assets) = (World::new(), Assets::new());
/// let fox = Model::load("fox.glb")?.add_to(&mut assets).spawn(&mut world, Transform::IDENTITY);
/// let animator = world.query_one_mut::<&mut Animator>(fox)?;
/// animator.play(animator.find("Run").unwrap_or(0));
/// animate(&mut world, 1.0 / 60.0); // each frame
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn animate(world: &mut World, seconds: f32) {
    puffin::profile_function!();
    let (mut transforms, mut morphs) = (
        world.view::<&mut Transform>(),
        world.view::<&mut MorphWeights>(),
    );
    let mut query = world.query::<&mut Animator>();
    let mut animators: Vec<_> = query.iter().collect();
    animators
        .iter_mut()
        .for_each(|animator| animator.advance(seconds));
    // Tracks are sampled on all cores, and their values then written in order.
    let runs: Vec<(&Animator, &[Track])> = (animators.iter())
        .filter_map(|animator| Some((&**animator, animator.clip()?)))
        .flat_map(|(animator, clip)| {
            clip.tracks
                .chunks(TRACKS_PER_RUN)
                .map(move |run| (animator, run))
        })
        .collect();
    let sample = |&(animator, tracks): &(&Animator, &[Track])| {
        let mut values = Vec::with_capacity(4 * tracks.len());
        tracks
            .iter()
            .for_each(|track| track.sample(animator.time, &mut values));
        values
    };
    let values: Vec<_> = runs.par_iter().with_min_len(8).map(sample).collect();
    for ((animator, tracks), values) in runs.into_iter().zip(&values) {
        let mut rest = &values[..];
        for track in tracks {
            let value;
            (value, rest) = rest.split_at(track.width);
            // The game may have despawned an entity, or taken its component.
            for &entity in &animator.entities[track.targets.clone()] {
                match (track.property, transforms.get_mut(entity)) {
                    (Property::Translation, Some(transform)) => {
                        transform.translation = Vec3::from_slice(value)
                    }
                    (Property::Rotation, Some(transform)) => transform.rotation = unit_quat(value),
                    (Property::Scale, Some(transform)) => transform.scale = Vec3::from_slice(value),
                    (Property::Weights, _) => morphs
                        .get_mut(entity)
                        .into_iter()
                        .for_each(|weights| value.clone_into(&mut weights.0)),
                    (_, None) => {}
                }
            }
        }
    }
}

/// Plays one of a model's clips at a time. It is on the root of each spawned model that has clips.
#[derive(Clone, Debug)]
pub struct Animator {
    /// The place in the clip, in seconds.
    pub time: f32,
    /// 1 at first. Zero pauses, and a negative speed plays backwards.
    pub speed: f32,
    /// Whether the clip repeats, as it does at first, or holds its last pose.
    pub looping: bool,
    playing: Option<usize>,
    clips: Arc<[Arc<Clip>]>,
    /// What the clips' tracks index.
    entities: Vec<Entity>,
}

impl Animator {
    pub(crate) fn new(clips: Arc<[Arc<Clip>]>, entities: Vec<Entity>) -> Self {
        Self {
            time: 0.0,
            speed: 1.0,
            looping: true,
            playing: None,
            clips,
            entities,
        }
    }

    /// The clips that it can play.
    pub fn clips(&self) -> &[Arc<Clip>] {
        &self.clips
    }

    /// The index of the first clip with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.clips.iter().position(|clip| clip.name == name)
    }

    /// Plays a clip from time zero. What it doesn't move stays as it is. An index out of range
    /// stops playback.
    pub fn play(&mut self, index: usize) {
        self.playing = (index < self.clips.len()).then_some(index);
        self.time = 0.0;
    }

    /// Leaves the entities as they are, for the game to move.
    pub fn stop(&mut self) {
        self.playing = None;
    }

    /// The index of the clip that is playing.
    pub fn playing(&self) -> Option<usize> {
        self.playing
    }

    /// The entities that any of its clips moves.
    pub(crate) fn targets(&self) -> impl Iterator<Item = Entity> {
        let tracks = self.clips.iter().flat_map(|clip| &clip.tracks);
        tracks
            .flat_map(|track| &self.entities[track.targets.clone()])
            .copied()
    }

    fn clip(&self) -> Option<&Clip> {
        Some(&self.clips[self.playing?])
    }

    fn advance(&mut self, seconds: f32) {
        let Some(&Clip { duration, .. }) = self.clip() else {
            return;
        };
        let time = [self.time + seconds * self.speed, self.time]
            .into_iter()
            .find(|time| time.is_finite());
        let time = time.unwrap_or(0.0);
        self.time = if self.looping && duration > 0.0 {
            time.rem_euclid(duration)
        } else {
            time.clamp(0.0, duration)
        };
    }
}

/// One animation of a model, such as a walk.
pub struct Clip {
    /// Empty if the file gives none.
    pub name: String,
    /// The time of its last keyframe, in seconds.
    pub duration: f32,
    tracks: Vec<Track>,
}

impl Clip {
    pub(crate) fn new(name: String, tracks: Vec<Track>) -> Self {
        let duration = tracks
            .iter()
            .filter_map(|track| track.times.last().copied())
            .fold(0.0, f32::max);
        Self {
            name,
            duration,
            tracks,
        }
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Clip")
            .field("name", &self.name)
            .field("duration", &self.duration)
            .finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each keyframe holds an in-tangent, a value and an out-tangent.
    CubicSpline,
}

/// The keyframes of one property.
pub(crate) struct Track {
    /// A range of an animator's entities: one node, or all that hold its mesh.
    targets: Range<usize>,
    property: Property,
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<f32>,
    /// How many numbers make one value.
    width: usize,
}

impl Track {
    /// `times` must ascend. `None` if there are none, or if `values` doesn't fit them.
    pub fn new(
        targets: Range<usize>,
        property: Property,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
        width: usize,
    ) -> Option<Self> {
        let per_key = if interpolation == Interpolation::CubicSpline {
            3 * width
        } else {
            width
        };
        let fits = !times.is_empty() && times.len().checked_mul(per_key) == Some(values.len());
        fits.then_some(Self {
            targets,
            property,
            interpolation,
            times,
            values,
            width,
        })
    }

    /// Appends its value at a time. The formulas are those of glTF 2.0, Appendix C.
    fn sample(&self, time: f32, out: &mut Vec<f32>) {
        let row = |row: usize| &self.values[row * self.width..][..self.width];
        let value = |key: usize| {
            row(if self.interpolation == Interpolation::CubicSpline {
                3 * key + 1
            } else {
                key
            })
        };
        let next = self.times.partition_point(|&key| key <= time);
        let last = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return out.extend(value(last));
        }

        let span = self.times[next] - self.times[last];
        let t = (time - self.times[last]) / span;
        let (from, to) = (value(last), value(next));
        if self.interpolation == Interpolation::CubicSpline {
            let (leaving, arriving) = (row(3 * last + 2), row(3 * next));
            let (eased, bend) = (t * t * (3.0 - 2.0 * t), span * t * (1.0 - t));
            let spline = |i: usize| {
                from[i]
                    + eased * (to[i] - from[i])
                    + bend * ((1.0 - t) * leaving[i] - t * arriving[i])
            };
            out.extend((0..self.width).map(spline));
        } else if self.property == Property::Rotation {
            out.extend(unit_quat(from).slerp(unit_quat(to), t).to_array());
        } else {
            out.extend(from.iter().zip(to).map(|(from, to)| from + t * (to - from)));
        }
    }
}

/// Rounding, quantization and splines all leave a quaternion slightly off.
pub(crate) fn unit_quat(xyzw: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(xyzw).normalize_or(Vec4::W))
}
