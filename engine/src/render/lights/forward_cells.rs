//! Fills the light grid on the CPU. An entry has a light's index, and under that the first and the
//! last slice of depth in which it may touch the cell. See `take_row` in `grid.wesl`.

use glam::{UVec2, Vec2, Vec3, uvec2, vec2, vec4};
use rayon::prelude::*;

use super::{Grid, LightPosition, footprint::Footprint};
use crate::{Aabb, render::camera::PlacedCamera};

const MOST_SLICE_BITS: u32 = 8;
/// Lists start at a row of the table.
const ROW: u32 = 4;

pub(super) struct ForwardCells<'a> {
    pub grid: Grid,
    camera: &'a PlacedCamera,
    beams: Vec<Beam>,
}

/// The space that is seen through a cell, as a ray with a width, relative to the eye.
struct Beam {
    origin: Vec3,
    direction: Vec3,
    /// Its radius at the origin, and how that grows with each metre of distance.
    radius: f32,
    growth: f32,
    /// The cosine and the sine of its angle from the camera's axis.
    slant: Vec2,
    /// How many blocks lie in the cell.
    blocks: u32,
}

impl<'a> ForwardCells<'a> {
    /// `seen` is around all that is lit, and `lights` is how many indices there are.
    pub fn new(mut grid: Grid, camera: &'a PlacedCamera, seen: &Aabb, lights: usize) -> Self {
        let (near, far) = camera.distances_of(seen);
        let near = near.max(camera.near).min(1e18);
        let depth = (far.min(camera.far) - near).clamp(1e-3, 1e18);
        // Slices are steps in the bits of a float: equally deep at first, and then growing.
        let even = if camera.is_perspective {
            near.max(depth / 64.0)
        } else {
            depth
        };
        let steps = (depth + even).to_bits() - even.to_bits();
        grid.slice_bits = ((lights as u32).leading_zeros() / 2).min(MOST_SLICE_BITS);
        grid.slice_shift = (u32::BITS - steps.leading_zeros()).saturating_sub(grid.slice_bits);
        grid.slicing = vec4(near, even, 1.0, 1.0);
        let cells = (0..grid.levels).flat_map(|level| {
            let size = grid.level_size(level);
            (0..size.element_product()).map(move |index| {
                Beam::new(
                    camera,
                    uvec2(index % size.x, index / size.x),
                    Grid::BLOCK << level,
                )
            })
        });
        Self {
            beams: cells.collect(),
            grid,
            camera,
        }
    }

    /// The grid's words for lights whose indices start at `first`, and how many of those lights lie
    /// over the mean pixel.
    pub fn fill(&self, first: u32, lights: &[LightPosition]) -> (Vec<u32>, f32) {
        let indexed = lights
            .par_iter()
            .zip(first..first + lights.len() as u32)
            .with_min_len(256);
        let entries: Vec<_> = indexed
            .flat_map_iter(|(light, index)| self.entries_of(*light, index))
            .collect();
        let mut cells = vec![[0_u32; Grid::CELL_WORDS as usize]; self.beams.len()];
        entries
            .iter()
            .for_each(|&(cell, _)| cells[cell as usize][0] += 1);
        let mut end = self.grid.entries_start;
        for [count, start, _] in &mut cells {
            *start = end.next_multiple_of(ROW);
            end = *start + *count;
        }
        let mut words = cells.concat();
        words.resize(end.next_multiple_of(ROW) as usize, 0);
        for (cell, entry) in entries {
            let [_, next, _] = &mut cells[cell as usize];
            words[*next as usize] = entry;
            *next += 1;
        }
        let covered: f32 = cells
            .iter()
            .zip(&self.beams)
            .map(|(&[count, ..], beam)| count as f32 * beam.blocks as f32)
            .sum();
        (words, covered / self.grid.blocks.element_product() as f32)
    }

    fn entries_of(
        &self,
        LightPosition { position, range }: LightPosition,
        index: u32,
    ) -> impl Iterator<Item = (u32, u32)> {
        let (center, bits) = (position - self.camera.eye, self.grid.slice_bits);
        // The device works out distances in its own way.
        let range = range * 1.0001 + 1e-5 * center.length();
        let farthest = (center.dot(self.camera.forward) + range).max(0.0);
        let footprint = Footprint::new(&self.grid, self.camera.pixels_of_sphere(position, range));
        footprint.cells().filter_map(move |cell| {
            let [near, far] = self.beams[cell].distances_in(center, range, farthest)?;
            Some((
                cell as u32,
                (index << bits | self.slice_at(near)) << bits | self.slice_at(far),
            ))
        })
    }

    /// As `cluster_at` in `grid.wesl`.
    fn slice_at(&self, distance: f32) -> u32 {
        let Grid {
            slicing,
            slice_shift,
            slice_bits,
            ..
        } = self.grid;
        let steps = ((distance - slicing.x).max(0.0) + slicing.y).to_bits() - slicing.y.to_bits();
        (steps >> slice_shift).min((1 << slice_bits) - 1)
    }
}

impl Beam {
    fn new(camera: &PlacedCamera, cell: UVec2, side: u32) -> Self {
        let (first, end) = (cell * side, ((cell + 1) * side).min(camera.size));
        let [first_film, end_film] = [first, end]
            .map(|pixel| (2.0 * pixel.as_vec2() / camera.size.as_vec2() - 1.0) * vec2(1.0, -1.0));
        let middle = first_film.midpoint(end_film);
        let radius_at = |distance| {
            camera
                .position_at(middle, distance)
                .distance(camera.position_at(end_film, distance))
        };
        let origin = camera.position_at(middle, 0.0);
        let direction = if camera.is_perspective {
            camera.position_at(middle, 1.0).normalize()
        } else {
            camera.forward
        };
        Self {
            origin,
            direction,
            radius: radius_at(0.0),
            growth: (radius_at(1.0) - radius_at(0.0)).max(0.0),
            slant: vec2(
                direction.dot(camera.forward),
                direction.cross(camera.forward).length(),
            ),
            blocks: ((end - first - 1) / Grid::BLOCK + 1).element_product(),
        }
    }

    /// The distances between which it may be inside a sphere that reaches as far as `farthest`.
    fn distances_in(&self, center: Vec3, radius: f32, farthest: f32) -> Option<[f32; 2]> {
        let along = (center - self.origin).dot(self.direction);
        let width = self.radius + self.growth * farthest;
        let gap = (center.distance(self.origin + self.direction * along) - width).max(0.0);
        let half_chord = ((radius - gap) * (radius + gap)).sqrt();
        let (middle, half) = (
            along * self.slant.x,
            half_chord * self.slant.x + width * self.slant.y,
        );
        (gap < radius).then_some([middle - half, middle + half])
    }
}
