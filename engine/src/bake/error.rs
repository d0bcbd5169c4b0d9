use std::path::PathBuf;

/// Why a bake wasn't made, read, written or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum BakeError {
    #[error("the bake was cancelled")]
    Cancelled,
    #[error("there is nothing to bake: the world has no still, opaque triangles")]
    Empty,
    #[error("can't bake: {0}")]
    Invalid(&'static str),
    #[error(
        "the lightmaps and probes don't fit 2048×2048 texels; choose larger texels or fewer probes"
    )]
    TooLarge,
    #[error("can't make lightmap coordinates: {0}")]
    Unwrap(String),
    #[error("can't {verb} {}", path.display())]
    Io {
        verb: &'static str,
        path: PathBuf,
        source: std::io::Error,
    },
    #[error("this is not a bake file")]
    NotABake,
    #[error(
        "the bake file has version {0} of the format, which this version of Lampwick can't read"
    )]
    Version(u32),
    #[error("the bake file is damaged: {0}")]
    Damaged(&'static str),
    #[error(
        "the bake was made from other geometry: {missing} of its meshes are changed, moved or gone, \
         and {extra} still meshes aren't in it"
    )]
    OtherGeometry { missing: usize, extra: usize },
    #[error(
        "the bake was made with other lights: {0} of those that it holds whole are moved or gone"
    )]
    OtherLights(usize),
}
