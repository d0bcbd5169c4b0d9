//! From a glTF primitive to a mesh.

use anyhow::{Result, bail};

use super::{
    material::PendingMaterial,
    schema::{self, Int},
    source::Source,
    vertices::Vertices,
};
use crate::scene::{Mesh, Topology};

/// A mesh, and the place of its material among the model's.
pub(super) struct Primitive {
    pub mesh: Mesh,
    pub material: usize,
    /// How many joints a skin must have to bend it. Zero if it isn't skinned.
    pub joints_needed: usize,
}

impl Primitive {
    /// `None` if there is nothing to draw. The last of the `materials` is glTF's default one.
    pub fn decode(
        source: &Source,
        json: &schema::Primitive,
        materials: &[PendingMaterial],
    ) -> Result<Option<Self>> {
        if let Some(index) = json.material {
            index.of(&source.document.materials, "material")?;
        }
        let material = json.material.map_or(materials.len() - 1, Int::get);
        let PendingMaterial {
            uv_sets,
            tangent_set,
            ..
        } = materials[material];

        let mut vertices = Vertices::new(source, json)?;
        let (topology, mut indices) = to_list(vertices.mode(), vertices.indices()?)?;
        if indices.is_empty() {
            source
                .warnings
                .add("a primitive with nothing to draw is ignored");
            return Ok(None);
        }
        vertices.keep_used(&mut indices)?;
        let mut mesh = Mesh {
            topology,
            indices,
            ..vertices.read_all(uv_sets)?
        };
        mesh.validate()?;
        if let Some(set) = tangent_set.filter(|_| mesh.tangents.is_empty()) {
            mesh.generate_tangents(set);
        }
        let joints_needed = mesh
            .joints
            .as_flattened()
            .iter()
            .max()
            .map_or(0, |&last| usize::from(last) + 1);
        Ok(Some(Self {
            mesh,
            material,
            joints_needed,
        }))
    }
}

/// Turns loops, strips and fans into lists, and drops an unfinished last line or triangle.
fn to_list(mode: u32, mut indices: Vec<u32>) -> Result<(Topology, Vec<u32>)> {
    let count = indices.len();
    Ok(match mode {
        0 => (Topology::Points, indices),
        1 => {
            indices.truncate(count - count % 2);
            (Topology::Lines, indices)
        }
        2 | 3 => {
            if mode == 2 && count > 1 {
                indices.push(indices[0]);
            }
            (
                Topology::Lines,
                indices.windows(2).flatten().copied().collect(),
            )
        }
        4 => {
            indices.truncate(count - count % 3);
            (Topology::Triangles, indices)
        }
        5 | 6 => {
            // Every other triangle of a strip is turned over, so that all face the same way.
            let corners = |i: usize| {
                if mode == 5 {
                    [i, i + 1 + i % 2, i + 2 - i % 2]
                } else {
                    [i + 1, i + 2, 0]
                }
            };
            (
                Topology::Triangles,
                (0..count.saturating_sub(2))
                    .flat_map(corners)
                    .map(|at| indices[at])
                    .collect(),
            )
        }
        _ => bail!("{mode} is not a primitive mode"),
    })
}
