use glam::Vec3;

/// What the air holds. A world has one: the first that isn't hidden.
///
/// Its density at a height `y` is `density + ground_density · exp((ground_level − y) / thickness)`.
/// Light that crosses `d` metres of density `σ` keeps `exp(−σ·d)` of itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// What far things fade to, in cd/m². It stands for the ambient light that the fog scatters.
    pub color: Vec3,
    /// At every height, per metre. Any at all hides the sky, if the camera sees infinitely far.
    pub density: f32,
    /// What is added to that at `ground_level`.
    pub ground_density: f32,
    /// A height in the world.
    pub ground_level: f32,
    /// The rise over which `ground_density` thins to 37%, in metres.
    pub thickness: f32,
    /// Makes lights glow in it, and cast shafts. The forward path leaves that out.
    pub scattering: Option<Scattering>,
}

impl Default for Fog {
    /// A light ground mist, as bright as a white surface under the default ambient light.
    fn default() -> Self {
        Self {
            color: Vec3::splat(0.1),
            density: 0.0,
            ground_density: 0.02,
            ground_level: 0.0,
            thickness: 10.0,
            scattering: None,
        }
    }
}

/// How [`Fog`] turns the lights towards the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scattering {
    /// The share of the light that it stops which is scattered and not absorbed. Over one
    /// exaggerates.
    pub albedo: Vec3,
    /// From −0.95 to 0.95. Zero scatters evenly, and more makes the fog brightest when looking
    /// towards a light.
    pub anisotropy: f32,
}

impl Default for Scattering {
    fn default() -> Self {
        Self {
            albedo: Vec3::ONE,
            anisotropy: 0.4,
        }
    }
}
