//! Binary trees over lights, whose nodes each stand for all the lights under them (Walter et al.
//! 2005). A frame shades a distant node as one light, and the baker picks lights by the nodes' power.

use std::ops::Range;

use glam::{Vec3, Vec3A, Vec4};
use rayon::prelude::*;

/// Smaller branches are built by one thread.
const LEAST_SHARED: usize = 1024;

/// A light, or what stands for a group of them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Emitter {
    pub position: Vec3,
    pub range: f32,
    pub intensity: Vec3,
    /// The caller's number for it. A group has that of its first light.
    pub id: u32,
    pub cone: Vec4,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct LightNode {
    /// Their summed intensity, and the mean of all else by their power.
    pub emitter: Emitter,
    /// Of a sphere and a box about its position that hold them.
    pub radius: f32,
    pub half: Vec3,
    /// How far from its position the light of any one colour is centred.
    pub lean: f32,
    /// The mean square of their distances from its position, by power.
    pub variance: f32,
    /// The longest of their ranges.
    pub longest_range: f32,
    pub lights: u32,
}

/// Nodes in depth-first order: a node's first child follows it, and its second follows that one's
/// descendants. There may be several roots.
#[derive(Default)]
pub(crate) struct LightTree {
    pub nodes: Vec<LightNode>,
}

impl Emitter {
    fn power(&self) -> f64 {
        self.intensity.as_dvec3().element_sum()
    }

    fn joined(&self, other: &Self) -> Self {
        let share = (other.power() / (self.power() + other.power())) as f32;
        Self {
            position: self.position.lerp(other.position, share),
            range: self.range + (other.range - self.range) * share,
            intensity: (self.intensity + other.intensity).min(Vec3::MAX),
            id: self.id,
            cone: self.cone + (other.cone - self.cone) * share,
        }
    }
}

impl LightNode {
    /// How many nodes it and its descendants are.
    pub fn size(&self) -> usize {
        2 * self.lights as usize - 1
    }
}

impl LightTree {
    /// Builds it anew, with a root for each of some sets of lights that are on. They are reordered.
    pub fn build(&mut self, sets: Vec<&mut [Emitter]>) {
        let size = |set: &[Emitter]| (2 * set.len()).saturating_sub(1);
        self.nodes
            .resize(sets.iter().map(|set| size(set)).sum(), LightNode::default());
        let mut rest = &mut self.nodes[..];
        let sets = sets.into_iter().filter(|set| !set.is_empty());
        let jobs: Vec<_> = sets
            .filter_map(|set| Some((rest.split_off_mut(..size(set))?, set)))
            .collect();
        jobs.into_par_iter()
            .for_each(|(nodes, set)| build(nodes, set));
    }

    /// The nodes under each root.
    pub fn branches(&self) -> impl Iterator<Item = Range<usize>> {
        let branch = |root: usize| Some(root..root + self.nodes.get(root)?.size());
        std::iter::successors(branch(0), move |last| branch(last.end))
    }

    /// Picks a light under the first root, about in proportion to what it gives a point, by a number
    /// from 0 to 1. It returns its id and the probability of that pick, or `None` for one that
    /// can't reach the point.
    #[cfg(feature = "bake")]
    pub fn pick(&self, point: Vec3, mut choice: f64) -> Option<(u32, f32)> {
        let worth = |index: usize| {
            let node = &self.nodes[index];
            let distance = node.emitter.position.distance(point);
            let reaches = distance - node.radius < node.longest_range;
            f64::from(reaches) * node.emitter.power()
                / f64::from(distance.max(node.radius).max(0.01)).powi(2)
        };
        let (mut index, mut probability) = (0, 1.0);
        while self.nodes.get(index)?.lights > 1 {
            let (first, second) = (index + 1, index + 1 + self.nodes[index + 1].size());
            let share = Some(worth(first) / (worth(first) + worth(second)))
                .filter(|share| share.is_finite())?;
            (index, choice, probability) = match choice < share {
                true => (first, choice / share, probability * share),
                false => (
                    second,
                    (choice - share) / (1.0 - share),
                    probability * (1.0 - share),
                ),
            };
        }
        (probability > 0.0).then_some((self.nodes[index].emitter.id, probability as f32))
    }
}

fn build(nodes: &mut [LightNode], lights: &mut [Emitter]) {
    let (node, below) = nodes.split_first_mut().expect("no set is empty");
    if let [emitter] = *lights {
        *node = LightNode {
            emitter,
            longest_range: emitter.range,
            lights: 1,
            ..Default::default()
        };
        return;
    }
    let places = lights.iter().map(|light| Vec3A::from(light.position));
    let (low, high) = places.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), place| {
        (low.min(place), high.max(place))
    });
    let middle = split(lights, low, high);
    let ((first, second), (near, far)) = (
        below.split_at_mut(2 * middle - 1),
        lights.split_at_mut(middle),
    );
    if near.len().min(far.len()) >= LEAST_SHARED {
        rayon::join(|| build(first, near), || build(second, far));
    } else {
        build(first, near);
        build(second, far);
    }
    let emitter = first[0].emitter.joined(&second[0].emitter);
    let center = Vec3A::from(emitter.position).clamp(low, high);
    let (mut farthest, mut variance, mut moments) = (0.0, 0.0, [Vec3A::ZERO; 3]);
    let per_power = emitter.intensity.element_sum().max(1e-30).recip();
    let scale = emitter
        .intensity
        .max(Vec3::splat(emitter.intensity.element_sum() / 3.0));
    let scale = Vec3A::from(scale.max(Vec3::splat(1e-30)).recip());
    for light in &*lights {
        let (offset, shares) = (
            Vec3A::from(light.position) - center,
            Vec3A::from(light.intensity) * scale,
        );
        farthest = offset.length_squared().max(farthest);
        variance += offset.length_squared() * (light.intensity.element_sum() * per_power);
        moments = [0, 1, 2].map(|color| moments[color] + offset * shares[color]);
    }
    *node = LightNode {
        emitter: Emitter {
            position: center.into(),
            ..emitter
        },
        radius: farthest.sqrt(),
        variance,
        lean: Vec3::from(moments.map(Vec3A::length)).max_element(),
        half: (high - center).max(center - low).into(),
        longest_range: first[0].longest_range.max(second[0].longest_range),
        lights: lights.len() as u32,
    };
}

/// Parts lights along the longest side of their box, and returns how many come first. The plane is
/// one of a grid that is fixed in the world, so most groups stay as they are while lights move.
fn split(lights: &mut [Emitter], low: Vec3A, high: Vec3A) -> usize {
    let axis = (high - low).max_position();
    let power_of_two = |length: f32| f32::from_bits(length.to_bits() & 0x7f80_0000);
    let step = power_of_two(0.5 * (high - low)[axis]);
    let plane = (low[axis].midpoint(high[axis]) / step).round() * step;
    let mut count = 0;
    for index in 0..lights.len() {
        let is_first = lights[index].position[axis] < plane;
        lights.swap(count, index);
        count += usize::from(is_first);
    }
    if (1..lights.len()).contains(&count) {
        count
    } else {
        lights.len() / 2
    }
}

#[cfg(feature = "bake")]
#[test]
fn picks_add_up_to_every_light_in_reach_and_favour_the_near() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut lights: Vec<_> = (0..200)
        .map(|id| Emitter {
            position: Vec3::new(rng.f32(), 0.1 * rng.f32(), rng.f32()) * 40.0,
            range: 5.0 + 40.0 * rng.f32(),
            intensity: Vec3::splat(1.0 + rng.f32()),
            id,
            cone: Vec4::W,
        })
        .collect();
    let (point, all) = (Vec3::new(9.0, 0.0, 7.0), lights.clone());
    let gives = |light: &Emitter| {
        let distance = light.position.distance(point);
        f32::from(distance < light.range) * light.intensity.x / (distance * distance)
    };
    let mut tree = LightTree::default();
    tree.build(vec![&mut lights]);
    let exact: f32 = all.iter().map(gives).sum();
    let estimates: Vec<_> = (0..20_000)
        .map(|step| tree.pick(point, (f64::from(step) + 0.5) / 20_000.0))
        .map(|pick| {
            pick.map_or(0.0, |(id, chance)| {
                gives(&all[id as usize]) / chance / exact
            })
        })
        .collect();
    let mean = |power: i32| estimates.iter().map(|one| one.powi(power)).sum::<f32>() / 20_000.0;
    // The mean square that picking all alike would give.
    let uniform: f32 = all
        .iter()
        .map(|light| 200.0 * (gives(light) / exact).powi(2))
        .sum();
    assert!((mean(1) - 1.0).abs() < 0.01, "{}", mean(1));
    assert!(mean(2) < uniform / 4.0, "{} against {uniform}", mean(2));
}
