//! Layers decide what each camera sees, what each light reaches, and what blocks it.

use lampwick::{
    Layers, Mesh, Parent, Transform,
    glam::{Vec2, Vec3, vec3},
};

use super::{rig::*, scenery::*};

impl Rig {
    fn tile(&mut self, x: f32, material: lampwick::Material) -> lampwick::hecs::Entity {
        self.add(Mesh::plane(Vec2::ONE), material, Transform::from_xyz(x, 0.0, 0.0))
    }

    /// Asserts the brightness at some points, on every path.
    #[track_caller]
    fn assert_shows(&mut self, expected: &[(Vec3, f32)]) {
        for picture in self.draw_every_way() {
            for &(point, brightness) in expected {
                assert_near(picture.at(self.pixel_of(point)), Vec3::splat(brightness), 0.01);
            }
        }
    }
}

#[test]
fn a_camera_sees_only_the_meshes_that_it_shares_a_layer_with() {
    let mut rig = Rig::overhead(8.0);
    let [_, own, inherited] = [-2.0, 0.0, 2.0].map(|x| rig.tile(x, unlit(Vec3::ONE)));
    let family = rig.world.spawn((Layers(1 << 31),));
    rig.world.insert(own, (Layers(0b110), Parent(family))).unwrap();
    rig.world.insert_one(inherited, Parent(family)).unwrap();
    let tiles = |seen: [f32; 3]| [0, 1, 2].map(|index| (Vec3::X * (2.0 * index as f32 - 2.0), seen[index]));
    rig.assert_shows(&tiles([1.0; 3]));

    let camera = rig.view.camera;
    rig.world.insert_one(camera, Parent(family)).unwrap();
    rig.assert_shows(&tiles([0.0, 0.0, 1.0]));
    for (mask, seen) in [(0b001, [1.0, 0.0, 0.0]), (0b101, [1.0, 1.0, 0.0]), (0, [0.0; 3])] {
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
    rig.world.insert_one(rig.view.camera, Layers::FIRST).unwrap();
    rig.assert_shows(&[(Vec3::ZERO, 0.0), (vec3(2.0, 0.0, 0.0), 1.0)]);
}
