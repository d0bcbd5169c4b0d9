//! One view's meshes, as the passes that draw them see them.

use glam::{UVec4, Vec3};
use lampwick_shaders::{MaterialKey, MeshKey, Variant};

use super::{
    Batch, Drawable, Instance, InstanceTable, ResidentMesh, Shortcuts, SkinnedDraw, Visible,
    record::InstanceRecord, skinning::Skinning,
};
use crate::{
    Aabb, Error,
    gpu::{Binding, Bindings, Mirror, Recorder},
    render::camera::PlacedCamera,
};

/// The device's copy of one view's instances.
pub(crate) struct InstanceBuffers {
    records: Mirror<InstanceRecord>,
    /// `Visible::stamp` when they were written, and whether they show their levels.
    written: Option<(u64, bool)>,
    poses: Mirror<UVec4>,
    skinning: Skinning,
}

impl Default for InstanceBuffers {
    fn default() -> Self {
        Self {
            records: Mirror::buffer("the visible instances", wgpu::BufferUsages::VERTEX),
            written: None,
            poses: Mirror::table("the poses"),
            skinning: Skinning::default(),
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
    poses: Option<Binding>,
    /// With the binding of its results.
    pub(super) skinning: Option<(&'a Skinning, Binding)>,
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
            skinning: None,
            shading,
        }
    }

    /// `other_draws` are those of skinned meshes outside the picture. Without them, nothing is
    /// skinned ahead.
    pub fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        buffers: &'a mut InstanceBuffers,
        camera: &PlacedCamera,
        other_draws: Option<Vec<SkinnedDraw>>,
    ) -> Result<(), Error> {
        let (table, visible) = (self.table, self.visible);
        let written = (visible.stamp, self.shading.shows_levels);
        if buffers.written.replace(written) != Some(written) || visible.has_billboards {
            buffers
                .records
                .set_each(visible.drawn.len(), |index| self.record(index, camera));
        }
        buffers.records.upload(recorder)?;
        let flags = table.drawables.flags;
        if let Some(mut draws) = other_draws.filter(|_| flags.has(MeshKey::SKINNED)) {
            draws.extend(self.skinned_draws());
            let mut poses = table.poses.clone();
            buffers.skinning.plan(table, draws, &mut poses);
            let results = buffers.skinning.upload(recorder)?;
            self.skinning = Some((&buffers.skinning, results));
            self.poses = Some(buffers.poses.send(recorder, &poses)?);
        } else if flags.has(MeshKey::SKINNED | MeshKey::MORPHED) {
            self.poses = Some(buffers.poses.send(recorder, &table.poses)?);
        }
        self.records = Some(buffers.records.slice());
        Ok(())
    }

    /// Those of the picture.
    pub fn skinned_draws(&self) -> impl Iterator<Item = SkinnedDraw> {
        let batches = self.visible.opaque.iter().chain(&self.visible.blended);
        let skinned = batches
            .filter(|batch| self.drawable(batch).is_deformed())
            .flat_map(Batch::singly);
        skinned.filter_map(|one| {
            let (instance, drawable) = self.instance(one.instances.start);
            SkinnedDraw::of(instance, drawable, one.level)
        })
    }

    /// Skins the instances that were chosen to be skinned ahead of the passes that draw them.
    pub fn skin(&self, recorder: &mut Recorder<'_>) {
        if let Some((skinning, _)) = self.skinning {
            skinning.run(recorder, self);
        }
    }

    /// What deforms a mesh.
    pub(super) fn pose_bindings(&self, mesh: &ResidentMesh) -> Bindings {
        let offsets = mesh
            .morphs
            .as_ref()
            .map(|morphs| Binding::texels(&morphs.offsets.view));
        Bindings::of("poses", self.poses.clone()).with("morph_offsets", offsets)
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
