//! Frustum culling of boxes, against four planes at a time.

use glam::{Mat4, Vec3, Vec4};

use super::PlacedCamera;
use crate::Aabb;

pub(crate) struct Frustum {
    eye: Vec3,
    /// Each has a plane in each row, and comes with its absolute value.
    planes: [(Mat4, Mat4); 2],
}

impl Frustum {
    pub fn of(camera: &PlacedCamera) -> Self {
        let [a, b, c, d, e, f] = camera.planes;
        let planes = [Mat4::from_cols(a, b, c, d), Mat4::from_cols(e, f, e, f)];
        Self {
            eye: camera.eye,
            planes: planes.map(|columns| (columns.transpose(), columns.transpose().abs())),
        }
    }

    #[inline(always)]
    pub fn sees(&self, bounds: &Aabb) -> bool {
        self.reaches(bounds.center(), bounds.half())
    }

    /// Whether all of a box is inside.
    pub fn holds(&self, bounds: &Aabb) -> bool {
        self.reaches(bounds.center(), -bounds.half())
    }

    /// Whether a point, moved by `half` along each axis towards each plane's inside, is there.
    #[inline(always)]
    fn reaches(&self, center: Vec3, half: Vec3) -> bool {
        let (center, half) = ((center - self.eye).extend(1.0), half.extend(0.0));
        self.planes
            .iter()
            .all(|(planes, sizes)| (*planes * center + *sizes * half).cmpge(Vec4::ZERO).all())
    }
}
