//! The town's plan, which both the rules and the scenery follow. Places are the world's (x, z).
//!
//! The camera looks north, along −z. Each street has something low to its south, so that no roof
//! hides the player.

use lampwick::glam::{Vec2, Vec3, vec2};

/// A rectangle of ground.
#[derive(Clone, Copy, Debug)]
pub struct Plot {
    /// The north-west corner.
    pub min: Vec2,
    /// The south-east corner.
    pub max: Vec2,
}

impl Plot {
    /// From its extents along x and z.
    pub const fn new([west, east]: [f32; 2], [north, south]: [f32; 2]) -> Self {
        Self {
            min: vec2(west, north),
            max: vec2(east, south),
        }
    }

    /// Its nearest point that is at least `margin` inside it.
    pub fn nearest(&self, to: Vec2, margin: f32) -> Vec2 {
        to.clamp(self.min + margin, self.max - margin)
    }
}

/// All that the player can reach lies in here.
pub const TOWN: Plot = Plot::new([-33.0, 33.0], [-27.0, 24.0]);
/// The water. It runs on past both ends of the town.
pub const CANAL: Plot = Plot::new([-160.0, 160.0], [3.0, 11.0]);
/// The height of the canal's surface. The streets are at zero.
pub const WATER_LEVEL: f32 = -0.7;
/// The z at which the promenade gives way to grass.
pub const LAWN_EDGE: f32 = 16.5;
/// Two blocks, each of houses on the quay with gardens behind them.
pub const BLOCKS: [Plot; 2] = [
    Plot::new([-27.0, -10.0], [-21.0, -3.0]),
    Plot::new([10.0, 27.0], [-21.0, -3.0]),
];
/// The bridges, from bank to bank.
pub const BRIDGES: [Plot; 2] = [
    Plot::new([-18.0, -14.0], [2.0, 12.0]),
    Plot::new([14.0, 18.0], [2.0, 12.0]),
];
/// How far a bridge's middle is above its ends.
pub const BRIDGE_RISE: f32 = 1.3;

/// Where the player can walk. They overlap where they meet.
pub const STREETS: [Plot; 8] = [
    Plot::new([-33.0, 33.0], [-3.0, 3.0]),    // the quay
    Plot::new([-33.0, 33.0], [-27.0, -21.0]), // the high street
    Plot::new([-10.0, 10.0], [-27.0, 3.0]),   // the square
    Plot::new([-33.0, -27.0], [-27.0, 3.0]),  // the west lane
    Plot::new([27.0, 33.0], [-27.0, 3.0]),    // the east lane
    Plot::new([-18.0, -14.0], [0.0, 14.0]),   // over the west bridge
    Plot::new([14.0, 18.0], [0.0, 14.0]),     // over the east bridge
    Plot::new([-33.0, 33.0], [11.0, 24.0]),   // the promenade and the park
];

/// Where a round starts.
pub const START: Vec2 = vec2(0.0, 14.0);

/// The street lamps.
pub const LAMPS: [Vec2; 14] = [
    vec2(7.0, 11.7),
    vec2(-7.0, 11.7),
    vec2(24.0, 11.7),
    vec2(-24.0, 11.7),
    vec2(8.0, 2.3),
    vec2(-8.0, 2.3),
    vec2(22.0, 2.3),
    vec2(-22.0, 2.3),
    vec2(7.0, -15.0),
    vec2(-7.0, -15.0),
    vec2(27.8, -13.0),
    vec2(-27.8, -13.0),
    vec2(18.0, -21.8),
    vec2(-18.0, -21.8),
];

/// The fountain's middle and radius.
pub const FOUNTAIN: (Vec2, f32) = (vec2(0.0, -11.0), 2.6);

/// The market's stalls.
pub const STALLS: [Vec2; 2] = [vec2(-3.2, -3.8), vec2(2.4, -19.0)];

/// The trees that the player can walk into.
pub const TREES: [Vec2; 8] = [
    vec2(-31.0, 20.5),
    vec2(-20.0, 23.0),
    vec2(-11.5, 22.5),
    vec2(12.5, 23.0),
    vec2(21.0, 22.5),
    vec2(31.0, 21.5),
    vec2(-8.6, -19.0),
    vec2(8.6, -8.0),
];

/// The nearest place to `wanted` where something of this radius can stand.
pub fn nearest_free(wanted: Vec2, radius: f32) -> Vec2 {
    let kinds: [(&[Vec2], f32); 4] = [
        (&LAMPS, 0.2),
        (&TREES, 0.3),
        (&STALLS, 1.2),
        (&[FOUNTAIN.0], FOUNTAIN.1),
    ];
    let obstacles = kinds
        .into_iter()
        .flat_map(|(centers, size)| centers.iter().map(move |&center| (center, size)));
    let clear = obstacles.fold(wanted, |at, (center, size)| {
        if at.distance(center) < size + radius {
            center + (at - center).normalize_or(Vec2::Y) * (size + radius)
        } else {
            at
        }
    });
    let places = STREETS.iter().map(|street| street.nearest(clear, radius));
    places
        .min_by(|a, b| {
            a.distance_squared(clear)
                .total_cmp(&b.distance_squared(clear))
        })
        .unwrap_or(clear)
}

/// A place in the world, on the street or on a bridge.
pub fn on_ground(at: Vec2) -> Vec3 {
    let bridge = BRIDGES.iter().find(|bridge| bridge.nearest(at, 0.0) == at);
    let height = bridge.map_or(0.0, |bridge| {
        bridge_height((at.y - bridge.min.y) / (bridge.max.y - bridge.min.y))
    });
    Vec3::new(at.x, height, at.y)
}

/// The height of a bridge's deck, at a share of the way across.
pub fn bridge_height(across: f32) -> f32 {
    4.0 * BRIDGE_RISE * across * (1.0 - across)
}
