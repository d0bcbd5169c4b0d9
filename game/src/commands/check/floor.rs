//! What every scene is built on: a square floor in strips, seen from above and in front.

use lampwick::{
    Effects, Material, Mesh, PointLight, Ray, Shading, ToneCurve, Transform,
    glam::{Vec2, Vec3, vec2, vec3},
    hecs::Entity,
};

use super::formulas::Beam;
use crate::stage::Stage;

/// The floor's width and depth, in metres.
pub const SIDE: f32 = 8.0;
pub const EYE: Vec3 = vec3(0.0, 6.0, 4.0);
/// A pixel this near the edge of a strip may fall either way.
const MARGIN: f32 = 0.03;

/// A stage whose camera shows luminance as it is: an exposure of one, no tone curve and no effects.
pub fn empty_stage() -> Stage {
    let mut stage = Stage::default();
    stage.place(
        stage.camera,
        Transform::from_translation(EYE).looking_at(Vec3::ZERO),
    );
    stage.edit_camera(|camera| camera.ev100 = -1.2_f32.log2());
    (stage.settings.tone_curve, stage.settings.effects) = (ToneCurve::None, Effects::NONE);
    stage
}

pub fn add(stage: &mut Stage, mesh: Mesh, material: Material, place: Transform) -> Entity {
    stage
        .world
        .spawn((place, stage.assets.add(mesh), stage.assets.add(material)))
}

/// Lays a strip of each material, from left to right.
pub fn lay<const N: usize>(stage: &mut Stage, materials: [Material; N]) -> [Entity; N] {
    let width = SIDE / N as f32;
    let mut middle = -(SIDE + width) / 2.0;
    materials.map(|material| {
        middle += width;
        add(
            stage,
            Mesh::plane(vec2(width, SIDE)),
            material,
            Transform::from_xyz(middle, 0.0, 0.0),
        )
    })
}

/// A stage with a floor that is white and matte all over.
pub fn white_stage() -> Stage {
    let mut stage = empty_stage();
    lay(&mut stage, [matte(Vec3::ONE)]);
    stage
}

/// Hangs a lamp over the floor, and returns what it sends to each point.
pub fn hang_lamp(stage: &mut Stage) -> impl Fn(Vec3) -> Beam + use<> {
    let (place, lamp) = (Transform::from_xyz(0.5, 4.0, -2.0), PointLight::default());
    stage.world.spawn((place, lamp));
    move |at| Beam::of_point(&place, &lamp, at)
}

pub fn matte(albedo: Vec3) -> Material {
    Material {
        shading: Shading::Lambert,
        albedo,
        ..Default::default()
    }
}

pub fn glowing(emission: Vec3) -> Material {
    Material {
        emission,
        ..matte(Vec3::ZERO)
    }
}

/// What a pixel sees of the floor.
#[derive(Clone, Copy)]
pub struct Sight {
    pub ground: Vec3,
    pub to_eye: Vec3,
}

impl Sight {
    pub fn along(ray: Ray) -> Option<Self> {
        let ground = ray.hit_plane(Vec3::ZERO, Vec3::Y)?;
        (ground.abs().max_element() < SIDE / 2.0 - MARGIN).then_some(Self {
            ground,
            to_eye: -ray.direction,
        })
    }

    /// The item of `each` for the strip that is seen, or `None` near a strip's edge.
    pub fn strip<T, const N: usize>(self, each: [T; N]) -> Option<T> {
        let width = SIDE / N as f32;
        let [left, right] =
            [-MARGIN, MARGIN].map(|nudge| ((self.ground.x + nudge + SIDE / 2.0) / width) as usize);
        each.into_iter().nth(left).filter(|_| left == right)
    }

    /// The direction that a mirror would show.
    pub fn reflected(self) -> Vec3 {
        self.to_eye * vec3(-1.0, 1.0, -1.0)
    }

    /// Where a ray from here crosses a height, as x and z.
    pub fn crossing(self, direction: Vec3, height: f32) -> Vec2 {
        let point = self.ground + direction * (height / direction.y);
        vec2(point.x, point.z)
    }
}
