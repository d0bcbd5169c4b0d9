//! Screen-space ambient occlusion (SSAO), worked out from the G-buffer at half its resolution.

use lampwick_shaders::{GBufferKey, IndirectKey};
use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::{
    AmbientOcclusion, Error,
    gpu::{Binding, Bindings, Fullscreen, Image, Recorder, Shader, ShaderInputs, test_layout},
    render::{camera::PlacedCamera, gbuffer::GBuffer},
};

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct SsaoUniform {
    radius: f32,
    strength: f32,
    _padding: [u32; 2],
}

test_layout!(ssao_layout: SsaoUniform = "Ssao" in "ssao" => radius strength);

/// Those of `MODE` in `ssao.wesl`.
enum Step {
    Search,
    Smooth,
}

pub(crate) struct Ssao {
    uniform: Binding,
    noisy: TextureView,
    smooth: TextureView,
}

impl Ssao {
    pub fn prepare(
        recorder: &mut Recorder<'_>,
        camera: &PlacedCamera,
        AmbientOcclusion { radius, strength }: AmbientOcclusion,
    ) -> Result<Self, Error> {
        let image = Image::new(
            (camera.size + 1) / 2,
            TextureFormat::Rg16Float,
            TextureUsages::RENDER_ATTACHMENT,
        );
        Ok(Self {
            uniform: recorder.uniform(
                "ambient occlusion",
                &SsaoUniform {
                    radius,
                    strength,
                    _padding: [0; 2],
                },
            )?,
            noisy: recorder.texture("ambient occlusion's samples", image)?,
            smooth: recorder.texture("ambient occlusion", image)?,
        })
    }

    pub fn inputs(&self) -> ShaderInputs {
        ShaderInputs::new(
            IndirectKey::SCREEN_OCCLUSION,
            Bindings::of("occlusion_texture", Binding::filtered(&self.smooth)),
        )
    }

    /// `view` has the view's uniform.
    pub fn draw(&self, recorder: &mut Recorder<'_>, view: &Bindings, gbuffer: &GBuffer) {
        let shader = Shader::new("ssao").with(gbuffer.layout & GBufferKey::DETAIL_PLANE);
        // Both steps have one layout, so the first is handed a texture that it doesn't read.
        for (step, source, target) in [
            (Step::Search, &self.smooth, &self.noisy),
            (Step::Smooth, &self.noisy, &self.smooth),
        ] {
            let own = view
                .clone()
                .with("ssao", self.uniform.clone())
                .with("noisy", Binding::texels(source));
            let (shader, groups) = (shader.in_mode(step as u32), &[&own, &gbuffer.bindings()]);
            recorder.draw_fullscreen(Fullscreen {
                name: "ambient occlusion",
                shader,
                groups,
                target,
                blend: None,
            });
        }
    }
}
