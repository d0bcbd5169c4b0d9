//! Keeps materials' numbers in shared buffers. Materials that differ only in their factors are a
//! family, and share blocks of 32, each with one bind group. Some drivers hold no more than 65,000
//! bind groups, and are slow to make one.

use std::{
    hash::BuildHasher,
    mem::offset_of,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use bytemuck::{Pod, Zeroable, bytes_of};
use glam::Vec4;
use lampwick_shaders::Declarations;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wgpu::ShaderStages;

use super::{factors::Factors, maps::Placements};
use crate::{
    Error, Handle, Material,
    gpu::{Allocation, Bindings, Gpu, Group, Pool, Recorder},
};

const BLOCK_MATERIALS: usize = 32;
/// The most that any device asks of a uniform's offset.
const ALIGNMENT: u64 = 256;

/// See `material.wesl`. Without a custom surface, it ends before `custom`.
#[repr(C)]
struct MaterialBlock {
    factors: [Factors; BLOCK_MATERIALS],
    maps: Placements,
    custom: CustomRecord,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct CustomRecord {
    pub reach: f32,
    pub _padding: [f32; 3],
    pub parameters: [Vec4; Declarations::MOST_PARAMETERS],
}

/// What the materials of a family have in common.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct FamilyKey {
    pub textures: Bindings,
    pub placements: [u8; size_of::<Placements>()],
    /// A material with a custom surface is alone in its family, so that its parameters can change
    /// in place.
    pub custom: Option<Handle<Material>>,
}

struct Family {
    key: FamilyKey,
    vacant: Mutex<Vec<(Arc<Block>, u32)>>,
}

struct Block {
    allocation: Allocation,
    group: Group,
}

/// A material's place in a block, until it is dropped.
pub(crate) struct MaterialSlot {
    family: Arc<Family>,
    block: Arc<Block>,
    pub index: u32,
}

impl MaterialSlot {
    pub fn group(&self) -> &Group {
        &self.block.group
    }
}

impl Drop for MaterialSlot {
    fn drop(&mut self) {
        self.family
            .vacant
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((self.block.clone(), self.index));
    }
}

pub(super) struct Blocks {
    pool: Pool,
    /// By the hash of their keys, which would otherwise keep textures alive from here.
    families: FxHashMap<u64, Weak<Family>>,
}

impl Default for Blocks {
    fn default() -> Self {
        Self {
            pool: Pool::new("the materials", wgpu::BufferUsages::UNIFORM, ALIGNMENT),
            families: FxHashMap::default(),
        }
    }
}

impl Blocks {
    pub fn insert(
        &mut self,
        gpu: &mut Gpu,
        key: FamilyKey,
        factors: &Factors,
        custom: Option<&CustomRecord>,
    ) -> Result<MaterialSlot, Error> {
        let family = self.family(key);
        let mut vacant = family.vacant.lock().unwrap_or_else(PoisonError::into_inner);
        if vacant.is_empty() {
            let block = Arc::new(self.new_block(gpu, &family.key)?);
            vacant.extend(
                (0..BLOCK_MATERIALS as u32)
                    .rev()
                    .map(|index| (block.clone(), index)),
            );
        }
        let (block, index) = vacant.pop().expect("a block was just added");
        drop(vacant);
        self.pool.write(
            &block.allocation,
            u64::from(index) * size_of::<Factors>() as u64,
            bytes_of(factors),
        );
        if let Some(custom) = custom {
            self.pool.write(
                &block.allocation,
                offset_of!(MaterialBlock, custom) as u64,
                bytes_of(custom),
            );
        }
        Ok(MaterialSlot {
            family,
            block,
            index,
        })
    }

    pub fn upload(&mut self, recorder: &mut Recorder<'_>) {
        self.pool.upload(recorder);
    }

    fn family(&mut self, key: FamilyKey) -> Arc<Family> {
        if self.families.len() == self.families.capacity() {
            self.families.retain(|_, family| family.strong_count() > 0);
            self.families.reserve(self.families.len());
        }
        let entry = self
            .families
            .entry(FxBuildHasher.hash_one(&key))
            .or_default();
        entry
            .upgrade()
            .filter(|family| family.key == key)
            .unwrap_or_else(|| {
                let family = Arc::new(Family {
                    key,
                    vacant: Mutex::default(),
                });
                *entry = Arc::downgrade(&family);
                family
            })
    }

    fn new_block(&mut self, gpu: &mut Gpu, key: &FamilyKey) -> Result<Block, Error> {
        let (size, stages) = match key.custom {
            Some(_) => (
                size_of::<MaterialBlock>() as u64,
                ShaderStages::VERTEX_FRAGMENT,
            ),
            None => (
                offset_of!(MaterialBlock, custom) as u64,
                ShaderStages::FRAGMENT,
            ),
        };
        let allocation = self.pool.allocate(gpu, size)?;
        self.pool.write(
            &allocation,
            offset_of!(MaterialBlock, maps) as u64,
            &key.placements,
        );
        let group = gpu.group(
            stages,
            &key.textures
                .clone()
                .with("material_block", allocation.as_uniform(size)),
        );
        Ok(Block { allocation, group })
    }
}

#[test]
fn block_layout() {
    use lampwick_shaders::UserShader;
    let user = UserShader::new(
        "still.wgsl",
        "fn displace(vertex: Vertex) -> Vertex { return vertex; }",
    )
    .unwrap();
    let fields = [
        ("factors", offset_of!(MaterialBlock, factors)),
        ("maps", offset_of!(MaterialBlock, maps)),
        ("reach", offset_of!(MaterialBlock, custom.reach)),
        ("parameters", offset_of!(MaterialBlock, custom.parameters)),
    ];
    let source = user.compile("casters", UserShader::TRIAL).unwrap();
    crate::gpu::layout::assert_members(
        &source,
        "MaterialBlock",
        size_of::<MaterialBlock>(),
        &fields,
    );
}
