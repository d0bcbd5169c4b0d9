//! Trades resolution for frame rate, which keeps a game playable on a software driver.

use lampwick::{Effects, Settings};

use crate::output::readout::median;

/// Frames slower than this, in seconds, lower the resolution.
const TOO_SLOW: f32 = 1.0 / 20.0;
/// Frames faster than this raise it. The gap is wider than a step's effect, so the scale settles.
const FAST_ENOUGH: f32 = 1.0 / 40.0;
const LOWEST_SCALE: f32 = 0.4;
const STEP: f32 = 0.1;
/// Each verdict is the median of this many frames, so that one hitch changes nothing.
const FRAMES: usize = 7;

#[derive(Default)]
pub struct Pacer {
    recent: Vec<f64>,
}

impl Pacer {
    /// Changes the picture's resolution, and the shadows' in step with it from that in `full`.
    /// At the lowest resolution, SSAO and bloom go too.
    pub fn adapt(&mut self, frame_seconds: f32, settings: &mut Settings, full: &Settings) {
        let had_room = settings.render_scale > LOWEST_SCALE;
        self.adapt_scale(frame_seconds, &mut settings.render_scale);
        if had_room != (settings.render_scale > LOWEST_SCALE) {
            let Effects {
                ambient_occlusion,
                bloom,
                ..
            } = if had_room {
                Effects::NONE
            } else {
                full.effects
            };
            settings.effects = Effects {
                ambient_occlusion,
                bloom,
                ..settings.effects
            };
        }
        settings.shadows.resolution =
            (full.shadows.resolution as f32 * settings.render_scale) as u32;
    }

    fn adapt_scale(&mut self, frame_seconds: f32, scale: &mut f32) {
        self.recent.push(frame_seconds.into());
        if self.recent.len() < FRAMES {
            return;
        }
        let usual = median(self.recent.drain(..)) as f32;
        if usual > TOO_SLOW {
            // Time follows the number of pixels, which is the square of the scale.
            let steps = (*scale * (TOO_SLOW / usual).sqrt() / STEP).floor();
            *scale = (steps * STEP).max(LOWEST_SCALE);
        } else if usual < FAST_ENOUGH {
            *scale = ((*scale / STEP + 1.0).round() * STEP).min(1.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The scales of the last frames on a device that takes so long at full resolution.
    fn last_scales(mut scale: f32, full_seconds: f32) -> Vec<f32> {
        let mut pacer = Pacer::default();
        let scales = (0..200).map(|_| {
            pacer.adapt_scale(full_seconds * scale * scale, &mut scale);
            scale
        });
        scales.collect::<Vec<_>>().split_off(150)
    }

    #[test]
    fn a_slow_device_settles_at_a_playable_scale() {
        let scales = last_scales(1.0, 0.15);
        assert!(scales.iter().all(|&scale| scale == scales[0]));
        assert!((FAST_ENOUGH..TOO_SLOW).contains(&(0.15 * scales[0] * scales[0])));
    }

    #[test]
    fn effects_go_at_the_lowest_scale_and_come_back_above_it() {
        let (mut pacer, full, mut settings) =
            (Pacer::default(), Settings::default(), Settings::default());
        (0..FRAMES).for_each(|_| pacer.adapt(10.0, &mut settings, &full));
        assert_eq!(
            (settings.effects.ambient_occlusion, settings.effects.bloom),
            (None, 0.0)
        );
        (0..FRAMES).for_each(|_| pacer.adapt(0.01, &mut settings, &full));
        assert_eq!(settings.effects, full.effects);
    }

    #[test]
    fn the_scale_stays_within_its_limits() {
        assert!(
            last_scales(LOWEST_SCALE, 0.01)
                .iter()
                .all(|&scale| scale == 1.0)
        );
        assert!(
            last_scales(1.0, 10.0)
                .iter()
                .all(|&scale| scale == LOWEST_SCALE)
        );
    }
}
