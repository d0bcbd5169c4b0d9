use glam::Vec3;

use crate::ToneCurve;

impl ToneCurve {
    /// What the curve makes of linear, exposed light. The result is linear too. `output.wesl` is its twin.
    pub fn apply(self, color: Vec3) -> Vec3 {
        match self {
            Self::None => color,
            Self::Reinhard => color / (1.0 + color),
            Self::Neutral => neutral(color),
        }
    }
}

fn neutral(color: Vec3) -> Vec3 {
    const KNEE: f32 = 0.76;
    const DESATURATION: f32 = 0.15;
    let darkest = color.min_element().min(0.08);
    let lowered = color - (darkest - darkest * darkest / 0.16);
    let peak = lowered.max_element().max(KNEE);
    let compressed = 1.0 - (1.0 - KNEE).powi(2) / (peak + 1.0 - 2.0 * KNEE);
    Vec3::splat(compressed).lerp(lowered * (compressed / peak), 1.0 / (DESATURATION * (peak - compressed) + 1.0))
}
