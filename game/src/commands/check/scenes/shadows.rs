//! A card that the camera doesn't see, between the floor and a red sun, a green lamp and a blue
//! spot.

use anyhow::Result;
use lampwick::{
    DirectionalLight, Layers, Material, Mesh, PointLight, ShadowFilter, SpotLight, Transform,
    glam::{Vec2, Vec3, vec3},
};

use crate::commands::check::{
    floor::{add, white_stage},
    formulas::Beam,
    trial::Trial,
};

const HEIGHT: f32 = 1.0;
const SIDE: f32 = 2.0;
/// How near the card's edge a ray may pass and still be wholly lit or wholly dark.
const PENUMBRA: f32 = 0.2;

pub fn filtered(filter: ShadowFilter) -> Result<Trial> {
    let mut stage = white_stage();
    stage.settings.shadows.filter = filter;
    let material = Material {
        double_sided: true,
        ..Default::default()
    };
    let card = add(
        &mut stage,
        Mesh::plane(Vec2::splat(SIDE)),
        material,
        Transform::from_xyz(0.0, HEIGHT, 0.0),
    );
    stage.world.insert_one(card, Layers(2))?;
    stage.world.insert_one(stage.camera, Layers::FIRST)?;

    let slant = Transform::IDENTITY.looking_along(vec3(0.3, -1.0, 0.8));
    let (left, right) = (
        Transform::from_xyz(-2.0, 3.0, 0.0),
        Transform::from_xyz(2.0, 4.0, 0.5).looking_at(Vec3::ZERO),
    );
    let sun = DirectionalLight {
        color: Vec3::X,
        ..Default::default()
    };
    let point = PointLight {
        color: Vec3::Y,
        cast_shadows: true,
        ..Default::default()
    };
    let spot = SpotLight {
        color: Vec3::Z,
        cast_shadows: true,
        ..Default::default()
    };
    stage.world.spawn((slant, sun));
    stage.world.spawn((left, point));
    stage.world.spawn((right, spot));
    Ok(Trial::new(stage, 0.02, move |at| {
        let shadowed = |beam: Beam| {
            let clearance = at.crossing(beam.to_light, HEIGHT).abs().max_element() - SIDE / 2.0;
            (clearance.abs() > PENUMBRA).then(|| beam.on_white() * f32::from(clearance > 0.0))
        };
        let (point, spot) = (
            Beam::of_point(&left, &point, at.ground),
            Beam::of_spot(&right, &spot, at.ground),
        );
        [Beam::of_sun(&slant, &sun), point, spot]
            .into_iter()
            .map(shadowed)
            .sum()
    }))
}
