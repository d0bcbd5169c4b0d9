//! Compiles and runs the code in the README and the manual.

macro_rules! pages {
    ($($name:ident: $path:literal),*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($path)]
        mod $name {}
    )*};
}

pages!(
    readme: "../README.md",
    baking: "../docs/baking.md",
    embedding: "../docs/embedding.md",
    environment: "../docs/environment.md",
    fog: "../docs/fog.md",
    getting_started: "../docs/getting-started.md",
    gltf: "../docs/gltf.md",
    levels: "../docs/levels.md",
    lights: "../docs/lights.md",
    materials: "../docs/materials.md",
    patterns: "../docs/patterns.md",
    picture: "../docs/picture.md",
    profiling: "../docs/profiling.md",
    shadows: "../docs/shadows.md",
    surfaces: "../docs/surfaces.md"
);
