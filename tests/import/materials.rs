use std::f32::consts::FRAC_PI_2;

use image::ImageFormat::Png;
use lampwick::{
    AlphaMode, Filter, Material, Sampler, Shading, Wrap,
    glam::{Vec2, Vec3, vec2, vec3},
};
use serde_json::{Value, json};

use super::builder::*;

/// A triangle with this material, and textures whose bytes are their indices.
fn with_material(material: Value) -> Gltf {
    let mut file = Gltf::triangle();
    (0..11).for_each(|index| _ = file.texture(&image(Png, [index; 4])));
    file.with("/materials/0", material)
}

#[test]
fn the_default_material_is_rough_white_metal() {
    let expected = Material {
        albedo: Vec3::ONE,
        metallic: 1.0,
        roughness: 1.0,
        ..Default::default()
    };
    assert_eq!(*Gltf::triangle().spawn().material(), expected);
    let unused = Gltf::triangle().with("/materials/0/doubleSided", true);
    assert_eq!(
        *unused
            .with("/meshes/0/primitives/0/material", ())
            .spawn()
            .material(),
        expected
    );
}

#[test]
fn an_unlit_material_leaves_out_its_emissive_fallback() {
    let file = with_material(
        json!({"emissiveFactor": [1, 0.5, 0], "extensions": {"KHR_materials_unlit": {}}}),
    );
    let material = file.spawn().material().clone();
    assert_eq!(
        (material.shading, material.albedo, material.emission),
        (Shading::Unlit, Vec3::ONE, Vec3::ZERO)
    );
}

#[test]
fn factors_reach_their_fields() {
    let file = with_material(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.5, "roughnessFactor": 0.6},
        "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "MASK",
        "doubleSided": true,
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 8},
            "KHR_materials_ior": {"ior": 1.3},
            "KHR_materials_specular": {"specularFactor": 0.7, "specularColorFactor": [0, 2, 0]},
            "KHR_materials_clearcoat": {"clearcoatFactor": 0.8, "clearcoatRoughnessFactor": 0.9},
            "KHR_materials_transmission": {"transmissionFactor": 0.25},
        },
    }));
    let expected = Material {
        albedo: vec3(0.1, 0.2, 0.3),
        opacity: 0.4,
        alpha_mode: AlphaMode::Mask(0.5),
        metallic: 0.5,
        roughness: 0.6,
        emission: vec3(8.0, 4.0, 0.0),
        double_sided: true,
        specular: 0.7,
        specular_color: vec3(0.0, 2.0, 0.0),
        ior: 1.3,
        clearcoat: 0.8,
        clearcoat_roughness: 0.9,
        transmission: 0.25,
        ..Default::default()
    };
    assert_eq!(*file.spawn().material(), expected);
    let alpha_mode =
        |key, value: Value| file.clone().with(key, value).spawn().material().alpha_mode;
    assert_eq!(
        alpha_mode("/materials/0/alphaCutoff", 0.2.into()),
        AlphaMode::Mask(0.2)
    );
    assert_eq!(
        alpha_mode("/materials/0/alphaMode", "BLEND".into()),
        AlphaMode::Blend
    );
}

#[test]
fn textures_reach_their_maps() {
    let scene = with_material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}},
        "normalTexture": {"index": 2, "scale": 0.5},
        "occlusionTexture": {"index": 3, "strength": 0.25, "texCoord": 1},
        "emissiveTexture": {"index": 4},
        "extensions": {
            "KHR_materials_specular": {"specularTexture": {"index": 5}, "specularColorTexture": {"index": 6}},
            "KHR_materials_clearcoat": {
                "clearcoatTexture": {"index": 7},
                "clearcoatRoughnessTexture": {"index": 8},
                "clearcoatNormalTexture": {"index": 9},
            },
            "KHR_materials_transmission": {"transmissionTexture": {"index": 10}},
        },
    }))
    .spawn();
    let maps = &scene.material().maps;
    let core = [
        maps.albedo,
        maps.metallic_roughness,
        maps.normal,
        maps.occlusion,
        maps.emission,
    ];
    let coat = [
        maps.clearcoat,
        maps.clearcoat_roughness,
        maps.clearcoat_normal,
    ];
    let all = [
        &core[..],
        &[maps.specular, maps.specular_color],
        &coat,
        &[maps.transmission],
    ]
    .concat();
    assert_eq!(
        all.into_iter()
            .map(|map| scene.pixels(map)[0][0])
            .collect::<Vec<_>>(),
        Vec::from_iter(0..11)
    );
    let (normal, occlusion) = (maps.normal.unwrap(), maps.occlusion.unwrap());
    assert_eq!(
        (
            normal.strength,
            normal.uv_set,
            occlusion.strength,
            occlusion.uv_set
        ),
        (0.5, 0, 0.25, 1)
    );
}

#[test]
fn a_texture_transform_scales_then_turns_then_moves() {
    // It shows the image's lower left quarter, turned clockwise.
    let transform =
        json!({"offset": [0, 1], "rotation": FRAC_PI_2, "scale": [0.5, 0.5], "texCoord": 1});
    let info =
        json!({"index": 0, "texCoord": 0, "extensions": {"KHR_texture_transform": transform}});
    let map = with_material(json!({"emissiveTexture": info}))
        .spawn()
        .material()
        .maps
        .emission
        .unwrap();
    assert!(
        map.transform
            .transform_point2(Vec2::X)
            .abs_diff_eq(vec2(0.0, 0.5), 1e-6)
    );
    assert!(
        map.transform
            .transform_point2(Vec2::Y)
            .abs_diff_eq(vec2(0.5, 1.0), 1e-6)
    );
    assert_eq!(map.uv_set, 1);
}

#[test]
fn a_later_set_of_coordinates_takes_an_unused_place() {
    let material =
        json!({"emissiveTexture": {"index": 0}, "occlusionTexture": {"index": 0, "texCoord": 3}});
    let mut file = with_material(material);
    file.attribute("TEXCOORD_3", F32, "VEC2", &[Vec2::ONE; 3]);
    let scene = file.spawn();
    let [emission, occlusion] = [
        scene.material().maps.emission,
        scene.material().maps.occlusion,
    ]
    .map(Option::unwrap);
    assert_eq!(scene.mesh().uvs[occlusion.uv_set], [Vec2::ONE; 3]);
    assert_eq!((emission.uv_set, emission.texture), (0, occlusion.texture));
    let third = file.with(
        "/materials/0/normalTexture",
        json!({"index": 0, "texCoord": 1}),
    );
    assert!(third.spawn().warnings.contains("more than two sets"));
}

#[test]
fn samplers_keep_their_wrapping_and_filters() {
    use Filter::{Linear, Nearest};
    let sampler = |json: Value| {
        let file = Gltf::with_image(&image(Png, [0; 4]))
            .with("/samplers", [json])
            .with("/textures/0/sampler", 0);
        file.spawn().material().maps.albedo.unwrap().sampler
    };
    assert_eq!(sampler(json!({})), Sampler::default());
    let blocky = Sampler {
        wrap: [Wrap::Clamp, Wrap::Mirror],
        magnify: Nearest,
        ..Default::default()
    };
    assert_eq!(
        sampler(json!({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728})),
        blocky
    );
    let found =
        [9728, 9729, 9984, 9985, 9986, 9987].map(|code| sampler(json!({"minFilter": code})));
    assert_eq!(
        found.map(|sampler| sampler.minify),
        [Nearest, Linear, Nearest, Linear, Nearest, Linear]
    );
    let mipmaps = [
        None,
        None,
        Some(Nearest),
        Some(Nearest),
        Some(Linear),
        Some(Linear),
    ];
    assert_eq!(found.map(|sampler| sampler.mipmaps), mipmaps);
}

#[test]
fn specular_glossiness_keeps_its_reflectance_and_gloss() {
    const GLOSSY: &str = "/materials/0/extensions/KHR_materials_pbrSpecularGlossiness";
    let factors = json!({"diffuseFactor": [1, 0, 0, 0.5], "specularFactor": [0.5, 0.2, 0], "glossinessFactor": 0.4});
    let mut file = Gltf::triangle().with(GLOSSY, factors);
    let plain = file.spawn().material().clone();
    assert_eq!(
        (plain.albedo, plain.opacity, plain.metallic, plain.roughness),
        (Vec3::X, 0.5, 0.0, 0.6)
    );
    let reflectance = plain.specular_color * ((plain.ior - 1.0) / (plain.ior + 1.0)).powi(2);
    assert!(reflectance.abs_diff_eq(vec3(0.5, 0.2, 0.0), 0.005));

    let texture = file.texture(&image(Png, [10, 20, 30, 200]));
    let scene = file
        .with(
            &format!("{GLOSSY}/specularGlossinessTexture/index"),
            texture,
        )
        .spawn();
    let Material {
        roughness, maps, ..
    } = scene.material();
    assert_eq!(
        (*roughness, scene.pixels(maps.metallic_roughness)[0][1]),
        (1.0, 255 - 80)
    );
    assert_eq!(scene.pixels(maps.specular_color)[0], [10, 20, 30, 200]);
}

#[test]
fn what_is_ignored_is_reported() {
    let file =
        with_material(json!({"emissiveTexture": {"index": 0}})).with("/textures/0", json!({}));
    let scene = file
        .with(
            "/extensionsUsed",
            ["KHR_materials_sheen", "KHR_materials_ior"],
        )
        .spawn();
    assert_eq!(scene.material().maps.emission, None);
    assert!(
        scene.warnings.contains("KHR_materials_sheen")
            && scene.warnings.contains("texture 0 has no image")
    );
    assert_eq!(scene.warnings.lines().count(), 2);
}
