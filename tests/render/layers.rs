//! Layers decide what each camera sees, what each light reaches, and what blocks it.

use lampwick::{
    AlphaMode, DirectionalLight, Layers, Material, Mesh, Parent, PointLight, ReflectionProbe,
    Transform,
    glam::{Vec2, Vec3, vec3},
    hecs::Entity,
};

use super::{environment::mirror, rig::*, scenery::*};

impl Rig {
    fn tile(&mut self, x: f32, material: Material) -> Entity {
        self.add(
            Mesh::plane(Vec2::ONE),
            material,
            Transform::from_xyz(x, 0.0, 0.0),
        )
    }

    /// Asserts the brightness at some points, on every path.
    #[track_caller]
    pub fn assert_shows(&mut self, expected: &[(Vec3, f32)]) {
        for picture in self.draw_every_way() {
            for &(point, brightness) in expected {
                assert_near(
                    picture.at(self.pixel_of(point)),
                    Vec3::splat(brightness),
                    0.01,
                );
            }
        }
    }
}

#[test]
fn a_camera_sees_only_the_meshes_that_it_shares_a_layer_with() {
    let mut rig = Rig::overhead(8.0);
    let [_, own, inherited] = [-2.0, 0.0, 2.0].map(|x| rig.tile(x, unlit(Vec3::ONE)));
    let family = rig.world.spawn((Layers(1 << 31),));
    rig.world
        .insert(own, (Layers(0b110), Parent(family)))
        .unwrap();
    rig.world.insert_one(inherited, Parent(family)).unwrap();
    let tiles =
        |seen: [f32; 3]| [0, 1, 2].map(|index| (Vec3::X * (2.0 * index as f32 - 2.0), seen[index]));
    rig.assert_shows(&tiles([1.0; 3]));

    let camera = rig.view.camera;
    rig.world.insert_one(camera, Parent(family)).unwrap();
    rig.assert_shows(&tiles([0.0, 0.0, 1.0]));
    for (mask, seen) in [
        (0b001, [1.0, 0.0, 0.0]),
        (0b101, [1.0, 1.0, 0.0]),
        (0, [0.0; 3]),
    ] {
        rig.world.insert_one(camera, Layers(mask)).unwrap();
        rig.assert_shows(&tiles(seen));
    }
}

#[test]
fn a_mesh_that_the_camera_does_not_see_still_casts_its_shadow() {
    let mut rig = Rig::overhead(8.0);
    rig.floor(white_matte());
    rig.sun(Vec3::NEG_Y);
    let block = rig.block(Vec3::Y, Vec3::ONE);
    rig.world.insert_one(block, Layers(2)).unwrap();
    rig.world
        .insert_one(rig.view.camera, Layers::FIRST)
        .unwrap();
    rig.assert_shows(&[(Vec3::ZERO, 0.0), (vec3(2.0, 0.0, 0.0), 1.0)]);
}

#[test]
fn a_light_shines_only_on_the_meshes_that_it_shares_a_layer_with() {
    // Between them, the materials need every plane of the G-buffer, and the blended pass.
    let glowing = Material {
        emission: Vec3::splat(1e-6),
        occlusion: 0.5,
        ..white_matte()
    };
    let blended = Material {
        alpha_mode: AlphaMode::Blend,
        ..white_matte()
    };
    for material in [white_matte(), glowing, blended] {
        let mut rig = Rig::overhead(13.0);
        // Some of these would not survive as one float: as bits they are a NaN, or as a number too
        // long.
        let masks = [1, 1 << 15, 1 << 16, 1 << 31, 0xffff_0000, 0x8000_0001, 0];
        let places = [-6.0, -4.0, -2.0, 0.0, 2.0, 4.0, 6.0].map(|x| Vec3::X * x);
        let shared = (
            rig.assets.add(Mesh::plane(Vec2::ONE)),
            rig.assets.add(material),
        );
        for (mask, place) in masks.into_iter().zip(places) {
            rig.world.spawn((
                Transform::from_translation(place),
                shared.0,
                shared.1,
                Layers(mask),
            ));
        }
        let sun = rig.sun(Vec3::NEG_Y);
        rig.get::<DirectionalLight>(sun).cast_shadows = false;
        // So far up that it is as bright as the sun on every tile.
        let lamp = PointLight {
            intensity: 1.2 * std::f32::consts::PI * 4e4,
            range: 1e4,
            ..Default::default()
        };
        let lamp = rig
            .world
            .spawn((Transform::from_xyz(0.0, 200.0, 0.0), lamp));
        for (of_sun, of_lamp) in [(1, 1 << 31), (1 << 15, 1 << 16), (1 << 20, u32::MAX)] {
            rig.world.insert_one(sun, Layers(of_sun)).unwrap();
            rig.world.insert_one(lamp, Layers(of_lamp)).unwrap();
            let lit =
                masks.map(|mask| f32::from(mask & of_sun != 0) + f32::from(mask & of_lamp != 0));
            rig.assert_shows(&places.into_iter().zip(lit).collect::<Vec<_>>());
        }
    }
}

#[test]
fn only_meshes_on_a_lights_layers_cast_its_shadows_whichever_mask_changes() {
    for is_sun in [true, false] {
        let mut rig = Rig::overhead(13.0);
        let floor = rig.floor(white_matte());
        rig.world.insert_one(floor, Layers::ALL).unwrap();
        let lamp = PointLight {
            range: 20.0,
            cast_shadows: true,
            ..Default::default()
        };
        let light = match is_sun {
            true => rig.sun(vec3(1.0, -1.0, 0.0)),
            false => rig.world.spawn((Transform::from_xyz(-2.0, 4.0, 0.0), lamp)),
        };
        let (shadowed, lit) = (Vec3::X * 2.0, rig.draw());
        let lit = lit.at(rig.pixel_of(shadowed)).x;
        assert!(lit > 0.01);
        let roof = rig.add(
            Mesh::plane(Vec2::ONE),
            white_matte(),
            Transform::from_xyz(0.0, 2.0, 0.0),
        );
        for (of_light, of_roof) in [
            (2, 2),
            (2, 4),
            (6, 4),
            (1, 4),
            (1, 5),
            (u32::MAX, 5),
            (u32::MAX, 0),
        ] {
            rig.world.insert_one(light, Layers(of_light)).unwrap();
            rig.world.insert_one(roof, Layers(of_roof)).unwrap();
            rig.assert_shows(&[(shadowed, lit * f32::from(of_light & of_roof == 0))]);
            let mut afresh = rig.twin();
            rig.draw()
                .assert_same(&rig.draw_view(&mut afresh), (of_light, of_roof));
        }
        rig.get::<Transform>(roof).translation.z += 0.1;
        rig.draw();
        assert_eq!(rig.stats().shadow_views_drawn, 0);
    }
}

#[test]
fn a_probe_captures_the_layers_that_its_first_camera_does_not_see() {
    let mut rig = Rig::overhead(4.0);
    rig.view.settings.effects.reflection_probes = true;
    rig.floor(mirror());
    let globe = rig.add(
        Mesh::sphere(400.0, 8),
        Material {
            double_sided: true,
            ..unlit(Vec3::X)
        },
        Transform::IDENTITY,
    );
    rig.world.insert_one(globe, Layers(2)).unwrap();
    rig.world
        .insert_one(rig.view.camera, Layers::FIRST)
        .unwrap();
    rig.world.spawn((
        Transform::from_xyz(0.0, 2.0, 0.0),
        ReflectionProbe::new(Vec3::splat(4.0)),
    ));
    assert_near(rig.draw().center(), Vec3::X, 0.01);
}
