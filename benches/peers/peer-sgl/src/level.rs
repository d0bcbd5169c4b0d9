//! Loads and moves a scene of root nodes. SGL3D's own importer merges instances, and reads no
//! lights or cameras.

use gltf::{
    animation::{Interpolation, util::ReadOutputs},
    camera::Projection,
    khr_lights_punctual::Kind,
};
use sgl_3d::{
    AlphaMode, Camera, DirectionalLight, DirectionalShadow, FrameInput, InstanceId, InstanceState,
    Light, LightId, LightShape, MaterialId, Mobility, ModelMesh, PreparedModel, Scene,
    asset::{Image, Material, Vertex},
    glam::{BVec3, Mat4, Quat, Vec3},
};

use crate::{Args, Result, Shadows};

/// The range, in metres, of a light that has none.
const EVERYWHERE: f32 = 1000.0;

/// A node's placement on each frame.
#[derive(Default)]
struct Motion {
    rest: Vec3,
    rotation: Quat,
    scale: Vec3,
    circles: bool,
    translations: Vec<(f32, Vec3)>,
    rotations: Vec<(f32, Quat)>,
}

impl Motion {
    fn moves(&self) -> bool {
        self.circles || !self.translations.is_empty() || !self.rotations.is_empty()
    }

    fn at(&self, frame: u32) -> (Vec3, Quat) {
        let seconds = frame as f32 / 60.0;
        let mut position = sample(&self.translations, seconds, Vec3::lerp).unwrap_or(self.rest);
        if self.circles {
            let (sin, cos) = (0.1 * frame as f32 + position.x + position.z).sin_cos();
            position += 0.5 * Vec3::new(sin, 0.0, cos);
        }
        (
            position,
            sample(&self.rotations, seconds, Quat::slerp).unwrap_or(self.rotation),
        )
    }

    fn matrix(&self, frame: u32) -> Mat4 {
        let (position, rotation) = self.at(frame);
        Mat4::from_scale_rotation_translation(self.scale, rotation, position)
    }

    fn place(&self, frame: u32, mut light: Light) -> Light {
        let (position, rotation) = self.at(frame);
        if let LightShape::Spot { direction, .. } = &mut light.shape {
            *direction = rotation * Vec3::NEG_Z;
        }
        Light { position, ..light }
    }
}

fn sample<T: Copy>(keys: &[(f32, T)], seconds: f32, mix: fn(T, T, f32) -> T) -> Option<T> {
    let next = keys.partition_point(|key| key.0 <= seconds);
    let &(start, from) = keys.get(next.saturating_sub(1))?;
    let until = keys.get(next).filter(|_| next > 0);
    Some(until.map_or(from, |&(end, to)| {
        mix(from, to, (seconds - start) / (end - start))
    }))
}

/// What must be set on each frame. The rest is left to the scene, as static content.
#[derive(Default)]
pub struct Level {
    pub bounds: [Vec3; 2],
    camera: Option<(Motion, Mat4)>,
    suns: Vec<(Motion, DirectionalLight)>,
    lamps: Vec<(Motion, LightId, Light)>,
    meshes: Vec<(Motion, InstanceId, InstanceState)>,
}

impl Level {
    pub fn load(
        args: &Args,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        scene: &mut Scene,
    ) -> Result<Self> {
        let (file, buffers, images) = gltf::import(&args.scene)?;
        if file
            .nodes()
            .any(|node| node.skin().is_some() || node.children().len() > 0)
        {
            return Err("skins and child nodes are not supported".into());
        }
        let images = images
            .into_iter()
            .map(|it| image::RgbaImage::from_vec(it.width, it.height, it.pixels));
        let images: Option<Vec<_>> = images.map(|it| it.map(Image::Rgba8)).collect();
        let materials: Vec<_> = file.materials().map(material).collect();
        let materials = scene.add_materials(
            device,
            queue,
            &materials,
            &images.ok_or("textures must be RGBA")?,
        )?;
        let mut models = Vec::new();
        for mesh in file.meshes() {
            let parts: Option<_> = mesh
                .primitives()
                .map(|it| geometry(it, &buffers, &materials))
                .collect();
            let model =
                PreparedModel::new(parts.ok_or("a mesh needs normals, indices and a material")?)?;
            models.push(scene.add_model(device, queue, model)?);
        }

        let mut level = Self {
            bounds: [Vec3::INFINITY, Vec3::NEG_INFINITY],
            ..Default::default()
        };
        for (node, motion) in file.nodes().zip(motions(&file, &buffers, args.animate)?) {
            if let Some(mesh) = node.mesh() {
                let state = InstanceState {
                    pose: motion.matrix(0),
                    ..InstanceState::new(models[mesh.index()])
                };
                let mobility = if motion.moves() {
                    Mobility::Moving
                } else {
                    Mobility::Static
                };
                let id = scene.add_instance(device, queue, state, mobility)?;
                mesh.primitives()
                    .for_each(|part| level.enclose(part.bounding_box(), state.pose));
                level
                    .meshes
                    .extend(motion.moves().then_some((motion, id, state)));
            } else if let Some(light) = node.light() {
                let (color, intensity, range) = (
                    light.color(),
                    light.intensity(),
                    light.range().unwrap_or(EVERYWHERE),
                );
                let shape = match light.kind() {
                    Kind::Point => LightShape::Point { radius: 0.0 },
                    Kind::Spot {
                        inner_cone_angle: inner_angle,
                        outer_cone_angle: outer_angle,
                    } => LightShape::Spot {
                        direction: Vec3::NEG_Z,
                        inner_angle,
                        outer_angle,
                        radius: 0.0,
                    },
                    Kind::Directional => {
                        let cascades = DirectionalShadow {
                            distance: 200.0,
                            cascades: 4,
                        };
                        let shadow = (args.shadows != Shadows::None).then_some(cascades);
                        let sun = DirectionalLight {
                            color,
                            illuminance: intensity,
                            shadow,
                            ..Default::default()
                        };
                        level.suns.push((
                            motion,
                            DirectionalLight {
                                angular_diameter: 0.0,
                                ..sun
                            },
                        ));
                        continue;
                    }
                };
                let casts_shadow = args.shadows == Shadows::All;
                let lamp = Light {
                    shape,
                    color,
                    intensity,
                    range,
                    casts_shadow,
                    ..Default::default()
                };
                let id = scene.add_light(device, queue, motion.place(0, lamp))?;
                level
                    .lamps
                    .extend(motion.moves().then_some((motion, id, lamp)));
            } else if let Some(Projection::Perspective(lens)) =
                node.camera().as_ref().map(|it| it.projection())
            {
                let aspect = args.size[0] as f32 / args.size[1] as f32;
                level.camera.get_or_insert((
                    motion,
                    sgl_3d::perspective(lens.yfov(), aspect, lens.znear()),
                ));
            }
        }
        if level.camera.is_none() || level.suns.len() > 2 {
            return Err("the scene needs a perspective camera, and at most two suns".into());
        }
        Ok(level)
    }

    fn enclose(&mut self, local: gltf::mesh::BoundingBox, pose: Mat4) {
        for corner in 0..8 {
            let sides = BVec3::from([1, 2, 4].map(|bit| corner & bit > 0));
            let point =
                pose.transform_point3(Vec3::select(sides, local.min.into(), local.max.into()));
            self.bounds = [self.bounds[0].min(point), self.bounds[1].max(point)];
        }
    }

    pub fn camera(&self, frame: u32) -> Camera {
        let (motion, projection) = self.camera.as_ref().expect("loading found a camera");
        let (eye, rotation) = motion.at(frame);
        Camera {
            view: Mat4::from_rotation_translation(rotation, eye).inverse(),
            projection: *projection,
            eye,
        }
    }

    pub fn pose(
        &self,
        frame: u32,
        queue: &wgpu::Queue,
        scene: &mut Scene,
        input: &mut FrameInput,
    ) -> Result<()> {
        input.camera = self.camera(frame);
        for ((motion, sun), slot) in self.suns.iter().zip(&mut input.directional_lights) {
            *slot = Some(DirectionalLight {
                direction: motion.at(frame).1 * Vec3::NEG_Z,
                ..*sun
            });
        }
        for (motion, id, lamp) in &self.lamps {
            scene.set_light(queue, *id, motion.place(frame, *lamp))?;
        }
        for (motion, id, state) in &self.meshes {
            scene.set_instance(
                queue,
                *id,
                InstanceState {
                    pose: motion.matrix(frame),
                    ..*state
                },
            )?;
        }
        Ok(())
    }
}

fn material(source: gltf::Material) -> Material {
    let pbr = source.pbr_metallic_roughness();
    let masked = source.alpha_mode() == gltf::material::AlphaMode::Mask;
    let cutoff = source.alpha_cutoff().unwrap_or(0.5);
    Material {
        base: pbr.base_color_factor(),
        base_texture: pbr
            .base_color_texture()
            .map(|it| it.texture().source().index()),
        metallic: pbr.metallic_factor(),
        roughness: pbr.roughness_factor(),
        emissive: source
            .emissive_factor()
            .map(|it| it * source.emissive_strength().unwrap_or(1.0)),
        double_sided: source.double_sided(),
        alpha: if masked {
            AlphaMode::Mask { cutoff }
        } else {
            AlphaMode::Opaque
        },
        ..Default::default()
    }
}

fn geometry(
    source: gltf::Primitive,
    buffers: &[gltf::buffer::Data],
    materials: &[MaterialId],
) -> Option<ModelMesh> {
    let reader = source.reader(|buffer| Some(&buffers[buffer.index()].0[..]));
    let mut uvs = reader
        .read_tex_coords(0)
        .into_iter()
        .flat_map(|uvs| uvs.into_f32());
    let vertices =
        reader
            .read_positions()?
            .zip(reader.read_normals()?)
            .map(|(position, normal)| Vertex {
                position,
                normal,
                uv: uvs.next().unwrap_or_default(),
                color: [1.0; 4],
                lightmap_uv: [0.0; 2],
                lightmap_bounds: [0.0, 0.0, 1.0, 1.0],
                tangent: [0.0; 4],
            });
    Some(ModelMesh {
        vertices: vertices.collect(),
        indices: reader.read_indices()?.into_u32().collect(),
        material: materials[source.material().index()?],
        deformation: Default::default(),
    })
}

fn motions(
    file: &gltf::Document,
    buffers: &[gltf::buffer::Data],
    animate: bool,
) -> Result<Vec<Motion>> {
    let at_rest = |node: gltf::Node| {
        let (rest, rotation, scale) = node.transform().decomposed();
        let circles = node.name().is_some_and(|name| name.starts_with("moving"));
        let rotation = Quat::from_array(rotation);
        Motion {
            rest: rest.into(),
            rotation,
            scale: scale.into(),
            circles,
            ..Default::default()
        }
    };
    let mut motions: Vec<_> = file.nodes().map(at_rest).collect();
    for channel in file
        .animations()
        .take(usize::from(animate))
        .flat_map(|clip| clip.channels())
    {
        let motion = &mut motions[channel.target().node().index()];
        let reader = channel.reader(|buffer| Some(&buffers[buffer.index()].0[..]));
        match (
            channel.sampler().interpolation(),
            reader.read_inputs(),
            reader.read_outputs(),
        ) {
            (Interpolation::Linear, Some(times), Some(ReadOutputs::Translations(values))) => {
                motion.translations = times.zip(values.map(Vec3::from)).collect();
            }
            (Interpolation::Linear, Some(times), Some(ReadOutputs::Rotations(values))) => {
                motion.rotations = times.zip(values.into_f32().map(Quat::from_array)).collect();
            }
            _ => return Err("only linear tracks of translation and rotation are supported".into()),
        }
    }
    Ok(motions)
}
