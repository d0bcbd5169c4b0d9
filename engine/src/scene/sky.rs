use std::f32::consts::PI;

use glam::{FloatExt, Vec3, vec3};

/// The optical depth of clean air straight up, for red, green and blue (Rayleigh scattering).
const AIR_DEPTH: Vec3 = vec3(0.046, 0.108, 0.265);
/// That of ozone, which absorbs and doesn't scatter. Without it, twilight is green.
const OZONE_DEPTH: Vec3 = vec3(0.006, 0.016, 0.001);
/// That of the droplets and dust in the thickest haze, which scatter all colours alike.
const HAZE_DEPTH: f32 = 0.12;
/// How strongly those scatter forwards.
const HAZE_ASYMMETRY: f32 = 0.72;
/// Stands in for light that is scattered more than once, so that a clear sky gives about a sixth of
/// the sun's light.
const RESCATTERING: f32 = 3.0;

/// A clear sky: sunlight scattered by air and haze, over flat ground. It is as bright as its sun
/// makes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// `None` follows the world's brightest [`DirectionalLight`](crate::DirectionalLight).
    pub sun: Option<Sun>,
    /// From 0 for mountain air to 1 for a milky sky.
    pub haze: f32,
    /// The albedo of the ground below the horizon.
    pub ground: Vec3,
    /// The luminance that is left without a sun, in cd/m².
    pub night: Vec3,
}

/// What lights a [`Sky`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The unit direction towards it.
    pub direction: Vec3,
    /// Its colour times its intensity, in lux.
    pub illuminance: Vec3,
}

impl Sun {
    /// The angle from the middle of the disc that is drawn to its rim. Twice the real sun's looks
    /// more like it.
    pub(crate) const RADIUS: f32 = 0.0093;
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            sun: None,
            haze: 0.15,
            ground: Vec3::splat(0.2),
            night: vec3(0.001, 0.002, 0.005),
        }
    }
}

impl Sky {
    /// The light that comes from a unit direction, in cd/m². The sun's own disc isn't in it: that
    /// is direct light.
    pub fn radiance(&self, direction: Vec3) -> Vec3 {
        let Some(sun) = self.sun else {
            return self.night;
        };
        let sky = self.scattered(direction, sun.direction);
        if direction.y >= 0.0 {
            return self.night + sun.illuminance * sky;
        }
        // The ground shows through less and less haze below the horizon.
        let ground = self.ground
            * (sun.direction.y.max(0.0) / PI + self.scattered(Vec3::Y, sun.direction) * 2.0);
        self.night + sun.illuminance * ground.lerp(sky, (direction.y * 24.0).exp())
    }

    /// The luminance of the sun's disc, which reddens as it sinks.
    pub(crate) fn disc(&self, sun: Sun) -> Vec3 {
        let arriving = (-(AIR_DEPTH + self.haze_depth()) * (air_mass(sun.direction.y) - 1.0)).exp();
        sun.illuminance * arriving / (PI * Sun::RADIUS * Sun::RADIUS)
    }

    /// Whether the two differ too little to be worth painting again: a fifth of a degree, or a
    /// hundredth in light.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        let Some((a, b)) = self.sun.zip(other.sun) else {
            return self == other;
        };
        Self {
            sun: other.sun,
            ..*self
        } == *other
            && a.direction.distance(b.direction) < 0.2_f32.to_radians()
            && a.illuminance
                .abs_diff_eq(b.illuminance, 0.01 * a.illuminance.max_element())
    }

    fn haze_depth(&self) -> f32 {
        HAZE_DEPTH * self.haze.clamp(0.0, 1.0)
    }

    /// The share of the sun's light that is scattered to the eye, per steradian, after Hoffman and
    /// Preetham 2002.
    fn scattered(&self, direction: Vec3, to_sun: Vec3) -> Vec3 {
        let (haze, cosine) = (self.haze_depth(), direction.dot(to_sun));
        let rayleigh = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
        let spread = 1.0 + HAZE_ASYMMETRY * (HAZE_ASYMMETRY - 2.0 * cosine);
        let henyey_greenstein =
            (1.0 - HAZE_ASYMMETRY * HAZE_ASYMMETRY) / (4.0 * PI * spread * spread.sqrt());
        let depth = AIR_DEPTH + haze;
        let phase = (AIR_DEPTH * rayleigh + haze * henyey_greenstein) / depth;
        let scattered = 1.0 - (-depth * air_mass(direction.y)).exp();

        // Overhead, light is scattered high up, before the air has reddened it. So a sunset's
        // zenith stays blue.
        let lowness = 0.04_f32.lerp(0.5, (1.0 - direction.y.max(0.0)).powi(5));
        let arriving = (-(depth * lowness + OZONE_DEPTH) * (air_mass(to_sun.y) - 1.0)).exp();
        let twilight = ((to_sun.y + 0.15) / 0.3).clamp(0.0, 1.0).powi(2);
        phase * scattered * arriving * (RESCATTERING * twilight)
    }
}

/// The air along a ray at this sine of elevation, as a multiple of that straight up (Rozenberg
/// 1966).
fn air_mass(height: f32) -> f32 {
    let height = height.max(0.0);
    1.0 / (height + 0.025 * (-11.0 * height).exp())
}
