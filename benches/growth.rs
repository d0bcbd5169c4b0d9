//! How the CPU's work grows with a scene: `cargo bench --bench growth`. Any word picks the cases
//! whose name holds it.
//!
//! A job ten times the size should take at most fifteen times as long. Pictures are tiny, so that
//! they count for little.

use std::time::Instant;

use anyhow::Result;
use lampwick::{glam::*, hecs::World, *};

const MOST_GROWTH: f64 = 15.0;
const STILL_MESHES: u32 = 100_000;
const MOST_NANOSECONDS_A_MESH: f64 = 30.0;
const SIDE: u32 = 32;

/// A name, a size, and what measures a job of any size.
type Case = (&'static str, u32, fn(&mut Rig, u32) -> Result<f64>);

const CASES: [Case; 8] = [
    (
        "editing a tenth of the materials, ms",
        10_000,
        edit_materials,
    ),
    ("editing a tenth of the meshes, ms", 10_000, edit_meshes),
    ("a first frame of materials, ms", 70_000, load_materials),
    ("despawning models together, ms", 4_000, despawn_together),
    ("despawning models one by one, ms", 4_000, despawn_singly),
    ("a frame of a chain of nodes, ms", 30_000, chain),
    ("editing one of the cookies, kB sent", 200, edit_cookie),
    ("views of 32 by 32 with a sun, MB", 10, small_views),
];

struct Rig {
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    target: wgpu::TextureView,
    world: World,
    assets: Assets,
    view: View,
}

impl Rig {
    fn new() -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Renderer::device_descriptor(&adapter)))?;
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: SIDE,
                height: SIDE,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        let mut world = World::new();
        let camera = world.spawn((
            Transform::from_xyz(0.0, 400.0, 0.0).looking_along(Vec3::NEG_Y),
            Camera::default(),
        ));
        let (renderer, target) = (
            Renderer::new(&device, &queue)?,
            target.create_view(&Default::default()),
        );
        Ok(Self {
            device,
            queue,
            renderer,
            target,
            world,
            assets: Assets::new(),
            view: View::new(camera),
        })
    }

    /// The milliseconds that `views` took to record, each.
    fn record(&mut self, views: &mut [&mut View]) -> Result<Vec<f64>> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut frame = self.renderer.frame(&self.world, &self.assets);
        let times = views
            .iter_mut()
            .map(|view| timed(|| Ok(frame.render(view, &mut encoder, &self.target)?)));
        let times = times.collect();
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        times
    }

    /// The milliseconds until a frame is drawn.
    fn draw(&mut self) -> Result<f64> {
        timed(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            self.renderer.render(
                &self.world,
                &self.assets,
                &mut self.view,
                &mut encoder,
                &self.target,
            )?;
            self.queue.submit([encoder.finish()]);
            Ok(self
                .device
                .poll(wgpu::PollType::wait_indefinitely())
                .map(drop)?)
        })
    }

    fn cube(&mut self) -> Handle<Mesh> {
        self.assets.add(Mesh::cuboid(Vec3::splat(0.5)))
    }

    /// Gives each of so many cubes a material of its own.
    fn add_materials(&mut self, count: u32) -> Vec<Handle<Material>> {
        let cube = self.cube();
        let add = |index| {
            let material = self.assets.add(Material {
                roughness: index as f32 / count as f32,
                ..Default::default()
            });
            self.world.spawn((place(index), cube, material));
            material
        };
        (0..count).map(add).collect()
    }

    /// Each has ten nodes, three deep.
    fn add_models(&mut self, count: u32) -> Vec<hecs::Entity> {
        let add = |index| {
            let mut nodes = vec![self.world.spawn((place(index),))];
            for node in 0..9 {
                nodes.push(
                    self.world
                        .spawn((Transform::IDENTITY, Parent(nodes[node / 3]))),
                );
            }
            nodes[0]
        };
        (0..count).map(add).collect()
    }
}

/// Evenly over a square of 300 m.
fn place(index: u32) -> Transform {
    let at = ((f64::from(index) * dvec2(0.754_877_666_247, 0.569_840_290_998)).fract() - 0.5)
        .as_vec2()
        * 300.0;
    Transform::from_xyz(at.x, 0.0, at.y)
}

fn timed(job: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    job().map(|()| start.elapsed().as_secs_f64() * 1e3)
}

fn median_of(count: usize, mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut all = (0..count).map(|_| measure()).collect::<Result<Vec<_>>>()?;
    all.sort_by(f64::total_cmp);
    Ok(all[count / 2])
}

fn edit_materials(rig: &mut Rig, count: u32) -> Result<f64> {
    let materials = rig.add_materials(count);
    median_of(15, || {
        materials
            .iter()
            .step_by(10)
            .for_each(|&material| rig.assets.get_mut(material).unwrap().albedo *= 0.99);
        rig.draw()
    })
}

fn edit_meshes(rig: &mut Rig, count: u32) -> Result<f64> {
    let meshes: Vec<_> = (0..count).map(|_| rig.cube()).collect();
    rig.world
        .spawn_batch(
            (0..)
                .zip(&meshes)
                .map(|(index, &mesh)| (place(index), mesh)),
        )
        .for_each(drop);
    median_of(15, || {
        meshes
            .iter()
            .step_by(10)
            .for_each(|&mesh| rig.assets.get_mut(mesh).unwrap().positions[0] *= 0.99);
        rig.draw()
    })
}

fn load_materials(rig: &mut Rig, count: u32) -> Result<f64> {
    rig.add_materials(1);
    rig.draw()?;
    rig.add_materials(count);
    rig.draw()
}

fn despawn_together(rig: &mut Rig, count: u32) -> Result<f64> {
    median_of(9, || {
        let roots = rig.add_models(count);
        timed(|| {
            despawn_trees(&mut rig.world, roots);
            Ok(())
        })
    })
}

fn despawn_singly(rig: &mut Rig, count: u32) -> Result<f64> {
    median_of(3, || {
        let roots = rig.add_models(count);
        timed(|| {
            roots
                .into_iter()
                .for_each(|root| despawn_tree(&mut rig.world, root));
            Ok(())
        })
    })
}

fn chain(rig: &mut Rig, count: u32) -> Result<f64> {
    let (cube, mut last) = (rig.cube(), rig.world.spawn((Transform::IDENTITY,)));
    for _ in 0..count {
        last = rig
            .world
            .spawn((Transform::from_xyz(0.004, 0.0, 0.0), cube, Parent(last)));
    }
    median_of(9, || rig.draw())
}

fn edit_cookie(rig: &mut Rig, count: u32) -> Result<f64> {
    rig.add_materials(1);
    let textures: Vec<_> = (0..count)
        .map(|_| rig.assets.add(Texture::from_fn(64, 64, |_, _| [255; 4])))
        .collect();
    for (index, &texture) in (0..).zip(&textures) {
        rig.world
            .spawn((place(index), SpotLight::default(), Cookie::new(texture)));
    }
    median_of(9, || {
        rig.assets.get_mut(textures[0]).unwrap().pixels_mut()[0][0] ^= 255;
        rig.draw()
            .map(|_| rig.view.stats().bytes_uploaded as f64 / 1e3)
    })
}

fn small_views(rig: &mut Rig, count: u32) -> Result<f64> {
    rig.add_materials(100);
    rig.world.spawn((
        Transform::IDENTITY.looking_along(Vec3::NEG_ONE),
        DirectionalLight::default(),
    ));
    let mut views: Vec<_> = (0..count).map(|_| View::new(rig.view.camera)).collect();
    rig.record(&mut views.iter_mut().collect::<Vec<_>>())?;
    Ok(views
        .iter_mut()
        .map(|view| view.stats().gpu_memory)
        .max()
        .unwrap_or(0) as f64
        / 1e6)
}

/// A camera that drifts over a still world, and a second view from the same reading of it.
fn still_world(height: f32) -> Result<()> {
    let rig = &mut Rig::new()?;
    let meshes = [(); 10].map(|()| (rig.cube(), rig.assets.add(Material::default())));
    let things = (0..STILL_MESHES).zip(meshes.iter().cycle());
    rig.world
        .spawn_batch(things.map(|(index, &(mesh, material))| (place(index), mesh, material)))
        .for_each(drop);
    let [mut first, mut second] = [(); 2].map(|()| View::new(rig.view.camera));
    let mut times = [Vec::new(), Vec::new()];
    for frame in 0..31 {
        rig.world
            .get::<&mut Transform>(rig.view.camera)?
            .translation = vec3(0.05 * frame as f32, height, 0.0);
        times
            .iter_mut()
            .zip(rig.record(&mut [&mut first, &mut second])?)
            .for_each(|(all, time)| all.push(time));
    }
    let [alone, added] = times.map(|mut all| {
        all.sort_by(f64::total_cmp);
        all[all.len() / 2] * 1e6 / f64::from(STILL_MESHES)
    });
    let (in_view, verdict) = (
        first.stats().meshes_drawn,
        verdict(alone <= MOST_NANOSECONDS_A_MESH),
    );
    println!("| {STILL_MESHES} | {in_view} | {alone:.1} | {added:.1} | {verdict} |");
    Ok(())
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "missed" }
}

fn main() -> Result<()> {
    let filters: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with("--"))
        .collect();
    let is_wanted =
        |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
    if is_wanted("still meshes") {
        println!(
            "| still meshes | in view | ns each | for a second view | {MOST_NANOSECONDS_A_MESH} ns |\n|---|---|---|---|---|"
        );
        [25.0, 80.0, 400.0].into_iter().try_for_each(still_world)?;
    }
    println!(
        "\n| case | size | at a tenth | at full size | growth | {MOST_GROWTH} times |\n|---|---|---|---|---|---|"
    );
    for (name, size, measure) in CASES.into_iter().filter(|case| is_wanted(case.0)) {
        let (small, large) = (
            measure(&mut Rig::new()?, size / 10)?,
            measure(&mut Rig::new()?, size)?,
        );
        let growth = large / small;
        println!(
            "| {name} | {size} | {small:.1} | {large:.1} | {growth:.1} | {} |",
            verdict(growth <= MOST_GROWTH)
        );
    }
    Ok(())
}
