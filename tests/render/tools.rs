//! Explain-this-pixel, the debug views and the profiler.

use std::{collections::HashSet, f32::consts::PI};

use fastrand::Rng;
use lampwick::{
    AlphaMode, AmbientLight, DebugView, Material, Mesh, PointLight, RenderPath, Transform,
    glam::{Vec2, Vec3, uvec2, vec3},
};

use super::{rig::*, scenery::*};

#[test]
fn an_explanation_names_the_entity_and_each_lights_share() {
    let mut rig = Rig::overhead(8.0);
    let floor = rig.floor(Material {
        emission: Vec3::X * 1.2,
        ..white_matte()
    });
    rig.block(vec3(1.0, 1.0, 0.0), Vec3::splat(0.5));
    let light = PointLight {
        intensity: 1.2 * PI,
        range: f32::INFINITY,
        cast_shadows: true,
        ..Default::default()
    };
    let [blocked, above, _below] = [vec3(2.0, 2.0, 0.0), Vec3::Y * 2.0, Vec3::NEG_Y]
        .map(|at| rig.world.spawn((Transform::from_translation(at), light)));
    let sun = rig.sun(Vec3::NEG_Y);
    for path in PATHS {
        rig.view.explain(rig.size / 2);
        rig.draw_on(path);
        let explained = rig.view.explanation().unwrap();
        assert_eq!(explained.surface.unwrap().entity, floor);
        assert!(explained.surface.unwrap().position.length() < 1e-3);
        assert_near(explained.emission, Vec3::X, 0.002);
        let expected = [(sun, 1.0, 1.0), (above, 0.25, 1.0), (blocked, 0.0, 0.0)];
        assert_eq!(explained.lights.len(), 3);
        for (light, (entity, contribution, visibility)) in explained.lights.iter().zip(expected) {
            assert_eq!(light.entity, entity);
            assert_near(
                light.contribution.with_z(light.visibility),
                vec3(contribution, contribution, visibility),
                0.002,
            );
        }
    }
}

#[test]
fn the_parts_of_any_pixel_add_up_to_it() {
    let (mut rig, rng) = (Rig::random(4, 600), &mut Rng::with_seed(1));
    rig.sun(vec3(0.3, -1.0, 0.2));
    rig.world.spawn((AmbientLight::default(),));
    rig.camera().background = vec3(0.1, 0.2, 0.3);
    rig.add(
        Mesh::sphere(0.7, 8),
        Material {
            opacity: 0.5,
            alpha_mode: AlphaMode::Blend,
            ..Default::default()
        },
        Transform::IDENTITY,
    );
    for round in 0..30 {
        let pixel = if round < 3 {
            rig.size / 2
        } else {
            uvec2(rng.u32(..rig.size.x), rng.u32(..rig.size.y))
        };
        let mut view = rig.twin();
        view.explain(pixel);
        view.settings.path =
            [RenderPath::Deferred, RenderPath::Forward, RenderPath::Auto][round % 3];
        let picture = match view.settings.path {
            RenderPath::Auto => {
                draw(&mut webgl(), &rig.world, &rig.assets, &mut view, rig.size).unwrap()
            }
            _ => rig.draw_view(&mut view),
        };
        let parts = view.explanation().unwrap();
        assert!(
            parts.surface.is_some() || round >= 3,
            "the middle shows the floor"
        );
        let lights: Vec3 = parts.lights.iter().map(|light| light.contribution).sum();
        assert_eq!((parts.pixel, parts.color), (pixel, picture.at(pixel)));
        assert_near(
            parts.background + parts.emission + parts.ambient + parts.blended + lights,
            parts.color,
            [0.002, 0.02, 0.02][round % 3],
        );
    }
}

#[test]
fn debug_views_show_the_surface_and_the_lights() {
    let mut rig = Rig::overhead(8.0);
    rig.size = uvec2(256, 256);
    let (albedo, emission) = (vec3(0.8, 0.4, 0.2), vec3(0.0, 0.6, 0.0));
    let material = Material {
        albedo,
        emission,
        roughness: 0.6,
        metallic: 0.4,
        occlusion: 0.8,
        ..Default::default()
    };
    rig.add(Mesh::plane(Vec2::splat(8.0)), material, Transform::IDENTITY);
    rig.sun(Vec3::NEG_Y);
    (0..15).for_each(|_| {
        _ = rig.world.spawn((
            Transform::from_xyz(0.0, 0.1, 0.0),
            PointLight {
                range: 0.5,
                ..Default::default()
            },
        ))
    });
    let lit = rig.draw();
    let shown = |value: Vec3| value.powf(2.2);
    for (view, expected) in [
        (DebugView::Albedo, albedo),
        (DebugView::Emission, emission * EXPOSURE),
        (DebugView::Normal, shown(vec3(0.5, 1.0, 0.5))),
        (DebugView::Roughness, shown(Vec3::splat(0.6))),
        (DebugView::Metallic, shown(Vec3::splat(0.4))),
        (DebugView::Occlusion, shown(Vec3::splat(0.8))),
        (DebugView::Depth, shown(Vec3::splat(10.0 / 30.0))),
    ] {
        rig.view.settings.debug = Some(view);
        rig.draw_every_way()
            .iter()
            .for_each(|picture| assert_near(picture.center(), expected, 0.01));
    }

    // The middle walks 16 lights, so its hue is that of the legend's fifth swatch.
    rig.view.settings.debug = Some(DebugView::LightCount);
    for picture in rig.draw_every_way() {
        assert_near(
            picture.center().normalize(),
            picture
                .at(uvec2((256 - 11 * 19) / 2 + 4 * 19, 255))
                .normalize(),
            0.01,
        );
    }
    for view in [
        DebugView::Clusters,
        DebugView::Cascades,
        DebugView::ShadowAtlas,
        DebugView::LightVolumes,
    ] {
        rig.view.settings.debug = Some(view);
        for picture in rig.draw_every_way() {
            assert!(
                picture.mean() > 0.001 && picture.share_unlike(&lit, 0.1) > 0.001,
                "{view:?}"
            );
        }
    }
}

#[test]
fn each_stage_has_a_puffin_scope_and_each_pass_a_gpu_time() {
    let mut rig = Rig::random(1, 20);
    rig.sun(Vec3::NEG_Y);
    let frames = puffin::GlobalFrameView::default();
    puffin::set_scopes_on(true);
    rig.draw_on(RenderPath::Deferred);
    let passes = rig.stats().passes;
    puffin::set_scopes_on(false);
    puffin::GlobalProfiler::lock().new_frame();

    let names: Vec<_> = passes.iter().map(|pass| pass.name).collect();
    assert_eq!(
        names,
        [
            "g-buffer",
            "tile bounds",
            "bin lights",
            "clusters",
            "shadows",
            "lighting",
            "output"
        ]
    );
    assert!(passes.iter().any(|pass| !pass.duration.is_zero()));
    let frames = frames.lock();
    let scopes: HashSet<_> = frames
        .scope_collection()
        .scopes_by_id()
        .values()
        .map(|scope| scope.name().to_string())
        .collect();
    for stage in [
        "read lights",
        "read meshes",
        "batch meshes",
        "plan shadows",
        "upload",
        "cull lights",
        "lighting",
        "tile bounds",
    ] {
        assert!(scopes.contains(stage), "{stage} is not among {scopes:?}");
    }
    let frame = frames.latest_frame().unwrap().unpacked().ok().unwrap();
    assert!(
        frame
            .thread_streams
            .keys()
            .any(|thread| thread.name == "GPU")
    );
}
