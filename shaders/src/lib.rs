//! Lampwick's shader modules.
