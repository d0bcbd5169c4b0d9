//! Sends meshes and materials ahead of the frame that first draws them, a little in each frame.

use std::collections::VecDeque;

use hecs::World;
use rustc_hash::FxHashSet;

use super::Resources;
use crate::{Handle, Material, Mesh};

/// What a frame may spend, in bytes of texture.
const BUDGET: usize = 1 << 21;
/// How many such bytes take as long to send as a triangle, and as any mesh with its material.
const TRIANGLE_COST: usize = 192;
const LEAST_COST: usize = 8192;

type Pair = (Handle<Mesh>, Option<Handle<Material>>);

#[derive(Default)]
pub(crate) struct Preload(VecDeque<Pair>);

impl Preload {
    /// Queues those of a world's entities that aren't queued or sent yet.
    pub fn add(&mut self, world: &World, is_sent: impl Fn(Pair) -> bool) {
        let mut queued: FxHashSet<_> = self.0.iter().copied().collect();
        let mut query = world.query::<(&Handle<Mesh>, Option<&Handle<Material>>)>();
        let pairs = query
            .iter()
            .map(|(&mesh, material)| (mesh, material.copied()));
        self.0
            .extend(pairs.filter(|&pair| !is_sent(pair) && queued.insert(pair)));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Does one frame's share.
    pub fn advance(
        &mut self,
        Resources {
            loader,
            meshes,
            materials,
        }: &mut Resources<'_>,
    ) {
        puffin::profile_scope_if!(!self.0.is_empty(), "preload");
        let mut budget = BUDGET;
        while let Some(&(handle, material)) = self.0.front() {
            if let Some(material) = material {
                materials.send_maps(loader, material, &mut budget);
            }
            if budget == 0 {
                return;
            }
            self.0.pop_front();
            // A room may have been given up before its turn came.
            let assets = loader.assets;
            let Some(mesh) = assets
                .get(handle)
                .filter(|_| material.is_none_or(|material| assets.get(material).is_some()))
            else {
                continue;
            };
            let triangles = if meshes.has(handle) {
                0
            } else {
                mesh.indices.len().max(mesh.positions.len()) / 3
            };
            budget = budget.saturating_sub(LEAST_COST + TRIANGLE_COST * triangles);
            let tangent_set = materials
                .get(loader, material)
                .and_then(|material| material.tangent_set);
            if let Some(resident) = meshes.get(loader, handle, tangent_set) {
                meshes.examine(assets, handle, &resident);
            }
        }
    }
}
