//! Materials and meshes, under one lamp.

use anyhow::Result;
use lampwick::{
    AlphaMode, CustomSurface, Map, Maps, Material, Mesh, MorphTarget, MorphWeights, Shading, Skin,
    SurfaceShader, Texture, Transform,
    glam::{Affine3A, Quat, Vec2, Vec3, Vec4, vec3},
};

use crate::commands::check::{
    floor::{SIDE, add, empty_stage, hang_lamp, lay, matte},
    formulas::decoded,
    trial::Trial,
};

const ORANGE: Vec3 = vec3(0.9, 0.5, 0.2);

pub fn classes() -> Result<Trial> {
    let mut stage = empty_stage();
    let plastic = Material {
        albedo: ORANGE,
        roughness: 0.4,
        ..Default::default()
    };
    let materials = [
        Material {
            shading: Shading::Unlit,
            ..plastic.clone()
        },
        Material {
            shading: Shading::BlinnPhong {
                specular: Vec3::splat(0.2),
                shininess: 32.0,
            },
            ..plastic.clone()
        },
        Material {
            metallic: 1.0,
            ..plastic.clone()
        },
        Material {
            clearcoat: 1.0,
            clearcoat_roughness: 0.2,
            ..plastic.clone()
        },
        plastic,
    ];
    lay(&mut stage, materials.clone());
    let lamp = hang_lamp(&mut stage);
    Ok(Trial::new(stage, 0.03, move |at| {
        Some(lamp(at.ground).on(at.strip(materials.each_ref())?, at.to_eye))
    }))
}

/// A fine chequer that mipmaps must bring to its mean, a tilted normal and a glow.
pub fn textures() -> Result<Trial> {
    const SQUARES: [[u8; 3]; 2] = [[255, 64, 128], [32, 192, 128]];
    const TILT: [u8; 3] = [200, 128, 232];
    const GLOW: [u8; 3] = [30, 60, 120];
    let mut stage = empty_stage();
    let mut chequer = |squares: [[u8; 3]; 2]| {
        let texture = Texture::from_fn(512, 512, |x, y| {
            let [red, green, blue] = squares[(x + y) as usize % 2];
            [red, green, blue, 255]
        });
        Some(Map::from(stage.assets.add(texture)))
    };
    let (albedo, normal, emission) = (chequer(SQUARES), chequer([TILT; 2]), chequer([GLOW; 2]));
    let maps = Maps {
        albedo,
        normal,
        emission,
        ..Default::default()
    };
    lay(
        &mut stage,
        [Material {
            maps,
            emission: Vec3::ONE,
            ..matte(Vec3::ONE)
        }],
    );
    let lamp = hang_lamp(&mut stage);
    let bent = Vec3::from(TILT.map(f32::from)) / 127.5 - 1.0;
    let (albedo, normal) = (
        decoded(SQUARES[0]).midpoint(decoded(SQUARES[1])),
        vec3(bent.x, bent.z, -bent.y).normalize(),
    );
    Ok(Trial::new(stage, 0.03, move |at| {
        Some(lamp(at.ground).on_white_facing(normal) * albedo + decoded(GLOW))
    }))
}

/// Blended, added and glass strips, just over a grey floor.
pub fn blending() -> Result<Trial> {
    const GREY: Vec3 = Vec3::splat(0.5);
    const OPACITY: f32 = 0.25;
    let mut stage = empty_stage();
    lay(&mut stage, [matte(GREY)]);
    let film = |alpha_mode| Material {
        alpha_mode,
        opacity: OPACITY,
        ..matte(ORANGE)
    };
    let glass = Material {
        albedo: ORANGE,
        transmission: 1.0,
        specular: 0.0,
        ..Default::default()
    };
    for strip in lay(
        &mut stage,
        [film(AlphaMode::Blend), film(AlphaMode::Add), glass],
    ) {
        stage.edit(strip, |place: &mut Transform| place.translation.y = 0.002);
    }
    let lamp = hang_lamp(&mut stage);
    Ok(Trial::new(stage, 0.02, move |at| {
        let albedo = at.strip([
            GREY.lerp(ORANGE, OPACITY),
            GREY + ORANGE * OPACITY,
            GREY * ORANGE,
        ])?;
        Some(lamp(at.ground).on_white() * albedo)
    }))
}

/// A small, upright square, which a morph target stretches and a joint lays down to be the floor.
pub fn deformation() -> Result<Trial> {
    let mut stage = empty_stage();
    let mut mesh = Mesh::quad(Vec2::splat(SIDE / 4.0));
    let positions = mesh.positions.iter().map(|&corner| 6.0 * corner).collect();
    mesh.morph_targets = vec![MorphTarget {
        positions,
        ..Default::default()
    }];
    (mesh.joints, mesh.weights) = mesh
        .positions
        .iter()
        .map(|_| ([1, 0, 0, 0], Vec4::X))
        .unzip();
    let turns = [Quat::IDENTITY, Quat::from_rotation_arc(Vec3::Z, Vec3::Y)];
    let joints = turns.map(|turn| {
        stage
            .world
            .spawn((Transform::IDENTITY.with_rotation(turn),))
    });
    let skin = Skin {
        joints: joints.into(),
        inverse_binds: [Affine3A::IDENTITY; 2].into(),
    };
    let floor = add(&mut stage, mesh, matte(Vec3::ONE), Transform::IDENTITY);
    stage.world.insert(floor, (skin, MorphWeights(vec![0.5])))?;
    let lamp = hang_lamp(&mut stage);
    Ok(Trial::new(stage, 0.01, move |at| {
        Some(lamp(at.ground).on_white())
    }))
}

/// A sunken floor that its own shader lifts and paints.
pub fn custom() -> Result<Trial> {
    const SOURCE: &str = "
        var<uniform> lift: f32;

        fn displace(vertex: Vertex) -> Vertex {
            var out = vertex;
            out.position.y += lift;
            return out;
        }

        fn surface(at: Fragment, base: Surface) -> Surface {
            var out = base;
            out.albedo = 0.6 + 0.05 * at.position;
            return out;
        }";
    let mut stage = empty_stage();
    let mut custom =
        CustomSurface::new(stage.assets.add(SurfaceShader::new("check.wgsl", SOURCE)?));
    custom.set("lift", 0.5);
    let [floor] = lay(
        &mut stage,
        [Material {
            custom: Some(custom),
            ..matte(Vec3::ONE)
        }],
    );
    stage.place(floor, Transform::from_xyz(0.0, -0.5, 0.0));
    let lamp = hang_lamp(&mut stage);
    Ok(Trial::new(stage, 0.02, move |at| {
        Some(lamp(at.ground).on_white() * (0.6 + 0.05 * at.ground))
    }))
}
