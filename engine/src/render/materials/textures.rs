use rustc_hash::FxHashMap;

use super::{mipmaps::Content, upload::Upload};
use crate::{Assets, Filter, Handle, Sampler, Texture, Wrap, gpu::Gpu};

#[derive(Default)]
pub(super) struct Textures {
    /// By handle and what is read from it, with their stamps.
    images: FxHashMap<(Handle<Texture>, Content), (u64, Upload)>,
    /// By how they filter, and the last mipmap that they read.
    samplers: FxHashMap<(Sampler, u32), wgpu::Sampler>,
    white: Option<Upload>,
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
        let upload = self.send(gpu, assets, handle, content, &mut { usize::MAX })?;
        Some(upload.target.view.clone())
    }

    /// Sends as much more of a texture as a budget of bytes allows. `None` if it is gone.
    pub fn send(
        &mut self,
        gpu: &mut Gpu,
        assets: &Assets,
        handle: Handle<Texture>,
        content: Content,
        budget: &mut usize,
    ) -> Option<&Upload> {
        let (texture, stamp) = assets.stamped(handle)?;
        let (_, upload) = self
            .images
            .entry((handle, content))
            .or_insert_with(|| (stamp, Upload::new(gpu, texture, content)));
        upload.advance(gpu, texture, budget);
        Some(upload)
    }

    pub fn white(&mut self, gpu: &mut Gpu) -> wgpu::TextureView {
        let texture = Texture::from_fn(1, 1, |_, _| [255; 4]);
        let upload = self
            .white
            .get_or_insert_with(|| Upload::new(gpu, &texture, Content::Data));
        upload.advance(gpu, &texture, &mut { usize::MAX });
        upload.target.view.clone()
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
