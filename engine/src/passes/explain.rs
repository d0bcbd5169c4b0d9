//! Takes one pixel apart, with the same shading code that lit it, and reads the parts back.

use glam::{UVec2, Vec3, Vec4, uvec2};
use hecs::Entity;
use lampwick_shaders::Variant;

use super::{Canvas, GBuffer};
use crate::{
    Error, ExplainedLight, ExplainedSurface, Explanation,
    frame::{Batch, Frame, LightBlocks, Lighting, Object, Round, ViewUniform},
    gpu::{Binding, Image, Mirror, Readbacks, Recorder, RenderState},
};

/// See `explain.wesl`.
const WIDTH: u32 = 256;
const SURFACE_TEXELS: usize = 7;
/// The picked instance is copied ahead of the answers, which start this many texels in.
const PICK_TEXELS: usize = 16;

pub(crate) struct Explainer {
    /// The pixel of the target to explain on this frame.
    pub asked: Option<UVec2>,
    lights: LightBlocks,
    records: Mirror<glam::UVec4>,
    uniform: Mirror<ViewUniform>,
    readbacks: Readbacks<Question>,
}

impl Default for Explainer {
    fn default() -> Self {
        Self {
            asked: None,
            lights: LightBlocks::default(),
            records: Mirror::table("the explained lights' records"),
            uniform: Mirror::buffer("the explained view", wgpu::BufferUsages::UNIFORM),
            readbacks: Readbacks::default(),
        }
    }
}

/// What is known of a pixel when it is asked about.
pub(crate) struct Question {
    /// In the target.
    asked: UVec2,
    /// In the picture.
    pub pixel: UVec2,
    background: Vec3,
    /// The opaque instances that may cover it, one to a batch, and their entities.
    pub suspects: Vec<Batch>,
    entities: Vec<Entity>,
    may_be_blended: bool,
    has_rounds: bool,
    lights: Vec<Entity>,
    answers: wgpu::TextureView,
}

impl Explainer {
    /// Works out the pixel's parts. The instance there must then be picked, before `read_back`.
    /// `draw_shadows` fills the atlas with one of several parts of the shadow maps.
    pub fn measure(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &Frame<'_>,
        gbuffer: &GBuffer,
        canvas: &Canvas,
        draw_shadows: impl Fn(&mut Recorder<'_>, usize),
    ) -> Result<Option<Question>, Error> {
        let Some(asked) = self.asked.take() else { return Ok(None) };
        puffin::profile_scope!("explain");
        let Frame { lens, lights, world, .. } = *frame;
        let pixel = lens.pixel_of(lens.viewport.place_of(asked.as_vec2() + 0.5));
        let ray = lens.ray((pixel.as_vec2() + 0.5) / lens.size.as_vec2());
        self.lights.choose(lights, |center, range| {
            ray.at((center - ray.origin).dot(ray.direction).max(0.0)).distance(center) < range * 1.01
        });
        let light_count = self.lights.slots.len() as u32;
        let uniform =
            ViewUniform { explained_pixel: pixel, light_count, first_block: self.lights.first, ..*frame.uniform };
        self.records.set(&frame.shadows.records);
        let ((chosen, grid), records) = (self.lights.upload(recorder)?, self.records.upload(recorder)?);
        let mut lighting = Lighting { lights: chosen, records, grid, ..frame.lighting.clone() };

        let size = uvec2(WIDTH, (light_count + SURFACE_TEXELS as u32).div_ceil(WIDTH));
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let answers = recorder.texture("the explanation", Image::new(size, wgpu::TextureFormat::Rgba32Uint, usage))?;
        let own = gbuffer.bindings(Some(Binding::Texels(canvas.color.clone())));
        let variant = (lighting.variant - Variant::STORAGE) | frame.objects.planes;
        let parts = Round::all(frame.shadows.part_starts.iter().map(|&slot| self.lights.index_from(slot)), 1);
        for (part, &round) in parts.iter().enumerate().rev() {
            if part + 1 < parts.len() {
                draw_shadows(recorder, part);
            }
            self.uniform.set(&[ViewUniform { round, ..uniform }]);
            lighting.view = self.uniform.upload(recorder)?;
            let groups = [&recorder.render_group(&lighting.bindings()), &recorder.render_group(&own)];
            let state =
                RenderState { shader: "explain", variant, ..RenderState::drawing_to(answers.texture().format()) };
            let mut pass = recorder.render_pass("explain", &[Some((&answers, wgpu::LoadOp::Load))], None);
            recorder.gpu.set_render_state(&mut pass, state, &groups.map(Some));
            pass.draw(0..3, 0..1);
        }

        let may_cover = |object: &Object| {
            let [first, last] = lens.pixels_of_box(&object.bounds);
            (pixel + 1).cmpge(first).all() && pixel.cmple(last + 1).all()
        };
        let may_be_blended = frame.batches.blended_objects(frame.objects).any(may_cover);
        let object = |instance: u32| &frame.objects.all[frame.batches.visible[instance as usize] as usize];
        let instances = frame.batches.opaque.iter().flat_map(|batch| batch.instances.clone());
        let suspect = |instance| {
            (Batch { kind: object(instance).kind, instances: instance..instance + 1 }, object(instance).entity)
        };
        let (suspects, entities) = instances.filter(|&instance| may_cover(object(instance))).map(suspect).unzip();
        let has_rounds = frame.rounds.len() > 1;
        let lights = lights.entities(world, &self.lights.slots);
        let backdrop = frame.indirect.backdrop.as_ref().map(|backdrop| backdrop.radiance(ray.direction));
        let background = backdrop.map_or(lens.background(), |light| light * lens.camera.exposure());
        Ok(Some(Question { asked, pixel, background, suspects, entities, may_be_blended, has_rounds, lights, answers }))
    }

    pub fn read_back(
        &mut self,
        recorder: &mut Recorder<'_>,
        picked: &wgpu::TextureView,
        question: Question,
    ) -> Result<(), Error> {
        let (answers, pixel) = (question.answers.texture().clone(), question.pixel);
        let size = 16 * (PICK_TEXELS as u64 + u64::from(WIDTH * answers.height()));
        self.readbacks.request(recorder.gpu, recorder.encoder, (size, question), |encoder, buffer| {
            let into = |offset| {
                let layout =
                    wgpu::TexelCopyBufferLayout { offset, bytes_per_row: Some(16 * WIDTH), rows_per_image: None };
                wgpu::TexelCopyBufferInfo { buffer, layout }
            };
            let origin = wgpu::Origin3d { x: pixel.x, y: pixel.y, z: 0 };
            let picked = wgpu::TexelCopyTextureInfo { origin, ..picked.texture().as_image_copy() };
            encoder.copy_texture_to_buffer(picked, into(0), wgpu::Extent3d::default());
            encoder.copy_texture_to_buffer(answers.as_image_copy(), into(16 * PICK_TEXELS as u64), answers.size());
        })
    }

    /// The latest explanation that has arrived since the last call.
    pub fn collect(&mut self) -> Option<Explanation> {
        let mut latest = None;
        self.readbacks.collect(|words, question| latest = Some(question.answer(words)));
        latest
    }
}

impl Question {
    fn answer(self, words: &[u32]) -> Explanation {
        let texel = |index: usize| Vec4::from_slice(bytemuck::cast_slice(&words[4 * (PICK_TEXELS + index)..]));
        let [color, position, normal, albedo, emission, ambient] = std::array::from_fn(|index| texel(index).truncate());
        let picked = self.suspects.iter().position(|batch| [batch.instances.start, 1] == words[..2]);
        let (metallic, roughness) = (texel(3).w, texel(2).w);
        let surface = picked.map(|index| ExplainedSurface {
            entity: self.entities[index],
            position,
            normal,
            albedo,
            metallic,
            roughness,
        });

        let shares = self.lights.into_iter().zip((SURFACE_TEXELS..).map(texel));
        let reaching = shares.filter(|(_, share)| surface.is_some() && share.truncate().max_element() > 0.0);
        let explained = |(entity, share): (Entity, Vec4)| ExplainedLight {
            entity,
            contribution: share.truncate() * share.w,
            visibility: share.w,
        };
        let mut lights: Vec<_> = reaching.map(explained).collect();
        lights.sort_by(|a, b| b.contribution.element_sum().total_cmp(&a.contribution.element_sum()));

        let [background, emission, ambient] = match surface {
            Some(_) => [Vec3::ZERO, emission, ambient],
            None => [self.background, Vec3::ZERO, Vec3::ZERO],
        };
        let opaque = background + emission + ambient + lights.iter().map(|light| light.contribution).sum::<Vec3>();
        // After several rounds, the fog's volume holds the light of only one.
        let fog = match self.has_rounds && !self.may_be_blended && texel(6).w > 0.0 {
            true => color - opaque,
            false => texel(6).truncate() - opaque * texel(6).w,
        };
        let blended = if self.may_be_blended { color - opaque - fog } else { Vec3::ZERO };
        Explanation { pixel: self.asked, color, surface, background, emission, ambient, fog, blended, lights }
    }
}
