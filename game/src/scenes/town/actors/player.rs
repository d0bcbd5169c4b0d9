//! The lamplighter. His lantern and its lights are his children, so they follow his hand.

use lampwick::{
    Appearance, Mesh, Name, Parent, PointLight, SpotLight, Transform,
    glam::{Quat, Vec2, Vec3, vec3},
    hecs::Entity,
};

use crate::{
    scenes::town::{
        map,
        rules::Round,
        scenery::{
            mason::{Mason, SHADOWLESS},
            palette::{IRON, Palette},
        },
    },
    stage::Stage,
};

const LANTERN: Vec3 = vec3(0.28, 1.15, -0.7);
const FLAME: Vec3 = vec3(1.0, 0.78, 0.48);
/// Radians of his swaying for each metre walked.
const GAIT: f32 = 2.2;

pub struct Player {
    body: Entity,
    last_position: Vec2,
    walked: f32,
}

impl Player {
    pub fn spawn(stage: &mut Stage, palette: &Palette) -> Self {
        let (body, mut mason) = (stage.world.spawn((Transform::IDENTITY,)), Mason::default());
        figure(&mut mason, palette);
        mason.finish(stage, Some(body));

        let Stage { world, assets, .. } = stage;
        let (hand, (quad, haze, billboard)) = (Transform::from_translation(LANTERN), palette.halo);
        let beam = SpotLight {
            color: FLAME,
            intensity: 260.0,
            range: 13.0,
            radius: 0.3,
            inner_angle: 0.2,
            outer_angle: 0.55,
            cast_shadows: true,
            ..Default::default()
        };
        world.spawn((
            hand.looking_along(vec3(0.0, -0.16, -1.0)),
            Parent(body),
            beam,
            Name("lantern's beam".into()),
        ));
        let spill = PointLight {
            color: FLAME,
            intensity: 5.0,
            range: 5.0,
            ..Default::default()
        };
        let shine = Appearance {
            emission: FLAME * 8.0,
            ..SHADOWLESS
        };
        let glass = assets.add(Mesh::cylinder(0.08, 0.2, 6));
        world.spawn((
            hand,
            Parent(body),
            spill,
            glass,
            palette.glass,
            shine,
            Name("lantern".into()),
        ));
        let halo = Appearance {
            tint: FLAME,
            ..SHADOWLESS
        };
        world.spawn((
            hand.with_scale(Vec3::splat(1.6)),
            Parent(body),
            quad,
            haze,
            billboard,
            halo,
        ));
        Self {
            body,
            last_position: map::START,
            walked: 0.0,
        }
    }

    pub fn update(&mut self, stage: &mut Stage, round: &Round) {
        self.walked += round
            .position
            .distance(std::mem::replace(&mut self.last_position, round.position));
        let sway = (GAIT * self.walked).sin();
        let mut place = Transform::from_translation(
            map::on_ground(round.position) + Vec3::Y * 0.06 * sway.abs(),
        )
        .looking_along(vec3(round.facing.x, 0.0, round.facing.y));
        place.rotation *= Quat::from_rotation_z(0.05 * sway);
        stage.place(self.body, place);
    }
}

/// His body and clothes, facing −Z.
fn figure(mason: &mut Mason, palette: &Palette) {
    let [coat, scarf, skin, felt] = [
        vec3(0.55, 0.07, 0.05),
        vec3(0.85, 0.65, 0.25),
        vec3(0.8, 0.52, 0.38),
        vec3(0.05, 0.05, 0.07),
    ]
    .map(|color| palette.matte.tinted(color));
    for x in [-0.13, 0.13] {
        mason.block(felt, vec3(x, 0.0, -0.03), vec3(0.15, 0.4, 0.24));
    }
    mason.turn(
        coat,
        Vec3::ZERO,
        10,
        &[
            (0.0, 0.3),
            (0.42, 0.3),
            (0.27, 0.98),
            (0.4, 0.98),
            (0.26, 1.35),
            (0.1, 1.45),
        ],
    );
    mason.turn(
        scarf,
        Vec3::ZERO,
        10,
        &[(0.17, 1.38), (0.2, 1.44), (0.12, 1.52)],
    );
    mason.shape(skin, &Mesh::sphere(0.16, 10), |at| at + Vec3::Y * 1.61);
    mason.turn(
        felt,
        Vec3::Y * 1.69,
        10,
        &[
            (0.0, 0.0),
            (0.28, 0.0),
            (0.16, 0.04),
            (0.17, 0.26),
            (0.0, 0.26),
        ],
    );

    let (shoulder, hand) = (vec3(0.25, 1.25, -0.05), LANTERN + Vec3::Y * 0.24);
    let arm = Transform::from_translation(shoulder.midpoint(hand)).looking_at(hand);
    let sleeve = Mesh::cuboid(vec3(0.11, 0.11, shoulder.distance(hand)));
    mason.shape(coat, &sleeve, |at| arm.translation + arm.rotation * at);
    mason.turn(
        palette.iron.tinted(IRON),
        LANTERN,
        6,
        &[(0.0, 0.1), (0.12, 0.1), (0.0, 0.22)],
    );
    mason.turn(
        palette.iron.tinted(IRON),
        LANTERN,
        6,
        &[(0.0, -0.14), (0.1, -0.14), (0.1, -0.1), (0.0, -0.1)],
    );
}
