//! What entities take from their ancestors.

use lampwick::{
    AmbientLight, Appearance, Cookie, DirectionalLight, Mesh, Parent, Placement, PointLight,
    RectLight, SpotLight, Texture, Transform, TubeLight,
    glam::{Affine3A, Quat, Vec2, Vec3, vec3},
    hecs::Entity,
};

use super::{rig::*, scenery::*};

#[test]
fn a_mesh_takes_the_nearest_appearance() {
    let mut rig = Rig::overhead(10.0);
    rig.floor(white_matte());
    rig.sun(vec3(0.0, -3.0, 4.0));
    rig.world.spawn((AmbientLight {
        color: Vec3::ONE,
        intensity: 0.4 / EXPOSURE,
    },));
    let look = Appearance {
        tint: Vec3::X,
        emission: Vec3::Z / EXPOSURE,
        cast_shadows: false,
        ..Default::default()
    };
    let root = rig.world.spawn((look,));
    let node = rig
        .world
        .spawn((Transform::from_xyz(0.0, 2.0, 0.0), Parent(root)));
    let [heir, own] = [-2.0, 2.0].map(|x| {
        rig.add(
            Mesh::plane(Vec2::splat(2.0)),
            white_matte(),
            Transform::from_xyz(x, 0.0, 0.0),
        )
    });
    rig.world.insert_one(heir, Parent(node)).unwrap();
    rig.world
        .insert(
            own,
            (
                Parent(node),
                Appearance {
                    tint: Vec3::Y,
                    ..Default::default()
                },
            ),
        )
        .unwrap();
    for picture in rig.draw_every_way() {
        let at = |x, z| picture.at(rig.pixel_of(vec3(x, 0.0, z)));
        // The sun gives 0.6, and the ambient light the rest.
        assert_near(at(-2.0, 0.0), Vec3::X + Vec3::Z, 0.005);
        assert_near(at(-2.0, 2.7), Vec3::ONE, 0.005);
        assert_near(at(2.0, 0.0), Vec3::Y, 0.005);
        assert_near(at(2.0, 2.7), Vec3::splat(0.4), 0.005);
    }
}

const FLATTENING: [Vec3; 5] = [
    Vec3::ZERO,
    vec3(0.0, 2.0, 1.0),
    vec3(3.0, 0.0, 1.0),
    vec3(1.0, 1.0, 0.0),
    Vec3::splat(1e-25),
];

/// Hangs an entity under a turned parent, and flattens one and then the other.
#[track_caller]
fn assert_scale_is_ignored(rig: &mut Rig, entity: Entity, name: &str) {
    let parent = rig
        .world
        .spawn((Transform::from_xyz(1.0, 3.0, 2.0).looking_along(vec3(-0.3, -1.0, -0.8)),));
    let turned = Transform::IDENTITY.with_rotation(Quat::from_scaled_axis(vec3(-0.3, 0.2, 0.7)));
    rig.world.insert(entity, (turned, Parent(parent))).unwrap();
    let unscaled = rig.draw();
    for flattened in [entity, parent] {
        for scale in FLATTENING.into_iter().chain([Vec3::ONE]) {
            rig.get::<Transform>(flattened).scale = scale;
            rig.draw()
                .assert_same(&unscaled, (name, scale, flattened == parent));
        }
    }
}

#[test]
fn lights_and_cameras_with_no_size_face_as_they_are_turned() {
    let mut rig = Rig::new();
    rig.shrink();
    rig.floor(white_matte());
    let cookie = Cookie::new(rig.assets.add(Texture::from_fn(4, 4, |x, y| {
        [80 * x as u8, 80 * y as u8, 255, 255]
    })));
    for name in ["sun", "point", "spot", "tube", "rectangle"] {
        let light = match name {
            "sun" => rig.world.spawn((DirectionalLight::default(), cookie)),
            "point" => rig.world.spawn((PointLight::default(), cookie)),
            "spot" => rig.world.spawn((SpotLight::default(), cookie)),
            "tube" => rig.world.spawn((TubeLight::default(),)),
            _ => rig.world.spawn((RectLight::default(),)),
        };
        assert_scale_is_ignored(&mut rig, light, name);
        rig.world.despawn(light).unwrap();
    }
    rig.world
        .spawn((Transform::from_xyz(0.0, 1.0, 0.0), PointLight::default()));
    let camera = rig.view.camera;
    assert_scale_is_ignored(&mut rig, camera, "camera");
    assert_eq!(rig.warnings_with(""), 0);
}

#[test]
fn a_bare_matrix_gives_its_rotation_while_it_has_two_axes() {
    struct Bare(Affine3A);
    impl Placement for Bare {
        fn matrix(&self) -> Affine3A {
            self.0
        }
    }

    let rotation = Quat::from_scaled_axis(vec3(-0.3, 1.2, 0.7));
    let found = |scale| {
        Bare(
            Transform::IDENTITY
                .with_rotation(rotation)
                .with_scale(scale)
                .matrix(),
        )
        .orientation()
    };
    FLATTENING[1..4]
        .iter()
        .for_each(|&scale| assert!(found(scale).dot(rotation).abs() > 0.99999, "{scale}"));
    Vec3::AXES.iter().for_each(|&axis| {
        assert!(
            (found(axis) * axis).abs_diff_eq(rotation * axis, 1e-5),
            "{axis}"
        )
    });
    assert_eq!(found(Vec3::ZERO), Quat::IDENTITY);
}
