//! A device, a world and a way to look at it.

use std::sync::{LazyLock, Mutex, MutexGuard, Once, PoisonError};

use half::f16;
use lampwick::{
    Assets, Camera, DriverProfile, Effects, Error, Handle, Material, Mesh, Projection, RenderPath,
    Renderer, Stats, ToneCurve, Transform, View,
    glam::{UVec2, Vec2, Vec3, uvec2},
    hecs::{Entity, World},
    wgpu,
};

pub const PATHS: [RenderPath; 2] = [RenderPath::Deferred, RenderPath::Forward];
pub const EXPOSURE: f32 = 1.0 / 1.2;

/// That of all devices but the one on OpenGL. The soak reads its counters.
pub static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| instance(wgpu::Backends::PRIMARY));

pub fn instance(backends: wgpu::Backends) -> wgpu::Instance {
    static LOGGER: Once = Once::new();
    LOGGER.call_once(|| {
        log::set_logger(&Complaints)
            .map(|()| log::set_max_level(log::LevelFilter::Error))
            .unwrap()
    });
    let flags = wgpu::InstanceFlags::VALIDATION | wgpu::InstanceFlags::DEBUG;
    wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        flags,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    })
}

/// The errors that a driver's validation layers have found. wgpu only logs those.
static COMPLAINTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Complaints;

impl log::Log for Complaints {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("wgpu_hal::vulkan")
    }

    fn log(&self, record: &log::Record<'_>) {
        let message = record.args().to_string();
        // Layers as old as Debian 12's don't know WGSL's number among the source languages of debug
        // information.
        let is_about_wgsl = message.contains("Invalid source language operand: 10");
        if self.enabled(record.metadata()) && message.contains("VALIDATION") && !is_about_wgsl {
            COMPLAINTS.lock().unwrap().push(message);
        }
    }

    fn flush(&self) {}
}

/// The device's own profile or, if `LAMPWICK_TEST_AS_GPU` is set, the one that gets a GPU's shaders
/// as far as it can.
pub fn driver_profile(device: &wgpu::Device) -> DriverProfile {
    let own @ DriverProfile {
        loop_turns,
        has_coarse_depth,
        samples_depth,
        copies_depth,
        ..
    } = DriverProfile::of(device);
    let as_gpu = DriverProfile {
        loop_turns,
        has_coarse_depth,
        samples_depth,
        copies_depth,
        ..DriverProfile::GPU
    };
    if std::env::var_os("LAMPWICK_TEST_AS_GPU").is_some() {
        as_gpu
    } else {
        own
    }
}

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub renderer: Renderer,
}

impl Gpu {
    pub fn open(backends: wgpu::Backends, limits: wgpu::Limits) -> Self {
        Self::try_open(backends, limits).unwrap()
    }

    pub fn try_open(backends: wgpu::Backends, limits: wgpu::Limits) -> Result<Self, Error> {
        let instance = if backends == wgpu::Backends::PRIMARY {
            INSTANCE.clone()
        } else {
            instance(backends)
        };
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .expect("the tests need an adapter; scripts/test installs a software one");
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: limits,
            ..Renderer::device_descriptor(&adapter)
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Ok(Self {
            renderer: Renderer::with_driver_profile(&device, &queue, driver_profile(&device))?,
            device,
            queue,
        })
    }

    /// The same device, with a new renderer that has a changed profile.
    pub fn with_profile(&self, change: impl FnOnce(&mut DriverProfile)) -> Self {
        let (device, queue, mut profile) = (
            self.device.clone(),
            self.queue.clone(),
            driver_profile(&self.device),
        );
        change(&mut profile);
        Self {
            renderer: Renderer::with_driver_profile(&device, &queue, profile).unwrap(),
            device,
            queue,
        }
    }

    pub fn wait(&self) {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .unwrap();
        let complaints = std::mem::take(&mut *COMPLAINTS.lock().unwrap());
        assert_eq!(
            complaints.first(),
            None,
            "among {} complaints",
            complaints.len()
        );
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn target(&self, size: UVec2, format: wgpu::TextureFormat) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: size.x,
                height: size.y,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }

    /// Submits the encoder, and reads a half-float or 8-bit target as it is stored.
    pub fn read(&self, mut encoder: wgpu::CommandEncoder, target: &wgpu::TextureView) -> Picture {
        let texture = target.texture();
        let texel = texture.format().block_copy_size(None).unwrap();
        let stride = (texel * texture.width()).next_multiple_of(256);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (stride * texture.height()).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(stride),
            rows_per_image: None,
        };
        let destination = wgpu::TexelCopyBufferInfo {
            buffer: &buffer,
            layout,
        };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
        self.queue.submit([encoder.finish()]);
        self.wait();
        let channel = |bytes: &[u8], i: usize| match texel {
            8 => f16::from_le_bytes([bytes[2 * i], bytes[2 * i + 1]]).to_f32(),
            _ => f32::from(bytes[i]) / 255.0,
        };
        let bytes = buffer.get_mapped_range(..).unwrap();
        let texels = bytes
            .chunks(stride as usize)
            .flat_map(|row| row.chunks(texel as usize).take(texture.width() as usize));
        let pixels = texels
            .map(|bytes| Vec3::from([0, 1, 2].map(|i| channel(bytes, i))))
            .collect();
        Picture {
            size: uvec2(texture.width(), texture.height()),
            pixels,
        }
    }
}

/// Tests take turns with one renderer, so that they share its pipelines. Its limits are WebGPU's
/// defaults.
static DEFAULT: LazyLock<Mutex<Gpu>> =
    LazyLock::new(|| Mutex::new(Gpu::open(wgpu::Backends::PRIMARY, wgpu::Limits::default())));

/// WebGL2's limits, on wgpu's GL backend where there is one to be had.
static WEBGL: LazyLock<Mutex<Gpu>> = LazyLock::new(|| {
    let backends = if cfg!(target_os = "linux") {
        wgpu::Backends::GL
    } else {
        wgpu::Backends::PRIMARY
    };
    Mutex::new(Gpu::open(
        backends,
        wgpu::Limits::downlevel_webgl2_defaults(),
    ))
});

pub fn webgl() -> MutexGuard<'static, Gpu> {
    WEBGL.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Rig {
    pub world: World,
    pub assets: Assets,
    pub view: View,
    pub size: UVec2,
    /// Last, so that the view's memory is freed before the next test can count it.
    pub gpu: MutexGuard<'static, Gpu>,
}

impl Rig {
    /// An empty world, seen without a tone curve or effects, from above and to the side.
    pub fn new() -> Self {
        let mut world = World::new();
        let camera = world.spawn((
            Transform::from_xyz(3.0, 6.0, 8.0).looking_at(Vec3::ZERO),
            Camera::default(),
        ));
        let mut view = View::new(camera);
        view.settings.tone_curve = ToneCurve::None;
        view.settings.effects = Effects::NONE;
        view.settings.shadows.resolution = 512;
        let mut gpu = DEFAULT.lock().unwrap_or_else(PoisonError::into_inner);
        gpu.renderer.clear_warnings();
        Self {
            gpu,
            world,
            assets: Assets::new(),
            view,
            size: uvec2(160, 120),
        }
    }

    /// The same, but looking straight down on `side` metres of the ground, with no perspective.
    pub fn overhead(side: f32) -> Self {
        let mut rig = Self::new();
        rig.size = uvec2(65, 65);
        rig.aim(Transform::from_xyz(0.0, 20.0, 0.0).looking_along(Vec3::NEG_Y));
        rig.camera().projection = Projection::Orthographic {
            height: side,
            near: 0.0,
            far: 40.0,
        };
        rig
    }

    /// Makes pictures and shadow maps tiny, for a test that draws thousands.
    pub fn shrink(&mut self) {
        self.size = uvec2(40, 30);
        (
            self.view.settings.shadows.resolution,
            self.view.settings.shadows.budget,
        ) = (64, 1 << 19);
    }

    pub fn aim(&mut self, transform: Transform) {
        *self.get(self.view.camera) = transform;
    }

    pub fn camera(&mut self) -> &mut Camera {
        self.get(self.view.camera)
    }

    pub fn get<T: lampwick::hecs::Component>(&mut self, entity: Entity) -> &mut T {
        self.world.query_one_mut::<&mut T>(entity).unwrap()
    }

    pub fn add(&mut self, mesh: Mesh, material: Material, transform: Transform) -> Entity {
        self.world
            .spawn((transform, self.assets.add(mesh), self.assets.add(material)))
    }

    pub fn floor(&mut self, material: Material) -> Entity {
        self.add(
            Mesh::plane(Vec2::splat(30.0)),
            material,
            Transform::IDENTITY,
        )
    }

    pub fn material(&mut self, entity: Entity) -> &mut Material {
        let handle = *self.get::<Handle<Material>>(entity);
        self.assets.get_mut(handle).unwrap()
    }

    /// Another view like the rig's own, with no history.
    pub fn twin(&self) -> View {
        let mut view = View::new(self.view.camera);
        view.settings = self.view.settings.clone();
        view
    }

    /// A frame that is yet to be submitted, or dropped.
    pub fn record(&mut self) -> wgpu::CommandEncoder {
        let target = self.gpu.target(self.size, wgpu::TextureFormat::Rgba16Float);
        let mut encoder = self.gpu.encoder();
        let mut frame = self.gpu.renderer.frame(&self.world, &self.assets);
        frame.render(&mut self.view, &mut encoder, &target).unwrap();
        encoder
    }

    pub fn try_draw(&mut self) -> Result<Picture, Error> {
        draw(
            &mut self.gpu,
            &self.world,
            &self.assets,
            &mut self.view,
            self.size,
        )
    }

    pub fn draw(&mut self) -> Picture {
        self.try_draw().unwrap()
    }

    pub fn draw_view(&mut self, view: &mut View) -> Picture {
        draw(&mut self.gpu, &self.world, &self.assets, view, self.size).unwrap()
    }

    pub fn draw_on(&mut self, path: RenderPath) -> Picture {
        self.view.settings.path = path;
        self.draw()
    }

    pub fn draw_on_webgl(&self) -> Picture {
        let mut view = self.twin();
        view.settings.path = RenderPath::Auto;
        let picture = draw(
            &mut webgl(),
            &self.world,
            &self.assets,
            &mut view,
            self.size,
        )
        .unwrap();
        assert_eq!(view.stats().path, RenderPath::Forward);
        picture
    }

    /// The deferred picture, the forward one, and the one within WebGL2's limits.
    pub fn draw_every_way(&mut self) -> [Picture; 3] {
        [
            self.draw_on(PATHS[0]),
            self.draw_on(PATHS[1]),
            self.draw_on_webgl(),
        ]
    }

    /// Compares the culled picture with brute force's, on both paths.
    #[track_caller]
    pub fn assert_culling_changes_nothing(&mut self, seed: u64) {
        for path in PATHS {
            self.view.settings.cull_lights = true;
            let culled = self.draw_on(path);
            self.view.settings.cull_lights = false;
            culled.assert_same(&self.draw(), (seed, path));
        }
    }

    /// The picture with no shortcuts, from a view of its own.
    pub fn draw_by_brute_force(&mut self) -> Picture {
        let mut view = self.twin();
        view.settings.use_brute_force();
        self.draw_view(&mut view)
    }

    pub fn stats(&mut self) -> Stats {
        self.view.stats().clone()
    }

    /// The pixel that showed a point of the world in the last picture.
    pub fn pixel_of(&self, point: Vec3) -> UVec2 {
        self.view.project(point).unwrap().as_uvec2()
    }

    /// The point on the plane y = 0 that a pixel showed in the last picture.
    pub fn ground_at(&self, pixel: UVec2) -> Vec3 {
        self.view
            .ray(pixel.as_vec2() + 0.5)
            .unwrap()
            .hit_plane(Vec3::ZERO, Vec3::Y)
            .unwrap()
    }

    pub fn warnings_with(&self, words: &str) -> usize {
        self.gpu
            .renderer
            .warnings()
            .iter()
            .filter(|warning| warning.contains(words))
            .count()
    }
}

pub fn draw(
    gpu: &mut Gpu,
    world: &World,
    assets: &Assets,
    view: &mut View,
    size: UVec2,
) -> Result<Picture, Error> {
    let (target, mut encoder) = (
        gpu.target(size, wgpu::TextureFormat::Rgba16Float),
        gpu.encoder(),
    );
    gpu.renderer
        .render(world, assets, view, &mut encoder, &target)?;
    Ok(gpu.read(encoder, &target))
}

#[derive(Clone, PartialEq)]
pub struct Picture {
    pub size: UVec2,
    pub pixels: Vec<Vec3>,
}

impl Picture {
    pub fn at(&self, pixel: UVec2) -> Vec3 {
        assert!(
            pixel.cmplt(self.size).all(),
            "{pixel} is outside the picture"
        );
        self.pixels[(pixel.y * self.size.x + pixel.x) as usize]
    }

    pub fn center(&self) -> Vec3 {
        self.at(self.size / 2)
    }

    pub fn places(&self) -> impl Iterator<Item = UVec2> + use<> {
        let size = self.size;
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| uvec2(x, y)))
    }

    pub fn mean(&self) -> f32 {
        self.pixels
            .iter()
            .map(|pixel| pixel.element_sum())
            .sum::<f32>()
            / (3 * self.pixels.len()) as f32
    }

    /// The share of pixels that differ by more than `tolerance` of their brightness.
    pub fn share_unlike(&self, other: &Self, tolerance: f32) -> f32 {
        assert_eq!(self.size, other.size);
        let unlike = self
            .pixels
            .iter()
            .zip(&other.pixels)
            .filter(|&(&a, &b)| !is_near(a, b, tolerance));
        unlike.count() as f32 / self.pixels.len() as f32
    }

    /// Asserts that every pixel agrees, up to the rounding of half floats, and that they aren't all
    /// black.
    #[track_caller]
    pub fn assert_same(&self, other: &Self, context: impl std::fmt::Debug) {
        assert_eq!(self.share_unlike(other, 0.002), 0.0, "{context:?}");
        assert!(self.mean() > 0.0, "{context:?} is black");
    }
}

pub fn is_near(found: Vec3, expected: Vec3, tolerance: f32) -> bool {
    (found - expected).abs().max_element() <= tolerance * expected.max_element() + 2e-4
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(
        is_near(found, expected, tolerance),
        "found {found}, expected {expected}"
    );
}
