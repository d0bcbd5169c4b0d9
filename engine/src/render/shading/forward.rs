//! Shades meshes as they are drawn: opaque ones on the forward path, and blended ones on both.

use glam::Vec3;
use lampwick_shaders::{
    DriverKey, FogKey, GBufferKey, IndirectKey, LightKey, MaterialKey, MeshKey, ShadingKey,
    TransparencyKey, Variant,
};
use wgpu::{BlendState, CompareFunction, Face, LoadOp};

use super::Lighting;
use crate::{
    gpu::{DriverProfile, Recorder, RenderState, Shader},
    render::{
        camera::Canvas,
        geometry::{Batch, Drawable, Geometry, MeshPass, PipelineKey},
    },
};

/// One draw of a batch.
pub(crate) struct Step {
    pub key: TransparencyKey,
    pub blend: Option<BlendState>,
}

/// The one whose loops take as many turns as any mesh's.
pub(crate) fn costliest_shader(
    lighting: Variant,
    geometry: &Geometry<'_>,
    driver: &DriverProfile,
) -> Shader {
    let surfaces = geometry.table.drawables.flags
        & (Variant::from(GBufferKey::FINISH_PLANE) | MeshKey::PROBED);
    Shader::new("forward")
        .with(lighting | surfaces | walk_key(lighting, driver) | ShadingKey::FORWARD)
}

/// How neighbouring fragments, whose clusters may differ, keep in step. Where loops are limited,
/// they go entry by entry as a round does, so that an area light's turns are spent only once.
fn walk_key(lighting: Variant, driver: &DriverProfile) -> Variant {
    let has_long_turns = driver.loop_turns.is_some() && lighting.has(LightKey::AREA_LIGHTS);
    (Variant::from(DriverKey::SUBGROUPS.when(driver.walks_in_subgroups))
        | ShadingKey::ROUNDS.when(has_long_turns))
    .when(lighting.has(LightKey::STORAGE))
        | driver.tree_key(lighting)
}

pub(crate) fn draw_opaque(
    recorder: &mut Recorder<'_>,
    geometry: &Geometry<'_>,
    lighting: &Lighting,
    background: Vec3,
    canvas: &Canvas,
) {
    puffin::profile_scope!("forward");
    let [r, g, b] = background.as_dvec3().to_array();
    let color = Some((
        &canvas.color,
        LoadOp::Clear(wgpu::Color { r, g, b, a: 0.0 }),
    ));
    let pass = recorder.render_pass(
        "forward",
        &[color],
        Some((&canvas.depth, LoadOp::Clear(0.0))),
    );
    let steps = |_: &Drawable| {
        const {
            &[Step {
                key: TransparencyKey::empty(),
                blend: None,
            }] as &[Step]
        }
    };
    draw_batches(
        recorder,
        pass,
        geometry,
        lighting,
        &geometry.visible.opaque,
        steps,
    );
}

pub(crate) fn draw_batches(
    recorder: &mut Recorder<'_>,
    pass: wgpu::RenderPass<'static>,
    geometry: &Geometry<'_>,
    lighting: &Lighting,
    batches: &[Batch],
    steps: fn(&Drawable) -> &'static [Step],
) {
    let (whole_group, textures) = (
        recorder.render_group(&lighting.all.bindings),
        lighting.all.bindings.texture_count(),
    );
    let in_step = walk_key(lighting.all.variant, &recorder.gpu.driver);
    let mut pass = MeshPass::new(pass, geometry, |key| RenderState {
        depth: Some((CompareFunction::GreaterEqual, key.blend.is_none())),
        ..RenderState::new(Shader::new("forward"), Canvas::COLOR_FORMAT, key.blend)
    });
    for batch in batches {
        let drawable = geometry.drawable(batch);
        let room = recorder
            .gpu
            .limits
            .max_sampled_textures_per_shader_stage
            .saturating_sub(drawable.texture_count());
        let lean = (textures > room).then(|| lighting.within(room));
        let lean_group = lean
            .as_ref()
            .map(|lean| recorder.render_group(&lean.bindings));
        let lit = lean.as_ref().unwrap_or(&lighting.all).variant;
        // Ambient occlusion is that of the opaque surfaces, and they get their fog afterwards.
        let lit = if drawable.is_opaque() {
            lit - FogKey::all()
        } else {
            lit - IndirectKey::SCREEN_OCCLUSION
        };
        // The planes that only the G-buffer knows would make needless variants.
        let own = geometry.variant_of(drawable)
            - (GBufferKey::DETAIL_PLANE | GBufferKey::EMISSION_PLANE)
            - IndirectKey::BAKED;
        let sides: &[_] = if drawable.blends_by_side() {
            &[Some(Face::Front), Some(Face::Back)]
        } else {
            &[drawable.cull_mode()]
        };
        for &cull_mode in sides {
            for &Step { key, blend } in steps(drawable) {
                let is_lit =
                    !own.has(MaterialKey::UNLIT) && !key.contains(TransparencyKey::TRANSMITTANCE);
                let lighting = if is_lit {
                    lit | in_step
                } else {
                    Variant::from(lit.fog) | lit.shading
                };
                let key = PipelineKey {
                    variant: own | lighting | key | ShadingKey::FORWARD,
                    cull_mode,
                    blend,
                };
                pass.draw(
                    recorder,
                    batch,
                    key,
                    Some(lean_group.as_ref().unwrap_or(&whole_group)),
                );
            }
        }
    }
}
