//! Turns the shadows of a world's lights on and off.

use lampwick::{
    DirectionalLight, PointLight, RectLight, Shadowless, SpotLight, TubeLight, hecs::World,
};

/// Which lights cast shadows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadows {
    None,
    Sun,
    All,
}

impl Shadows {
    /// A light whose file turns its shadows off stays so.
    pub fn mark_lights(self, world: &mut World) {
        for light in world
            .query_mut::<&mut DirectionalLight>()
            .without::<&Shadowless>()
        {
            light.cast_shadows = self != Self::None;
        }
        for light in world
            .query_mut::<&mut PointLight>()
            .without::<&Shadowless>()
        {
            light.cast_shadows = self == Self::All;
        }
        for light in world.query_mut::<&mut SpotLight>().without::<&Shadowless>() {
            light.cast_shadows = self == Self::All;
        }
        for light in world.query_mut::<&mut RectLight>() {
            light.cast_shadows = self == Self::All;
        }
        for light in world.query_mut::<&mut TubeLight>() {
            light.cast_shadows = self == Self::All;
        }
    }
}
