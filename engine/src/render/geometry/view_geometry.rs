//! One view's meshes, as the passes that draw them see them.

use glam::{UVec4, Vec3};
use lampwick_shaders::{MaterialKey, MeshKey, Variant};

use super::{Batch, Drawable, Instance, InstanceTable, Shortcuts, Visible, record::InstanceRecord};
use crate::{
    Aabb, Error,
    gpu::{Binding, Mirror, Recorder},
    render::camera::PlacedCamera,
};

/// The device's copy of one view's instances.
pub(crate) struct InstanceBuffers {
    records: Mirror<InstanceRecord>,
    /// `Visible::stamp` when they were written, and whether they show their levels.
    written: Option<(u64, bool)>,
    poses: Mirror<UVec4>,
}

impl Default for InstanceBuffers {
    fn default() -> Self {
        Self {
            records: Mirror::buffer("the visible instances", wgpu::BufferUsages::VERTEX),
            written: None,
            poses: Mirror::table("the poses"),
        }
    }
}

/// What a view changes in how every surface is worked out.
#[derive(Clone, Copy)]
pub(crate) struct ViewShading {
    pub has_shadows: bool,
    pub smooths_highlights: bool,
    /// Whether meshes are tinted by their level of detail.
    pub shows_levels: bool,
}

pub(crate) struct Geometry<'a> {
    pub table: &'a InstanceTable,
    pub visible: &'a Visible,
    pub shortcuts: Shortcuts,
    records: Option<wgpu::BufferSlice<'a>>,
    pub(super) poses: Option<Binding>,
    shading: ViewShading,
}

impl<'a> Geometry<'a> {
    pub fn new(
        table: &'a InstanceTable,
        visible: &'a Visible,
        shortcuts: Shortcuts,
        shading: ViewShading,
    ) -> Self {
        Self {
            table,
            visible,
            shortcuts,
            records: None,
            poses: None,
            shading,
        }
    }

    pub fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        buffers: &'a mut InstanceBuffers,
        camera: &PlacedCamera,
    ) -> Result<(), Error> {
        let (table, visible) = (self.table, self.visible);
        let written = (visible.stamp, self.shading.shows_levels);
        if buffers.written.replace(written) != Some(written) || visible.has_billboards {
            buffers
                .records
                .set_each(visible.drawn.len(), |index| self.record(index, camera));
        }
        buffers.records.upload(recorder)?;
        if table
            .drawables
            .flags
            .has(MeshKey::SKINNED | MeshKey::MORPHED)
        {
            self.poses = Some(buffers.poses.send(recorder, &table.poses)?);
        }
        self.records = Some(buffers.records.slice());
        Ok(())
    }

    #[inline(always)]
    fn record(&self, index: usize, camera: &PlacedCamera) -> InstanceRecord {
        let key = self.visible.drawn[index];
        let mut record = self.table.records[key.slot() as usize].at_level(key.level());
        if self.shading.shows_levels {
            record = record.tinted(level_color(key.level()));
        }
        let instance = self
            .visible
            .has_billboards
            .then(|| self.table.get(key.slot()).0);
        match instance.filter(|instance| instance.is_billboard) {
            Some(billboard) => record.facing(camera, &billboard.matrix),
            None => record,
        }
    }

    pub fn drawable(&self, batch: &Batch) -> &'a Drawable {
        &self.table.drawables[batch.drawable]
    }

    pub fn variant_of(&self, drawable: &Drawable) -> Variant {
        (drawable.variant - MeshKey::CURVED.when(!self.shading.has_shadows))
            | MaterialKey::SMOOTH_HIGHLIGHTS.when(self.shading.smooths_highlights)
            | MeshKey::TINTED.when(self.shading.shows_levels)
    }

    /// One that is drawn, by its index among the records.
    pub fn instance(&self, index: u32) -> (&Instance, &Drawable) {
        self.table.get(self.visible.drawn[index as usize].slot())
    }

    /// All that are drawn.
    pub fn instances(&self) -> impl Iterator<Item = (&Instance, &Drawable)> {
        self.visible
            .drawn
            .iter()
            .map(|key| self.table.get(key.slot()))
    }

    pub fn blended_bounds(&self) -> impl Iterator<Item = &Aabb> {
        let indices = self
            .visible
            .blended
            .iter()
            .flat_map(|batch| batch.instances.clone());
        indices.map(|index| &self.instance(index).0.bounds)
    }

    pub(super) fn records(&self) -> wgpu::BufferSlice<'_> {
        self.records.expect("a view is uploaded before it is drawn")
    }
}

/// White for the mesh itself, and then round the rainbow from red.
fn level_color(level: u8) -> Vec3 {
    const RAINBOW: [[f32; 3]; 6] = [
        [1.0, 0.1, 0.1],
        [1.0, 1.0, 0.1],
        [0.1, 1.0, 0.1],
        [0.1, 1.0, 1.0],
        [0.1, 0.1, 1.0],
        [1.0, 0.1, 1.0],
    ];
    level.checked_sub(1).map_or(Vec3::ONE, |step| {
        RAINBOW[usize::from(step) % RAINBOW.len()].into()
    })
}
