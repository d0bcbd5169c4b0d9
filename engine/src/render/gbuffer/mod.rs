//! Draws opaque meshes into the G-buffer. See `surface.wesl`.

use glam::UVec2;
use lampwick_shaders::{GBufferKey, IndirectKey, LightKey, Variant};
use wgpu::{CompareFunction, LoadOp, TextureFormat, TextureUsages, TextureView};

use super::{
    camera::Canvas,
    geometry::{Batch, Geometry, InstanceTable, MeshPass, PipelineKey},
};
use crate::{
    Error,
    gpu::{Binding, Bindings, Image, Recorder, RenderState, Shader},
};

struct Plane {
    /// That of its variable in the shaders.
    name: &'static str,
    flag: GBufferKey,
    format: TextureFormat,
}

/// In the order of their attachments. They take 28 of the 32 bytes a pixel that every device
/// allows, which leaves four for motion vectors wherever there is a fifth attachment.
const PLANES: [Plane; 4] = [
    Plane {
        name: "core_plane",
        flag: GBufferKey::empty(),
        format: TextureFormat::Rg32Uint,
    },
    Plane {
        name: "detail_plane",
        flag: GBufferKey::DETAIL_PLANE,
        format: TextureFormat::R32Uint,
    },
    Plane {
        name: "emission_plane",
        flag: GBufferKey::EMISSION_PLANE,
        format: TextureFormat::Rgba16Float,
    },
    Plane {
        name: "finish_plane",
        flag: GBufferKey::FINISH_PLANE,
        format: TextureFormat::Rg32Uint,
    },
];

const CLEAR: LoadOp<wgpu::Color> = LoadOp::Clear(wgpu::Color::TRANSPARENT);

/// Chooses what a view's G-buffer holds.
#[derive(Default)]
pub(crate) struct GBufferLayout {
    /// That of the last warm-up. It is kept, because every opaque pipeline depends on it.
    warmed_up: Variant,
}

impl GBufferLayout {
    pub fn warm_up(&mut self, table: &InstanceTable) {
        self.warmed_up = table.drawables.planes;
    }

    /// `scene` has the lights' flags and the bake's.
    pub fn choose(&self, table: &InstanceTable, scene: Variant) -> Variant {
        let kept = self.warmed_up - IndirectKey::BAKED.when(!scene.has(IndirectKey::BAKED));
        table.drawables.planes
            | kept
            | (Variant::from(LightKey::LAYERS) | GBufferKey::DETAIL_PLANE)
                .when(scene.has(LightKey::LAYERS))
    }
}

/// The depth buffer, the core plane, and whichever optional planes the scene needs.
pub(crate) struct GBuffer {
    pub layout: Variant,
    depth: TextureView,
    planes: [Option<TextureView>; PLANES.len()],
}

impl GBuffer {
    /// `view` is what a mesh needs to describe its surface: the view's uniform, and the bake.
    pub fn draw(
        recorder: &mut Recorder<'_>,
        geometry: &Geometry<'_>,
        layout: Variant,
        view: &Bindings,
        canvas: &Canvas,
    ) -> Result<Self, Error> {
        puffin::profile_scope!("g-buffer");
        let mut gbuffer = Self {
            layout,
            depth: canvas.depth.clone(),
            planes: Default::default(),
        };
        for (texture, plane) in gbuffer
            .planes
            .iter_mut()
            .zip(&PLANES)
            .filter(|(_, plane)| layout.gbuffer.contains(plane.flag))
        {
            let holds_layers =
                plane.flag == GBufferKey::DETAIL_PLANE && layout.has(LightKey::LAYERS);
            let format = if holds_layers {
                TextureFormat::Rg32Uint
            } else {
                plane.format
            };
            *texture = Some(recorder.texture(plane.name, canvas.image(format))?);
        }
        // Depth says where nothing was drawn, so the planes needn't be cleared.
        let load = if recorder.gpu.driver.clears_gbuffer {
            CLEAR
        } else {
            LoadOp::Load
        };
        let pass = gbuffer.begin(recorder, "g-buffer", load);
        gbuffer.draw_batches(recorder, pass, geometry, &geometry.visible.opaque, view);
        Ok(gbuffer)
    }

    /// A texture in which one pixel holds the index of the instance there, and a one.
    pub fn pick(
        recorder: &mut Recorder<'_>,
        geometry: &Geometry<'_>,
        suspects: &[Batch],
        view: &Bindings,
        canvas: &Canvas,
        pixel: UVec2,
    ) -> Result<TextureView, Error> {
        // The picture's own depths won't do: another shader needn't reproduce them to the last bit.
        let depth =
            recorder.texture("the depths for picking", canvas.image(Canvas::DEPTH_FORMAT))?;
        let image = Image {
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            ..canvas.image(PLANES[0].format)
        };
        let indices = recorder.texture("the picked instances", image)?;
        let gbuffer = Self {
            layout: GBufferKey::PICKING.into(),
            depth,
            planes: [Some(indices.clone()), None, None, None],
        };
        let mut pass = gbuffer.begin(recorder, "explain", CLEAR);
        pass.set_scissor_rect(pixel.x, pixel.y, 1, 1);
        gbuffer.draw_batches(recorder, pass, geometry, suspects, view);
        Ok(indices)
    }

    /// For the passes that read it.
    pub fn bindings(&self) -> Bindings {
        let depth = Bindings::of("depth_plane", Binding::texels(&self.depth));
        PLANES
            .iter()
            .zip(&self.planes)
            .fold(depth, |all, (plane, texture)| {
                all.with(plane.name, texture.as_ref().map(Binding::texels))
            })
    }

    fn begin(
        &self,
        recorder: &mut Recorder<'_>,
        name: &'static str,
        load: LoadOp<wgpu::Color>,
    ) -> wgpu::RenderPass<'static> {
        let planes = self
            .planes
            .each_ref()
            .map(|plane| Some((plane.as_ref()?, load)));
        recorder.render_pass(name, &planes, Some((&self.depth, LoadOp::Clear(0.0))))
    }

    fn draw_batches(
        &self,
        recorder: &mut Recorder<'_>,
        pass: wgpu::RenderPass<'static>,
        geometry: &Geometry<'_>,
        batches: &[Batch],
        view: &Bindings,
    ) {
        let view = recorder.render_group(view);
        let mut pass = MeshPass::new(pass, geometry, |_| RenderState {
            shader: Shader::new("gbuffer"),
            depth: Some((CompareFunction::GreaterEqual, true)),
            targets: self
                .planes
                .each_ref()
                .map(|plane| Some(plane.as_ref()?.texture().format().into())),
            ..Default::default()
        });
        for batch in batches {
            let drawable = geometry.drawable(batch);
            let variant = (geometry.variant_of(drawable) - GBufferKey::all() - IndirectKey::BAKED)
                | self.layout;
            let key = PipelineKey {
                variant,
                cull_mode: drawable.cull_mode(),
                blend: None,
            };
            pass.draw(recorder, batch, key, Some(&view));
        }
    }
}
