//! Reflection probes: their capture, their box and their blending.

use lampwick::{
    Material, Mesh, Panorama, ReflectionProbe, Transform,
    glam::{Quat, UVec2, Vec2, Vec3, uvec2, vec3},
    hecs::Entity,
};

use super::{environment::mirror, rig::*, scenery::*};

const ROOM: Vec3 = vec3(6.0, 4.0, 8.0);

fn wall_color(outward: Vec3) -> Vec3 {
    0.5 + 0.4 * outward
}

/// A turned room of six colours, with a probe that fits it.
fn room(rig: &mut Rig, turn: Quat) -> Entity {
    for outward in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let place =
            Transform::from_translation(turn * (outward * (ROOM / 2.0 + 0.05))).with_rotation(turn);
        rig.add(
            Mesh::cuboid(ROOM * (1.0 - outward.abs()) + 0.1),
            unlit(wall_color(outward)),
            place,
        );
    }
    rig.view.settings.effects.reflection_probes = true;
    rig.world.spawn((
        Transform::IDENTITY.with_rotation(turn),
        ReflectionProbe::new(ROOM),
    ))
}

#[test]
fn a_mirror_off_centre_shows_the_walls_where_a_ray_would_find_them() {
    let (mut rig, turn) = (Rig::new(), Quat::from_rotation_y(0.5));
    room(&mut rig, turn);
    let center = vec3(1.8, -1.0, 1.5);
    rig.add(
        Mesh::sphere(0.3, 48),
        mirror(),
        Transform::from_translation(center),
    );
    rig.aim(Transform::from_translation(center + vec3(-0.6, 0.3, 0.4)).looking_at(center));
    let expected = |rig: &Rig, pixel: UVec2| {
        let ray = rig.view.ray(pixel.as_vec2() + 0.5)?;
        let nearest = ray.at((center - ray.origin).dot(ray.direction));
        let depth = Some(0.09 - nearest.distance_squared(center))
            .filter(|&squared| squared > 0.01)?
            .sqrt();
        let hit = nearest - ray.direction * depth;
        let (from, heading) = (
            turn.inverse() * hit,
            turn.inverse() * ray.direction.reflect((hit - center) / 0.3),
        );
        let axis = ((ROOM / 2.0 * heading.signum() - from) / heading).min_position();
        Some(wall_color(Vec3::AXES[axis] * heading.signum()))
    };
    for picture in rig.draw_every_way() {
        let checks = picture
            .places()
            .filter_map(|pixel| Some(is_near(picture.at(pixel), expected(&rig, pixel)?, 0.1)));
        let (right, wrong): (Vec<_>, Vec<_>) = checks.partition(|&is_right| is_right);
        // The walls' borders are blurred, and the probe sees the mirror itself.
        assert!(
            right.len() > 3000 && wrong.len() < right.len() / 10,
            "{} and {}",
            right.len(),
            wrong.len()
        );
    }
}

/// The view from above, inside a red globe.
fn inside_a_globe() -> (Rig, Entity) {
    let mut rig = Rig::overhead(13.0);
    let globe = rig.add(
        Mesh::sphere(400.0, 8),
        Material {
            double_sided: true,
            ..unlit(Vec3::X)
        },
        Transform::IDENTITY,
    );
    rig.view.settings.effects.reflection_probes = true;
    (rig, globe)
}

fn probe_at(rig: &mut Rig, x: f32) -> Entity {
    rig.world.spawn((
        Transform::from_xyz(x, 2.0, 0.0),
        ReflectionProbe::new(Vec3::splat(4.0)),
    ))
}

#[test]
fn a_probe_is_captured_again_only_on_request() {
    let (mut rig, globe) = inside_a_globe();
    rig.floor(mirror());
    let probe = probe_at(&mut rig, 0.0);
    drop(rig.record());
    assert_near(rig.draw().center(), Vec3::X, 0.01);
    rig.material(globe).albedo = Vec3::Y;
    assert_near(rig.draw().center(), Vec3::X, 0.01);
    rig.camera().ev100 = 1.0;
    assert_near(rig.draw().center(), Vec3::X / 2.0, 0.01);
    rig.get::<ReflectionProbe>(probe).recapture();
    assert_near(rig.draw().center(), Vec3::Y, 0.01);
    rig.view.settings.effects.reflection_probes = false;
    assert_eq!(rig.draw().mean(), 0.0);
}

#[test]
fn probes_blend_with_each_other_and_fade_into_the_environment() {
    let (mut rig, globe) = inside_a_globe();
    rig.surround(Panorama::uniform(Vec3::Z));
    probe_at(&mut rig, -1.35);
    rig.draw();
    rig.material(globe).albedo = Vec3::Y;
    probe_at(&mut rig, 1.35);
    rig.draw();
    rig.floor(mirror());
    for path in PATHS {
        let picture = rig.draw_on(path);
        for (x, expected) in [
            (-2.0, Vec3::X),
            (0.0, vec3(0.5, 0.5, 0.0)),
            (2.0, Vec3::Y),
            (3.6, vec3(0.0, 0.5, 0.5)),
            (5.0, Vec3::Z),
        ] {
            assert_near(picture.at(rig.pixel_of(Vec3::X * x)), expected, 0.02);
        }
    }
}

#[test]
fn the_probes_in_view_are_captured_first_and_a_flat_one_is_ignored() {
    let (mut rig, _) = inside_a_globe();
    rig.floor(mirror());
    (0..14)
        .rev()
        .for_each(|index| _ = probe_at(&mut rig, 20.0 * index as f32));
    rig.world.spawn((
        Transform::IDENTITY,
        ReflectionProbe::new(Vec2::ONE.extend(0.0)),
    ));
    let picture = rig.draw_on_webgl();
    assert_near(picture.center(), Vec3::X, 0.01);
    assert_eq!(
        picture.at(uvec2(2, 2)),
        Vec3::ZERO,
        "outside every box, and with no environment"
    );
    assert!(
        webgl()
            .renderer
            .warnings()
            .iter()
            .any(|warning| warning.contains("its box is flat"))
    );
}

#[test]
fn every_one_of_many_probes_shows_and_they_are_captured_a_few_at_a_time() {
    let (mut rig, _) = inside_a_globe();
    rig.surround(Panorama::uniform(Vec3::Z));
    let place = |index: u32| {
        vec3(
            (index % 6) as f32 * 2.0 - 5.0,
            0.0,
            (index / 6) as f32 * 2.0 - 4.0,
        )
    };
    let mut probe = ReflectionProbe::new(Vec3::ONE);
    probe.fade = 0.1;
    rig.floor(mirror());
    let spawn = |rig: &mut Rig, index| {
        rig.world.spawn((
            Transform::from_translation(place(index) + 0.3 * Vec3::Y),
            probe,
        ))
    };
    // The atlas grows around the first few, and keeps them. One asks again on every frame, and
    // mustn't starve the rest.
    let restless = spawn(&mut rig, 0);
    (1..3).for_each(|index| _ = spawn(&mut rig, index));
    rig.draw_on(PATHS[0]);
    let before = rig.stats().gpu_memory;
    (3..30).for_each(|index| _ = spawn(&mut rig, index));
    for waiting in [24, 20, 16, 12, 8, 4, 0] {
        rig.get::<ReflectionProbe>(restless).recapture();
        rig.draw();
        assert_eq!(rig.stats().probes_waiting, waiting);
    }
    assert!(
        rig.stats().gpu_memory.saturating_sub(before) < 30 << 20,
        "a probe takes 0.8 MB"
    );
    let mut on_webgl = rig.twin();
    (on_webgl.settings.path, on_webgl.settings.probe_captures) = (PATHS[1], 16);
    let on_webgl = [(); 2].map(|()| {
        draw(
            &mut webgl(),
            &rig.world,
            &rig.assets,
            &mut on_webgl,
            rig.size,
        )
        .unwrap()
    });
    for picture in [&rig.draw(), &rig.draw_on(PATHS[1]), &on_webgl[1]] {
        for index in 0..30 {
            assert_near(picture.at(rig.pixel_of(place(index))), Vec3::X, 0.02);
            assert_near(
                picture.at(rig.pixel_of(place(index) + Vec3::X)),
                Vec3::Z,
                0.02,
            );
        }
    }
}
