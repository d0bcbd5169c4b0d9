//! From pixels and depths to positions, and back.

room! {
    modules: [projection],
    passes: [],
}
