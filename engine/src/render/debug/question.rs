//! What is known of a pixel when it is asked about, and how the device's answer is put together
//! with that.

use glam::{UVec2, Vec3, Vec4};
use hecs::Entity;

use crate::{ExplainedGroup, ExplainedLight, ExplainedSurface, Explanation, trace::LightNode};

/// See `explain.wesl`.
pub(super) const SURFACE_TEXELS: usize = 7;
/// The picked instance is copied ahead of the answers, which start this many texels in.
pub(super) const PICK_TEXELS: usize = 16;

pub(super) struct Question {
    /// The pixel of the target.
    pub asked: UVec2,
    pub background: Vec3,
    /// The opaque instances that may cover it, and their entities.
    pub suspects: Vec<(u32, Entity)>,
    pub may_be_blended: bool,
    pub has_rounds: bool,
    /// The last of these are the first lights of the tree's nodes.
    pub lights: Vec<Entity>,
    pub nodes: Vec<LightNode>,
}

impl Question {
    pub fn answer(self, words: &[u32]) -> Explanation {
        let texel = |index: usize| {
            Vec4::from_slice(bytemuck::cast_slice(&words[4 * (PICK_TEXELS + index)..]))
        };
        let [color, position, normal, albedo, emission, ambient] =
            std::array::from_fn(|index| texel(index).truncate());
        let picked = self
            .suspects
            .iter()
            .find(|&&(instance, _)| [instance, 1] == words[..2]);
        let (metallic, roughness) = (texel(3).w, texel(2).w);
        let surface = picked.map(|&(_, entity)| ExplainedSurface {
            entity,
            position,
            normal,
            albedo,
            metallic,
            roughness,
        });

        let nodes = std::iter::repeat_n(None, self.lights.len() - self.nodes.len())
            .chain(self.nodes.iter().map(Some));
        let (mut lights, mut groups) = (Vec::new(), Vec::new());
        for ((entity, node), share) in self
            .lights
            .into_iter()
            .zip(nodes)
            .zip((SURFACE_TEXELS..).map(texel))
        {
            let (contribution, visibility) = (share.truncate() * share.w, share.w);
            match node.filter(|node| node.lights > 1) {
                _ if surface.is_none() || share.truncate().max_element() <= 0.0 => {}
                Some(node) => groups.push(ExplainedGroup {
                    lights: node.lights,
                    center: node.emitter.position,
                    radius: node.radius,
                    contribution,
                }),
                None => lights.push(ExplainedLight {
                    entity,
                    contribution,
                    visibility,
                }),
            }
        }
        let brighter = |a: Vec3, b: Vec3| b.element_sum().total_cmp(&a.element_sum());
        lights.sort_by(|a, b| brighter(a.contribution, b.contribution));
        groups.sort_by(|a, b| brighter(a.contribution, b.contribution));
        let [background, emission, ambient] = match surface {
            Some(_) => [Vec3::ZERO, emission, ambient],
            None => [self.background, Vec3::ZERO, Vec3::ZERO],
        };
        let opaque = background
            + emission
            + ambient
            + lights.iter().map(|light| light.contribution).sum::<Vec3>()
            + groups.iter().map(|group| group.contribution).sum::<Vec3>();
        // After several rounds, the froxels hold the light of only one.
        let fog = match self.has_rounds && !self.may_be_blended && texel(6).w > 0.0 {
            true => color - opaque,
            false => texel(6).truncate() - opaque * texel(6).w,
        };
        let blended = if self.may_be_blended {
            color - opaque - fog
        } else {
            Vec3::ZERO
        };
        Explanation {
            pixel: self.asked,
            color,
            surface,
            background,
            emission,
            ambient,
            fog,
            blended,
            lights,
            groups,
        }
    }
}
