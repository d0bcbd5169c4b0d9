//! Fog and its scattering, against sums of many small steps along the ray.

use std::f32::consts::PI;

use fastrand::Rng;
use lampwick::{
    AlphaMode, DirectionalLight, Fog, Material, Mesh, PointLight, Projection, Ray, RectLight,
    RenderPath, Scattering, SpotLight, Transform,
    glam::{UVec2, Vec2, Vec3, uvec2, vec3},
};

use super::{
    rig::{EXPOSURE, PATHS, Picture, Rig, assert_near},
    scenery::{unlit, window},
};

const MIST: Fog = Fog {
    color: vec3(0.3, 0.4, 0.6),
    density: 0.02,
    ground_density: 0.15,
    ground_level: 0.5,
    thickness: 1.5,
    scattering: None,
};
const HAZE: Fog = Fog {
    color: Vec3::ZERO,
    scattering: Some(Scattering {
        albedo: vec3(0.9, 0.8, 0.7),
        anisotropy: 0.5,
    }),
    ..MIST
};

/// The fog's exposed light along a ray, and the share of what is behind that shows.
/// `arriving` gives the direction to a light and its illuminance.
fn march(fog: &Fog, ray: Ray, length: f32, arriving: impl Fn(Vec3) -> (Vec3, f32)) -> (Vec3, f32) {
    const STEPS: u32 = 4000;
    let Scattering {
        albedo,
        anisotropy: g,
    } = fog.scattering.unwrap_or_default();
    let (step, mut light, mut seen) = (length / STEPS as f32, Vec3::ZERO, 1.0);
    for point in (0..STEPS).map(|index| ray.at((index as f32 + 0.5) * step)) {
        let density =
            fog.density + fog.ground_density * ((fog.ground_level - point.y) / fog.thickness).exp();
        let (to_light, illuminance) = arriving(point);
        let phase = (1.0 - g * g)
            / (4.0 * PI * (1.0 + g * g - 2.0 * g * to_light.dot(ray.direction)).powf(1.5));
        let stopped = seen * (1.0 - (-density * step).exp());
        light += stopped * (fog.color + albedo * phase * illuminance);
        seen -= stopped;
    }
    (light * EXPOSURE, seen)
}

fn dark(_: Vec3) -> (Vec3, f32) {
    (Vec3::Y, 0.0)
}

fn ray_of(rig: &Rig, pixel: UVec2) -> Ray {
    rig.view.ray(pixel.as_vec2() + 0.5).unwrap()
}

/// A floor, and a wall at z = −8, which fill the view.
fn room(color: Vec3, fog: Fog) -> Rig {
    let mut rig = Rig::new();
    rig.size = uvec2(960, 540);
    rig.aim(Transform::from_xyz(0.0, 2.0, 6.0).looking_at(vec3(0.0, 1.5, 0.0)));
    rig.floor(unlit(color));
    rig.add(
        Mesh::cuboid(vec3(30.0, 20.0, 1.0)),
        unlit(color),
        Transform::from_xyz(0.0, 5.0, -8.5),
    );
    rig.world.spawn((fog,));
    rig
}

fn length_in_room(ray: Ray) -> f32 {
    let planes = [(Vec3::ZERO, Vec3::Y), (Vec3::Z * -8.0, Vec3::Z)];
    let hits = planes
        .into_iter()
        .filter_map(|(point, normal)| ray.hit_plane(point, normal));
    hits.map(|hit| hit.distance(ray.origin))
        .fold(f32::INFINITY, f32::min)
}

fn some_pixels(picture: &Picture) -> impl Iterator<Item = UVec2> + use<> {
    picture
        .places()
        .filter(|pixel| pixel.x % 29 == 6 && pixel.y % 23 == 5)
}

#[test]
fn distance_and_height_fog_follow_the_integral() {
    let color = vec3(1.0, 0.5, 0.1);
    let mut rig = room(color, MIST);
    for projection in [
        Projection::default(),
        Projection::Orthographic {
            height: 3.0,
            near: 1.0,
            far: 30.0,
        },
    ] {
        rig.camera().projection = projection;
        for picture in rig.draw_every_way() {
            for pixel in some_pixels(&picture) {
                let ray = ray_of(&rig, pixel);
                let (light, seen) = march(&MIST, ray, length_in_room(ray), dark);
                assert_near(picture.at(pixel), light + color * seen, 0.01);
            }
        }
    }
}

#[test]
fn the_sky_shows_through_ground_fog_but_not_through_endless_fog() {
    let mut rig = Rig::new();
    rig.camera().background = Vec3::X;
    rig.aim(Transform::from_xyz(0.0, 1.0, 0.0).looking_along(vec3(0.0, 1.0, -1.0)));
    let ground = Fog {
        density: 0.0,
        ..MIST
    };
    let fog = rig.world.spawn((ground,));
    for picture in rig.draw_every_way() {
        let (light, seen) = march(&ground, ray_of(&rig, rig.size / 2), 40.0, dark);
        assert_near(picture.center(), light + Vec3::X * seen, 0.01);
    }
    *rig.get(fog) = MIST;
    assert_near(rig.draw().center(), MIST.color * EXPOSURE, 0.002);
}

/// The mean error over the picture as a share of its mean light, and the share of pixels that are
/// over 15% off.
fn scattering_errors(rig: &mut Rig, arriving: impl Fn(Vec3) -> (Vec3, f32)) -> (f32, f32) {
    let picture = rig.draw();
    assert_eq!(rig.stats().path, RenderPath::Deferred);
    let compare = |pixel| {
        let ray = ray_of(rig, pixel);
        let truth = march(&HAZE, ray, length_in_room(ray), &arriving).0;
        (
            (picture.at(pixel) - truth).abs().element_sum(),
            truth.element_sum(),
        )
    };
    let (errors, truths): (Vec<f32>, Vec<f32>) = some_pixels(&picture).map(compare).unzip();
    let mean = truths.iter().sum::<f32>() / truths.len() as f32;
    assert!(mean > 0.005);
    let wrong = errors
        .iter()
        .zip(&truths)
        .filter(|&(&error, &truth)| error > 0.15 * truth.max(mean))
        .count();
    let result = (
        errors.iter().sum::<f32>() / truths.iter().sum::<f32>(),
        wrong as f32 / truths.len() as f32,
    );
    println!("{result:?}");
    result
}

/// Whether the line from a point towards a light meets the roof, a square of 3 m at a height of 3.5
/// m.
fn is_under_roof(point: Vec3, to_light: Vec3) -> bool {
    let hit = Ray {
        origin: point,
        direction: to_light,
    }
    .hit_plane(Vec3::Y * 3.5, Vec3::Y);
    hit.is_some_and(|hit| hit.x.abs().max(hit.z.abs()) < 1.5)
}

/// The camera doesn't see it, so that every ray ends at the floor or the wall.
fn add_roof(rig: &mut Rig) {
    let roof = rig.add(
        Mesh::plane(Vec2::splat(3.0)),
        unlit(Vec3::ZERO),
        Transform::from_xyz(0.0, 3.5, 0.0),
    );
    rig.world.insert_one(roof, lampwick::Layers(2)).unwrap();
    rig.world
        .insert_one(rig.view.camera, lampwick::Layers::FIRST)
        .unwrap();
}

#[test]
fn scattering_from_lamps_follows_the_integral() {
    let (position, range, intensity) = (vec3(-1.0, 2.5, -1.0), 7.0, 40.0);
    let bulb = |point: Vec3| {
        let (to_light, distance) = (position - point).normalize_and_length();
        (
            to_light,
            intensity * window(distance, range) / (distance * distance),
        )
    };
    let transform = Transform::from_translation(position).looking_along(vec3(1.0, -1.0, 0.0));
    let ahead = |point: Vec3| -bulb(point).0.dot(vec3(1.0, -1.0, 0.0).normalize());
    let mut rig = room(Vec3::ZERO, HAZE);

    let light = rig.world.spawn((
        transform,
        PointLight {
            range,
            intensity,
            ..Default::default()
        },
    ));
    let (error, wrong) = scattering_errors(&mut rig, bulb);
    assert!(error < 0.03 && wrong < 0.01, "{error} {wrong}");

    let spot = SpotLight {
        range,
        intensity,
        ..Default::default()
    };
    rig.world.spawn_at(light, (transform, spot));
    let [inner, outer] = [spot.inner_angle.cos(), spot.outer_angle.cos()];
    let cone = |point| {
        ((ahead(point) - outer) / (inner - outer))
            .clamp(0.0, 1.0)
            .powi(2)
    };
    let (error, wrong) = scattering_errors(&mut rig, |point| {
        (bulb(point).0, bulb(point).1 * cone(point))
    });
    assert!(error < 0.04 && wrong < 0.02, "{error} {wrong}");

    rig.world.spawn_at(
        light,
        (
            transform,
            RectLight {
                range,
                intensity,
                size: Vec2::splat(0.1),
                ..Default::default()
            },
        ),
    );
    let (error, wrong) = scattering_errors(&mut rig, |point| {
        (bulb(point).0, bulb(point).1 * ahead(point).max(0.0))
    });
    assert!(error < 0.04 && wrong < 0.02, "{error} {wrong}");
}

#[test]
fn shafts_follow_the_integral() {
    let mut rig = room(Vec3::ZERO, HAZE);
    add_roof(&mut rig);
    let to_sun = vec3(0.4, 1.0, 0.1).normalize();
    let sun = DirectionalLight {
        intensity: 5.0,
        ..Default::default()
    };
    let light = rig
        .world
        .spawn((Transform::IDENTITY.looking_along(-to_sun), sun));
    let (error, wrong) = scattering_errors(&mut rig, |point| {
        (to_sun, 5.0 * f32::from(!is_under_roof(point, to_sun)))
    });
    assert!(error < 0.02 && wrong < 0.01, "{error} {wrong}");
    assert!(
        scattering_errors(&mut rig, |_| (to_sun, 5.0)).1 > 0.1,
        "the roof casts no shaft"
    );

    let position = vec3(0.5, 7.0, 0.0);
    let lamp = PointLight {
        intensity: 200.0,
        range: 15.0,
        cast_shadows: true,
        ..Default::default()
    };
    rig.world
        .spawn_at(light, (Transform::from_translation(position), lamp));
    let (error, wrong) = scattering_errors(&mut rig, |point| {
        let (to_light, distance) = (position - point).normalize_and_length();
        let is_lit = point.y > 3.5 || !is_under_roof(point, to_light);
        (
            to_light,
            200.0 * f32::from(is_lit) * window(distance, 15.0) / (distance * distance),
        )
    });
    assert!(error < 0.03 && wrong < 0.02, "{error} {wrong}");
}

#[test]
fn a_lamp_behind_a_thin_wall_does_not_glow_through_it() {
    let mut rig = room(Vec3::ZERO, HAZE);
    rig.add(
        Mesh::cuboid(vec3(30.0, 20.0, 0.02)),
        unlit(Vec3::ZERO),
        Transform::from_xyz(0.0, 5.0, -5.0),
    );
    let lamp = PointLight {
        cast_shadows: true,
        ..Default::default()
    };
    rig.world.spawn((Transform::from_xyz(0.0, 2.0, -5.3), lamp));
    let brightest = rig
        .draw()
        .pixels
        .iter()
        .map(|pixel| pixel.x)
        .fold(0.0, f32::max);
    assert!(brightest < 0.01, "{brightest}");
}

#[test]
fn blended_surfaces_sit_in_it_at_their_own_depth() {
    let (wall, pane) = (vec3(0.2, 0.8, 0.4), vec3(1.0, 0.3, 0.6));
    let over = Material {
        alpha_mode: AlphaMode::Blend,
        opacity: 0.6,
        ..unlit(pane)
    };
    let added = Material {
        alpha_mode: AlphaMode::Add,
        ..over.clone()
    };
    let glass = Material {
        albedo: pane,
        transmission: 1.0,
        specular: 0.0,
        ..Default::default()
    };
    let to_sun = vec3(0.3, 1.0, -0.5).normalize();
    for (material, own, kept) in [
        (over, 0.6 * pane, Vec3::splat(0.4)),
        (added, 0.6 * pane, Vec3::ONE),
        (glass, Vec3::ZERO, pane),
    ] {
        for (fog, path) in [(MIST, PATHS[0]), (MIST, PATHS[1]), (HAZE, PATHS[0])] {
            let mut rig = room(wall, fog);
            rig.add(
                Mesh::cuboid(vec3(4.0, 4.0, 1.0)),
                material.clone(),
                Transform::from_xyz(0.0, 2.0, -0.5),
            );
            let intensity = if fog == HAZE { 5.0 } else { 0.0 };
            let sun = DirectionalLight {
                intensity,
                cast_shadows: false,
                ..Default::default()
            };
            rig.world
                .spawn((Transform::IDENTITY.looking_along(-to_sun), sun));
            let found = rig.draw_on(path).center();

            let near = ray_of(&rig, rig.size / 2);
            let far = Ray {
                origin: near.hit_plane(Vec3::ZERO, Vec3::Z).unwrap(),
                ..near
            };
            let (front, front_seen) = march(&fog, near, far.origin.distance(near.origin), |_| {
                (to_sun, intensity)
            });
            let (back, back_seen) = march(&fog, far, length_in_room(far), |_| (to_sun, intensity));
            assert_near(
                found,
                front + front_seen * (own + kept * (back + back_seen * wall)),
                0.01,
            );
        }
    }
}

#[test]
fn culling_loses_no_light_in_the_fog() {
    for seed in 0..6 {
        let mut rig = Rig::random(seed, 60);
        rig.world.spawn((HAZE,));
        // Far beyond every mesh, where only the last slice reaches.
        let camera = rig.view.camera;
        let beacon = *rig.get::<Transform>(camera);
        let position = beacon.translation + beacon.rotation * vec3(0.0, 2.0, -45.0);
        rig.world.spawn((
            Transform::from_translation(position),
            PointLight {
                intensity: 1e4,
                ..Default::default()
            },
        ));
        rig.random_lamp(&mut Rng::with_seed(seed), true);
        let culled = rig.draw();
        rig.view.settings.cull_lights = false;
        culled.assert_same(&rig.draw(), seed);
    }
}

#[test]
fn an_explanation_accounts_for_it() {
    let mut rig = room(
        Vec3::ONE,
        Fog {
            color: MIST.color,
            ..HAZE
        },
    );
    rig.world
        .spawn((Transform::from_xyz(1.0, 2.0, 0.0), PointLight::default()));
    rig.view.explain(rig.size / 2);
    let color = rig.draw().center();
    let explanation = rig.view.explanation().unwrap();
    assert_near(explanation.emission + explanation.fog, color, 0.005);
    assert!(explanation.fog.abs().max_element() > 0.05);
}

#[test]
fn small_lights_are_kept_at_the_near_side_of_an_endless_last_slice() {
    let mut rig = Rig::new();
    rig.aim(Transform::IDENTITY);
    rig.world.spawn((HAZE,));
    // With no mesh, the slices end within a hand's breadth.
    let lamp = PointLight {
        range: 0.05,
        ..Default::default()
    };
    (0..20).for_each(|step| {
        _ = rig.world.spawn((
            Transform::from_xyz(0.0, 0.0, -0.15 - 0.04 * step as f32),
            lamp,
        ))
    });
    let culled = rig.draw();
    rig.view.settings.cull_lights = false;
    culled.assert_same(&rig.draw(), "the last slice");
}
