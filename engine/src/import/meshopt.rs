//! `EXT_meshopt_compression`, and its successor `KHR_meshopt_compression`.

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytemuck::{cast_slice, cast_slice_mut};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use rayon::prelude::*;

use super::{error::guarded, schema::MeshoptView, source::Source};

/// The bytes of each buffer view that is compressed.
pub(super) fn unpack_views(source: &Source) -> Result<Vec<Option<Vec<u8>>>> {
    let views = source
        .document
        .buffer_views
        .par_iter()
        .enumerate()
        .map(|(index, view)| {
            let unpacked = view
                .extensions
                .meshopt
                .as_ref()
                .map(|view| guarded(|| unpack(source, view)));
            unpacked
                .transpose()
                .with_context(|| format!("buffer view {index}: meshopt"))
        });
    views.collect()
}

fn unpack(source: &Source, view: &MeshoptView) -> Result<Vec<u8>> {
    let packed = source.range(view.buffer, view.byte_offset, view.byte_length)?;
    let (count, stride) = (view.count.get(), view.byte_stride.get());
    source.budget.spend(count, stride)?;
    // Whole words, so that the decoders can see the bytes as wider numbers.
    let mut words = vec![0_u32; (count * stride).div_ceil(4)];
    let bytes: &mut [u8] = &mut cast_slice_mut(&mut words)[..count * stride];
    ensure!(
        view.mode != "TRIANGLES" || count.is_multiple_of(3),
        "{count} indices are not whole triangles"
    );
    let corrupt = |error: &dyn std::fmt::Debug| anyhow!("its data is corrupt ({error:?})");
    match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
            vertexcodec::decode_vertex_buffer(bytes, count, stride, packed)
                .map_err(|error| corrupt(&error))?;
            unfilter(bytes, view.filter.as_deref().unwrap_or("NONE"), stride)?;
            Ok(())
        }
        ("TRIANGLES", 2) => indexcodec::decode_index_buffer::<u16>(cast_slice_mut(bytes), packed),
        ("TRIANGLES", 4) => indexcodec::decode_index_buffer::<u32>(cast_slice_mut(bytes), packed),
        ("INDICES", 2) => indexcodec::decode_index_sequence::<u16>(cast_slice_mut(bytes), packed),
        ("INDICES", 4) => indexcodec::decode_index_sequence::<u32>(cast_slice_mut(bytes), packed),
        (mode, _) => bail!("there is no mode {mode} with a stride of {stride}"),
    }
    .map_err(|error| corrupt(&error))?;
    Ok(cast_slice(&words)[..count * stride].to_vec())
}

fn unfilter(bytes: &mut [u8], filter: &str, stride: usize) -> Result<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(bytes)),
        ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(cast_slice_mut(bytes)),
        ("QUATERNION", 8) => vertexfilter::decode_filter_quat(cast_slice_mut(bytes)),
        ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(cast_slice_mut(bytes)),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(bytes),
        ("COLOR", 8) => vertexfilter::decode_filter_color16(cast_slice_mut(bytes)),
        _ => bail!("there is no filter {filter} with a stride of {stride}"),
    }
    Ok(())
}
