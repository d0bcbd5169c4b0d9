//! From a glTF primitive to a mesh.

use anyhow::{Context, Result, bail, ensure};
use glam::Vec4;

#[cfg(feature = "draco")]
use super::draco::Draco;
use super::{
    accessor::Accessor,
    material::PendingMaterial,
    schema::{self, Attributes, Int, Shape},
    source::{Source, each},
};
use crate::scene::{Mesh, MeshError, MorphTarget, Topology};

/// A mesh, and the place of its material among the model's.
pub(super) struct Primitive {
    pub mesh: Mesh,
    pub material: usize,
    /// How many joints a skin must have to bend it. Zero if it isn't skinned.
    pub joints_needed: usize,
}

impl Primitive {
    /// `None` if there is nothing to draw. The last of the `materials` is glTF's default one.
    pub fn decode(source: &Source, json: &schema::Primitive, materials: &[PendingMaterial]) -> Result<Option<Self>> {
        if let Some(index) = json.material {
            index.of(&source.document.materials, "material")?;
        }
        let material = json.material.map_or(materials.len() - 1, Int::get);
        let PendingMaterial { uv_sets, tangent_set, .. } = materials[material];

        let mut vertices = Vertices::new(source, json)?;
        let (topology, mut indices) = to_list(json.mode.map_or(4, |mode| mode.0), vertices.indices()?)?;
        if indices.is_empty() {
            source.warnings.add("a primitive with nothing to draw is ignored");
            return Ok(None);
        }
        vertices.keep_used(&mut indices)?;
        let mut mesh = Mesh { topology, indices, ..vertices.read_all(uv_sets)? };
        mesh.validate()?;
        if let Some(set) = tangent_set.filter(|_| mesh.tangents.is_empty()) {
            mesh.generate_tangents(set);
        }
        let joints_needed = mesh.joints.as_flattened().iter().max().map_or(0, |&last| usize::from(last) + 1);
        Ok(Some(Self { mesh, material, joints_needed }))
    }
}

/// Reads a primitive's attributes, wherever they are stored.
struct Vertices<'a> {
    source: &'a Source<'a>,
    json: &'a schema::Primitive,
    #[cfg(feature = "draco")]
    draco: Option<Draco<'a>>,
    count: usize,
    /// The vertices to read, if not all of them.
    used: Option<Vec<u32>>,
}

impl<'a> Vertices<'a> {
    fn new(source: &'a Source, json: &'a schema::Primitive) -> Result<Self> {
        let mut vertices = Self {
            source,
            json,
            #[cfg(feature = "draco")]
            draco: json.extensions.draco.as_ref().map(|draco| Draco::decode(source, draco)).transpose()?,
            count: 0,
            used: None,
        };
        let Some(&positions) = json.attributes.get("POSITION") else { return Ok(vertices) };
        vertices.count =
            vertices.open(&json.attributes, "POSITION", positions, &[Shape::Vec3]).context("POSITION")?.count;
        let has_fallback = source.document.accessors[positions.get()].buffer_view.is_some();
        if json.extensions.draco.is_some() && !cfg!(feature = "draco") && !has_fallback {
            return Err(super::error::missing_feature("its compression", "draco"));
        }
        Ok(vertices)
    }

    fn indices(&self) -> Result<Vec<u32>> {
        #[cfg(feature = "draco")]
        if let Some(draco) = &self.draco {
            return Ok(draco.indices());
        }
        match self.json.indices.filter(|_| self.count > 0) {
            Some(index) => {
                Accessor::open(self.source, index, &[Shape::Scalar]).and_then(|all| all.indices()).context("indices")
            }
            None => {
                // A strip or a fan will make three more of each.
                self.source.budget.spend(self.count, 4 * size_of::<u32>())?;
                Ok((0..self.count as u32).collect())
            }
        }
    }

    /// Some exporters share one huge list of vertices among all primitives. A copy for each would be quadratic.
    fn keep_used(&mut self, indices: &mut [u32]) -> Result<()> {
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= self.count) {
            bail!(MeshError::Index { index, vertices: self.count });
        }
        if indices.len() < self.count {
            let mut used = indices.to_vec();
            used.sort_unstable();
            used.dedup();
            for index in indices {
                *index = used.partition_point(|vertex| vertex < index) as u32;
            }
            self.used = Some(used);
        }
        Ok(())
    }

    fn read_all(&self, uv_sets: [Int; 2]) -> Result<Mesh> {
        let own = &self.json.attributes;
        let [first, second] = uv_sets.map(|set| self.read(own, &format!("TEXCOORD_{set}"), &[Shape::Vec2]));
        let (joints, weights) = self.read_influences()?;
        let morph_targets = each(&self.json.targets, "morph target", |target| {
            let offsets = |name| self.read(target, name, &[Shape::Vec3]);
            Ok(MorphTarget {
                positions: offsets("POSITION")?,
                normals: offsets("NORMAL")?,
                tangents: offsets("TANGENT")?,
            })
        })?;
        Ok(Mesh {
            positions: self.read(own, "POSITION", &[Shape::Vec3])?,
            normals: self.read(own, "NORMAL", &[Shape::Vec3])?,
            // glTF says that tangents without normals are ignored.
            tangents: if own.contains_key("NORMAL") { self.read(own, "TANGENT", &[Shape::Vec4])? } else { Vec::new() },
            uvs: [first?, second?],
            colors: self.read(own, "COLOR_0", &[Shape::Vec4, Shape::Vec3])?,
            joints,
            weights,
            morph_targets,
            ..Mesh::default()
        })
    }

    /// Each vertex's four strongest joints, and their weights.
    fn read_influences(&self) -> Result<(Vec<[u16; 4]>, Vec<Vec4>)> {
        let (mut joints, mut weights) = (Vec::<[u16; 4]>::new(), Vec::<Vec4>::new());
        for set in 0.. {
            let read = |name| self.read::<4, [f32; 4]>(&self.json.attributes, &format!("{name}_{set}"), &[Shape::Vec4]);
            let (more_joints, more_weights) = (read("JOINTS")?, read("WEIGHTS")?);
            if more_joints.is_empty() || more_weights.is_empty() {
                break;
            }
            if set > 0 {
                self.source.warnings.add("only the four strongest joints of each vertex are kept");
            }
            joints.resize(more_joints.len(), [0; 4]);
            weights.resize(more_joints.len(), Vec4::ZERO);
            // A joint without weight is never taken, which drops the junk that exporters leave in unused places.
            let offered = more_joints.as_flattened().iter().zip(more_weights.as_flattened());
            for (place, (&joint, &weight)) in offered.enumerate() {
                let (vertex, weakest) = (place / 4, weights[place / 4].min_position());
                if weight > weights[vertex][weakest] {
                    (joints[vertex][weakest], weights[vertex][weakest]) = (joint as u16, weight);
                }
            }
        }
        Ok((joints, weights))
    }

    /// An attribute of the primitive or of a morph target. It is empty if there is no such attribute.
    fn read<const N: usize, T: From<[f32; N]>>(
        &self,
        among: &Attributes,
        name: &str,
        shapes: &[Shape],
    ) -> Result<Vec<T>> {
        let Some(&index) = among.get(name) else { return Ok(Vec::new()) };
        let values = self.open(among, name, index, shapes).and_then(|accessor| {
            ensure!(accessor.count == self.count, "it has {} values for {} vertices", accessor.count, self.count);
            accessor.vectors(self.used.as_deref())
        });
        values.with_context(|| name.to_owned())
    }

    #[cfg_attr(not(feature = "draco"), expect(unused_variables))]
    fn open(&self, among: &Attributes, name: &str, index: Int, shapes: &[Shape]) -> Result<Accessor<'a>> {
        // Morph targets are never compressed.
        #[cfg(feature = "draco")]
        if let Some(draco) = self.draco.as_ref().filter(|_| std::ptr::eq(among, &self.json.attributes))
            && let Some(accessor) = draco.open(self.source, name, index, shapes)?
        {
            return Ok(accessor);
        }
        Accessor::open(self.source, index, shapes)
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
            (Topology::Lines, indices.windows(2).flatten().copied().collect())
        }
        4 => {
            indices.truncate(count - count % 3);
            (Topology::Triangles, indices)
        }
        5 | 6 => {
            // Every other triangle of a strip is turned over, so that all face the same way.
            let corners = |i: usize| if mode == 5 { [i, i + 1 + i % 2, i + 2 - i % 2] } else { [i + 1, i + 2, 0] };
            (Topology::Triangles, (0..count.saturating_sub(2)).flat_map(corners).map(|at| indices[at]).collect())
        }
        _ => bail!("{mode} is not a primitive mode"),
    })
}
