//! A room that is sent ahead costs each frame a little, and the one that shows it nothing.

use fastrand::Rng;
use lampwick::{AlphaMode, Handle, Hidden, Material, Mesh, Texture, hecs::Entity};

use super::{rig::*, scenery::*};

/// Hidden, with 17 MB of textures whose sides are odd.
fn room(rig: &mut Rig) -> Vec<Entity> {
    let rng = &mut Rng::with_seed(1);
    rig.sun(lampwick::glam::vec3(0.4, -1.0, 0.3));
    let modes = [AlphaMode::Opaque, AlphaMode::Mask(0.5), AlphaMode::Blend];
    modes
        .map(|alpha_mode| {
            let texture = Texture::from_fn(1501, 703, |x, y| {
                [x as u8, y as u8, (x / 9) as u8, (x + y) as u8]
            });
            let mut material = Material {
                alpha_mode,
                ..Default::default()
            };
            material.maps.albedo = Some(rig.assets.add(texture).into());
            let entity = rig.add(Mesh::sphere(2.0, 64), material, spot_above_ground(rng));
            rig.world.insert_one(entity, Hidden).unwrap();
            entity
        })
        .to_vec()
}

fn show(rig: &mut Rig, room: Vec<Entity>) -> Picture {
    for entity in room {
        rig.world.remove_one::<Hidden>(entity).unwrap();
    }
    rig.view.settings.levels_of_detail = false;
    rig.draw()
}

#[test]
fn uploads_are_spread_over_frames_and_the_picture_is_the_same_whenever_it_is_shown() {
    let mut at_once = Rig::overhead(14.0);
    let entities = room(&mut at_once);
    let expected = show(&mut at_once, entities);
    assert!(at_once.stats().bytes_uploaded > 16_000_000);
    drop(at_once);
    for frames in [2, 20] {
        let mut rig = Rig::overhead(14.0);
        let entities = room(&mut rig);
        rig.gpu.renderer.preload(&rig.world);
        for _ in 0..frames {
            rig.draw();
            assert!(rig.stats().bytes_uploaded < 2_500_000, "{:?}", rig.stats());
        }
        assert_eq!(rig.stats().uploads_waiting == 0, frames == 20);
        show(&mut rig, entities).assert_same(&expected, frames);
        assert_eq!(rig.stats().bytes_uploaded < 100_000, frames == 20);
    }
}

#[test]
fn a_room_that_is_given_up_half_way_leaves_no_warning_and_nothing_waiting() {
    let mut rig = Rig::overhead(14.0);
    let entities = room(&mut rig);
    rig.gpu.renderer.preload(&rig.world);
    rig.draw();
    for entity in entities {
        let material = *rig.get::<Handle<Material>>(entity);
        rig.assets.remove(material);
        rig.world.despawn(entity).unwrap();
    }
    rig.draw();
    assert_eq!((rig.stats().uploads_waiting, rig.warnings_with("")), (0, 0));
}
