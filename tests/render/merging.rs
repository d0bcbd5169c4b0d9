//! Small, still meshes that differ share draws, and are still themselves.

use fastrand::Rng;
use lampwick::{
    Hidden, Material, Mesh, Settings, Texture, Transform, View,
    glam::{Vec3, uvec2, vec3},
    hecs::Entity,
};

use super::{rig::*, scenery::*};

/// Each has a mesh and a material of its own. Half are textured, and some are mirrored.
fn parts(rig: &mut Rig, rng: &mut Rng) -> Vec<Entity> {
    rig.size = uvec2(160, 160);
    // One cascade from above is fitted alike to the parts and to the whole.
    rig.view.settings.shadows.cascades = 1;
    rig.floor(Material::default());
    rig.sun(vec3(0.4, -1.0, 0.3));
    (0..4).for_each(|_| _ = rig.random_lamp(rng, true));
    let stripes = rig.assets.add(Texture::from_fn(2, 1, |x, _| {
        [255, 255 * x as u8, 255, 255]
    }));
    let part = |_| {
        let mut material = Material {
            albedo: vector(rng, 0.2, 1.0),
            metallic: f32::from(rng.bool()),
            roughness: between(rng, 0.35, 1.0),
            ..Default::default()
        };
        material.maps.albedo = rng.bool().then(|| stripes.into());
        let scale = vector(rng, 0.7, 1.0) * vec3(between(rng, -1.0, 1.0).signum(), 1.0, 1.0);
        rig.add(
            Mesh::cuboid(vector(rng, 0.25, 0.35)),
            material,
            spot_above_ground(rng).with_scale(scale),
        )
    };
    (0..600).map(part).collect()
}

/// Vertices are rounded differently once merged, so a pixel on an edge may fall the other way.
#[track_caller]
fn assert_as_unmerged(rig: &mut Rig, unmerged: &mut View, context: impl std::fmt::Debug) {
    unmerged.settings = Settings {
        merge_meshes: false,
        ..rig.view.settings.clone()
    };
    let unlike = rig.draw().share_unlike(&rig.draw_view(unmerged), 0.03);
    assert!(unlike < 0.001, "{context:?}: {unlike}");
}

#[test]
fn they_look_the_same_in_far_fewer_draws() {
    let (mut rig, rng) = (Rig::overhead(14.0), &mut Rng::with_seed(1));
    parts(&mut rig, rng);
    let mut unmerged = rig.twin();
    for path in PATHS {
        rig.view.settings.path = path;
        assert_as_unmerged(&mut rig, &mut unmerged, path);
    }
    assert!(
        rig.stats().draws < 20 && rig.stats().meshes == 601,
        "{:?}",
        rig.stats()
    );
    assert!(rig.draw_on_webgl().share_unlike(&rig.draw(), 0.05) < 0.02);
}

#[test]
fn any_change_to_a_part_shows_at_once_and_it_is_merged_again_later() {
    let (mut rig, rng) = (Rig::overhead(14.0), &mut Rng::with_seed(2));
    let parts = parts(&mut rig, rng);
    let mut unmerged = rig.twin();
    assert_as_unmerged(&mut rig, &mut unmerged, "at first");
    for (step, some) in parts.chunks(20).take(5).enumerate() {
        for &part in some {
            match step {
                0 => rig.get::<Transform>(part).translation.y += 0.5,
                1 => rig.material(part).albedo = Vec3::X,
                2 => rig.world.insert_one(part, Hidden).unwrap(),
                3 => rig.world.despawn(part).unwrap(),
                _ => rig.material(part).emission = Vec3::ONE,
            }
        }
        assert_as_unmerged(&mut rig, &mut unmerged, step);
        (0..64).for_each(|_| _ = rig.draw());
        assert!(rig.stats().draws < 120, "{step}: {}", rig.stats().draws);
    }
}

#[test]
fn an_explained_pixel_names_the_part() {
    let (mut rig, rng) = (Rig::overhead(14.0), &mut Rng::with_seed(3));
    let parts = parts(&mut rig, rng);
    let above = vec3(1.0, 3.8, 1.0);
    for &part in &parts[300..303] {
        rig.get::<Transform>(part).translation = above;
        (0..64).for_each(|_| _ = rig.draw());
        rig.view.explain(rig.pixel_of(above));
        rig.draw();
        assert_eq!(
            rig.view.explanation().unwrap().surface.unwrap().entity,
            part
        );
        rig.world.despawn(part).unwrap();
    }
}

#[test]
fn parts_among_thousands_of_other_meshes_are_merged_again_too() {
    let (mut rig, rng) = (Rig::overhead(14.0), &mut Rng::with_seed(4));
    let (mesh, material) = (Mesh::cuboid(Vec3::splat(0.3)), Material::default());
    let common = rig.assets.add(mesh.clone());
    let mut place = || Transform::from_translation(vector(rng, 1.0, 6.0));
    rig.world
        .spawn_batch((0..5000).map(|_| (place(), common)))
        .for_each(drop);
    let parts = [(); 40].map(|()| rig.add(mesh.clone(), material.clone(), place()));
    rig.draw();
    *rig.get(parts[0]) = place();
    let mut draws = || rig.try_draw().map(|_| rig.stats().draws).unwrap();
    assert!(draws() > 30);
    assert_eq!((0..40).map(|_| draws()).min(), Some(2));
}

#[test]
fn parts_with_textures_of_their_own_share_draws_where_the_device_can_index_them() {
    let (mut rig, rng) = (Rig::overhead(14.0), &mut Rng::with_seed(5));
    for part in parts(&mut rig, rng) {
        let mut map = |least: u8| {
            let texture = Texture::from_fn(2, 2, |_, _| {
                [rng.u8(60..200), rng.u8(90..200), rng.u8(least..), 255]
            });
            Some(rig.assets.add(texture).into())
        };
        let own = (map(0), map(200), map(0));
        let maps = &mut rig.material(part).maps;
        (maps.albedo, maps.normal, maps.metallic_roughness) = own;
    }
    let mut unmerged = rig.twin();
    for path in PATHS {
        rig.view.settings.path = path;
        assert_as_unmerged(&mut rig, &mut unmerged, path);
    }
    let features = rig.gpu.device.features();
    let can_index = features.contains(
        lampwick::wgpu::Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING,
    );
    assert_eq!(rig.stats().draws < 20, can_index);
    assert!(rig.draw_on_webgl().share_unlike(&rig.draw(), 0.05) < 0.02);
}
