//! The sky, the sun and the moon, from dusk at hour 0 to dawn at hour 1.

use std::f32::consts::{PI, TAU};

use lampwick::{
    AlphaMode, AmbientLight, Appearance, DirectionalLight, Environment, Fog, Handle, Material,
    Mesh, Name, Panorama, Shading, Transform,
    glam::{FloatExt, Vec2, Vec3, ivec2, vec2, vec3},
    hecs::Entity,
};

use crate::{
    scenes::town::scenery::{
        mason::{SHADOWLESS, reflection},
        palette::Palette,
        textures::{self, ramp},
    },
    stage::Stage,
};

const RADIUS: f32 = 900.0;
/// The dome is painted again when the hour has moved this far.
const REPAINT: f32 = 0.002;

/// The colours at some height of the sun.
#[derive(Clone, Copy)]
struct Mood {
    zenith: Vec3,
    horizon: Vec3,
    /// Low in the sky, on the sun's side.
    glow: Vec3,
    ambient: Vec3,
}

const DAY: Mood = Mood {
    zenith: vec3(0.1, 0.2, 0.45),
    horizon: vec3(0.6, 0.42, 0.42),
    glow: vec3(1.0, 0.62, 0.25),
    ambient: vec3(0.26, 0.26, 0.36),
};
const TWILIGHT: Mood = Mood {
    zenith: vec3(0.025, 0.05, 0.17),
    horizon: vec3(0.2, 0.17, 0.36),
    glow: vec3(1.0, 0.38, 0.13),
    ambient: vec3(0.1, 0.13, 0.26),
};
const NIGHT: Mood = Mood {
    zenith: vec3(0.012, 0.02, 0.06),
    horizon: vec3(0.035, 0.06, 0.14),
    glow: vec3(0.04, 0.07, 0.15),
    ambient: vec3(0.06, 0.085, 0.17),
};

impl Mood {
    /// `daylight` is 1 at dusk and dawn, 0 as the sun crosses the horizon, and −1 in the dead of
    /// night.
    fn at(daylight: f32) -> Self {
        let (other, share) = (if daylight > 0.0 { DAY } else { NIGHT }, daylight.abs());
        let mix = |part: fn(Self) -> Vec3| part(TWILIGHT).lerp(part(other), share);
        Self {
            zenith: mix(|m| m.zenith),
            horizon: mix(|m| m.horizon),
            glow: mix(|m| m.glow),
            ambient: mix(|m| m.ambient),
        }
    }

    /// The lower half mirrors the upper, for the canal to show.
    fn color(&self, direction: Vec3, sun: Vec3) -> Vec3 {
        let height = direction.y.abs();
        let sunward = (0.5 + 0.5 * direction.dot(sun)).powi(5);
        self.zenith
            .lerp(self.horizon, (-5.0 * height).exp())
            .lerp(self.glow, sunward * (-7.0 * height).exp())
    }
}

pub struct Sky {
    dome: Handle<Mesh>,
    painted_hour: f32,
    /// The sun while it is up, and the moon while it isn't. One set of cascades serves both.
    key: Entity,
    /// The glow of the sky, which gives shape to what the key doesn't reach, and a sheen to stone
    /// and metal. It is turned and dimmed rather than painted again, which would have it
    /// prefiltered again.
    fill: Entity,
    ambient: Entity,
    mist: Entity,
    /// Each disc, and its reflection.
    sun: [Entity; 2],
    moon: [Entity; 2],
    stars: Entity,
}

impl Sky {
    pub fn spawn(Stage { world, assets, .. }: &mut Stage, palette: &Palette) -> Self {
        let unlit = Material {
            shading: Shading::Unlit,
            albedo: Vec3::ONE,
            double_sided: true,
            ..Default::default()
        };
        let mut cloudy = unlit.clone();
        cloudy.maps.albedo = Some(assets.add(textures::picture(512, clouds)).into());
        let dome = assets.add(Mesh::sphere(RADIUS, 48));
        world.spawn((
            Transform::IDENTITY,
            dome,
            assets.add(cloudy),
            SHADOWLESS,
            Name("sky".into()),
        ));

        let shining = Material {
            alpha_mode: AlphaMode::Add,
            ..unlit
        };
        let mut crescent = shining.clone();
        crescent.maps.albedo = Some(assets.add(textures::picture(256, moon)).into());
        let (quad, haze, billboard) = palette.halo;
        let mut discs = |material| {
            [(); 2]
                .map(|()| world.spawn((Transform::IDENTITY, quad, material, billboard, SHADOWLESS)))
        };
        let (sun, moon) = (discs(haze), discs(assets.add(crescent)));
        let glow =
            |direction: Vec3| TWILIGHT.color(direction, Vec3::X) * ramp(-0.3, 0.0, direction.y);
        let fill = Environment {
            is_background: false,
            ..Panorama::from_fn(64, glow).into()
        };
        Self {
            dome,
            painted_hour: f32::INFINITY,
            key: world.spawn((
                Transform::IDENTITY,
                DirectionalLight::default(),
                Name("sun or moon".into()),
            )),
            fill: world.spawn((fill, Name("skylight".into()))),
            ambient: world.spawn((AmbientLight::default(),)),
            mist: world.spawn((Fog::default(),)),
            sun,
            moon,
            stars: world.spawn((
                Transform::IDENTITY,
                assets.add(stars()),
                assets.add(shining),
                SHADOWLESS,
            )),
        }
    }

    pub fn update(&mut self, stage: &mut Stage, hour: f32) {
        let daylight = (1.0 - hour.min(1.0 - hour) / 0.1).max(-1.0);
        let mood = Mood::at(daylight);
        // Both cross from the left of the screen to its right, by way of the camera's side, to
        // light the fronts.
        let bearing = |from: f32, to: f32, height: f32| {
            let around = Vec2::from_angle(from.lerp(to, hour)) * height.cos();
            vec3(around.x, height.sin(), around.y)
        };
        let sun = bearing(2.95, 0.2, 0.2 * daylight);
        let moon = bearing(3.55, 0.0, 0.05 + 0.85 * (PI * hour).sin());

        let (source, color, intensity) = if daylight > 0.0 {
            (sun, vec3(1.0, 0.5, 0.22), 3.5 * daylight)
        } else {
            (moon, vec3(0.45, 0.62, 1.0), -0.9 * daylight)
        };
        stage.place(self.key, Transform::IDENTITY.looking_along(-source));
        stage.edit(self.key, |key: &mut DirectionalLight| {
            (key.color, key.intensity) = (color, intensity)
        });
        stage.edit(self.fill, |fill: &mut Environment| {
            (fill.rotation, fill.intensity) = (
                -sun.z.atan2(sun.x),
                0.8 * mood.horizon.z / TWILIGHT.horizon.z,
            );
        });
        stage.edit(self.ambient, |ambient| {
            *ambient = AmbientLight {
                color: mood.ambient,
                intensity: 1.0,
            }
        });
        // Mist gathers as the light goes. The canal's mirrored town lies in its depths, and so
        // fades into it.
        stage.edit(self.mist, |mist: &mut Fog| {
            (mist.color, mist.thickness) = (mood.zenith.lerp(mood.horizon, 0.35), 5.0);
            mist.ground_density = 0.002_f32.lerp(0.025, ramp(0.7, -1.0, daylight));
        });

        let sunshine = vec3(8.0, 4.0, 1.5) * ramp(-0.3, 0.3, daylight);
        for (discs, direction, size, tint) in [
            (self.sun, sun, 0.4, sunshine),
            (self.moon, moon, 0.2, vec3(1.3, 1.3, 1.2)),
        ] {
            let place = Transform::from_translation(direction * 0.9 * RADIUS)
                .with_scale(Vec3::splat(size * RADIUS));
            for (disc, place) in discs
                .into_iter()
                .zip([place, reflection(place).with_scale(place.scale)])
            {
                stage.place(disc, place);
                stage.edit(disc, |look: &mut Appearance| look.tint = tint);
            }
        }
        stage.edit(self.stars, |look: &mut Appearance| {
            look.tint = Vec3::splat(ramp(0.7, -0.7, daylight))
        });

        if (hour - self.painted_hour).abs() > REPAINT
            && let Some(dome) = stage.assets.get_mut(self.dome)
        {
            self.painted_hour = hour;
            dome.colors = dome
                .normals
                .iter()
                .map(|&direction| mood.color(direction, sun).extend(1.0))
                .collect();
        }
    }
}

/// Long, thin streaks that darken the dome near the horizon.
fn clouds(at: Vec2) -> Vec3 {
    let uv = vec2(0.5 + 0.5 * at.x, at.y.abs());
    let streaks =
        0.65 * textures::noise(uv, ivec2(14, 44)) + 0.35 * textures::noise(uv, ivec2(47, 110));
    Vec3::ONE.lerp(
        vec3(0.5, 0.45, 0.62),
        ramp(0.5, 0.8, streaks) * ramp(0.35, 0.05, uv.y),
    )
}

/// A crescent, in a faint halo.
fn moon(at: Vec2) -> Vec3 {
    let disc = |center: Vec2| ramp(0.2, 0.185, at.distance(center));
    let lit = disc(Vec2::ZERO) * (1.0 - 0.985 * disc(vec2(0.065, -0.045)));
    Vec3::splat(lit)
        + textures::glow(at * 0.5 + at.normalize_or(Vec2::X) * 0.4) * vec3(0.5, 0.6, 0.9)
}

/// Tiny triangles, on both halves of the dome.
fn stars() -> Mesh {
    let (mut mesh, mut random) = (Mesh::default(), fastrand::Rng::with_seed(5));
    for _ in 0..900 {
        let (height, around) = (
            0.08 + 0.9 * random.f32(),
            Vec2::from_angle(TAU * random.f32()),
        );
        let direction =
            vec3(around.x, 0.0, around.y) * (1.0 - height * height).sqrt() + Vec3::Y * height;
        let (right, up) = direction.any_orthonormal_pair();
        let brightness = (0.15 + 1.2 * random.f32().powi(4)) * ramp(0.0, 0.4, height);
        for mirror in [Vec3::ONE, vec3(1.0, -1.0, 1.0)] {
            mesh.positions.extend(
                [right, up, -right - up]
                    .map(|corner| (direction * 0.95 * RADIUS + corner) * mirror),
            );
            mesh.colors.extend([Vec3::splat(brightness).extend(1.0); 3]);
        }
    }
    mesh
}
