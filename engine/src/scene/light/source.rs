//! Checks a light of any type, and puts it in the terms that frames and bakes share.
//! This runs for millions of lights a frame.

use std::f32::consts::PI;

use glam::{Affine3A, Vec3, Vec3A, Vec4};
use hecs::Component;

use super::{Cookie, DirectionalLight, Falloff, Gobo, PointLight, RectLight, SpotLight, TubeLight};

/// Stands for an infinite range. Its square is still finite.
const FARTHEST: f32 = 1e18;
/// The least and greatest half size of a light's surface. A smaller sphere is a point.
const SIZES: (f32, f32) = (1e-4, 1e6);

/// Bake files and `shapes.wesl` go by these numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum LightType {
    Directional = 0,
    Point = 1,
    Spot = 2,
    Tube = 3,
    Rectangle = 4,
}

/// Something to do for each type of light.
pub(crate) trait LightVisitor {
    fn visit<L: LightSource>(&mut self);
}

/// The one list of the types of light that have a place. Those with a cone come last.
pub(crate) fn for_each_local_type(visitor: &mut impl LightVisitor) {
    visitor.visit::<PointLight>();
    visitor.visit::<TubeLight>();
    visitor.visit::<SpotLight>();
    visitor.visit::<RectLight>();
}

pub(crate) fn for_each_light_type(visitor: &mut impl LightVisitor) {
    visitor.visit::<DirectionalLight>();
    for_each_local_type(visitor);
}

/// From the centre of a tube or rectangle to the middle of an end, and of a rectangle's side.
pub(crate) type Arms = [Vec3; 2];

/// A light whose values are all sound, in the world.
#[derive(Clone, Copy)]
pub(crate) struct Luminaire {
    pub kind: LightType,
    /// For a directional light, the direction towards it.
    pub position: Vec3,
    pub intensity: Vec3,
    /// From the nearest point of its arms.
    pub range: f32,
    /// In metres, or in radians for a directional light.
    pub radius: f32,
    pub arms: Arms,
    /// Its ramp is `dot(cone.xyz, direction to the light) + cone.w`.
    pub cone: Vec4,
    /// The constant, linear and quadratic terms.
    pub falloff: Vec3,
    pub cast_shadows: bool,
}

impl Luminaire {
    /// `None` if it is faulty.
    #[inline(always)]
    pub fn of<L: LightSource>(lamp: &L, matrix: &Affine3A) -> Option<Self> {
        let PointLight {
            color,
            intensity,
            range,
            radius,
            falloff,
            cast_shadows,
        } = lamp.as_point();
        let is_sized = range >= 0.0 && is_amount(radius);
        let (position, radius) = match L::TYPE {
            LightType::Directional => (matrix.z_axis.try_normalize()?, radius.min(1.0)),
            _ => (
                matrix.translation,
                if radius >= SIZES.0 {
                    radius.min(SIZES.1)
                } else {
                    0.0
                },
            ),
        };
        let falloff = match falloff {
            Falloff::Physical => Vec3::Z,
            Falloff::Classic {
                constant,
                linear,
                quadratic,
            } => radiance(Vec3::new(constant, linear, quadratic), 1.0)?,
        };
        (position.is_finite() && is_sized).then_some(Self {
            kind: L::TYPE,
            position: position.into(),
            intensity: radiance(color, intensity)?,
            range: range.min(FARTHEST),
            radius,
            arms: lamp.arms(matrix)?,
            cone: lamp.cone(matrix)?,
            falloff,
            cast_shadows,
        })
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.intensity != Vec3::ZERO && self.range > 0.0
    }

    #[inline(always)]
    pub fn has_surface(&self) -> bool {
        self.kind != LightType::Directional
            && (self.radius > 0.0 || self.kind == LightType::Rectangle)
    }

    /// From its centre to the end of its arms.
    #[inline(always)]
    pub fn span(&self) -> f32 {
        (self.arms[0] + self.arms[1]).length()
    }
}

/// A component that is a light.
pub(crate) trait LightSource: Component {
    const TYPE: LightType;
    /// Whether `cone` may give anything but `Vec4::W`.
    const HAS_CONE: bool = false;
    /// What it has in common with a point light.
    fn as_point(&self) -> PointLight;
    /// `None` if it is faulty.
    fn cone(&self, _matrix: &Affine3A) -> Option<Vec4> {
        Some(Vec4::W)
    }
    /// `None` if they are faulty.
    fn arms(&self, _matrix: &Affine3A) -> Option<Arms> {
        Some([Vec3::ZERO; 2])
    }
    /// Where a cookie or a profile would lie. `None` if it takes neither, or the cookie is faulty.
    fn gobo(&self, _matrix: &Affine3A, _cookie: Option<&Cookie>) -> Option<Gobo> {
        None
    }
}

impl LightSource for DirectionalLight {
    const TYPE: LightType = LightType::Directional;

    fn gobo(&self, matrix: &Affine3A, cookie: Option<&Cookie>) -> Option<Gobo> {
        Gobo::tiles(matrix, cookie?.size)
    }

    fn as_point(&self) -> PointLight {
        let Self {
            color,
            intensity,
            angular_radius: radius,
            cast_shadows,
        } = *self;
        PointLight {
            color,
            intensity,
            range: f32::INFINITY,
            radius,
            falloff: Falloff::Physical,
            cast_shadows,
        }
    }
}

impl LightSource for PointLight {
    const TYPE: LightType = LightType::Point;

    fn gobo(&self, matrix: &Affine3A, _cookie: Option<&Cookie>) -> Option<Gobo> {
        Some(Gobo::panorama(matrix))
    }

    fn as_point(&self) -> PointLight {
        *self
    }
}

impl SpotLight {
    /// The cosine of its outer angle, and how far the cosine rises from there before the light is
    /// full.
    #[inline(always)]
    pub(super) fn ramp(&self) -> (f32, f32) {
        let [inner, outer] =
            [self.inner_angle, self.outer_angle].map(|angle| angle.clamp(0.0, PI).cos());
        (outer, (inner - outer).clamp(1e-3, 2.0))
    }
}

impl LightSource for SpotLight {
    const TYPE: LightType = LightType::Spot;
    const HAS_CONE: bool = true;

    fn gobo(&self, matrix: &Affine3A, _cookie: Option<&Cookie>) -> Option<Gobo> {
        Some(Gobo::cone(matrix, self.outer_angle))
    }

    fn as_point(&self) -> PointLight {
        let Self {
            color,
            intensity,
            range,
            radius,
            falloff,
            cast_shadows,
            ..
        } = *self;
        PointLight {
            color,
            intensity,
            range,
            radius,
            falloff,
            cast_shadows,
        }
    }

    #[inline(always)]
    fn cone(&self, matrix: &Affine3A) -> Option<Vec4> {
        let (outer, rise) = self.ramp();
        let cone = matrix.z_axis.try_normalize()?.extend(-outer) * (1.0 / rise);
        (is_amount(self.inner_angle) && is_amount(self.outer_angle)).then_some(cone)
    }
}

impl LightSource for TubeLight {
    const TYPE: LightType = LightType::Tube;

    fn as_point(&self) -> PointLight {
        let Self {
            color,
            intensity,
            range,
            cast_shadows,
            ..
        } = *self;
        let radius = not_too_thin(self.radius, 0.5 * self.length);
        PointLight {
            color,
            intensity,
            range,
            radius,
            falloff: Falloff::Physical,
            cast_shadows,
        }
    }

    fn arms(&self, matrix: &Affine3A) -> Option<Arms> {
        let along =
            Vec3::from(matrix.x_axis.try_normalize()?) * not_too_thin(0.5 * self.length, 0.0);
        are_sizes([self.length, self.radius]).then_some([along, Vec3::ZERO])
    }
}

impl LightSource for RectLight {
    const TYPE: LightType = LightType::Rectangle;
    const HAS_CONE: bool = true;

    fn as_point(&self) -> PointLight {
        let Self {
            color,
            intensity,
            range,
            cast_shadows,
            ..
        } = *self;
        PointLight {
            color,
            intensity,
            range,
            radius: 0.0,
            falloff: Falloff::Physical,
            cast_shadows,
        }
    }

    fn cone(&self, matrix: &Affine3A) -> Option<Vec4> {
        Some(matrix.z_axis.try_normalize()?.extend(0.0))
    }

    fn arms(&self, matrix: &Affine3A) -> Option<Arms> {
        let (back, half) = (matrix.z_axis.try_normalize()?, 0.5 * self.size);
        let right = matrix.x_axis.reject_from_normalized(back).try_normalize()?;
        let arms = [
            right * not_too_thin(half.x, half.y),
            back.cross(right) * not_too_thin(half.y, half.x),
        ];
        are_sizes(self.size.into()).then(|| arms.map(Vec3::from))
    }
}

/// Whether it is finite and not negative.
#[inline(always)]
fn is_amount(value: f32) -> bool {
    (0.0..=f32::MAX).contains(&value)
}

fn are_sizes(sizes: [f32; 2]) -> bool {
    sizes.iter().all(|size| (0.0..=SIZES.1).contains(size))
}

/// Rounding would lose the area of a thinner light.
fn not_too_thin(half_size: f32, other: f32) -> f32 {
    half_size.max(SIZES.0).max(1e-4 * other)
}

/// `None` unless it is finite and not negative.
#[inline(always)]
pub(crate) fn radiance(color: Vec3, intensity: f32) -> Option<Vec3> {
    let product = color.to_vec3a() * intensity;
    (product.cmpge(Vec3A::ZERO) & product.cmple(Vec3A::splat(1e30)))
        .all()
        .then(|| product.into())
}
