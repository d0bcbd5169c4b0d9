//! Lights the whole G-buffer in one dispatch.

use lampwick_shaders::{DriverKey, LightKey, ShadowKey, Variant};

use crate::{
    gpu::{Binding, DriverProfile, Recorder, Shader, ShaderInputs},
    render::{camera::Canvas, gbuffer::GBuffer, lights::Grid},
};

/// The one that lights a G-buffer of this layout.
pub(crate) fn shader(lighting: Variant, layout: Variant, driver: &DriverProfile) -> Shader {
    // Loops inside a filter or over a light's outline would keep a driver from unrolling the loop
    // over pixels.
    let has_loops = lighting.has(ShadowKey::SOFT_FILTER | ShadowKey::VARIANCE_FILTER)
        || lighting.has(LightKey::AREA_LIGHTS);
    Shader::new("deferred").with(
        lighting | layout | DriverKey::EIGHT_PIXELS.when(driver.lights_eight_pixels && !has_loops),
    )
}

pub(crate) fn shade(
    recorder: &mut Recorder<'_>,
    lighting: &ShaderInputs,
    gbuffer: &GBuffer,
    canvas: &Canvas,
) {
    puffin::profile_scope!("lighting");
    let own = gbuffer
        .bindings()
        .with("picture", Binding::WritableTexels(canvas.color.clone()));
    let groups = [
        &recorder.compute_group(&lighting.bindings),
        &recorder.compute_group(&own),
    ];
    let shader = shader(lighting.variant, gbuffer.layout, &recorder.gpu.driver);
    let tiles = (canvas.size() - 1) / Grid::TILE + 1;
    let mut pass = recorder.compute_pass("lighting");
    recorder
        .gpu
        .dispatch(&mut pass, shader, "main", groups, tiles.extend(1));
}
