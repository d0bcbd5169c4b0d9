//! The order in which a view's opaque instances are drawn.

/// Sorts by drawable and level of detail, then by distance in sixteenths of a doubling, and then by
/// slot. So coarse a distance keeps the order steady as the camera moves, and near that of memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SortKey(u64);

const SLOT_BITS: u32 = 26;
const BAND_BITS: u32 = 9;
const LEVEL_BITS: u32 = 4;
/// The nearest band, as the top bits of a float: 1/256 m.
const FIRST_BAND: u32 = (127 - 8) << 4;

impl SortKey {
    #[inline(always)]
    pub fn new(drawable: u32, level: u8, distance: f32, slot: u32) -> Self {
        let band = (distance.max(0.0).to_bits() << 1 >> 20).saturating_sub(FIRST_BAND);
        let batch = u64::from(drawable) << LEVEL_BITS | u64::from(level);
        let major = batch << BAND_BITS | u64::from(band.min((1 << BAND_BITS) - 1));
        Self(major << SLOT_BITS | u64::from(slot))
    }

    /// Equal for those that can share a draw.
    pub fn batch(self) -> u64 {
        self.0 >> (SLOT_BITS + BAND_BITS)
    }

    pub fn level(self) -> u8 {
        (self.batch() % (1 << LEVEL_BITS)) as u8
    }

    pub fn band(self) -> u64 {
        (self.0 >> SLOT_BITS) % (1 << BAND_BITS)
    }

    pub fn slot(self) -> u32 {
        self.0 as u32 % (1 << SLOT_BITS)
    }

    /// Whether they differ by no more than a band or two.
    pub fn is_like(self, other: Self) -> bool {
        (self.batch(), self.slot()) == (other.batch(), other.slot())
            && self.band().abs_diff(other.band()) <= 2
    }
}
