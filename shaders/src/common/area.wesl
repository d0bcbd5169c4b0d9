// Lights with a surface.
