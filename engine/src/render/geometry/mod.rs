//! Meshes on the device, the instance table that all views share, and each view's draws of it.
//!
//! | job | files |
//! |---|---|
//! | assets | `meshes`, `mesh`, `weld`, `solids`, `preload` |
//! | levels of detail | `level`, `level_queue`, `simplify` |
//! | the table | `tables`, `instance_table`, `reading`, `instance`, `poses`, `drawables`, `changes` |
//! | static batching | `merging`, `merge` |
//! | a view's culling | `grid`, `culling`, `occlusion`, `visible`, `sort_key` |
//! | a view's draws | `view_geometry`, `record`, `skinning`, `mesh_pass` |

mod changes;
mod culling;
mod drawable;
mod drawables;
mod grid;
mod instance;
mod instance_table;
mod level;
mod level_queue;
mod merge;
mod merging;
mod mesh;
mod mesh_pass;
mod meshes;
mod occlusion;
mod poses;
mod preload;
mod reading;
mod record;
mod simplify;
mod skinning;
mod solids;
mod sort_key;
mod tables;
mod view_geometry;
mod visible;
mod weld;

pub(crate) use changes::{Change, ChangeCursor, Extent};
pub(crate) use culling::Shortcuts;
pub(crate) use drawable::Drawable;
pub(crate) use drawables::{DrawableId, Resources};
pub(crate) use grid::Role;
pub(crate) use instance::Instance;
pub(crate) use instance_table::InstanceTable;
pub(crate) use mesh::{INSTANCE_SLOT, ResidentMesh};
pub(crate) use mesh_pass::{MeshPass, PipelineKey};
pub(crate) use meshes::Meshes;
pub(crate) use occlusion::OcclusionBuffer;
pub(crate) use poses::rows_of;
pub(crate) use preload::Preload;
pub(crate) use reading::Reader;
pub(crate) use skinning::SkinnedDraw;
pub(crate) use tables::InstanceTables;
pub(crate) use view_geometry::{Geometry, InstanceBuffers, ViewShading};
pub(crate) use visible::{Batch, Visible};
