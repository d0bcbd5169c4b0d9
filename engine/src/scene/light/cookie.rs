use std::f32::consts::{PI, TAU};

use glam::{Affine3A, IVec2, Mat3, UVec2, Vec2, Vec3, Vec3A, ivec2, uvec2, vec2};

use crate::scene::{FROM_SRGB, Handle, Texture};

/// A texture that the light of the same entity shines through, and that turns with it.
///
/// A spot throws it across its cone, a point light all around as a [`Panorama`](crate::Panorama),
/// and a directional light in tiles. Seen from behind the light, it is upright. The light is
/// multiplied by its sRGB colour and its alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cookie {
    /// What is thrown.
    pub texture: Handle<Texture>,
    /// The size of a directional light's tiles, in metres. One of them is centred on the light's
    /// position.
    pub size: Vec2,
}

impl Cookie {
    /// With tiles of 10 m.
    pub fn new(texture: Handle<Texture>) -> Self {
        Self {
            texture,
            size: Vec2::splat(10.0),
        }
    }
}

impl Texture {
    /// The light that a cookie's pixel lets through.
    pub(crate) fn filter_at(&self, at: UVec2) -> Vec3A {
        let [r, g, b, alpha] = self.pixels()[at.y as usize * self.width() as usize + at.x as usize];
        Vec3A::from([r, g, b].map(|code| FROM_SRGB[usize::from(code)])) * (f32::from(alpha) / 255.0)
    }
}

/// How a light throws a cookie. The numbers are those of `patterns.wesl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Throw {
    Cone = 0,
    Panorama = 1,
    Tiles = 2,
}

impl Throw {
    /// The texel that stands for one which may lie past an edge.
    pub fn wrapped(self, at: IVec2, size: UVec2) -> UVec2 {
        let size = size.as_ivec2();
        let clamped = at.clamp(IVec2::ZERO, size - 1);
        match self {
            Self::Tiles if at != clamped => at.rem_euclid(size),
            Self::Panorama if at != clamped => clamped.with_x(at.x.rem_euclid(size.x)),
            _ => clamped,
        }
        .as_uvec2()
    }
}

/// Where a light's cookie and profile lie.
#[derive(Clone, Copy)]
pub(crate) struct Gobo {
    pub throw: Throw,
    pub origin: Vec3,
    /// The light's axes, at right angles and of length one.
    pub axes: Mat3,
    /// From the light's X and Y to the texture's coordinates.
    pub scale: Vec2,
}

impl Gobo {
    /// A flat picture can't fill a hemisphere. Past this angle, its edges are drawn out.
    const WIDEST: f32 = 80.0 * PI / 180.0;

    pub fn cone(matrix: &Affine3A, outer_angle: f32) -> Self {
        Self::new(
            Throw::Cone,
            matrix,
            Vec2::splat(2.0 * outer_angle.clamp(1e-4, Self::WIDEST).tan()),
        )
    }

    pub fn panorama(matrix: &Affine3A) -> Self {
        Self::new(Throw::Panorama, matrix, Vec2::ONE)
    }

    /// `None` unless the size and the position are sound.
    pub fn tiles(matrix: &Affine3A, size: Vec2) -> Option<Self> {
        let is_sound =
            size.is_finite() && size.min_element() > 1e-12 && matrix.translation.is_finite();
        is_sound.then(|| Self::new(Throw::Tiles, matrix, size))
    }

    fn new(throw: Throw, matrix: &Affine3A, size: Vec2) -> Self {
        let back = Vec3::from(matrix.z_axis).normalize_or(Vec3::Z);
        let right = Vec3::from(matrix.x_axis)
            .reject_from_normalized(back)
            .normalize_or(back.any_orthonormal_vector());
        let up = back.cross(right);
        let axes = Mat3::from_cols(
            right,
            if up.dot(matrix.y_axis.into()) < 0.0 {
                -up
            } else {
                up
            },
            back,
        );
        Self {
            throw,
            origin: matrix.translation.into(),
            axes,
            scale: vec2(1.0, -1.0) / size,
        }
    }

    /// From the world to the light's space.
    pub fn local(&self, point: Vec3) -> Vec3 {
        self.axes.transpose() * (point - self.origin)
    }

    /// The light that a cookie lets through to a point of the light's space, from its four nearest
    /// pixels.
    pub fn tint(&self, cookie: &Texture, local: Vec3) -> Vec3A {
        let size = uvec2(cookie.width(), cookie.height());
        let place = self.place(local) * size.as_vec2() - 0.5;
        let (first, share) = (place.floor().as_ivec2(), place.fract_gl());
        let pixel = |x, y| cookie.filter_at(self.throw.wrapped(first + ivec2(x, y), size));
        pixel(0, 0)
            .lerp(pixel(1, 0), share.x)
            .lerp(pixel(0, 1).lerp(pixel(1, 1), share.x), share.y)
    }

    fn place(&self, local: Vec3) -> Vec2 {
        let Vec3 { x, y, z } = local;
        match self.throw {
            Throw::Cone => {
                (vec2(x, y) * self.scale / (-z).max(1e-9) + 0.5).clamp(Vec2::ZERO, Vec2::ONE)
            }
            Throw::Panorama => vec2(0.5 + x.atan2(-z) / TAU, x.hypot(z).atan2(y) / PI),
            Throw::Tiles => (vec2(x, y) * self.scale + 0.5).fract_gl(),
        }
    }
}
