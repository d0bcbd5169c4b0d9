//! Finds the exposure for lights of unknown strength, as a camera does: by looking.

use anyhow::Result;
use lampwick::{
    AmbientLight, Effects, Environment, Settings, ToneCurve, View,
    glam::{UVec2, Vec3, vec3},
};

use super::{canvas::Canvas, device::Gpu};
use crate::stage::Stage;

const SIZE: UVec2 = UVec2::new(128, 72);
/// Half floats can't span both sunlight and candlelight, so each of these is tried until one sees
/// enough.
const TRIAL_EV100: [f32; 3] = [16.0, 6.0, -4.0];
/// Dimmer than this, a half float has too few digits.
const FAINTEST: f32 = 2e-4;
/// All but this share of the lit pixels are kept below `HIGHLIGHT`.
const BRIGHTEST_SHARE: f32 = 0.04;
const HIGHLIGHT: f32 = 0.8;
/// What a white surface shows where no light reaches it.
const FILL: f32 = 0.06;
/// What automatic exposure aims at, and how it weighs the channels.
const MIDDLE_GREY: f32 = 0.18;
const LUMINANCE: Vec3 = vec3(0.2126, 0.7152, 0.0722);

/// Sets the camera's exposure, and adds a little ambient light to suit if there is no environment.
pub fn meter(stage: &mut Stage, gpu: &mut Gpu) -> Result<()> {
    let canvas = Canvas::new(gpu, SIZE, true)?;
    let mut view = View::new(stage.camera);
    view.settings = Settings {
        tone_curve: ToneCurve::None,
        effects: Effects::NONE,
        ..stage.settings.clone()
    };
    view.settings.shadows.resolution = 256;
    let mut light_at = |stage: &mut Stage, ev100: f32| -> Result<Vec<Vec3>> {
        stage.edit_camera(|camera| camera.ev100 = ev100);
        canvas.draw(gpu, stage, &mut view)?;
        Ok(canvas
            .read(gpu)?
            .to_rgb32f()
            .pixels()
            .map(|pixel| pixel.0.into())
            .collect())
    };

    // The background and unlit surfaces ignore exposure. They are all that shows with the shutter
    // closed.
    let fixed = light_at(stage, 60.0)?;
    let mut ev100 = 0.0;
    for trial in TRIAL_EV100 {
        let mut lit: Vec<f32> = light_at(stage, trial)?
            .iter()
            .zip(&fixed)
            .map(|(all, fixed)| (all - fixed).max_element())
            .collect();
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
        stage.world.spawn((AmbientLight {
            intensity: FILL / exposure,
            ..Default::default()
        },));
    }

    // A model that is lit all over is brighter than middle grey, and adapting mustn't undo the
    // exposure that suits it.
    if let Some(mut adapting) = stage.settings.effects.auto_exposure {
        let lit = light_at(stage, ev100)?
            .into_iter()
            .zip(&fixed)
            .map(|(all, fixed)| (all - fixed).dot(LUMINANCE));
        let stops: Vec<f32> = lit
            .filter(|&light| light > FAINTEST)
            .map(|light| (light / MIDDLE_GREY).log2())
            .collect();
        adapting.compensation = adapting
            .compensation
            .max(stops.iter().sum::<f32>() / stops.len() as f32);
        stage.settings.effects.auto_exposure = Some(adapting);
    }
    Ok(())
}
