use glam::{UVec2, Vec2, uvec2};

use crate::{Error, Viewport};

/// Where a frame is drawn. A reference to a [`wgpu::TextureView`] converts into one.
///
/// Any colour format will do. sRGB and other normalised formats get sRGB-encoded colour, and float
/// formats linear.
#[derive(Clone, Debug)]
pub struct Target {
    /// It needs `RENDER_ATTACHMENT` and a single sample.
    pub view: wgpu::TextureView,
    /// Set this if the view's format isn't its texture's: wgpu can't tell.
    pub format: wgpu::TextureFormat,
    /// Set this if the view isn't of its texture's first mip level.
    pub size: UVec2,
}

impl From<&wgpu::TextureView> for Target {
    fn from(view: &wgpu::TextureView) -> Self {
        let texture = view.texture();
        Self {
            view: view.clone(),
            format: texture.format(),
            size: uvec2(texture.width(), texture.height()),
        }
    }
}

impl Target {
    /// The part of the wanted viewport that is inside the target, if any is.
    pub(crate) fn clip(&self, wanted: Option<Viewport>) -> Result<Option<Viewport>, Error> {
        let texture = self.view.texture();
        if !texture
            .usage()
            .contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
        {
            return Err(Error::Target("lacks the RENDER_ATTACHMENT usage"));
        }
        if texture.sample_count() > 1 {
            return Err(Error::Target("is multisampled"));
        }
        if !matches!(
            self.format.sample_type(None, None),
            Some(wgpu::TextureSampleType::Float { .. })
        ) {
            return Err(Error::Target(
                "has a depth or integer format, not a colour one",
            ));
        }
        if texture.dimension() != wgpu::TextureDimension::D2 {
            return Err(Error::Target("isn't two-dimensional"));
        }
        if self.format.remove_srgb_suffix() != texture.format().remove_srgb_suffix() {
            return Err(Error::Target(
                "has a format that no view of its texture can have",
            ));
        }
        if self
            .size
            .cmpgt(uvec2(texture.width(), texture.height()))
            .any()
        {
            return Err(Error::Target("has a size that is larger than its texture"));
        }
        let Viewport {
            x,
            y,
            width,
            height,
        } = wanted.unwrap_or(Viewport {
            x: 0,
            y: 0,
            width: u32::MAX,
            height: u32::MAX,
        });
        let size = uvec2(width, height).min(self.size.saturating_sub(uvec2(x, y)));
        Ok((size.min_element() > 0).then_some(Viewport {
            x,
            y,
            width: size.x,
            height: size.y,
        }))
    }
}

impl Viewport {
    pub(crate) fn size(self) -> Vec2 {
        uvec2(self.width, self.height).as_vec2()
    }

    /// From the target's pixels to 0 to 1 across the viewport.
    pub(crate) fn place_of(self, pixel: Vec2) -> Vec2 {
        (pixel - uvec2(self.x, self.y).as_vec2()) / self.size()
    }

    pub(crate) fn pixel_of(self, place: Vec2) -> Vec2 {
        place * self.size() + uvec2(self.x, self.y).as_vec2()
    }

    pub(crate) fn contains(self, pixel: Vec2) -> bool {
        self.place_of(pixel).cmpge(Vec2::ZERO).all() && self.place_of(pixel).cmplt(Vec2::ONE).all()
    }
}
