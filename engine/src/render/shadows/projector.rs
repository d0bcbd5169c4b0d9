//! How a shadow map sees the world.

use glam::{
    Affine3A, BVec4A, DVec2, DVec3, IVec2, Mat3A, Mat4, UVec2, Vec2, Vec3, Vec3A, Vec4,
    Vec4Swizzles, vec3, vec4,
};

use crate::{Aabb, render::geometry::Extent, scene::Arms};

/// The corners of the cube from −1 to 1, in the order of [`Aabb::corners`].
pub(super) const CORNERS: [Vec3; 8] = [
    vec3(-1.0, -1.0, -1.0),
    vec3(1.0, -1.0, -1.0),
    vec3(-1.0, 1.0, -1.0),
    vec3(1.0, 1.0, -1.0),
    vec3(-1.0, -1.0, 1.0),
    vec3(1.0, -1.0, 1.0),
    vec3(-1.0, 1.0, 1.0),
    vec3(1.0, 1.0, 1.0),
];

/// Two maps with equal projectors and tiles draw a caster to the very same texels.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Projector {
    pub origin: DVec3,
    /// From an offset from the origin to clip space, with y running down the tile as texels do.
    pub matrix: Mat4,
    /// `None` for a cascade.
    pub bulb: Option<Bulb>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Bulb {
    pub range: f32,
    pub radius: f32,
    pub arms: Arms,
    /// Of half the angle that the whole tile spans.
    pub tangent: f32,
}

/// A range of texels, not including `end`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rect {
    pub start: UVec2,
    pub end: UVec2,
}

impl Rect {
    pub fn square(side: u32) -> Self {
        Self {
            start: UVec2::ZERO,
            end: UVec2::splat(side),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let common = Self {
            start: self.start.max(other.start),
            end: self.end.min(other.end),
        };
        common.start.cmplt(common.end).all().then_some(common)
    }

    /// What is left of it in a tile of this size, once it is moved.
    pub fn shifted(self, by: IVec2, size: u32) -> Option<Self> {
        let [start, end] = [self.start, self.end].map(|corner| corner.saturating_add_signed(by));
        Self { start, end }.intersection(Self::square(size))
    }

    pub fn area(self) -> u32 {
        (self.end - self.start).element_product()
    }
}

impl Projector {
    pub fn offset_of(&self, point: Vec3) -> Vec3 {
        (point.as_dvec3() - self.origin).as_vec3()
    }

    /// A cascade's, with what it sees moved across its tile by these shares of a side.
    pub fn shifted(self, shares: DVec2) -> Self {
        let [across, down] = [0, 1].map(|row| self.matrix.row(row).xyz().as_dvec3());
        let sides =
            across / across.length_squared() * shares.x + down / down.length_squared() * shares.y;
        Self {
            origin: self.origin - 2.0 * sides,
            ..self
        }
    }

    /// The box around all that a local light reaches.
    pub fn reach(&self) -> Option<Aabb> {
        self.bulb
            .map(|bulb| Aabb::around(self.origin.as_vec3(), Vec3::splat(bulb.range)))
    }

    pub fn touches_bulb(&self, bounds: &Aabb) -> bool {
        self.bulb
            .is_some_and(|bulb| bounds.distance_to(self.origin.as_vec3()) < bulb.radius)
    }

    /// Whether neither the near plane nor the light's own radius may cut into these bounds.
    pub fn is_clear_of(&self, bounds: &Aabb) -> bool {
        let near = self.matrix.row(2).w;
        self.bulb.is_none_or(|bulb| {
            bounds.distance_to(self.origin.as_vec3())
                > bulb.radius.max(near * (1.0 + 2.0 * bulb.tangent))
        })
    }

    /// The least width of a texel that falls on a box, in a tile of this size.
    pub fn texel_at(&self, bounds: &Aabb, size: u32) -> f32 {
        let zoom = self.matrix.row(0).length().max(self.matrix.row(1).length());
        // Towards a face's corner, its depth is only this much of the distance.
        let depth = self
            .bulb
            .map_or(1.0, |_| 0.577 * bounds.distance_to(self.origin.as_vec3()));
        2.0 * depth / (zoom * size as f32)
    }

    /// Which faces, as the device sees them in the tile, look away from the light.
    pub fn far_side(&self) -> wgpu::Face {
        let [across, down, depth, ahead] = [0, 1, 2, 3].map(|row| self.matrix.row(row));
        let away = if self.bulb.is_some() { ahead } else { -depth };
        let is_mirror_image = across.xyz().cross(down.xyz()).dot(away.xyz()) < 0.0;
        if is_mirror_image {
            wgpu::Face::Front
        } else {
            wgpu::Face::Back
        }
    }

    /// The texels of a tile of this size that a caster may cover.
    pub fn texels_of(&self, Extent { bounds, radius, .. }: &Extent, size: u32) -> Option<Rect> {
        let center = self.matrix * self.offset_of(bounds.center()).extend(1.0);
        let half = bounds.half();
        let [x, y, z] = [
            self.matrix.x_axis * half.x,
            self.matrix.y_axis * half.y,
            self.matrix.z_axis * half.z,
        ];
        let (low, high) = match self.bulb {
            None => {
                let Mat4 {
                    x_axis: a,
                    y_axis: b,
                    z_axis: c,
                    ..
                } = self.matrix;
                let reach =
                    (x.abs() + y.abs() + z.abs()).min((a * a + b * b + c * c).sqrt() * *radius);
                ((center - reach).xy(), (center + reach).xy())
            }
            Some(bulb) if bounds.distance_to(self.origin.as_vec3()) >= bulb.range => return None,
            Some(_) => perspective_extent(
                CORNERS.map(|sign| center + x * sign.x + y * sign.y + z * sign.z),
            )?,
        };
        texels_between(low, high, size)
    }

    /// For a cascade, what finds the texels that any box may cover, in less time.
    pub fn box_finder(&self, size: u32) -> impl Fn(&Aabb) -> Option<Rect> {
        let matrix = Mat3A::from_mat4(self.matrix);
        let (sizes, origin) = (matrix.abs(), self.origin.as_vec3());
        let rounding = matrix * Vec3A::from(self.offset_of(origin));
        move |bounds| {
            let center = matrix * Vec3A::from(bounds.center() - origin) + rounding;
            let reach = sizes * Vec3A::from(bounds.half());
            texels_between(
                (center - reach).truncate(),
                (center + reach).truncate(),
                size,
            )
        }
    }

    /// The rows of the matrix that takes a mesh to the device's clip space, where y runs up.
    pub fn rows_for(&self, matrix: &Affine3A) -> [Vec4; 4] {
        let offset = Affine3A {
            translation: self.offset_of(matrix.translation.into()).into(),
            ..*matrix
        };
        let rows = (self.matrix * Mat4::from(offset)).transpose();
        [rows.x_axis, -rows.y_axis, rows.z_axis, rows.w_axis]
    }
}

/// From two corners in clip space. A texel is drawn if its centre is covered, and the margin allows
/// for the rasteriser's rounding.
#[inline]
fn texels_between(low: Vec2, high: Vec2, size: u32) -> Option<Rect> {
    let texel = |clip: Vec2, shift: f32| ((clip + 1.0) * (0.5 * size as f32) + shift).as_uvec2();
    Rect {
        start: texel(low, 0.4),
        end: texel(high, 0.6),
    }
    .intersection(Rect::square(size))
}

fn perspective_extent(corners: [Vec4; 8]) -> Option<(Vec2, Vec2)> {
    let outside =
        |corner: &Vec4| vec4(corner.x, corner.y, -corner.x, -corner.y).cmpgt(corner.wwww());
    if corners
        .iter()
        .fold(BVec4A::TRUE, |all, corner| all & outside(corner))
        .any()
        || corners.iter().all(|corner| corner.w <= 0.0)
    {
        return None;
    }
    if corners.iter().any(|corner| corner.w <= 0.0) {
        return Some((Vec2::NEG_ONE, Vec2::ONE));
    }
    let places = corners.iter().map(|corner| corner.xy() / corner.w);
    Some(places.fold(
        (Vec2::INFINITY, Vec2::NEG_INFINITY),
        |(low, high), place| (low.min(place), high.max(place)),
    ))
}
