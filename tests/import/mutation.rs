//! Damages valid files at random. Each must then load into something sound, or fail in one line.

use fastrand::Rng;
use image::ImageFormat::{Jpeg, Png, WebP};
use lampwick::{Animator, Handle, Mesh, Model, animate};
use serde_json::{Value, json};

use super::{animation, builder::*, codecs, meshes, nodes};

/// Set `LAMPWICK_MUTATIONS` for a longer search.
fn rounds() -> u64 {
    std::env::var("LAMPWICK_MUTATIONS").map_or(6000, |rounds| rounds.parse().unwrap())
}

fn damage_json(json: &mut Value, rng: &mut Rng) {
    let child = match json {
        Value::Object(fields) => rng.choice(fields.values_mut()),
        Value::Array(items) => rng.choice(items.iter_mut()),
        _ => None,
    };
    match child {
        Some(child) if rng.u8(..12) > 0 => damage_json(child, rng),
        _ => {
            let shapes = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT3", "MAT4"];
            *json = match (&json, rng.u8(..8)) {
                (Value::String(_), _) => json!(rng.choice(shapes)),
                (Value::Array(items), _) => json!([&items[..], &items[..]].concat()[rng.usize(..=2 * items.len())..]),
                (_, 0) => Value::Null,
                (_, 1) => json!(rng.choice([1 << 31, u32::MAX])),
                (_, 2) => json!(rng.u32(I8..=F32)),
                (_, 3) => json!(rng.u32(..64)),
                _ => json!(rng.u32(..7)),
            }
        }
    }
}

fn damage_bytes(bytes: &mut [u8], rng: &mut Rng) {
    bytes[rng.usize(..bytes.len())] = rng.u8(..);
}

#[test]
fn no_damage_panics() {
    let images = [image(Png, [9; 4]), image(Jpeg, [9; 4]), image(WebP, [9; 4]), codecs::ktx2(4)];
    let mut files = vec![nodes::instanced(), nodes::skinned(), meshes::sparse(), animation::morphing()];
    files.extend([codecs::draco(), codecs::meshopt("TRIANGLES")]);
    files.extend(images.map(|image| Gltf::with_image(&image)));

    let mut loaded = 0;
    for seed in 0..rounds() {
        let mut rng = Rng::with_seed(seed);
        let mut file = rng.choice(&files).unwrap().clone();
        for _ in 0..rng.u8(1..3) {
            if rng.u8(..3) == 0 {
                damage_bytes(&mut file.binary, &mut rng)
            } else {
                damage_json(&mut file.json, &mut rng)
            }
        }
        let mut bytes = file.glb();
        if rng.u8(..8) == 0 {
            damage_bytes(&mut bytes, &mut rng);
        }
        match Model::from_bytes(&bytes).map(Spawned::new) {
            Ok(Spawned { mut world, assets, .. }) => {
                loaded += 1;
                world.query_mut::<&mut Animator>().into_iter().for_each(|animator| animator.play(0));
                animate(&mut world, 2.0);
                for &mesh in world.query_mut::<&Handle<Mesh>>() {
                    assert_eq!(assets.get(mesh).unwrap().validate(), Ok(()), "seed {seed}");
                }
            }
            Err(error) => assert_eq!(error.to_string().lines().count(), 1, "seed {seed}"),
        }
    }
    assert!(loaded > rounds() / 10, "the damage is too heavy to reach past the parser");
}
