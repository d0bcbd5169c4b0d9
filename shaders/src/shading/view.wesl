// The one uniform that all rooms share. Each member is a record of one room's. They have no uniforms of their own,
// because Mesa 22.3's lavapipe crashes on a branch that reads a shader's fourth.

import package::camera::projection::Camera;
import package::indirect::baked::Baked;
import package::lights::grid::Grid;
import package::lights::storage::LightList;
import package::shading::rounds::Round;
import package::shadows::shadow_lookup::ShadowAtlas;
import package::volumetrics::fog::Fog;

struct View {
    camera: Camera,
    lights: LightList,
    grid: Grid,
    @align(16) shadows: ShadowAtlas,
    @align(16) fog: Fog,
    baked: Baked,
    @align(16) round: Round,
}

@group(0) @binding(auto) var<uniform> view: View;
@group(0) @binding(auto) var bilinear: sampler;
