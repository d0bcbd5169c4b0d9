use std::{
    fmt,
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{
    ImportError, Prefab, clip, container,
    files::{self, Files},
    graph::Graph,
    material::PendingMaterial,
    primitive::Primitive,
    schema,
    source::{Source, Warnings, each},
    template::Template,
    texture::Recipes,
};
use crate::scene::{Assets, Clip, Texture};

/// A glTF file, decoded and checked. Loading touches neither world nor assets, so it can run on any
/// thread, and a failure changes nothing.
///
/// ```no_run
/// use lampwick::{Assets, Model, Transform, hecs::World};
///
/// let (mut world, mut assets) = (World::new(), Assets::new());
/// let fox = Model::load("fox.glb")?.add_to(&mut assets);
/// for x in [-2.0, 0.0, 2.0] {
///     fox.spawn(&mut world, Transform::from_xyz(x, 0.0, 0.0));
/// }
/// # Ok::<(), lampwick::ImportError>(())
/// ```
pub struct Model {
    textures: Vec<Texture>,
    materials: Vec<PendingMaterial>,
    primitives: Vec<Primitive>,
    template: Template,
    clips: Vec<Arc<Clip>>,
    warnings: Vec<String>,
}

impl Model {
    /// Reads a `.gltf` or `.glb` file, and the files that it refers to.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        Self::load_with_progress(path, |_, _| {})
    }

    /// As [`Model::load`], and calls `progress(steps done, steps in all)` after each step.
    /// The calls come from several threads, but one at a time and in order.
    pub fn load_with_progress(
        path: impl AsRef<Path>,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Self, ImportError> {
        let path = path.as_ref();
        let model = files::read(path).and_then(|file| Self::decode(&file, Some(path), &progress));
        model.map_err(|cause| ImportError::new(Some(path), &cause))
    }

    /// Reads the contents of a `.glb` or `.gltf` file that refers to no other files.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ImportError> {
        Self::decode(bytes, None, &|_, _| {}).map_err(|cause| ImportError::new(None, &cause))
    }

    /// The buffers and images that a `.gltf` or `.glb` file names, as canonical paths: what to pack
    /// with it, or to keep from overwriting. Those that it doesn't use are listed too, and those
    /// that can't be found are not.
    pub fn files_named_by(path: impl AsRef<Path>) -> Result<Vec<PathBuf>, ImportError> {
        let path = path.as_ref();
        let named = files::read(path)
            .and_then(|file| Ok(files::named_by(&container::parse(&file)?.0, path)));
        named.map_err(|cause| ImportError::new(Some(path), &cause))
    }

    /// What was ignored or repaired, in one line each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Moves its meshes, materials and textures into `assets`. The result spawns copies that share
    /// them.
    pub fn add_to(self, assets: &mut Assets) -> Prefab {
        let textures: Vec<_> = self
            .textures
            .into_iter()
            .map(|texture| assets.add(texture))
            .collect();
        let materials = self
            .materials
            .into_iter()
            .map(|material| assets.add(material.with_textures(&textures)));
        let materials: Vec<_> = materials.collect();
        let primitives = self
            .primitives
            .into_iter()
            .map(|each| (assets.add(each.mesh), materials[each.material]));
        Prefab {
            primitives: primitives.collect(),
            materials,
            textures,
            template: self.template,
            clips: self.clips.into(),
        }
    }

    fn decode(
        file: &[u8],
        path: Option<&Path>,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Self> {
        puffin::profile_function!();
        let (document, binary) = container::parse(file)?;
        let warnings = Warnings::default();
        for name in &document.extensions_used {
            container::check_extension(name, "optional")
                .unwrap_or_else(|why| warnings.add(format!("{why}; ignored")));
        }
        let graph = Graph::new(&document, &warnings)?;

        let mut recipes = Recipes::default();
        let mut convert = |json: &schema::Material| {
            PendingMaterial::new(json, &document, &mut recipes, &warnings)
        };
        let mut materials = each(&document.materials, "material", &mut convert)?;
        materials.push(convert(&schema::Material::default())?);

        let mut files = Files::beside(path, &warnings);
        let images = recipes.fetch(&document, &mut files)?;
        let source = Source::new(&document, binary, file.len(), &mut files, &warnings)?;

        // The steps are reading, each image, each primitive, and the nodes with their animations.
        let total = 2
            + images.len()
            + document
                .meshes
                .iter()
                .map(|mesh| mesh.primitives.len())
                .sum::<usize>();
        let done = Mutex::new(0);
        let step = || {
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            progress(*done, total);
        };
        step();
        let (textures, geometry): (Result<_>, _) = rayon::join(
            || {
                images
                    .par_iter()
                    .with_max_len(1)
                    .map(|image| image.decode(&source).inspect(|_| step()))
                    .collect()
            },
            || decode_meshes(&source, &materials, &step),
        );
        let ((primitives, meshes), textures) = (geometry?, textures?);
        let template = Template::new(&source, &graph, &primitives, &meshes)?;
        let clips = each(&document.animations, "animation", |json| {
            clip::decode(&source, json, &template)
        })?;
        step();
        Ok(Self {
            textures,
            materials,
            primitives,
            template,
            clips,
            warnings: warnings.into_list(),
        })
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (entities, meshes) = (self.template.parts.len(), self.primitives.len());
        f.debug_struct("Model")
            .field("entities", &entities)
            .field("meshes", &meshes)
            .finish_non_exhaustive()
    }
}

/// All primitives that draw something, and each glTF mesh's range among them.
fn decode_meshes(
    source: &Source,
    materials: &[PendingMaterial],
    step: &(impl Fn() + Sync),
) -> Result<(Vec<Primitive>, Vec<Range<usize>>)> {
    let meshes = source
        .document
        .meshes
        .par_iter()
        .enumerate()
        .map(|(mesh, json)| {
            let primitives = json
                .primitives
                .par_iter()
                .enumerate()
                .map(|(primitive, json)| {
                    let decoded = Primitive::decode(source, json, materials).inspect(|_| step());
                    decoded.with_context(|| format!("mesh {mesh}, primitive {primitive}"))
                });
            primitives.collect::<Result<Vec<_>>>()
        });
    let (mut primitives, mut ranges) = (Vec::new(), Vec::new());
    for mesh in meshes.collect::<Result<Vec<_>>>()? {
        let start = primitives.len();
        primitives.extend(mesh.into_iter().flatten());
        ranges.push(start..primitives.len());
    }
    Ok((primitives, ranges))
}
