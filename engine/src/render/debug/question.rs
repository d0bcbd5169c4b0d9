//! What is known of a pixel when it is asked about, and how the device's answer is put together
//! with that.

use glam::{UVec2, Vec3, Vec4};
use hecs::Entity;

use crate::{ExplainedLight, ExplainedSurface, Explanation};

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
    pub lights: Vec<Entity>,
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

        let shares = self.lights.into_iter().zip((SURFACE_TEXELS..).map(texel));
        let reaching =
            shares.filter(|(_, share)| surface.is_some() && share.truncate().max_element() > 0.0);
        let explained = |(entity, share): (Entity, Vec4)| ExplainedLight {
            entity,
            contribution: share.truncate() * share.w,
            visibility: share.w,
        };
        let mut lights: Vec<_> = reaching.map(explained).collect();
        lights.sort_by(|a, b| {
            b.contribution
                .element_sum()
                .total_cmp(&a.contribution.element_sum())
        });

        let [background, emission, ambient] = match surface {
            Some(_) => [Vec3::ZERO, emission, ambient],
            None => [self.background, Vec3::ZERO, Vec3::ZERO],
        };
        let opaque = background
            + emission
            + ambient
            + lights.iter().map(|light| light.contribution).sum::<Vec3>();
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
        }
    }
}
