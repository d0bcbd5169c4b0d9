//! A view's working textures, buffers and bind groups. Passes ask for what they need on every
//! frame, and what none has asked for lately is freed.

use bytemuck::Pod;
use rustc_hash::FxHashMap;
use wgpu::{BufferUsages, ShaderStages};

use super::{
    Binding, Bindings, Buffer, Gpu, Group, Image, Mirror, PassTime, Recorder, Texture,
    memory::Entry, timer::Timer,
};
use crate::Error;

/// How many frames a working texture or buffer outlives its last use.
const PATIENCE: u64 = 60;

/// Each thing comes with the frame that last used it.
#[derive(Default)]
pub(crate) struct Workspace {
    owner: Option<Entry>,
    frame: u64,
    textures: FxHashMap<&'static str, (Texture, u64)>,
    buffers: FxHashMap<&'static str, (Option<Buffer>, u64)>,
    uniforms: FxHashMap<&'static str, (Mirror<u32>, u64)>,
    groups: FxHashMap<(ShaderStages, Bindings), (Group, u64)>,
    pub(super) timer: Timer,
}

impl Workspace {
    pub fn is_on(&self, gpu: &Gpu) -> bool {
        self.owner
            .as_ref()
            .is_some_and(|entry| gpu.ledger.owns(entry))
    }

    pub fn collect_times(&mut self) -> Option<Vec<PassTime>> {
        self.timer.collect()
    }

    pub(super) fn begin_frame(&mut self, gpu: &Gpu) {
        self.owner = Some(gpu.ledger.enter(0));
    }

    pub(super) fn end_frame(&mut self) {
        let now = self.frame;
        self.textures.retain(|_, (_, used)| now - *used < PATIENCE);
        self.buffers.retain(|_, (_, used)| now - *used < PATIENCE);
        self.uniforms.retain(|_, (_, used)| now - *used < PATIENCE);
        self.groups.retain(|_, (_, used)| now == *used);
        self.frame += 1;
    }
}

impl Recorder<'_> {
    /// The working texture of this name. It keeps its contents while it is asked for in the same
    /// shape.
    pub fn texture(
        &mut self,
        name: &'static str,
        image: Image,
    ) -> Result<wgpu::TextureView, Error> {
        let kept = self
            .workspace
            .textures
            .remove(name)
            .map(|(texture, _)| texture)
            .filter(|texture| texture.image == image);
        let texture = kept.map_or_else(|| self.gpu.texture(name, image), Ok)?;
        let view = texture.view.clone();
        self.workspace
            .textures
            .insert(name, (texture, self.workspace.frame));
        Ok(view)
    }

    /// The working storage buffer of this name, with at least `size` bytes.
    pub fn buffer(&mut self, name: &'static str, size: u64) -> Result<wgpu::Buffer, Error> {
        let (slot, used) = self.workspace.buffers.entry(name).or_default();
        *used = self.workspace.frame;
        self.gpu.reserve(
            slot,
            name,
            size,
            BufferUsages::STORAGE | BufferUsages::COPY_SRC,
        )?;
        Ok(slot.as_ref().expect("it was just reserved").raw.clone())
    }

    /// The uniform of this name, which holds this value from here on. It is sent only if it has
    /// changed.
    pub fn uniform<T: Pod>(&mut self, name: &'static str, value: &T) -> Result<Binding, Error> {
        let kept = self.workspace.uniforms.remove(name);
        let mut mirror = kept.map_or_else(
            || Mirror::buffer(name, BufferUsages::UNIFORM),
            |(mirror, _)| mirror,
        );
        let binding = mirror.send(self, bytemuck::cast_slice(std::slice::from_ref(value)));
        self.workspace
            .uniforms
            .insert(name, (mirror, self.workspace.frame));
        binding
    }

    pub fn render_group(&mut self, bindings: &Bindings) -> Group {
        self.group(ShaderStages::VERTEX_FRAGMENT, bindings)
    }

    pub fn compute_group(&mut self, bindings: &Bindings) -> Group {
        self.group(ShaderStages::COMPUTE, bindings)
    }

    fn group(&mut self, stages: ShaderStages, bindings: &Bindings) -> Group {
        let entry = self.workspace.groups.entry((stages, bindings.clone()));
        let (group, used) = entry.or_insert_with(|| (self.gpu.group(stages, bindings), 0));
        *used = self.workspace.frame;
        group.clone()
    }
}
