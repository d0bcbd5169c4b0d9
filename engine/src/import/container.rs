//! From a file's bytes to its document, if it is one that can be read.

use anyhow::{Context, Result, bail, ensure};

use super::{
    error::missing_feature,
    files::check_has_content,
    nulls::blank_null_members,
    schema::{Asset, Document},
};

const BUILT_IN: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// An extension, the cargo feature that reads it, and whether that is on.
const OPTIONAL: &[(&str, &str, bool)] = &[
    (
        "EXT_meshopt_compression",
        "meshopt",
        cfg!(feature = "meshopt"),
    ),
    ("EXT_texture_webp", "webp", cfg!(feature = "webp")),
    (
        "KHR_draco_mesh_compression",
        "draco",
        cfg!(feature = "draco"),
    ),
    (
        "KHR_meshopt_compression",
        "meshopt",
        cfg!(feature = "meshopt"),
    ),
    ("KHR_texture_basisu", "ktx2", cfg!(feature = "ktx2")),
];

/// The document, and the binary chunk if the file is a GLB that has one.
pub(super) fn parse(file: &[u8]) -> Result<(Document, Option<&[u8]>)> {
    check_has_content(file)?;
    let (json, binary) = if file.starts_with(b"glTF") {
        split_glb(file)?
    } else {
        (file, None)
    };
    // Checking the text once is faster than serde_json checking each string.
    let json = str::from_utf8(json).context("it is neither a GLB nor JSON in UTF-8")?;
    // Editors add a byte order mark, and some exporters pad with zeros in place of spaces.
    let json = json.trim_start_matches('\u{feff}').trim_end_matches('\0');
    let document: Document = serde_json::from_str(&blank_null_members(json)).map_err(|error| {
        let cause = if error.is_eof() {
            "it is truncated"
        } else {
            "it is not valid glTF 2.0"
        };
        anyhow::Error::new(error).context(cause)
    })?;

    check_version(
        document
            .asset
            .as_ref()
            .context("it is not glTF: it has no `asset`")?,
    )?;
    document
        .extensions_required
        .iter()
        .try_for_each(|name| check_extension(name, "required"))?;
    Ok((document, binary))
}

/// A later minor version can be read as 2.0, unless its `minVersion` says that it can't.
fn check_version(
    Asset {
        version,
        min_version,
    }: &Asset,
) -> Result<()> {
    ensure!(
        version.split('.').next() == Some("2"),
        "it is glTF {version}, and only glTF 2 is supported"
    );
    if let Some(least) = min_version {
        let numbers: Result<Vec<u32>, _> = least.split('.').map(str::parse).collect();
        let is_met = matches!(numbers.as_deref(), Ok([0 | 1, ..] | [2] | [2, 0, ..]));
        ensure!(
            is_met,
            "its `minVersion` asks for glTF {least}, and only glTF 2.0 is supported"
        );
    }
    Ok(())
}

/// `role` is how the file lists it: required or optional.
pub(super) fn check_extension(name: &str, role: &str) -> Result<()> {
    match OPTIONAL.iter().find(|(known, ..)| *known == name) {
        Some((_, feature, false)) => Err(missing_feature(
            &format!("the {role} extension {name}"),
            feature,
        )),
        None if !BUILT_IN.contains(&name) => bail!("the {role} extension {name} is not supported"),
        _ => Ok(()),
    }
}

fn split_glb(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let (version, length) = (word(file, 4)?, word(file, 8)?);
    ensure!(
        version == 2,
        "it is GLB version {version}, and only version 2 is supported"
    );
    ensure!(
        length <= file.len(),
        "it is truncated: its header claims {length} bytes, and it has {}",
        file.len()
    );

    let (mut json, mut binary) = (None, None);
    let mut rest = file.get(12..length).unwrap_or_default();
    while let Some((header, body)) = rest.split_first_chunk::<8>() {
        let length = word(header, 0)?;
        let (chunk, after) = body.split_at_checked(length).with_context(|| {
            format!(
                "it is truncated: a chunk claims {length} bytes, and has {}",
                body.len()
            )
        })?;
        match &header[4..] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = after;
    }
    Ok((json.context("it has no JSON chunk")?, binary))
}

fn word(bytes: &[u8], at: usize) -> Result<usize> {
    let word = bytes
        .get(at..)
        .and_then(<[u8]>::first_chunk)
        .context("it is truncated inside its header")?;
    Ok(u32::from_le_bytes(*word) as usize)
}
