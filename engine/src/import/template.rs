//! The entities that a model spawns, with indices in place of handles and entities.

use std::{ops::Range, sync::Arc};

use anyhow::{Context, Result, ensure};
use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::{
    graph::{Graph, Role},
    node::{self, Light},
    primitive::Primitive,
    schema::{self, Int},
    source::{Source, each},
};
use crate::scene::{Camera, MorphWeights, Name, Transform};

/// One entity. There may be millions, so rarer components are listed beside them.
#[derive(Default)]
pub(super) struct Part {
    pub transform: Transform,
    pub name: Option<Name>,
    /// Another part, or `None` for the model's root.
    pub parent: Option<u32>,
    pub light: Option<u32>,
    pub primitive: Option<u32>,
    /// What the file says, if anything, for its light and its primitive.
    pub cast_shadows: Option<bool>,
}

pub(super) struct Skeleton {
    pub joints: Vec<usize>,
    pub inverse_binds: Arc<[Affine3A]>,
}

#[derive(Default)]
pub(super) struct Template {
    /// The nodes in the file's order, then the children that hold their primitives and instances.
    pub parts: Vec<Part>,
    pub lights: Vec<Light>,
    pub skeletons: Vec<Skeleton>,
    pub cameras: Vec<(usize, Camera)>,
    /// Parts, and the skeleton that bends each.
    pub skinned: Vec<(usize, usize)>,
    /// For each node with morph targets: the parts that hold its mesh, and their weights at rest.
    pub morphed: FxHashMap<usize, (Range<usize>, MorphWeights)>,
    /// The part that each of the file's nodes became.
    pub part_of_node: Vec<Option<u32>>,
}

impl Template {
    /// `meshes` gives each glTF mesh's range among the `primitives`.
    pub fn new(
        source: &Source,
        graph: &Graph,
        primitives: &[Primitive],
        meshes: &[Range<usize>],
    ) -> Result<Self> {
        let document = source.document;
        let mut numbers = 0..;
        let part_of_node: Vec<_> = graph
            .roles
            .iter()
            .map(|&role| {
                if role == Role::Absent {
                    None
                } else {
                    numbers.next()
                }
            })
            .collect();
        let skeletons = each(&document.skins, "skin", |skin| {
            let joints = skin
                .joints
                .iter()
                .filter_map(|joint| Some(part_of_node[joint.get()]? as usize))
                .collect();
            Ok(Skeleton {
                joints,
                inverse_binds: node::inverse_binds(source, skin)?,
            })
        })?;
        let lights = document
            .extensions
            .punctual
            .lights
            .iter()
            .map(node::light)
            .collect();

        let mut parts = Vec::with_capacity(numbers.start as usize);
        let kept = || {
            document
                .nodes
                .iter()
                .enumerate()
                .filter(|&(index, _)| graph.roles[index] != Role::Absent)
        };
        parts.extend(kept().map(|(index, json)| Part {
            transform: node::transform(json, source.warnings),
            name: json.name.clone().map(Name),
            parent: graph.parents[index].and_then(|parent| part_of_node[parent.get()]),
            cast_shadows: graph.cast_shadows[index],
            ..Part::default()
        }));
        let mut template = Self {
            parts,
            lights,
            skeletons,
            part_of_node,
            ..Self::default()
        };
        for (part, (index, json)) in kept()
            .enumerate()
            .filter(|(_, (index, _))| graph.roles[*index] == Role::Shown)
        {
            template
                .furnish(source, part, json, primitives, meshes)
                .with_context(|| format!("node {index}"))?;
        }
        Ok(template)
    }

    fn furnish(
        &mut self,
        source: &Source,
        part: usize,
        json: &schema::Node,
        primitives: &[Primitive],
        meshes: &[Range<usize>],
    ) -> Result<()> {
        if let Some(index) = json.camera {
            let camera = node::camera(index.of(&source.document.cameras, "camera")?);
            self.cameras
                .push((part, camera.with_context(|| format!("camera {index}"))?));
        }
        if let Some(schema::NodeLight { light }) = json.extensions.punctual {
            light.of(&self.lights, "light")?;
            self.parts[part].light = Some(light.0);
        }
        let Some(mesh) = json.mesh else { return Ok(()) };
        let own = mesh.of(meshes, "mesh")?;
        let holders = self.hang(source, part, json, own.clone())?;
        if let Some(skin) = json.skin {
            self.bind(skin, holders.clone(), primitives)?;
        }
        let targets = primitives[own.clone()]
            .iter()
            .map(|primitive| primitive.mesh.morph_targets.len())
            .max();
        if let Some(targets @ 1..) = targets {
            source
                .budget
                .spend(holders.len() + 1, targets * size_of::<f32>())?;
            let given = json
                .weights
                .as_deref()
                .unwrap_or(&source.document.meshes[mesh.get()].weights);
            let weights = (0..targets)
                .map(|target| given.get(target).copied().unwrap_or(0.0))
                .collect();
            self.morphed.insert(part, (holders, MorphWeights(weights)));
        }
        Ok(())
    }

    /// Puts a lone primitive on its node, and otherwise gives each instance of each primitive a
    /// child. Returns the parts that hold them.
    fn hang(
        &mut self,
        source: &Source,
        part: usize,
        json: &schema::Node,
        own: Range<usize>,
    ) -> Result<Range<usize>> {
        let instances = match &json.extensions.instancing {
            Some(instancing) => node::instances(source, instancing).context("instances")?,
            None if own.len() == 1 => {
                self.parts[part].primitive = Some(own.start as u32);
                return Ok(part..part + 1);
            }
            None => vec![Transform::IDENTITY],
        };
        source
            .budget
            .spend(instances.len(), own.len() * size_of::<Part>())?;
        let (first, parent, cast_shadows) = (
            self.parts.len(),
            Some(part as u32),
            self.parts[part].cast_shadows,
        );
        for transform in instances {
            let child = |primitive| Part {
                transform,
                parent,
                primitive: Some(primitive as u32),
                cast_shadows,
                ..Part::default()
            };
            self.parts.extend(own.clone().map(child));
        }
        Ok(first..self.parts.len())
    }

    fn bind(&mut self, skin: Int, holders: Range<usize>, primitives: &[Primitive]) -> Result<()> {
        let joints = skin.of(&self.skeletons, "skin")?.joints.len();
        for holder in holders {
            let needed = self.parts[holder]
                .primitive
                .map_or(0, |index| primitives[index as usize].joints_needed);
            ensure!(
                needed <= joints,
                "joint {} of its mesh is out of range: skin {skin} has {joints}",
                needed - 1
            );
            if needed > 0 {
                self.skinned.push((holder, skin.get()));
            }
        }
        Ok(())
    }
}
