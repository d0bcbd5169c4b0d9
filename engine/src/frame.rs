//! One reading of the world, and the views that are drawn from it.

use hecs::World;

use crate::{
    Assets, Canvas, Error, Renderer, Target, View,
    gpu::Recorder,
    render::{
        InstanceTable, PlacedCamera,
        frame::{self, History, Source, ViewRequest},
    },
    scene::{Hierarchy, Placer},
    view::Kept,
};

/// One frame of the game, from [`Renderer::frame`]. The world is read when its first view is drawn,
/// and further views read only their cameras.
pub struct Frame<'a> {
    renderer: &'a mut Renderer,
    world: &'a World,
    assets: &'a Assets,
    placer: Placer,
    /// The device's epoch when the world was read, if it has been.
    read_in: Option<u64>,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(
        renderer: &'a mut Renderer,
        world: &'a World,
        assets: &'a Assets,
        placer: Placer,
    ) -> Self {
        Self {
            renderer,
            world,
            assets,
            placer,
            read_in: None,
        }
    }

    /// As [`Renderer::render`].
    pub fn render(
        &mut self,
        view: &mut View,
        encoder: &mut wgpu::CommandEncoder,
        target: impl Into<Target>,
    ) -> Result<(), Error> {
        self.render_then(view, encoder, target, |_, _| {})
    }

    /// The same, with a pass of the caller's own that `extra` records on the lit picture, before
    /// tone mapping.
    pub fn render_then(
        &mut self,
        view: &mut View,
        encoder: &mut wgpu::CommandEncoder,
        target: impl Into<Target>,
        extra: impl FnOnce(&mut wgpu::CommandEncoder, &Canvas),
    ) -> Result<(), Error> {
        // Not generic from here on, so that a game doesn't compile the renderer again for each
        // closure.
        self.record(view, encoder, &target.into(), false, Box::new(extra))
    }

    pub(crate) fn warm_up(
        &mut self,
        view: &mut View,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
    ) -> Result<(), Error> {
        view.kept = Default::default();
        let (asked, mut compiled) = (view.asked.take(), 0);
        // Twice, because what adapts from frame to frame takes another step on its first.
        let result = (0..2).try_for_each(|_| {
            self.record(view, encoder, target, true, Box::new(|_, _| {}))?;
            compiled += view.stats.pipelines_compiled;
            Ok(())
        });
        Kept::lock(&view.kept).state.history = History::default();
        (view.stats.pipelines_compiled, view.asked) = (compiled, asked);
        result
    }

    fn record(
        &mut self,
        view: &mut View,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        is_warm_up: bool,
        extra: OwnPass<'_>,
    ) -> Result<(), Error> {
        puffin::profile_scope!("lampwick");
        self.renderer.gpu.check_not_lost()?;
        let Some(viewport) = target.clip(view.settings.viewport)? else {
            return Ok(());
        };
        view.collect();
        self.renderer.adopt(view);
        let settings = &view.settings.clamped(&mut self.renderer.scene.warnings);
        let ancestry = Hierarchy::above(self.world, self.placer, [view.camera]);
        let camera = &*view.placed.insert(PlacedCamera::new(
            self.world,
            &ancestry,
            view.camera,
            viewport,
            settings.render_scale,
        )?);
        drop(ancestry);
        self.extract();
        let stand_ins = is_warm_up.then(|| self.stand_ins(camera));

        let Renderer {
            gpu,
            scene,
            tables,
            capturer,
            ..
        } = &mut *self.renderer;
        let request = ViewRequest {
            table: tables.current(),
            camera,
            settings,
            is_warm_up,
            is_asked: false,
        };
        view.stats.uploads_waiting = scene.preload.len() as u32;
        view.stats.meshes_waiting = scene.meshes_waiting() as u32;
        view.stats.probes_waiting = capturer.capture(gpu, encoder, scene, request)? as u32;
        let request = ViewRequest {
            table: stand_ins.as_ref().unwrap_or(request.table),
            is_asked: view.asked.is_some(),
            ..request
        };
        let inquiry = view
            .asked
            .take()
            .filter(|pixel| viewport.contains(pixel.as_vec2()))
            .map(|pixel| (pixel, self.world));
        let Kept { workspace, state } = &mut *Kept::lock(&view.kept);
        let outcome = Recorder::record(gpu, encoder, workspace, settings.time_passes, |recorder| {
            let prepared = frame::prepare(recorder, scene, &mut state.plans, request)?;
            frame::draw(
                recorder,
                &prepared,
                &mut state.history,
                inquiry,
                target,
                extra,
            )?;
            prepared.count(&mut view.stats);
            view.stats.count_device_work(recorder);
            Ok(())
        });
        // What was made after a loss is invalid, and wgpu would complain of it on submit.
        gpu.check_not_lost()
            .and(outcome)
            .inspect_err(|_| state.plans.forget_shadows())
    }

    /// Reads the world, unless that was done and no encoder has been dropped since.
    fn extract(&mut self) {
        let Renderer {
            gpu, scene, tables, ..
        } = &mut *self.renderer;
        gpu.notice_dropped_frames();
        if self.read_in.replace(gpu.epoch) != Some(gpu.epoch) {
            let source = Source {
                world: self.world,
                hierarchy: &Hierarchy::new(self.world, self.placer),
                assets: self.assets,
            };
            scene.extract(gpu, source, tables.select(self.world, self.assets));
        }
    }

    /// A table that calls for every pipeline that the world's meshes need, hidden or not, and
    /// covers no pixel.
    fn stand_ins(&mut self, camera: &PlacedCamera) -> InstanceTable {
        let Renderer {
            gpu, scene, tables, ..
        } = &mut *self.renderer;
        let source = Source {
            world: self.world,
            hierarchy: &Hierarchy::new(self.world, self.placer),
            assets: self.assets,
        };
        let mut table = tables.unlisted();
        scene.extract_instances(gpu, source, &mut table, true);
        table.keep_stand_ins(camera);
        table
    }
}

type OwnPass<'a> = Box<dyn FnOnce(&mut wgpu::CommandEncoder, &Canvas) + 'a>;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Mesh, Transform};

    #[test]
    fn an_instance_keeps_its_slot_and_knows_where_it_was_a_frame_ago() {
        let adapter =
            pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))
                .unwrap();
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        let (mut renderer, mut world, mut assets) = (
            Renderer::new(&device, &queue).unwrap(),
            World::new(),
            Assets::new(),
        );
        let ball = assets.add(Mesh::sphere(1.0, 4));
        let [other, mover] = [(); 2].map(|()| world.spawn((Transform::IDENTITY, ball)));
        for (x, before) in [(1.0, 1.0), (2.0, 1.0), (4.0, 2.0), (4.0, 4.0)] {
            world.get::<&mut Transform>(mover).unwrap().translation.x = x;
            renderer.frame(&world, &assets).extract();
            let (instance, _) = renderer.tables.current().get(1);
            assert_eq!(instance.entity, mover);
            assert_eq!(
                (
                    instance.matrix.translation.x,
                    instance.previous_matrix.translation.x
                ),
                (x, before)
            );
            _ = world.despawn(other);
        }
    }
}
