//! Bad input, lost devices and long runs. None may panic, trip validation or spoil other pixels.

mod worlds;
