//! Repeating, cancelling, storing and refusing bakes.

use std::ops::ControlFlow;

use fastrand::Rng;
use lampwick::{
    Assets, Bake, BakeError, BakeSettings, FullyBaked, Mesh, Movable, ProbeVolume, Transform,
    TubeLight,
    glam::{Vec2, Vec3},
    hecs::{Entity, World},
};

use super::{bake, lamp, matte, settings};
use crate::{
    import::mutation::rounds,
    render::rig::{EXPOSURE, Rig, assert_near},
};

/// A block on a floor under a fully baked lamp. Returns the block and the lamp.
fn yard() -> (World, Assets, [Entity; 2]) {
    let (mut world, mut assets) = (World::new(), Assets::new());
    world.spawn((
        Transform::IDENTITY,
        assets.add(Mesh::plane(Vec2::splat(3.0))),
    ));
    let block = world.spawn((
        Transform::from_xyz(0.0, 0.5, 0.0),
        assets.add(Mesh::cuboid(Vec3::ONE)),
    ));
    let light = world.spawn((Transform::from_xyz(1.0, 2.0, 1.0), lamp(5.0), FullyBaked));
    (world, assets, [block, light])
}

fn small() -> BakeSettings {
    BakeSettings {
        probes: 1,
        ..settings(0.5, 8)
    }
}

fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_seed_gives_one_bake_on_any_number_of_threads() {
    let (world, assets, _) = yard();
    let on = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            bake(
                &world,
                &assets,
                &BakeSettings {
                    seed,
                    ..settings(0.1, 2)
                },
            )
            .unwrap()
        })
    };
    assert_eq!(on(1, 7), on(3, 7));
    assert_ne!(on(1, 7), on(1, 8));
}

#[test]
fn progress_rises_to_one_and_can_cancel() {
    let ((world, assets, _), mut shares) = (yard(), Vec::new());
    let record = |share| {
        shares.push(share);
        ControlFlow::Continue(())
    };
    Bake::new(&world, &assets, &small(), record).unwrap();
    assert!(
        shares.is_sorted() && shares[0] == 0.0 && shares.last() == Some(&1.0),
        "{shares:?}"
    );
    let stop = |share| {
        if share > 0.0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    assert!(matches!(
        Bake::new(&world, &assets, &small(), stop),
        Err(BakeError::Cancelled)
    ));
}

#[test]
fn what_cannot_be_baked_is_an_error() {
    let (mut world, assets, _) = yard();
    assert!(matches!(
        bake(&World::new(), &assets, &small()),
        Err(BakeError::Empty)
    ));
    assert!(matches!(
        bake(&world, &assets, &settings(1e-4, 1)),
        Err(BakeError::TooLarge)
    ));
    assert!(matches!(
        bake(
            &world,
            &assets,
            &BakeSettings {
                probes: u32::MAX,
                ..small()
            }
        ),
        Err(BakeError::TooLarge)
    ));
    for faulty in [settings(f32::NAN, 1), settings(0.0, 1), settings(0.5, 0)] {
        assert!(matches!(
            bake(&world, &assets, &faulty),
            Err(BakeError::Invalid(_))
        ));
    }
    world.spawn((ProbeVolume {
        size: Vec3::ONE,
        spacing: 0.0,
    },));
    assert!(matches!(
        bake(&world, &assets, &small()),
        Err(BakeError::Invalid(_))
    ));
}

#[test]
fn odd_meshes_bake_without_a_panic() {
    let (mut world, mut assets, _) = yard();
    let triangle = |corners: [Vec3; 3]| Mesh {
        positions: corners.into(),
        ..Default::default()
    };
    let meshes = [
        triangle([Vec3::ZERO; 3]),
        triangle([Vec3::ZERO, Vec3::X, Vec3::X * 2.0]),
        triangle([Vec3::ZERO, Vec3::X * 1e-7, Vec3::Y * 1e-7]),
        Mesh {
            normals: vec![Vec3::NAN; 3],
            lightmap_uvs: vec![Vec2::ZERO; 3],
            ..triangle(Vec3::AXES)
        },
        Mesh {
            indices: vec![0, 1, 9],
            ..triangle(Vec3::AXES)
        },
        Mesh::grid(1.0, 2),
    ];
    for mesh in meshes.map(|mesh| assets.add(mesh)) {
        for scale in [
            Vec3::ONE,
            Vec3::ZERO,
            Vec3::X + Vec3::Y,
            Vec3::NEG_ONE,
            Vec3::NAN,
        ] {
            world.spawn((
                Transform {
                    scale,
                    ..Transform::IDENTITY
                },
                mesh,
            ));
        }
    }
    let bytes = bake(&world, &assets, &small()).unwrap().to_bytes();
    Bake::from_bytes(&bytes)
        .unwrap()
        .apply(&mut world, &mut assets)
        .unwrap();
}

#[test]
fn a_bake_of_other_geometry_or_lights_is_refused() {
    let (world, assets, _) = yard();
    let baked = bake(&world, &assets, &small()).unwrap();
    let after = |change: fn(&mut World, &mut Assets, [Entity; 2])| {
        let (mut world, mut assets, entities) = yard();
        change(&mut world, &mut assets, entities);
        baked.apply(&mut world, &mut assets)
    };
    after(|_, _, _| {}).unwrap();
    let moved = after(|world, _, [block, _]| world.insert_one(block, Transform::IDENTITY).unwrap());
    let reshaped = after(|world, assets, [block, _]| {
        world
            .insert_one(block, assets.add(Mesh::cuboid(Vec3::X + 1.0)))
            .unwrap()
    });
    let added = after(|world, assets, _| _ = world.spawn((assets.add(Mesh::sphere(1.0, 4)),)));
    let unlit = after(|world, _, [_, light]| world.despawn(light).unwrap());
    assert!(matches!(
        moved,
        Err(BakeError::OtherGeometry {
            missing: 1,
            extra: 1
        })
    ));
    assert!(matches!(
        reshaped,
        Err(BakeError::OtherGeometry {
            missing: 1,
            extra: 1
        })
    ));
    assert!(matches!(
        added,
        Err(BakeError::OtherGeometry {
            missing: 0,
            extra: 1
        })
    ));
    assert!(matches!(unlit, Err(BakeError::OtherLights(1))));
}

#[test]
fn saving_replaces_a_file_without_writing_into_it() {
    let ((world, assets, _), folder) = (yard(), tempfile::tempdir().unwrap());
    let (path, link) = (folder.path().join("yard.bake"), folder.path().join("link"));
    std::fs::write(&path, "old").unwrap();
    std::fs::hard_link(&path, &link).unwrap();
    let baked = bake(&world, &assets, &small()).unwrap();
    baked.save(&path).unwrap();
    assert_eq!(
        (Bake::load(&path).unwrap(), std::fs::read(&link).unwrap()),
        (baked.clone(), b"old".into())
    );
    std::fs::create_dir(folder.path().join("taken")).unwrap();
    assert!(matches!(
        baked.save(folder.path().join("taken")),
        Err(BakeError::Io { .. })
    ));
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

#[test]
fn damaged_files_are_errors_and_forged_ones_do_not_panic() {
    let ((mut world, mut assets, _), rng) = (yard(), &mut Rng::with_seed(1));
    let good = bake(&world, &assets, &small()).unwrap().to_bytes();
    let image_end = 20 + u32::from_le_bytes(good[16..20].try_into().unwrap()) as usize;
    for _ in 0..1000 {
        assert!(Bake::from_bytes(&good[..rng.usize(..good.len())]).is_err());
        // Most of a file is texels, so this keeps to the words around them.
        let at = if rng.u8(..4) == 0 {
            rng.usize(..40)
        } else {
            rng.usize(image_end..good.len() - 4)
        } & !3;
        let word = [0, 1, 3, u32::MAX, 1 << 31, 1e30_f32.to_bits(), rng.u32(..)][rng.usize(..7)];
        let mut bytes = good.clone();
        bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
        assert_eq!(Bake::from_bytes(&bytes).is_ok(), bytes == good);
        bytes.truncate(bytes.len() - 4);
        Bake::from_bytes(&sealed(bytes))
            .and_then(|forged| forged.apply(&mut world, &mut assets))
            .ok();
    }
    let newer = [&good[..8], &[3, 0, 0, 0], &good[12..]].concat();
    assert!(matches!(
        Bake::from_bytes(&newer),
        Err(BakeError::Version(3))
    ));
}

/// Each chunk as words, without its length: a tag, and then its body.
fn damage_chunks(chunks: &mut Vec<Vec<u32>>, rng: &mut Rng) {
    let (at, other) = (rng.usize(..chunks.len()), rng.usize(..chunks.len()));
    let floats = [
        -1.0,
        0.5,
        1e-45,
        1e-38,
        1e-20,
        1e19,
        1e30,
        f32::MAX,
        f32::MIN,
        f32::NAN,
    ]
    .map(f32::to_bits);
    let length = chunks[at].len();
    // The first words of a chunk say how to read the rest.
    let (index, tag) = (
        if rng.bool() {
            rng.usize(..length.min(8))
        } else {
            rng.usize(..length)
        },
        chunks[other][0],
    );
    match rng.u8(..16) {
        0 => chunks.swap(at, other),
        1 => chunks.insert(at, chunks[other].clone()),
        2 => drop(chunks.remove(at)),
        3 => chunks[at].resize(1 + rng.usize(..2 * length), 0),
        4 => chunks[at][0] = tag,
        5 | 6 => chunks[at][index] = chunks[at][index].wrapping_add_signed(rng.i32(-2..=2)),
        7 | 8 => chunks[at][index] ^= 1 << rng.u8(..32),
        9 | 10 => {
            chunks[at][index] = rng
                .choice([0, 1, 2, 13, 2048, 1 << 16, 1 << 31, u32::MAX])
                .unwrap()
        }
        _ => chunks[at][index] = rng.choice(floats).unwrap(),
    }
}

#[test]
fn forged_chunks_are_refused_or_give_a_bake_that_saves_and_draws() {
    let (mut rig, (world, assets, _)) = (Rig::new(), yard());
    let camera = (*rig.get::<Transform>(rig.view.camera), *rig.camera());
    (rig.world, rig.assets, rig.size) = (world, assets, (32, 24).into());
    rig.view.camera = rig.world.spawn(camera);
    rig.world.spawn((
        Transform::from_xyz(0.0, 3.0, 0.0),
        TubeLight::default(),
        FullyBaked,
    ));
    rig.world.spawn((
        Transform::from_xyz(1.0, 0.5, 1.0),
        rig.assets.add(Mesh::sphere(0.5, 8)),
        Movable,
    ));
    let good = bake(&rig.world, &rig.assets, &small()).unwrap().to_bytes();
    let words: Vec<u32> = good[12..good.len() - 4]
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .collect();
    let (mut chunks, mut rest) = (Vec::new(), &words[..]);
    while let [tag, length, after @ ..] = rest {
        chunks.push([&[*tag], &after[..*length as usize / 4]].concat());
        rest = &after[*length as usize / 4..];
    }

    let mut applied = 0;
    for seed in 0..rounds(1000) {
        let (mut chunks, rng) = (chunks.clone(), &mut Rng::with_seed(seed));
        (0..rng.u8(1..4)).for_each(|_| damage_chunks(&mut chunks, rng));
        let words = chunks
            .iter()
            .flat_map(|chunk| [&[chunk[0], 4 * chunk.len() as u32 - 4], &chunk[1..]].concat());
        let file = sealed(
            good[..12]
                .iter()
                .copied()
                .chain(words.flat_map(u32::to_le_bytes))
                .collect(),
        );
        let Ok(forged) = Bake::from_bytes(&file) else {
            continue;
        };
        assert_eq!(
            Bake::from_bytes(&forged.to_bytes()).unwrap(),
            forged,
            "seed {seed}"
        );
        if forged.apply(&mut rig.world, &mut rig.assets).is_ok() {
            applied += 1;
            assert!(
                applied % 16 != 0 || rig.draw().pixels.iter().all(|pixel| pixel.is_finite()),
                "seed {seed}"
            );
        }
    }
    assert!(
        applied > rounds(1000) / 10,
        "the damage is too heavy to reach past the parser"
    );
}

/// The file is put together as `docs/baking.md` says, so this fails if version 1 ever changes its
/// meaning.
#[test]
fn a_file_of_version_1_lights_its_triangle() {
    let words = |words: &[u32]| {
        words
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect::<Vec<u8>>()
    };
    let floats = |floats: &[f32]| words(bytemuck::cast_slice(floats));
    let chunk = |tag: &[u8], body: Vec<u8>| [tag, &words(&[body.len() as u32]), &body].concat();
    let corners = [-4.0, 0.0, 4.0, 4.0, 0.0, 4.0, 0.0, 0.0, -4.0];
    let (black, orange) = ([0, 0], [0x3800_3c00, 0]);
    let image = [
        words(&[3, 1]),
        floats(&[0.5]),
        words([black, black, orange].as_flattened()),
    ];
    let sheet = [
        words(&[1, crc32fast::hash(&floats(&corners)), 1, 1]),
        floats(&[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 2.0, 0.0]),
        words(&[1, 0]),
        floats(&[1.5, 0.5].repeat(3)),
    ];
    let chunks = [
        chunk(b"IMAG", image.concat()),
        chunk(b"note", b"skip".into()),
        chunk(b"SHET", sheet.concat()),
    ];
    let file = sealed([b"\x89BAKE\r\n\x1a".into(), words(&[1]), chunks.concat()].concat());

    let mut rig = Rig::overhead(1.0);
    let triangle = Mesh {
        positions: corners.chunks(3).map(Vec3::from_slice).collect(),
        ..Default::default()
    };
    rig.add(
        triangle,
        matte(Vec3::ONE),
        Transform::from_xyz(0.0, 2.0, 0.0),
    );
    Bake::from_bytes(&file)
        .unwrap()
        .apply(&mut rig.world, &mut rig.assets)
        .unwrap();
    assert_near(
        rig.draw().center(),
        Vec3::new(0.5, 0.25, 0.0) * EXPOSURE,
        0.005,
    );
}
