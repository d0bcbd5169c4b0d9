//! Which images the materials need, and how each is sampled.

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::{
    files::{Bytes, Files, is_data},
    image,
    schema::{self, Document, Int},
    source::Source,
};
use crate::scene::{Filter, Sampler, Texture, Wrap};

/// How a texture is made from an image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub image: Int,
    /// If set, alpha holds glossiness, which is scaled by this (of 255) and becomes roughness in
    /// green.
    pub glossiness: Option<u8>,
}

/// The textures to make. Images that no material uses are never read.
#[derive(Default)]
pub(super) struct Recipes {
    list: Vec<Recipe>,
    places: FxHashMap<Recipe, usize>,
}

impl Recipes {
    /// Where this texture will be among the model's.
    pub fn request(&mut self, recipe: Recipe) -> usize {
        *self.places.entry(recipe).or_insert_with(|| {
            self.list.push(recipe);
            self.list.len() - 1
        })
    }

    pub fn fetch<'a>(
        self,
        document: &'a Document,
        files: &mut Files<'a>,
    ) -> Result<Vec<Encoded<'a>>> {
        let fetch = |recipe: Recipe| {
            let json = recipe.image.of(&document.images, "image")?;
            let fetched = json.uri.as_ref().map(|uri| files.fetch(uri)).transpose();
            Ok(Encoded {
                recipe,
                json,
                fetched: fetched.with_context(|| format!("image {}", recipe.image))?,
            })
        };
        self.list.into_iter().map(fetch).collect()
    }
}

/// A texture that is yet to be decoded.
pub(super) struct Encoded<'a> {
    recipe: Recipe,
    json: &'a schema::Image,
    /// `None` for an image that lies in a buffer view.
    fetched: Option<Bytes<'a>>,
}

impl Encoded<'_> {
    pub fn decode(&self, source: &Source) -> Result<Texture> {
        let decoded = self
            .bytes(source)
            .and_then(|bytes| image::decode(bytes, &source.budget));
        let mut texture = decoded.with_context(|| match &self.json.uri {
            Some(uri) if !is_data(uri) => format!("image {} (\"{uri}\")", self.recipe.image),
            _ => format!("image {}", self.recipe.image),
        })?;
        if let Some(factor) = self.recipe.glossiness {
            for pixel in texture.pixels_mut() {
                let glossiness = (u16::from(pixel[3]) * u16::from(factor) + 127) / 255;
                *pixel = [255, 255 - glossiness as u8, 255, 255];
            }
        }
        Ok(texture)
    }

    fn bytes<'s>(&'s self, source: &'s Source) -> Result<&'s [u8]> {
        match &self.fetched {
            Some(bytes) => Ok(bytes),
            None => source.view(
                self.json
                    .buffer_view
                    .context("it has neither a URI nor a buffer view")?,
            ),
        }
    }
}

/// A texture's best image that can be decoded. Failing that, one whose error names the missing
/// feature.
pub(super) fn choose_image(texture: &schema::Texture) -> Option<Int> {
    let (webp, basis) = (
        texture.extensions.webp.source,
        texture.extensions.basis.source,
    );
    let readable = webp
        .filter(|_| cfg!(feature = "webp"))
        .or(basis.filter(|_| cfg!(feature = "ktx2")));
    readable.or(texture.source).or(webp).or(basis)
}

/// The codes are OpenGL's. One that is absent or unknown gets the default.
pub(super) fn sampler(json: &schema::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};

    let wrap = [json.wrap_s, json.wrap_t].map(|code| match code.0 {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let magnify = if json.mag_filter.0 == 9728 {
        Nearest
    } else {
        Linear
    };
    let (minify, mipmaps) = match json.min_filter.0 {
        9728 => (Nearest, None),
        9729 => (Linear, None),
        9984 => (Nearest, Some(Nearest)),
        9985 => (Linear, Some(Nearest)),
        9986 => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    Sampler {
        wrap,
        magnify,
        minify,
        mipmaps,
        ..Sampler::default()
    }
}
