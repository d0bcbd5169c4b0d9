//! Textures from formulas. Each takes coordinates from 0 to 1, and repeats without a seam.

use lampwick::{
    Texture,
    glam::{FloatExt, IVec2, Vec2, Vec3, ivec2, vec2, vec3},
};
use rayon::prelude::*;

/// One point of a pattern.
#[derive(Clone, Copy)]
pub struct Texel {
    /// Linear albedo.
    color: Vec3,
    /// As a share of the pattern's width.
    height: f32,
}

pub type Pattern = fn(Vec2) -> Texel;

/// A pattern's albedo map and normal map.
pub fn bake(pattern: Pattern, side: u32) -> (Texture, Texture) {
    let uv = |index: u32| (vec2((index % side) as f32, (index / side) as f32) + 0.5) / side as f32;
    let texels: Vec<Texel> = (0..side * side)
        .into_par_iter()
        .map(|index| pattern(uv(index)))
        .collect();
    let at = |x: u32, y: u32| texels[(y % side * side + x % side) as usize];
    let albedo = Texture::from_fn(side, side, |x, y| srgb(at(x, y).color));
    let normals = Texture::from_fn(side, side, |x, y| {
        let fall = vec2(
            at(x + side - 1, y).height - at(x + 1, y).height,
            at(x, y + 1).height - at(x, y + side - 1).height,
        );
        let normal = (fall * side as f32 / 2.0).extend(1.0).normalize();
        (normal * 127.5 + 128.0)
            .extend(255.0)
            .to_array()
            .map(|part| part as u8)
    });
    (albedo, normals)
}

/// A square picture. `color` takes coordinates from −1 to 1, with y down.
pub fn picture(side: u32, color: impl Fn(Vec2) -> Vec3) -> Texture {
    Texture::from_fn(side, side, |x, y| {
        srgb(color(
            (vec2(x as f32, y as f32) + 0.5) / side as f32 * 2.0 - 1.0,
        ))
    })
}

/// Round stones in staggered rows.
pub fn cobbles(uv: Vec2) -> Texel {
    const CELLS: IVec2 = ivec2(12, 16);
    let at = uv * CELLS.as_vec2();
    let (mut nearest, mut second, mut stone) = (f32::MAX, f32::MAX, 0.0);
    for neighbour in (0..12).map(|i| at.floor().as_ivec2() + ivec2(i % 4 - 2, i / 4 - 1)) {
        let cell = neighbour.rem_euclid(CELLS);
        let jitter = vec2(hash(cell), hash(cell + 57)) - 0.5;
        let center = neighbour.as_vec2()
            + vec2(0.5 + 0.5 * (cell.y % 2) as f32, 0.5)
            + jitter * vec2(0.55, 0.35);
        let distance = at.distance(center);
        second = second.min(distance.max(nearest));
        if distance < nearest {
            (nearest, stone) = (distance, hash(cell + 91));
        }
    }
    let dome = ramp(0.02, 0.35, second - nearest) * (1.0 - 0.5 * nearest * nearest);
    let grain = fractal(uv, 32);
    let color = vec3(0.85, 0.9, 1.0).lerp(vec3(1.0, 0.88, 0.74), (stone * 7.0).fract())
        * (0.55 + 0.45 * stone);
    Texel {
        color: color * (0.25 + 0.75 * ramp(0.0, 0.5, dome)) * (0.75 + 0.3 * grain),
        height: 0.007 * dome + 0.0012 * grain,
    }
}

/// Dressed stone, in courses.
pub fn masonry(uv: Vec2) -> Texel {
    let (inside, block) = courses(uv, ivec2(4, 8));
    let face = ramp(
        0.01,
        0.12,
        (inside.min(1.0 - inside) * vec2(2.0, 1.0)).min_element(),
    );
    let grain = fractal(uv, 16);
    let color = vec3(1.0, 0.94, 0.85).lerp(vec3(0.85, 0.88, 0.95), (block * 5.0).fract())
        * (0.6 + 0.4 * block);
    Texel {
        color: color * (0.4 + 0.6 * face) * (0.7 + 0.35 * grain),
        height: 0.008 * face + 0.008 * grain,
    }
}

/// Overlapping tiles with rounded ends.
pub fn tiles(uv: Vec2) -> Texel {
    let (inside, tile) = courses(uv, ivec2(8, 8));
    let across = (2.0 * inside.x - 1.0).powi(2);
    let face = ramp(0.0, 0.12, 1.0 - 0.3 * across - inside.y) * ramp(0.0, 0.2, 1.0 - across);
    let shade = (0.3 + 0.7 * face) * (0.55 + 0.45 * inside.y) * (0.6 + 0.4 * tile);
    Texel {
        color: Vec3::splat(shade),
        height: 0.012 * face * (0.4 + inside.y - 0.3 * across),
    }
}

pub fn plaster(uv: Vec2) -> Texel {
    Texel {
        color: Vec3::splat(0.65 + 0.35 * fractal(uv, 3)),
        height: 0.004 * fractal(uv, 16),
    }
}

pub fn grass(uv: Vec2) -> Texel {
    let blades = fractal(uv, 32);
    Texel {
        color: vec3(0.6, 0.9, 0.7).lerp(vec3(1.0, 1.0, 0.5), fractal(uv, 3)) * (0.3 + 0.7 * blades),
        height: 0.012 * blades,
    }
}

pub fn ripples(uv: Vec2) -> Texel {
    Texel {
        color: Vec3::ONE,
        height: 0.006 * noise(uv, ivec2(6, 10)) + 0.002 * noise(uv, ivec2(17, 23)),
    }
}

/// Four panes, with curtains drawn aside and a lamp low in the room.
pub fn panes(at: Vec2) -> Vec3 {
    let bars = ramp(0.05, 0.1, at.x.abs()) * ramp(0.03, 0.06, (at.y + 0.25).abs());
    let curtain = ramp(0.0, 0.1, at.x.abs() - 0.55 - 0.25 * at.y);
    let room = 0.35 + 0.65 * (-1.2 * at.distance_squared(vec2(0.1, 0.5))).exp();
    Vec3::ONE.lerp(
        vec3(0.6, 0.35, 0.25) * (0.8 + 0.2 * (at.x * 30.0).sin()),
        curtain,
    ) * room
        * bars
}

/// A bright core that fades to nothing at the rim.
pub fn glow(at: Vec2) -> Vec3 {
    Vec3::splat((1.0 - at.length_squared()).max(0.0).powi(2) / (1.0 + 45.0 * at.length_squared()))
}

/// Smooth noise from 0 to 1, with this many cells along each side.
pub fn noise(uv: Vec2, cells: IVec2) -> f32 {
    let at = uv * cells.as_vec2();
    let corner = |x, y| hash((at.floor().as_ivec2() + ivec2(x, y)).rem_euclid(cells));
    let blend = (at - at.floor()).map(|part| ramp(0.0, 1.0, part));
    corner(0, 0)
        .lerp(corner(1, 0), blend.x)
        .lerp(corner(0, 1).lerp(corner(1, 1), blend.x), blend.y)
}

/// Rises smoothly from 0 to 1 as `value` goes from `from` to `to`.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = f32::inverse_lerp(from, to, value).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn fractal(uv: Vec2, cells: i32) -> f32 {
    [(1, 0.5), (2, 0.3), (4, 0.2)]
        .into_iter()
        .map(|(finer, share)| share * noise(uv, IVec2::splat(cells * finer)))
        .sum()
}

/// The place within a brick of a running bond, and a random number for that brick.
fn courses(uv: Vec2, bricks: IVec2) -> (Vec2, f32) {
    let mut at = uv * bricks.as_vec2();
    at.x += 0.5 * (at.y.floor() % 2.0);
    (at.fract(), hash(at.as_ivec2() % bricks))
}

fn hash(cell: IVec2) -> f32 {
    fastrand::Rng::with_seed(
        (cell.x as u64 * 7919 + cell.y as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15),
    )
    .f32()
}

fn srgb(linear: Vec3) -> [u8; 4] {
    egui::Color32::from(egui::Rgba::from_rgb(linear.x, linear.y, linear.z)).to_array()
}
