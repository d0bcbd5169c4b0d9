//! Outlines the reach of each light in view, over the picture.

use wgpu::{CompareFunction, LoadOp};

use super::Canvas;
use crate::{
    Error,
    frame::{Frame, Light},
    gpu::{Mirror, Recorder, RenderState, instance_rows},
};

/// Three circles of 32 lines.
const VERTICES: u32 = 3 * 32 * 2;

pub(crate) struct Volumes(Mirror<Light>);

impl Default for Volumes {
    fn default() -> Self {
        Self(Mirror::buffer("the lights' outlines", wgpu::BufferUsages::VERTEX))
    }
}

impl Volumes {
    pub fn draw(&mut self, recorder: &mut Recorder<'_>, frame: &Frame<'_>, canvas: &Canvas) -> Result<(), Error> {
        let lights = frame.lights;
        let is_seen = |light: &Light| {
            light.place.range != 0.0 && frame.lens.sees_sphere(light.place.position, light.place.range.abs())
        };
        self.0.set(&(0..lights.count()).map(|slot| lights.get(slot)).filter(is_seen).collect::<Vec<_>>());
        self.0.upload(recorder)?;
        let mut state = RenderState {
            shader: "volumes",
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::LineList, ..Default::default() },
            depth: Some((CompareFunction::GreaterEqual, false)),
            ..RenderState::drawing_to(Canvas::COLOR_FORMAT)
        };
        state.buffers[0] = Some(instance_rows(3));
        let view = recorder.render_group(&[Some(frame.lighting.view.clone())]);
        let color = Some((&canvas.color, LoadOp::Load));
        let mut pass = recorder.render_pass("light volumes", &[color], Some((&canvas.depth, LoadOp::Load)));
        recorder.gpu.set_render_state(&mut pass, state, &[Some(&view)]);
        pass.set_vertex_buffer(0, self.0.slice());
        pass.draw(0..VERTICES, 0..self.0.items().len() as u32);
        Ok(())
    }
}
