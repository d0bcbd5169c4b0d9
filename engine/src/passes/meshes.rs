//! Issues the draws of meshes, for the passes that have any.

use std::ops::Range;

use lampwick_shaders::Variant;

use crate::{
    Topology,
    frame::{Frame, Kind},
    gpu::{Binding, Group, Recorder, RenderState, instance_rows},
    resident::ResidentMesh,
};

/// Fills in what `state` leaves to the mesh, and binds it and its material. `view` is bind group 0,
/// and `rows` the length of an instance.
pub(super) fn bind(
    recorder: &mut Recorder<'_>,
    pass: &mut wgpu::RenderPass<'_>,
    (frame, view): (&Frame<'_>, Option<&Group>),
    (kind, rows): (&Kind, usize),
    mut state: RenderState,
) {
    let variant = state.variant;
    state.buffers = ResidentMesh::layouts(variant, instance_rows(rows));
    state.primitive.front_face = if kind.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw };
    state.primitive.topology = match kind.mesh.topology {
        Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
        Topology::Lines => wgpu::PrimitiveTopology::LineList,
        Topology::Points => wgpu::PrimitiveTopology::PointList,
    };
    let material = (view.is_some() || kind.casts_by_material()).then_some(&kind.material.group);
    let deformation = variant.intersects(Variant::SKINNED | Variant::MORPHED).then(|| {
        let offsets = kind.mesh.morphs.as_ref().map(|morphs| Binding::Texels(morphs.offsets.view.clone()));
        recorder.render_group(&[frame.poses.clone(), offsets])
    });
    let shader = kind.material.shader.as_ref().filter(|_| variant.contains(Variant::CUSTOM));
    recorder.gpu.set_user_state(pass, (state, shader), &[view, material, deformation.as_ref()]);
    kind.mesh.bind(pass, variant);
}

pub(super) fn draw(recorder: &mut Recorder<'_>, pass: &mut wgpu::RenderPass<'_>, kind: &Kind, instances: Range<u32>) {
    recorder.draws += 1;
    recorder.triangles += u64::from(kind.mesh.triangles()) * instances.len() as u64;
    kind.mesh.draw(pass, instances);
}
