//! Bind groups whose layouts follow from what is in them.

use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BindingType, BufferBindingType, TextureSampleType};

use super::Gpu;

/// Where a group that reads depth as floats has a sampler for that, on OpenGL. See `depths.wesl`.
const DEPTH_SAMPLER: u32 = 99;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Binding {
    Uniform(wgpu::Buffer),
    Storage(wgpu::Buffer),
    WritableStorage(wgpu::Buffer),
    /// A texture that is read with `textureLoad`. Depth is read as plain floats.
    Texels(wgpu::TextureView),
    Filtered(wgpu::TextureView),
    WritableTexels(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    Nearest(wgpu::Sampler),
}

impl Binding {
    fn kind(&self) -> BindingType {
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let dimension = |view: &wgpu::TextureView| match view.texture().depth_or_array_layers() {
            1 => wgpu::TextureViewDimension::D2,
            _ => wgpu::TextureViewDimension::D2Array,
        };
        match self {
            Self::Uniform(_) => buffer(BufferBindingType::Uniform),
            Self::Storage(_) => buffer(BufferBindingType::Storage { read_only: true }),
            Self::WritableStorage(_) => buffer(BufferBindingType::Storage { read_only: false }),
            Self::Texels(view) | Self::Filtered(view) => {
                let sample_type = match view.texture().format().sample_type(None, None) {
                    Some(TextureSampleType::Uint) => TextureSampleType::Uint,
                    _ => TextureSampleType::Float { filterable: matches!(self, Self::Filtered(_)) },
                };
                BindingType::Texture { sample_type, view_dimension: dimension(view), multisampled: false }
            }
            Self::WritableTexels(view) => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: view.texture().format(),
                view_dimension: dimension(view),
            },
            Self::Sampler(_) => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::Nearest(_) => BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
        }
    }

    fn is_raw_depth(&self) -> bool {
        matches!(self, Self::Texels(view) if view.texture().format().has_depth_aspect())
    }

    fn resource(&self) -> BindingResource<'_> {
        match self {
            Self::Uniform(buffer) | Self::Storage(buffer) | Self::WritableStorage(buffer) => buffer.as_entire_binding(),
            Self::Texels(view) | Self::Filtered(view) | Self::WritableTexels(view) => {
                BindingResource::TextureView(view)
            }
            Self::Sampler(sampler) | Self::Nearest(sampler) => BindingResource::Sampler(sampler),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Group {
    pub raw: wgpu::BindGroup,
    pub layout: wgpu::BindGroupLayout,
}

pub(super) type Layouts = FxHashMap<Vec<wgpu::BindGroupLayoutEntry>, wgpu::BindGroupLayout>;

impl Gpu {
    /// A group of the bindings that are present, each at its index in the list.
    pub fn group(&mut self, stages: wgpu::ShaderStages, bindings: &[Option<Binding>]) -> Group {
        let samples_depth = self.driver.samples_depth && bindings.iter().flatten().any(Binding::is_raw_depth);
        let nearest = samples_depth.then(|| Binding::Nearest(self.nearest.clone()));
        let numbered = || (0..).zip(bindings).chain([(DEPTH_SAMPLER, &nearest)]);
        let present = || numbered().filter_map(|(index, binding)| Some((index, binding.as_ref()?)));
        let slots = present().map(|(index, binding)| {
            // Vertex shaders use no storage, and many devices would allow them none.
            let is_storage = matches!(binding, Binding::Storage(_));
            let visibility = if is_storage { stages - wgpu::ShaderStages::VERTEX } else { stages };
            wgpu::BindGroupLayoutEntry { binding: index, visibility, ty: binding.kind(), count: None }
        });
        let layout = self.layouts.entry(slots.collect()).or_insert_with_key(|entries| {
            self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        });
        let entries: Vec<_> = present()
            .map(|(index, binding)| wgpu::BindGroupEntry { binding: index, resource: binding.resource() })
            .collect();
        let raw = self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        Group { raw, layout: layout.clone() }
    }
}
