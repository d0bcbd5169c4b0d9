//! Draws a scene, and holds the picture against its formula.

use anyhow::{Context, Result, bail, ensure};
use lampwick::{
    Error, RenderPath, Settings, View,
    glam::{UVec2, Vec3, uvec2},
    hecs::Entity,
};

use super::floor::Sight;
use crate::{
    gpu::{Canvas, Gpu},
    stage::Stage,
};

/// A formula that speaks of fewer pixels than this would prove little.
const FEWEST_PIXELS: usize = 64;
/// The error of a darker pixel is taken as a share of this.
const DARK: f32 = 0.02;
/// How far the two paths may differ, over the whole picture.
const PATH_TOLERANCE: f32 = 0.01;

pub struct Trial {
    pub stage: Stage,
    /// The colour that a pixel must have, or `None` where that can't be said, as on a shadow's
    /// edge.
    pub formula: Box<dyn Fn(Sight) -> Option<Vec3>>,
    /// How far any pixel may be off, as a share of its brightest channel.
    pub tolerance: f32,
    pub size: UVec2,
    /// Whether the target holds half floats, and not 8-bit sRGB.
    pub is_linear: bool,
    pub is_deferred_only: bool,
    /// What the middle pixel must be explained as showing.
    pub explained: Option<Entity>,
}

impl Trial {
    pub fn new(
        stage: Stage,
        tolerance: f32,
        formula: impl Fn(Sight) -> Option<Vec3> + 'static,
    ) -> Self {
        let (formula, size) = (Box::new(formula), uvec2(96, 72));
        Self {
            stage,
            formula,
            tolerance,
            size,
            is_linear: true,
            is_deferred_only: false,
            explained: None,
        }
    }

    /// The first frame of a new view, or `None` if the device hasn't that path.
    pub fn draw(&self, gpu: &mut Gpu, path: RenderPath) -> Result<Option<Picture>> {
        let (canvas, mut view) = (
            Canvas::new(gpu, self.size, self.is_linear)?,
            View::new(self.stage.camera),
        );
        view.settings = Settings {
            path,
            ..self.stage.settings.clone()
        };
        if self.explained.is_some() {
            view.explain(self.size / 2);
        }
        match canvas.draw(gpu, &self.stage, &mut view) {
            Err(error)
                if path == RenderPath::Deferred
                    && matches!(error.downcast_ref(), Some(Error::Unsupported(_))) =>
            {
                return Ok(None);
            }
            outcome => outcome?,
        }
        let image = canvas.read(gpu)?.into_rgb32f();
        ensure!(view.stats().path == path, "it was drawn on the other path");
        let pixels = image.enumerate_pixels().map(|(x, y, color)| {
            let place = uvec2(x, y);
            Pixel {
                place,
                color: color.0.into(),
                sight: view.ray(place.as_vec2() + 0.5).and_then(Sight::along),
            }
        });
        let pixels = pixels.collect();
        let explained = view
            .explanation()
            .and_then(|answer| answer.surface)
            .map(|surface| surface.entity);
        Ok(Some(Picture { pixels, explained }))
    }

    pub fn judge(&self, picture: &Picture) -> Result<String> {
        let (found, expected) = (picture.explained, self.explained);
        ensure!(
            found == expected,
            "the middle pixel is explained as showing {found:?}, and shows {expected:?}"
        );
        if let Some(Pixel { place, color, .. }) =
            picture.pixels.iter().find(|pixel| !pixel.color.is_finite())
        {
            bail!("pixel {place} is {color}");
        }
        let known: Vec<_> = picture
            .pixels
            .iter()
            .filter_map(|pixel| Some((pixel, (self.formula)(pixel.sight?)?)))
            .collect();
        let error_of = |&(pixel, expected): &(&Pixel, Vec3)| {
            (pixel.color - expected).abs().max_element() / expected.max_element().max(DARK)
        };
        let worst = known
            .iter()
            .max_by(|a, b| error_of(a).total_cmp(&error_of(b)));
        let worst = worst
            .filter(|_| known.len() >= FEWEST_PIXELS)
            .context("too little of the floor is in view")?;
        let (error, (Pixel { place, color, .. }, expected)) = (error_of(worst), worst);
        let finding = format!(
            "{:.1}% off the formula, of {:.0}% allowed",
            100.0 * error,
            100.0 * self.tolerance
        );
        ensure!(
            error <= self.tolerance,
            "{finding}: pixel {place} is {color:.3}, and should be {expected:.3}"
        );
        Ok(finding)
    }
}

pub struct Picture {
    pixels: Vec<Pixel>,
    explained: Option<Entity>,
}

struct Pixel {
    place: UVec2,
    color: Vec3,
    sight: Option<Sight>,
}

impl Picture {
    /// Every pixel counts here, even where the formula is silent.
    pub fn compare(&self, other: &Self) -> Result<String> {
        let gaps = self
            .pixels
            .iter()
            .zip(&other.pixels)
            .map(|(a, b)| (a.color - b.color).abs().element_sum());
        let gap = gaps.sum::<f32>()
            / self
                .pixels
                .iter()
                .map(|pixel| pixel.color.element_sum())
                .sum::<f32>();
        let finding = format!(
            "{:.1}% apart, of {:.0}% allowed",
            100.0 * gap,
            100.0 * PATH_TOLERANCE
        );
        ensure!(gap <= PATH_TOLERANCE, finding);
        Ok(finding)
    }
}
