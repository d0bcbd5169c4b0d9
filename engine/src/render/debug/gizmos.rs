//! Light gizmos: the outline of each light's reach, over the picture.

use wgpu::CompareFunction;

use crate::{
    Error,
    gpu::{Bindings, Mirror, Recorder, RenderState, Shader, vertex_layout},
    render::{
        camera::{Canvas, PlacedCamera},
        lights::{Light, Lights},
    },
};

/// Three circles of 32 lines.
const VERTICES: u32 = 3 * 32 * 2;
const ATTRIBUTES: &[wgpu::VertexAttribute] =
    &wgpu::vertex_attr_array![8 => Float32x4, 9 => Float32x4, 10 => Float32x4];

pub(crate) struct Gizmos(Mirror<Light>);

impl Default for Gizmos {
    fn default() -> Self {
        Self(Mirror::buffer(
            "the light gizmos",
            wgpu::BufferUsages::VERTEX,
        ))
    }
}

impl Gizmos {
    /// `view` has the view's uniform.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        lights: &Lights,
        camera: &PlacedCamera,
        view: &Bindings,
        canvas: &Canvas,
    ) -> Result<(), Error> {
        let is_seen = |Light { position, .. }: &Light| {
            position.range != 0.0 && camera.sees_sphere(position.position, position.range)
        };
        self.0.send(
            recorder,
            &(0..lights.count())
                .map(|slot| lights.get(slot))
                .filter(is_seen)
                .collect::<Vec<_>>(),
        )?;
        let mut state = RenderState {
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::LineList,
                ..Default::default()
            },
            depth: Some((CompareFunction::GreaterEqual, false)),
            ..RenderState::new(Shader::new("gizmos"), Canvas::COLOR_FORMAT, None)
        };
        state.buffers[0] = Some(vertex_layout::<Light>(ATTRIBUTES));
        let mut pass = canvas.resume(recorder, "light volumes");
        recorder.set_state(&mut pass, state, &[view]);
        pass.set_vertex_buffer(0, self.0.slice());
        pass.draw(0..VERTICES, 0..self.0.items().len() as u32);
        Ok(())
    }
}
