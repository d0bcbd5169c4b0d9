use glam::{Vec2, Vec3, Vec4};

use super::Aabb;

/// Geometry. Every attribute but `positions` may be empty; otherwise it has one value for each
/// vertex.
///
/// ```
/// use lampwick::{Mesh, glam::Vec3};
///
/// let triangle = Mesh { positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y], ..Default::default() };
/// assert!(triangle.validate().is_ok());
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// What the vertices form.
    pub topology: Topology,
    /// In metres.
    pub positions: Vec<Vec3>,
    /// Without them, triangles are shaded flat, and lines and points are unlit.
    pub normals: Vec<Vec3>,
    /// With the bitangent's sign in `w`. Where a normal map needs them, they are made by
    /// MikkTSpace.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates, with (0, 0) at the top left.
    pub uvs: [Vec<Vec2>; 2],
    /// Islands for a [`Bake`](crate::Bake) to scale and pack into a lightmap. Without them it tries
    /// the second set above, and it makes its own wherever islands fold or overlap themselves.
    pub lightmap_uvs: Vec<Vec2>,
    /// Linear RGBA, which multiplies albedo and opacity.
    pub colors: Vec<Vec4>,
    /// Indices into a [`Skin`](crate::Skin)'s joints.
    pub joints: Vec<[u16; 4]>,
    /// How much each of those joints moves the vertex. They are scaled to sum to one.
    pub weights: Vec<Vec4>,
    /// Offsets that [`MorphWeights`](crate::MorphWeights) add.
    pub morph_targets: Vec<MorphTarget>,
    /// The vertices of each triangle, line or point in turn. If empty, the vertices are taken in
    /// order.
    pub indices: Vec<u32>,
}

/// What a mesh's vertices form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Each three are a triangle, counter-clockwise from the front.
    #[default]
    Triangles,
    /// Each two are a line, one pixel wide.
    Lines,
    /// Each is a point, one pixel in size.
    Points,
}

/// Offsets to a mesh's vertices. Each list is empty or has one value for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
    /// Added to the tangents.
    pub tangents: Vec<Vec3>,
}

/// Why a mesh can't be drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum MeshError {
    #[error("it has {found} {attribute} for {vertices} vertices")]
    Length {
        attribute: &'static str,
        found: usize,
        vertices: usize,
    },
    #[error("index {index} is out of range for {vertices} vertices")]
    Index { index: u32, vertices: usize },
    #[error("the position of vertex {vertex} is not finite")]
    Position { vertex: usize },
}

impl Mesh {
    /// Checks that the mesh can be drawn. A renderer skips one that can't, and warns.
    pub fn validate(&self) -> Result<(), MeshError> {
        let vertices = self.positions.len();
        let own = [
            ("normals", self.normals.len()),
            ("tangents", self.tangents.len()),
            ("texture coordinates", self.uvs[0].len()),
            ("second texture coordinates", self.uvs[1].len()),
            ("lightmap coordinates", self.lightmap_uvs.len()),
            ("colours", self.colors.len()),
            ("joints", self.joints.len()),
            ("weights", self.weights.len()),
        ];
        let offsets = self
            .morph_targets
            .iter()
            .flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
        let mut lengths = own
            .into_iter()
            .chain(offsets.map(|offsets| ("morph offsets", offsets.len())));
        if let Some((attribute, found)) =
            lengths.find(|&(_, found)| found != 0 && found != vertices)
        {
            return Err(MeshError::Length {
                attribute,
                found,
                vertices,
            });
        }
        if let Some(&index) = self
            .indices
            .iter()
            .find(|&&index| index as usize >= vertices)
        {
            return Err(MeshError::Index { index, vertices });
        }
        match self
            .positions
            .iter()
            .position(|position| !position.is_finite())
        {
            Some(vertex) => Err(MeshError::Position { vertex }),
            None => Ok(()),
        }
    }

    /// The box around its vertices, at rest.
    pub fn bounds(&self) -> Aabb {
        Aabb::of(self.positions.iter().copied())
    }

    /// The three vertex indices of each triangle. Lines and points have none.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [usize; 3]> + '_ {
        let count = if self.topology == Topology::Triangles {
            self.corner_count() / 3
        } else {
            0
        };
        (0..count).map(|triangle| [0, 1, 2].map(|corner| self.vertex_at(3 * triangle + corner)))
    }

    pub(crate) fn corner_count(&self) -> usize {
        if self.indices.is_empty() {
            self.positions.len()
        } else {
            self.indices.len()
        }
    }

    pub(crate) fn vertex_at(&self, corner: usize) -> usize {
        self.indices
            .get(corner)
            .map_or(corner, |&index| index as usize)
    }

    /// Points out of a triangle's front, and is twice its area long.
    /// Whether any triangle's normals differ by more than about three degrees.
    pub(crate) fn is_curved(&self) -> bool {
        let differ =
            |a: usize, b: usize| self.normals[a].distance_squared(self.normals[b]) > 0.05 * 0.05;
        !self.normals.is_empty()
            && self
                .triangles()
                .any(|[a, b, c]| differ(a, b) || differ(b, c))
    }

    pub(crate) fn face_normal(&self, triangle: [usize; 3]) -> Vec3 {
        let [a, b, c] = triangle.map(|vertex| self.positions[vertex]);
        (b - a).cross(c - a)
    }

    /// Whether most of a valid mesh's area is wound against its normals.
    pub(crate) fn is_inside_out(&self) -> bool {
        let agreement =
            |triangle: [usize; 3]| self.face_normal(triangle).dot(self.normals[triangle[0]]);
        !self.normals.is_empty() && self.triangles().map(agreement).sum::<f32>() < 0.0
    }
}
