//! Times SGL3D on a glTF scene under the protocol in `../README.md`.

mod level;
mod picture;

use std::{path::PathBuf, time::Instant};

use clap::{Parser, ValueEnum};
use level::Level;
use sgl_3d::{
    Backdrop, DynamicGiVolume, FrameInput, Renderer, Scene,
    environment::{EnvironmentMap, PmremAtlas},
    glam::Vec3,
    graphics_device,
    settings::*,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const EXPOSURE: f32 = 1.0 / 1.2;
const WARM_UP_FRAMES: u32 = 6;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Shadows {
    None,
    Sun,
    All,
}

#[derive(Parser)]
struct Args {
    scene: PathBuf,
    #[arg(long, value_delimiter = 'x', default_value = "1280x720")]
    size: Vec<u32>,
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    #[arg(long, value_enum, default_value = "none")]
    shadows: Shadows,
    #[arg(long)]
    occlusion_culling: bool,
    /// Draws the G-buffer first, and lights it in a second pass over the geometry.
    #[arg(long)]
    two_pass: bool,
    /// Compiles out the sky's reflection, which is black without --environment.
    #[arg(long)]
    no_sky_specular: bool,
    /// Asks for the device limits that select smaller shaders, which have no --gi.
    #[arg(long, conflicts_with = "gi")]
    basic_tier: bool,
    #[arg(long)]
    no_anisotropy: bool,
    /// Shadow maps of half the protocol's size, with one tap.
    #[arg(long)]
    low_shadows: bool,
    #[arg(long)]
    taa: bool,
    /// Screen-space reflections, whose misses are traced through a software BVH.
    #[arg(long)]
    ssr: bool,
    /// With --ssr, the method that is sharper but stops at a roughness of 0.2.
    #[arg(long)]
    crystal: bool,
    /// A volume of probes that bounces light.
    #[arg(long)]
    gi: bool,
    /// In metres.
    #[arg(long, default_value_t = 1.0)]
    probe_spacing: f32,
    /// The most probes along an axis. A volume that is too small for the scene follows the camera.
    #[arg(long, default_value_t = 24)]
    most_probes: u32,
    /// An even sky, as bright as this picture's first pixel.
    #[arg(long)]
    environment: Option<PathBuf>,
    /// Plays the file's first clip.
    #[arg(long)]
    animate: bool,
    /// Where to save the last frame.
    #[arg(long)]
    out: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let [width, height] = args.size[..] else {
        return Err("--size takes WxH".into());
    };
    let (device, queue) = pollster::block_on(open_device(&args))?;
    let settings = settings(&args);
    let mut scene = Scene::new(&device, &queue);
    let level = Level::load(&args, &device, &queue, &mut scene)?;

    let format = wgpu::TextureFormat::Rgba8UnormSrgb;
    let mut renderer = Renderer::new(&device, &queue, format, [width, height], 1.0, &settings)?;
    if args.gi && renderer.dynamic_gi_in_effect(&settings) == DynamicGiQuality::Off {
        return Err("this adapter binds too few textures for --gi".into());
    }
    let output = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let output = output.create_view(&Default::default());

    let mut input = FrameInput::new(level.camera(0));
    input.exposure.stops = EXPOSURE.log2();
    input.backdrop = Backdrop::Color([0.0; 3]);
    if let Some(path) = &args.environment {
        let first = Vec3::from(image::open(path)?.into_rgb32f().get_pixel(0, 0).0);
        let luminance = first.dot(Vec3::new(0.2126, 0.7152, 0.0722));
        input.environment = Some(scene.add_environment(&device, &queue, &white_sky())?);
        input.diffuse_environment.intensity = luminance;
        input.reflection_environment.intensity = luminance;
        input.backdrop = Backdrop::Color([luminance; 3]);
    }

    let mut times = Vec::new();
    for frame in (0..WARM_UP_FRAMES).map(|_| 0).chain(0..args.frames) {
        let start = Instant::now();
        level.pose(frame, &queue, &mut scene, &mut input)?;
        if args.gi {
            scene.set_dynamic_gi_volume(&device, Some(probe_volume(&args, &level, &input)))?;
        }
        let mut encoder = device.create_command_encoder(&Default::default());
        renderer.render(
            &device,
            &queue,
            &mut encoder,
            &mut scene,
            &input,
            &settings,
            &output,
            None,
        );
        queue.submit([encoder.finish()]);
        renderer.finish_frame(&mut scene);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    let times = &mut times[WARM_UP_FRAMES as usize..];
    times.sort_by(f64::total_cmp);

    if let Some(out) = &args.out {
        picture::read(&device, &queue, &renderer).save(out)?;
    }
    let adapter = device.adapter_info().name;
    let report = serde_json::json!({ "adapter": adapter, "frame_ms": times[times.len() / 2], "worst_ms": times.last() });
    println!("{report}");
    Ok(())
}

async fn open_device(args: &Args) -> Result<(wgpu::Device, wgpu::Queue)> {
    // No flags: by default wgpu validates indirect draws, in a pass that SGL3D says it doesn't
    // need.
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
    });
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let options = wgpu::RequestAdapterOptions {
        power_preference,
        ..Default::default()
    };
    let adapter = instance.request_adapter(&options).await?;
    let mut required_limits = graphics_device::limits(&adapter);
    if args.basic_tier {
        required_limits.max_sampled_textures_per_shader_stage = 16;
    }
    let required_features = graphics_device::features(&adapter);
    let descriptor = wgpu::DeviceDescriptor {
        required_features,
        required_limits,
        ..Default::default()
    };
    Ok(adapter.request_device(&descriptor).await?)
}

fn settings(args: &Args) -> Settings {
    let mut settings = Settings {
        scene_resolution: SceneResolution::Full,
        antialiasing: if args.taa {
            Antialiasing::Taa
        } else {
            Antialiasing::Off
        },
        bloom: Bloom::Off,
        atmosphere: false,
        occlusion_culling: args.occlusion_culling,
        shadow_quality: if args.low_shadows {
            ShadowQuality::Low
        } else {
            ShadowQuality::High
        },
        ..Default::default()
    };
    if args.no_anisotropy {
        settings.anisotropic_filtering = AnisotropicFiltering::Off;
    }
    if args.ssr {
        settings.screen_space_reflections = ScreenSpaceReflections::Full;
        settings.world_space_reflections = WorldSpaceReflections::All;
        settings.reflection_method = if args.crystal {
            ReflectionMethod::Crystal
        } else {
            ReflectionMethod::Velvet
        };
    }
    settings.diagnostics.disable.fused_opaque = args.two_pass;
    settings.diagnostics.disable.source_environment = args.no_sky_specular;
    // TAA's result can be read only after the tone curve. This costs one more copy of the picture.
    settings.diagnostics.capture_tone_target = args.taa && args.out.is_some();
    settings
}

fn white_sky() -> EnvironmentMap {
    const HALF_ONE: u16 = 0x3c00;
    EnvironmentMap {
        panorama: image::RgbaImage::from_pixel(1, 1, image::Rgba([255; 4])),
        filtered: PmremAtlas {
            width: 1,
            height: 1,
            rgba16: HALF_ONE.to_le_bytes().repeat(4),
        },
    }
}

/// A lattice centred on the scene, which keeps probes off its outer walls; or the part of it before
/// the camera.
fn probe_volume(args: &Args, level: &Level, input: &FrameInput) -> DynamicGiVolume {
    let ([low, high], spacing) = (level.bounds, args.probe_spacing);
    let all_cells = ((high - low) / spacing).floor() + 1.0;
    let corner = (low + high - all_cells * spacing) / 2.0;
    let cells = all_cells.min(Vec3::splat(args.most_probes as f32 - 1.0));
    let forward = -input.camera.view.row(2).truncate();
    let first = (input.camera.eye - corner) / spacing + cells * (0.4 * forward - 0.5);
    DynamicGiVolume {
        origin: corner + spacing * first.round().clamp(Vec3::ZERO, all_cells - cells),
        spacing: Vec3::splat(spacing),
        probes: (cells + 1.0).as_uvec3().to_array(),
    }
}
