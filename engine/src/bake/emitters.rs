//! Picks points on emissive triangles, so that small, bright ones needn't be found by chance.

use glam::{Vec2, Vec3A, vec3a};

use super::{
    geometry::{Face, Geometry},
    sampling::Distribution,
};

/// A direction that was picked because light comes from it.
pub(super) struct LightSample {
    pub to_light: Vec3A,
    pub distance: f32,
    pub radiance: Vec3A,
    /// The probability density of the pick, per steradian.
    pub density: f32,
}

pub(super) struct Emitters {
    faces: Vec<usize>,
    distribution: Distribution,
}

impl Emitters {
    pub fn new(geometry: &Geometry<'_>) -> Self {
        let power =
            |&index: &usize| geometry.faces[index].area * geometry.faces[index].piece.finish.glow;
        let faces: Vec<usize> = (0..geometry.faces.len())
            .filter(|index| power(index) > 0.0)
            .collect();
        Self {
            distribution: Distribution::new(faces.iter().map(power)),
            faces,
        }
    }

    pub fn pick(&self, geometry: &Geometry<'_>, from: Vec3A, choice: Vec2) -> Option<LightSample> {
        let (index, within) = self.distribution.draw(choice)?;
        let face = &geometry.faces[self.faces[index]];
        let (root, across) = (within.x.sqrt(), within.y);
        let weights = vec3a(1.0 - root, root * across, root * (1.0 - across));
        let position = face.piece.spot(face.triangle, weights, face.plane).position;
        let (to_light, distance) = (position - from).normalize_and_length();
        let (finish, place) = (&face.piece.finish, face.place(weights));
        let shines =
            (finish.is_double_sided() || face.plane.dot(to_light) < 0.0) && !finish.is_hole(&place);
        let density = self.density(face, to_light, distance);
        shines.then(|| LightSample {
            to_light,
            distance,
            radiance: finish.emission(&place),
            density,
        })
    }

    /// The probability density, per steradian, with which `pick` gives this direction to a face.
    pub fn density(&self, face: &Face<'_>, direction: Vec3A, distance: f32) -> f32 {
        let per_area = (f64::from(face.piece.finish.glow) / self.distribution.total()) as f32;
        per_area * distance * distance / face.plane.dot(direction).abs().max(1e-6)
    }
}
