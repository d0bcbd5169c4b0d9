//! From glTF's animations to clips.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::{
    accessor::Accessor,
    schema::{Animation, Channel, Shape},
    source::{Source, each},
    template::Template,
};
use crate::scene::{Clip, Interpolation, Property, Track};

pub(super) fn decode(source: &Source, json: &Animation, template: &Template) -> Result<Arc<Clip>> {
    let tracks = each(&json.channels, "channel", |channel| {
        track(source, json, channel, template)
    })?;
    Ok(Arc::new(Clip::new(
        json.name.clone(),
        tracks.into_iter().flatten().collect(),
    )))
}

/// A channel's track, or `None` if it moves nothing that is spawned.
fn track(
    source: &Source,
    animation: &Animation,
    channel: &Channel,
    template: &Template,
) -> Result<Option<Track>> {
    let property = match channel.target.path.as_str() {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights,
        path => {
            source.warnings.add(format!(
                "animation of \"{path}\" is not supported, and is ignored"
            ));
            return Ok(None);
        }
    };
    let Some(node) = channel.target.node else {
        return Ok(None);
    };
    let Some(part) = node
        .of(&template.part_of_node, "node")?
        .map(|part| part as usize)
    else {
        return Ok(None);
    };

    let sampler = channel.sampler.of(&animation.samplers, "sampler")?;
    let output = |shape| Accessor::open(source, sampler.output, &[shape]);
    let (targets, width, values) = match (property, template.morphed.get(&part)) {
        (Property::Translation | Property::Scale, _) => {
            (part..part + 1, 3, output(Shape::Vec3)?.floats::<3>()?)
        }
        (Property::Rotation, _) => (part..part + 1, 4, output(Shape::Vec4)?.floats::<4>()?),
        (Property::Weights, Some((parts, rest))) => (
            parts.clone(),
            rest.0.len(),
            output(Shape::Scalar)?.floats::<1>()?,
        ),
        (Property::Weights, None) => {
            source
                .warnings
                .add("animation of the weights of a node without morph targets is ignored");
            return Ok(None);
        }
    };
    let interpolation = match sampler.interpolation.as_deref() {
        Some("STEP") => Interpolation::Step,
        Some("LINEAR") | None => Interpolation::Linear,
        Some("CUBICSPLINE") => Interpolation::CubicSpline,
        Some(other) => bail!("{other} is not an interpolation"),
    };
    let times = Accessor::open(source, sampler.input, &[Shape::Scalar])?.floats::<1>()?;
    ensure!(
        times.is_sorted() && times.iter().all(|time| time.is_finite()),
        "its times don't ascend"
    );
    ensure!(
        values.iter().all(|value| value.is_finite()),
        "its values are not all finite"
    );
    let (keys, found) = (times.len(), values.len());
    let track = Track::new(targets, property, interpolation, times, values, width);
    track
        .map(Some)
        .with_context(|| format!("it has {found} numbers for {keys} keyframes of {width}"))
}
