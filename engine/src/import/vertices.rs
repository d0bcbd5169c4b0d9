use anyhow::{Context, Result, bail, ensure};
use glam::Vec4;

#[cfg(feature = "draco")]
use super::draco::Draco;
use super::{
    accessor::Accessor,
    error::missing_feature,
    schema::{self, Attributes, Int, Shape},
    source::{Source, each},
};
use crate::scene::{Mesh, MeshError, MorphTarget};

/// Reads a primitive's attributes, wherever they are stored.
pub(super) struct Vertices<'a> {
    source: &'a Source<'a>,
    json: &'a schema::Primitive,
    #[cfg(feature = "draco")]
    draco: Option<Draco<'a>>,
    count: usize,
    /// The vertices to read, if not all of them.
    used: Option<Vec<u32>>,
}

impl<'a> Vertices<'a> {
    pub fn new(source: &'a Source, json: &'a schema::Primitive) -> Result<Self> {
        let mut vertices = Self {
            source,
            json,
            #[cfg(feature = "draco")]
            draco: json
                .extensions
                .draco
                .as_ref()
                .map(|draco| Draco::decode(source, draco))
                .transpose()?,
            count: 0,
            used: None,
        };
        let Some(&positions) = json.attributes.get("POSITION") else {
            return Ok(vertices);
        };
        vertices.count = vertices
            .open(None, "POSITION", positions, &[Shape::Vec3])
            .context("POSITION")?
            .count;
        let has_fallback = source.document.accessors[positions.get()]
            .buffer_view
            .is_some();
        if json.extensions.draco.is_some() && !cfg!(feature = "draco") && !has_fallback {
            return Err(missing_feature("its compression", "draco"));
        }
        Ok(vertices)
    }

    /// The mode that [`Self::indices`] are in. Draco gives a list of triangles, even for what was a
    /// strip.
    pub fn mode(&self) -> u32 {
        const TRIANGLES: u32 = 4;
        match self.json.mode {
            Some(Int(5 | 6)) if cfg!(feature = "draco") && self.json.extensions.draco.is_some() => {
                TRIANGLES
            }
            mode => mode.map_or(TRIANGLES, |mode| mode.0),
        }
    }

    pub fn indices(&self) -> Result<Vec<u32>> {
        #[cfg(feature = "draco")]
        if let Some(draco) = &self.draco {
            return Ok(draco.indices());
        }
        match self.json.indices.filter(|_| self.count > 0) {
            Some(index) => Accessor::open(self.source, index, &[Shape::Scalar])
                .and_then(|all| all.indices())
                .context("indices"),
            None => {
                // A strip or a fan will make three more of each.
                self.source.budget.spend(self.count, 4 * size_of::<u32>())?;
                Ok((0..self.count as u32).collect())
            }
        }
    }

    /// Some exporters share one huge list of vertices among all primitives. A copy for each would
    /// be quadratic.
    pub fn keep_used(&mut self, indices: &mut [u32]) -> Result<()> {
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= self.count) {
            bail!(MeshError::Index {
                index,
                vertices: self.count
            });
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

    /// A mesh with every attribute, and no indices.
    pub fn read_all(&self, uv_sets: [Int; 2]) -> Result<Mesh> {
        let [first, second] =
            uv_sets.map(|set| self.read(None, &format!("TEXCOORD_{set}"), &[Shape::Vec2]));
        let normals = self.read(None, "NORMAL", &[Shape::Vec3])?;
        // glTF says that tangents without normals are ignored.
        let tangents = if normals.is_empty() {
            Vec::new()
        } else {
            self.read(None, "TANGENT", &[Shape::Vec4])?
        };
        let (joints, weights) = self.read_influences()?;
        let morph_targets = each(&self.json.targets, "morph target", |target| {
            let offsets = |name| self.read(Some(target), name, &[Shape::Vec3]);
            Ok(MorphTarget {
                positions: offsets("POSITION")?,
                normals: offsets("NORMAL")?,
                tangents: offsets("TANGENT")?,
            })
        })?;
        Ok(Mesh {
            positions: self.read(None, "POSITION", &[Shape::Vec3])?,
            normals,
            tangents,
            uvs: [first?, second?],
            colors: self.read(None, "COLOR_0", &[Shape::Vec4, Shape::Vec3])?,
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
            let read =
                |name| self.read::<4, [f32; 4]>(None, &format!("{name}_{set}"), &[Shape::Vec4]);
            let (more_joints, more_weights) = (read("JOINTS")?, read("WEIGHTS")?);
            if more_joints.is_empty() || more_weights.is_empty() {
                break;
            }
            if set > 0 {
                self.source
                    .warnings
                    .add("only the four strongest joints of each vertex are kept");
            }
            joints.resize(more_joints.len(), [0; 4]);
            weights.resize(more_joints.len(), Vec4::ZERO);
            // A joint without weight is never taken, which drops the junk that exporters leave in
            // unused places.
            let offered = more_joints
                .as_flattened()
                .iter()
                .zip(more_weights.as_flattened());
            for (place, (&joint, &weight)) in offered.enumerate() {
                let (vertex, weakest) = (place / 4, weights[place / 4].min_position());
                if weight > weights[vertex][weakest] {
                    (joints[vertex][weakest], weights[vertex][weakest]) = (joint as u16, weight);
                }
            }
        }
        Ok((joints, weights))
    }

    /// An attribute of a morph `target`, or else of the primitive. It is empty if there is no such
    /// attribute.
    fn read<const N: usize, T: From<[f32; N]>>(
        &self,
        target: Option<&Attributes>,
        name: &str,
        shapes: &[Shape],
    ) -> Result<Vec<T>> {
        let Some(&index) = target.unwrap_or(&self.json.attributes).get(name) else {
            return Ok(Vec::new());
        };
        let values = self.open(target, name, index, shapes).and_then(|accessor| {
            ensure!(
                accessor.count == self.count,
                "it has {} values for {} vertices",
                accessor.count,
                self.count
            );
            accessor.vectors(self.used.as_deref())
        });
        values.with_context(|| name.to_owned())
    }

    #[cfg_attr(not(feature = "draco"), expect(unused_variables))]
    fn open(
        &self,
        target: Option<&Attributes>,
        name: &str,
        index: Int,
        shapes: &[Shape],
    ) -> Result<Accessor<'a>> {
        // Morph targets are never compressed.
        #[cfg(feature = "draco")]
        if let Some(draco) = self.draco.as_ref().filter(|_| target.is_none())
            && let Some(accessor) = draco.open(self.source, name, index, shapes)?
        {
            return Ok(accessor);
        }
        Accessor::open(self.source, index, shapes)
    }
}
