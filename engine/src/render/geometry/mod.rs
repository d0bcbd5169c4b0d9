//! Meshes on the device, the instance table that all views share, and each view's draws of it.

mod changes;
mod drawable;
mod drawables;
mod instance;
mod instance_table;
mod mesh;
mod mesh_pass;
mod meshes;
mod poses;
mod reading;
mod record;
mod solids;
mod tables;
mod visible;

pub(crate) use changes::{ChangeCursor, Extent};
pub(crate) use drawable::Drawable;
pub(crate) use drawables::{DrawableId, Resources};
pub(crate) use instance::Instance;
pub(crate) use instance_table::InstanceTable;
pub(crate) use mesh::{INSTANCE_SLOT, ResidentMesh};
pub(crate) use mesh_pass::{MeshPass, PipelineKey};
pub(crate) use meshes::Meshes;
pub(crate) use poses::rows_of;
pub(crate) use reading::Reader;
pub(crate) use tables::InstanceTables;
pub(crate) use visible::{Batch, Geometry, InstanceBuffers, ViewShading, Visible};
