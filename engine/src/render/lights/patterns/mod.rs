//! Cookies and IES profiles: finds the lights that have them, and writes what `patterns.wesl` reads
//! for those.

mod atlas;
mod mip_chain;

use atlas::{PatternAtlas, PatternKey};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use hecs::World;
use mip_chain::MipChain;

use super::ExtendedLight;
use crate::{
    Cookie, Error, IesProfile,
    error::Warnings,
    gpu::{Binding, Recorder},
    render::loader::Loader,
    scene::{Gobo, Hierarchy, LightSource},
};

/// See `pattern_at`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct PatternRecord {
    right: Vec3,
    scale_x: f32,
    up: Vec3,
    scale_y: f32,
    back: Vec3,
    projection: f32,
    cookie: Vec4,
    profile: Vec4,
    origin: Vec3,
    _padding: u32,
}

#[derive(Default)]
pub(super) struct Patterns {
    patterns: Vec<Pattern>,
    atlas: PatternAtlas,
}

struct Pattern {
    gobo: Gobo,
    /// Indices in the atlas.
    cookie: Option<usize>,
    profile: Option<usize>,
}

impl Patterns {
    pub fn begin_frame(&mut self) {
        self.patterns.clear();
        self.atlas.begin_frame();
    }

    /// This goes over lights of one type a second time, so that those without a pattern pay
    /// nothing.
    pub fn read<L: LightSource>(
        &mut self,
        lights: &mut [ExtendedLight],
        world: &World,
        hierarchy: &Hierarchy<'_>,
        loader: &mut Loader<'_>,
    ) {
        let components = world.view::<(&L, Option<&Cookie>, Option<&IesProfile>)>();
        for light in lights.iter_mut().filter(|light| light.wants_pattern) {
            let Some(((source, cookie, profile), matrix)) = components
                .get(light.entity)
                .zip(hierarchy.aimed_matrix(light.entity))
            else {
                continue;
            };
            match source.gobo(&matrix, cookie) {
                Some(gobo) => {
                    light.pattern =
                        self.add(gobo, cookie, profile.filter(|_| !light.is_sun()), loader)
                }
                None if light.is_sun() && cookie.is_some() => loader.warnings.report(format_args!(
                    "the cookie of {:?} is left out: its size must be above zero, and that \
                     and its place finite",
                    light.entity
                )),
                None => {}
            }
        }
    }

    fn add(
        &mut self,
        gobo: Gobo,
        cookie: Option<&Cookie>,
        profile: Option<&IesProfile>,
        loader: &mut Loader<'_>,
    ) -> Option<u32> {
        let cookie = cookie.and_then(
            |&Cookie {
                 texture: handle, ..
             }| {
                let Some((texture, stamp)) = loader.assets.stamped(handle) else {
                    loader.warnings.report(format_args!(
                        "a cookie is left out: texture {handle:?} was removed, or belongs to \
                     other assets"
                    ));
                    return None;
                };
                Some(
                    self.atlas
                        .want(PatternKey::Cookie(handle, gobo.throw), stamp, || {
                            MipChain::of_cookie(texture, gobo.throw)
                        }),
                )
            },
        );
        let profile = profile.map(|it| {
            self.atlas.want(PatternKey::Profile(it.clone()), 0, || {
                MipChain::of_profile(it)
            })
        });
        cookie.or(profile)?;
        self.patterns.push(Pattern {
            gobo,
            cookie,
            profile,
        });
        Some(self.patterns.len() as u32 - 1)
    }

    /// The atlas, if any light needs it. The records depend on this.
    pub fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        warnings: &mut Warnings,
    ) -> Result<Option<Binding>, Error> {
        if self.patterns.is_empty() {
            Ok(None)
        } else {
            self.atlas.upload(recorder, warnings)
        }
    }

    pub fn records(&self) -> Vec<PatternRecord> {
        let record = |&Pattern {
                          gobo:
                              Gobo {
                                  throw,
                                  origin,
                                  axes,
                                  scale,
                              },
                          cookie,
                          profile,
                      }| PatternRecord {
            right: axes.x_axis,
            scale_x: scale.x,
            up: axes.y_axis,
            scale_y: scale.y,
            back: axes.z_axis,
            projection: f32::from(throw as u8),
            cookie: self.atlas.tile(cookie),
            profile: self.atlas.tile(profile),
            origin,
            _padding: 0,
        };
        self.patterns.iter().map(record).collect()
    }
}
