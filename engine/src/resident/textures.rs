use std::borrow::Cow;

use glam::uvec2;
use rustc_hash::FxHashMap;

use super::mipmaps::Halver;
use crate::{
    Assets, Filter, Handle, Sampler, Texture, Wrap,
    gpu::{self, Gpu, Image},
};

#[derive(Default)]
pub(super) struct Textures {
    /// By handle and whether it is read as sRGB, with their stamps.
    images: FxHashMap<(Handle<Texture>, bool), (u64, gpu::Texture)>,
    samplers: FxHashMap<Sampler, wgpu::Sampler>,
    white: Option<gpu::Texture>,
}

impl Textures {
    pub fn forget_stale(&mut self, assets: &Assets) {
        self.images.retain(|&(handle, _), (stamp, _)| assets.stamped(handle).is_some_and(|(_, now)| now == *stamp));
    }

    pub fn view(
        &mut self,
        gpu: &mut Gpu,
        assets: &Assets,
        handle: Handle<Texture>,
        is_srgb: bool,
    ) -> Option<wgpu::TextureView> {
        let (texture, stamp) = assets.stamped(handle)?;
        let (_, image) = self.images.entry((handle, is_srgb)).or_insert_with(|| (stamp, upload(gpu, texture, is_srgb)));
        Some(image.view.clone())
    }

    pub fn white(&mut self, gpu: &mut Gpu) -> wgpu::TextureView {
        self.white.get_or_insert_with(|| upload(gpu, &Texture::from_fn(1, 1, |_, _| [255; 4]), false)).view.clone()
    }

    pub fn sampler(&mut self, gpu: &Gpu, sampler: Sampler) -> wgpu::Sampler {
        self.samplers.entry(sampler).or_insert_with(|| gpu.device.create_sampler(&describe(sampler))).clone()
    }
}

fn upload(gpu: &mut Gpu, texture: &Texture, is_srgb: bool) -> gpu::Texture {
    puffin::profile_function!();
    let halver = Halver::of(is_srgb);
    let halve = |(pixels, size): &(Cow<'_, [[u8; 4]]>, _)| {
        let (pixels, size) = halver.halve(pixels, *size);
        (Cow::Owned(pixels), size)
    };
    let mut level = (Cow::Borrowed(texture.pixels()), uvec2(texture.width(), texture.height()));
    while level.1.max_element() > gpu.limits.max_texture_dimension_2d {
        level = halve(&level);
    }
    let format = if is_srgb { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm };
    let levels = level.1.max_element().ilog2() + 1;
    let image = Image { levels, ..Image::new(level.1, format, wgpu::TextureUsages::COPY_DST) };
    let uploaded = gpu.texture("a texture", image).expect("it was scaled to fit");
    for index in 0..levels {
        if index > 0 {
            level = halve(&level);
        }
        gpu.fill_texture(&uploaded, index, level.0.as_flattened());
    }
    uploaded
}

fn describe(sampler: Sampler) -> wgpu::SamplerDescriptor<'static> {
    let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let [mag_filter, min_filter] = [sampler.magnify, sampler.minify].map(|filter| match filter {
        Filter::Nearest => wgpu::FilterMode::Nearest,
        Filter::Linear => wgpu::FilterMode::Linear,
    });
    let blends_mipmaps = sampler.mipmaps == Some(Filter::Linear);
    let is_linear = blends_mipmaps && [sampler.magnify, sampler.minify] == [Filter::Linear; 2];
    wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        min_filter,
        mipmap_filter: if blends_mipmaps { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
        // Just above zero keeps to the first level and still lets the minifying filter apply.
        lod_max_clamp: if sampler.mipmaps.is_some() { 32.0 } else { 0.25 },
        anisotropy_clamp: if is_linear { sampler.anisotropy.clamp(1, 16) } else { 1 },
        ..Default::default()
    }
}
