//! Draws egui's panels.
//!
//! puffin's profiler needs an older egui than the one whose painter works with our wgpu.
//! Their meshes and textures have the same layout, so they are recast here.

use lampwick::wgpu;

use crate::gpu::Gpu;

pub struct Painter {
    renderer: egui_wgpu::Renderer,
    /// The last frame's commands used these until they were submitted.
    retired: Vec<egui::TextureId>,
}

impl Painter {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        Self {
            renderer: egui_wgpu::Renderer::new(device, format, Default::default()),
            retired: Vec::new(),
        }
    }

    pub fn paint(
        &mut self,
        Gpu { device, queue, .. }: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        ui: &egui::Context,
        output: egui::FullOutput,
    ) {
        puffin::profile_scope!("paint the panels");
        for id in std::mem::replace(&mut self.retired, output.textures_delta.free) {
            self.renderer.free_texture(&texture_id(id));
        }
        for (id, change) in output.textures_delta.set {
            self.renderer
                .update_texture(device, queue, texture_id(id), &image_change(&change));
        }
        let pixels_per_point = output.pixels_per_point;
        let meshes: Vec<_> = ui
            .tessellate(output.shapes, pixels_per_point)
            .into_iter()
            .filter_map(mesh)
            .collect();
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels,
            pixels_per_point,
        };
        // It returns commands only for paint callbacks, and there are none.
        self.renderer
            .update_buffers(device, queue, encoder, &meshes, &screen);

        let over = wgpu::Operations {
            load: wgpu::LoadOp::Load,
            store: wgpu::StoreOp::Store,
        };
        let color = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: over,
        };
        let pass = wgpu::RenderPassDescriptor {
            label: Some("panels"),
            color_attachments: &[Some(color)],
            ..Default::default()
        };
        self.renderer.render(
            &mut encoder.begin_render_pass(&pass).forget_lifetime(),
            &meshes,
            &screen,
        );
    }
}

fn texture_id(id: egui::TextureId) -> epaint::TextureId {
    match id {
        egui::TextureId::Managed(id) => epaint::TextureId::Managed(id),
        egui::TextureId::User(id) => epaint::TextureId::User(id),
    }
}

fn image_change(change: &egui::epaint::ImageDelta) -> epaint::ImageDelta {
    let egui::ImageData::Color(image) = &change.image;
    let image = epaint::ColorImage::new(image.size, bytemuck::cast_slice(&image.pixels).to_vec());
    epaint::ImageDelta {
        image: image.into(),
        options: epaint::textures::TextureOptions::LINEAR,
        pos: change.pos,
    }
}

fn mesh(clipped: egui::ClippedPrimitive) -> Option<epaint::ClippedPrimitive> {
    let egui::epaint::Primitive::Mesh(mesh) = clipped.primitive else {
        return None;
    };
    let vertices = bytemuck::cast_slice(&mesh.vertices).to_vec();
    let mesh = epaint::Mesh {
        indices: mesh.indices,
        vertices,
        texture_id: texture_id(mesh.texture_id),
    };
    Some(epaint::ClippedPrimitive {
        clip_rect: bytemuck::cast(clipped.clip_rect),
        primitive: epaint::Primitive::Mesh(mesh),
    })
}
