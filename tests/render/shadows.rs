//! Shadows fall where geometry says, with nothing tuned.

use fastrand::Rng;
use lampwick::{
    AlphaMode, Appearance, DirectionalLight, Error, Handle, Maps, Material, Mesh, PointLight,
    Projection, RectLight, ShadowFilter, SpotLight, Texture, Transform, TubeLight,
    glam::{Quat, Vec2, Vec3, uvec2, vec3},
};

use super::{rig::*, scenery::*};

const FILTERS: [ShadowFilter; 4] = [
    ShadowFilter::Hard,
    ShadowFilter::Pcf,
    ShadowFilter::Soft,
    ShadowFilter::Variance,
];

/// The share of each pixel's light that shadows let through, or one where it has none.
fn visibility(rig: &mut Rig) -> Picture {
    let mut bare = rig.twin();
    (
        bare.settings.shadows.directional,
        bare.settings.shadows.local,
    ) = (false, false);
    let (mut shadowed, bare) = (rig.draw(), rig.draw_view(&mut bare));
    let ratio = |(lit, bare): (&mut Vec3, &Vec3)| {
        *lit = Vec3::splat(if bare.x > 1e-3 { lit.x / bare.x } else { 1.0 })
    };
    shadowed.pixels.iter_mut().zip(&bare.pixels).for_each(ratio);
    shadowed
}

fn lamp(rig: &mut Rig, at: Vec3, radius: f32) -> lampwick::hecs::Entity {
    rig.world.spawn((
        Transform::from_translation(at),
        PointLight {
            radius,
            cast_shadows: true,
            ..Default::default()
        },
    ))
}

/// Checks the floor against the exact shadow of a card, `half` wide and 1 m up, away from its edge.
fn assert_card_shadow(rig: &mut Rig, half: f32, towards_light: impl Fn(Vec3) -> Vec3) {
    for (path, filter) in PATHS
        .into_iter()
        .flat_map(|path| FILTERS.map(|filter| (path, filter)))
    {
        (rig.view.settings.path, rig.view.settings.shadows.filter) = (path, filter);
        let (seen, mut dark) = (visibility(rig), 0);
        for pixel in seen.places() {
            let point = rig.ground_at(pixel);
            let crossing = point + towards_light(point) / towards_light(point).y;
            let (inside, is_on_card) = (
                half - crossing.x.abs().max(crossing.z.abs()),
                point.abs().max_element() < half,
            );
            if inside.abs() > 0.2 || is_on_card {
                let expected = f32::from(inside < 0.0 || is_on_card);
                assert!(
                    (seen.at(pixel).x - expected).abs() < 0.02,
                    "{path:?} {filter:?} at {point}: {}",
                    seen.at(pixel).x
                );
                dark += usize::from(expected == 0.0);
            }
        }
        assert!(dark > 20);
    }
}

fn card_over_floor() -> Rig {
    let mut rig = Rig::overhead(8.0);
    rig.size = uvec2(129, 129);
    rig.floor(white_matte());
    rig.add(
        Mesh::plane(Vec2::splat(2.0)),
        white_matte(),
        Transform::from_xyz(0.0, 1.0, 0.0),
    );
    rig
}

#[test]
fn a_suns_shadow_is_the_casters_parallel_projection() {
    let (mut rig, to_light) = (card_over_floor(), vec3(2.0, 1.0, 0.7));
    rig.sun(-to_light);
    assert_card_shadow(&mut rig, 1.0, |_| to_light);
}

#[test]
fn a_point_lights_shadow_has_no_seams_between_its_faces() {
    let (mut rig, at) = (card_over_floor(), vec3(0.3, 1.5, 0.2));
    lamp(&mut rig, at, 0.0);
    assert_card_shadow(&mut rig, 1.0, |point| at - point);
    assert!(rig.draw_on_webgl().share_unlike(&rig.draw(), 0.05) < 0.002);
}

#[test]
fn spots_keep_their_shadows_at_any_width() {
    for outer_angle in [0.9, 1.2, 1.57, 2.5] {
        let (mut rig, at) = (card_over_floor(), vec3(0.2, 2.0, 0.1));
        let spot = SpotLight {
            inner_angle: outer_angle - 0.1,
            outer_angle,
            cast_shadows: true,
            ..Default::default()
        };
        rig.world.spawn((
            Transform::from_translation(at).looking_along(Vec3::NEG_Y),
            spot,
        ));
        let seen = visibility(&mut rig);
        assert_eq!(
            seen.at(rig.pixel_of(vec3(1.5, 0.0, 0.0))).x,
            0.0,
            "{outer_angle}"
        );
        assert_eq!(
            seen.at(rig.pixel_of(vec3(2.3, 0.0, 0.0))).x,
            1.0,
            "{outer_angle}"
        );
    }
}

#[test]
fn a_far_floodlight_shadows_what_is_just_above_the_ground_and_a_near_wall_still_blocks() {
    let mut rig = Rig::overhead(8.0);
    rig.floor(white_matte());
    // Facing down, so that the camera sees through it.
    rig.add(
        Mesh::plane(Vec2::splat(2.0)),
        white_matte(),
        Transform::from_xyz(0.0, 0.1, 0.0).with_scale(vec3(1.0, -1.0, 1.0)),
    );
    let spot = SpotLight {
        intensity: 1e5,
        range: 900.0,
        inner_angle: 0.01,
        outer_angle: 0.02,
        cast_shadows: true,
        ..Default::default()
    };
    let flood = rig.world.spawn((
        Transform::from_xyz(0.0, 300.0, 0.0).looking_along(Vec3::NEG_Y),
        spot,
    ));
    let seen = visibility(&mut rig);
    assert_eq!(
        [0.0, 2.0].map(|x| seen.at(rig.pixel_of(Vec3::X * x)).x),
        [0.0, 1.0]
    );
    rig.world.despawn(flood).unwrap();
    lamp(&mut rig, Vec3::Y * 0.105, 0.0);
    assert_eq!(rig.draw().center(), Vec3::ZERO);
}

#[test]
fn convex_things_do_not_shadow_themselves_at_any_angle() {
    let rng = &mut Rng::with_seed(1);
    for case in 0..24 {
        let mut rig = Rig::new();
        let mesh = [
            Mesh::plane(Vec2::splat(200.0)),
            Mesh::cuboid(Vec3::splat(3.0)),
            Mesh::sphere(3.0, 96),
        ][case % 3]
            .clone();
        rig.add(mesh, white_matte(), Transform::IDENTITY);
        let to_light = vector(rng, -1.0, 1.0).with_y(0.0).normalize()
            + Vec3::Y * [0.06, 0.3, 1.0, 1e9][case / 6];
        match case % 2 {
            0 => rig.sun(-to_light),
            _ => lamp(&mut rig, to_light.normalize() * 6.0, 0.0),
        };
        for path in PATHS {
            rig.view.settings.path = path;
            let seen = visibility(&mut rig);
            let acne = seen.pixels.iter().filter(|pixel| pixel.x < 0.97).count();
            assert!(
                acne * 1000 < seen.pixels.len(),
                "case {case}, {path:?}: {acne} pixels"
            );
        }
    }
}

#[test]
fn cascades_fit_a_tabletop_a_room_and_a_landscape_wherever_they_are() {
    for (side, origin) in [(0.5, 0.0), (6.0, 0.0), (2000.0, 0.0), (40.0, 65536.0)] {
        let (mut rig, origin) = (Rig::new(), vec3(origin, 0.0, origin));
        (rig.size, rig.view.settings.shadows) = (uvec2(320, 240), Default::default());
        let eye = vec3(0.0, (side / 8.0_f32).min(8.0), side / 2.0);
        rig.aim(Transform::from_translation(origin + eye).looking_along(vec3(0.0, -0.35, -1.0)));
        rig.camera().projection = Projection::Perspective {
            fov_y: 0.9,
            near: 0.01,
            far: f32::INFINITY,
        };
        rig.add(
            Mesh::plane(Vec2::splat(side)),
            white_matte(),
            Transform::from_translation(origin),
        );
        rig.sun(vec3(1.0, -0.5, 0.0));
        // Walls at several distances, each the same size on screen, whose shadows start at their
        // feet.
        let distances = [2.0 * eye.y, 0.45 * side, 0.9 * side];
        let wall = |distance: f32| origin + vec3(-0.3 * distance, 0.0, eye.z - distance);
        for distance in distances {
            let size = vec3(0.01, 0.1, 0.2) * distance;
            rig.block(wall(distance) + Vec3::Y * size.y / 2.0, size);
        }
        let seen = visibility(&mut rig);
        for distance in distances
            .into_iter()
            .filter(|distance| eye.y / distance > 0.008)
        {
            for (beyond, expected) in [(0.04, 0.0), (0.17, 0.0), (0.24, 1.0)] {
                let found = seen
                    .at(rig.pixel_of(wall(distance) + Vec3::X * beyond * distance))
                    .x;
                assert!(
                    (found - expected).abs() < 0.05,
                    "{side} m, {distance} m away, {beyond}: {found}"
                );
            }
        }
    }
}

#[test]
fn casters_far_off_screen_count_and_each_sun_has_its_own_shadow() {
    let mut rig = Rig::overhead(8.0);
    rig.floor(white_matte());
    for (direction, target) in [
        (vec3(1.0, -1.0, 0.0), Vec3::Z * 2.0),
        (vec3(-1.0, -1.0, 0.0), Vec3::Z * -2.0),
    ] {
        rig.sun(direction);
        rig.block(target - direction * 500.0, Vec3::ONE);
    }
    let seen = visibility(&mut rig);
    for (z, expected) in [(2.0, 0.5), (0.0, 1.0), (-2.0, 0.5)] {
        assert_near(
            seen.at(rig.pixel_of(Vec3::Z * z)),
            Vec3::splat(expected),
            0.01,
        );
    }
}

#[test]
fn the_shadow_distance_and_cascade_count_can_be_set() {
    let mut rig = Rig::new();
    rig.aim(Transform::from_xyz(0.0, 10.0, 0.0).looking_along(vec3(0.0, -0.4, -1.0)));
    rig.add(
        Mesh::plane(Vec2::splat(400.0)),
        white_matte(),
        Transform::IDENTITY,
    );
    rig.block(Vec3::Y * 50.0, vec3(400.0, 1.0, 400.0));
    rig.sun(Vec3::NEG_Y);
    (
        rig.view.settings.shadows.distance,
        rig.view.settings.shadows.cascades,
    ) = (30.0, 2);
    let seen = visibility(&mut rig);
    assert_eq!(
        [20.0, 100.0].map(|z| seen.at(rig.pixel_of(Vec3::NEG_Z * z)).x),
        [0.0, 1.0]
    );
    assert_eq!(rig.stats().shadow_views, 2);
}

#[test]
fn shadow_edges_hold_still_as_the_camera_creeps_and_turns() {
    let (mut rig, rng) = (card_over_floor(), &mut Rng::with_seed(1));
    rig.sun(vec3(2.0, -1.0, 0.7));
    (
        rig.view.settings.shadows.resolution,
        rig.view.settings.shadows.cascades,
    ) = (64, 1);
    // The camera moves by whole pixels, which are a third of a texel, and far enough to move the
    // cascade.
    let (first, pixel) = (rig.draw(), 8.0 / 129.0);
    let (mut shift, mut refits) = (uvec2(0, 0), 0);
    for _ in 0..80 {
        shift += uvec2(rng.u32(0..2), rng.u32(0..2));
        let place = Transform::from_xyz(shift.x as f32 * pixel, 20.0, shift.y as f32 * pixel)
            .looking_along(Vec3::NEG_Y);
        let is_turned = rng.bool();
        rig.aim(place.with_rotation(
            place.rotation * Quat::from_rotation_z(f32::from(is_turned) * std::f32::consts::PI),
        ));
        let moved = rig.draw();
        refits += rig.stats().shadow_views_drawn;
        for place in moved
            .places()
            .filter(|&place| (place + shift).max_element() < 129)
        {
            let found = moved.at(if is_turned { 128 - place } else { place });
            assert!(
                (found - first.at(place + shift)).abs().x < 0.002,
                "{place} after {shift}"
            );
        }
    }
    assert!((1..10).contains(&refits), "{refits}");
}

#[test]
fn objects_opt_out_of_casting_and_receiving_and_holes_let_light_through() {
    let mut rig = Rig::overhead(8.0);
    rig.sun(vec3(0.0, -1.0, 2.0));
    let floor = rig.floor(white_matte());
    let half_clear = rig.assets.add(Texture::from_fn(16, 1, |x, _| {
        [255, 255, 255, if x < 8 { 0 } else { 255 }]
    }));
    let maps = Maps {
        albedo: Some(half_clear.into()),
        ..Default::default()
    };
    let masked = Material {
        alpha_mode: AlphaMode::Mask(0.5),
        maps,
        ..white_matte()
    };
    let card = rig.add(
        Mesh::plane(Vec2::splat(2.0)),
        masked,
        Transform::from_xyz(0.0, 1.0, 0.0),
    );
    let assert_shadows = |rig: &mut Rig, expected: [f32; 2]| {
        for path in PATHS {
            rig.view.settings.path = path;
            let seen = visibility(rig);
            assert_eq!(
                [-0.5, 0.5].map(|x| seen.at(rig.pixel_of(vec3(x, 0.0, 2.0))).x.round()),
                expected
            );
        }
    };
    assert_shadows(&mut rig, [1.0, 0.0]);
    rig.material(floor).alpha_mode = AlphaMode::Blend;
    assert_shadows(&mut rig, [1.0, 0.0]);
    rig.material(floor).alpha_mode = AlphaMode::Opaque;
    rig.world
        .insert_one(
            floor,
            Appearance {
                receive_shadows: false,
                ..Default::default()
            },
        )
        .unwrap();
    assert_shadows(&mut rig, [1.0, 1.0]);
    rig.world.remove_one::<Appearance>(floor).unwrap();
    rig.world
        .insert_one(
            card,
            Appearance {
                cast_shadows: false,
                ..Default::default()
            },
        )
        .unwrap();
    assert_shadows(&mut rig, [1.0, 1.0]);
}

#[test]
fn a_lamp_shines_through_its_bulb_and_through_nothing_else() {
    let (mut rig, at) = (Rig::overhead(8.0), Vec3::Y * 2.0);
    rig.floor(Material {
        alpha_mode: AlphaMode::Blend,
        ..white_matte()
    });
    rig.add(
        Mesh::sphere(0.2, 32),
        white_matte(),
        Transform::from_translation(at),
    );
    let lamp = lamp(&mut rig, at, 0.21);
    assert!(
        visibility(&mut rig)
            .pixels
            .iter()
            .all(|pixel| pixel.x > 0.99)
    );
    rig.get::<PointLight>(lamp).radius = 0.18;
    assert_eq!(rig.draw().mean(), 0.0);
}

#[test]
fn tubes_and_rectangles_shine_through_their_own_meshes_but_not_through_a_box_around_them() {
    let tube = TubeLight {
        radius: 0.1,
        cast_shadows: true,
        ..Default::default()
    };
    let black = || Material {
        albedo: Vec3::ZERO,
        ..white_matte()
    };
    let upright = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let place = Transform::from_xyz(0.0, 2.0, 0.0).looking_along(vec3(0.3, -1.0, 0.2));
    for (mesh, rotation, scale, is_tube) in [
        (
            Mesh::cylinder(tube.radius, tube.length, 16),
            upright,
            Vec3::ONE,
            true,
        ),
        (
            Mesh::cylinder(1.0, 1.0, 16),
            upright,
            vec3(0.12, 1.25, 0.12),
            true,
        ),
        (
            Mesh::cuboid(vec3(1.0, 1.0, 0.04)),
            Quat::IDENTITY,
            Vec3::ONE,
            false,
        ),
    ] {
        let mut rig = Rig::overhead(8.0);
        rig.floor(white_matte());
        let light = match is_tube {
            true => rig.world.spawn((place, tube)),
            false => rig.world.spawn((
                place,
                RectLight {
                    cast_shadows: true,
                    ..Default::default()
                },
            )),
        };
        let body = rig.add(
            mesh,
            black(),
            place
                .with_rotation(place.rotation * rotation)
                .with_scale(scale),
        );
        let assert_free = |rig: &mut Rig| {
            assert!(
                visibility(rig).pixels.iter().all(|pixel| pixel.x > 0.99)
                    && rig.draw().mean() > 0.01
            );
        };
        assert_free(&mut rig);

        // It is well within the light's length, and is no body.
        let housing = rig.add(Mesh::cuboid(Vec3::splat(0.5)), black(), place);
        assert_eq!(rig.draw().mean(), 0.0);
        rig.world.despawn(housing).unwrap();
        assert_free(&mut rig);

        // The cache follows when the mesh stops fitting, whichever of the two changes.
        rig.get::<Transform>(body).scale *= 2.0;
        assert_eq!(rig.draw().mean(), 0.0);
        rig.get::<Transform>(body).scale = scale;
        assert_free(&mut rig);
        let free = rig.draw().mean();
        match is_tube {
            true => rig.get::<TubeLight>(light).length /= 2.0,
            false => rig.get::<RectLight>(light).size /= 2.0,
        }
        // A ring of a cylinder's flat sides is within the tube's radius of its centre, and lets
        // some light out.
        let (cached, mut afresh) = (rig.draw(), rig.twin());
        assert!(
            cached.mean() < 0.4 * free && cached == rig.draw_view(&mut afresh),
            "{} of {free}",
            cached.mean()
        );
    }
}

#[test]
fn soft_shadows_widen_with_the_gap_and_the_lights_size() {
    let width = |gap: f32, angular_radius: f32| {
        let mut rig = Rig::overhead(4.0);
        (rig.size, rig.view.settings.shadows.filter) = (uvec2(200, 200), ShadowFilter::Soft);
        rig.floor(white_matte());
        rig.world.spawn((
            Transform::IDENTITY.looking_along(Vec3::NEG_Y),
            DirectionalLight {
                angular_radius,
                ..Default::default()
            },
        ));
        // Facing down, so that the camera sees through it.
        let flipped = Transform::from_xyz(5.0, gap, 0.0).with_scale(vec3(1.0, -1.0, 1.0));
        rig.add(Mesh::plane(Vec2::splat(10.0)), white_matte(), flipped);
        let seen = visibility(&mut rig);
        (0..200)
            .filter(|&x| (0.05..0.95).contains(&seen.at(uvec2(x, 100)).x))
            .count() as f32
            * 0.02
    };
    // A disc's light goes from 5% to 95% over 1.61 of its radius.
    for (gap, radius) in [(2.0, 0.03), (4.0, 0.02), (1.0, 0.03)] {
        assert!(
            (width(gap, radius) - 1.61 * gap * radius).abs() < 0.03,
            "{gap} {radius}: {}",
            width(gap, radius)
        );
    }
    assert!(width(0.05, 0.03) <= 0.04);
}

/// A lamp in every other cell of a board of walled cells, and the count of lamps.
fn walled_cells(side: i32) -> (Rig, u32) {
    let mut rig = Rig::overhead(2.0 * side as f32);
    rig.size = uvec2(5, 5) * side as u32;
    let length = 2.0 * side as f32;
    rig.add(
        Mesh::plane(Vec2::splat(length)),
        white_matte(),
        Transform::IDENTITY,
    );
    for line in (0..=side).map(|line| (2 * line - side) as f32) {
        rig.block(vec3(line, 1.0, 0.0), vec3(0.1, 2.0, length));
        rig.block(vec3(0.0, 1.0, line), vec3(length, 2.0, 0.1));
    }
    let cells = (0..side * side)
        .map(|i| (i % side, i / side))
        .filter(|(x, z)| (x + z) % 2 == 0);
    let light = PointLight {
        intensity: 2.0,
        range: 4.0,
        cast_shadows: true,
        ..Default::default()
    };
    let lamps = cells.map(|(x, z)| {
        (
            Transform::from_xyz((2 * x + 1 - side) as f32, 1.0, (2 * z + 1 - side) as f32),
            light,
        )
    });
    let count = rig.world.spawn_batch(lamps).count() as u32;
    (rig, count)
}

fn assert_walls_hold(picture: &Picture) {
    for pixel in picture.places() {
        let is_lit = (pixel / 5).element_sum() % 2 == 0;
        assert!(
            if is_lit {
                picture.at(pixel).x > 0.05
            } else {
                picture.at(pixel).x < 0.002
            },
            "{pixel}: {}",
            picture.at(pixel)
        );
    }
}

#[test]
fn ten_thousand_shadowed_lamps_leak_through_no_wall_on_their_first_frame() {
    let (mut rig, lamps) = walled_cells(142);
    rig.view.settings.shadows = Default::default();
    assert!(lamps > 10_000);
    assert_walls_hold(&rig.draw());
}

#[test]
fn under_pressure_shadows_get_coarser_and_then_take_turns() {
    let (mut rig, _) = walled_cells(8);
    rig.camera().projection = Projection::Orthographic {
        height: 16.0,
        near: 0.0,
        far: 40.0,
    };
    rig.size = uvec2(400, 400);
    rig.draw();
    assert_eq!(rig.stats().shadow_pressure, 0.0);
    rig.view.settings.shadows.budget = 1 << 20;
    for path in PATHS {
        let picture = rig.draw_on(path);
        let middles = picture
            .places()
            .filter(|pixel| pixel % 10 == uvec2(5, 5))
            .map(|pixel| picture.at(pixel));
        assert_walls_hold(&Picture {
            size: uvec2(40, 40),
            pixels: middles.collect(),
        });
        assert!(rig.stats().shadow_pressure >= 1.0 && rig.stats().shadow_atlas_used <= 1.0);
    }
    rig.view.settings.shadows.budget = 1 << 16;
    rig.size = uvec2(40, 40);
    rig.draw_every_way().iter().for_each(assert_walls_hold);
    assert!(rig.stats().rounds >= 3);
    rig.view.settings.shadows.budget = 0;
    assert!(matches!(
        rig.try_draw(),
        Err(Error::TooManyShadows { limit: 2, .. })
    ));
    rig.view.settings.shadows.budget = 1 << 28;
    assert_walls_hold(&rig.draw());
}

/// Solids are drawn into shadow maps without their far sides. A stray triangle makes the same mesh
/// no solid.
#[test]
fn solids_cast_the_shadows_that_both_of_their_sides_would() {
    let inverted = |mut mesh: Mesh| {
        mesh.indices.reverse();
        mesh
    };
    let mut mixed = Mesh::cuboid(Vec3::splat(1.5));
    let (hollow, count) = (
        inverted(Mesh::cuboid(Vec3::ONE)),
        mixed.positions.len() as u32,
    );
    mixed.positions.extend(
        hollow
            .positions
            .iter()
            .map(|&position| position + Vec3::X * 1.5),
    );
    mixed
        .indices
        .extend(hollow.indices.iter().map(|index| index + count));
    let meshes = [
        Mesh::sphere(0.8, 12),
        Mesh::cuboid(Vec3::splat(1.5)),
        inverted(Mesh::cuboid(Vec3::splat(1.5))),
        mixed,
    ];
    let pictures = [false, true].map(|is_spoilt| {
        let (mut rig, rng) = (Rig::new(), &mut Rng::with_seed(2));
        rig.floor(white_matte());
        for index in 0..24 {
            let Mesh {
                positions, indices, ..
            } = meshes[index % 4].clone();
            let mut mesh = Mesh {
                positions,
                indices,
                ..Default::default()
            };
            if is_spoilt {
                mesh.indices.extend_from_within(..3);
            }
            let mirror = vec3(if index % 3 == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
            let place = spot_above_ground(rng).with_scale(mirror);
            rig.add(
                mesh,
                Material {
                    double_sided: true,
                    ..white_matte()
                },
                place,
            );
            // Some lamps are inside a mesh, and some just beside one.
            let position = place.translation + vector(rng, -1.0, 1.0);
            let lamp = PointLight {
                intensity: 5.0,
                range: 6.0,
                cast_shadows: true,
                ..Default::default()
            };
            rig.world
                .spawn((Transform::from_translation(position), lamp));
        }
        rig.sun(vec3(0.5, -1.0, 0.2));
        rig.draw()
    });
    assert!(
        pictures[0].share_unlike(&pictures[1], 0.02) < 0.001,
        "{}",
        pictures[0].share_unlike(&pictures[1], 0.02)
    );
}

#[test]
fn no_light_gets_inside_a_solid_from_any_side() {
    for mirror in [1.0, -1.0] {
        let mut rig = Rig::new();
        rig.aim(Transform::from_xyz(0.9, 0.9, 0.9).looking_at(Vec3::ZERO));
        rig.add(Mesh::sphere(0.5, 16), white_matte(), Transform::IDENTITY);
        let shell = Transform::IDENTITY.with_scale(vec3(mirror, 1.0, 1.0));
        let shell = rig.add(Mesh::cuboid(Vec3::splat(2.0)), white_matte(), shell);
        rig.sun(vec3(-0.5, -1.0, -0.2));
        for axis in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let lamp = PointLight {
                cast_shadows: true,
                ..Default::default()
            };
            rig.world
                .spawn((Transform::from_translation(axis * 3.0), lamp));
        }
        assert!(
            rig.draw_every_way()
                .iter()
                .all(|picture| picture.mean() == 0.0),
            "{mirror}"
        );
        rig.world.despawn(shell).unwrap();
        assert!(rig.draw().mean() > 0.1);
    }
}

/// Leaving out a far side takes a pipeline of its own, which shows whether a mesh was examined.
#[test]
fn an_edited_mesh_is_not_examined_for_being_solid() {
    let mut rig = Rig::new();
    let mut gpu = rig.gpu.with_profile(|_| {});
    let mut compiled = |rig: &mut Rig| {
        draw(&mut gpu, &rig.world, &rig.assets, &mut rig.view, rig.size).unwrap();
        rig.stats().pipelines_compiled
    };
    rig.floor(white_matte());
    rig.sun(vec3(0.5, -1.0, 0.2));
    let block = rig.block(Vec3::Y, Vec3::ONE);
    let mesh = *rig.get::<Handle<Mesh>>(block);
    *rig.assets.get_mut(mesh).unwrap() = Mesh::plane(Vec2::ONE);
    compiled(&mut rig);
    *rig.assets.get_mut(mesh).unwrap() = Mesh::cuboid(Vec3::ONE);
    assert_eq!(compiled(&mut rig), 0);
    rig.block(vec3(2.0, 1.0, 0.0), Vec3::ONE);
    assert_eq!(compiled(&mut rig), 1);
}
