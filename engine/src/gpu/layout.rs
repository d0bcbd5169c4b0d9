//! Checks a struct that Rust and WGSL share against naga's layout of the WGSL one.

use wgpu::naga;

/// Panics unless the struct of this name in a shader's source has this size, and exactly these
/// members at these offsets.
pub(crate) fn assert_members(source: &str, name: &str, size: usize, fields: &[(&str, usize)]) {
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let is_named = |ty: &&naga::Type| {
        ty.name
            .as_ref()
            .is_some_and(|own| own == name || own.ends_with(&format!("_{name}")))
    };
    let found = module
        .types
        .iter()
        .map(|(_, ty)| ty)
        .find(is_named)
        .map(|ty| &ty.inner);
    let Some(naga::TypeInner::Struct { members, span }) = found else {
        panic!("no struct is named {name}")
    };
    let members: Vec<_> = members
        .iter()
        .map(|member| (member.name.as_deref().unwrap(), member.offset as usize))
        .collect();
    assert_eq!((*span as usize, &members[..]), (size, fields), "{name}");
    for (_, uniform) in module
        .global_variables
        .iter()
        .filter(|(_, it)| it.space == naga::AddressSpace::Uniform)
    {
        let size = module.types[uniform.ty].inner.size(module.to_ctx());
        assert_eq!(
            size % 16,
            0,
            "WebGL2 refuses {:?}, which has {size} bytes",
            uniform.name
        );
    }
}
