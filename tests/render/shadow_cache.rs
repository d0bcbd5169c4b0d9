//! Cached shadows are never stale, and are redrawn no more than they must be.

use fastrand::Rng;
use lampwick::{
    AlphaMode, Appearance, DirectionalLight, Handle, Hidden, Material, Mesh, MorphTarget,
    MorphWeights, Parent, PointLight, Skin, SpotLight, Texture, Transform,
    glam::{Quat, Vec3, Vec4, vec3},
    hecs::Entity,
};

use super::{rig::*, scenery::*};

struct Cast {
    shapes: Vec<Entity>,
    lamps: Vec<Entity>,
    sun: Entity,
    joint: Entity,
    holes: Handle<Texture>,
}

fn stage(rig: &mut Rig, rng: &mut Rng) -> Cast {
    rig.floor(Material::default());
    let mut shapes: Vec<_> = (0..8).map(|_| rig.random_shape(rng)).collect();
    let joint = rig.world.spawn((spot_above_ground(rng),));
    let mut mesh = Mesh::cuboid(Vec3::ONE);
    (mesh.joints, mesh.weights) = (vec![[0; 4]; 24], vec![Vec4::X; 24]);
    // It twists the box within its bounds, so that only the pose shows the change.
    mesh.morph_targets = vec![MorphTarget {
        positions: mesh
            .positions
            .iter()
            .map(|p| -p.with_y(0.0) * (p.y + 0.5))
            .collect(),
        ..Default::default()
    }];
    let puppet = rig.add(mesh, Material::default(), Transform::IDENTITY);
    rig.world
        .insert(
            puppet,
            (
                Skin {
                    joints: [joint].into(),
                    inverse_binds: [].into(),
                },
                MorphWeights(vec![0.5]),
            ),
        )
        .unwrap();
    shapes.push(puppet);
    let holes = rig.assets.add(Texture::from_fn(2, 2, |x, y| {
        [255, 255, 255, 255 * ((x + y) % 2) as u8]
    }));
    Cast {
        shapes,
        lamps: (0..8).map(|_| rig.random_lamp(rng, true)).collect(),
        sun: rig.sun(vec3(0.4, -1.0, 0.3)),
        joint,
        holes,
    }
}

fn edit(rig: &mut Rig, cast: &mut Cast, rng: &mut Rng) {
    let (index, lamp) = (
        rng.usize(..cast.shapes.len()),
        cast.lamps[rng.usize(..cast.lamps.len())],
    );
    let (shape, nudge) = (cast.shapes[index], vector(rng, -0.4, 0.4));
    match rng.u8(..18) {
        0 => rig.get::<Transform>(shape).translation += nudge,
        1 => *rig.get(shape) = spot_above_ground(rng).with_scale(vector(rng, -2.0, 2.0)),
        2 => rig.get::<Transform>(shape).rotation *= Quat::from_rotation_y(1.0),
        3 => cast.shapes.push(rig.random_shape(rng)),
        4 if index > 8 => rig.world.despawn(cast.shapes.swap_remove(index)).unwrap(),
        5 if rig.world.remove_one::<Hidden>(shape).is_err() => {
            rig.world.insert_one(shape, Hidden).unwrap()
        }
        6 => rig
            .world
            .insert_one([shape, lamp][rng.usize(..2)], Parent(cast.joint))
            .unwrap(),
        7 => rig.get::<Transform>(cast.joint).translation += nudge,
        8 => rig
            .world
            .query_mut::<&mut MorphWeights>()
            .into_iter()
            .for_each(|weights| weights.0[0] = rng.f32()),
        9 => {
            let handle = *rig.get::<Handle<Mesh>>(shape);
            rig.assets.get_mut(handle).unwrap().indices.drain(..3);
        }
        10 => {
            let material = rig.material(shape);
            material.maps.albedo = Some(cast.holes.into());
            material.alpha_mode = [
                AlphaMode::Opaque,
                AlphaMode::Mask(0.3),
                AlphaMode::Mask(0.7),
                AlphaMode::Add,
            ][rng.usize(..4)];
        }
        11 => rig
            .assets
            .get_mut(cast.holes)
            .unwrap()
            .pixels_mut()
            .rotate_left(1),
        12 => rig
            .world
            .insert_one(
                shape,
                Appearance {
                    cast_shadows: rng.bool(),
                    opacity: rng.f32(),
                    ..Default::default()
                },
            )
            .unwrap(),
        13 => *rig.get(lamp) = spot_above_ground(rng),
        14 => {
            if let Ok(light) = rig.world.query_one_mut::<&mut PointLight>(lamp) {
                (light.range, light.radius, light.cast_shadows) =
                    (between(rng, 2.0, 12.0), rng.f32(), rng.u8(..4) > 0);
            } else {
                rig.get::<SpotLight>(lamp).outer_angle = between(rng, 0.3, 2.0);
            }
        }
        // It turns too far for a cascade to lag.
        15 => {
            rig.get::<Transform>(cast.sun).rotation *=
                Quat::from_rotation_x(0.02 + nudge.x.abs() / 4.0)
        }
        16 => rig.get::<DirectionalLight>(cast.sun).cast_shadows = rng.u8(..3) > 0,
        _ => rig.get::<Transform>(rig.view.camera).translation += nudge * 3.0,
    }
}

#[test]
fn after_any_edit_the_cached_picture_equals_one_drawn_afresh() {
    for seed in 0..4 {
        let (mut rig, rng) = (Rig::new(), &mut Rng::with_seed(seed));
        let mut cast = stage(&mut rig, rng);
        rig.view.settings.path = PATHS[seed as usize % 2];
        // A tight budget makes tiles change hands too.
        rig.view.settings.shadows.budget = [256 << 20, 2 << 20][seed as usize / 2];
        let mut afresh = rig.twin();
        afresh.settings.shadows.cache = false;
        let mut saved = 0;
        for step in 0..80 {
            rig.draw()
                .assert_same(&rig.draw_view(&mut afresh), (seed, step));
            saved += afresh.stats().shadow_views_drawn - rig.stats().shadow_views_drawn;
            (0..rng.usize(1..4)).for_each(|_| edit(&mut rig, &mut cast, rng));
        }
        assert!(saved > 200);
    }
}

#[test]
fn a_still_world_draws_no_shadows_and_a_mover_redraws_only_what_it_touches() {
    let mut rig = Rig::overhead(30.0);
    rig.floor(Material::default());
    let lamp = PointLight {
        range: 3.0,
        cast_shadows: true,
        ..Default::default()
    };
    let blocks = [-12.0, -4.0, 4.0, 12.0].map(|x| {
        rig.world.spawn((Transform::from_xyz(x, 2.0, 0.0), lamp));
        rig.block(vec3(x, 0.25, 0.0), Vec3::splat(0.5))
    });
    rig.sun(vec3(0.4, -1.0, 0.3));
    rig.view.settings.shadows.cascades = 1;
    // Whether a mesh glows bears on its shadow, but how brightly doesn't.
    rig.material(blocks[0]).emission = Vec3::X;
    rig.draw();
    assert!(rig.stats().shadow_views_drawn > 16);
    rig.material(blocks[0]).emission = Vec3::ONE;
    rig.material(blocks[1]).albedo = Vec3::Y;
    rig.draw();
    assert_eq!(rig.stats().shadow_views_drawn, 0);

    rig.get::<Transform>(blocks[1]).translation.x += 0.1;
    rig.draw();
    // The cascade and the face under one lamp, with the floor and one block in each, then the
    // picture itself.
    assert_eq!(
        (rig.stats().shadow_views_drawn, rig.stats().triangles),
        (2, 2 * (2 + 12) + (2 + 4 * 12))
    );
}

#[test]
fn a_shadows_resolution_follows_its_size_on_screen_without_flickering() {
    let mut rig = Rig::new();
    rig.view.settings.shadows.resolution = 2048;
    rig.floor(Material::default());
    let spot = SpotLight {
        range: 4.0,
        cast_shadows: true,
        ..Default::default()
    };
    rig.world.spawn((
        Transform::from_xyz(0.0, 2.0, 0.0).looking_along(Vec3::NEG_Y),
        spot,
    ));
    let mut draw_from = |height: f32| {
        rig.aim(Transform::from_xyz(0.0, height, 0.0).looking_along(Vec3::NEG_Y));
        rig.draw();
        rig.stats()
    };
    let (near, mut resizes) = (draw_from(3.0).shadow_atlas_used, 0);
    for step in 0..30 {
        let height = 3.0 * 1.1_f32.powi(step);
        resizes += draw_from(height).shadow_views_drawn;
        assert_eq!(
            draw_from(height / 1.04).shadow_views_drawn + draw_from(height).shadow_views_drawn,
            0
        );
    }
    assert!((3..7).contains(&resizes) && draw_from(50.0).shadow_atlas_used < near / 32.0);
}
