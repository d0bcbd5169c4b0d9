use std::{
    fmt,
    hash::{Hash, Hasher},
    sync::Arc,
};

use glam::Vec3;

use super::Web;

/// A luminaire's measured spread of light, which shapes the [`PointLight`](super::PointLight) or
/// [`SpotLight`](super::SpotLight) of the same entity. The light's intensity is then that of the
/// brightest direction.
///
/// The nadir, or a floodlight's aim, is the light's −Z. Clones share their data, and only clones
/// are equal.
#[derive(Clone)]
pub struct IesProfile(pub(crate) Arc<Web>);

impl IesProfile {
    /// In the brightest direction. A point light of this intensity has the luminaire's true output.
    pub fn peak_candela(&self) -> f32 {
        self.0.peak
    }

    /// All the light that leaves the luminaire.
    pub fn lumens(&self) -> f32 {
        self.0.lumens
    }

    /// Along a direction in the light's own space, of any length.
    pub fn candela(&self, direction: Vec3) -> f32 {
        self.0.share(direction) * self.0.peak
    }
}

impl PartialEq for IesProfile {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for IesProfile {}

impl Hash for IesProfile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for IesProfile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "IesProfile({} cd, {} lm)",
            self.peak_candela(),
            self.lumens()
        )
    }
}
