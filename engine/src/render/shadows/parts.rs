//! Splits the shadow maps into parts that each fit the atlas. The picture is then lit once for each
//! part.

use super::atlas::Request;
use crate::Error;

/// `maps` are in the order of their lights' slots. There is always a part, and only a lone one can
/// be empty.
pub(super) fn split(maps: &[Request], capacity: usize) -> Result<Vec<&[Request]>, Error> {
    let (mut parts, mut start, mut end) = (Vec::new(), 0, 0);
    for light in maps.chunk_by(|a, b| a.slot == b.slot) {
        if light.len() > capacity {
            return Err(Error::TooManyShadows {
                needed: light.len(),
                limit: capacity,
            });
        }
        // Faces would squeeze cascades down to nothing, so once there are parts, they share none.
        let follows_cascades = light[0].ideal_size.is_some()
            && maps[start..end]
                .last()
                .is_some_and(|last| last.ideal_size.is_none());
        if end - start + light.len() > capacity || (follows_cascades && maps.len() > capacity) {
            parts.push(&maps[start..end]);
            start = end;
        }
        end += light.len();
    }
    parts.push(&maps[start..end]);
    Ok(parts)
}
