//! Bad input, lost devices and long runs. None may panic, trip validation or spoil other pixels.

mod devices;
mod editor;
mod edits;
mod targets;
mod trial;
mod values;
mod worlds;
