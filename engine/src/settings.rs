//! What can be chosen for each view. Every setting may change between any two frames.

use crate::{Effects, error::Warnings};

/// How a [`View`](crate::View) is drawn.
///
/// A number that is out of range is clamped, and NaN is taken as the default. Either is reported
/// once.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Deferred or forward.
    pub path: RenderPath,
    /// The part of the target to draw in, or `None` for all of it. The rest is left as it was.
    pub viewport: Option<Viewport>,
    /// The size of the picture that is lit, as a share of the viewport's, from 0.01 up. It is
    /// stretched to fit.
    pub render_scale: f32,
    /// How bright light is brought into the target's range.
    pub tone_curve: ToneCurve,
    /// Ambient occlusion, bloom, anti-aliasing and the like.
    pub effects: Effects,
    /// The time since the last frame, which automatic exposure adapts by. The library reads no
    /// clock.
    pub frame_seconds: f32,
    /// Shadow quality and cost.
    pub shadows: ShadowSettings,
    /// The most reflection probes that one frame captures, from 1 to 16. The nearest go first, and
    /// the rest wait.
    pub probe_captures: u32,
    /// Draws a diagnostic in place of the picture.
    pub debug: Option<DebugView>,
    /// Off, every pixel walks every light. That is slow, and serves to check the culling.
    pub cull_lights: bool,
    /// Off, or with `cull_lights` off, a distant group of lights is never shaded as one.
    pub group_far_lights: bool,
    /// Off, meshes that are hidden behind others are drawn too.
    pub cull_occluded: bool,
    /// Off, every mesh is drawn with all of its triangles, however small it looks.
    pub levels_of_detail: bool,
    /// Off, small, still meshes that differ aren't joined into one draw.
    pub merge_meshes: bool,
    /// Fills [`Stats::passes`](crate::Stats::passes), if the device has timestamps.
    /// Turning on puffin's scopes does so too.
    pub time_passes: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            path: RenderPath::Auto,
            viewport: None,
            render_scale: 1.0,
            tone_curve: ToneCurve::Faithful,
            effects: Effects::default(),
            frame_seconds: 1.0 / 60.0,
            shadows: ShadowSettings::default(),
            probe_captures: 4,
            debug: None,
            cull_lights: true,
            group_far_lights: true,
            cull_occluded: true,
            levels_of_detail: true,
            merge_meshes: true,
            time_passes: false,
        }
    }
}

impl Settings {
    /// Turns off every shortcut: each light and triangle is drawn, with fresh shadows. That is
    /// slow, and gives the picture to check the shortcuts against.
    pub fn use_brute_force(&mut self) {
        (self.cull_lights, self.group_far_lights, self.cull_occluded) = (false, false, false);
        (self.levels_of_detail, self.merge_meshes, self.shadows.cache) = (false, false, false);
    }

    /// A copy with every number in its range.
    pub(crate) fn clamped(&self, warnings: &mut Warnings) -> Self {
        let (mut copy, default) = (self.clone(), Self::default());
        warnings.clamp(
            "render_scale",
            &mut copy.render_scale,
            0.01..=f32::INFINITY,
            default.render_scale,
        );
        warnings.clamp(
            "frame_seconds",
            &mut copy.frame_seconds,
            0.0..=1e6,
            default.frame_seconds,
        );
        warnings.clamp(
            "probe_captures",
            &mut copy.probe_captures,
            1..=16,
            default.probe_captures,
        );
        let (shadows, default) = (&mut copy.shadows, default.shadows);
        warnings.clamp(
            "shadows.cascades",
            &mut shadows.cascades,
            1..=8,
            default.cascades,
        );
        warnings.clamp(
            "shadows.resolution",
            &mut shadows.resolution,
            16..=8192,
            default.resolution,
        );
        warnings.clamp(
            "shadows.distance",
            &mut shadows.distance,
            0.0..=f32::INFINITY,
            default.distance,
        );
        copy.effects.clamp(warnings);
        copy
    }

    /// The debug view, if it replaces the picture rather than drawing over it.
    pub(crate) fn diagnostic(&self) -> Option<DebugView> {
        use DebugView::{LevelsOfDetail, LightVolumes, Occluded};
        self.debug
            .filter(|debug| !matches!(debug, LightVolumes | LevelsOfDetail | Occluded))
    }

    pub(crate) fn effects_in_use(&self) -> Effects {
        self.diagnostic().map_or(self.effects, |_| Effects::NONE)
    }
}

/// How opaque surfaces are lit. Both paths give the same picture, but only the deferred one has
/// light shafts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RenderPath {
    /// Deferred, unless the device can't, or there are at most four lights and no shadows, ambient
    /// occlusion or shafts.
    #[default]
    Auto,
    /// A G-buffer, clustered culling and one lighting pass. It needs compute shaders.
    Deferred,
    /// One pass over the meshes. It needs no more than WebGL2.
    Forward,
}

/// A rectangle of the target, in pixels from its top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Viewport {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// How bright light is brought into the target's range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneCurve {
    /// It isn't: a float target gets the exposed light, and others clip it.
    None,
    /// `c / (1 + c)` on each channel.
    Reinhard,
    /// The contrast and the highlights of `Neutral`, but all dimmer colours keep their hue and
    /// saturation.
    Faithful,
    /// Khronos PBR Neutral. It takes up to 0.04 from each channel, which deepens dim colours and
    /// shifts their hue.
    Neutral,
    /// The ACES film look: strong contrast, and bright colours that drift towards yellow and cyan.
    Aces,
    /// AgX: soft contrast over many stops, and bright colours that fade to white without changing
    /// hue.
    Agx,
}

/// Shadow quality and cost. Which lights and meshes cast shadows is set on each of them.
#[derive(Clone, Debug, PartialEq)]
pub struct ShadowSettings {
    /// Off, no directional light casts a shadow.
    pub directional: bool,
    /// Off, no other light casts a shadow.
    pub local: bool,
    /// How edges are softened.
    pub filter: ShadowFilter,
    /// How many maps each directional light spreads over the view, from 1 to 8.
    pub cascades: u32,
    /// The side of a cascade, from 16 to 8192, rounded up to a power of two. A local light's face
    /// is at most half that.
    pub resolution: u32,
    /// How far from the camera directional lights cast shadows. By default, as far as it sees.
    pub distance: f32,
    /// The most memory for the view's shadow atlas, in bytes. Shadows get coarser to fit.
    pub budget: u64,
    /// Off, every shadow map is drawn whole on every frame, and none lags its light. That is slow,
    /// and serves to check the cache.
    pub cache: bool,
}

impl Default for ShadowSettings {
    fn default() -> Self {
        Self {
            directional: true,
            local: true,
            filter: ShadowFilter::Pcf,
            cascades: 4,
            resolution: 2048,
            distance: f32::INFINITY,
            budget: 256 << 20,
            cache: true,
        }
    }
}

/// How a shadow's edge is softened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShadowFilter {
    /// Each texel's edge shows.
    Hard,
    /// Percentage-closer filtering: smooth and narrow.
    Pcf,
    /// Percentage-closer soft shadows (PCSS): sharp where the caster touches, and wider with
    /// distance and with the light's size.
    Soft,
    /// From the mean and variance of nearby depths: smooth and wider.
    Variance,
}

/// A diagnostic that is drawn in place of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugView {
    /// The G-buffer's base colour.
    Albedo,
    /// Its world-space normal, from −1 to 1 as 0 to 1.
    Normal,
    /// Its roughness.
    Roughness,
    /// Its metalness.
    Metallic,
    /// Its occlusion.
    Occlusion,
    /// Its emission.
    Emission,
    /// Its depth: white is near, and each halving of brightness doubles the distance beyond 10 m.
    Depth,
    /// How many lights each pixel walks, with a legend.
    LightCount,
    /// A colour for each cluster, darker where it holds no light.
    Clusters,
    /// A colour for each cascade of the first directional light that casts shadows.
    Cascades,
    /// The pages of the shadow atlas.
    ShadowAtlas,
    /// The outline of each light's reach, over the picture.
    LightVolumes,
    /// The picture, with each mesh tinted by its level of detail: not at all at its finest, and
    /// then red, yellow, green, cyan, blue and magenta in turn.
    LevelsOfDetail,
    /// The meshes that occlusion culling leaves out, in place of those that it keeps.
    Occluded,
}
