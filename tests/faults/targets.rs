//! Targets and viewports of no size, of one pixel, too large, or of the wrong kind.

use lampwick::{
    AutoExposure, Effects, Error, Target, Viewport,
    glam::{UVec2, Vec3, uvec2},
    wgpu::{self, TextureDimension, TextureFormat, TextureUsages},
};

use super::worlds::lit_scene;
use crate::render::rig::*;

/// Whatever comes of it, the encoder is submitted.
fn render(rig: &mut Rig, target: impl Into<Target>) -> Result<(), Error> {
    let mut encoder = rig.gpu.encoder();
    let outcome =
        rig.gpu
            .renderer
            .render(&rig.world, &rig.assets, &mut rig.view, &mut encoder, target);
    rig.gpu.queue.submit([encoder.finish()]);
    outcome
}

#[test]
fn a_pixel_a_row_and_a_column_are_drawn_alike_on_both_paths() {
    let mut rig = lit_scene();
    rig.world.spawn((lampwick::AmbientLight::default(),));
    for effects in [
        Effects::NONE,
        Effects {
            auto_exposure: Some(AutoExposure::default()),
            ..Default::default()
        },
    ] {
        for size in [uvec2(1, 1), uvec2(1, 67), uvec2(8192, 1)] {
            (rig.size, rig.view.settings.effects) = (size, effects);
            let [deferred, forward] = PATHS.map(|path| {
                rig.view = rig.twin();
                rig.draw_on(path)
            });
            assert!(
                deferred.mean() > 0.0 && deferred.share_unlike(&forward, 0.1) < 0.05,
                "{size} {effects:?}"
            );
        }
    }
}

#[test]
fn with_no_area_nothing_is_drawn_and_a_viewport_that_overhangs_is_cut() {
    let mut rig = lit_scene();
    let whole = rig.draw();
    let target = rig.gpu.target(rig.size, TextureFormat::Rgba16Float);
    render(
        &mut rig,
        Target {
            size: UVec2::ZERO,
            ..(&target).into()
        },
    )
    .unwrap();
    for (x, y, width, height) in [(0, 0, 0, 9), (5, u32::MAX, 9, 9), (rig.size.x, 0, 9, 9)] {
        rig.view.settings.viewport = Some(Viewport {
            x,
            y,
            width,
            height,
        });
        render(&mut rig, &target).unwrap();
    }
    assert!(
        rig.gpu
            .read(rig.gpu.encoder(), &target)
            .pixels
            .iter()
            .all(|&pixel| pixel == Vec3::ZERO)
    );
    rig.view.settings.viewport = Some(Viewport {
        x: 0,
        y: 0,
        width: u32::MAX,
        height: 100_000,
    });
    rig.draw().assert_same(&whole, "overhanging");
}

#[test]
fn a_target_that_cannot_be_drawn_on_is_refused_with_the_reason() {
    let mut rig = lit_scene();
    let clean = rig.draw();
    let sound = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: 8,
            height: 8,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: TextureFormat::Rgba8Unorm,
        usage: TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    let target = |descriptor| {
        Target::from(
            &rig.gpu
                .device
                .create_texture(&descriptor)
                .create_view(&Default::default()),
        )
    };
    for (target, reason) in [
        (
            target(wgpu::TextureDescriptor {
                usage: TextureUsages::TEXTURE_BINDING,
                ..sound
            }),
            "RENDER_ATTACHMENT",
        ),
        (
            target(wgpu::TextureDescriptor {
                sample_count: 4,
                ..sound
            }),
            "multisampled",
        ),
        (
            target(wgpu::TextureDescriptor {
                format: TextureFormat::R32Uint,
                ..sound
            }),
            "integer",
        ),
        (
            target(wgpu::TextureDescriptor {
                format: TextureFormat::Depth32Float,
                ..sound
            }),
            "depth",
        ),
        (
            target(wgpu::TextureDescriptor {
                dimension: TextureDimension::D3,
                ..sound
            }),
            "two-dimensional",
        ),
        (
            Target {
                format: TextureFormat::Bgra8Unorm,
                ..target(sound.clone())
            },
            "no view of its texture",
        ),
        (
            Target {
                size: uvec2(8, 100_000),
                ..target(sound.clone())
            },
            "larger than its texture",
        ),
    ] {
        assert!(
            render(&mut rig, target).is_err_and(|error| error.to_string().contains(reason)),
            "{reason}"
        );
    }
    for scale in [1e5, f32::INFINITY] {
        rig.view.settings.render_scale = scale;
        assert!(matches!(
            rig.try_draw(),
            Err(Error::TooLarge { limit: 8192, .. })
        ));
    }
    rig.view.settings.render_scale = 1.0;
    rig.draw().assert_same(&clean, "after the errors");
}
