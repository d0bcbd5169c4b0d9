use std::borrow::Cow;

use glam::uvec2;
use rustc_hash::FxHashMap;

use super::{
    coverage::Coverage,
    mipmaps::{Content, Halver},
};
use crate::{
    Assets, Filter, Handle, Sampler, Texture, Wrap,
    gpu::{self, Gpu, Image},
};

#[derive(Default)]
pub(super) struct Textures {
    /// By handle and what is read from it, with their stamps.
    images: FxHashMap<(Handle<Texture>, Content), (u64, gpu::Texture)>,
    /// By how they filter, and the last mipmap that they read.
    samplers: FxHashMap<(Sampler, u32), wgpu::Sampler>,
    white: Option<gpu::Texture>,
}

impl Textures {
    pub fn forget_stale(&mut self, assets: &Assets) {
        self.images.retain(|&(handle, _), (stamp, _)| {
            assets.stamped(handle).is_some_and(|(_, now)| now == *stamp)
        });
    }

    pub fn view(
        &mut self,
        gpu: &mut Gpu,
        assets: &Assets,
        handle: Handle<Texture>,
        content: Content,
    ) -> Option<wgpu::TextureView> {
        let (texture, stamp) = assets.stamped(handle)?;
        let (_, image) = self
            .images
            .entry((handle, content))
            .or_insert_with(|| (stamp, upload(gpu, texture, content)));
        Some(image.view.clone())
    }

    pub fn white(&mut self, gpu: &mut Gpu) -> wgpu::TextureView {
        self.white
            .get_or_insert_with(|| {
                upload(gpu, &Texture::from_fn(1, 1, |_, _| [255; 4]), Content::Data)
            })
            .view
            .clone()
    }

    pub fn sampler(&mut self, gpu: &Gpu, sampler: Sampler) -> wgpu::Sampler {
        self.sampler_down_to(gpu, sampler, 32)
    }

    /// The same, but it reads single texels of a reduced texture, since any blend of them would
    /// lose its coverage.
    pub fn cut_out_sampler(
        &mut self,
        gpu: &Gpu,
        sampler: Sampler,
        last_level: u32,
    ) -> wgpu::Sampler {
        let mipmaps = sampler.mipmaps.map(|_| Filter::Nearest);
        self.sampler_down_to(
            gpu,
            Sampler {
                minify: Filter::Nearest,
                mipmaps,
                ..sampler
            },
            last_level,
        )
    }

    fn sampler_down_to(&mut self, gpu: &Gpu, sampler: Sampler, last_level: u32) -> wgpu::Sampler {
        let create = || gpu.device.create_sampler(&describe(sampler, last_level));
        self.samplers
            .entry((sampler, last_level))
            .or_insert_with(create)
            .clone()
    }
}

fn upload(gpu: &mut Gpu, texture: &Texture, content: Content) -> gpu::Texture {
    puffin::profile_function!();
    let halver = Halver::of(content);
    let coverage = (content == Content::CutOut).then(|| Coverage::of(texture.pixels()));
    let halve = |(pixels, size): &(Cow<'_, [[u8; 4]]>, _)| {
        let (pixels, size) = halver.halve(pixels, *size);
        (Cow::Owned(pixels), size)
    };
    let mut level = (
        Cow::Borrowed(texture.pixels()),
        uvec2(texture.width(), texture.height()),
    );
    while level.1.max_element() > gpu.limits.max_texture_dimension_2d {
        level = halve(&level);
    }
    let format = if content.is_srgb() {
        wgpu::TextureFormat::Rgba8UnormSrgb
    } else {
        wgpu::TextureFormat::Rgba8Unorm
    };
    let levels = level.1.max_element().ilog2() + 1;
    let image = Image {
        levels,
        ..Image::new(level.1, format, wgpu::TextureUsages::COPY_DST)
    };
    let uploaded = gpu
        .texture("a texture", image)
        .expect("it was scaled to fit");
    for index in 0..levels {
        if index > 0 {
            level = halve(&level);
        }
        let is_reduced = level.0.len() < texture.pixels().len();
        let restored = coverage
            .as_ref()
            .filter(|_| is_reduced)
            .map(|coverage| coverage.restore(&level.0, level.1.x));
        gpu.fill_texture(
            &uploaded,
            index,
            restored.as_deref().unwrap_or(&level.0).as_flattened(),
        );
    }
    uploaded
}

fn describe(sampler: Sampler, last_level: u32) -> wgpu::SamplerDescriptor<'static> {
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
        mipmap_filter: if blends_mipmaps {
            wgpu::MipmapFilterMode::Linear
        } else {
            wgpu::MipmapFilterMode::Nearest
        },
        // Just above zero keeps to the first level and still lets the minifying filter apply.
        lod_max_clamp: sampler.mipmaps.map_or(0.0, |_| last_level as f32).max(0.25),
        anisotropy_clamp: if is_linear {
            sampler.anisotropy.clamp(1, 16)
        } else {
            1
        },
        ..Default::default()
    }
}
