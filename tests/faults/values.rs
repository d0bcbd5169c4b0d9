//! NaN, infinite, negative, zero, huge and tiny values, in every field that takes a number.

use std::ops::RangeInclusive;

use lampwick::{
    AlphaMode, AmbientLight, AmbientOcclusion, Appearance, AutoExposure, Cookie, CustomSurface,
    DirectionalLight, Effects, Environment, Falloff, Fog, Map, Maps, Material, Mesh, Parent,
    PointLight, RectLight, ReflectionProbe, Scattering, Settings, Shading, Sky, SpotLight, Texture,
    Transform, TubeLight,
    glam::{Quat, Vec3, vec3},
    hecs::{Component, DynamicBundle, Entity},
};

use super::{editor, trial::*};
use crate::render::rig::Rig;

const PARTS: [&str; 3] = ["translation", "rotation", "scale"];
const SIZE: RangeInclusive<f32> = 0.0..=1e6;

fn aloft() -> Transform {
    Transform::from_xyz(1.0, 2.0, 1.0).looking_along(vec3(-1.0, -1.0, -0.3))
}

fn hang(rig: &mut Rig, component: impl Component) {
    rig.world.spawn((aloft(), component));
}

fn dress(rig: &mut Rig, material: Material) {
    rig.add(Mesh::sphere(1.5, 8), material, aloft());
}

#[test]
fn in_lights() {
    let mut trial = Trial::new();
    let point = PointLight {
        cast_shadows: true,
        ..Default::default()
    };
    let spot = SpotLight {
        cast_shadows: true,
        ..Default::default()
    };
    let (sun, ambient) = (DirectionalLight::default(), AmbientLight::default());
    fields!(trial, ambient, hang, { color.x: POSITIVE, intensity: POSITIVE });
    fields!(trial, sun, hang, { color.y: POSITIVE, intensity: POSITIVE, angular_radius: POSITIVE });
    fields!(trial, point, hang, { color.z: POSITIVE, intensity: POSITIVE, range: UNBOUNDED, radius: POSITIVE });
    fields!(trial, spot, hang, { color.x: POSITIVE, intensity: POSITIVE, range: UNBOUNDED, radius: POSITIVE });
    fields!(trial, spot, hang, { inner_angle: POSITIVE, outer_angle: POSITIVE });
    let fade = |rig: &mut Rig, terms: Vec3| {
        let (constant, linear, quadratic) = terms.into();
        hang(
            rig,
            PointLight {
                falloff: Falloff::Classic {
                    constant,
                    linear,
                    quadratic,
                },
                ..point
            },
        );
    };
    fields!(trial, Vec3::ZERO, fade, { x: POSITIVE, y: POSITIVE, z: POSITIVE });
    trial.conclude();
}

#[test]
fn in_area_lights_and_cookies() {
    let mut trial = Trial::new();
    let rect = RectLight {
        cast_shadows: true,
        ..Default::default()
    };
    let tube = TubeLight {
        cast_shadows: true,
        ..Default::default()
    };
    fields!(trial, rect, hang, { color.x: POSITIVE, intensity: POSITIVE, range: UNBOUNDED, size.x: SIZE, size.y: SIZE });
    fields!(trial, tube, hang, { color.x: POSITIVE, intensity: POSITIVE, range: UNBOUNDED, length: SIZE, radius: SIZE });
    place(&mut trial, &PARTS, (rect,));
    place(&mut trial, &PARTS, (tube,));

    let cookie = Cookie::new(
        trial
            .rig
            .assets
            .add(Texture::from_fn(2, 2, |x, _| [200 * x as u8; 4])),
    );
    place(&mut trial, &PARTS, (SpotLight::default(), cookie));
    // A light does without a faulty cookie, so this is the scene's own sun.
    let sun = trial
        .rig
        .world
        .query_mut::<Entity>()
        .with::<&DirectionalLight>()
        .into_iter()
        .next()
        .unwrap();
    fields!(trial, cookie, |rig: &mut Rig, new| rig.world.insert_one(sun, new), { size.x: 1e-12..=f32::MAX });
    trial.conclude();
}

#[test]
fn in_fog() {
    let mut trial = Trial::new();
    let fog = Fog {
        density: 0.01,
        scattering: Some(Scattering::default()),
        ..Default::default()
    };
    fields!(trial, fog, hang, {
        color.x: POSITIVE, density: POSITIVE, ground_density: POSITIVE, ground_level: FINITE, thickness: POSITIVE,
    });
    let scatter = |rig: &mut Rig, new| {
        hang(
            rig,
            Fog {
                scattering: Some(new),
                ..fog
            },
        )
    };
    fields!(trial, Scattering::default(), scatter, { albedo.y: POSITIVE, anisotropy: FINITE });
    trial.conclude();
}

#[test]
fn in_custom_surfaces() {
    let mut trial = Trial::new();
    let shader = editor::sway(&mut trial.rig);
    let sway = |rig: &mut Rig, sway: f32, reach| {
        let mut custom = CustomSurface {
            reach,
            ..CustomSurface::new(shader)
        };
        custom.set("sway", sway);
        dress(
            rig,
            Material {
                custom: Some(custom),
                ..Default::default()
            },
        );
    };
    trial.field("reach", 0.0..=1e6, |rig, reach| sway(rig, 0.5, reach));
    // A parameter that isn't finite counts as zero.
    sway(&mut trial.rig, 0.0, 1.0);
    trial.keep();
    trial.field("a parameter", FINITE, |rig, value| sway(rig, value, 1.0));
    trial.conclude();
}

/// Tries the transform of an entity with these components, and then that of its parent.
fn place<B: DynamicBundle + Clone>(trial: &mut Trial, parts: &[&str], bundle: B) {
    for (&part, is_parent) in parts.iter().flat_map(|part| [(part, false), (part, true)]) {
        let name = format!(
            "{}: {part}, of a parent: {is_parent}",
            std::any::type_name::<B>()
        );
        trial.field(&name, FINITE, |rig, value| {
            let transform = match part {
                "translation" => Transform {
                    translation: vec3(1.0, value, 1.0),
                    ..aloft()
                },
                "rotation" => aloft().with_rotation(Quat::from_xyzw(value, 0.0, 0.0, 1.0)),
                _ => aloft().with_scale(Vec3::splat(value)),
            };
            let (placed, entity) = (
                rig.world.spawn((transform,)),
                rig.world.spawn(bundle.clone()),
            );
            match is_parent {
                true => rig.world.insert_one(entity, Parent(placed)),
                false => rig.world.insert_one(entity, transform),
            }
            .unwrap();
        });
    }
}

#[test]
fn in_transforms() {
    let mut trial = Trial::new();
    let mesh = trial.rig.assets.add(Mesh::sphere(1.0, 8));
    place(&mut trial, &PARTS, (mesh,));
    place(
        &mut trial,
        &PARTS,
        (SpotLight {
            cast_shadows: true,
            ..Default::default()
        },),
    );
    place(
        &mut trial,
        &PARTS[..1],
        (PointLight {
            cast_shadows: true,
            ..Default::default()
        },),
    );
    place(&mut trial, &PARTS[1..], (DirectionalLight::default(),));
    trial.conclude();
}

#[test]
fn in_materials() {
    let mut trial = Trial::new();
    let coated = Material {
        clearcoat: 0.5,
        emission: Vec3::splat(0.1),
        roughness: 0.1,
        ..Default::default()
    };
    fields!(trial, coated, dress, {
        albedo.x: POSITIVE, metallic: SHARE, roughness: SHARE, occlusion: SHARE, emission.y: POSITIVE,
        specular: SHARE, specular_color.z: POSITIVE, ior: POSITIVE, clearcoat: SHARE, clearcoat_roughness: SHARE,
    });
    let glass = Material {
        alpha_mode: AlphaMode::Blend,
        ..Default::default()
    };
    fields!(trial, glass, dress, { opacity: SHARE, transmission: SHARE });
    trial.field("cutoff", POSITIVE, |rig, cutoff| {
        dress(
            rig,
            Material {
                alpha_mode: AlphaMode::Mask(cutoff),
                ..Default::default()
            },
        );
    });
    let gloss = |rig: &mut Rig, (specular, shininess): (f32, f32)| {
        let shading = Shading::BlinnPhong {
            specular: Vec3::splat(specular),
            shininess,
        };
        dress(
            rig,
            Material {
                shading,
                ..Default::default()
            },
        );
    };
    trial.field("specular", POSITIVE, |rig, value| gloss(rig, (value, 30.0)));
    trial.field("shininess", POSITIVE, |rig, value| gloss(rig, (0.5, value)));
    trial.conclude();
}

#[test]
fn in_maps() {
    let mut trial = Trial::new();
    let floor = trial
        .rig
        .world
        .query_mut::<&lampwick::Handle<Material>>()
        .into_iter()
        .next()
        .copied()
        .unwrap();
    let map = Map::from(trial.rig.assets.add(Texture::from_fn(4, 4, |x, y| {
        [60 * x as u8, 60 * y as u8, 255, 255]
    })));
    // The floor wears it, since a faulty map is left out and its material isn't.
    let mut wear = |name, set: fn(&mut Map, f32)| {
        trial.rig.assets.get_mut(floor).unwrap().maps = Maps::default();
        trial.field(name, FINITE, |rig, value| {
            let mut map = map;
            set(&mut map, value);
            rig.assets.get_mut(floor).unwrap().maps.normal = Some(map);
        });
    };
    wear("strength", |map, value| map.strength = value);
    wear("offset", |map, value| map.transform.translation.x = value);
    wear("scale", |map, value| map.transform.matrix2.x_axis.x = value);
    trial.conclude();
}

#[test]
fn in_appearances() {
    let mut trial = Trial::new();
    for alpha_mode in [AlphaMode::Opaque, AlphaMode::Blend] {
        let assets = &mut trial.rig.assets;
        let (mesh, material) = (
            assets.add(Mesh::sphere(1.5, 8)),
            assets.add(Material {
                alpha_mode,
                ..Default::default()
            }),
        );
        let wear =
            |rig: &mut Rig, appearance| rig.world.spawn((aloft(), mesh, material, appearance));
        fields!(trial, Appearance::default(), wear, { tint.x: POSITIVE, opacity: POSITIVE, emission.y: POSITIVE });
    }
    trial.conclude();
}

#[test]
fn in_environments_and_probes() {
    let mut trial = Trial::new();
    let panorama = Environment::from(lampwick::Panorama::uniform(Vec3::ONE));
    fields!(trial, panorama, hang, { intensity: POSITIVE, rotation: FINITE });
    let sky = |rig: &mut Rig, sky: Sky| hang(rig, Environment::from(sky));
    fields!(trial, Sky::default(), sky, { haze: SHARE, ground.x: POSITIVE, night.y: POSITIVE });
    trial.rig.view.settings.effects.reflection_probes = true;
    fields!(trial, ReflectionProbe::new(Vec3::splat(4.0)), hang, { size.x: FINITE, fade: POSITIVE });
    trial.conclude();
}

#[test]
fn in_settings() {
    let mut trial = Trial::new();
    let (occlusion, exposure) = (AmbientOcclusion::default(), AutoExposure::default());
    trial.rig.view.settings.effects = Effects {
        auto_exposure: Some(exposure),
        ..Default::default()
    };
    let (settings, adopt) = (
        trial.rig.view.settings.clone(),
        |rig: &mut Rig, new: Settings| rig.view.settings = new,
    );
    fields!(trial, settings, adopt, { frame_seconds: 0.0..=1e6, shadows.distance: UNBOUNDED, effects.bloom: SHARE });
    // Too large a scale is an error, which `targets.rs` tries.
    trial.field("render_scale", 0.01..=f32::INFINITY, |rig, scale| {
        rig.view.settings.render_scale = if scale > 2.0 { 2.0 } else { scale };
    });
    let occlude = |rig: &mut Rig, new| rig.view.settings.effects.ambient_occlusion = Some(new);
    fields!(trial, occlusion, occlude, { radius: 1e-6..=1e6, strength: 0.0..=16.0 });
    let expose = |rig: &mut Rig, new| rig.view.settings.effects.auto_exposure = Some(new);
    fields!(trial, exposure, expose, { compensation: -32.0..=32.0, range: 0.0..=32.0, half_life: 0.0..=1e6 });
    // A cast takes NaN to zero, and infinity to the largest integer.
    trial.field("cascades", 1.0..=8.0, |rig, count| {
        rig.view.settings.shadows.cascades = count as u32
    });
    trial.field("resolution", 16.0..=8192.0, |rig, side| {
        rig.view.settings.shadows.resolution = side as u32
    });
    trial.conclude();
}
