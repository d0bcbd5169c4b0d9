//! Drawing a stage: the device, an offscreen target and the exposure meter.

mod canvas;
mod device;
mod metering;

pub use canvas::Canvas;
pub use device::Gpu;
pub use metering::meter;
