//! What it takes to bring an asset onto the device.

use crate::{Assets, error::Warnings, gpu::Gpu};

pub(crate) struct Loader<'a> {
    pub gpu: &'a mut Gpu,
    pub assets: &'a Assets,
    pub warnings: &'a mut Warnings,
}
