//! Damages valid files at random. Each must then load into something sound, or fail in one line.

use std::f32::consts::PI;

use fastrand::Rng;
use image::ImageFormat::{Jpeg, Png, WebP};
use lampwick::{Animator, Handle, IesProfile, Mesh, Model, animate, glam::Vec3};
use serde_json::{Value, json};

use super::{animation, builder::*, codecs, ies, meshes, nodes};

/// Set `LAMPWICK_MUTATIONS` for a longer search.
pub fn rounds(usual: u64) -> u64 {
    std::env::var("LAMPWICK_MUTATIONS").map_or(usual, |rounds| rounds.parse().unwrap())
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
                (Value::Array(items), _) => {
                    json!([&items[..], &items[..]].concat()[rng.usize(..=2 * items.len())..])
                }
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
    let images = [
        image(Png, [9; 4]),
        image(Jpeg, [9; 4]),
        image(WebP, [9; 4]),
        codecs::ktx2(4),
    ];
    let mut files = vec![
        nodes::instanced(),
        nodes::skinned(),
        meshes::sparse(),
        animation::morphing(),
    ];
    files.extend([codecs::draco(), codecs::meshopt()]);
    files.extend([codecs::ETC1S_FILE, codecs::UASTC_FILE].map(Gltf::with_image));
    files.extend(images.map(|image| Gltf::with_image(&image)));

    let mut loaded = 0;
    for seed in 0..rounds(6000) {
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
            Ok(Spawned {
                mut world, assets, ..
            }) => {
                loaded += 1;
                world
                    .query_mut::<&mut Animator>()
                    .into_iter()
                    .for_each(|animator| animator.play(0));
                animate(&mut world, 2.0);
                for &mesh in world.query_mut::<&Handle<Mesh>>() {
                    assert_eq!(assets.get(mesh).unwrap().validate(), Ok(()), "seed {seed}");
                }
            }
            Err(error) => assert_eq!(error.to_string().lines().count(), 1, "seed {seed}"),
        }
    }
    assert!(
        loaded > rounds(6000) / 10,
        "the damage is too heavy to reach past the parser"
    );
}

/// Accessors of every layout, which often just overrun their views, against a plain reading of the
/// specification.
#[test]
fn an_accessor_is_read_exactly_or_refused() {
    let mut loaded = 0;
    for seed in 0..rounds(3000) {
        let rng = &mut Rng::with_seed(seed);
        let kinds = [
            (I8, 1, 127.0),
            (U8, 1, 255.0),
            (I16, 2, 32767.0),
            (U16, 2, 65535.0),
            (F32, 4, 1.0),
        ];
        let ((code, size, unit), normalized) = (rng.choice(kinds).unwrap(), rng.bool());
        let (count, offset, stride) = (
            rng.usize(1..9),
            rng.usize(..9),
            rng.usize(..20) * rng.usize(..2),
        );
        let (step, sparse) = (if stride == 0 { 3 * size } else { stride }, rng.usize(..3));
        let rows: Vec<u8> = (0..sparse).map(|_| rng.u8(..=count as u8)).collect();
        // No byte has all of an exponent's upper bits set, so every float is finite.
        let mut about = |length: usize| {
            (1..length + rng.usize(..8))
                .map(|_| rng.u8(..) & !0x20)
                .collect::<Vec<_>>()
        };
        let (dense, values) = (
            about(offset + (count - 1) * step + 3 * size),
            about(sparse * 3 * size),
        );

        let number = |bytes: &[u8]| match code {
            I8 => f32::from(bytes[0] as i8),
            U8 => f32::from(bytes[0]),
            I16 => f32::from(bytemuck::pod_read_unaligned::<i16>(bytes)),
            U16 => f32::from(bytemuck::pod_read_unaligned::<u16>(bytes)),
            _ => bytemuck::pod_read_unaligned(bytes),
        };
        let scaled = |value: f32| {
            if normalized && code != F32 {
                (value / unit).max(-1.0)
            } else {
                value
            }
        };
        let element = |bytes: &[u8], at: usize| {
            let numbers: Vec<f32> = bytes
                .get(at..at + 3 * size)?
                .chunks(size)
                .map(number)
                .map(scaled)
                .collect();
            Some(Vec3::from_slice(&numbers))
        };
        let expected = (0..count)
            .map(|row| element(&dense, offset + row * step))
            .collect::<Option<Vec<_>>>();
        let expected = expected
            .filter(|_| step >= 3 * size && rows.is_sorted())
            .and_then(|mut positions| {
                for (index, &row) in rows.iter().enumerate() {
                    *positions.get_mut(usize::from(row))? = element(&values, index * 3 * size)?;
                }
                Some(positions)
            });

        let mut file = Gltf::triangle().with("/meshes/0/primitives/0/mode", 0);
        let [dense, indices, values] = [&dense, &rows, &values].map(|bytes| file.view(bytes));
        file.set(&format!("/bufferViews/{dense}/byteStride"), stride);
        file.json["accessors"][0] = json!({"bufferView": dense, "byteOffset": offset, "componentType": code,
            "normalized": normalized, "count": count, "type": "VEC3"});
        if sparse > 0 {
            let indices = json!({"bufferView": indices, "componentType": U8});
            file.set(
                "/accessors/0/sparse",
                json!({"count": sparse, "indices": indices, "values": {"bufferView": values}}),
            );
        }
        let found = Model::from_bytes(&file.glb())
            .map(|model| Spawned::new(model).mesh().positions.clone());
        loaded += u64::from(found.is_ok());
        assert_eq!(
            found.as_ref().ok(),
            expected.as_ref(),
            "seed {seed}: {found:?}, {}",
            file.json["accessors"][0]
        );
    }
    assert!(loaded > rounds(3000) / 10);
}

fn damage_words(words: &mut Vec<String>, rng: &mut Rng) {
    let odd = "0 -0 1 2 3 -1 90 -90 180 -180 270 360 89.995 90.01 180.01 1e-45 1e-20 1e19 3e38 -3e38 1e39 nan . \u{e9} \x1a";
    let (at, other) = (rng.usize(..words.len()), rng.usize(..words.len()));
    match rng.u8(..12) {
        0 => words.swap(at, other),
        1 => words.insert(at, words[other].clone()),
        2 => drop(words.remove(at)),
        3 | 4 => words[at] = words[other].clone(),
        5 | 6 => words[at] = (720.0 * rng.f32() - 360.0).to_string(),
        _ => {
            words[at] = rng
                .choice(odd.split(' ').collect::<Vec<_>>())
                .unwrap()
                .into()
        }
    }
}

#[test]
fn a_damaged_profile_is_refused_or_agrees_with_its_own_lumens() {
    let planes: [&[f32]; 6] = [
        &[0.0],
        &[0.0, 90.0],
        &[90.0, 180.0, 270.0],
        &[270.0, 0.0, 90.0],
        &[0.0, 120.0, 240.0],
        &[-90.0, 0.0, 90.0],
    ];
    let candela = |vertical: f32, horizontal: f32| 9.0 + vertical - horizontal;
    let mut files: Vec<_> = planes
        .map(|planes| ies::file(1, &[0.0, 60.0, 180.0], planes, candela))
        .into();
    files.extend(
        [2, 3].map(|kind| ies::file(kind, &[-90.0, 0.0, 90.0], &[0.0, 45.0, 90.0], candela)),
    );
    files.push(ies::PLAIN.replace("TILT=NONE", ies::TILTED));
    let even = |index: u16| {
        ies::direction(
            (1.0 - (f32::from(index) + 0.5) / 500.0).acos(),
            f32::from(index) * 2.399963,
        )
    };
    let directions: Vec<_> = (0..1000)
        .map(even)
        .chain(Vec3::AXES)
        .chain([Vec3::NEG_Z, Vec3::ZERO])
        .collect();

    let mut loaded = 0;
    for seed in 0..rounds(6000) {
        let rng = &mut Rng::with_seed(seed);
        let (head, numbers) = rng.choice(&files).unwrap().split_once("TILT").unwrap();
        let (tilt, numbers) = numbers.split_once('\n').unwrap();
        let mut words: Vec<_> = numbers.split_whitespace().map(String::from).collect();
        (0..rng.u8(1..4)).for_each(|_| damage_words(&mut words, rng));
        let mut bytes = format!("{head}TILT{tilt}\n{}", words.join(" ")).into_bytes();
        if rng.u8(..8) == 0 {
            damage_bytes(&mut bytes, rng);
        }
        let text = String::from_utf8_lossy(&bytes);
        match IesProfile::from_bytes(&bytes) {
            Ok(profile) => {
                loaded += 1;
                let shares: Vec<_> = directions
                    .iter()
                    .map(|&it| profile.candela(it) / profile.peak_candela())
                    .collect();
                assert!(
                    shares.iter().all(|share| (0.0..=1.0001).contains(share)),
                    "seed {seed}: {text}"
                );
                let (mean, stated) = (
                    shares[..1000].iter().sum::<f32>() / 1000.0,
                    profile.lumens() / profile.peak_candela(),
                );
                assert!(
                    (mean - stated / (4.0 * PI)).abs() < 0.02,
                    "seed {seed}: {profile:?} has a mean of {mean}: {text}"
                );
            }
            Err(error) => assert!(!error.to_string().contains(char::is_control), "seed {seed}"),
        }
    }
    assert!(
        loaded > rounds(6000) / 10,
        "the damage is too heavy to reach past the parser"
    );
}
