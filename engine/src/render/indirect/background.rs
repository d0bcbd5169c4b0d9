//! Draws the environment where no opaque surface is.

use glam::Vec3;
use wgpu::{CompareFunction, TextureView};

use crate::{
    Environment, Panorama, Sun, Surroundings,
    gpu::{Binding, Bindings, Recorder, RenderState, Shader},
    render::camera::Canvas,
};

/// The environment, as the background.
pub(crate) struct Backdrop {
    pub(super) texture: TextureView,
    pub(super) environment: Environment,
    pub(super) panorama: Panorama,
}

impl Backdrop {
    /// `lighting` has the view's uniform, and the reflections'.
    pub fn draw(&self, recorder: &mut Recorder<'_>, lighting: &Bindings, canvas: &Canvas) {
        let own = Bindings::of("panorama", Binding::filtered(&self.texture)).with(
            "filtering",
            Binding::Sampler(recorder.gpu.panoramic.clone()),
        );
        let state = RenderState {
            depth: Some((CompareFunction::GreaterEqual, false)),
            ..RenderState::new(Shader::new("background"), Canvas::COLOR_FORMAT, None)
        };
        let mut pass = canvas.resume(recorder, "background");
        recorder.set_state(&mut pass, state, &[lighting, &own]);
        pass.draw(0..3, 0..1);
    }

    /// The twin of `background.wesl`, before exposure.
    pub fn radiance(&self, direction: Vec3) -> Vec3 {
        let (to_sun, disc) = sun_disc(&self.environment);
        let is_sun = direction.distance(to_sun) < Sun::RADIUS && direction.y > 0.0;
        self.panorama.radiance(self.environment.unturned(direction)) * self.environment.intensity
            + disc * f32::from(is_sun)
    }
}

/// The direction to it, and its luminance.
pub(super) fn sun_disc(environment: &Environment) -> (Vec3, Vec3) {
    let Surroundings::Sky(sky) = environment.surroundings else {
        return Default::default();
    };
    sky.sun
        .map(|sun| (sun.direction, sky.disc(sun) * environment.intensity))
        .unwrap_or_default()
}
