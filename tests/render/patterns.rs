//! Cookies and IES profiles. Most tests divide a picture by the same one without its pattern.

use std::f32::consts::{PI, TAU};

use lampwick::{
    AlphaMode, Cookie, DirectionalLight, Fog, IesProfile, Material, PointLight, Scattering,
    SpotLight, Texture, Transform,
    glam::{Quat, Vec2, Vec3, vec2, vec3},
    hecs::Entity,
};

use super::{
    rig::{EXPOSURE, PATHS, Rig, assert_near},
    scenery::white_matte,
};
use crate::import::ies;

fn srgb(linear: f32) -> u8 {
    (255.0
        * if linear <= 0.0031308 {
            12.92 * linear
        } else {
            1.055 * linear.powf(1.0 / 2.4) - 0.055
        })
    .round() as u8
}

/// It tiles, and has no symmetry.
pub fn waves(place: Vec2) -> Vec3 {
    0.55 + 0.4
        * vec3(
            (TAU * place.x).sin(),
            (TAU * place.y + 1.0).sin(),
            (TAU * (place.x + place.y)).cos(),
        )
}

pub fn lopsided(direction: Vec3) -> f32 {
    40.0 - 15.0 * direction.z + 8.0 * direction.x + 16.0 * direction.y
}

/// A turn about all three axes, which leaves −Z pointing mostly down.
pub fn askew(position: Vec3) -> Transform {
    let down = Transform::from_translation(position).looking_along(vec3(0.2, -1.0, 0.3));
    down.with_rotation(down.rotation * Quat::from_rotation_z(0.7))
}

impl Rig {
    pub fn cookie(&mut self, [width, height]: [u32; 2], color: impl Fn(Vec2) -> Vec3) -> Cookie {
        Cookie::new(self.assets.add(Texture::from_fn(width, height, |x, y| {
            let place = (vec2(x as f32, y as f32) + 0.5) / vec2(width as f32, height as f32);
            color(place).extend(1.0).to_array().map(srgb)
        })))
    }

    fn stage() -> Self {
        let mut rig = Self::overhead(4.0);
        rig.floor(white_matte());
        rig
    }

    /// Gives a light components, and checks that they multiply it by a function of the place in its
    /// own space.
    #[track_caller]
    fn assert_tints(
        &mut self,
        light: Entity,
        pattern: impl lampwick::hecs::DynamicBundle,
        tint: impl Fn(Vec3) -> Vec3,
    ) {
        let (plain, transform) = (self.draw(), *self.get::<Transform>(light));
        self.world.insert(light, pattern).unwrap();
        for (way, picture) in self.draw_every_way().iter().enumerate() {
            for pixel in picture.places() {
                let local =
                    transform.rotation.inverse() * (self.ground_at(pixel) - transform.translation);
                let (found, expected) = (picture.at(pixel), plain.at(pixel) * tint(local));
                let is_near = found.abs_diff_eq(expected, 0.02 * plain.at(pixel).x + 1e-4);
                assert!(
                    is_near,
                    "way {way}, {pixel}: found {found}, expected {expected}"
                );
            }
        }
        assert!(plain.center().x > 0.1);
    }
}

fn across_cone(local: Vec3, outer_angle: f32) -> Vec2 {
    0.5 + vec2(local.x, -local.y) / (-local.z * 2.0 * outer_angle.tan())
}

#[test]
fn a_spot_throws_its_cookie_across_its_cone_and_may_have_a_profile_too() {
    let mut rig = Rig::stage();
    let spot = SpotLight {
        inner_angle: 0.5,
        outer_angle: 0.6,
        ..Default::default()
    };
    let (light, cookie) = (
        rig.world.spawn((askew(vec3(-0.3, 3.0, -0.6)), spot)),
        rig.cookie([100, 75], waves),
    );
    rig.assert_tints(light, (cookie,), |local| waves(across_cone(local, 0.6)));

    rig.world.remove_one::<Cookie>(light).unwrap();
    let profile = ies::profile(lopsided);
    let peak = profile.peak_candela();
    let both = |local: Vec3| waves(across_cone(local, 0.6)) * lopsided(local.normalize()) / peak;
    rig.assert_tints(light, (cookie, profile), both);
}

#[test]
fn a_point_light_throws_a_panorama() {
    let mut rig = Rig::stage();
    let color = |direction: Vec3| 0.5 + 0.45 * direction;
    let cookie = rig.cookie([256, 128], |place| {
        let (around, down) = (
            Vec2::from_angle(TAU * (place.x - 0.5)),
            Vec2::from_angle(PI * place.y),
        );
        color(vec3(around.y * down.y, down.x, -around.x * down.y))
    });
    // Upright, the floor has the pole and the seam on it.
    for transform in [
        Transform::from_xyz(0.1, 1.5, 0.0),
        askew(vec3(0.1, 1.5, 0.0)),
    ] {
        let light = rig.world.spawn((
            transform,
            PointLight {
                cast_shadows: true,
                ..Default::default()
            },
        ));
        rig.assert_tints(light, (cookie,), |local| color(local.normalize()));
        rig.world.despawn(light).unwrap();
    }
}

#[test]
fn a_directional_light_throws_tiles_that_move_with_it() {
    let mut rig = Rig::stage();
    let cookie = Cookie {
        size: vec2(3.0, 2.5),
        ..rig.cookie([64, 51], waves)
    };
    for cast_shadows in [false, true] {
        let sun = rig.world.spawn((
            askew(vec3(70.3, 9.0, -0.4)),
            DirectionalLight {
                cast_shadows,
                ..Default::default()
            },
        ));
        rig.assert_tints(sun, (cookie,), |local| {
            waves(0.5 + vec2(local.x, -local.y) / cookie.size)
        });
        rig.world.despawn(sun).unwrap();
    }
}

#[test]
fn a_profile_at_its_peak_candela_gives_the_luminaires_illuminance() {
    // A beam of 12°, with a spill of a thousandth around it.
    let beam = |angle: f32| 5.0 + 5000.0 * (-(angle / 0.126).powi(2)).exp();
    let round = ies::read(&ies::file(
        1,
        &ies::angles(0, 90, 1),
        &[0.0],
        |vertical, _| beam(vertical),
    ));
    let check = |profile: IesProfile, candela: &dyn Fn(Vec3) -> f32| {
        let (mut rig, transform) = (Rig::stage(), askew(vec3(-0.6, 4.0, -1.0)));
        rig.size = (200, 200).into();
        let light = PointLight {
            intensity: profile.peak_candela(),
            range: f32::INFINITY,
            ..Default::default()
        };
        rig.world.spawn((transform, light, profile));
        for picture in rig.draw_every_way() {
            for pixel in picture.places() {
                let (direction, distance) =
                    (rig.ground_at(pixel) - transform.translation).normalize_and_length();
                let lux = candela(transform.rotation.inverse() * direction) * -direction.y
                    / distance.powi(2);
                assert_near(picture.at(pixel), Vec3::splat(lux / PI * EXPOSURE), 0.08);
            }
        }
    };
    check(round, &|direction| {
        beam(direction.angle_between(Vec3::NEG_Z))
    });
    check(ies::profile(lopsided), &lopsided);
}

#[test]
fn detail_finer_than_a_pixel_shows_as_its_mean() {
    let mut rig = Rig::new();
    rig.floor(white_matte());
    rig.aim(Transform::from_xyz(0.0, 2.0, 9.0).looking_at(Vec3::ZERO));
    // An odd size, a checker of single texels, and half of it transparent.
    let checker = Texture::from_fn(1001, 999, |x, y| {
        [255, 255, 255, if (x + y) % 2 == 0 { 255 } else { 0 }]
    });
    let cookie = Cookie {
        size: Vec2::splat(2.0),
        ..Cookie::new(rig.assets.add(checker))
    };
    let above = Transform::from_xyz(0.0, 2.0, 0.0);
    let lights = [
        rig.world.spawn((
            askew(above.translation),
            DirectionalLight {
                color: Vec3::X,
                ..Default::default()
            },
        )),
        rig.world.spawn((
            askew(above.translation),
            SpotLight {
                color: Vec3::Y,
                ..Default::default()
            },
        )),
        rig.world.spawn((
            above,
            PointLight {
                color: Vec3::Z,
                range: 4.0,
                ..Default::default()
            },
        )),
    ];
    let plain = rig.draw();
    lights
        .into_iter()
        .for_each(|light| rig.world.insert_one(light, cookie).unwrap());
    for picture in rig.draw_every_way() {
        picture
            .places()
            .for_each(|pixel| assert_near(picture.at(pixel), 0.5 * plain.at(pixel), 0.02));
    }
}

#[test]
fn detail_wider_than_a_pixel_stays_sharp() {
    let mut rig = Rig::stage();
    let sun = rig.sun(Vec3::NEG_Y);
    // Each square is eight pixels wide.
    let squares = rig.cookie([512, 512], |place| {
        Vec3::splat((8.0 * place).floor().element_sum() % 2.0)
    });
    rig.world
        .insert_one(
            sun,
            Cookie {
                size: Vec2::splat(4.0),
                ..squares
            },
        )
        .unwrap();
    let picture = rig.draw();
    let pure = picture
        .pixels
        .iter()
        .filter(|pixel| !(0.05..0.95).contains(&pixel.x))
        .count();
    assert!(
        pure > picture.pixels.len() / 2 && (picture.mean() - 0.5).abs() < 0.01,
        "{pure}, {}",
        picture.mean()
    );
}

#[test]
fn a_crowd_of_patterns_drops_no_light_and_leaves_no_blur_behind() {
    let mut rig = Rig::stage();
    let spot = SpotLight {
        intensity: 1.0,
        inner_angle: 0.1,
        outer_angle: 0.12,
        ..Default::default()
    };
    let mut lights = Vec::new();
    // More than WebGL2's atlas has room for.
    for index in 0..64_u8 {
        let place = vec3(f32::from(index % 8) - 3.5, 4.0, f32::from(index / 8) - 3.5) * 32.0 / 65.0;
        let stripes = |x, _| {
            [
                3 * index + 60,
                255 - 3 * index,
                if x % 2 == 0 { 255 } else { 0 },
                255,
            ]
        };
        let cookie = Cookie::new(rig.assets.add(Texture::from_fn(256, 256, stripes)));
        let light = rig.world.spawn((
            Transform::from_translation(place).looking_along(Vec3::NEG_Y),
            spot,
            cookie,
        ));
        lights.push((
            light,
            place.with_y(0.0),
            [3 * index + 60, 255 - 3 * index, 188],
        ));
    }
    for picture in rig.draw_every_way() {
        for (_, place, codes) in &lights {
            let tint =
                picture.at(rig.pixel_of(*place)) * (4.0 * 32.0_f32 / 65.0).powi(2) * PI / EXPOSURE;
            assert!(
                tint.to_array()
                    .iter()
                    .zip(codes)
                    .all(|(&found, &code)| srgb(found).abs_diff(code) <= 1),
                "{tint}"
            );
        }
    }
    lights[1..]
        .iter()
        .for_each(|&(light, ..)| rig.world.despawn(light).unwrap());
    rig.aim(Transform::from_translation(lights[0].1 + Vec3::Y).looking_along(Vec3::NEG_Y));
    rig.camera().projection = lampwick::Projection::Orthographic {
        height: 0.02,
        near: 0.0,
        far: 2.0,
    };
    let blues = rig
        .draw_on_webgl()
        .pixels
        .iter()
        .map(|pixel| pixel.z)
        .collect::<Vec<_>>();
    let [least, most] =
        [f32::min, f32::max].map(|pick| blues.iter().copied().reduce(pick).unwrap());
    assert!(least < 0.2 * most, "the stripes run from {least} to {most}");
}

#[test]
fn edits_show_on_the_next_frame_and_faulty_cookies_warn() {
    let mut rig = Rig::stage();
    let (sun, cookie) = (rig.sun(Vec3::NEG_Y), rig.cookie([4, 4], |_| Vec3::X));
    rig.world.insert_one(sun, cookie).unwrap();
    assert_near(rig.draw().center(), Vec3::X, 0.005);

    // A frame that was recorded before an edit keeps its own cookie.
    let (target, mut encoder) = (
        rig.gpu
            .target(rig.size, lampwick::wgpu::TextureFormat::Rgba16Float),
        rig.gpu.encoder(),
    );
    let mut view = rig.twin();
    rig.gpu
        .renderer
        .render(&rig.world, &rig.assets, &mut view, &mut encoder, &target)
        .unwrap();
    rig.assets
        .get_mut(cookie.texture)
        .unwrap()
        .pixels_mut()
        .fill([0, 255, 0, 255]);
    let other = rig.gpu.target(rig.size, target.texture().format());
    rig.gpu
        .renderer
        .render(&rig.world, &rig.assets, &mut rig.view, &mut encoder, &other)
        .unwrap();
    assert_near(rig.gpu.read(encoder, &target).center(), Vec3::X, 0.005);
    assert_near(
        rig.gpu.read(rig.gpu.encoder(), &other).center(),
        Vec3::Y,
        0.005,
    );

    rig.get::<Cookie>(sun).size.x = f32::NAN;
    assert_near(rig.draw().center(), Vec3::ONE, 0.005);
    assert_eq!(
        rig.warnings_with(&format!("the cookie of {sun:?} is left out")),
        1
    );
    *rig.get(sun) = cookie;
    rig.assets.remove(cookie.texture);
    PATHS
        .iter()
        .for_each(|&path| assert_near(rig.draw_on(path).center(), Vec3::ONE, 0.005));
    assert_eq!(
        rig.warnings_with(&format!(
            "a cookie is left out: texture {:?}",
            cookie.texture
        )),
        1
    );
}

#[test]
fn patterns_mix_with_other_lights_on_every_path() {
    let (mut rig, rng) = (Rig::random(4, 30), &mut fastrand::Rng::with_seed(1));
    let (cookie, profile) = (rig.cookie([32, 32], waves), ies::profile(lopsided));
    let sun = rig.sun(vec3(0.3, -1.0, 0.2));
    rig.world
        .insert(
            sun,
            (
                cookie,
                DirectionalLight {
                    cast_shadows: false,
                    ..Default::default()
                },
            ),
        )
        .unwrap();
    for index in 0..20 {
        let light = rig.random_lamp(rng, false);
        _ = (index % 3 != 0).then(|| rig.world.insert_one(light, cookie));
        _ = (index % 3 != 1).then(|| rig.world.insert_one(light, profile.clone()));
    }
    rig.world.spawn((
        askew(Vec3::Y * 2.0),
        SpotLight {
            radius: 0.2,
            ..Default::default()
        },
        cookie,
    ));
    rig.world.spawn((
        askew(Vec3::Y * 2.0),
        PointLight {
            intensity: 0.0,
            ..Default::default()
        },
        cookie,
    ));
    let pane = Material {
        opacity: 0.5,
        alpha_mode: AlphaMode::Blend,
        ..Default::default()
    };
    rig.add(
        lampwick::Mesh::plane(Vec2::splat(3.0)),
        pane,
        Transform::from_xyz(0.0, 0.3, 0.0),
    );
    let [deferred, others @ ..] = rig.draw_every_way();
    others
        .iter()
        .for_each(|other| assert!(other.share_unlike(&deferred, 0.03) < 0.01));
}

#[test]
fn a_pixel_is_explained_with_its_patterns() {
    let mut rig = Rig::stage();
    let (sun, red, green) = (
        rig.sun(Vec3::NEG_Y),
        rig.cookie([1, 1], |_| Vec3::X),
        rig.cookie([1, 1], |_| Vec3::Y),
    );
    rig.world.insert_one(sun, red).unwrap();
    let lamp = rig.world.spawn((
        Transform::from_xyz(0.0, 2.0, 0.0),
        PointLight::default(),
        green,
    ));
    rig.view.explain(rig.size / 2);
    let color = rig.draw().center();
    let lights = &rig.view.explanation().unwrap().lights;
    for (entity, channel) in [(sun, Vec3::X), (lamp, Vec3::Y)] {
        assert_near(
            lights
                .iter()
                .find(|light| light.entity == entity)
                .unwrap()
                .contribution,
            color * channel,
            0.005,
        );
    }
}

#[test]
fn fog_shows_the_beams_of_a_cookie() {
    let mut rig = Rig::new();
    rig.aim(Transform::from_xyz(0.0, 1.0, 8.0));
    let scattering = Some(Scattering::default());
    rig.world.spawn((Fog {
        color: Vec3::ZERO,
        scattering,
        ..Default::default()
    },));
    let halves = rig.cookie(
        [64, 64],
        |place| if place.x < 0.5 { Vec3::X } else { Vec3::Y },
    );
    let down = Transform::from_xyz(0.0, 4.0, 0.0).with_rotation(Quat::from_rotation_x(-PI / 2.0));
    let spot = rig.world.spawn((
        down,
        SpotLight {
            intensity: 1000.0,
            ..Default::default()
        },
    ));
    let plain = rig.draw();
    rig.world.insert_one(spot, halves).unwrap();
    let picture = rig.draw();
    for (x, color) in [(-1.5, Vec3::X), (1.5, Vec3::Y)] {
        let pixel = rig.pixel_of(vec3(x, 1.0, 0.0));
        assert!(plain.at(pixel).x > 0.01);
        assert_near(picture.at(pixel), plain.at(pixel) * color, 0.1);
    }
}

#[test]
fn flipping_between_two_cookies_uploads_each_once() {
    let mut rig = Rig::overhead(4.0);
    rig.floor(white_matte());
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255]];
    let cookies =
        colors.map(|color| Cookie::new(rig.assets.add(Texture::from_fn(64, 64, |_, _| color))));
    let lamp = rig.world.spawn((
        Transform::from_xyz(0.0, 2.0, 0.0),
        PointLight::default(),
        cookies[0],
    ));
    for frame in 0..6 {
        *rig.get(lamp) = cookies[frame % 2];
        let color = rig.draw().center();
        assert!(color[frame % 2] > 0.1 && color[1 - frame % 2] == 0.0);
        assert!(frame < 2 || rig.stats().resources_created == 0);
    }
}
