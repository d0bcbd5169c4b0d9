//! Lights the whole G-buffer in one dispatch.

use lampwick_shaders::{DriverKey, LightKey, ShadowKey, Variant};

use crate::{
    gpu::{Binding, DriverProfile, Recorder, Shader, ShaderInputs},
    render::{camera::Canvas, gbuffer::GBuffer, lights::Grid},
};

/// The one that lights a G-buffer of this layout.
pub(crate) fn shader(lighting: Variant, layout: Variant, driver: &DriverProfile) -> Shader {
    let filters = lighting.has(ShadowKey::SOFT_FILTER | ShadowKey::VARIANCE_FILTER);
    // A sun's filter has loops, which would keep a driver from unrolling the one over pixels. Where
    // loops are limited, eight pixels' would soon use them up.
    let has_loops = (filters && lighting.has(ShadowKey::SUN_SHADOWS))
        || (driver.loop_turns.is_some() && (filters || lighting.has(LightKey::AREA_LIGHTS)));
    Shader::new("deferred").with(
        lighting
            | layout
            | driver.tree_key(lighting)
            | DriverKey::EIGHT_PIXELS.when(driver.lights_eight_pixels && !has_loops),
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
