//! Splits the shadow maps into parts that each fit the atlas. The picture is then lit once for each part.

use super::MapKey;
use crate::Error;

/// A map, with a face's ideal size or `None` for a cascade.
pub(super) type Request = (MapKey, Option<f32>);

pub(super) struct Part {
    /// The part's lights run from here to the next part's.
    pub first_slot: usize,
    pub requests: Vec<Request>,
}

/// `maps` come with their lights' slots, and in that order.
pub(super) fn split(maps: &[(usize, Request)], capacity: usize) -> Result<Vec<Part>, Error> {
    let mut parts = vec![Part { first_slot: 0, requests: Vec::new() }];
    for light in maps.chunk_by(|a, b| a.0 == b.0) {
        if light.len() > capacity {
            return Err(Error::TooManyShadows { needed: light.len(), limit: capacity });
        }
        let (slot, (_, ideal_size)) = light[0];
        let requests = &parts[parts.len() - 1].requests;
        // Faces would squeeze cascades down to nothing, so once there are parts, they share none.
        let follows_cascades = ideal_size.is_some() && requests.last().is_some_and(|(_, size)| size.is_none());
        if requests.len() + light.len() > capacity || (follows_cascades && maps.len() > capacity) {
            parts.push(Part { first_slot: slot, requests: Vec::new() });
        }
        let last = parts.len() - 1;
        parts[last].requests.extend(light.iter().map(|&(_, request)| request));
    }
    Ok(parts)
}
