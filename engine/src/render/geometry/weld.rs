//! Shares the vertices of loose triangles, so that each is transformed and skinned once, and not
//! for each triangle that it is in.

use bytemuck::cast_slice;
use optimesh::indexgenerator::{Stream, generate_vertex_remap_multi};

use crate::Mesh;

/// `None` for a valid mesh whose triangles share vertices already, or that has none.
pub(super) fn welded(mesh: &Mesh) -> Option<Mesh> {
    let (vertices, corners) = (mesh.positions.len(), 3 * mesh.triangles().len());
    if corners == 0 || (corners > vertices && !mesh.indices.is_empty()) {
        return None;
    }
    // Vertices that morph differently mustn't be joined, so each then has a number of its own.
    let numbers: Vec<_> = (0..vertices)
        .filter(|_| !mesh.morph_targets.is_empty())
        .collect();
    let attributes: [&[u8]; _] = [
        cast_slice(&mesh.positions),
        cast_slice(&mesh.normals),
        cast_slice(&mesh.tangents),
        cast_slice(&mesh.uvs[0]),
        cast_slice(&mesh.uvs[1]),
        cast_slice(&mesh.colors),
        cast_slice(&mesh.joints),
        cast_slice(&mesh.weights),
        cast_slice(&mesh.lightmap_uvs),
        cast_slice(&numbers),
    ];
    let stream = |data| {
        let size = <[u8]>::len(data) / vertices;
        (size > 0).then_some(Stream {
            data,
            size,
            stride: size,
        })
    };
    let streams: Vec<_> = attributes.into_iter().filter_map(stream).collect();
    let mut remap = vec![0; vertices];
    let mut sources = vec![0; generate_vertex_remap_multi(&mut remap, None, &streams)];
    (0..)
        .zip(&remap)
        .for_each(|(old, &new)| sources[new as usize] = old);
    Some(Mesh {
        indices: mesh.triangles().flatten().map(|old| remap[old]).collect(),
        ..mesh.with_vertices(&sources)
    })
}
