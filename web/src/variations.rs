//! Changes to the scene, each of which takes other shaders or passes through the browser.

use std::{ops::ControlFlow, sync::Arc};

use lampwick::{glam::*, *};

use crate::scene::Scene;

/// A name, and what it does to a new scene.
pub type Variation = (&'static str, fn(&mut Scene));

/// The page lists them, and the check draws each.
pub const VARIATIONS: &[Variation] = &[
    ("default", |_| {}),
    ("plain", plain),
    ("soft-shadows", |scene| {
        scene.view.settings.shadows.filter = ShadowFilter::Soft
    }),
    ("variance-shadows", |scene| {
        scene.view.settings.shadows.filter = ShadowFilter::Variance
    }),
    ("auto-exposure", |scene| {
        scene.view.settings.effects.auto_exposure = Some(AutoExposure::default())
    }),
    ("half-scale", |scene| scene.view.settings.render_scale = 0.5),
    ("normals", |scene| {
        scene.view.settings.debug = Some(DebugView::Normal)
    }),
    ("fog", |scene| {
        _ = scene.world.spawn((Fog {
            color: Vec3::splat(0.4),
            density: 0.05,
            ..Default::default()
        },))
    }),
    ("lamps", lamps),
    ("far-lamps", far_lamps),
    ("cookies", cookies),
    ("materials", materials),
    ("custom-surface", custom_surface),
    ("skin", skin),
    ("reflection-probe", reflection_probe),
    ("baked", baked),
];

/// No sky, effects or tone curve, so that each pixel follows from a short formula.
fn plain(scene: &mut Scene) {
    scene.view.settings = Settings {
        effects: Effects::NONE,
        tone_curve: ToneCurve::None,
        ..Default::default()
    };
    scene.world.despawn(scene.sky).ok();
}

fn lamps(Scene { world, .. }: &mut Scene) {
    let facing_down = |x| Transform::from_xyz(x, 1.5, -3.0).looking_along(Vec3::NEG_Y);
    world.spawn((
        facing_down(-4.0),
        RectLight {
            color: Vec3::X,
            intensity: 8.0,
            ..Default::default()
        },
    ));
    world.spawn((
        facing_down(0.0),
        SpotLight {
            color: Vec3::Y,
            cast_shadows: true,
            ..Default::default()
        },
    ));
    world.spawn((
        facing_down(4.0),
        TubeLight {
            color: Vec3::Z,
            intensity: 8.0,
            ..Default::default()
        },
    ));
}

/// Enough of them for the light tree.
fn far_lamps(Scene { world, .. }: &mut Scene) {
    let lamp = PointLight {
        intensity: 0.3,
        range: f32::INFINITY,
        ..Default::default()
    };
    let place = |index: u16| {
        Transform::from_xyz(
            f32::from(index % 25) * 4.0 - 48.0,
            5.0,
            f32::from(index / 25) * 4.0 - 48.0,
        )
    };
    world.extend((0..625).map(|index| (place(index), lamp)));
}

fn cookies(Scene { world, assets, .. }: &mut Scene) {
    let stripes = assets.add(Texture::from_fn(64, 64, |x, _| {
        if x % 16 < 8 { [255; 4] } else { [0; 4] }
    }));
    let above = Transform::from_xyz(0.0, 3.0, -3.0).looking_along(Vec3::NEG_Y);
    world.spawn((
        above,
        SpotLight {
            intensity: 20.0,
            ..Default::default()
        },
        Cookie::new(stripes),
    ));
}

fn custom_surface(Scene { world, assets, .. }: &mut Scene) {
    let source = "
        var<uniform> lean: f32;
        fn displace(vertex: Vertex) -> Vertex {
            var out = vertex;
            out.position.x += lean * vertex.local.y;
            return out;
        }
        fn surface(at: Fragment, base: Surface) -> Surface {
            var out = base;
            out.albedo = 0.5 + 0.5 * sin(6.0 * at.local);
            return out;
        }";
    let shader =
        assets.add(SurfaceShader::new("leaning.wgsl", source).expect("the shader is valid"));
    let mut custom = CustomSurface {
        reach: 0.5,
        ..CustomSurface::new(shader)
    };
    custom.set("lean", 0.6);
    let material = assets.add(Material {
        custom: Some(custom),
        ..Default::default()
    });
    world.spawn((
        Transform::from_xyz(0.0, 0.7, 1.5),
        assets.add(Mesh::sphere(0.7, 32)),
        material,
    ));
}

fn materials(Scene { world, assets, .. }: &mut Scene) {
    let checks = Texture::from_fn(
        8,
        8,
        |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0; 4] },
    );
    let maps = Maps {
        albedo: Some(assets.add(checks).into()),
        ..Default::default()
    };
    let green = Material {
        albedo: vec3(0.1, 0.6, 0.2),
        ..Default::default()
    };
    let materials = [
        Material {
            alpha_mode: AlphaMode::Mask(0.5),
            maps,
            double_sided: true,
            ..green.clone()
        },
        Material {
            alpha_mode: AlphaMode::Blend,
            opacity: 0.4,
            ..green.clone()
        },
        Material {
            transmission: 1.0,
            roughness: 0.1,
            ..green.clone()
        },
        Material {
            clearcoat: 1.0,
            ..green.clone()
        },
        Material {
            emission: vec3(4.0, 1.0, 0.2),
            ..green
        },
    ];
    let ball = assets.add(Mesh::sphere(0.4, 24));
    for (material, x) in materials.into_iter().zip([-2.0, -1.0, 0.0, 1.0, 2.0]) {
        world.spawn((Transform::from_xyz(x, 0.4, 1.8), ball, assets.add(material)));
    }
}

fn skin(Scene { world, assets, .. }: &mut Scene) {
    let mut post = Mesh::cylinder(0.3, 2.0, 24);
    post.joints = post
        .positions
        .iter()
        .map(|position| [(position.y > 0.0).into(), 0, 0, 0])
        .collect();
    post.weights = vec![Vec4::X; post.positions.len()];
    let joints = [0.0, 1.0].map(|x| world.spawn((Transform::from_xyz(x, 1.0, 1.5),)));
    let skin = Skin {
        joints: Arc::new(joints),
        inverse_binds: Arc::new([Affine3A::IDENTITY; 2]),
    };
    world.spawn((Transform::IDENTITY, assets.add(post), skin));
}

fn reflection_probe(Scene { world, assets, .. }: &mut Scene) {
    let mirror = assets.add(Material {
        metallic: 1.0,
        roughness: 0.05,
        ..Default::default()
    });
    world.spawn((
        Transform::from_xyz(0.0, 0.8, 1.5),
        assets.add(Mesh::sphere(0.8, 48)),
        mirror,
    ));
    world.spawn((
        Transform::from_xyz(0.0, 0.8, 1.5),
        ReflectionProbe::new(Vec3::splat(10.0)),
    ));
}

fn baked(Scene { world, assets, .. }: &mut Scene) {
    let coarse = BakeSettings {
        texel_size: Some(1.0),
        samples: 8,
        probes: 8,
        ..Default::default()
    };
    let bake = Bake::new(world, assets, &coarse, |_| ControlFlow::Continue(()));
    bake.and_then(|bake| bake.apply(world, assets))
        .expect("the scene can be baked");
}
