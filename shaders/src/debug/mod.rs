//! Debug views, light gizmos and explain-this-pixel.

room! {
    modules: [],
    passes: [debug_view, explain, gizmos],
}
