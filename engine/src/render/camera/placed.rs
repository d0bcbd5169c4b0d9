//! A camera, placed and fitted to a picture. "Relative" positions have the world's axes and the eye
//! as origin.

use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec4, vec2};
use hecs::{Entity, World};

use crate::{Aabb, Camera, Error, Layers, Parent, Projection, Ray, Viewport, scene::Hierarchy};

#[derive(Clone, Debug)]
pub(crate) struct PlacedCamera {
    pub component: Camera,
    /// It sees the meshes that are on any of these.
    pub layers: Layers,
    pub eye: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
    /// Half the film's size: at a distance of one if perspective, and at any distance if not.
    pub half_film: Vec2,
    pub is_perspective: bool,
    pub near: f32,
    pub far: f32,
    /// The picture that is lit, in pixels.
    pub size: UVec2,
    pub viewport: Viewport,
    /// The frustum in relative space, with unit normals that point inwards.
    pub planes: [Vec4; 6],
    /// Whether it captures a face of a reflection probe.
    pub is_probe: bool,
}

impl PlacedCamera {
    pub fn new(
        world: &World,
        hierarchy: &Hierarchy<'_>,
        entity: Entity,
        viewport: Viewport,
        render_scale: f32,
    ) -> Result<Self, Error> {
        let error = |problem| Error::Camera { entity, problem };
        let camera = *world
            .get::<&Camera>(entity)
            .map_err(|_| error("is despawned or has no Camera"))?;
        let matrix = hierarchy
            .aimed_matrix(entity)
            .ok_or(error("has a despawned parent or is its own ancestor"))?;
        let (own, parent) = (
            world.get::<&Layers>(entity).ok(),
            world.get::<&Parent>(entity).ok(),
        );
        let layers = hierarchy
            .layers(own.as_deref(), parent.as_deref())
            .unwrap_or(Layers::ALL);
        Ok(Self {
            layers,
            ..Self::placed(entity, camera, matrix, viewport, render_scale)?
        })
    }

    /// It sees every layer. `entity` is whom an error blames.
    pub fn placed(
        entity: Entity,
        camera: Camera,
        matrix: Affine3A,
        viewport: Viewport,
        render_scale: f32,
    ) -> Result<Self, Error> {
        let error = |problem| Error::Camera { entity, problem };
        let forward = -Vec3::from(matrix.z_axis).normalize();
        let right = forward.cross(matrix.y_axis.into()).normalize();
        if !(right.is_finite() && matrix.translation.is_finite()) {
            return Err(error("has a transform that isn't finite"));
        }
        let (is_perspective, half_height, near, far, is_sound) = match camera.projection {
            Projection::Perspective { fov_y, near, far } => (
                true,
                (fov_y / 2.0).tan(),
                near,
                far,
                near > 0.0 && fov_y < std::f32::consts::PI,
            ),
            Projection::Orthographic { height, near, far } => {
                (false, height / 2.0, near, far, (far - near).is_finite())
            }
        };
        if !(is_sound && half_height.is_normal() && half_height > 0.0 && near < far) {
            return Err(error(
                "has a projection with no extent, or with no room between near and far",
            ));
        }
        if !(camera.exposure().is_normal()
            && camera.background.is_finite()
            && camera.background.min_element() >= 0.0)
        {
            return Err(error(
                "has an exposure or a background that is negative or not finite",
            ));
        }

        let size = (viewport.size() * render_scale)
            .round()
            .as_uvec2()
            .max(UVec2::ONE);
        let half_film = half_height * vec2(viewport.width as f32 / viewport.height as f32, 1.0);
        let (eye, up, planes) = (
            matrix.translation.into(),
            right.cross(forward),
            [Vec4::W; 6],
        );
        let placed = Self {
            component: camera,
            layers: Layers::ALL,
            eye,
            right,
            up,
            forward,
            half_film,
            is_perspective,
            near,
            far,
            size,
            viewport,
            planes,
            is_probe: false,
        };
        Ok(Self {
            planes: placed.planes_between(near, far.min(f32::MAX)),
            ..placed
        })
    }

    pub fn exposure(&self) -> f32 {
        self.component.exposure()
    }

    /// Limited to what half floats can hold.
    pub fn background(&self) -> Vec3 {
        self.component.background.min(Vec3::splat(65504.0))
    }

    pub fn planes_between(&self, near: f32, far: f32) -> [Vec4; 6] {
        let side = |inward: Vec3, half: f32| match self.is_perspective {
            true => (inward + self.forward * half).normalize().extend(0.0),
            false => inward.extend(half),
        };
        let (x, y) = self.half_film.into();
        let ends = (self.forward.extend(-near), (-self.forward).extend(far));
        [
            side(self.right, x),
            side(-self.right, x),
            side(self.up, y),
            side(-self.up, y),
            ends.0,
            ends.1,
        ]
    }

    /// The `offset` and `scale` of `distance_at` in `projection.wesl`. Depth runs from 1 at `near`
    /// to 0 at `far`.
    pub fn depth_coding(&self) -> (f32, f32) {
        if self.is_perspective {
            let scale = self.near / (1.0 - self.near / self.far);
            (-scale / self.far, scale)
        } else {
            (self.far / (self.far - self.near), self.near - self.far)
        }
    }

    pub fn distance_at(&self, depth: f32) -> f32 {
        let (offset, scale) = self.depth_coding();
        match self.is_perspective {
            true => scale / (depth - offset),
            false => scale * (depth - offset),
        }
    }

    pub fn clip_from_relative(&self) -> Mat4 {
        let (offset, scale) = self.depth_coding();
        let (z, w) = match self.is_perspective {
            true => (
                (self.forward * offset).extend(scale),
                self.forward.extend(0.0),
            ),
            false => ((self.forward / scale).extend(offset), Vec4::W),
        };
        let (x, y) = (self.right / self.half_film.x, self.up / self.half_film.y);
        Mat4::from_cols(x.extend(0.0), y.extend(0.0), z, w).transpose()
    }

    fn spread_at(&self, distance: f32) -> f32 {
        if self.is_perspective { distance } else { 1.0 }
    }

    /// The relative position at a distance behind a point of the film, which runs from −1 to 1 with
    /// y up.
    pub fn position_at(&self, film: Vec2, distance: f32) -> Vec3 {
        let across = film * self.half_film * self.spread_at(distance);
        self.right * across.x + self.up * across.y + self.forward * distance
    }

    /// The height of a pixel at a distance, in metres.
    pub fn pixel_at(&self, distance: f32) -> f32 {
        2.0 * self.half_film.y * self.spread_at(distance) / self.size.y as f32
    }

    /// The ray through a point of the picture, given from 0 to 1 with y down. It starts on the near
    /// plane.
    pub fn ray(&self, place: Vec2) -> Ray {
        let film = vec2(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y);
        let direction = if self.is_perspective {
            self.position_at(film, 1.0).normalize()
        } else {
            self.forward
        };
        Ray {
            origin: self.eye + self.position_at(film, self.near),
            direction,
        }
    }

    /// Where a point of the world is in the picture, from 0 to 1 with y down, unless it is behind
    /// the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.clip_from_relative() * (point - self.eye).extend(1.0);
        (clip.w > 0.0).then(|| vec2(clip.x, -clip.y) / (2.0 * clip.w) + 0.5)
    }

    pub fn sees_sphere(&self, center: Vec3, radius: f32) -> bool {
        self.planes
            .iter()
            .all(|plane| plane.dot((center - self.eye).extend(1.0)) >= -radius)
    }

    /// The nearest and farthest distances of a box, along the view.
    #[inline]
    pub fn distances_of(&self, bounds: &Aabb) -> (f32, f32) {
        let (middle, reach) = (
            (bounds.center() - self.eye).dot(self.forward),
            bounds.half().dot(self.forward.abs()),
        );
        (middle - reach, middle + reach)
    }

    /// The first and last pixels that a sphere in view may cover. `bin.wesl` does the same on the
    /// device.
    pub fn pixels_of_sphere(&self, center: Vec3, radius: f32) -> [UVec2; 2] {
        let center = center - self.eye;
        let (across, along) = (
            vec2(center.dot(self.right), -center.dot(self.up)),
            center.dot(self.forward),
        );
        let tangent = (across * across + (along * along - radius * radius))
            .max(Vec2::ZERO)
            .sqrt();
        [-1.0, 1.0].map(|side: f32| {
            let ahead = along * tangent - side * radius * across;
            let edge = (across * tangent + side * radius * along) / ahead;
            let edge = Vec2::select(
                ahead.min(tangent).cmpgt(Vec2::ZERO),
                edge,
                Vec2::splat(side * 1e9),
            );
            self.pixel_of(
                if self.is_perspective {
                    edge
                } else {
                    across + side * radius
                } / (2.0 * self.half_film)
                    + 0.5,
            )
        })
    }

    /// The first and last pixels that a box in view may cover.
    pub fn pixels_of_box(&self, bounds: &Aabb) -> [UVec2; 2] {
        let widen = |(low, high): (Vec2, Vec2), corner| {
            self.project(corner)
                .map(|place| (low.min(place), high.max(place)))
        };
        let places = bounds
            .corners()
            .into_iter()
            .try_fold((Vec2::INFINITY, Vec2::NEG_INFINITY), widen);
        <[Vec2; 2]>::from(places.unwrap_or((Vec2::ZERO, Vec2::ONE)))
            .map(|place| self.pixel_of(place))
    }

    pub fn pixel_of(&self, place: Vec2) -> UVec2 {
        (place * self.size.as_vec2()).as_uvec2().min(self.size - 1)
    }
}
