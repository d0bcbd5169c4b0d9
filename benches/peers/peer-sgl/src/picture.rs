//! Reads the last frame without its tone curve and dither, which SGL3D has no switch for.

use sgl_3d::{
    Renderer,
    diagnostics::{self, DiagnosticTarget},
    glam::Vec3,
};

pub fn read(device: &wgpu::Device, queue: &wgpu::Queue, renderer: &Renderer) -> image::RgbImage {
    let toned = renderer.diagnostic_target(DiagnosticTarget::ToneMapped);
    let view = toned
        .or(renderer.diagnostic_target(DiagnosticTarget::Composite))
        .expect("a frame was drawn");
    let texture = view.texture();
    let texels = diagnostics::read(device, queue, texture, 8);
    let bytes = texels.chunks(8).flat_map(|texel| {
        let color = Vec3::from([0, 2, 4].map(|at| diagnostics::half(&texel[at..])));
        let linear = if toned.is_some() {
            undo_pbr_neutral(color)
        } else {
            color * crate::EXPOSURE
        };
        linear.to_array().map(srgb)
    });
    image::RgbImage::from_vec(texture.width(), texture.height(), bytes.collect())
        .expect("three bytes a pixel")
}

/// The inverse of Khronos's PBR Neutral curve.
fn undo_pbr_neutral(mut color: Vec3) -> Vec3 {
    const KNEE: f32 = 0.76;
    let toned_peak = color.max_element().min(0.9995);
    if toned_peak > KNEE {
        let peak = (1.0 - KNEE).powi(2) / (1.0 - toned_peak) + 2.0 * KNEE - 1.0;
        let desaturation = 0.15 * (peak - toned_peak);
        color = (color + desaturation * (color - toned_peak)) * peak / toned_peak;
    }
    let least = color.min_element().clamp(0.0, 0.04);
    color + (0.4 * least.sqrt() - least)
}

fn srgb(linear: f32) -> u8 {
    let encoded = if linear <= 0.0031308 {
        12.92 * linear
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    };
    (encoded * 255.0).round() as u8
}
