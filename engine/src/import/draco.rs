//! `KHR_draco_mesh_compression`.

use anyhow::{Context, Result};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};

use super::{
    accessor::{Accessor, Component, check_shape},
    error::guarded,
    schema::{self, Attributes, Int, Shape},
    source::Source,
};

/// A primitive's decompressed triangles and attributes.
pub(super) struct Draco<'a> {
    mesh: draco_core::Mesh,
    ids: &'a Attributes,
}

impl<'a> Draco<'a> {
    pub fn decode(source: &Source, json: &'a schema::Draco) -> Result<Self> {
        let left = source.budget.left();
        // A position and a triangle each take twelve bytes.
        let limits = DecodeLimits::default().with_max_decoded_bytes(left);
        let limits = limits.with_max_points(left / 12).with_max_faces(left / 12);
        let mut stream = DecoderBuffer::new(source.view(json.buffer_view)?).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        guarded(|| Ok(MeshDecoder::new().decode(&mut stream, &mut mesh)?)).context("Draco")?;
        source
            .budget
            .spend(mesh.num_faces(), size_of::<[u32; 3]>())?;
        Ok(Self {
            mesh,
            ids: &json.attributes,
        })
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh
            .faces()
            .iter()
            .flatten()
            .map(|point| point.0)
            .collect()
    }

    /// The attribute that the accessor at `index` describes, unless it is stored uncompressed.
    pub fn open<'s>(
        &self,
        source: &'s Source,
        name: &str,
        index: Int,
        shapes: &[Shape],
    ) -> Result<Option<Accessor<'s>>> {
        let Some(id) = self.ids.get(name) else {
            return Ok(None);
        };
        let json = index.of(&source.document.accessors, "accessor")?;
        check_shape(json.shape, shapes)?;
        let attribute = self.mesh.attribute_by_unique_id(id.0);
        let attribute =
            attribute.with_context(|| format!("the Draco data has no attribute {id}"))?;
        source.budget.spend(
            self.mesh.num_points(),
            size_of::<f32>() * json.shape as usize,
        )?;
        let floats = attribute.read_f32s(self.mesh.num_points(), json.shape as usize);
        let normalized = json.normalized && attribute.data_type() != DataType::Float32;
        let unit = Component::from_code(json.component_type)?.unit(normalized);
        Ok(Some(Accessor::of_floats(source, &floats, json.shape, unit)))
    }
}
