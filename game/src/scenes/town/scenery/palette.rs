//! What the town is made of. Vertex colours tint these few materials, so a house takes few draws.

use lampwick::{
    AlphaMode, Assets, Billboard, Handle, Map, Material, Mesh, Sampler, Shading,
    glam::{Affine2, Vec2, Vec3, vec3},
};

use super::textures::{self, Pattern};

pub const IRON: Vec3 = vec3(0.03, 0.035, 0.04);
pub const STONE: Vec3 = vec3(0.5, 0.47, 0.44);
pub const PAVING: Vec3 = vec3(0.4, 0.39, 0.4);
pub const TIMBER: Vec3 = vec3(0.06, 0.035, 0.022);

#[derive(Clone, Copy, PartialEq)]
pub struct Surface {
    pub material: Handle<Material>,
    /// False for detail that lies flat on a wall, which is most of a house's triangles.
    pub cast_shadows: bool,
}

impl Surface {
    pub fn tinted(self, color: Vec3) -> Paint {
        Paint {
            surface: self,
            color,
        }
    }
}

/// A surface, and the vertex colour that tints it.
#[derive(Clone, Copy)]
pub struct Paint {
    pub surface: Surface,
    pub color: Vec3,
}

#[derive(Clone, Copy)]
pub struct Palette {
    pub cobbles: Surface,
    pub masonry: Surface,
    pub tiles: Surface,
    pub plaster: Surface,
    pub grass: Surface,
    pub water: Surface,
    /// Wood, cloth and leaves.
    pub matte: Surface,
    /// The matte material, for what is too thin to cast a shadow.
    pub trim: Surface,
    pub iron: Surface,
    /// From dark to brightly lit.
    pub windows: [Surface; 3],
    /// A clock's lit face.
    pub dial: Surface,
    /// Lamps' glass, which an `Appearance` makes shine.
    pub glass: Handle<Material>,
    /// A metre-wide haze of light, which an `Appearance` tints.
    pub halo: (Handle<Mesh>, Handle<Material>, Billboard),
}

impl Palette {
    /// How many metres of water pass before its ripples repeat.
    pub const RIPPLE_PERIOD: f32 = 6.0;

    pub fn new(assets: &mut Assets) -> Self {
        let solid = |material| Surface {
            material,
            cast_shadows: true,
        };
        let flat = |material| Surface {
            material,
            cast_shadows: false,
        };
        let white = |roughness| Material {
            albedo: Vec3::ONE,
            roughness,
            ..Default::default()
        };
        // The mason's coordinates are in metres.
        let mut patterned = |pattern: Pattern, side, metres: f32, mut material: Material| {
            let (albedo, normals) = textures::bake(pattern, side);
            let sampler = Sampler {
                anisotropy: 1,
                ..Default::default()
            };
            let transform = Affine2::from_scale(Vec2::splat(metres.recip()));
            let mut map = |texture| {
                Some(Map {
                    sampler,
                    transform,
                    ..assets.add(texture).into()
                })
            };
            (material.maps.albedo, material.maps.normal) = (map(albedo), map(normals));
            assets.add(material)
        };
        // Water shows a mirrored copy of the sky already, so it takes none of the environment's
        // light.
        let water = Material {
            alpha_mode: AlphaMode::Blend,
            opacity: 0.5,
            occlusion: 0.0,
            ..white(0.16)
        };
        let cobbles = patterned(textures::cobbles, 512, 4.0, white(0.42));
        let masonry = patterned(textures::masonry, 256, 2.6, white(0.8));
        let tiles = patterned(textures::tiles, 256, 2.6, white(0.5));
        let plaster = patterned(textures::plaster, 128, 3.0, white(0.9));
        let grass = patterned(textures::grass, 256, 5.0, white(0.9));
        let water = patterned(textures::ripples, 128, Self::RIPPLE_PERIOD, water);

        let panes = assets.add(textures::picture(64, textures::panes));
        let windows = [
            vec3(0.02, 0.035, 0.07),
            vec3(1.9, 0.75, 0.16),
            vec3(3.6, 1.9, 0.55),
        ]
        .map(|emission| {
            let mut window = Material {
                albedo: Vec3::splat(0.02),
                emission,
                roughness: 0.2,
                ..Default::default()
            };
            window.maps.emission = Some(panes.into());
            flat(assets.add(window))
        });
        let mut haze = Material {
            shading: Shading::Unlit,
            alpha_mode: AlphaMode::Add,
            ..white(1.0)
        };
        haze.maps.albedo = Some(assets.add(textures::picture(128, textures::glow)).into());
        let matte = assets.add(white(0.85));
        Self {
            cobbles: solid(cobbles),
            masonry: solid(masonry),
            tiles: solid(tiles),
            plaster: solid(plaster),
            grass: solid(grass),
            water: flat(water),
            matte: solid(matte),
            trim: flat(matte),
            iron: solid(assets.add(Material {
                metallic: 0.4,
                ..white(0.4)
            })),
            windows,
            dial: flat(assets.add(Material {
                emission: vec3(0.9, 0.6, 0.24),
                ..white(0.9)
            })),
            glass: assets.add(Material {
                albedo: Vec3::splat(0.1),
                ..white(0.2)
            }),
            halo: (
                assets.add(Mesh::quad(Vec2::ONE)),
                assets.add(haze),
                Billboard,
            ),
        }
    }
}
