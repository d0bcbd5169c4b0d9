//! Masked software occlusion culling (Hasselgren, Andersson and Akenine-Möller 2016).
//!
//! Occluders are rasterised on the CPU, at the picture's own pixels, in the frame that uses them.
//! So nothing appears late after a cut, a gap one pixel wide stays open, and shadows are planned
//! from what can really be seen.

use glam::{
    DMat3, DMat4, DVec2, DVec3, DVec4, Mat3A, UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4Swizzles,
    dvec3, dvec4,
};

use crate::{Aabb, render::camera::PlacedCamera};

/// In pixels.
const TILE: usize = 16;
/// How far a span is widened, in pixels, so that triangles that share an edge leave no crack.
const OVERLAP: f32 = 1.0 / 256.0;
/// What lies within this share of an occluder's distance isn't taken to be behind it.
const DEPTH_MARGIN: f32 = 1e-3;

/// Depths are reversed, as the device's are: greater is nearer.
#[derive(Clone, Copy, Default)]
struct Tile {
    /// Every pixel is at least this near.
    depth: f32,
    /// A bit for each pixel that is at least as near as `partial_depth`.
    rows: [u16; TILE],
    partial_depth: f32,
}

impl Tile {
    /// Returns whether all of it is now nearer.
    fn cover(&mut self, rows: [u16; TILE], depth: f32) -> bool {
        // A triangle well before those that were gathered starts afresh, as they would hold it
        // back.
        let is_fresh = rows == [u16::MAX; TILE]
            || self.rows == [0; TILE]
            || depth - self.partial_depth > self.partial_depth - self.depth;
        if is_fresh {
            (self.rows, self.partial_depth) = (rows, depth);
        } else {
            self.rows = std::array::from_fn(|row| self.rows[row] | rows[row]);
            self.partial_depth = self.partial_depth.min(depth);
        }
        let is_full = self.rows == [u16::MAX; TILE];
        if is_full {
            (self.depth, self.rows) = (self.partial_depth, [0; TILE]);
        }
        is_full
    }
}

pub(crate) struct OcclusionBuffer {
    camera: PlacedCamera,
    /// From a relative position to pixels across and down from the middle, at a distance of one,
    /// and to distance. It comes with its absolute value.
    view: [Mat3A; 2],
    /// From a relative position to homogeneous pixels and depth.
    clip: DMat4,
    size: UVec2,
    tiles: Vec<Tile>,
    /// For each tile, the distance behind which all is hidden; and the least of those.
    distances: Vec<f32>,
    nearest: f32,
    /// For each row of pixels, where the polygon that is being drawn starts and ends.
    spans: Vec<[f32; 2]>,
}

impl OcclusionBuffer {
    pub(super) fn new(camera: &PlacedCamera) -> Self {
        let (size, half) = (
            (camera.size - 1) / TILE as u32 + 1,
            camera.size.as_dvec2() / 2.0,
        );
        let pixels = 1.0 / camera.pixel_at(1.0);
        let across = camera.right * (half.x as f32 / camera.half_film.x);
        let view = Mat3A::from_cols(
            across.into(),
            (camera.up * -pixels).into(),
            camera.forward.into(),
        )
        .transpose();
        let to_pixels = DMat4::from_translation(half.extend(0.0))
            * DMat4::from_scale(dvec3(half.x, -half.y, 1.0));
        Self {
            camera: camera.clone(),
            view: [view, view.abs()],
            clip: to_pixels * camera.clip_from_relative().as_dmat4(),
            size,
            tiles: vec![Tile::default(); size.element_product() as usize],
            distances: vec![f32::INFINITY; size.element_product() as usize],
            nearest: f32::INFINITY,
            spans: vec![[0.0; 2]; size.y as usize * TILE],
        }
    }

    /// Whether no pixel shows any of a box.
    #[inline]
    pub fn hides(&self, bounds: &Aabb) -> bool {
        let center = self.view[0] * Vec3A::from(bounds.center() - self.camera.eye);
        let half = self.view[1] * Vec3A::from(bounds.half());
        let (low, high) = (center - half, center + half);
        if low.z <= self.nearest {
            return false;
        }
        let (near, far) = match self.camera.is_perspective {
            true => (low.z.recip(), high.z.recip()),
            false => (1.0, 1.0),
        };
        let middle = self.camera.size.as_vec2() / 2.0;
        let first = (low.xy() * near).min(low.xy() * far) + middle - 1.0;
        let last = (high.xy() * near).max(high.xy() * far) + middle + 1.0;
        self.rows_between(first, last)
            .all(|row| row.iter().all(|&distance| distance < low.z))
    }

    /// The greatest distance at which anything shows between two pixels.
    pub fn farthest_between(&self, first: Vec2, last: Vec2) -> f32 {
        self.rows_between(first, last)
            .flatten()
            .fold(f32::MIN, |most, &distance| most.max(distance))
    }

    /// The corners of the pixels, between two, in which something may show as far as a distance.
    pub fn open_between(&self, first: Vec2, last: Vec2, distance: f32) -> [Vec2; 2] {
        let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
        for (y, row) in self.rows_between(first, last - 0.5).enumerate() {
            for (x, _) in row.iter().enumerate().filter(|&(_, &own)| own >= distance) {
                let corner =
                    ((first / TILE as f32).floor() + Vec2::new(x as f32, y as f32)) * TILE as f32;
                (low, high) = (low.min(corner), high.max(corner + TILE as f32));
            }
        }
        [low.max(first), high.min(last)]
    }

    #[inline]
    fn rows_between(&self, first: Vec2, last: Vec2) -> impl Iterator<Item = &[f32]> {
        let [first, last] =
            [first, last].map(|pixel| (pixel / TILE as f32).as_uvec2().min(self.size - 1));
        (first.y..last.y + 1).map(move |row| {
            let start = (row * self.size.x) as usize;
            &self.distances[start + first.x as usize..=start + last.x as usize]
        })
    }

    /// Draws a triangle of relative positions. A one-sided one shows only if it is
    /// counter-clockwise.
    pub(super) fn draw(&mut self, triangle: [Vec3; 3], is_two_sided: bool) {
        let corners = triangle.map(|corner| self.clip * corner.as_dvec3().extend(1.0));
        let [a, b, c] = corners.map(DVec4::xyw);
        let matrix = DMat3::from_cols(a, b, c);
        // Rows run down, which turns the winding over.
        let facing = -matrix.determinant();
        if !facing.is_normal() || (facing < 0.0 && !is_two_sided) {
            return;
        }
        let polygon = self.clipped(corners);
        if polygon.len() >= 3 {
            // Depth is linear in the pixels (Olano and Greer 1997).
            let plane = matrix.inverse().transpose() * DVec3::from(corners.map(|corner| corner.z));
            self.fill(&polygon, plane);
        }
    }

    /// The pixels and depths of the corners of what is in view of a triangle.
    fn clipped(&self, corners: [DVec4; 3]) -> Vec<DVec3> {
        let end = self.size.as_dvec2() * TILE as f64;
        let planes = [
            dvec4(0.0, 0.0, -1.0, 1.0),
            DVec4::Z,
            DVec4::X,
            DVec4::Y,
            dvec4(-1.0, 0.0, 0.0, end.x),
            dvec4(0.0, -1.0, 0.0, end.y),
        ];
        let mut polygon = corners.to_vec();
        for plane in planes {
            if polygon.iter().all(|&corner| plane.dot(corner) >= 0.0) {
                continue;
            }
            let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
            let kept = edges.flat_map(|(&from, &to)| {
                let (before, after) = (plane.dot(from), plane.dot(to));
                let crossing = ((before < 0.0) != (after < 0.0))
                    .then(|| from.lerp(to, before / (before - after)));
                [(before >= 0.0).then_some(from), crossing]
            });
            polygon = kept.flatten().collect();
        }
        polygon
            .into_iter()
            .map(|corner| corner.xyz() / corner.w)
            .collect()
    }

    /// `polygon` is convex, and its depth is `plane` dotted with a pixel and a one.
    fn fill(&mut self, polygon: &[DVec3], plane: DVec3) {
        let (low, high) = polygon
            .iter()
            .fold((DVec3::MAX, DVec3::MIN), |(low, high), &corner| {
                (low.min(corner), high.max(corner))
            });
        let row_count = self.spans.len();
        let row_at = |y: f64| ((y - 0.5).ceil() as usize).min(row_count);
        let bands = row_at(low.y) / TILE..row_at(high.y).div_ceil(TILE);
        self.spans[bands.start * TILE..bands.end * TILE].fill([f32::MAX, f32::MIN]);
        for (&a, &b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (top, bottom) = if a.y < b.y { (a, b) } else { (b, a) };
            let slope = (bottom.x - top.x) / (bottom.y - top.y);
            for row in row_at(top.y)..row_at(bottom.y) {
                let (x, span) = (
                    (top.x + (row as f64 + 0.5 - top.y) * slope) as f32,
                    &mut self.spans[row],
                );
                *span = [span[0].min(x), span[1].max(x)];
            }
        }
        let least_corner = plane.z + (plane.xy() * TILE as f64).min(DVec2::ZERO).element_sum();
        for band in bands {
            let spans: [[i32; 2]; TILE] = std::array::from_fn(|row| {
                let [start, end] = self.spans[band * TILE + row];
                [
                    (start + 0.5 - OVERLAP).min(1e6) as i32,
                    (end + 0.5 + OVERLAP).max(0.0) as i32,
                ]
            });
            let start = spans
                .iter()
                .fold(i32::MAX, |least, span| least.min(span[0])) as usize;
            let end = spans.iter().fold(0, |most, span| most.max(span[1])) as usize;
            for column in start / TILE..end.div_ceil(TILE).min(self.size.x as usize) {
                let corner = DVec2::new(column as f64, band as f64) * TILE as f64;
                let depth = (plane.xy().dot(corner) + least_corner).max(low.z) as f32;
                self.cover(
                    band * self.size.x as usize + column,
                    &spans,
                    corner.x as i32,
                    depth,
                );
            }
        }
    }

    /// Covers the part of a tile that lies in some spans. `left` is its first column of pixels.
    fn cover(&mut self, index: usize, spans: &[[i32; 2]; TILE], left: i32, depth: f32) {
        let tile = &mut self.tiles[index];
        if depth <= tile.depth {
            return;
        }
        let bits_before = |x: i32| ((1_u32 << (x - left).clamp(0, TILE as i32)) - 1) as u16;
        let rows = spans.map(|[start, end]| bits_before(end) & !bits_before(start));
        if rows != [0; TILE] && tile.cover(rows, depth) {
            // Depth is coarsest near the far plane, so the margin has a step of it too.
            let distance = self.camera.distance_at(tile.depth * (1.0 - 1e-5));
            self.distances[index] = distance + DEPTH_MARGIN * distance.abs();
            self.nearest = self.nearest.min(self.distances[index]);
        }
    }
}
