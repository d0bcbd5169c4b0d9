//! Bind groups, put together by the names that shaders give their resources. Layouts follow from
//! what is in them.

use std::ops::BitOr;

use lampwick_shaders::{Variant, binding_number};
use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BindingType, BufferBindingType, TextureSampleType};

use super::Gpu;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Binding {
    Uniform(wgpu::Buffer),
    UniformRange {
        buffer: wgpu::Buffer,
        offset: u64,
        size: u64,
    },
    Storage(wgpu::Buffer),
    WritableStorage(wgpu::Buffer),
    /// A texture that is read without filtering. Depth is read as plain floats.
    Texels(wgpu::TextureView),
    Filtered(wgpu::TextureView),
    /// It needs `Gpu::can_index_textures`, and isn't empty.
    FilteredArray(Vec<wgpu::TextureView>),
    WritableTexels(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    Nearest(wgpu::Sampler),
}

impl Binding {
    pub fn texels(view: &wgpu::TextureView) -> Self {
        Self::Texels(view.clone())
    }

    pub fn filtered(view: &wgpu::TextureView) -> Self {
        Self::Filtered(view.clone())
    }

    fn kind(&self) -> BindingType {
        let buffer = |ty| BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let dimension = |view: &wgpu::TextureView| match view.texture().depth_or_array_layers() {
            1 => wgpu::TextureViewDimension::D2,
            _ => wgpu::TextureViewDimension::D2Array,
        };
        match self {
            Self::Uniform(_) | Self::UniformRange { .. } => buffer(BufferBindingType::Uniform),
            Self::Storage(_) => buffer(BufferBindingType::Storage { read_only: true }),
            Self::WritableStorage(_) => buffer(BufferBindingType::Storage { read_only: false }),
            Self::Texels(view) | Self::Filtered(view) => {
                let sample_type = match view.texture().format().sample_type(None, None) {
                    Some(TextureSampleType::Uint) => TextureSampleType::Uint,
                    _ => TextureSampleType::Float {
                        filterable: matches!(self, Self::Filtered(_)),
                    },
                };
                BindingType::Texture {
                    sample_type,
                    view_dimension: dimension(view),
                    multisampled: false,
                }
            }
            Self::FilteredArray(views) => Self::filtered(&views[0]).kind(),
            Self::WritableTexels(view) => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: view.texture().format(),
                view_dimension: dimension(view),
            },
            Self::Sampler(_) => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::Nearest(_) => BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
        }
    }

    fn is_depth_buffer(&self) -> bool {
        let Self::Texels(view) = self else {
            return false;
        };
        view.texture().format().has_depth_aspect() && view.texture().depth_or_array_layers() == 1
    }

    /// Those of an array.
    fn elements(&self) -> Vec<&wgpu::TextureView> {
        match self {
            Self::FilteredArray(views) => views.iter().collect(),
            _ => Vec::new(),
        }
    }

    fn resource<'a>(&'a self, elements: &'a [&'a wgpu::TextureView]) -> BindingResource<'a> {
        match self {
            Self::FilteredArray(_) => BindingResource::TextureViewArray(elements),
            Self::Uniform(buffer) | Self::Storage(buffer) | Self::WritableStorage(buffer) => {
                buffer.as_entire_binding()
            }
            Self::UniformRange {
                buffer,
                offset,
                size,
            } => BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: *offset,
                size: wgpu::BufferSize::new(*size),
            }),
            Self::Texels(view) | Self::Filtered(view) | Self::WritableTexels(view) => {
                BindingResource::TextureView(view)
            }
            Self::Sampler(sampler) | Self::Nearest(sampler) => BindingResource::Sampler(sampler),
        }
    }
}

/// The contents of a bind group, in the order of their numbers.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Bindings(Vec<(u32, Binding)>);

impl Bindings {
    pub fn of(name: &str, binding: impl Into<Option<Binding>>) -> Self {
        Self::default().with(name, binding)
    }

    /// The same, with this for the variable that has this name in the shaders. `None` takes out
    /// what was there.
    #[must_use]
    pub fn with(mut self, name: &str, binding: impl Into<Option<Binding>>) -> Self {
        self.set(binding_number(name), binding.into());
        self
    }

    pub fn set(&mut self, number: u32, binding: Option<Binding>) {
        self.0.retain(|(own, _)| *own != number);
        if let Some(binding) = binding {
            self.0.insert(
                self.0.partition_point(|(own, _)| *own < number),
                (number, binding),
            );
        }
    }

    pub fn texture_count(&self) -> u32 {
        self.0
            .iter()
            .filter(|(_, binding)| matches!(binding, Binding::Texels(_) | Binding::Filtered(_)))
            .count() as u32
    }
}

impl BitOr<&Self> for Bindings {
    type Output = Self;

    fn bitor(mut self, other: &Self) -> Self {
        other
            .0
            .iter()
            .for_each(|(number, binding)| self.set(*number, Some(binding.clone())));
        self
    }
}

/// What a feature hands to the shaders that use it: the flags that compile it in, and what it then
/// reads.
#[derive(Clone, Default)]
pub(crate) struct ShaderInputs {
    pub variant: Variant,
    pub bindings: Bindings,
}

impl ShaderInputs {
    pub fn new(variant: impl Into<Variant>, bindings: Bindings) -> Self {
        Self {
            variant: variant.into(),
            bindings,
        }
    }
}

impl BitOr<&Self> for ShaderInputs {
    type Output = Self;

    fn bitor(self, other: &Self) -> Self {
        Self {
            variant: self.variant | other.variant,
            bindings: self.bindings | &other.bindings,
        }
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Group {
    pub raw: wgpu::BindGroup,
    pub layout: wgpu::BindGroupLayout,
}

pub(super) type Layouts = FxHashMap<Vec<wgpu::BindGroupLayoutEntry>, wgpu::BindGroupLayout>;

impl Gpu {
    pub fn group(&mut self, stages: wgpu::ShaderStages, bindings: &Bindings) -> Group {
        let samples_depth = self.driver.samples_depth
            && bindings
                .0
                .iter()
                .any(|(_, binding)| binding.is_depth_buffer());
        let Bindings(all) = bindings.clone().with(
            "depth_sampler",
            samples_depth.then(|| Binding::Nearest(self.nearest.clone())),
        );
        let elements: Vec<_> = all.iter().map(|(_, binding)| binding.elements()).collect();
        let slots = all
            .iter()
            .zip(&elements)
            .map(|((number, binding), elements)| {
                // Vertex shaders use no storage, and many devices would allow them none.
                let is_storage = matches!(binding, Binding::Storage(_));
                let visibility = if is_storage {
                    stages - wgpu::ShaderStages::VERTEX
                } else {
                    stages
                };
                wgpu::BindGroupLayoutEntry {
                    binding: *number,
                    visibility,
                    ty: binding.kind(),
                    count: std::num::NonZero::new(elements.len() as u32),
                }
            });
        let layout = self
            .layouts
            .entry(slots.collect())
            .or_insert_with_key(|entries| {
                self.device
                    .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                        label: None,
                        entries,
                    })
            });
        let entries: Vec<_> = all
            .iter()
            .zip(&elements)
            .map(|((number, binding), elements)| wgpu::BindGroupEntry {
                binding: *number,
                resource: binding.resource(elements),
            })
            .collect();
        let raw = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });
        Group {
            raw,
            layout: layout.clone(),
        }
    }
}
