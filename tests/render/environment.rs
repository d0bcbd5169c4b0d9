//! Image-based lighting, the sky and the background.

use std::f32::consts::{FRAC_PI_2, PI};

use lampwick::{
    AlphaMode, AmbientOcclusion, DirectionalLight, Environment, Hidden, Map, Maps, Material, Mesh,
    Panorama, Shading, Sky, Texture, Transform,
    glam::{Vec2, Vec3, uvec2, vec3},
    hecs::Entity,
};

use super::{rig::*, scenery::*};

pub fn mirror() -> Material {
    Material {
        albedo: Vec3::ONE,
        metallic: 1.0,
        roughness: 0.0,
        ..Default::default()
    }
}

impl Rig {
    /// An environment that is exposed to exactly these values.
    pub fn surround(&mut self, panorama: Panorama) -> Entity {
        self.world.spawn((Environment {
            intensity: 1.0 / EXPOSURE,
            ..panorama.into()
        },))
    }
}

/// A different colour in each direction.
fn compass(direction: Vec3) -> Vec3 {
    0.5 + 0.4 * direction
}

#[test]
fn white_spheres_of_every_kind_vanish_in_a_white_furnace() {
    let mut rig = Rig::overhead(6.0);
    rig.size = uvec2(150, 150);
    rig.surround(Panorama::uniform(Vec3::ONE));
    let white = |metallic| Material {
        albedo: Vec3::ONE,
        metallic,
        ..Default::default()
    };
    let phong = Shading::BlinnPhong {
        specular: Vec3::splat(0.3),
        shininess: 40.0,
    };
    let coated = Material {
        clearcoat: 1.0,
        clearcoat_roughness: 0.2,
        ..white(0.0)
    };
    let kinds = [
        white(0.0),
        white(0.5),
        white(1.0),
        coated,
        white_matte(),
        Material {
            shading: phong,
            ..white(0.0)
        },
    ];
    for (row, kind) in kinds.into_iter().enumerate() {
        for column in 0..6 {
            let place = Transform::from_xyz(column as f32 - 2.5, 0.0, row as f32 - 2.5);
            rig.add(
                Mesh::sphere(0.48, 24),
                Material {
                    roughness: column as f32 / 5.0,
                    ..kind.clone()
                },
                place,
            );
        }
    }
    for picture in rig.draw_every_way() {
        let worst = picture
            .pixels
            .iter()
            .map(|pixel| (pixel - 1.0).abs().max_element())
            .fold(0.0, f32::max);
        println!("the furnace is off by {worst}");
        assert!(worst < 0.01, "{worst}");
    }
}

#[test]
fn a_rough_metal_reflects_the_integral_of_its_brdf_and_its_further_bounces() {
    let mut rig = Rig::overhead(2.0);
    rig.surround(Panorama::uniform(Vec3::ONE));
    rig.floor(Material {
        albedo: Vec3::splat(0.5),
        roughness: 1.0,
        ..mirror()
    });
    // Seen head on at a roughness of one, GGX reflects 1 − ln 2 in one bounce, and the rest bounces
    // again.
    let (single, fresnel) = (1.0 - 2_f32.ln(), 0.5 + 0.5 / 21.0);
    let expected = 0.5 * single / (1.0 - (1.0 - single) * fresnel);
    rig.draw_every_way()
        .iter()
        .for_each(|picture| assert_near(picture.center(), Vec3::splat(expected), 0.02));
}

#[test]
fn a_small_sun_in_a_panorama_lights_a_matte_floor_by_the_cosine_of_its_angle() {
    for height in [0.3_f32, 0.8, 1.3] {
        let mut rig = Rig::overhead(2.0);
        rig.floor(white_matte());
        // Brighter than a half float can hold.
        let to_sun = vec3(0.6 * height.cos(), height.sin(), 0.8 * height.cos());
        let sun = Panorama::from_fn(300, |direction| {
            Vec3::splat(1e5 * f32::from(direction.distance(to_sun) < 0.03))
        });
        let rows = sun
            .pixels()
            .chunks(600)
            .enumerate()
            .map(|(y, row)| ((y as f32 + 0.5) * PI / 300.0, row));
        let lux: Vec3 = rows
            .map(|(down, row)| row.iter().sum::<Vec3>() * down.sin() * down.cos())
            .sum();
        rig.surround(sun);
        for picture in rig.draw_every_way() {
            // Within 3% of what a surface that faces it gets.
            assert_near(
                picture.center(),
                lux * (PI / 300.0).powi(2) / PI,
                0.03 / height.sin(),
            );
        }
    }
}

#[test]
fn a_mirror_and_the_background_show_the_turned_panorama() {
    let mut rig = Rig::new();
    rig.aim(Transform::from_xyz(1.0, 1.0, 3.0).looking_at(Vec3::Y));
    rig.floor(mirror());
    // Wider than WebGL2's textures.
    let entity = rig.surround(Panorama::from_fn(1030, compass));
    rig.get::<Environment>(entity).rotation = FRAC_PI_2;
    let environment = Environment::of(&rig.world).unwrap();
    assert_near(
        environment.radiance(Vec3::NEG_X) * EXPOSURE,
        compass(Vec3::NEG_Z),
        0.002,
    );
    for picture in rig.draw_every_way() {
        for pixel in [
            uvec2(10, 10),
            uvec2(150, 40),
            uvec2(20, 110),
            uvec2(120, 90),
        ] {
            let direction = rig.view.ray(pixel.as_vec2() + 0.5).unwrap().direction;
            assert_near(
                picture.at(pixel),
                environment.radiance(direction.with_y(direction.y.abs())) * EXPOSURE,
                0.01,
            );
        }
    }

    rig.get::<Environment>(entity).is_background = false;
    let picture = rig.draw();
    assert!(
        picture.at(uvec2(10, 10)) == Vec3::ZERO && picture.at(uvec2(20, 110)).min_element() > 0.1
    );
    rig.world.insert_one(entity, Hidden).unwrap();
    assert_eq!(rig.draw().mean(), 0.0);
}

#[test]
fn the_sky_follows_the_sun() {
    let mut rig = Rig::new();
    rig.aim(Transform::IDENTITY.looking_along(vec3(1.0, 0.1, 0.0)));
    rig.world.spawn((Environment::from(Sky::default()),));
    let sun = rig.sun(Vec3::NEG_Y);
    let mut seen_with_sun = |to_sun: Vec3| {
        *rig.get(sun) = Transform::IDENTITY.looking_along(-to_sun);
        let (found, direction) = (
            rig.draw().center(),
            rig.view
                .ray(rig.size.as_vec2() / 2.0 + 0.5)
                .unwrap()
                .direction,
        );
        assert_near(
            found,
            Environment::of(&rig.world).unwrap().radiance(direction) * EXPOSURE,
            0.02,
        );
        found
    };
    let [noon, sunset, night] =
        [Vec3::Y, vec3(1.0, 0.02, 0.1), Vec3::NEG_Y].map(&mut seen_with_sun);
    assert!(noon.z > noon.x && sunset.x > sunset.z, "{noon} {sunset}");
    assert_near(night, Sky::default().night * EXPOSURE, 0.01);
    let lux = rig.get::<DirectionalLight>(sun).intensity;
    *rig.get(sun) = Transform::IDENTITY.looking_along(-vec3(1.0, 0.1, 0.0));
    assert!(rig.draw().center().x > 100.0 * lux, "its disc shows");
}

#[test]
fn an_explanation_adds_up_under_an_environment() {
    let mut rig = Rig::random(1, 10);
    rig.aim(Transform::from_xyz(0.0, 2.0, 9.0));
    rig.surround(Panorama::from_fn(64, compass));
    rig.view.settings.effects.ambient_occlusion = Some(AmbientOcclusion::default());
    for path in PATHS {
        for step in 0..8 {
            rig.view.explain(rig.size * step / 8);
            rig.draw_on(path);
            let parts = rig.view.explanation().unwrap();
            let direct: Vec3 = parts.lights.iter().map(|light| light.contribution).sum();
            assert_near(parts.background + parts.ambient + direct, parts.color, 0.02);
        }
    }
}

#[test]
fn an_environment_is_prefiltered_once_and_survives_a_dropped_encoder() {
    let mut rig = Rig::overhead(2.0);
    rig.floor(white_matte());
    rig.surround(Panorama::uniform(Vec3::splat(0.5)));
    drop(rig.record());
    assert_near(rig.draw().center(), Vec3::splat(0.5), 0.005);
    rig.view.settings.time_passes = true;
    rig.draw();
    let stats = rig.stats();
    assert!(
        stats.bytes_uploaded == 0 && stats.passes.iter().all(|pass| pass.name != "prefilter"),
        "{stats:?}"
    );
}

#[test]
fn a_material_with_every_map_still_fits_sixteen_textures() {
    let mut rig = Rig::overhead(2.0);
    rig.surround(Panorama::uniform(Vec3::ONE));
    rig.sun(vec3(0.2, -1.0, 0.0));
    rig.view.settings.effects.ambient_occlusion = Some(AmbientOcclusion::default());
    let mut map = || {
        Some(Map::from(
            rig.assets
                .add(Texture::from_fn(1, 1, |_, _| [128, 128, 255, 255])),
        ))
    };
    let maps = Maps {
        albedo: map(),
        normal: map(),
        metallic_roughness: map(),
        occlusion: map(),
        emission: map(),
        specular: map(),
        specular_color: map(),
        clearcoat: map(),
        clearcoat_roughness: map(),
        clearcoat_normal: map(),
        transmission: map(),
    };
    let material = Material {
        maps,
        clearcoat: 1.0,
        transmission: 0.5,
        alpha_mode: AlphaMode::Blend,
        ..Default::default()
    };
    rig.add(Mesh::plane(Vec2::ONE), material, Transform::IDENTITY);
    let [deferred, forward, webgl] = rig.draw_every_way().map(|picture| picture.center());
    assert!(deferred.x < 0.9, "it is drawn");
    assert_near(forward, deferred, 0.01);
    assert_near(webgl, deferred, 0.01);
}

#[test]
fn panoramas_are_decoded_and_bad_ones_refused() {
    // One run of Radiance's shared-exponent pixels: 128 × 2^(129 − 136) is 1.
    let file = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x40\x20\x81\x80\x80\x80\x83";
    assert_eq!(
        Panorama::from_bytes(file).unwrap().pixels(),
        [vec3(1.0, 0.5, 0.25), Vec3::splat(4.0)]
    );
    let mut exr = std::io::Cursor::new(Vec::new());
    let image = image::Rgb32FImage::from_raw(1, 1, vec![1e6, f32::NAN, -1.0]).unwrap();
    image
        .write_to(&mut exr, image::ImageFormat::OpenExr)
        .unwrap();
    assert_eq!(
        Panorama::from_bytes(exr.get_ref()).unwrap().pixels(),
        [Vec3::X * 1e6]
    );

    let huge = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 60000 +X 60000\n";
    for bad in [
        &file[..file.len() - 3],
        &exr.get_ref()[..40],
        huge,
        b"GIF89a",
    ] {
        assert!(Panorama::from_bytes(bad).is_err());
    }
    assert!(
        Panorama::load("absent.hdr")
            .unwrap_err()
            .to_string()
            .starts_with("absent.hdr: ")
    );

    let mut rig = Rig::new();
    rig.world.spawn((Environment {
        intensity: f32::NAN,
        ..Sky::default().into()
    },));
    assert_eq!(
        (
            rig.draw().mean(),
            rig.warnings_with("the environment is ignored")
        ),
        (0.0, 1)
    );
}
