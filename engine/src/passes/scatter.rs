//! Fills the volume of light that the fog scatters towards the camera, from the same clusters as blended surfaces use.

use super::Canvas;
use crate::{
    Error,
    frame::{Frame, Grid, Lighting, fog_volume, medium_variant},
    gpu::{Binding, Recorder},
};

pub(crate) fn fill(recorder: &mut Recorder<'_>, frame: &Frame<'_>, canvas: &Canvas) -> Result<(), Error> {
    let Some(Binding::Filtered(volume)) = &frame.lighting.fog_volume else { return Ok(()) };
    puffin::profile_scope!("scatter");
    let (image, blocks) = (fog_volume(frame.lens), frame.uniform.grid.blocks);
    let slices = recorder.texture("the fog's slices", image)?;
    let ends = recorder.buffer("the fog's ends", 8 * u64::from(image.size.element_product()))?;
    let lighting = recorder.compute_group(&Lighting { fog_volume: None, ..frame.lighting.clone() }.bindings());
    let mut own =
        |depths: Option<&wgpu::TextureView>, slices: Option<&wgpu::TextureView>, target: &wgpu::TextureView| {
            let [depths, slices] = [depths, slices].map(|read| read.cloned().map(Binding::Texels));
            let written = [Binding::WritableStorage(ends.clone()), Binding::WritableTexels(target.clone())];
            recorder.compute_group(&[[depths, slices], written.map(Some)].concat())
        };
    let (lit, summed) = (own(Some(&canvas.depth), None, &slices), own(None, Some(&slices), volume));
    let variant = medium_variant(frame.lighting.variant);

    let mut pass = recorder.compute_pass("scatter");
    for (entry, own, depth) in
        [("find_ends", &lit, 1), ("light_slices", &lit, Grid::SLICES), ("sum_slices", &summed, 1)]
    {
        recorder.gpu.dispatch(&mut pass, ("scatter", entry, variant), [&lighting, own], blocks.extend(depth));
    }
    Ok(())
}
