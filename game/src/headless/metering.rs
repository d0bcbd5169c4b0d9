//! Finds the exposure for lights of unknown strength, as a camera does: by looking.

use anyhow::Result;
use lampwick::{AmbientLight, Effects, Environment, Settings, ToneCurve, View, glam::UVec2};

use super::Canvas;
use crate::{gpu::Gpu, stage::Stage};

const SIZE: UVec2 = UVec2::new(128, 72);
/// Half floats can't span both sunlight and candlelight, so each of these is tried until one sees enough.
const TRIAL_EV100: [f32; 3] = [16.0, 6.0, -4.0];
/// Dimmer than this, a half float has too few digits.
const FAINTEST: f32 = 2e-4;
/// All but this share of the lit pixels are kept below `HIGHLIGHT`.
const BRIGHTEST_SHARE: f32 = 0.04;
const HIGHLIGHT: f32 = 0.8;
/// What a white surface shows where no light reaches it.
const FILL: f32 = 0.06;

/// Sets the camera's exposure, and adds a little ambient light to suit if there is no environment.
pub fn meter(stage: &mut Stage, gpu: &mut Gpu) -> Result<()> {
    let canvas = Canvas::new(gpu, SIZE, true)?;
    let mut view = View::new(stage.camera);
    view.settings = Settings { tone_curve: ToneCurve::None, effects: Effects::NONE, ..stage.settings.clone() };
    view.settings.shadows.resolution = 256;
    let mut brightness_at = |ev100: f32| -> Result<Vec<f32>> {
        stage.edit_camera(|camera| camera.ev100 = ev100);
        canvas.draw(gpu, stage, &mut view)?;
        Ok(canvas.read(gpu)?.to_rgb32f().pixels().map(|pixel| pixel.0.into_iter().fold(0.0, f32::max)).collect())
    };

    // The background and unlit surfaces ignore exposure. They are all that shows with the shutter closed.
    let fixed = brightness_at(60.0)?;
    let mut ev100 = 0.0;
    for trial in TRIAL_EV100 {
        let mut lit: Vec<f32> = brightness_at(trial)?.iter().zip(&fixed).map(|(all, fixed)| all - fixed).collect();
        lit.retain(|&brightness| brightness > 0.0);
        lit.sort_by(|a, b| b.total_cmp(a));
        if let Some(&highlight) = lit.get((lit.len() as f32 * BRIGHTEST_SHARE) as usize)
            && highlight.is_finite()
            && highlight > FAINTEST
        {
            ev100 = trial + (highlight / HIGHLIGHT).log2();
            break;
        }
    }

    let mut exposure = 1.0;
    stage.edit_camera(|camera| {
        camera.ev100 = ev100;
        exposure = camera.exposure();
    });
    if Environment::of(&stage.world).is_none() {
        stage.world.spawn((AmbientLight { intensity: FILL / exposure, ..Default::default() },));
    }
    Ok(())
}
