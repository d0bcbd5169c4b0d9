// Fog.
