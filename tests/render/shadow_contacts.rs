//! Shadows where surfaces meet, and where they turn from the light.

use fastrand::Rng;
use lampwick::{
    Material, Mesh, PointLight, ShadowFilter, Transform,
    glam::{Vec2, Vec3, uvec2, vec3},
};

use super::{rig::*, scenery::*};

/// From inside a room of 6 by 3 by 6 m, whose walls are 1 mm thick and stand on a wide floor.
fn in_a_hut() -> Rig {
    let mut rig = Rig::new();
    (rig.size, rig.view.settings.shadows) = (uvec2(320, 180), Default::default());
    rig.add(
        Mesh::plane(Vec2::splat(100.0)),
        white_matte(),
        Transform::IDENTITY,
    );
    rig.block(Vec3::Y * 3.0, vec3(6.001, 0.001, 6.001));
    for side in [-3.0, 3.0] {
        rig.block(vec3(side, 1.5, 0.0), vec3(0.001, 3.0, 6.0));
        rig.block(vec3(0.0, 1.5, side), vec3(6.0, 3.0, 0.001));
    }
    rig.aim(Transform::from_xyz(2.5, 1.6, 2.5).looking_at(vec3(-3.0, 1.0, -3.0)));
    rig
}

#[test]
fn no_light_gets_in_under_thin_walls() {
    let (mut rig, rng) = (in_a_hut(), &mut Rng::with_seed(1));
    for case in 0..8 {
        let to_light = vec3(
            between(rng, -1.0, -0.3),
            between(rng, 0.3, 1.0),
            between(rng, -1.0, 1.0),
        )
        .normalize();
        let lamp = PointLight {
            intensity: 400.0,
            cast_shadows: true,
            ..Default::default()
        };
        let light = match case % 2 {
            0 => rig.sun(-to_light),
            _ => rig
                .world
                .spawn((Transform::from_translation(to_light * 10.0), lamp)),
        };
        rig.view.settings.shadows.filter = [ShadowFilter::Pcf, ShadowFilter::Hard][case / 6];
        for (way, picture) in rig.draw_every_way().iter().enumerate() {
            // A line along one wall's foot would be over 150 pixels.
            let leaks = picture.pixels.iter().filter(|pixel| pixel.x > 0.03).count();
            assert!(leaks <= 20, "case {case}, way {way}: {leaks} pixels");
        }
        rig.world.despawn(light).unwrap();
    }
}

#[test]
fn no_dark_line_runs_along_the_foot_of_a_sunlit_wall() {
    for to_light in [
        vec3(0.2, 1.0, 0.1),
        vec3(1.0, 1.0, 0.6),
        vec3(1.0, 0.3, -0.8),
    ] {
        let mut rig = Rig::new();
        rig.floor(white_matte());
        rig.block(vec3(-1.0, 2.0, 0.0), vec3(2.0, 4.0, 28.0));
        rig.aim(Transform::from_xyz(3.0, 2.0, 1.0).looking_at(Vec3::ZERO));
        rig.sun(-to_light);
        let shadowed = rig.draw_every_way();
        rig.view.settings.shadows.directional = false;
        for (shadowed, bare) in shadowed.iter().zip(rig.draw_every_way()) {
            assert!(
                shadowed.share_unlike(&bare, 0.05) < 0.001,
                "{to_light}: {}",
                shadowed.share_unlike(&bare, 0.05)
            );
        }
    }
}

/// Smooth normals say that the light fades as a cosine, and a convex thing has nothing else to
/// shadow it. The normals stay within 35° of their triangles. Past 40° they count as a crease that
/// was smoothed by mistake.
#[test]
fn a_coarse_smooth_mesh_has_no_faceted_terminator() {
    let rng = &mut Rng::with_seed(1);
    for (case, scale) in [
        Vec3::splat(3.0),
        vec3(6.0, 2.5, 5.0),
        Vec3::splat(2.8),
        vec3(4.0, 2.0, 3.0),
    ]
    .into_iter()
    .enumerate()
    {
        let mut rig = Rig::new();
        rig.view.settings.shadows.resolution = 2048;
        let hill = Material {
            albedo: Vec3::ONE,
            ..Default::default()
        };
        rig.add(
            Mesh::sphere(1.0, 12),
            hill,
            Transform::IDENTITY.with_scale(scale),
        );
        let to_light = vec3(1.0, between(rng, 0.0, 0.3), between(rng, -0.8, -0.3));
        let lamp = PointLight {
            intensity: 400.0,
            range: 40.0,
            cast_shadows: true,
            ..Default::default()
        };
        match case {
            0 | 1 => rig.sun(-to_light),
            _ => rig
                .world
                .spawn((Transform::from_translation(to_light * 12.0), lamp)),
        };
        let shadowed = rig.draw_every_way();
        (
            rig.view.settings.shadows.directional,
            rig.view.settings.shadows.local,
        ) = (false, false);
        for (shadowed, bare) in shadowed.iter().zip(rig.draw_every_way()) {
            let darkened = shadowed
                .pixels
                .iter()
                .zip(&bare.pixels)
                .filter(|(lit, bare)| bare.x - lit.x > 0.03)
                .count();
            assert!(
                darkened < 10 && bare.mean() > 0.01,
                "case {case}: {darkened} pixels"
            );
        }
    }
}
