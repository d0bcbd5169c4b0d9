//! Kelvin and lumens: what a lamp's box says, as a light's colour and intensity.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Vec3, vec3};

use super::{PointLight, RectLight, SpotLight, TubeLight};

/// The colour of a black body, in linear sRGB with a luminance of one. A candle is at 1,900 K, a
/// household bulb at 2,700 K and daylight at 6,500 K. The temperature is kept between 1,000 and
/// 20,000 K.
///
/// ```
/// use lampwick::{PointLight, kelvin};
///
/// let bulb = PointLight { color: kelvin(2700.0), ..Default::default() }.with_lumens(800.0);
/// assert!(bulb.color.x > bulb.color.z);
/// ```
pub fn kelvin(temperature: f32) -> Vec3 {
    /// IEC 61966-2-1.
    const SRGB_FROM_XYZ: Mat3 = Mat3::from_cols(
        vec3(3.2406, -0.9689, 0.0557),
        vec3(-1.5372, 1.8758, -0.2040),
        vec3(-0.4986, 0.0415, 1.0570),
    );
    const LUMINANCE: Vec3 = vec3(0.2126, 0.7152, 0.0722);
    // Krystek's (1985) fit of the Planckian locus, in CIE 1960 coordinates.
    let t = f64::from(temperature.clamp(1000.0, 20_000.0));
    let u = (0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t * t)
        / (1.0 + 8.42420235e-4 * t + 7.08145163e-7 * t * t);
    let v = (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t * t)
        / (1.0 - 2.89741816e-5 * t + 1.61456053e-7 * t * t);
    let xyz = vec3(
        (3.0 * u) as f32,
        (2.0 * v) as f32,
        (4.0 - u - 10.0 * v) as f32,
    );
    // Below 1,900 K it is redder than sRGB can show.
    let color = (SRGB_FROM_XYZ * xyz).max(Vec3::ZERO);
    color / color.dot(LUMINANCE)
}

macro_rules! lumens {
    ($($light:ty: $lumens_per_candela:expr),*) => {$(
        impl $light {
            /// All the light that it gives, with a colour of luminance one and no cookie or
            /// profile.
            pub fn lumens(&self) -> f32 {
                self.intensity * $lumens_per_candela(self)
            }

            /// The same light, with the intensity at which it gives these [lumens](Self::lumens).
            #[must_use]
            pub fn with_lumens(self, lumens: f32) -> Self {
                let spread: f32 = $lumens_per_candela(&self);
                Self { intensity: if spread == 0.0 { 0.0 } else { lumens / spread }, ..self }
            }
        }
    )*};
}

// A matte surface gives π times its luminance and area, and a tube has π times the area that it
// shows.
lumens!(PointLight: |_| 2.0 * TAU, SpotLight: cone_steradians, RectLight: |_| PI, TubeLight: |_| PI * PI);

/// The integral of a spot's squared ramp over the sphere.
fn cone_steradians(spot: &SpotLight) -> f32 {
    let (outer, ramp) = spot.ramp();
    let cap = 1.0 - outer;
    // A very narrow cone ends before its ramp reaches one.
    let top = (cap / ramp).min(1.0);
    TAU * (ramp * top.powi(3) / 3.0 + cap - ramp * top)
}
