//! From afar, a texture shows the mean of what it shows from near by.

use fastrand::Rng;
use lampwick::{
    AlphaMode, Map, Maps, Material, Mesh, Shading, Texture, Transform,
    glam::{Affine2, Vec2, Vec3, uvec2, vec2, vec3},
};

use super::{rig::*, scenery::*};

const SIDE: u32 = 256;

/// White leaves of about 14 × 4 texels, with soft rims, strewn at random.
fn leaves() -> Texture {
    let (rng, mut texture) = (
        &mut Rng::with_seed(1),
        Texture::from_fn(SIDE, SIDE, |_, _| [255, 255, 255, 0]),
    );
    for _ in 0..500 {
        let (center, turn) = (
            uvec2(rng.u32(..SIDE), rng.u32(..SIDE)),
            Vec2::from_angle(between(rng, 0.0, 3.2)),
        );
        for step in (0..24 * 24).map(|index| uvec2(index % 24, index / 24)) {
            let reach = (turn.rotate(step.as_vec2() - 12.0) / vec2(9.0, 2.7)).length();
            let at = (center + step) % SIDE;
            let alpha = &mut texture.pixels_mut()[(at.y * SIDE + at.x) as usize][3];
            *alpha = (*alpha).max(((1.0 - reach) * 600.0) as u8);
        }
    }
    texture
}

/// Every mipmap from the fourth on is one even grey.
fn fence() -> Texture {
    Texture::from_fn(SIDE, SIDE, |x, _| {
        [255, 255, 255, if x % 16 < 5 { 255 } else { 0 }]
    })
}

fn share_above(texture: &Texture, threshold: f32) -> f32 {
    let solid = texture
        .pixels()
        .iter()
        .filter(|texel| f32::from(texel[3]) / 255.0 >= threshold);
    solid.count() as f32 / texture.pixels().len() as f32
}

/// Tiles a texture askew, `tiles` times across its mesh in each direction.
fn tiled(map: Map, tiles: Vec2) -> Maps {
    let transform = Affine2::from_angle(0.4) * Affine2::from_scale(tiles);
    Maps {
        albedo: Some(Map { transform, ..map }),
        ..Default::default()
    }
}

#[test]
fn cut_outs_keep_their_coverage_at_any_distance_and_slant() {
    let mut rig = Rig::overhead(30.0);
    rig.size = uvec2(128, 128);
    let floor = rig.floor(unlit(Vec3::ONE));
    for (texture, cutoff, opacity) in [
        (leaves(), 0.5, 1.0),
        (leaves(), 0.1, 1.0),
        (leaves(), 0.4, 0.5),
        (fence(), 0.5, 1.0),
    ] {
        let (expected, map) = (
            share_above(&texture, cutoff / opacity),
            rig.assets.add(texture).into(),
        );
        // From level 1 to beyond the last, in steps that fall between levels too.
        for (level, slant) in
            (0..14).flat_map(|step| [1.0, 3.0].map(|slant| (1.0 + 0.75 * step as f32, slant)))
        {
            let maps = tiled(map, vec2(0.5, 0.5 / slant) * level.exp2() * 1.013);
            *rig.material(floor) = Material {
                maps,
                opacity,
                alpha_mode: AlphaMode::Mask(cutoff),
                ..unlit(Vec3::ONE)
            };
            let found = rig.draw_every_way().map(|picture| picture.mean());
            let is_kept = found.iter().all(|found| (found - expected).abs() < 0.03);
            assert!(
                is_kept,
                "cutoff {cutoff}, level {level}, slant {slant}: {found:?} for {expected}"
            );
        }
    }
}

#[test]
fn the_shadows_of_leaves_keep_their_coverage() {
    let mut rig = Rig::overhead(4.0);
    rig.floor(white_matte());
    rig.sun(vec3(0.0, -3.0, 4.0));
    let texture = leaves();
    let (expected, map) = (share_above(&texture, 0.5), rig.assets.add(texture).into());
    // Out of view, with a shadow that fills it.
    let canopy = rig.add(
        Mesh::plane(Vec2::splat(8.0)),
        white_matte(),
        Transform::from_xyz(0.0, 6.0, -8.0),
    );
    for alpha_mode in [AlphaMode::Mask(0.5), AlphaMode::Blend] {
        for tiles in [9.0, 37.0, 150.0, 1100.0] {
            *rig.material(canopy) = Material {
                maps: tiled(map, Vec2::splat(tiles)),
                alpha_mode,
                ..white_matte()
            };
            let shaded = rig
                .draw_every_way()
                .map(|picture| 1.0 - picture.mean() / 0.6);
            assert!(
                shaded.iter().all(|shaded| (shaded - expected).abs() < 0.03),
                "{alpha_mode:?}, {tiles}: {shaded:?}"
            );
        }
    }
}

#[test]
fn one_texture_is_weighted_by_alpha_only_where_that_is_coverage() {
    let mut rig = Rig::overhead(10.0);
    let stripes = Texture::from_fn(512, 512, |x, _| {
        if x % 2 == 0 {
            [255, 0, 0, 255]
        } else {
            [0, 255, 0, 0]
        }
    });
    let map = Some(rig.assets.add(stripes).into());
    let painted = Material {
        maps: Maps {
            albedo: map,
            ..Default::default()
        },
        ..unlit(Vec3::ONE)
    };
    let maps = Maps {
        emission: map,
        ..Default::default()
    };
    let cases = [
        (painted.clone(), vec3(0.5, 0.5, 0.0)),
        (
            Material {
                alpha_mode: AlphaMode::Blend,
                ..painted.clone()
            },
            vec3(0.5, 0.0, 0.0),
        ),
        (
            Material {
                alpha_mode: AlphaMode::Mask(0.0),
                ..painted
            },
            vec3(0.5, 0.5, 0.0),
        ),
        (
            Material {
                maps,
                emission: Vec3::ONE / EXPOSURE,
                ..white_matte()
            },
            vec3(0.5, 0.5, 0.0),
        ),
    ];
    let place = |index: usize| Vec3::X * (2.0 * index as f32 - 3.0);
    for (index, (material, _)) in cases.iter().enumerate() {
        rig.add(
            Mesh::plane(Vec2::ONE),
            material.clone(),
            Transform::from_translation(place(index)),
        );
    }
    for picture in rig.draw_every_way() {
        for (index, (_, expected)) in cases.iter().enumerate() {
            assert_near(picture.at(rig.pixel_of(place(index))), *expected, 0.02);
        }
    }
}

#[test]
fn glossiness_in_alpha_leaves_the_specular_colour_beside_it_alone() {
    let mut rig = Rig::overhead(40.0);
    rig.sun(Vec3::NEG_Y);
    let stripes = Texture::from_fn(512, 512, |x, _| {
        if x % 2 == 0 {
            [255, 0, 0, 255]
        } else {
            [0, 255, 0, 0]
        }
    });
    let maps = Maps {
        specular_color: Some(rig.assets.add(stripes).into()),
        ..Default::default()
    };
    let glossy = Material {
        shading: Shading::Pbr,
        albedo: Vec3::ZERO,
        ior: 1000.0,
        ..Default::default()
    };
    rig.floor(Material {
        maps,
        ..glossy.clone()
    });
    let mean = Material {
        specular_color: vec3(0.5, 0.5, 0.0),
        ..glossy
    };
    let expected = gltf_reflectance(&mean, Vec3::Y, Vec3::Y, Vec3::Y) * std::f32::consts::PI;
    rig.draw_every_way()
        .iter()
        .for_each(|picture| assert_near(picture.center(), expected, 0.02));
}
