use glam::{Mat3, Vec3};

use crate::ToneCurve;

impl ToneCurve {
    /// What the curve makes of linear, exposed light. The result is linear too. `tone.wesl` is its
    /// twin.
    pub fn apply(self, color: Vec3) -> Vec3 {
        match self {
            Self::None => color,
            Self::Reinhard => color / (1.0 + color),
            Self::Faithful => {
                shoulder(color * (1.0 - toe(color) / (color.element_sum() / 3.0).max(1e-20)))
            }
            Self::Neutral => shoulder(color - toe(color)),
            Self::Aces => aces(color),
            Self::Agx => agx(color),
        }
    }
}

/// What the Khronos PBR Neutral specification takes from each channel. `Faithful` takes as much in
/// all, but from each in proportion.
fn toe(color: Vec3) -> f32 {
    let darkest = color.min_element().min(0.08);
    darkest - darkest * darkest / 0.16
}

/// The rest of that curve, which compresses what is brighter than the knee, and fades that towards
/// white.
fn shoulder(color: Vec3) -> Vec3 {
    const KNEE: f32 = 0.76;
    const DESATURATION: f32 = 0.15;
    let peak = color.max_element().max(KNEE);
    let compressed = 1.0 - (1.0 - KNEE).powi(2) / (peak + 1.0 - 2.0 * KNEE);
    Vec3::splat(compressed).lerp(
        color * (compressed / peak),
        1.0 / (DESATURATION * (peak - compressed) + 1.0),
    )
}

/// Stephen Hill's fit to the ACES 1.0 rendering and sRGB output transforms, brightened to match the
/// other curves.
fn aces(color: Vec3) -> Vec3 {
    const INPUT: [f32; 9] = [
        0.59719, 0.076, 0.0284, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777,
    ];
    const OUTPUT: [f32; 9] = [
        1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602,
    ];
    let wide = Mat3::from_cols_array(&INPUT) * color / 0.6;
    let curved = (wide * (wide + 0.0245786) - 0.000090537)
        / (wide * (0.983729 * wide + 0.432951) + 0.238081);
    (Mat3::from_cols_array(&OUTPUT) * curved).clamp(Vec3::ZERO, Vec3::ONE)
}

/// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve over 16.5 stops.
fn agx(color: Vec3) -> Vec3 {
    const INSET: [f32; 9] = [
        0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143,
    ];
    let inset = Mat3::from_cols_array(&INSET);
    let x = (((inset * color).max(Vec3::splat(1e-10)).log2() + 12.47393) / 16.5)
        .clamp(Vec3::ZERO, Vec3::ONE);
    let curved =
        (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    (inset.inverse() * curved)
        .clamp(Vec3::ZERO, Vec3::ONE)
        .powf(2.2)
}
