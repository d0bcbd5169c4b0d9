//! Issues the draws of meshes, and sets only the state that differs from one to the next.

use std::sync::Arc;

use lampwick_shaders::{MaterialKey, MeshKey, ShadingKey, Variant};

use super::{Batch, Drawable, Geometry, INSTANCE_SLOT, ResidentMesh, record::InstanceRecord};
use crate::{
    Topology,
    gpu::{Group, Recorder, RenderState},
};

/// What a pass chooses for each draw.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PipelineKey {
    pub variant: Variant,
    pub cull_mode: Option<wgpu::Face>,
    pub blend: Option<wgpu::BlendState>,
}

/// All that the pipeline in use was chosen by.
#[derive(PartialEq)]
struct Bound {
    key: PipelineKey,
    layouts: [Option<wgpu::BindGroupLayout>; 3],
    shader: Option<usize>,
    is_mirrored: bool,
    topology: Topology,
}

pub(crate) struct MeshPass<'a, F> {
    pub raw: wgpu::RenderPass<'static>,
    geometry: &'a Geometry<'a>,
    /// Gives a pipeline's shader, depth test and targets, and its instances' layout if those aren't
    /// the view's.
    state_of: F,
    pipeline: Option<Bound>,
    groups: [Option<wgpu::BindGroup>; 3],
    mesh: Option<(usize, MeshKey)>,
    level: Option<(usize, u8)>,
}

impl<'a, F: Fn(&PipelineKey) -> RenderState> MeshPass<'a, F> {
    /// It starts out with the view's instances.
    pub fn new(
        mut raw: wgpu::RenderPass<'static>,
        geometry: &'a Geometry<'a>,
        state_of: F,
    ) -> Self {
        raw.set_vertex_buffer(INSTANCE_SLOT as u32, geometry.records());
        Self {
            raw,
            geometry,
            state_of,
            pipeline: None,
            groups: Default::default(),
            mesh: None,
            level: None,
        }
    }

    /// `view` is bind group 0. Without it, the material is bound only if it has a say in the mesh's
    /// shadow.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        batch: &Batch,
        mut key: PipelineKey,
        view: Option<&Group>,
    ) {
        let drawable @ Drawable { mesh, material, .. } = self.geometry.drawable(batch);
        // Skinned vertices are one more texture, which lighting or many maps may leave no room for.
        let has_room = !key.variant.has(ShadingKey::FORWARD) && drawable.texture_count() <= 10;
        let skinned = self
            .geometry
            .skinning
            .as_ref()
            .filter(|_| has_room && key.variant.has(MeshKey::SKINNED));
        key.variant.mesh |= MeshKey::PRESKINNED.when(skinned.is_some());
        let deformation = drawable.is_deformed().then(|| {
            let results = skinned.map(|(_, results)| results.clone());
            recorder.render_group(
                &self
                    .geometry
                    .pose_bindings(mesh)
                    .with("skinned_vertices", results),
            )
        });
        let groups = [
            view,
            (view.is_some() || drawable.casts_by_material()).then(|| material.slot.group()),
            deformation
                .as_ref()
                .or(view.and(drawable.part_maps.as_ref())),
        ];
        self.set_pipeline(recorder, drawable, key, &groups);
        for (index, (bound, group)) in (0..).zip(self.groups.iter_mut().zip(groups)) {
            if let Some(group) = group.filter(|group| bound.as_ref() != Some(&group.raw)) {
                self.raw
                    .set_bind_group(index, &*bound.insert(group.raw.clone()), &[]);
            }
        }
        if self.mesh.replace((mesh.id(), key.variant.mesh)) != self.mesh {
            mesh.bind(&mut self.raw, key.variant.mesh);
        }
        let level = mesh.level(batch.level);
        if self.level.replace((mesh.id(), batch.level)) != self.level {
            level.bind(&mut self.raw);
        }
        recorder.draws += 1;
        recorder.triangles += u64::from(mesh.triangles(batch.level)) * batch.instances.len() as u64;
        level.draw(&mut self.raw, batch.instances.clone());
    }

    fn set_pipeline(
        &mut self,
        recorder: &mut Recorder<'_>,
        drawable: &Drawable,
        key: PipelineKey,
        groups: &[Option<&Group>; 3],
    ) {
        let shader = drawable
            .material
            .shader
            .as_ref()
            .filter(|_| key.variant.has(MaterialKey::CUSTOM));
        let bound = Bound {
            key,
            layouts: groups.map(|group| Some(group?.layout.clone())),
            shader: shader.map(|shader| Arc::as_ptr(shader).addr()),
            is_mirrored: drawable.is_mirrored(),
            topology: drawable.mesh.topology,
        };
        if self.pipeline.as_ref() == Some(&bound) {
            return;
        }
        let mut state = (self.state_of)(&key);
        let instances = state.buffers[INSTANCE_SLOT]
            .take()
            .unwrap_or_else(|| InstanceRecord::layout(key.variant.mesh));
        state.shader.variant = key.variant;
        state.buffers = ResidentMesh::layouts(key.variant.mesh, instances);
        state.primitive = wgpu::PrimitiveState {
            cull_mode: key.cull_mode,
            front_face: if bound.is_mirrored {
                wgpu::FrontFace::Cw
            } else {
                wgpu::FrontFace::Ccw
            },
            topology: match bound.topology {
                Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
                Topology::Lines => wgpu::PrimitiveTopology::LineList,
                Topology::Points => wgpu::PrimitiveTopology::PointList,
            },
            ..Default::default()
        };
        recorder
            .gpu
            .set_render_state(&mut self.raw, state, shader, groups);
        (self.pipeline, self.groups) = (Some(bound), groups.map(|group| Some(group?.raw.clone())));
    }
}
