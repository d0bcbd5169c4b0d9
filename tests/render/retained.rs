//! What a renderer keeps from frame to frame: that it is never stale, and that an edit costs only
//! itself.

use fastrand::Rng;
use lampwick::{
    glam::{Affine3A, Vec3, uvec2, vec3},
    hecs::Entity,
    *,
};

use super::{rig::*, scenery::*};

fn random_mesh(rng: &mut Rng) -> Mesh {
    match rng.u32(..3) {
        0 => Mesh::cuboid(vector(rng, 0.4, 1.5)),
        1 => Mesh::sphere(between(rng, 0.3, 0.8), rng.u32(4..24)),
        _ => Mesh::torus(0.6, 0.2, rng.u32(4..24)),
    }
}

fn random_material(rng: &mut Rng) -> Material {
    let alpha_mode = [AlphaMode::Opaque, AlphaMode::Opaque, AlphaMode::Blend][rng.usize(..3)];
    Material {
        albedo: vector(rng, 0.1, 1.0),
        opacity: 0.7,
        alpha_mode,
        ..Default::default()
    }
}

fn toggle<T: hecs::Component>(rig: &mut Rig, entity: Entity, component: T) {
    if rig.world.remove_one::<T>(entity).is_err() {
        rig.world.insert_one(entity, component).unwrap();
    }
}

#[test]
fn after_any_edits_the_picture_is_that_of_a_renderer_which_remembers_nothing() {
    let (mut rig, rng) = (Rig::new(), &mut Rng::with_seed(1));
    let mut forgetful = rig.gpu.with_profile(|_| {});
    rig.floor(white_matte());
    rig.sun(vec3(-1.0, -2.0, -0.5));
    // Cascades and levels of detail depend on earlier frames, though by less than a texel or a
    // pixel.
    rig.view.settings.shadows.directional = false;
    rig.view.settings.levels_of_detail = false;
    rig.world.spawn((
        Transform::from_xyz(1.0, 6.0, 2.0),
        PointLight {
            cast_shadows: true,
            ..Default::default()
        },
    ));
    let mut meshes: Vec<_> = (0..6).map(|_| rig.assets.add(random_mesh(rng))).collect();
    let mut materials: Vec<_> = (0..40)
        .map(|_| rig.assets.add(random_material(rng)))
        .collect();
    let mut things = Vec::new();
    for frame in 0..60 {
        for _ in 0..rng.u32(1..8) {
            let (mesh, material) = (rng.usize(..meshes.len()), rng.usize(..materials.len()));
            things.retain(|&thing| rig.world.contains(thing));
            while things.len() < 12 {
                things.push(rig.world.spawn((
                    spot_above_ground(rng),
                    meshes[mesh],
                    materials[material],
                )));
            }
            let [thing, other] = [(); 2].map(|()| things[rng.usize(..things.len())]);
            match rng.u32(..12) {
                0 => despawn_tree(&mut rig.world, thing),
                1 => *rig.get(thing) = spot_above_ground(rng),
                2 => rig.get::<Transform>(thing).scale.x *= -1.0,
                3 => *rig.get(thing) = meshes[mesh],
                4 => *rig.get(thing) = materials[material],
                5 => toggle(&mut rig, thing, Hidden),
                6 => toggle(&mut rig, thing, Parent(other)),
                7 => toggle(
                    &mut rig,
                    thing,
                    Appearance {
                        tint: vector(rng, 0.0, 1.0),
                        cast_shadows: rng.bool(),
                        ..Default::default()
                    },
                ),
                8 => *rig.assets.get_mut(meshes[mesh]).unwrap() = random_mesh(rng),
                9 => *rig.assets.get_mut(materials[material]).unwrap() = random_material(rng),
                10 => {
                    rig.assets.remove(meshes[mesh]);
                    meshes[mesh] = rig.assets.add(random_mesh(rng));
                }
                _ => {
                    rig.assets.remove(materials[material]);
                    materials[material] = rig.assets.add(random_material(rng));
                }
            }
        }
        if rng.u32(..8) == 0 {
            drop(rig.record());
        }
        // Another store of assets takes the place of all that it held.
        draw(
            &mut forgetful,
            &rig.world,
            &Assets::new(),
            &mut rig.twin(),
            uvec2(8, 8),
        )
        .unwrap();
        let expected = draw(
            &mut forgetful,
            &rig.world,
            &rig.assets,
            &mut rig.twin(),
            rig.size,
        )
        .unwrap();
        // Shadow maps keep their old size for a while, which moves their edges.
        let unlike = rig.draw().share_unlike(&expected, 0.01);
        assert!(unlike < 0.001, "frame {frame}: {unlike}");
    }
}

/// Unlit cards that tile the picture, each with a material of its own, whose red says which it is.
fn mosaic(side: u32) -> (Rig, Vec<Entity>) {
    let mut rig = Rig::overhead(side as f32);
    rig.size = uvec2(side, side);
    let card = rig.assets.add(Mesh::plane(glam::Vec2::ONE));
    let add = |index: u32| {
        let at = uvec2(index % side, index / side).as_vec2() + 0.5 - 0.5 * side as f32;
        let material = rig.assets.add(unlit(color_of(index)));
        rig.world
            .spawn((Transform::from_xyz(at.x, 0.0, at.y), card, material))
    };
    let cards = (0..side * side).map(add).collect();
    (rig, cards)
}

fn color_of(index: u32) -> Vec3 {
    glam::UVec3::new(index % 64, index / 64 % 64, index / 4096).as_vec3() / 64.0
}

#[test]
fn each_of_70_000_materials_shows_its_own_colour() {
    let (mut rig, _) = mosaic(265);
    for (index, pixel) in (0..).zip(rig.draw().pixels) {
        assert_near(pixel, color_of(index), 0.004);
    }
}

#[test]
fn editing_one_material_or_mesh_among_many_sends_little_and_makes_nothing() {
    let (mut rig, cards) = mosaic(40);
    let own = rig.assets.add(Mesh::plane(glam::Vec2::ONE));
    *rig.get(cards[7]) = own;
    for frame in 0..6 {
        rig.material(cards[500]).albedo = Vec3::splat(0.1 * frame as f32);
        rig.assets.get_mut(own).unwrap().positions[0].y += 0.01;
        assert_near(
            rig.draw().pixels[500],
            Vec3::splat(0.1 * frame as f32),
            0.004,
        );
    }
    let Stats {
        bytes_uploaded,
        resources_created,
        ..
    } = rig.stats();
    // Instances are sent by the 4 KiB, and all of them would be 147 kB.
    assert!(
        bytes_uploaded < 2 * 4096 && resources_created == 0,
        "{bytes_uploaded} bytes, {resources_created} resources"
    );
}

#[test]
fn editing_one_cookie_sends_only_that() {
    let mut rig = Rig::new();
    rig.floor(white_matte());
    let textures = [(); 30].map(|()| {
        rig.assets
            .add(Texture::from_fn(64, 64, |_, _| [0, 0, 0, 255]))
    });
    for texture in textures {
        let above = Transform::from_xyz(0.0, 3.0, 0.0).looking_along(Vec3::NEG_Y);
        rig.world
            .spawn((above, SpotLight::default(), Cookie::new(texture)));
    }
    assert_eq!(rig.draw().mean(), 0.0);
    rig.assets
        .get_mut(textures[11])
        .unwrap()
        .pixels_mut()
        .fill([255; 4]);
    let lit = rig.draw().at(rig.pixel_of(Vec3::ZERO));
    assert_near(
        lit,
        Vec3::splat(40.0 / 9.0 / std::f32::consts::PI * EXPOSURE),
        0.02,
    );
    // Its texels are of 8 bytes, and its mipmaps and borders less than double that.
    assert!(
        rig.stats().bytes_uploaded < 2 * 8 * 64 * 64,
        "{}",
        rig.stats().bytes_uploaded
    );
}

#[test]
fn a_tiny_view_holds_little_memory() {
    let mut rig = Rig::random(1, 8);
    (rig.size, rig.view.settings) = (uvec2(32, 32), Settings::default());
    rig.draw();
    let (before, mut second) = (rig.stats().gpu_memory, rig.twin());
    rig.draw_view(&mut second);
    let added = second.stats().gpu_memory - before;
    assert!(added < 4 << 20, "{added} bytes");
}

#[test]
fn views_that_share_a_frame_get_the_pictures_that_they_get_alone() {
    let mut rig = Rig::random(2, 20);
    let aside = rig.world.spawn((
        Transform::from_xyz(-7.0, 3.0, 1.0).looking_at(Vec3::ZERO),
        Camera::default(),
    ));
    let twins = |rig: &Rig| {
        let mut views = [rig.twin(), rig.twin()];
        (views[1].camera, views[1].settings.path) = (aside, RenderPath::Forward);
        views
    };
    let alone = twins(&rig).map(|mut view| rig.draw_view(&mut view));
    let (targets, mut views) = (
        [(); 2].map(|()| rig.gpu.target(rig.size, wgpu::TextureFormat::Rgba16Float)),
        twins(&rig),
    );
    let mut encoder = rig.gpu.encoder();
    let mut frame = rig.gpu.renderer.frame(&rig.world, &rig.assets);
    views
        .iter_mut()
        .zip(&targets)
        .for_each(|(view, target)| frame.render(view, &mut encoder, target).unwrap());
    rig.gpu
        .read(encoder, &targets[0])
        .assert_same(&alone[0], "first");
    rig.gpu
        .read(rig.gpu.encoder(), &targets[1])
        .assert_same(&alone[1], "second");
}

struct Position(Vec3);

impl Placement for Position {
    fn matrix(&self) -> Affine3A {
        Affine3A::from_translation(self.0)
    }
}

#[test]
fn a_transform_type_that_is_named_once_places_everything() {
    let mut rig = Rig::new();
    rig.floor(white_matte());
    let (block, lamp) = (
        rig.block(Vec3::Y, Vec3::ONE),
        rig.world
            .spawn((Transform::from_xyz(2.0, 3.0, 1.0), PointLight::default())),
    );
    let expected = rig.draw();
    for entity in [block, lamp] {
        let Transform { translation, .. } = rig.world.remove_one(entity).unwrap();
        rig.world.insert_one(entity, Position(translation)).unwrap();
    }
    place_by::<Position>(&mut rig.world);
    rig.draw().assert_same(&expected, "placed by positions");
    assert_eq!(
        Vec3::from(world_matrix(&rig.world, lamp).unwrap().translation),
        vec3(2.0, 3.0, 1.0)
    );
}

#[test]
fn despawning_trees_takes_all_their_descendants_and_no_others() {
    for seed in 0..20 {
        let (mut world, mut rng) = (hecs::World::new(), Rng::with_seed(seed));
        let (mut nodes, mut is_doomed, mut roots) =
            (vec![world.spawn(())], vec![false], Vec::new());
        for index in 1..400_usize {
            // Even seeds make trees that are far deeper than they are wide.
            let parent =
                rng.usize(index.saturating_sub(if seed % 2 == 0 { 2 } else { index })..index);
            let (node, is_root) = (world.spawn((Parent(nodes[parent]),)), rng.u32(..60) == 0);
            nodes.push(node);
            is_doomed.push(is_root || is_doomed[parent]);
            roots.extend(is_root.then_some(node));
        }
        despawn_trees(&mut world, roots);
        assert_eq!(
            nodes
                .iter()
                .map(|&node| !world.contains(node))
                .collect::<Vec<_>>(),
            is_doomed,
            "seed {seed}"
        );
    }
}
