//! Compiles pipelines ahead of time, by rehearsing a frame.

use hecs::World;

use super::Renderer;
use crate::{Assets, Error, Placement, Target, Transform, View, passes::Passes, view::Kept};

impl Renderer {
    /// Uploads the assets and compiles the pipelines that this view of a world will need, so that no later frame
    /// stalls for them. That includes meshes that are off screen or [`Hidden`](crate::Hidden), so a game can park
    /// one of each thing that it will spawn. Lights count only if they are on.
    ///
    /// It takes what [`Renderer::render`] takes, and leaves only the background in the target. Submit the encoder:
    /// some drivers finish compiling only when they first draw.
    pub fn warm_up(
        &mut self,
        world: &World,
        assets: &Assets,
        view: &mut View,
        encoder: &mut wgpu::CommandEncoder,
        target: impl Into<Target>,
    ) -> Result<(), Error> {
        self.warm_up_with::<Transform>(world, assets, view, encoder, target)
    }

    /// As [`Renderer::warm_up`], for entities that are placed by a `T`.
    pub fn warm_up_with<T: Placement>(
        &mut self,
        world: &World,
        assets: &Assets,
        view: &mut View,
        encoder: &mut wgpu::CommandEncoder,
        target: impl Into<Target>,
    ) -> Result<(), Error> {
        view.kept = Default::default();
        let (target, asked, mut compiled) = (target.into(), view.asked.take(), 0);
        // Twice, because what adapts from frame to frame takes another step on its first.
        let result = (0..2).try_for_each(|_| {
            self.record::<T>((world, assets), view, encoder, target.clone(), true, |_, _| {})?;
            compiled += view.stats.pipelines_compiled;
            Ok(())
        });
        (Kept::lock(&view.kept).passes, view.stats.pipelines_compiled, view.asked) =
            (Passes::default(), compiled, asked);
        result
    }
}
