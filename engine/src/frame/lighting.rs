//! Bind group 0: the camera, the lights and all else that shading reads.

use lampwick_shaders::Variant;

use crate::gpu::{Binding, DriverProfile};

/// What lights a surface. What a scene doesn't use is `None`, and is left out of the variant too.
#[derive(Clone)]
pub(crate) struct Lighting {
    /// The kinds of light, shadow and storage that shading has to handle.
    pub variant: Variant,
    pub view: Binding,
    /// Places and looks, or only the further blocks.
    pub lights: [Option<Binding>; 2],
    pub records: Binding,
    pub grid: Binding,
    pub atlas: Option<Binding>,
    pub nearest: Binding,
    /// The uniform and the atlas.
    pub reflections: [Option<Binding>; 2],
    /// For reflections, occlusion, patterns and fog.
    pub bilinear: Binding,
    pub occlusion: Option<Binding>,
    /// The image and its sampler.
    pub baked: [Option<Binding>; 2],
    pub patterns: Option<Binding>,
    pub fog_volume: Option<Binding>,
}

const BINDINGS: usize = 15;

/// The variant that lights a G-buffer with these planes.
pub(crate) fn deferred_variant(lighting: Variant, planes: Variant, driver: &DriverProfile) -> Variant {
    // Loops inside a filter or over a light's outline would keep a driver from unrolling the loop over pixels.
    let looping = Variant::SOFT_FILTER | Variant::VARIANCE_FILTER | Variant::AREA_LIGHTS;
    lighting | planes | Variant::EIGHT_PIXELS.when(driver.lights_eight_pixels && !lighting.intersects(looping))
}

/// The variant that lights fog, whose volume is too coarse to show a wide filter.
pub(crate) fn medium_variant(lighting: Variant) -> Variant {
    (lighting - Variant::SOFT_FILTER - Variant::VARIANCE_FILTER) | Variant::MEDIUM
}

impl Lighting {
    pub fn atlas(&self) -> Option<&wgpu::TextureView> {
        let Some(Binding::Texels(atlas)) = &self.atlas else { return None };
        Some(atlas)
    }

    /// In the order of their `@binding`s.
    pub fn bindings(&self) -> [Option<Binding>; BINDINGS] {
        let all = self.clone();
        let ([places, looks], [reflections, reflection_atlas]) = (all.lights, all.reflections);
        let [baked_image, baked_sampler] = all.baked;
        [
            Some(all.view),
            places,
            looks,
            Some(all.records),
            Some(all.grid),
            all.atlas,
            Some(all.nearest),
            reflections,
            reflection_atlas,
            Some(all.bilinear),
            all.occlusion,
            baked_image,
            baked_sampler,
            all.patterns,
            all.fog_volume,
        ]
    }

    /// Only those that a mesh needs to describe its surface: the view, and the bake.
    pub fn surface_bindings(&self) -> [Option<Binding>; BINDINGS] {
        self.bindings()
            .map(|binding| binding.filter(|it| *it == self.view || self.baked.iter().flatten().any(|own| own == it)))
    }

    pub fn texture_count(&self) -> u32 {
        let is_texture = |binding: &Binding| matches!(binding, Binding::Texels(_) | Binding::Filtered(_));
        self.bindings().into_iter().flatten().filter(is_texture).count() as u32
    }

    /// The same, but doing without one thing after another until it binds no more textures than this.
    pub fn within(&self, textures: u32) -> Self {
        type Unbind = fn(&mut Lighting);
        let sacrifices: [(Variant, Unbind); 4] = [
            (Variant::SCREEN_OCCLUSION, |lean| lean.occlusion = None),
            (Variant::REFLECTIONS | Variant::REFLECTION_PROBES, |lean| lean.reflections = Default::default()),
            (Variant::BAKED, |lean| lean.baked = Default::default()),
            (Variant::PATTERNS, |lean| lean.patterns = None),
        ];
        let mut lean = self.clone();
        for (flags, unbind) in sacrifices {
            if lean.texture_count() > textures {
                lean.variant -= flags;
                unbind(&mut lean);
            }
        }
        lean
    }
}
