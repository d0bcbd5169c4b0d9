//! What entities take from their ancestors.

use lampwick::{
    AmbientLight, Appearance, Mesh, Parent, Transform,
    glam::{Vec2, Vec3, vec3},
};

use super::{rig::*, scenery::*};

#[test]
fn a_mesh_takes_the_nearest_appearance() {
    let mut rig = Rig::overhead(10.0);
    rig.floor(white_matte());
    rig.sun(vec3(0.0, -3.0, 4.0));
    rig.world.spawn((AmbientLight { color: Vec3::ONE, intensity: 0.4 / EXPOSURE },));
    let look = Appearance { tint: Vec3::X, emission: Vec3::Z / EXPOSURE, cast_shadows: false, ..Default::default() };
    let root = rig.world.spawn((look,));
    let node = rig.world.spawn((Transform::from_xyz(0.0, 2.0, 0.0), Parent(root)));
    let [heir, own] =
        [-2.0, 2.0].map(|x| rig.add(Mesh::plane(Vec2::splat(2.0)), white_matte(), Transform::from_xyz(x, 0.0, 0.0)));
    rig.world.insert_one(heir, Parent(node)).unwrap();
    rig.world.insert(own, (Parent(node), Appearance { tint: Vec3::Y, ..Default::default() })).unwrap();
    for picture in rig.draw_every_way() {
        let at = |x, z| picture.at(rig.pixel_of(vec3(x, 0.0, z)));
        // The sun gives 0.6, and the ambient light the rest.
        assert_near(at(-2.0, 0.0), Vec3::X + Vec3::Z, 0.005);
        assert_near(at(-2.0, 2.7), Vec3::ONE, 0.005);
        assert_near(at(2.0, 0.0), Vec3::Y, 0.005);
        assert_near(at(2.0, 2.7), Vec3::splat(0.4), 0.005);
    }
}
