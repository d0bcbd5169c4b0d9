//! Finds the lights that have a cookie or an IES profile, and writes the rows that `patterns.wesl` reads for them.

use glam::{UVec4, Vec4};
use hecs::Archetype;

use super::{Lights, Shape, bits, locals::live};
use crate::{
    Assets, Cookie, Error, IesProfile, Parent, Placement, PointLight, SpotLight, Transform,
    error::Warnings,
    frame::Source,
    gpu::{Binding, Gpu},
    resident::{PatternAtlas, PatternKey, Slide},
    scene::{Gobo, Throw},
};

const ROWS: usize = 5;

#[derive(Default)]
pub(crate) struct Patterns {
    lights: Vec<Patterned>,
    atlas: PatternAtlas,
}

struct Patterned {
    slot: usize,
    gobo: Gobo,
    /// Indices in the atlas.
    cookie: Option<usize>,
    profile: Option<usize>,
}

/// Whether an archetype's local lights of this shape have a pattern, and so need a record.
pub(super) fn are_on(archetype: &Archetype, shape: Shape) -> bool {
    matches!(shape, Shape::Point | Shape::Spot) && (archetype.has::<Cookie>() || archetype.has::<IesProfile>())
}

impl Lights {
    /// This goes over the lights a second time, so that those without a pattern pay nothing.
    pub(super) fn read_patterns<T: Placement>(&mut self, source: &Source<'_, T>, warnings: &mut Warnings) {
        let (&Source { world, hierarchy, assets, .. }, mut patterns) = (source, std::mem::take(&mut self.patterns));
        patterns.lights.clear();
        patterns.atlas.begin_frame();
        for (slot, &sun) in self.suns.iter().enumerate() {
            let Ok(cookie) = world.get::<&Cookie>(sun) else { continue };
            match hierarchy.aimed_matrix(sun).and_then(|matrix| Gobo::tiles(&matrix, cookie.size)) {
                Some(gobo) => patterns.add(slot, gobo, (Some(&cookie), None), assets, warnings),
                None => warnings.report(format_args!(
                    "the cookie of {sun:?} is left out: its size must be above zero, and that and its place finite"
                )),
            }
        }

        let points = live::<PointLight>(world).map(|archetype| (archetype, Shape::Point));
        let spots = live::<SpotLight>(world).map(|archetype| (archetype, Shape::Spot));
        let mut slots = 0..self.suns.len();
        for (archetype, shape) in points.chain(spots) {
            slots = slots.end..slots.end + archetype.len() as usize;
            if !are_on(archetype, shape) {
                continue;
            }
            let (locals, transforms, parents) =
                (archetype.get::<&T>(), archetype.get::<&Transform>(), archetype.get::<&Parent>());
            let (cookies, profiles) = (archetype.get::<&Cookie>(), archetype.get::<&IesProfile>());
            let spots = archetype.get::<&SpotLight>().filter(|_| shape == Shape::Spot);
            let slotted = slots.clone().map(|index| self.slot_of(index)).enumerate();
            for (index, slot) in slotted.filter(|&(_, slot)| self.places.items()[slot].range != 0.0) {
                let Some(matrix) = hierarchy.aim((at(&locals, index), at(&transforms, index)), at(&parents, index))
                else {
                    continue;
                };
                let gobo = match at(&spots, index) {
                    Some(spot) => Gobo::cone(&matrix, spot.outer_angle),
                    None => Gobo::panorama(&matrix),
                };
                patterns.add(slot, gobo, (at(&cookies, index), at(&profiles, index)), assets, warnings);
            }
        }
        self.patterns = patterns;
    }
}

fn at<'a, C: hecs::Component>(column: &'a Option<hecs::ArchetypeColumn<'_, C>>, index: usize) -> Option<&'a C> {
    column.as_deref().map(|all| &all[index])
}

impl Patterns {
    fn add(
        &mut self,
        slot: usize,
        gobo: Gobo,
        (cookie, profile): (Option<&Cookie>, Option<&IesProfile>),
        assets: &Assets,
        warnings: &mut Warnings,
    ) {
        let cookie = cookie.and_then(|&Cookie { texture: handle, .. }| {
            let Some((texture, stamp)) = assets.stamped(handle) else {
                warnings.report(format_args!(
                    "a cookie is left out: texture {handle:?} was removed, or belongs to other assets"
                ));
                return None;
            };
            Some(
                self.atlas
                    .want(PatternKey::Cookie(handle, gobo.throw), stamp, || Slide::of_cookie(texture, gobo.throw)),
            )
        });
        let profile = profile.map(|it| self.atlas.want(PatternKey::Profile(it.clone()), 0, || Slide::of_profile(it)));
        if cookie.or(profile).is_some() {
            self.lights.push(Patterned { slot, gobo, cookie, profile });
        }
    }

    pub(super) fn row_count(&self) -> usize {
        ROWS * self.lights.len()
    }

    /// The atlas, if any light needs it. The rows depend on this.
    pub fn upload(&mut self, gpu: &mut Gpu, warnings: &mut Warnings) -> Result<Option<Binding>, Error> {
        if self.lights.is_empty() { Ok(None) } else { self.atlas.upload(gpu, warnings) }
    }

    /// Each light's slot and rows. See `pattern_of`.
    pub(super) fn rows(&self) -> impl Iterator<Item = (usize, [UVec4; ROWS])> {
        self.lights.iter().map(|&Patterned { slot, gobo, cookie, profile }| {
            let Gobo { throw, origin, axes, scale } = gobo;
            let rows: [Vec4; ROWS] = [
                axes.x_axis.extend(scale.x),
                axes.y_axis.extend(scale.y),
                axes.z_axis.extend(f32::from(throw as u8)),
                self.atlas.tile(cookie),
                if throw == Throw::Tiles { origin.extend(0.0) } else { self.atlas.tile(profile) },
            ];
            (slot, rows.map(bits))
        })
    }
}
