//! Takes one pixel apart, with the same shading code that lit it, and reads the parts back.

use glam::{UVec2, uvec2};
use hecs::World;
use lampwick_shaders::LightKey;
use wgpu::TextureView;

use super::question::{PICK_TEXELS, Question, SURFACE_TEXELS};
use crate::{
    Aabb, Error, Explanation,
    gpu::{
        Binding, Bindings, Image, Mirror, Readbacks, Recorder, Records, RenderState, Shader,
        ShaderInputs,
    },
    render::{
        camera::{Canvas, PlacedCamera},
        gbuffer::GBuffer,
        geometry::{Batch, Geometry},
        indirect::Backdrop,
        lights::{FarLights, ForwardLists, Lights},
        shading::{Round, ViewUniform},
        shadows::Shadows,
    },
};

/// See `explain.wesl`.
const WIDTH: u32 = 1024;

/// The picture that a pixel is asked about in, and all that it was made from.
pub(crate) struct Subject<'a> {
    pub world: &'a World,
    pub camera: &'a PlacedCamera,
    pub geometry: &'a Geometry<'a>,
    pub lights: &'a Lights,
    pub tree: Option<&'a FarLights>,
    pub shadows: &'a Shadows,
    pub backdrop: Option<&'a Backdrop>,
    pub uniform: &'a ViewUniform,
    pub records: &'a Records,
    pub lighting: &'a ShaderInputs,
    /// What the G-buffer was drawn with.
    pub surface_bindings: Bindings,
    pub has_rounds: bool,
    pub gbuffer: &'a GBuffer,
    pub canvas: &'a Canvas,
}

pub(crate) struct Explainer {
    lights: ForwardLists,
    records: Mirror<glam::UVec4>,
    readbacks: Readbacks<Question>,
}

impl Default for Explainer {
    fn default() -> Self {
        Self {
            lights: ForwardLists::default(),
            records: Mirror::table("the explained lights' records"),
            readbacks: Readbacks::default(),
        }
    }
}

impl Explainer {
    /// `asked` is a pixel of the target.
    pub fn ask(
        &mut self,
        recorder: &mut Recorder<'_>,
        subject: &Subject<'_>,
        asked: UVec2,
    ) -> Result<(), Error> {
        puffin::profile_scope!("explain");
        let &Subject {
            camera,
            geometry,
            lights,
            ..
        } = subject;
        let pixel = camera.pixel_of(camera.viewport.place_of(asked.as_vec2() + 0.5));
        let ray = camera.ray((pixel.as_vec2() + 0.5) / camera.size.as_vec2());
        self.lights
            .choose(lights, subject.tree.is_some(), |center, range| {
                ray.at((center - ray.origin).dot(ray.direction).max(0.0))
                    .distance(center)
                    < range * 1.01
            });
        let answers = self.measure(recorder, subject, pixel)?;

        let may_cover = |bounds: &Aabb| {
            let [first, last] = camera.pixels_of_box(bounds);
            (pixel + 1).cmpge(first).all() && pixel.cmple(last + 1).all()
        };
        let (batches, suspects): (Vec<_>, _) = (geometry.visible.opaque.iter())
            .flat_map(Batch::singly)
            .filter_map(|batch| {
                let index = batch.instances.start;
                let (instance, _) = geometry.instance(index);
                may_cover(&instance.bounds).then_some((batch, (index, instance.entity)))
            })
            .unzip();
        let picked = GBuffer::pick(
            recorder,
            geometry,
            &batches,
            &subject.surface_bindings,
            subject.canvas,
            pixel,
        )?;
        let nodes = subject.tree.map_or(&[][..], |far| &far.tree.nodes);
        let firsts = nodes.iter().map(|node| node.emitter.id as usize);
        let slots: Vec<_> = self.lights.slots.iter().copied().chain(firsts).collect();
        let question = Question {
            asked,
            background: subject.backdrop.map_or(camera.background(), |backdrop| {
                backdrop.radiance(ray.direction) * camera.exposure()
            }),
            suspects,
            may_be_blended: geometry.blended_bounds().any(may_cover),
            has_rounds: subject.has_rounds,
            lights: lights.entities(subject.world, &slots),
            nodes: nodes.to_vec(),
        };
        let answers = answers.texture();
        let size = 16 * (PICK_TEXELS as u64 + u64::from(WIDTH * answers.height()));
        self.readbacks.request(
            recorder.gpu,
            recorder.encoder,
            size,
            question,
            |encoder, buffer| {
                let into = |offset| {
                    let layout = wgpu::TexelCopyBufferLayout {
                        offset,
                        bytes_per_row: Some(16 * WIDTH),
                        rows_per_image: None,
                    };
                    wgpu::TexelCopyBufferInfo { buffer, layout }
                };
                let origin = wgpu::Origin3d {
                    x: pixel.x,
                    y: pixel.y,
                    z: 0,
                };
                let picked = wgpu::TexelCopyTextureInfo {
                    origin,
                    ..picked.texture().as_image_copy()
                };
                encoder.copy_texture_to_buffer(picked, into(0), wgpu::Extent3d::default());
                encoder.copy_texture_to_buffer(
                    answers.as_image_copy(),
                    into(16 * PICK_TEXELS as u64),
                    answers.size(),
                );
            },
        )
    }

    /// Draws a texel for each part of the pixel's surface, and one for each chosen light and each node of the tree.
    fn measure(
        &mut self,
        recorder: &mut Recorder<'_>,
        subject: &Subject<'_>,
        pixel: UVec2,
    ) -> Result<TextureView, Error> {
        let nodes = subject.tree.map_or(0, |far| far.tree.nodes.len());
        let size = uvec2(
            WIDTH,
            ((self.lights.slots.len() + nodes + SURFACE_TEXELS) as u32).div_ceil(WIDTH),
        );
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let answers = recorder.texture(
            "the explanation",
            Image::new(size, wgpu::TextureFormat::Rgba32Uint, usage),
        )?;
        let lists = self.lights.upload(recorder)?.with(
            "records",
            self.records.send(recorder, subject.records.rows())?,
        );
        let lighting = subject
            .lighting
            .bindings
            .clone()
            .with("all_positions", None)
            .with("all_params", None)
            | &lists;
        let question = recorder.uniform("the explained pixel", &pixel.extend(0).extend(0))?;
        let own = subject
            .gbuffer
            .bindings()
            .with("picture", Binding::texels(&subject.canvas.color))
            .with("question", question);
        let shader = Shader::new("explain")
            .with((subject.lighting.variant - LightKey::STORAGE) | subject.gbuffer.layout);

        // The atlas holds the last part of the shadow maps, so that comes first.
        let parts = Round::all(
            subject
                .shadows
                .part_starts
                .iter()
                .map(|&slot| self.lights.index_from(slot)),
            1,
        );
        for (part, &round) in parts.iter().enumerate().rev() {
            if part + 1 < parts.len() {
                subject.shadows.draw(recorder, subject.geometry, part);
            }
            let uniform = ViewUniform {
                lights: self
                    .lights
                    .uniform(subject.lights)
                    .with_tree(Some(subject.uniform.lights.tree)),
                round,
                ..*subject.uniform
            };
            let lighting = lighting
                .clone()
                .with("view", recorder.uniform("the explained view", &uniform)?);
            let mut pass =
                recorder.render_pass("explain", &[Some((&answers, wgpu::LoadOp::Load))], None);
            recorder.set_state(
                &mut pass,
                RenderState::new(shader, answers.texture().format(), None),
                &[&lighting, &own],
            );
            pass.draw(0..3, 0..1);
        }
        Ok(answers)
    }

    /// The latest explanation that has arrived since the last call.
    pub fn collect(&mut self) -> Option<Explanation> {
        let mut latest = None;
        self.readbacks
            .collect(|words, question| latest = Some(question.answer(words)));
        latest
    }
}
