//! Structures that frames and the baker both search. Nothing here knows about wgpu.

mod light_tree;

pub(crate) use light_tree::{Emitter, LightNode, LightTree};
