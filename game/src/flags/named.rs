//! The names of choices, for flags and widgets alike.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lampwick::{DebugView, RenderPath, ShadowFilter, ToneCurve};

use crate::stage::Shadows;

/// A choice among a few values that have names.
pub trait Named: Copy + PartialEq + Send + Sync + 'static {
    const ALL: &[(&str, Self)];

    fn name(self) -> &'static str {
        Self::ALL
            .iter()
            .find(|(_, value)| *value == self)
            .map_or("other", |(name, _)| name)
    }
}

pub fn named<T: Named>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|(name, _)| name)).try_map(|chosen| {
        T::ALL
            .iter()
            .find(|(name, _)| *name == chosen)
            .map(|&(_, value)| value)
            .ok_or("unknown")
    })
}

impl Named for Shadows {
    const ALL: &[(&str, Self)] = &[("none", Self::None), ("sun", Self::Sun), ("all", Self::All)];
}

impl Named for RenderPath {
    const ALL: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("deferred", Self::Deferred),
        ("forward", Self::Forward),
    ];
}

impl Named for ToneCurve {
    const ALL: &[(&str, Self)] = &[
        ("none", Self::None),
        ("reinhard", Self::Reinhard),
        ("faithful", Self::Faithful),
        ("neutral", Self::Neutral),
        ("aces", Self::Aces),
        ("agx", Self::Agx),
    ];
}

impl Named for ShadowFilter {
    const ALL: &[(&str, Self)] = &[
        ("hard", Self::Hard),
        ("pcf", Self::Pcf),
        ("soft", Self::Soft),
        ("variance", Self::Variance),
    ];
}

impl Named for DebugView {
    const ALL: &[(&str, Self)] = &[
        ("albedo", Self::Albedo),
        ("normal", Self::Normal),
        ("roughness", Self::Roughness),
        ("metallic", Self::Metallic),
        ("occlusion", Self::Occlusion),
        ("emission", Self::Emission),
        ("depth", Self::Depth),
        ("light-count", Self::LightCount),
        ("clusters", Self::Clusters),
        ("cascades", Self::Cascades),
        ("shadow-atlas", Self::ShadowAtlas),
        ("light-volumes", Self::LightVolumes),
        ("levels-of-detail", Self::LevelsOfDetail),
        ("occluded", Self::Occluded),
    ];
}
