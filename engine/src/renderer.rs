use std::sync::{Arc, Mutex, Weak};

use hecs::World;

use crate::{
    Assets, Canvas, Error, Frame, Placement, Target, Transform, View,
    gpu::{DriverProfile, Gpu},
    render::{InstanceTables, capture::Capturer, frame::Scene},
    scene::Placer,
    view::Kept,
};

/// Draws worlds on one device. It holds what its views share: pipelines, assets, instances and
/// lights.
pub struct Renderer {
    pub(crate) gpu: Gpu,
    pub(crate) scene: Scene,
    pub(crate) tables: InstanceTables,
    pub(crate) capturer: Capturer,
    /// What views hold on this device.
    views: Vec<Weak<Mutex<Kept>>>,
}

impl Drop for Renderer {
    /// Direct3D 12 opens no new device while anything holds on to a lost one, and views outlive
    /// their renderer.
    fn drop(&mut self) {
        for kept in self.views.iter().filter_map(Weak::upgrade) {
            *Kept::lock(&kept) = Kept::default();
        }
    }
}

impl Renderer {
    /// The features and limits that Lampwick would like from an adapter. It runs on any device,
    /// though, down to WebGL2's limits.
    pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("lampwick"),
            required_features: adapter.features()
                & (wgpu::Features::TIMESTAMP_QUERY
                    | wgpu::Features::SUBGROUP
                    | Gpu::TEXTURE_INDEXING),
            required_limits: adapter.limits(),
            ..Default::default()
        }
    }

    /// A renderer for a device, whose limits must be at least WebGL2's.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        Self::with_driver_profile(device, queue, DriverProfile::of(device))
    }

    /// As [`Renderer::new`], but taking the device for another kind. This is for tests.
    #[doc(hidden)]
    pub fn with_driver_profile(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        driver: DriverProfile,
    ) -> Result<Self, Error> {
        let gpu = Gpu::new(device, queue, driver);
        gpu.check_limits()?;
        Ok(Self {
            gpu,
            scene: Scene::default(),
            tables: InstanceTables::default(),
            capturer: Capturer::default(),
            views: Vec::new(),
        })
    }

    /// Records a frame: the world as the view's camera sees it, lit and tone mapped into the
    /// target.
    ///
    /// An encoder may hold several frames, and a submit several encoders. Submit encoders in the
    /// order in which they were recorded; to discard one, drop it before the next call.
    pub fn render(
        &mut self,
        world: &World,
        assets: &Assets,
        view: &mut View,
        encoder: &mut wgpu::CommandEncoder,
        target: impl Into<Target>,
    ) -> Result<(), Error> {
        self.render_with::<Transform>(world, assets, view, encoder, target, |_, _| {})
    }

    /// As [`Renderer::render`], for entities that are placed by a `T`, and with a pass of the
    /// caller's own that `extra` records on the lit picture, before tone mapping.
    /// [`place_by`](crate::place_by) and [`Frame::render_then`] each do one of these.
    pub fn render_with<T: Placement>(
        &mut self,
        world: &World,
        assets: &Assets,
        view: &mut View,
        encoder: &mut wgpu::CommandEncoder,
        target: impl Into<Target>,
        extra: impl FnOnce(&mut wgpu::CommandEncoder, &Canvas),
    ) -> Result<(), Error> {
        Frame::new(self, world, assets, Placer::by::<T>()).render_then(view, encoder, target, extra)
    }

    /// Reads the world once for several views, each of which then does only its own culling and
    /// drawing.
    ///
    /// ```no_run
    /// # fn draw(renderer: &mut lampwick::Renderer, world: &lampwick::hecs::World, assets: &lampwick::Assets,
    /// #     views: &mut [lampwick::View], encoder: &mut lampwick::wgpu::CommandEncoder,
    /// #     target: &lampwick::wgpu::TextureView) -> Result<(), lampwick::Error> {
    /// let mut frame = renderer.frame(world, assets);
    /// for view in views {
    ///     frame.render(view, encoder, target)?;
    /// }
    /// # Ok(()) }
    /// ```
    pub fn frame<'a>(&'a mut self, world: &'a World, assets: &'a Assets) -> Frame<'a> {
        Frame::new(self, world, assets, Placer::default())
    }

    /// Uploads the assets and compiles the pipelines that this view of a world will need, so that
    /// no later frame stalls for them. That includes meshes that are off screen or
    /// [`Hidden`](crate::Hidden), so a game can park one of each thing that it will spawn. Lights
    /// count only if they are on.
    ///
    /// It takes what [`Renderer::render`] takes, and leaves only the background in the target.
    /// Submit the encoder: some drivers finish compiling only when they first draw.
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
        Frame::new(self, world, assets, Placer::by::<T>()).warm_up(view, encoder, &target.into())
    }

    /// Sends the meshes, materials and maps of a world's entities to the device over the next
    /// frames, a few milliseconds' worth in each. [`Hidden`](crate::Hidden) ones count, and the
    /// world needn't be one that is drawn, but its handles must be those of the frames' assets.
    ///
    /// [`Stats::uploads_waiting`](crate::Stats::uploads_waiting) counts down to zero. What is drawn
    /// before its turn is sent at once.
    pub fn preload(&mut self, world: &World) {
        self.scene.send_ahead(world);
    }

    /// Gives a view fresh state, unless it has some on this device.
    pub(crate) fn adopt(&mut self, view: &mut View) {
        if !Kept::lock(&view.kept).workspace.is_on(&self.gpu) {
            view.kept = Arc::default();
            self.views.retain(|kept| kept.strong_count() > 0);
            self.views.push(Arc::downgrade(&view.kept));
        }
    }

    /// The faults found so far in worlds and assets, oldest first. Each was also logged, once.
    pub fn warnings(&self) -> &[String] {
        &self.scene.warnings.in_order
    }

    /// Forgets those faults, so that any that remain are reported again. Only the first 1,000 are
    /// ever kept.
    pub fn clear_warnings(&mut self) {
        self.scene.warnings = Default::default();
    }
}
