//! Automatic exposure neither changes unlit colour nor goes by it.

use lampwick::{
    AlphaMode, AmbientLight, AutoExposure, Fog, Material, Mesh, Transform,
    glam::{Vec2, Vec3, vec3},
};

use super::{rig::*, scenery::*};

const GREY: Vec3 = Vec3::splat(0.18);
const RUST: Vec3 = vec3(0.5, 0.2, 0.1);
/// Nearly ten stops to either side of middle grey.
const LEVELS: [f32; 2] = [3e-4, 150.0];

/// A floor of 6 m in a view of 10 m. All that is white is exposed to `level` before the gain.
fn adapting(level: f32) -> Rig {
    let mut rig = Rig::overhead(10.0);
    rig.view.settings.effects.auto_exposure = Some(AutoExposure {
        half_life: 0.0,
        ..Default::default()
    });
    rig.world.spawn((AmbientLight {
        color: Vec3::ONE,
        intensity: level / EXPOSURE,
    },));
    sheet(&mut rig, 6.0, 0.0, white_matte());
    rig
}

fn sheet(rig: &mut Rig, side: f32, height: f32, material: Material) {
    rig.add(
        Mesh::plane(Vec2::splat(side)),
        material,
        Transform::from_xyz(0.0, height, 0.0),
    );
}

/// Checks the middle of the picture, the rim of the floor, and what lies beyond.
#[track_caller]
fn assert_shows(rig: &mut Rig, expected: [Vec3; 3]) {
    for picture in rig.draw_every_way() {
        for (x, expected) in [0.0, 2.5, 4.0].into_iter().zip(expected) {
            assert_near(picture.at(rig.pixel_of(Vec3::X * x)), expected, 0.01);
        }
    }
}

#[test]
fn opaque_or_blended_and_as_a_background() {
    for level in LEVELS {
        let (mut rig, sky, veil) = (adapting(level), vec3(0.1, 0.3, 0.9), vec3(0.0, 0.8, 0.4));
        rig.camera().background = sky;
        assert_shows(&mut rig, [GREY, GREY, sky]);
        sheet(&mut rig, 4.0, 1.0, unlit(RUST));
        let opaque = [RUST, GREY, sky];
        assert_shows(&mut rig, opaque);
        sheet(
            &mut rig,
            20.0,
            2.0,
            Material {
                alpha_mode: AlphaMode::Blend,
                opacity: 0.6,
                ..unlit(veil)
            },
        );
        let veiled = opaque.map(|behind| behind.lerp(veil, 0.6));
        assert_shows(&mut rig, veiled);
        sheet(
            &mut rig,
            20.0,
            3.0,
            Material {
                alpha_mode: AlphaMode::Add,
                ..unlit(Vec3::X)
            },
        );
        assert_shows(&mut rig, veiled.map(|behind| behind + Vec3::X));
    }
}

#[test]
fn behind_lit_surfaces_and_glass() {
    for level in LEVELS {
        let mut rig = adapting(level);
        rig.camera().background = Vec3::Z;
        sheet(&mut rig, 4.0, 1.0, unlit(RUST));
        sheet(
            &mut rig,
            20.0,
            2.0,
            Material {
                alpha_mode: AlphaMode::Blend,
                opacity: 0.25,
                ..white_matte()
            },
        );
        assert_shows(
            &mut rig,
            [RUST, GREY, Vec3::Z].map(|behind| behind.lerp(GREY, 0.25)),
        );
        drop(rig);

        let (mut rig, tint) = (adapting(level), vec3(1.0, 0.5, 0.25));
        sheet(&mut rig, 4.0, 1.0, unlit(RUST));
        sheet(
            &mut rig,
            3.9,
            2.0,
            Material {
                transmission: 1.0,
                albedo: tint,
                ..Default::default()
            },
        );
        // Head-on, glass of index 1.5 reflects 4%.
        assert_shows(&mut rig, [RUST * tint * 0.96, GREY, Vec3::ZERO]);
    }
}

#[test]
fn in_fog() {
    for (level, alpha_mode) in LEVELS
        .into_iter()
        .flat_map(|level| [(level, AlphaMode::Opaque), (level, AlphaMode::Blend)])
    {
        let (mut rig, density) = (adapting(level), 0.03);
        rig.world.spawn((Fog {
            color: Vec3::splat(level / EXPOSURE),
            density,
            ground_density: 0.0,
            ..Default::default()
        },));
        rig.camera().background = Vec3::Z;
        sheet(
            &mut rig,
            4.0,
            1.0,
            Material {
                alpha_mode,
                ..unlit(RUST)
            },
        );
        // The fog is as bright as the floor. Beer and Lambert give the share of the card and of the
        // far plane.
        let fogged = |color: Vec3, distance: f32| GREY.lerp(color, (-density * distance).exp());
        assert_shows(&mut rig, [fogged(RUST, 19.0), GREY, fogged(Vec3::Z, 40.0)]);
    }
}
