//! Spheres, tubes and rectangles, against sums over many small patches of their surfaces.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use lampwick::{
    Material, PointLight, RectLight, RenderPath, Shading, SpotLight, Transform, TubeLight,
    glam::{Quat, UVec2, Vec2, Vec3, uvec2, vec2, vec3},
    hecs::Entity,
};
use rayon::prelude::*;

use super::{
    rig::{EXPOSURE, PATHS, Picture, Rig, assert_near},
    scenery::{between, gltf_reflectance, spot_above_ground, vector, white_matte, window},
};

const RANGE: f32 = f32::INFINITY;
const INTENSITY: f32 = 20.0;

#[derive(Clone, Copy, Debug)]
enum Shape {
    Sphere(f32),
    Tube(f32, f32),
    Rectangle(Vec2),
}

impl Shape {
    fn random(rng: &mut Rng, kind: u64) -> Self {
        let mut size = |low: f32, high: f32| between(rng, low.log2(), high.log2()).exp2();
        match kind % 3 {
            0 => Self::Sphere(size(0.1, 1.0)),
            1 => Self::Tube(size(0.5, 4.0), size(0.01, 0.08)),
            _ => Self::Rectangle(vec2(size(0.2, 4.0), size(0.2, 4.0))),
        }
    }

    fn spawn(self, rig: &mut Rig, transform: Transform, range: f32, cast_shadows: bool) -> Entity {
        let (color, intensity) = (Vec3::ONE, INTENSITY);
        match self {
            Self::Sphere(radius) => rig.world.spawn((
                transform,
                PointLight {
                    intensity,
                    range,
                    radius,
                    cast_shadows,
                    ..Default::default()
                },
            )),
            Self::Tube(length, radius) => rig.world.spawn((
                transform,
                TubeLight {
                    color,
                    intensity,
                    range,
                    length,
                    radius,
                    cast_shadows,
                },
            )),
            Self::Rectangle(size) => rig.world.spawn((
                transform,
                RectLight {
                    color,
                    intensity,
                    range,
                    size,
                    cast_shadows,
                },
            )),
        }
    }

    /// Each patch's position, and its normal times its area and luminance.
    fn patches(self, transform: Transform) -> Vec<(Vec3, Vec3)> {
        const STEPS: u32 = 96;
        let patch = |index: u32| {
            let Vec2 { x: u, y: v } =
                (uvec2(index % STEPS, index / STEPS).as_vec2() + 0.5) / STEPS as f32;
            let (sine, cosine) = (TAU * v).sin_cos();
            // The last factor is the whole area over the area that the intensity is measured
            // across.
            let (position, normal, areas) = match self {
                Self::Sphere(radius) => {
                    let ring = 2.0 * (u * (1.0 - u)).sqrt();
                    let normal = vec3(2.0 * u - 1.0, ring * sine, ring * cosine);
                    (normal * radius, normal, 4.0)
                }
                Self::Tube(length, radius) => {
                    let normal = vec3(0.0, sine, cosine);
                    (normal * radius + Vec3::X * (u - 0.5) * length, normal, PI)
                }
                Self::Rectangle(size) => {
                    (((vec2(u, v) - 0.5) * size).extend(0.0), Vec3::NEG_Z, 1.0)
                }
            };
            let weight = INTENSITY * areas / (STEPS * STEPS) as f32;
            (
                transform.translation + transform.rotation * position,
                transform.rotation * normal * weight,
            )
        };
        (0..STEPS * STEPS).map(patch).collect()
    }
}

/// The floor's exposed luminance at each pixel that shows it, summed patch by patch.
fn integrate(
    rig: &Rig,
    picture: &Picture,
    material: &Material,
    patches: &[(Vec3, Vec3)],
) -> Vec<(UVec2, Vec3)> {
    let rays: Vec<_> = picture
        .places()
        .map(|pixel| (pixel, rig.view.ray(pixel.as_vec2() + 0.5).unwrap()))
        .collect();
    let sum = |(pixel, ray): (UVec2, lampwick::Ray)| {
        let ground = ray
            .hit_plane(Vec3::ZERO, Vec3::Y)
            .filter(|ground| ground.abs().max_element() < 14.0)?;
        let share = |&(position, normal): &(Vec3, Vec3)| {
            let (to_light, distance) = (position - ground).normalize_and_length();
            let reflectance = match material.shading {
                Shading::Lambert => material.albedo / PI * to_light.y,
                _ => gltf_reflectance(material, Vec3::Y, -ray.direction, to_light),
            };
            let emitted = -normal.dot(to_light);
            if to_light.y > 0.0 && emitted > 0.0 {
                reflectance * emitted / (distance * distance)
            } else {
                Vec3::ZERO
            }
        };
        // Patches are too coarse a measure right beside the light.
        let is_clear = patches
            .iter()
            .all(|(position, _)| position.distance(ground) > 0.3);
        is_clear.then(|| (pixel, patches.iter().map(share).sum::<Vec3>() * EXPOSURE))
    };
    rays.into_par_iter().filter_map(sum).collect()
}

/// The worst error of any pixel, over lights of every shape that are near and far, tilted and sunk
/// in the floor. It is relative to the pixel's own light, or to a hundredth of the brightest
/// pixel's if that is more.
fn worst_error(material: impl Fn(&mut Rng) -> Material) -> f32 {
    let error_of = |seed: u64| {
        let (mut rig, rng) = (Rig::new(), &mut Rng::with_seed(seed));
        rig.size = uvec2(20, 16);
        rig.aim(Transform::from_xyz(0.0, between(rng, 1.5, 6.0), 5.0).looking_at(Vec3::ZERO));
        let (material, shape) = (material(rng), Shape::random(rng, seed));
        rig.floor(material.clone());
        let place = vec3(
            between(rng, -2.0, 2.0),
            between(rng, 0.3, 2.5),
            between(rng, -3.0, 0.0),
        );
        let mut transform = Transform::from_translation(place).looking_at(vector(rng, -1.0, 1.0));
        transform.rotation *= Quat::from_rotation_z(between(rng, 0.0, PI));
        shape.spawn(&mut rig, transform, RANGE, false);

        let pictures = PATHS.map(|path| rig.draw_on(path));
        let truth = integrate(&rig, &pictures[0], &material, &shape.patches(transform));
        let floor = 0.01 * truth.iter().map(|(_, light)| light.x).fold(0.0, f32::max);
        assert!(truth.len() > 100 && floor > 0.0);
        let errors = pictures.iter().flat_map(|picture| {
            truth.iter().map(move |&(pixel, light)| {
                (picture.at(pixel).x - light.x).abs() / light.x.max(floor)
            })
        });
        let worst = errors.fold(0.0, f32::max);
        println!("{shape:?} at roughness {}: {worst}", material.roughness);
        worst
    };
    (0..18).map(error_of).fold(0.0, f32::max)
}

fn roughness(rng: &mut Rng) -> f32 {
    // Whole steps of the G-buffer's, from 0.3.
    f32::from([77_u8, 77, 100, 140, 200, 255][rng.usize(..6)]) / 255.0
}

#[test]
fn diffuse_light_is_within_3_percent_of_the_integral() {
    let paint = |rng: &mut Rng| Material {
        albedo: Vec3::ONE,
        roughness: roughness(rng),
        ..Default::default()
    };
    let worst = [worst_error(|_| white_matte()), worst_error(paint)];
    assert!(worst.iter().all(|&error| error < 0.03), "{worst:?}");
}

#[test]
fn highlights_are_within_10_percent_of_the_integral() {
    let metal = |rng: &mut Rng| Material {
        albedo: Vec3::ONE,
        metallic: 1.0,
        roughness: roughness(rng),
        ..Default::default()
    };
    let black = |rng: &mut Rng| Material {
        albedo: Vec3::ZERO,
        roughness: roughness(rng),
        ..Default::default()
    };
    let coated = |rng: &mut Rng| Material {
        clearcoat: 1.0,
        clearcoat_roughness: 0.4,
        ..metal(rng)
    };
    let worst = [worst_error(metal), worst_error(black), worst_error(coated)];
    assert!(worst.iter().all(|&error| error < 0.1), "{worst:?}");
}

#[test]
fn a_mirror_shows_each_shape_at_its_luminance() {
    let shapes = [
        (
            Shape::Rectangle(vec2(2.0, 1.0)),
            2.0,
            vec2(0.9, 0.4),
            [vec2(1.2, 0.0), vec2(0.0, 0.7)],
        ),
        (
            Shape::Sphere(0.5),
            PI * 0.25,
            vec2(0.3, 0.3),
            [vec2(0.45, 0.45), vec2(0.0, 0.65)],
        ),
        (
            Shape::Tube(2.0, 0.2),
            0.8,
            vec2(0.9, 0.1),
            [vec2(1.2, 0.0), vec2(0.0, 0.35)],
        ),
    ];
    for (shape, area, inside, outside) in shapes {
        let mut rig = Rig::overhead(3.0);
        rig.floor(Material {
            albedo: Vec3::ONE,
            metallic: 1.0,
            roughness: 0.0,
            ..Default::default()
        });
        let down =
            Transform::from_xyz(0.0, 2.0, 0.0).with_rotation(Quat::from_rotation_x(-PI / 2.0));
        shape.spawn(&mut rig, down, RANGE, false);
        let luminance = INTENSITY / area * EXPOSURE;
        for picture in rig.draw_every_way() {
            let at = |place: Vec2| picture.at(rig.pixel_of(vec3(place.x, 0.0, place.y)));
            for place in [Vec2::ZERO, inside, -inside] {
                assert_near(at(place), Vec3::splat(luminance), 0.05);
            }
            assert!(
                outside.iter().all(|&place| at(place).x < 0.01 * luminance),
                "{shape:?}"
            );
        }
    }
}

#[test]
fn a_tiny_sphere_is_a_point_and_a_spot_keeps_its_cone() {
    let mut rig = Rig::new();
    rig.floor(Material::default());
    let spot = rig.world.spawn((
        Transform::from_xyz(0.0, 3.0, 0.0).looking_at(Vec3::X),
        SpotLight::default(),
    ));
    let point = rig.draw();
    for (radius, tolerance) in [(1e-3, 0.002), (0.2, 0.03)] {
        rig.get::<SpotLight>(spot).radius = radius;
        assert_eq!(rig.draw().share_unlike(&point, tolerance), 0.0, "{radius}");
    }
}

#[test]
fn the_range_runs_from_the_nearest_point() {
    let mut rig = Rig::overhead(13.0);
    rig.floor(white_matte());
    let tube =
        Shape::Tube(8.0, 0.02).spawn(&mut rig, Transform::from_xyz(0.0, 1.0, 0.0), RANGE, false);
    let unbounded = rig.draw();
    rig.get::<TubeLight>(tube).range = 2.0;
    for picture in rig.draw_every_way() {
        for pixel in picture.places() {
            let ground = rig.ground_at(pixel);
            let gap = ground.distance(vec3(ground.x.clamp(-4.0, 4.0), 1.0, 0.0));
            assert_near(
                picture.at(pixel),
                unbounded.at(pixel) * window(gap, 2.0),
                0.01,
            );
        }
    }
}

#[test]
fn culling_loses_no_area_light() {
    for seed in 0..4 {
        let (mut rig, rng) = (Rig::random(seed, 30), &mut Rng::with_seed(seed));
        for kind in 0..90 {
            let (transform, range) = (spot_above_ground(rng), between(rng, 0.2, 2.0));
            Shape::random(rng, kind).spawn(&mut rig, transform, range, false);
        }
        rig.assert_culling_changes_nothing(seed);
    }
}

#[test]
fn they_cast_shadows_from_their_centre() {
    for shape in [
        Shape::Sphere(0.3),
        Shape::Tube(1.0, 0.03),
        Shape::Rectangle(Vec2::ONE),
    ] {
        let mut rig = Rig::overhead(8.0);
        rig.floor(white_matte());
        let transform =
            Transform::from_xyz(0.0, 4.0, 0.0).with_rotation(Quat::from_rotation_x(-PI / 2.0));
        shape.spawn(&mut rig, transform, 20.0, true);
        let open = rig.draw_on(RenderPath::Deferred);
        rig.block(vec3(0.0, 2.0, 1.0), vec3(0.6, 0.1, 0.6));
        for picture in rig.draw_every_way() {
            let [behind, beside] = [2.0, -2.0].map(|z| rig.pixel_of(vec3(0.0, 0.0, z)));
            assert!(
                open.at(behind).x > 0.1 && picture.at(behind).x == 0.0,
                "{shape:?}"
            );
            assert_near(picture.at(beside), open.at(beside), 0.01);
        }
    }
}

#[test]
fn explaining_a_pixel_names_them() {
    let mut rig = Rig::overhead(2.0);
    rig.floor(white_matte());
    let down = |height| Transform::from_xyz(0.0, height, 0.0).looking_along(Vec3::NEG_Y);
    let shapes = [
        (Shape::Rectangle(Vec2::ONE), 2.0),
        (Shape::Tube(1.0, 0.02), 3.0),
        (Shape::Sphere(0.5), 4.0),
    ];
    let lights = shapes.map(|(shape, height)| shape.spawn(&mut rig, down(height), RANGE, false));
    rig.view.explain(rig.size / 2);
    let color = rig.draw().center();
    let explained = &rig.view.explanation().unwrap().lights;
    assert_eq!(
        explained
            .iter()
            .map(|light| light.entity)
            .collect::<Vec<_>>(),
        lights
    );
    assert_near(
        explained.iter().map(|light| light.contribution).sum(),
        color,
        0.005,
    );
}
