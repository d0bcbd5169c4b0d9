//! Material classes, maps and blending give the values of their specifications, on every path.

use std::f32::consts::PI;

use lampwick::{
    AlphaMode, AmbientLight, Appearance, Filter, Map, Maps, Material, Mesh, PointLight, Sampler,
    Shading, Texture, Transform, Wrap,
    glam::{Affine2, Quat, Vec2, Vec3, Vec4, uvec2, vec2, vec3},
};

use super::{rig::*, scenery::*};

#[track_caller]
fn assert_center(rig: &mut Rig, expected: Vec3, tolerance: f32) {
    for picture in rig.draw_every_way() {
        assert_near(picture.center(), expected, tolerance);
    }
}

fn solid(rig: &mut Rig, texel: [u8; 4]) -> Option<Map> {
    Some(rig.assets.add(Texture::from_fn(1, 1, |_, _| texel)).into())
}

/// IEC 61966-2-1, above its linear toe.
fn from_srgb(code: u8) -> f32 {
    ((f32::from(code) / 255.0 + 0.055) / 1.055).powf(2.4)
}

#[test]
fn the_four_classes_follow_their_formulas_side_by_side() {
    let (mut rig, to_light, albedo) = (
        Rig::overhead(16.0),
        vec3(0.3, 1.0, 0.1).normalize(),
        vec3(0.8, 0.5, 0.2),
    );
    rig.sun(-to_light);
    let plain = Material {
        albedo,
        ..Default::default()
    };
    let pbr = [
        plain.clone(),
        Material {
            metallic: 1.0,
            roughness: 0.4,
            ..plain.clone()
        },
        Material {
            metallic: 0.4,
            ior: 2.0,
            specular: 0.6,
            specular_color: vec3(1.0, 0.5, 2.0),
            ..plain.clone()
        },
        Material {
            clearcoat: 1.0,
            clearcoat_roughness: 0.4,
            ..plain.clone()
        },
    ];
    let highlight = 0.3 * 40.0 / (8.0 * PI) * (to_light + Vec3::Y).normalize().y.powi(32);
    let others = [
        (Shading::Unlit, albedo),
        (Shading::Lambert, albedo * to_light.y),
        (
            Shading::BlinnPhong {
                specular: Vec3::splat(0.3),
                shininess: 32.0,
            },
            (albedo + PI * highlight) * to_light.y,
        ),
    ];
    let pbr = pbr.map(|material| {
        (
            gltf_reflectance(&material, Vec3::Y, Vec3::Y, to_light) * PI,
            material,
        )
    });
    let cases: Vec<_> = others
        .map(|(shading, color)| {
            (
                color,
                Material {
                    shading,
                    ..plain.clone()
                },
            )
        })
        .into_iter()
        .chain(pbr)
        .collect();
    let place = |index: usize| Vec3::X * (2.0 * index as f32 - 6.0);
    for (index, (_, material)) in cases.iter().enumerate() {
        rig.add(
            Mesh::plane(Vec2::ONE),
            material.clone(),
            Transform::from_translation(place(index)),
        );
    }
    for picture in rig.draw_every_way() {
        for (index, (expected, _)) in cases.iter().enumerate() {
            assert_near(picture.at(rig.pixel_of(place(index))), *expected, 0.015);
        }
    }
}

#[test]
fn polished_highlights_are_finite_and_do_not_band() {
    let mut rig = Rig::overhead(0.25);
    rig.sun(Vec3::NEG_Y);
    let ball = rig.add(
        Mesh::sphere(10.0, 512),
        Material {
            metallic: 1.0,
            roughness: 0.1,
            ..Default::default()
        },
        Transform::IDENTITY,
    );
    rig.camera().ev100 = 6.0;
    assert!(
        rig.draw_on(PATHS[0])
            .share_unlike(&rig.draw_on(PATHS[1]), 0.08)
            < 0.001
    );
    rig.material(ball).roughness = 0.0;
    for picture in rig.draw_every_way() {
        assert!(picture.pixels.iter().all(|pixel| pixel.is_finite()) && picture.center().x > 1.0);
    }
}

#[test]
fn ambient_light_multiplies_only_albedo_and_occlusion_and_emission_adds() {
    let mut rig = Rig::overhead(2.0);
    rig.world.spawn((AmbientLight {
        color: Vec3::ONE,
        intensity: 2.0,
    },));
    let (albedo, emission) = (vec3(0.8, 0.5, 0.2), vec3(0.0, 0.1, 3.0));
    rig.floor(Material {
        albedo,
        emission,
        occlusion: 0.4,
        metallic: 1.0,
        ..Default::default()
    });
    assert_center(&mut rig, (albedo * 2.0 * 0.4 + emission) * EXPOSURE, 0.005);
}

#[test]
fn maps_multiply_their_factors_in_their_colour_spaces() {
    let (mut rig, to_light) = (Rig::overhead(2.0), vec3(0.5, 1.0, 0.0).normalize());
    rig.sun(-to_light);
    rig.world.spawn((AmbientLight {
        color: Vec3::ONE,
        intensity: 1.0,
    },));
    let packed = solid(&mut rig, [51, 153, 102, 255]);
    let (albedo, emission) = (
        solid(&mut rig, [200, 150, 100, 255]),
        solid(&mut rig, [128, 128, 128, 255]),
    );
    let maps = Maps {
        albedo,
        emission,
        metallic_roughness: packed,
        occlusion: packed.map(|map| Map {
            strength: 0.5,
            ..map
        }),
        specular: solid(&mut rig, [0, 0, 0, 204]),
        specular_color: emission,
        clearcoat: solid(&mut rig, [255, 0, 0, 0]),
        clearcoat_roughness: packed,
        ..Default::default()
    };
    let factors = Material {
        albedo: Vec3::ONE,
        metallic: 1.0,
        roughness: 1.0,
        clearcoat: 1.0,
        clearcoat_roughness: 1.0,
        ..Default::default()
    };
    let floor = rig.floor(Material {
        maps,
        emission: Vec3::X,
        ..factors.clone()
    });

    let (albedo, grey) = (Vec3::from([200, 150, 100].map(from_srgb)), from_srgb(128));
    let specular_color = Vec3::splat(grey);
    let same = Material {
        albedo,
        metallic: 0.4,
        roughness: 0.6,
        specular: 0.8,
        specular_color,
        clearcoat_roughness: 0.6,
        ..factors
    };
    let expected = gltf_reflectance(&same, Vec3::Y, Vec3::Y, to_light) * PI
        + (albedo * 0.6 + Vec3::X * grey * 0.96) * EXPOSURE;
    assert_center(&mut rig, expected, 0.015);
    rig.material(floor).maps.occlusion = solid(&mut rig, [153, 0, 0, 0]);
    assert_center(&mut rig, expected, 0.015);
}

#[test]
fn a_normal_map_is_green_up_and_red_right_however_the_mesh_is_mirrored() {
    let mut rig = Rig::overhead(2.0);
    let to_light = vec3(0.4, 1.0, -0.3).normalize();
    rig.sun(-to_light);
    let normal = solid(&mut rig, [204, 166, 230, 255]);
    let floor = rig.floor(Material {
        maps: Maps {
            normal,
            ..Default::default()
        },
        ..white_matte()
    });
    // On the plane, u runs along +X and the image's top is towards −Z.
    let bent = (vec3(204.0, 230.0, 166.0) / 127.5 - 1.0).normalize() * vec3(1.0, 1.0, -1.0);
    for scale in [Vec3::ONE, vec3(-1.0, 1.0, 1.0), vec3(1.0, 1.0, -3.0)] {
        rig.get::<Transform>(floor).scale = scale;
        assert_center(
            &mut rig,
            Vec3::splat((bent * scale.signum()).dot(to_light)),
            0.005,
        );
    }
}

#[test]
fn normal_maps_turn_and_mirror_with_their_transforms() {
    let (mut rig, to_light) = (Rig::overhead(2.0), vec3(0.6, 1.0, -0.2).normalize());
    rig.sun(-to_light);
    let (map, texel) = (
        solid(&mut rig, [180, 150, 240, 255]).unwrap(),
        vec3(180.0, 150.0, 240.0) / 127.5 - 1.0,
    );
    let varnish = Material {
        albedo: Vec3::ZERO,
        specular: 0.0,
        clearcoat: 1.0,
        clearcoat_roughness: 0.7,
        ..Default::default()
    };
    for tangents in [vec![], vec![Vec4::X + Vec4::W; 4]] {
        let floor = rig.add(
            Mesh {
                tangents,
                ..Mesh::plane(Vec2::ONE)
            },
            white_matte(),
            Transform::IDENTITY,
        );
        for (scale, angle) in [
            (vec2(1.0, 1.0), 1.0),
            (vec2(-1.0, 1.0), 0.0),
            (vec2(6.0, -2.0), 2.5),
            (vec2(-1.0, -3.0), 0.0),
        ] {
            let map = Some(Map {
                transform: Affine2::from_scale_angle_translation(scale, angle, Vec2::ONE),
                ..map
            });
            // The way across the plane, where u is X and v is Z, in which the image runs as the
            // texel leans.
            let lean = Vec2::from_angle(-angle).rotate(vec2(texel.x, -texel.y)) * scale.signum();
            let normal = vec3(lean.x, texel.z, lean.y).normalize();
            *rig.material(floor) = Material {
                maps: Maps {
                    normal: map,
                    ..Default::default()
                },
                ..white_matte()
            };
            assert_center(&mut rig, Vec3::splat(normal.dot(to_light)), 0.005);

            *rig.material(floor) = Material {
                maps: Maps {
                    clearcoat_normal: map,
                    ..Default::default()
                },
                ..varnish.clone()
            };
            assert_center(
                &mut rig,
                gltf_reflectance(&varnish, normal, Vec3::Y, to_light) * PI,
                0.04,
            );
        }
        rig.world.despawn(floor).unwrap();
    }
}

#[test]
fn coordinates_follow_their_set_transform_and_wrap_mode() {
    let mut rig = Rig::overhead(2.0);
    let colors = [
        [255, 0, 0, 255],
        [0, 255, 0, 255],
        [0, 0, 255, 255],
        [255, 255, 255, 255],
    ];
    let texture = rig
        .assets
        .add(Texture::from_fn(4, 1, |x, _| colors[x as usize]));
    let mesh = Mesh {
        uvs: [vec![vec2(0.1, 0.0); 4], vec![vec2(0.6, 0.0); 4]],
        ..Mesh::plane(Vec2::ONE)
    };
    let floor = rig.add(mesh, unlit(Vec3::ONE), Transform::IDENTITY);
    for (uv_set, shift, wrap, expected) in [
        (0, 0.0, Wrap::Repeat, Vec3::X),
        (1, 0.0, Wrap::Repeat, Vec3::Z),
        (0, 1.3, Wrap::Repeat, Vec3::Y),
        (0, 1.3, Wrap::Mirror, Vec3::Z),
        (0, 1.3, Wrap::Clamp, Vec3::ONE),
    ] {
        let sampler = Sampler {
            wrap: [wrap; 2],
            magnify: Filter::Nearest,
            minify: Filter::Nearest,
            mipmaps: None,
            anisotropy: 1,
        };
        let transform = Affine2::from_translation(Vec2::X * shift);
        rig.material(floor).maps.albedo = Some(Map {
            sampler,
            uv_set,
            transform,
            ..texture.into()
        });
        assert_center(&mut rig, expected, 0.002);
    }
}

#[test]
fn mipmaps_average_light_and_a_texture_too_large_is_scaled_down() {
    let mut rig = Rig::overhead(40.0);
    // Wider than WebGL2's limit, and than WebGPU's default.
    let stripes = Texture::from_fn(1 << 14, 2, |x, _| [255 * (x % 2) as u8, 0, 0, 255]);
    let albedo = Some(rig.assets.add(stripes).into());
    rig.floor(Material {
        maps: Maps {
            albedo,
            ..Default::default()
        },
        ..unlit(Vec3::ONE)
    });
    assert_center(&mut rig, Vec3::X * 0.5, 0.02);
}

#[test]
fn vertex_colours_and_tints_multiply_and_copies_stay_one_draw() {
    let mut rig = Rig::overhead(200.0);
    rig.size = uvec2(200, 200);
    let mesh = rig.assets.add(Mesh {
        colors: vec![Vec4::new(1.0, 0.5, 1.0, 1.0); 4],
        ..Mesh::plane(Vec2::splat(2.0))
    });
    let material = rig.assets.add(unlit(Vec3::splat(0.5)));
    for i in 0..10_000 {
        let place = Transform::from_xyz((i % 100 * 2 - 99) as f32, 0.0, (i / 100 * 2 - 99) as f32);
        let entity = rig.world.spawn((place, mesh, material));
        if i % 100 >= 50 {
            rig.world
                .insert_one(
                    entity,
                    Appearance {
                        tint: vec3(1.0, 1.0, 0.0),
                        emission: Vec3::Z * 1.2,
                        ..Default::default()
                    },
                )
                .unwrap();
        }
    }
    for picture in rig.draw_every_way() {
        assert_near(picture.at(uvec2(20, 20)), vec3(0.5, 0.25, 0.5), 0.002);
        assert_near(picture.at(uvec2(180, 20)), vec3(0.5, 0.25, 1.0), 0.002);
    }
    assert_eq!((rig.stats().draws, rig.stats().triangles), (1, 20_000));
}

#[test]
fn a_back_is_drawn_only_if_double_sided_and_is_lit_as_a_front() {
    let mut rig = Rig::overhead(2.0);
    rig.sun(Vec3::NEG_Y);
    let floor = rig.floor(white_matte());
    rig.get::<Transform>(floor).rotation = Quat::from_rotation_x(PI);
    assert_center(&mut rig, Vec3::ZERO, 0.0);
    rig.material(floor).double_sided = true;
    assert_center(&mut rig, Vec3::ONE, 0.004);
}

#[test]
fn blended_surfaces_are_sorted_added_masked_and_filtered() {
    let mut rig = Rig::overhead(2.0);
    rig.floor(unlit(Vec3::ONE));
    let layer = |rig: &mut Rig, height: f32, material| {
        rig.add(
            Mesh::plane(Vec2::ONE),
            material,
            Transform::from_xyz(0.0, height, 0.0),
        )
    };
    let half = |albedo, alpha_mode| Material {
        opacity: 0.5,
        alpha_mode,
        ..unlit(albedo)
    };
    layer(&mut rig, 2.0, half(Vec3::X, AlphaMode::Blend));
    layer(&mut rig, 1.0, half(Vec3::Z, AlphaMode::Blend));
    let blended = vec3(0.75, 0.25, 0.5);
    assert_center(&mut rig, blended, 0.002);
    layer(&mut rig, 3.0, half(Vec3::Y, AlphaMode::Add));
    let mask = layer(&mut rig, 4.0, half(Vec3::Z, AlphaMode::Mask(0.6)));
    assert_center(&mut rig, blended + 0.5 * Vec3::Y, 0.002);
    rig.material(mask).alpha_mode = AlphaMode::Mask(0.4);
    assert_center(&mut rig, Vec3::Z, 0.002);
    // Head-on, glass of index 1.5 reflects 4%.
    layer(
        &mut rig,
        5.0,
        Material {
            transmission: 1.0,
            albedo: Vec3::splat(0.5),
            ..Default::default()
        },
    );
    assert_center(&mut rig, Vec3::Z * 0.5 * 0.96, 0.002);
}

#[test]
fn a_blended_surface_is_lit_by_lights_that_touch_nothing_opaque() {
    let mut rig = Rig::overhead(4.0);
    rig.add(
        Mesh::plane(Vec2::ONE),
        Material {
            opacity: 0.5,
            alpha_mode: AlphaMode::Blend,
            ..white_matte()
        },
        Transform::from_xyz(0.0, 9.0, 0.0),
    );
    rig.add(
        Mesh::plane(Vec2::ONE),
        white_matte(),
        Transform::from_xyz(1.5, 0.0, 0.0),
    );
    let light = PointLight {
        intensity: 0.1,
        range: 2.0,
        ..Default::default()
    };
    rig.world
        .spawn_batch((0..30).map(|_| (Transform::from_xyz(0.0, 10.0, 0.0), light)))
        .for_each(drop);
    assert_center(
        &mut rig,
        Vec3::splat(0.5 * 3.0 * window(1.0, 2.0) / PI * EXPOSURE),
        0.004,
    );
}
